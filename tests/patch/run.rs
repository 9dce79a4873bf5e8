//! Runs `lockstep patch` and reads what it leaves.

use lockstep::finding::{Finding, Origin};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/patch").join(path)
}

pub struct Run {
    folder: TempDir,
    pub status: i32,
    pub errors: String,
}

impl Run {
    pub fn on_text(patch: &str, options: &[&str]) -> Self {
        let file = tempfile::Builder::new().prefix("my").suffix(".patch").tempfile().unwrap();
        fs::write(&file, patch).unwrap();
        Self::on(file.path(), options)
    }

    pub fn on(patches: &Path, options: &[&str]) -> Self {
        let run = Self { folder: tempfile::tempdir().unwrap(), status: 0, errors: String::new() };
        run.again(patches, options)
    }

    fn again(self, patches: &Path, options: &[&str]) -> Self {
        let mut lockstep = Command::new(env!("CARGO_BIN_EXE_lockstep"));
        lockstep.current_dir(&self.folder).arg("patch").arg(patches);
        if !options.contains(&"--source") {
            lockstep.arg("--source").arg(fixture("toy-llvm"));
        }
        let output =
            lockstep.args(["--llvm=16", "--cache=cache", "--out=out", "--jobs=1"]).args(options).output().unwrap();
        Self { status: output.status.code().unwrap(), errors: String::from_utf8(output.stderr).unwrap(), ..self }
    }

    /// Resumes for longer until `is_done`, so that a slow machine only takes more time.
    pub fn until(patches: &Path, options: &[&str], is_done: impl Fn(&Self) -> bool) -> Self {
        let mut run = Self::on(patches, &[options, &["--time=2s"]].concat());
        for time in ["--time=10s", "--time=40s", "--time=200s"] {
            assert_ne!(run.status, 2, "{}", run.errors);
            if !is_done(&run) {
                run = run.again(patches, &[options, &[time]].concat());
            }
        }
        run
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join("out").join(file)).unwrap()
    }

    pub fn validation(&self) -> Value {
        serde_json::from_str::<Value>(&self.read("summary.json")).unwrap()["extra"].take()
    }

    pub fn findings(&self) -> Vec<Finding> {
        lockstep::finding::load_all(&self.folder.path().join("out")).unwrap()
    }

    /// The distinct pairs of origin and patch.
    pub fn blame(&self) -> Vec<String> {
        let by_patches = self.findings().into_iter().filter(|finding| finding.origin != Origin::Existing);
        let pairs = by_patches.map(|finding| format!("{} by {}", finding.origin, finding.patch.unwrap_or_default()));
        pairs.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    #[track_caller]
    pub fn refused_with(&self, phrases: &[&str]) {
        assert_eq!(self.status, 2, "{}", self.errors);
        phrases.iter().for_each(|phrase| assert!(self.errors.contains(phrase), "no `{phrase}` in {}", self.errors));
        assert!(!self.folder.path().join("out").exists());
    }
}
