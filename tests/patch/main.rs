//! `lockstep patch` from end to end, on a toy source tree linked against the installed LLVM 16.

mod hidden_changes;
mod run;
mod variant;

use run::{Run, fixture};
use std::fs;

const FIX_AND: &str = include_str!("patches/1-fix-and.patch");
const FOLD_UDIV: &str = include_str!("patches/2-fold-udiv.patch");
const FOLD_UREM: &str = include_str!("patches/3-fold-urem.patch");

// No library holds the toy pass, so a build links only if it changes the header that both its files include.
const HEADER: &str = include_str!("patches/4-header.patch");
const HEADER_COMMENT: &str = "--- a/llvm/lib/Transforms/Toy/Toy.h\n+++ b/llvm/lib/Transforms/Toy/Toy.h\n@@ -7 +7,2 @@\n\
    +// The right operand for which the operation gives its left operand, or -1.\n long long identityOf(LLVMOpcode Opcode);\n";

#[test]
fn each_finding_and_line_of_a_stack_is_laid_on_its_patch() {
    let is_done = |run: &Run| run.blame().len() >= 2 && run.validation()["samples"][0].is_object();
    let run = Run::until(&fixture("patches"), &[], is_done);
    assert_eq!(run.blame(), ["fixed by 1-fix-and.patch", "introduced by 3-fold-urem.patch"]);
    assert_eq!(run.status, 1);

    let validation = run.validation();
    let lines = |patch: usize, which: &str| -> Vec<String> {
        let lines = validation["patches"][patch][which].as_array().unwrap().iter();
        lines.map(|line| format!("{} {}", line["side"].as_str().unwrap(), line["line"])).collect()
    };
    assert_eq!(lines(0, "lines_run"), ["stock 7", "stock 8"]);
    assert_eq!(lines(1, "lines_run"), ["patched 9", "patched 10"]);
    assert_eq!([lines(3, "lines_run"), lines(3, "lines_not_run")], [["patched 13"], ["patched 14"]]);
    assert!(validation["samples"][0]["input"].as_str().unwrap().contains("udiv"));

    let summary = run.read("summary.md");
    for phrase in
        ["**Failed: ", "| `4-header.patch` | 1 of 2 | 0 | 0 | 0 |", "Toy.h:14: return true;", "an offset of -3"]
    {
        assert!(summary.contains(phrase), "no `{phrase}` in {summary}");
    }
}

#[test]
fn two_patches_that_bring_the_same_kind_of_bug_are_both_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1-srem.patch"), FOLD_UDIV.replace("LLVMUDiv", "LLVMSRem") + HEADER_COMMENT).unwrap();
    fs::write(folder.path().join("2-urem.patch"), FOLD_UREM).unwrap();
    let run = Run::until(folder.path(), &[], |run| run.blame().len() >= 2);
    assert_eq!(run.blame(), ["introduced by 1-srem.patch", "introduced by 2-urem.patch"]);
    assert!(run.read("findings.csv").contains("-introduced-patch-"), "the two bugs should share a pattern");
}

#[test]
fn undoing_the_patch_that_brought_a_bug_fixes_it() {
    let brought_the_bug = FIX_AND.replace("\n-  ", "\n+  ").replace("-4,7 +4,4", "-4,4 +4,7") + HEADER_COMMENT;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bug.diff"), brought_the_bug.replace('\n', "\r\n")).unwrap();
    let run = Run::until(folder.path(), &["--reverse"], |run| !run.blame().is_empty());
    assert_eq!((run.blame(), run.status), (vec!["fixed by bug.diff".to_owned()], 0));
}

#[test]
fn lines_that_never_run_give_no_answer() {
    let run = Run::on_text(HEADER, &["--passes=verify", "--time=300ms"]);
    assert_eq!(run.status, 3, "{}", run.errors);
    assert!(run.read("summary.md").contains("No answer: the changed lines never ran"));
}

#[test]
fn a_patch_that_does_not_apply_names_the_hunk_and_the_way_out() {
    let stale = FIX_AND.replace("LLVMAnd", "LLVMOr");
    Run::on_text(&stale, &[]).refused_with(&["hunk 1 of lib/Transforms/Toy/Identity.cpp", "| ", "LLVMOr", "Rebase"]);
    Run::on_text(FOLD_UDIV, &["--reverse"]).refused_with(&["leave out --reverse"]);
    Run::on_text(&FIX_AND.replace("Identity", "Gone"), &[]).refused_with(&["Gone.cpp is not in"]);
    Run::on_text("Only prose.\n", &[]).refused_with(&["no unified diff"]);
}

#[test]
fn a_patch_that_relinking_cannot_build_says_what_to_do() {
    let instead = "lockstep fuzz --llvm STOCK --llvm PATCHED";
    Run::on_text(&FIX_AND.replace(".cpp", ".td"), &[]).refused_with(&["Identity.td needs TableGen", instead]);
    Run::on_text(&FIX_AND.replace("Identity.cpp", "CMakeLists.txt"), &[]).refused_with(&["needs CMake", instead]);
    let new_file = "--- /dev/null\n+++ b/llvm/lib/IR/New.cpp\n@@ -0,0 +1 @@\n+int X;\n";
    Run::on_text(new_file, &[]).refused_with(&["lib/IR/New.cpp needs CMake", instead]);
    for elsewhere in ["clang/lib", "llvm/lib/../../lib"] {
        Run::on_text(&FIX_AND.replace("llvm/lib", elsewhere), &[]).refused_with(&["nothing to validate"]);
    }
}

#[test]
fn a_compile_error_is_shown_at_its_place_in_the_patched_file() {
    let run = Run::on_text(&FOLD_UDIV.replace("LLVMUDiv", "Typo"), &[]);
    run.refused_with(&["does not compile with the patch", "Toy/Identity.cpp:12:", "'Typo'"]);
}
