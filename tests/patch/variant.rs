//! The toy tree with other stock code, and a stack of patches to it.

use crate::run::{Run, fixture};
use similar::TextDiff;
use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// A file, a text in it, and what takes its place. An empty text stands for the file's start.
pub type Edit<'a> = (&'a str, &'a str, &'a str);

pub const PASS: &str = "lib/Transforms/Toy/Toy.cpp";
pub const TEST: &str = "test/Transforms/Toy/special.ll";
const HEADER: &str = "lib/Transforms/Toy/Toy.h";

pub struct Variant {
    folder: TempDir,
    /// The files as the patches so far leave them.
    patched: BTreeMap<String, String>,
    patches: usize,
}

impl Variant {
    pub fn with_stock(edits: &[Edit]) -> Self {
        let mut variant = Self { folder: tempfile::tempdir().unwrap(), patched: BTreeMap::new(), patches: 0 };
        let tree = variant.folder.path().join("llvm");
        assert!(Command::new("cp").arg("-r").arg(fixture("toy-llvm")).arg(&tree).status().unwrap().success());
        for edit in edits {
            fs::write(tree.join(edit.0), &variant.edit(edit)[1]).unwrap();
        }
        fs::create_dir(variant.folder.path().join("patches")).unwrap();
        variant
    }

    /// Adds `1.patch`, then `2.patch` and so on.
    pub fn patch(mut self, edits: &[Edit]) -> Self {
        self.patches += 1;
        let links_the_pass = (self.patches == 1).then_some((HEADER, "", "// Both files include this.\n"));
        let mut patch = String::new();
        for edit in edits.iter().chain(&links_the_pass) {
            let [old, new] = self.edit(edit);
            let old_name = if old.is_empty() { "/dev/null".to_owned() } else { format!("a/llvm/{}", edit.0) };
            let new_name = format!("b/llvm/{}", edit.0);
            patch += &TextDiff::from_lines(&old, &new).unified_diff().header(&old_name, &new_name).to_string();
        }
        fs::write(self.folder.path().join(format!("patches/{}.patch", self.patches)), patch).unwrap();
        self
    }

    pub fn run_until(&self, is_done: impl Fn(&Run) -> bool) -> Run {
        self.run_with(&[], is_done)
    }

    pub fn run_with(&self, options: &[&str], is_done: impl Fn(&Run) -> bool) -> Run {
        let tree = self.folder.path().join("llvm");
        Run::until(
            &self.folder.path().join("patches"),
            &[&["--source", tree.to_str().unwrap()], options].concat(),
            is_done,
        )
    }

    /// The file before and after.
    fn edit(&mut self, &(file, old, new): &Edit) -> [String; 2] {
        let on_disk = || fs::read_to_string(self.folder.path().join("llvm").join(file)).unwrap_or_default();
        let before = self.patched.get(file).cloned().unwrap_or_else(on_disk);
        assert!(before.contains(old), "no `{old}` in {file}");
        let after = before.replacen(old, new, 1);
        self.patched.insert(file.to_owned(), after.clone());
        [before, after]
    }
}
