//! Changes that are easy to miss or to misread, so that a bad patch would pass or a good one fail.

use crate::run::Run;
use crate::variant::{Edit, PASS, TEST, Variant};
use lockstep::finding::{Kind, Origin};

const NO_BUG_IN_AND: Edit = ("lib/Transforms/Toy/Identity.cpp", "LLVMAnd", "LLVMMul");
const RIGHT_FOLD: Edit = ("lib/Transforms/Toy/Identity.cpp", "LLVMMul", "LLVMUDiv");
const MODULE: &str = "LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(I)))";
const FOLDS: &str = "  if (isConstant(";

/// Code for the toy pass that acts on operations of a width which only a test brings in.
fn on_width(bits: u32, action: &str) -> String {
    format!(
        "  if (LLVMTypeOf(I) == LLVMIntTypeInContext(LLVMGetTypeContext(LLVMTypeOf(I)), {bits}))\n    {action};\n{FOLDS}"
    )
}

const DROP: &str = "return LLVMReplaceAllUsesWith(I, LLVMGetOperand(I, 0))";
const CRASH: &str = "__builtin_trap()";

fn test_of(functions: &[String]) -> String {
    format!("; RUN: opt -passes=toy -S %s | FileCheck %s\n{}", functions.concat())
}

fn xor(bits: u32) -> String {
    format!("define i{bits} @xor{bits}(i{bits} %x) {{\n  %r = xor i{bits} %x, 5\n  ret i{bits} %r\n}}\n")
}

fn has_findings(run: &Run) -> bool {
    !run.findings().is_empty()
}

fn has_judged(run: &Run) -> bool {
    run.validation()["differing_judged"] != 0
}

#[test]
fn a_crash_of_both_builds_hides_no_other_function_of_the_test() {
    let run = Variant::with_stock(&[NO_BUG_IN_AND, (PASS, FOLDS, &on_width(1001, CRASH))])
        .patch(&[(PASS, FOLDS, &on_width(1002, DROP)), (TEST, "", &test_of(&[xor(1001), xor(1002)]))])
        .run_until(|run| run.findings().len() >= 2);
    assert_eq!((run.blame(), run.status), (vec!["introduced by 1.patch".to_owned()], 1));
    assert!(run.findings().iter().any(|found| (found.cause.verdict, found.origin) == (Kind::Crash, Origin::Existing)));
}

#[test]
fn a_miscompile_that_turns_into_a_crash_is_not_fixed() {
    let run = Variant::with_stock(&[NO_BUG_IN_AND, (PASS, FOLDS, &on_width(1001, DROP))])
        .patch(&[(PASS, DROP, CRASH), (TEST, "", &test_of(&[xor(1001)]))])
        .run_until(|run| run.findings().len() >= 2);
    assert_eq!(run.blame(), ["introduced by 1.patch"]);
}

#[test]
fn a_deleted_override_is_searched_though_no_changed_line_is_left() {
    let forbids = "  bool allows() override { return false; }\n";
    let policies = format!(
        "struct Policy {{\n  virtual bool allows() {{ return true; }}\n}};\nstruct Strict : Policy {{\n{forbids}}};\n\
         static Strict TheStrict;\nPolicy *Current = &TheStrict;\n\nstatic void fold("
    );
    let drops = on_width(8, &format!("if (Current->allows())\n      {DROP}"));
    let run = Variant::with_stock(&[NO_BUG_IN_AND, (PASS, "static void fold(", &policies), (PASS, FOLDS, &drops)])
        .patch(&[(PASS, forbids, "")])
        .run_until(has_findings);
    assert_eq!((run.blame(), run.status), (vec!["introduced by 1.patch".to_owned()], 1));
}

#[test]
fn a_patch_whose_bug_the_next_one_takes_back_is_not_blamed() {
    let (bug, test) = (on_width(1001, DROP), test_of(&[xor(1001)]));
    let run = Variant::with_stock(&[NO_BUG_IN_AND])
        .patch(&[(PASS, FOLDS, &bug), (TEST, "", &test)])
        .patch(&[(PASS, &bug, FOLDS)])
        .patch(&[(PASS, FOLDS, &bug)])
        .run_until(has_findings);
    assert_eq!(run.blame(), ["introduced by 3.patch"]);
}

/// The toy pass overwrites `@table`, which no function reads.
fn spoils_a_variable(more: &[Edit]) -> Variant {
    let spoils =
        format!("if (auto G = LLVMGetNamedGlobal({MODULE}, \"table\")) LLVMSetInitializer(G, LLVMGetOperand(I, 1))");
    let (spoils, test) = (on_width(1001, &spoils), test_of(&["@table = constant i1001 1\n".to_owned(), xor(1001)]));
    Variant::with_stock(&[NO_BUG_IN_AND]).patch(&[&[(PASS, FOLDS, &*spoils), (TEST, "", &*test)], more].concat())
}

#[test]
fn changed_output_that_cannot_be_judged_gives_no_answer() {
    let run = spoils_a_variable(&[]).run_until(|run| run.validation()["differing"] != 0);
    assert_eq!(run.status, 3, "{}", run.errors);
    assert!(run.read("summary.md").contains("output changed, but none of it could be judged"));
}

#[test]
fn a_judged_change_elsewhere_does_not_answer_for_a_patchs_own_test() {
    let run = spoils_a_variable(&[RIGHT_FOLD]).run_until(has_judged);
    assert_eq!(run.status, 3, "{}", run.errors);
    let summary = run.read("summary.md");
    assert!(
        summary.contains("own test changed, but none") && summary.contains(&format!("be judged: `{TEST}`")),
        "{summary}"
    );
}

#[test]
fn a_table_that_changes_nothing_is_not_vouched_for_by_the_rest_of_the_stack() {
    let table = (PASS, "static void fold(", "int Unused[] = {\n    1,\n};\n\nstatic void fold(");
    let run = Variant::with_stock(&[NO_BUG_IN_AND, table])
        .patch(&[RIGHT_FOLD])
        .patch(&[(PASS, "    1,", "    2,")])
        .run_until(|run| run.validation()["differing"] != 0);
    assert_eq!(run.status, 3, "{}", run.errors);
    assert!(run.read("summary.md").contains("the changed lines of some patches never ran"));
}

#[test]
fn comments_and_a_table_that_a_later_patch_uses_need_no_effect_of_their_own() {
    let (file, function) = (RIGHT_FOLD.0, "long long identityOf");
    let run = Variant::with_stock(&[NO_BUG_IN_AND])
        .patch(&[(file, function, &format!("int Opcodes[] = {{LLVMUDiv}};\n\n{function}"))])
        .patch(&[(file, "== LLVMMul", "== Opcodes[0]")])
        .patch(&[(PASS, "", "// Division by zero is undefined.\n")])
        .run_until(has_judged);
    assert_eq!(run.status, 0, "{}", run.errors);
}

#[test]
fn a_patch_that_only_flips_a_directive_is_searched() {
    let flag = "#if 0\nbool Fast = true;\n#else\nbool Fast = false;\n#endif\nstatic void fold(";
    let drops = on_width(1001, &format!("if (Fast) {DROP}"));
    let run = Variant::with_stock(&[NO_BUG_IN_AND, (PASS, "static void fold(", flag), (PASS, FOLDS, &drops)])
        .patch(&[(PASS, "#if 0", "#if 1"), (TEST, "", &test_of(&[xor(1001)]))])
        .run_until(has_findings);
    assert_eq!(run.blame(), ["introduced by 1.patch"]);
}

#[test]
fn a_miscompile_that_needs_another_function_of_the_module_is_found() {
    let bug = on_width(1001, &format!("if (LLVMGetNamedFunction({MODULE}, \"xor7\")) {DROP}"));
    let run = Variant::with_stock(&[NO_BUG_IN_AND])
        .patch(&[(PASS, FOLDS, &bug), (TEST, "", &test_of(&[xor(1001), xor(7)]))])
        .run_until(has_findings);
    assert_eq!((run.blame(), run.status), (vec!["introduced by 1.patch".to_owned()], 1));
}

#[test]
fn a_hang_of_both_builds_hides_no_other_function_of_the_test() {
    let run = Variant::with_stock(&[NO_BUG_IN_AND, (PASS, FOLDS, &on_width(1001, "for (volatile int K = 1; K;) {}"))])
        .patch(&[(PASS, FOLDS, &on_width(1002, DROP)), (TEST, "", &test_of(&[xor(1001), xor(1002)]))])
        .run_with(&["--compile-timeout=1s"], |run| run.status != 3);
    assert_eq!(run.status, 1, "{}", run.errors);
}
