use crate::{CORE, EXOTIC, MODERN, TYPED, load};
use lockstep_ir::{Module, Type, read, read_constant};
use rand::{RngExt, SeedableRng};

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = load(EXOTIC).unwrap().to_string();
    let variants = [
        EXOTIC.replace('\n', "\r\n").into_bytes(),
        EXOTIC.replace('\n', "\r").into_bytes(),
        EXOTIC.replace("\n  ", "\n\t").into_bytes(),
        format!("\u{feff}{EXOTIC}").into_bytes(),
        format!("; größer 大\n{EXOTIC}; no newline").into_bytes(),
        [b"; gr\xF6\xDFer\n", EXOTIC.as_bytes()].concat(),
    ];
    for variant in variants {
        assert_eq!(load(variant).unwrap().to_string(), clean);
    }
}

#[test]
fn bytes_in_a_string_are_kept_whatever_their_encoding() {
    let module = load(b"@s = global [3 x i8] c\"\xE9\xC3\xA9\"").unwrap();
    assert_eq!(module.to_string(), "@s = global [3 x i8] c\"\\E9\\C3\\A9\"\n");
}

#[test]
fn errors_give_line_column_and_cause() {
    let in_body = [
        ("%y = add i32 %x, %z", "2:18: %z is not defined"),
        ("%y = add i64 %x, 1", "2:14: %x has type i32, but is used as i64"),
        ("%x = add i32 1, 1", "2:1: %x is defined twice"),
        ("%y = ad i32 %x, 1", "2:6: expected an instruction, found `ad`"),
        ("%y = add i32 %x 1", "2:17: expected `,`, found `1`"),
        ("%y = add i32\u{a0}%x, 1", "2:13: expected a value, found the character U+00A0"),
        ("%y = fadd float 0.1, 1.0", "2:17: `0.1` is not exactly a value of type float"),
        ("%y = call i32 @g()", "2:15: @g is not defined"),
        ("%y = alloca %missing", "2:13: the type %missing is not defined"),
        ("%y = freeze i32 %x, !note !4", "2:27: !4 is not defined"),
        ("br label %x", "2:10: %x is a value, but is used as a block"),
        ("%y = call void @f(i32 1)", "2:1: this instruction has no result to name"),
        ("next:", "2:1: expected a terminator such as `br` or `ret` to end the block %0, found `next:`"),
    ];
    for (line, expected) in in_body {
        let text = format!("define void @f(i32 %x) {{ start:\n{line}\nret void\n}}")
            .replace(" start:", if line == "next:" { " fence seq_cst" } else { "" });
        assert_eq!(load(text).unwrap_err(), expected);
    }
    let whole: [(&[u8], _); 6] = [
        (b"attributes #0 = { cold\ndeclare void @f()", "2:1: expected an attribute or `}`, found `declare`"),
        (b"define void @f() {\n  ret void", "2:11: expected an instruction, but the text ends"),
        (b"\n@s = global [1 x i8] c\"a", "2:23: this string has no closing quote"),
        (b"target datalayout = \"e-i32:12\"", "1:21: the data layout has a malformed part `i32:12`"),
        (b"BC\xC0\xDE", "1:1: this is bitcode; run llvm-dis on it"),
        (b"\xFF\xFE;\0", "1:1: the file is saved as UTF-16; save it as UTF-8"),
    ];
    for (bytes, expected) in whole {
        assert_eq!(load(bytes).unwrap_err(), expected);
    }
}

#[test]
fn arguments_are_rounded_but_never_truncated() {
    let argument = |ty: &str, text: &str| {
        let ty: Type = read(format!("@g = external global {ty}").as_bytes()).unwrap().variables[0].ty.clone();
        read_constant(&ty, text, &Module::default()).map(|constant| constant.to_string()).ok()
    };
    for (ty, text, expected) in [
        ("i8", "255", "-1"),
        ("i8", "-128", "-128"),
        ("i1", "1", "true"),
        ("float", "2", "2.000000e+00"),
        ("float", "0.1", "0x3FB99999A0000000"),
        ("half", "1e-7", "0xH0002"),
        ("half", "-inf", "0xHFC00"),
        ("bfloat", "nan", "0xR7FC0"),
        ("<2 x i8>", "<i8 1, i8 poison>", "<i8 1, i8 poison>"),
    ] {
        assert_eq!(argument(ty, text).as_deref(), Some(expected), "{ty} {text}");
    }
    for (ty, text) in
        [("i8", "256"), ("i8", "-129"), ("i8", "1.0"), ("i8", "1 2"), ("<2 x i8>", "<i8 1>"), ("ptr", "@g"), ("i8", "")]
    {
        assert_eq!(argument(ty, text), None, "{ty} {text}");
    }
}

#[test]
fn damaged_text_is_refused_or_printed_faithfully() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(2);
    let mut accepted = 0;
    for sample in [CORE, EXOTIC, MODERN, TYPED].repeat(1000) {
        let mut bytes = sample.as_bytes().to_vec();
        let [from, to] = [(); 2].map(|()| random.random_range(0..bytes.len() - 8));
        let patch = bytes[from..from + random.random_range(0..8)].to_vec();
        bytes.splice(to..to + random.random_range(0..8), patch);
        if let Ok(module) = load(&bytes) {
            let printed = module.to_string();
            assert_eq!(load(&printed).map(|again| again.to_string()).as_ref(), Ok(&printed));
            accepted += 1;
        }
    }
    assert!((100..2000).contains(&accepted), "{accepted}");
}
