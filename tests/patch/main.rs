//! `lockstep patch` from end to end, on a toy source tree linked against the installed LLVM 16.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const FIX_AND: &str = include_str!("patches/1-fix-and.patch");
const FOLD_UDIV: &str = include_str!("patches/2-fold-udiv.patch");
const FOLD_UREM: &str = include_str!("patches/3-fold-urem.patch");

// No library holds the toy pass, so a build links only if it changes the header that both its files include.
const HEADER: &str = include_str!("patches/4-header.patch");
const HEADER_COMMENT: &str = "--- a/llvm/lib/Transforms/Toy/Toy.h\n+++ b/llvm/lib/Transforms/Toy/Toy.h\n@@ -7 +7,2 @@\n\
    +// The right operand for which the operation gives its left operand, or -1.\n long long identityOf(LLVMOpcode Opcode);\n";

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/patch").join(path)
}

struct Run {
    folder: TempDir,
    status: i32,
    errors: String,
}

impl Run {
    fn on_text(patch: &str, options: &[&str]) -> Self {
        let file = tempfile::Builder::new().prefix("my").suffix(".patch").tempfile().unwrap();
        fs::write(&file, patch).unwrap();
        Self::on(file.path(), options)
    }

    fn on(patches: &Path, options: &[&str]) -> Self {
        let run = Self { folder: tempfile::tempdir().unwrap(), status: 0, errors: String::new() };
        run.again(patches, options)
    }

    fn again(self, patches: &Path, options: &[&str]) -> Self {
        let mut lockstep = Command::new(env!("CARGO_BIN_EXE_lockstep"));
        lockstep.current_dir(&self.folder).arg("patch").arg(patches).arg("--source").arg(fixture("toy-llvm"));
        let output =
            lockstep.args(["--llvm=16", "--cache=cache", "--out=out", "--jobs=1"]).args(options).output().unwrap();
        Self { status: output.status.code().unwrap(), errors: String::from_utf8(output.stderr).unwrap(), ..self }
    }

    /// Resumes for longer until `is_done`, so that a slow machine only takes more time.
    fn until(patches: &Path, options: &[&str], is_done: impl Fn(&Self) -> bool) -> Self {
        let mut run = Self::on(patches, &[options, &["--time=2s"]].concat());
        for time in ["--time=10s", "--time=40s", "--time=200s"] {
            assert_ne!(run.status, 2, "{}", run.errors);
            if !is_done(&run) {
                run = run.again(patches, &[options, &[time]].concat());
            }
        }
        run
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join("out").join(file)).unwrap()
    }

    fn validation(&self) -> Value {
        serde_json::from_str::<Value>(&self.read("summary.json")).unwrap()["extra"].take()
    }

    /// The distinct pairs of origin and patch.
    fn blame(&self) -> Vec<String> {
        let findings = lockstep::finding::load_all(&self.folder.path().join("out")).unwrap();
        let by_patches = findings.into_iter().filter(|finding| finding.origin != lockstep::finding::Origin::Existing);
        let pairs = by_patches.map(|finding| format!("{} by {}", finding.origin, finding.patch.unwrap_or_default()));
        pairs.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    #[track_caller]
    fn refused_with(&self, phrases: &[&str]) {
        assert_eq!(self.status, 2, "{}", self.errors);
        phrases.iter().for_each(|phrase| assert!(self.errors.contains(phrase), "no `{phrase}` in {}", self.errors));
        assert!(!self.folder.path().join("out").exists());
    }
}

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
