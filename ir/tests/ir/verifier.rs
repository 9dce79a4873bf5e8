use crate::{CORE, llvm, load};
use lockstep_ir::{BlockId, EntityRef, Flags, Function, InstId, Type, Value, verify_function};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};

const INTERCHANGEABLE: [&[&str]; 6] = [
    &["i1", "i8", "i16", "i32", "i64", "half", "bfloat", "float", "ptr"],
    &["add", "sdiv", "xor", "shl", "fmul"],
    &["sext", "trunc", "fpext", "fptrunc", "sitofp", "bitcast", "ptrtoint", "addrspacecast"],
    &["nuw", "exact", "nnan", "nsz", "ninf", "inbounds", "volatile", "noundef", "signext", "nonnull", "noalias"],
    &["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"],
    &["0", "1", "2", "3", "4", "8", "poison"],
];

/// Deletes or moves a line of one function, or replaces a word with one of its kind.
fn mutate(function: &str, random: &mut impl Rng) -> String {
    let mut lines: Vec<_> = function.lines().map(str::to_owned).collect();
    let [from, to] = [(); 2].map(|()| random.random_range(1..lines.len() - 1));
    match random.random_range(0..8) {
        0 => drop(lines.remove(from)),
        1 | 2 => lines.swap(from, to),
        _ => {
            let is_separator = |character| " \n,()<>[]".contains(character);
            let locals: Vec<_> = function.split(is_separator).filter(|word| word.starts_with('%')).collect();
            let line = lines[from - usize::from(random.random_bool(0.2))..].first_mut().unwrap();
            let kind_of =
                |word: &str| INTERCHANGEABLE.into_iter().chain([&locals[..]]).find(|kind| kind.contains(&word));
            let words: Vec<_> = line.split(is_separator).filter_map(|word| Some((word, kind_of(word)?))).collect();
            if let Some(&(word, kind)) = words.choose(random) {
                let start = word.as_ptr() as usize - line.as_ptr() as usize;
                let (range, replacement) = (start..start + word.len(), kind.choose(random).unwrap().to_string());
                line.replace_range(range, &replacement);
            }
        }
    }
    lines.join("\n")
}

#[test]
fn accepts_just_the_mutants_that_llvm_accepts() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(3);
    let (header, functions) = CORE.split_at(CORE.find("define").unwrap());
    let functions: Vec<_> = functions.split("\n\n").collect();
    let mut accepted = 0;
    let count = 400;
    for _ in 0..count {
        let text = format!("{header}{}", mutate(functions.choose(&mut random).unwrap(), &mut random));
        let (ours, theirs) = (load(&text).map(drop), llvm("llvm-as-22", text.as_bytes()).map(drop));
        assert_eq!(ours.is_ok(), theirs.is_ok(), "ours: {ours:?}\nLLVM: {theirs:?}\n{text}");
        accepted += usize::from(ours.is_ok());
    }
    assert!((count / 10..count * 9 / 10).contains(&accepted), "{accepted}");
}

#[test]
fn each_rule_names_its_cause_and_llvm_agrees() {
    let anchor = |name: &str| format!("%{name} = call token @llvm.experimental.convergence.anchor()\n");
    let using = |name: &str| format!("call void @wave() [ \"convergencectrl\"(token %{name}) ]\n");
    let cases = [
        ("%y = add i32 %y, 1".into(), "operand 1 does not dominate its use"),
        ("br i1 %c, label %a, label %a\na: %y = phi i32 [ 1, %entry ]".into(), "one entry for each edge"),
        ("br i1 %c, label %a, label %a\na: %y = phi i32 [ 1, %entry ], [ 2, %entry ]".into(), "different values"),
        ("br label %entry\nb:".into(), "entry block"),
        ("switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na:".into(), "repeated"),
        ("%y = fptrunc bfloat 1.0 to half".into(), "cannot convert bfloat to half"),
        ("%y = select nnan i1 %c, i32 %x, i32 %x".into(), "`nnan` is not allowed"),
        ("%y = freeze [2 x i8] [i8 1]".into(), "has 1 elements"),
        ("%y = alloca %opaque".into(), "%opaque has no size"),
        ("%y = load i32, ptr addrspace(1) @g".into(), "address space 0, not 1"),
        ("%y = load i32, ptr @g, !range !{i8 0, i8 1}".into(), "the result's type"),
        ("%y = call i32 @llvm.abs.i32(i32 %x, i1 %c)".into(), "argument 2 must be an integer literal"),
        ("%y = call i32 @llvm.smax.i32(i32 %x, i1 %c)".into(), "llvm.smax cannot have the type i32 (i32, i1)"),
        ("%y = call i8 @llvm.bswap.i8(i8 1)".into(), "even number of bytes"),
        ("%y = call <2 x i2> @llvm.scmp.v2i2.i32(i32 %x, i32 %x)".into(), "number of lanes"),
        ("call void @f(i32 range(i8 0, 1) %x, i1 %c)".into(), "a range of i8 does not apply to i32"),
        ("call void @f(i32 nonnull %x, i1 %c)".into(), "`nonnull` does not apply"),
        ("call void (i32, i1) @f(i32 %x)".into(), "1 arguments are passed for 2"),
        ("%y = invoke i32 @f() to label %a unwind label %a\na: %z = freeze i32 %y".into(), "does not dominate"),
        ("%t = call token @llvm.experimental.convergence.entry()".into(), "only a convergent function"),
        (anchor("t") + "call void @wave()", "cannot mix"),
        (anchor("t") + &anchor("u") + &using("t") + &using("u"), "must nest"),
        (anchor("t") + "br label %a\na:" + &using("t") + "br i1 %c, label %a, label %b\nb:", "only a loop's heart"),
    ];
    let module = |body: &str| {
        format!(
            "%opaque = type opaque\n@g = global i32 0\ndeclare void @wave() convergent\ndefine void @f(i32 %x, i1 %c) {{\nentry:\n{body}\nret void\n}}"
        )
    };
    let valid = module(&(anchor("t") + &anchor("u") + &using("u") + &using("t")));
    assert!(load(&valid).is_ok() && llvm("llvm-as-22", valid.as_bytes()).is_ok());
    for (body, cause) in cases {
        let text = module(&body as &String);
        let error = load(&text).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert!(llvm("llvm-as-22", text.as_bytes()).is_err(), "{body}");
    }
}

#[test]
fn an_error_gives_the_line_the_function_and_the_instruction() {
    let error = load("define i8 @f() {\n\n  ret i32 0\n}").unwrap_err();
    assert_eq!(error, "3: in @f: the returned value has type i32, not i8: `ret i32 0`");
}

#[test]
fn odd_but_legal_code_is_accepted() {
    let text = "declare void @g(i8)
        define void @f() {
          %mismatch = call i32 @g(float 1.0)
          ret void
        dead:
          %a = add i32 %a, %b
          %b = add i32 %a, 1
          br label %dead
        empty:
          %none = phi i32
          unreachable
        }";
    assert!(llvm("llvm-as-22", text.as_bytes()).is_ok());
    load(text).unwrap();
}

#[test]
fn a_function_damaged_in_memory_is_rejected_without_a_panic() {
    let module = load(CORE).unwrap();
    let damages: [fn(&mut Function, InstId); 8] = [
        |function, id| function.insts[id].operands.push(Value::Param(99)),
        |function, id| function.insts[id].operands.insert(0, Value::Inst(InstId::new(999))),
        |function, id| function.insts[id].blocks.push(BlockId::new(999)),
        |function, id| function.insts[id].blocks.push(function.order[0]),
        |function, id| function.insts[id].ty = Type::Label,
        |function, id| function.insts[id].flags = Flags::all(),
        |function, id| function.blocks[function.order[0]].insts.insert(0, id),
        |function, _| _ = function.add_block(None),
    ];
    for function in module.functions.values() {
        for ((id, inst), damage) in function.instructions().flat_map(|inst| damages.map(|damage| (inst, damage))) {
            let mut damaged = function.clone();
            damage(&mut damaged, id);
            assert!(verify_function(&module, &damaged).is_err(), "{inst:?}");
        }
    }
}
