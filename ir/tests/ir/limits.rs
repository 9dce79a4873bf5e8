//! These run on a test thread's small stack, so recursion on the size of the input would end them.

use crate::load;
use lockstep_ir::limits::{MAX_INT_WIDTH, MAX_LANES, MAX_NESTING};
use lockstep_ir::{DataLayout, Name, Type};

fn nest(open: &str, core: &str, close: &str, depth: u32) -> String {
    format!("{}{core}{}", open.repeat(depth as usize), close.repeat(depth as usize))
}

fn lines(count: u32, line: impl Fn(u32, u32) -> String) -> String {
    (0..count).map(|number| line(number, number + 1) + "\n").collect()
}

#[test]
fn nesting_is_accepted_below_the_limit_and_refused_beyond_it() {
    let shapes: [fn(u32) -> String; 8] = [
        |depth| format!("@g = external global {}", nest("[1 x ", "i8", "]", depth)),
        |depth| format!("@g = external global {}", nest("", "i8", "*", depth)),
        |depth| format!("@g = external global {}", nest("{", "i8", "*}", depth / 2)),
        |depth| format!("@g = external global {}", nest("void (", "i8", ")*", depth / 2)),
        |depth| format!("@g = global i8 {}", nest("add (i8 1, i8 ", "1", ")", depth)),
        |depth| format!("!0 = {}", nest("!{", "", "}", depth)),
        |depth| {
            lines(depth, |outer, inner| format!("%t{outer} = type {{ %t{inner} }}")) + &format!("%t{depth} = type {{}}")
        },
        |depth| {
            "%t0 = type i8\n".to_owned() + &lines(depth, |inner, outer| format!("%t{outer} = type [1 x %t{inner}]"))
        },
    ];
    for shape in shapes {
        let module = load(shape(MAX_NESTING - 2)).unwrap();
        load(module.to_string()).unwrap();
        for depth in [MAX_NESTING + 2, 100_000] {
            assert!(load(shape(depth)).unwrap_err().contains("deeper than the limit"), "{}", shape(4));
        }
    }
}

#[test]
fn widths_and_lengths_are_limited() {
    load(format!("@g = global i{MAX_INT_WIDTH} -1\n@v = global <{MAX_LANES} x i8> zeroinitializer")).unwrap();
    for ty in [format!("i{}", MAX_INT_WIDTH + 1), "i99999999999".into(), format!("<{} x i8>", MAX_LANES + 1)] {
        assert!(load(format!("@g = external global {ty}")).unwrap_err().contains("limit"), "{ty}");
    }
    assert!(load(format!("@g = global i8 {}", "9".repeat(1_000_000))).is_err());
}

#[test]
fn a_file_beyond_the_limit_is_refused_unread() {
    let zeros = vec![0; lockstep_ir::limits::MAX_FILE_BYTES + 1];
    assert_eq!(load(zeros).unwrap_err(), "1:1: the file is larger than the limit of 1024 MiB");
}

#[test]
fn an_exponentially_large_type_takes_linear_time() {
    let module = load(
        "%t0 = type { i8 }\n".to_owned()
            + &lines(100, |inner, outer| format!("%t{outer} = type {{ %t{inner}, %t{inner} }}")),
    )
    .unwrap();
    let size = |name: &str| DataLayout::default().alloc_size(&module, &Type::Named(Name::new(name)));
    assert_eq!((size("t50"), size("t100")), (Some(1 << 50), None));
}

#[test]
fn long_chains_of_blocks_calls_and_metadata_are_fine() {
    let count = 50_000;
    let text = format!(
        "define void @f0(i1 %c) !note !0 {{\ncall void @f1()\nbr label %b0\n{}b{count}: ret void\n}}\n{}declare void @f{count}()\n{}!{count} = !{{}}",
        lines(count, |this, next| format!("b{this}: br i1 %c, label %b{next}, label %b0")),
        lines(count - 1, |before, this| format!("define void @f{this}() {{ call void @f{}() ret void }}", before + 2)),
        lines(count, |this, next| format!("!{this} = !{{!{next}}}")),
    );
    let module = load(text).unwrap();
    assert_eq!(module.extract([&Name::new("f0")]).to_string(), module.to_string());
}
