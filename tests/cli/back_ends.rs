//! `--target` on LLVM 22, and SPIR-V from other producers.

use crate::sandbox::{Sandbox, function};
use std::fs;

const SPIRV: &str = "--llvm 22 --target spirv64 --timeout 60s --json";

fn on_masks(name: &str, instruction: &str) -> String {
    format!("define <2 x i1> @{name}(<2 x i1> %x, <2 x i1> %y) {{\n  %r = {instruction}\n  ret <2 x i1> %r\n}}\n")
}

fn extremum(name: &str) -> String {
    let declaration = format!("declare <2 x i1> @llvm.{name}.v2i1(<2 x i1>, <2 x i1>)\n");
    declaration + &on_masks(name, &format!("call <2 x i1> @llvm.{name}.v2i1(<2 x i1> %x, <2 x i1> %y)"))
}

#[test]
fn each_step_answers_for_its_own_function() {
    let sandbox = Sandbox::new();
    let functions = [
        extremum("umin"),
        on_masks("product", "mul <2 x i1> %x, %y"),
        on_masks("order", "icmp ult <2 x i1> %x, %y"),
        on_masks("both", "and <2 x i1> %x, %y"),
        "define bfloat @narrow(bfloat %x) {\n  ret bfloat %x\n}\n".into(),
    ];
    sandbox.write("a.ll", functions.concat());
    let expected = ["umin crash", "product invalid-ir", "order miscompile", "both proved", "narrow refused"];
    assert_eq!(sandbox.run(&format!("check a.ll {SPIRV}")).exits(1).verdicts(), expected);

    let extended =
        sandbox.run(&format!("check a.ll {SPIRV} --arg=--spirv-ext=+SPV_KHR_bit_instructions,+SPV_KHR_bfloat16"));
    let verdicts = extended.verdicts();
    assert_eq!([&verdicts[0], &verdicts[4]], ["umin invalid-ir", "narrow proved"]);
}

#[test]
fn legalize_bool_makes_minima_and_maxima_compile() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", ["umin", "umax", "smin", "smax"].map(extremum).concat());
    sandbox.write("b.ll", sandbox.run("opt a.ll --passes legalize-bool").exits(0).stdout);
    assert_eq!(sandbox.run(&format!("check b.ll {SPIRV}")).exits(0).fields(&["verdict"]), ["proved"; 4]);
}

#[test]
fn a_module_from_another_producer_is_judged_unless_it_is_malformed() {
    let sandbox = Sandbox::new();
    sandbox.write("add.ll", function("f", "add i8 %x, %y"));
    sandbox.write("sub.ll", function("f", "sub i8 %x, %y"));
    sandbox.write("other.ll", function("g", "add i8 %x, %y"));
    sandbox.write(
        "add.spvasm",
        "OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\nOpCapability Int8
         OpMemoryModel Physical32 OpenCL\nOpDecorate %f LinkageAttributes \"f\" Export
         %i8 = OpTypeInt 8 0\n%type = OpTypeFunction %i8 %i8 %i8\n%f = OpFunction %i8 None %type
         %x = OpFunctionParameter %i8\n%y = OpFunctionParameter %i8\n%entry = OpLabel
         %r = OpIAdd %i8 %y %x\nOpReturnValue %r\nOpFunctionEnd\n",
    );
    assert!(sandbox.command("spirv-as", "add.spvasm -o add.spv").status().unwrap().success());
    assert_eq!(sandbox.run("check add.ll add.spv --json --timeout 60s").exits(0).verdicts(), ["f proved"]);
    assert_eq!(sandbox.run("check sub.ll add.spvasm --json --timeout 60s").exits(1).verdicts(), ["f miscompile"]);
    sandbox.run("check other.ll add.spv").complains(&["add.spv", "no function of the source"]);

    let whole = fs::read(sandbox.path("add.spv")).unwrap();
    sandbox.write("cut.spv", &whole[..whole.len() - 4]);
    sandbox.run("check add.ll cut.spv").complains(&["cut.spv", "ends inside a function"]);
}

#[test]
fn machine_code_is_never_called_right() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", function("f", "add i8 %x, %y"));
    for target in ["nvptx64", "amdgcn"] {
        assert_eq!(
            sandbox.run(&format!("check a.ll --llvm 22 --target {target} --json")).exits(3).verdicts(),
            ["f unsupported"]
        );
    }
    sandbox.mock(
        "llc",
        "case $* in *-verify-machineinstrs*) echo 'LLVM ERROR: Found 1 machine code errors.' >&2; exit 1; esac",
    );
    assert_eq!(sandbox.run("check a.ll --llvm ./llc --target amdgcn --json").exits(1).verdicts(), ["f crash"]);
}

#[test]
fn triage_keeps_the_module_and_its_lifted_form() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ll",
        on_masks("f", "xor <2 x i1> %x, %y\n  %s = icmp ult <2 x i1> %r, %y")
            .replace("ret <2 x i1> %r", "ret <2 x i1> %s"),
    );
    let lines = sandbox.run(&format!("triage a.ll {SPIRV} --out out")).exits(1).lines();
    let file = |name| sandbox.read(&format!("out/findings/{}/{name}", lines[0]["id"].as_str().unwrap()));
    assert!(!file("src.ll").contains("xor"));
    assert!(file("tgt.spvasm").contains("OpLogicalNotEqual") && file("tgt.ll").contains("icmp ne"));
}

#[test]
fn a_campaign_varies_the_flags_and_uses_the_target_s_profile() {
    let sandbox = Sandbox::new();
    sandbox.mock("llc", "echo 'LLVM ERROR: this needs an extension' >&2; has define && exit 1");
    sandbox.run("fuzz --llvm ./llc --target spirv32 --count 24 --out out").exits(3);
    assert_eq!(sandbox.json("out/summary.json")["verdicts"]["refused"], 24);
    let batches = sandbox.read("out/batches.csv");
    assert!(batches.lines().skip(1).all(|row| row.contains(",spirv,") && row.contains("-mtriple=spirv32")));
    assert!(["-O0", "-O1", "-O2", "-O3"].iter().filter(|level| batches.contains(*level)).count() > 1);
}
