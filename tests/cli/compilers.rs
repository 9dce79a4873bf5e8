//! `check` through real compilers and through mocks that misbehave.

use crate::sandbox::{Run, Sandbox, function};

/// Five functions through a mock, of which only `@c` holds a `udiv`.
fn through(script: &str, options: &str) -> Run {
    let sandbox = Sandbox::new();
    let operations = [("a", "add"), ("b", "sub"), ("c", "udiv"), ("d", "mul"), ("e", "xor")];
    sandbox.write("a.ll", operations.map(|(name, op)| function(name, &format!("{op} i8 %x, %y"))).concat());
    sandbox.mock("opt", script);
    sandbox.run(&format!("check a.ll --llvm ./opt --passes any --json {options}"))
}

#[track_caller]
fn assert_only_c_is(verdict: &str, run: &Run) {
    assert_eq!(run.verdicts(), ["a unchanged", "b unchanged", &format!("c {verdict}"), "d unchanged", "e unchanged"]);
}

#[test]
fn each_failure_is_laid_on_its_function() {
    let cases = [
        ("has udiv && kill -SEGV $$", "crash", 1),
        ("has udiv && echo 'LLVM ERROR: unable to legalize' >&2 && exit 1", "crash", 1),
        ("has udiv && echo 'error: no division here' >&2 && exit 1", "refused", 3),
        ("has udiv && yes", "hang", 1),
        ("edit s/udiv/sdiv/", "miscompile", 1),
        ("edit s/udiv/fdiv/", "invalid-ir", 1),
        ("edit '/define.*@c/,/^}/d'", "invalid-ir", 1),
    ];
    for (script, verdict, status) in cases {
        assert_only_c_is(verdict, &through(script, "--compile-timeout 60s").exits(status));
    }
}

#[test]
fn a_hang_is_laid_on_its_function() {
    assert_only_c_is("hang", &through("has udiv && sleep 1000", "--compile-timeout 2s").exits(1));
}

#[test]
fn a_compiler_that_eats_memory_is_stopped() {
    let run = through("has udiv && { tail /dev/zero || kill -ABRT $$; }", "--compile-memory 100").exits(1);
    assert_only_c_is("crash", &run);
}

#[test]
fn a_crash_that_needs_two_functions_is_still_reported() {
    let run = through("has add && has xor && kill -SEGV $$", "").exits(1);
    assert_eq!(run.verdicts(), ["a crash", "b unchanged", "c unchanged", "d unchanged", "e unchanged"]);
}

#[test]
fn a_compiler_that_refuses_everything_gives_no_answer() {
    assert_eq!(through("exit 1", "").exits(3).fields(&["verdict"]), ["refused"; 5]);
}

#[test]
fn output_that_only_the_toolchain_can_read_is_no_finding() {
    let run = through("has 'void @f' && exit 1; edit s/udiv/vendor.div/", "").exits(3);
    assert_only_c_is("unsupported", &run);
}

#[test]
fn arguments_reach_the_compiler_as_given() {
    let script = r#"[ "$2|$3|$4" = '-load=a b.so|-x|-passes=any' ] || kill -SEGV $$"#;
    through(script, "--arg '-load=a b.so' --arg=-x").exits(0);
}

#[test]
fn stock_llvm_16_confuses_half_and_bfloat_and_22_does_not() {
    let sandbox = Sandbox::new();
    let body = "%b = fptrunc float %x to bfloat\n%h = bitcast bfloat %b to half\nret half %h";
    sandbox.write("a.ll", format!("define half @f(float %x) {{\n{body}\n}}\n"));
    assert_eq!(sandbox.run("check a.ll --llvm 16 --passes instcombine --json").exits(1).verdicts(), ["f miscompile"]);
    sandbox.run("check a.ll --llvm 22 --passes instcombine").exits(0);
}

#[test]
fn llvm_14_reads_both_kinds_of_pointer() {
    let sandbox = Sandbox::new();
    for pointer in ["ptr", "i8*"] {
        sandbox.write("a.ll", format!("define {pointer} @f({pointer} %ptr) {{\n  ret {pointer} %ptr\n}}\n"));
        for version in [14, 22] {
            sandbox.run(&format!("check a.ll --llvm {version} --passes dce")).exits(0);
        }
    }
}

#[test]
fn bitcode_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", function("f", "mul i8 %x, 4"));
    assert!(sandbox.command("opt-16", "a.ll -o a.bc").status().unwrap().success());
    assert_eq!(sandbox.run("check a.bc --llvm 16 --passes instcombine --json").exits(0).verdicts(), ["f proved"]);
    sandbox.write("cut.bc", b"BC\xC0\xDE\x35\x14");
    sandbox.run("opt cut.bc").complains(&["cut.bc", "llvm-dis"]);
}

#[test]
fn a_forced_vector_width_lets_a_float_sum_be_reordered() {
    let sandbox = Sandbox::new();
    let sum = "define half @f(half %a, half %b, half %c) {\n  %s = fadd half %a, %b\n  %r = fadd half %s, %c\n  ret half %r\n}\n";
    sandbox.write("a.ll", sum);
    sandbox.mock("opt", "edit 's/half %a, %b/half %a, %c/; s/half %s, %c/half %s, %b/'");
    let verdicts = |flags| sandbox.run(&format!("check a.ll --llvm ./opt --json --passes 'any {flags}'")).verdicts();
    assert_eq!(verdicts("-force-vector-width=4"), ["f tested"]);
    assert_eq!(verdicts("-force-vector-width=4 -hints-allow-reordering=false"), ["f miscompile"]);
}
