//! `triage`, on real bugs of LLVM 16 and on mocks with planted ones.

use crate::sandbox::{LOCKSTEP, Sandbox, function};
use serde_json::Value;
use std::fmt::Write;
use std::path::Path;

/// LLVM 16 folds the `fptrunc` and the `bitcast` that the stack slot stands for into one wrong `fptrunc`.
const KERNEL: &str = "\
define void @pack(ptr noalias %out, float %in, i32 %n) {
entry:
  %slot = alloca bfloat
  %empty = icmp eq i32 %n, 0
  br i1 %empty, label %exit, label %body
body:
  %squared = fmul float %in, %in
  %short = fptrunc float %squared to bfloat
  store bfloat %short, ptr %slot
  %bits = load half, ptr %slot
  %index = and i32 %n, 7
  %at = getelementptr inbounds half, ptr %out, i32 %index
  store half %bits, ptr %at
  br label %exit
exit:
  ret void
}
";

/// Triages `a.ll`, which has one finding. Gives `finding.json` and the folder.
fn triage(sandbox: &Sandbox, options: &str) -> (Value, String) {
    let lines = sandbox.run(&format!("triage a.ll --json --out out {options}")).exits(1).lines();
    let id = lines.iter().find_map(|line| line["id"].as_str()).unwrap();
    (sandbox.json(&format!("out/findings/{id}/finding.json")), format!("out/findings/{id}"))
}

/// The status of a shell command in `folder`, with `lockstep` and LLVM's test tools on the path.
fn shell(sandbox: &Sandbox, folder: &str, command: &str, version: u32) -> Option<i32> {
    let ours = Path::new(LOCKSTEP).parent().unwrap().display();
    let path = format!("{ours}:/usr/lib/llvm-{version}/bin:/usr/lib/llvm-22/bin:{}", std::env::var("PATH").unwrap());
    let mut shell = sandbox.command("bash", "-o pipefail -c");
    shell.arg(command).current_dir(sandbox.path(folder)).env("PATH", path).output().unwrap().status.code()
}

fn lit_passes(sandbox: &Sandbox, folder: &str, version: u32) -> bool {
    let config = "import lit.formats, os\nconfig.name = 'finding'\nconfig.suffixes = ['.ll']\nconfig.test_format = lit.formats.ShTest()\n\
                  config.environment['PATH'] = os.environ['PATH']\n";
    sandbox.write(&format!("{folder}/lit.cfg.py"), config);
    shell(sandbox, folder, "lit test.ll", version) == Some(0)
}

#[test]
fn a_miscompile_in_a_default_pipeline_comes_down_to_one_pass_and_two_casts() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", KERNEL);
    let (finding, folder) = triage(&sandbox, "--llvm 16 --passes 'default<O2>'");
    assert_eq!([&finding["pass"], &finding["pass_class"]], ["instcombine", "InstCombinePass"]);
    assert_eq!(finding["reproduce_with"]["passes"], "instcombine");
    assert_eq!([&finding["versions"]["16"], &finding["versions"]["22"]], ["affected", "unaffected"]);
    assert_eq!(
        sandbox.read(&format!("{folder}/src.ll")).trim(),
        "define half @f(float %a0) {\nentry:\n  %v1 = fptrunc float %a0 to bfloat\n  \
         %v2 = bitcast bfloat %v1 to half\n  ret half %v2\n}"
    );
    assert!(!sandbox.read(&format!("{folder}/pass-input.ll")).contains("alloca"));
    assert_eq!(shell(&sandbox, &folder, finding["command"].as_str().unwrap(), 16), Some(1));
    assert_eq!(shell(&sandbox, &folder, "lockstep check src.ll tgt.ll", 16), Some(1));
    assert_eq!([lit_passes(&sandbox, &folder, 16), lit_passes(&sandbox, &folder, 22)], [false, true]);

    let again = sandbox.run(&format!("triage {folder} --json --out again")).exits(1);
    assert_eq!(again.lines()[0]["id"], finding["id"]);
    sandbox.run(&format!("triage {folder} --llvm 22 --out fixed")).exits(0);
}

#[test]
fn a_witness_names_the_lines_of_the_reduced_files() {
    let sandbox = Sandbox::new();
    let kernel = KERNEL.replace("fmul float %in, %in", "call float @sample()");
    let kernel = kernel.replace("store half %bits, ptr %at", "call void @emit(half %bits)");
    sandbox.write("a.ll", format!("{}declare float @sample()\ndeclare void @emit(half)\n{kernel}", "\n".repeat(500)));
    let (finding, folder) = triage(&sandbox, "--llvm 16 --passes sroa,instcombine");
    let again = sandbox.run(&format!("check {folder}/src.ll {folder}/tgt.ll --semantics 16 --json")).exits(1);
    assert_eq!(finding["witness"], again.lines()[0]["witness"]);
}

#[test]
fn every_way_to_spell_a_pipeline_leads_to_the_pass() {
    let spellings = [
        "--passes 'cgscc(function(sroa,loop-mssa(licm),instcombine)),globaldce'",
        "--arg=-O1",
        "--passes '-enable-new-pm=0 -sroa -instcombine -dce'",
    ];
    for spelling in spellings {
        let sandbox = Sandbox::new();
        sandbox.write("a.ll", KERNEL);
        let (finding, _) = triage(&sandbox, &format!("--llvm 16 {spelling}"));
        assert_eq!((&finding["pass"], &finding["instructions"]), (&"instcombine".into(), &3.into()), "{spelling}");
    }
}

#[test]
fn a_pass_that_is_wrong_only_for_the_original_loop_is_named() {
    // After peeling, no lane that enters the rest of the loop goes round again unless it never ends.
    let peeled_once = "target triple = \"amdgcn-amd-amdhsa\"
        declare i64 @llvm.amdgcn.ballot.i64(i1)
        define i64 @f(i1 %first, i1 %later, i1 %vote) convergent {
        entry:
          br label %loop
        loop:
          %again = phi i1 [ %first, %entry ], [ %later, %loop ]
          %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
          br i1 %again, label %loop, label %exit
        exit:
          ret i64 %votes
        }";
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", peeled_once);
    let (finding, _) = triage(&sandbox, "--llvm 16 --passes loop-unroll,early-cse,adce");
    assert_eq!(finding["pass"], "early-cse");
}

#[test]
fn output_that_the_verifier_rejects_is_laid_on_the_pass_that_made_it() {
    let sandbox = Sandbox::new();
    let body = "%p = call half @llvm.powi.f16.i32(half 2.0, i32 2)\n%r = fadd half %p, %x\nret half %r";
    sandbox
        .write("a.ll", format!("define half @g(half %x) {{\n{body}\n}}\ndeclare half @llvm.powi.f16.i32(half, i32)"));
    let (finding, folder) = triage(&sandbox, "--llvm 16 --passes lower-expect,early-cse,adce");
    assert_eq!([&finding["verdict"], &finding["pass"]], ["crash", "early-cse"]);
    assert_eq!([lit_passes(&sandbox, &folder, 16), lit_passes(&sandbox, &folder, 22)], [false, true]);
}

#[test]
fn a_chosen_function_answers_only_for_failures_that_it_has_a_part_in() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", function("a", "add i8 %x, %y") + &function("b", "udiv i8 %x, %y"));
    let triage_a = |fault: &str| {
        sandbox.mock("opt", &format!("{fault} && kill -SEGV $$"));
        sandbox.run("triage a.ll --function a --llvm ./opt --passes any --out out")
    };
    triage_a("has udiv").exits(0);
    triage_a("has add").exits(1);
    triage_a("has udiv && has add").exits(1);
}

const MIXED: &str = "\
define i8 @mixed(i8 %x, i8 %y) {
  %a = add nsw i8 %x, 3
  %b = or i8 %y, 1
  %c = udiv i8 %a, %b
  %d = mul i8 %c, %x
  ret i8 %d
}
";

#[test]
fn each_kind_of_failure_is_reduced_and_laid_on_its_pass() {
    let faults = [
        ("edit s/udiv/sdiv/", "miscompile"),
        ("edit s/udiv/fdiv/", "invalid-ir"),
        ("kill -SEGV $$", "crash"),
        ("sleep 1000", "hang"),
    ];
    for (fault, verdict) in faults {
        let sandbox = Sandbox::new();
        sandbox.write("a.ll", MIXED);
        sandbox.mock("opt", &format!("has fdiv && exit 1\ncase $* in *-passes=*two*) has udiv && {fault} ;; esac"));
        let (finding, folder) = triage(&sandbox, "--llvm ./opt --passes one,two,three --compile-timeout 2s");
        assert_eq!([&finding["verdict"], &finding["pass"]], [verdict, "two"]);
        assert_eq!(finding["instructions"], 2, "{verdict}");
        assert!(sandbox.read(&format!("{folder}/src.ll")).contains("udiv i8 %a0, %a1"));
    }
}

#[test]
fn a_reduction_does_not_slip_into_another_crash() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", MIXED);
    let die = |message| format!("{{ echo 'LLVM ERROR: {message}' >&2; exit 1; }}");
    sandbox.mock("opt", &format!("has udiv && has mul && {}\nhas udiv && {}", die("rare"), die("common")));
    let (finding, _) = triage(&sandbox, "--llvm ./opt --passes any");
    assert_eq!((&finding["pattern"], &finding["instructions"]), (&"rare".into(), &3.into()));
}

#[test]
fn a_pass_that_the_oracle_cannot_judge_is_not_blamed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", function("g", "udiv i8 %x, %y"));
    let opaque = r#"edit 's/^  ret/  %z = fneg ppc_fp128 poison\n  ret/'"#;
    let script =
        format!("case $* in *hide*) {opaque} ;; esac\ncase $* in *spoil*) edit 's/udiv/sdiv/; /ppc/d' ;; esac");
    sandbox.mock("opt", &script);
    assert_ne!(triage(&sandbox, "--llvm ./opt --passes hide,spoil").0["pass"], "hide");
}

#[test]
fn a_long_chain_of_blocks_comes_down_to_the_instruction_at_fault() {
    let mut text = String::from("define i8 @chain(i8 %v0, i8 %y) {\n  br label %b1\n");
    for block in 1..=5_000 {
        let operation = if block == 2_123 { "udiv" } else { "xor" };
        writeln!(text, "b{block}:\n  %v{block} = {operation} i8 %v{}, %y\n  br label %b{}", block - 1, block + 1)
            .unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", text + "b5001:\n  ret i8 %v5000\n}\n");
    sandbox.mock("opt", "has udiv && kill -SEGV $$");
    let (finding, _) = triage(&sandbox, "--llvm ./opt --passes any --time 10m");
    assert_eq!([&finding["original_instructions"], &finding["instructions"]], [10_002, 2]);
}

#[test]
fn a_crash_that_needs_two_functions_keeps_those_two() {
    let sandbox = Sandbox::new();
    let operations = ["add", "sub", "udiv", "mul", "xor"];
    sandbox.write("a.ll", operations.map(|op| function(op, &format!("{op} i8 %x, %y"))).concat());
    sandbox.mock("opt", "has ' add' && has ' xor' && kill -SEGV $$");
    let (_, folder) = triage(&sandbox, "--llvm ./opt --passes any");
    assert_eq!(sandbox.read(&format!("{folder}/src.ll")).matches("define").count(), 2);
}

#[test]
fn hits_of_one_bug_are_one_row_and_other_bugs_are_others() {
    let sandbox = Sandbox::new();
    let vector = "define <3 x i32> @v(<3 x i32> %x) {\n%n = xor <3 x i32> %x, <i32 1, i32 2, i32 3>\n\
                  %r = udiv exact <3 x i32> %n, <i32 3, i32 5, i32 7>\nret <3 x i32> %r\n}\n";
    sandbox.write("a.ll", [MIXED, vector, &function("s", "lshr i8 %x, %y")].concat());
    sandbox.mock("opt", "edit 's/udiv/sdiv/; s/lshr/ashr/'");
    sandbox.run("triage a.ll --llvm ./opt --passes any --out out").exits(1);
    let table = sandbox.read("out/findings.csv");
    let mut rows: Vec<_> =
        table.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>()[4..7].join(" ")).collect();
    rows.sort();
    assert_eq!(rows, ["1 2 shift", "2 2 division"]);
}

#[test]
fn the_command_quotes_what_the_user_gave() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", MIXED);
    sandbox.mock("opt", r#"case $* in *'$(touch marker)'*) has udiv && kill -SEGV $$ ;; esac"#);
    let (finding, folder) = triage(&sandbox, r#"--llvm ./opt --passes 'any<a;b>' --arg "-x=it's \$(touch marker)""#);
    assert_eq!(shell(&sandbox, &folder, finding["command"].as_str().unwrap(), 22), Some(1));
    assert_ne!(shell(&sandbox, &folder, finding["compiler_command"].as_str().unwrap(), 22), Some(0));
    assert!(!sandbox.path(&format!("{folder}/marker")).exists());
}

#[test]
fn what_does_not_fail_or_cannot_be_read_is_no_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", MIXED);
    assert!(sandbox.run("triage a.ll --llvm 22").exits(0).stdout.contains("Nothing to triage"));
    sandbox.run("triage a.ll").complains(&["--llvm"]);
    sandbox.run("triage a.ll --llvm 22 --passes nonsense").complains(&["nonsense"]);
    sandbox.run("triage a.ll --llvm 22 --function other").complains(&["a.ll", "other"]);
    sandbox.run("triage . --llvm 22").complains(&["finding.json"]);
    sandbox.write("taken/summary.json", r#"{"format": 1, "settings": {"command": "fuzz"}}"#);
    sandbox.run("triage a.ll --llvm 22 --out taken").complains(&["taken", "fuzz"]);
}

#[test]
fn a_crash_on_ill_formed_ir_is_laid_on_the_pass_that_made_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ll",
        "target triple = \"amdgcn-amd-amdhsa\"\n\
         define i8 @f(ptr addrspace(3) %p, i64 %mask, i64 %at) {\n\
         %flat = addrspacecast ptr addrspace(3) %p to ptr\n\
         %masked = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 %mask)\n\
         %place = getelementptr i8, ptr %masked, i64 %at\n\
         %v = load i8, ptr %place\nret i8 %v\n}\n\
         declare ptr @llvm.ptrmask.p0.i64(ptr, i64)\n",
    );
    let (finding, _) = triage(&sandbox, "--llvm 16 --passes infer-address-spaces,instcombine");
    assert_eq!([&finding["verdict"], &finding["pass"]], ["crash", "infer-address-spaces"]);
}

#[test]
fn a_crash_before_any_pass_is_laid_on_the_reader() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", sandbox.run("gen --seed 1 --count 20 --profile named-struct --llvm 16").exits(0).stdout);
    assert_eq!(triage(&sandbox, "--llvm 16 --passes gvn").0["pass"], "reader");
}

#[test]
fn a_bug_reached_through_a_right_rewrite_is_reduced_past_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ll",
        "define half @g(float %x) {\n%n = fneg float %x\n%m = call ninf float @llvm.maximum.f32(float %x, float %n)\n\
         %t = fptrunc float %m to half\nret half %t\n}\ndeclare float @llvm.maximum.f32(float, float)",
    );
    let (_, folder) = triage(&sandbox, "--llvm 16 --passes instcombine");
    let reduced = sandbox.read(&format!("{folder}/src.ll"));
    assert!(reduced.contains("call ninf float @llvm.fabs.f32") && !reduced.contains("maximum"), "{reduced}");
}

#[test]
fn ill_formed_ir_is_laid_on_a_pass_that_llvm_did_not_verify_after() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ll",
        "declare void @lanes() convergent\n\
         define void @f(i1 %leave, i1 %again) convergent {\n\
         %outer = call token @llvm.experimental.convergence.entry()\nbr label %head\n\
         head:\n%inner = call token @llvm.experimental.convergence.loop() [\"convergencectrl\"(token %outer)]\n\
         br i1 %leave, label %early, label %latch\n\
         early:\ncall void @lanes() [\"convergencectrl\"(token %inner)]\nret void\n\
         latch:\nbr i1 %again, label %head, label %exit\nexit:\nret void\n}\n",
    );
    let (finding, _) = triage(&sandbox, "--llvm 22 --passes loop-mssa(loop-instsimplify,simple-loop-unswitch)");
    assert_eq!(finding["pass"], "simple-loop-unswitch");
}
