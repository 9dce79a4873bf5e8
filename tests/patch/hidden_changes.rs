//! Changes that are easy to miss or to misread, so that a bad patch would pass or a good one fail.

use crate::run::Run;
use crate::variant::{Edit, PASS, TEST, Variant};
use lockstep::finding::{Kind, Origin};

const NO_BUG_IN_AND: Edit = ("lib/Transforms/Toy/Identity.cpp", "LLVMAnd", "LLVMMul");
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

#[test]
fn changed_output_that_cannot_be_judged_gives_no_answer() {
    let module = "LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(I)))";
    let spoils =
        format!("if (auto G = LLVMGetNamedGlobal({module}, \"table\")) LLVMSetInitializer(G, LLVMGetOperand(I, 1))");
    let test = test_of(&["@table = constant i1001 1\n".to_owned(), xor(1001)]);
    let run = Variant::with_stock(&[NO_BUG_IN_AND])
        .patch(&[(PASS, FOLDS, &on_width(1001, &spoils)), (TEST, "", &test)])
        .run_until(|run| run.validation()["differing"] != 0);
    assert_eq!(run.status, 3, "{}", run.errors);
    assert!(run.read("summary.md").contains("output changed, but none of it could be judged"));
}

#[test]
fn a_table_that_changes_nothing_is_not_vouched_for_by_the_rest_of_the_stack() {
    let table = (PASS, "static void fold(", "int Unused[] = {\n    1,\n};\n\nstatic void fold(");
    let run = Variant::with_stock(&[NO_BUG_IN_AND, table])
        .patch(&[("lib/Transforms/Toy/Identity.cpp", "LLVMMul", "LLVMUDiv")])
        .patch(&[(PASS, "    1,", "    2,")])
        .run_until(|run| run.validation()["differing"] != 0);
    assert_eq!(run.status, 3, "{}", run.errors);
    assert!(run.read("summary.md").contains("the changed lines of some patches never ran"));
}
