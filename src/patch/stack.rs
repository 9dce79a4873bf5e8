//! A stack of patches applied, in memory, to an LLVM source tree.

use super::apply::{self, Line, LineOrigin, Misfit};
use super::diff::{self, Diff, Edit, FileDiff};
use super::source::{Tree, read_text};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What to do with a change that relinking cannot build.
pub const BUILD_TWICE: &str =
    "Build LLVM with and without the patch, then run `lockstep fuzz --llvm STOCK --llvm PATCHED`.";

#[derive(Clone, Debug)]
pub struct Patch {
    pub name: String,
    pub diff: Diff,
}

/// The text of each touched file, by its path in the tree. A file that does not exist is empty.
pub type Snapshot = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Stack {
    /// In the order of application.
    pub patches: Vec<Patch>,
    /// The code with no patch, then after each patch.
    pub snapshots: Vec<Snapshot>,
    pub changed_lines: Vec<ChangedLine>,
    pub tests: Vec<OwnTest>,
    /// Hunks that moved and files that were left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Stock,
    Patched,
}

/// A removed line, which exists on the stock side, or an added one, which exists on the patched side.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ChangedLine {
    pub patch: usize,
    pub file: String,
    pub side: Side,
    pub line: u32,
    pub text: String,
}

/// A test file that a patch adds or edits.
#[derive(Clone, Debug)]
pub struct OwnTest {
    pub path: String,
    pub text: String,
    /// The lines of `text`, counted from 1, that the patch wrote.
    pub written: Vec<usize>,
}

/// Reads patch files and folders of them. A folder is taken in the order of its `series` file, or else of its names.
pub fn read_patches(paths: &[PathBuf]) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for path in paths {
        let in_folder = path.is_dir();
        for file in if in_folder { folder_files(path)? } else { vec![path.clone()] } {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if in_folder && name.ends_with("cover-letter.patch") {
                continue;
            }
            let text = read_text(&file)?;
            ensure!(!text.contains('\0'), "{} is UTF-16 or binary; save it as UTF-8", file.display());
            let diffs = diff::parse(&text).with_context(|| file.display().to_string())?;
            ensure!(
                !diffs.is_empty(),
                "{} holds no unified diff; make one with `git diff` or `diff -u`",
                file.display()
            );
            let numbered = diffs.len() > 1;
            patches.extend(diffs.into_iter().zip(1..).map(|(diff, number)| Patch {
                name: if numbered { format!("{name}#{number}") } else { name.to_string() },
                diff,
            }));
        }
    }
    Ok(patches)
}

fn folder_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let series = folder.join("series");
    let mut files = Vec::new();
    if series.is_file() {
        let text = read_text(&series)?;
        let names = text.lines().filter_map(|line| line.split_whitespace().next());
        files.extend(names.filter(|name| !name.starts_with('#')).map(|name| folder.join(name)));
    } else {
        for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
            files.push(entry?.path());
        }
        files.retain(|file| file.extension().is_some_and(|end| end == "patch" || end == "diff"));
        files.sort();
    }
    ensure!(!files.is_empty(), "{} holds no .patch or .diff file", folder.display());
    Ok(files)
}

impl Stack {
    pub fn lines_of(&self, patch: usize) -> Vec<&ChangedLine> {
        self.changed_lines.iter().filter(|line| line.patch == patch).collect()
    }

    pub fn files_of(&self, patch: usize) -> BTreeSet<&str> {
        self.lines_of(patch).into_iter().map(|line| line.file.as_str()).collect()
    }

    /// With `reverse`, undoes the patches from last to first, in the code only.
    pub fn apply(tree: &Tree, mut patches: Vec<Patch>, reverse: bool) -> Result<Self> {
        if reverse {
            patches.reverse();
        }
        let mut editor = Editor { tree, reverse, code: BTreeMap::new(), tests: BTreeMap::new(), notes: Vec::new() };
        let mut changed_lines = Vec::new();
        let mut edited = vec![Snapshot::new()];
        for (index, patch) in patches.iter().enumerate() {
            for file in &patch.diff.files {
                changed_lines.extend(editor.edit(index, &patch.name, file).with_context(|| patch.name.clone())?);
            }
            edited.push(editor.code.iter().map(|(path, lines)| (path.clone(), apply::text_of(lines))).collect());
        }
        ensure!(
            !editor.code.is_empty(),
            "no patch changes the code of `opt` or `llc`, so there is nothing to validate"
        );

        let mut stock = Snapshot::new();
        for (file, lines) in &editor.code {
            stock.insert(file.clone(), apply::text_of(&editor.stock(file)?));
            for (Line { text, origin }, line) in lines.iter().zip(1..) {
                if let LineOrigin::Patch(patch) = *origin {
                    let (file, text) = (file.clone(), text.clone());
                    changed_lines.push(ChangedLine { patch, file, side: Side::Patched, line, text });
                }
            }
        }
        changed_lines.sort_by_key(|line| (line.patch, line.file.clone(), line.side, line.line));
        let snapshots = edited.into_iter().map(|files| stock.clone().into_iter().chain(files).collect()).collect();
        let tests = editor.tests.into_iter().map(|(path, lines)| own_test(path, &lines)).collect();
        Ok(Self { patches, snapshots, changed_lines, tests, notes: editor.notes })
    }

    pub fn touched_files(&self) -> impl Iterator<Item = &str> {
        self.snapshots[0].keys().map(String::as_str)
    }
}

fn own_test(path: String, lines: &[Line]) -> OwnTest {
    let written = (1..).zip(lines).filter(|(_, line)| matches!(line.origin, LineOrigin::Patch(_)));
    OwnTest { path, text: apply::text_of(lines), written: written.map(|(number, _)| number).collect() }
}

struct Editor<'a> {
    tree: &'a Tree,
    reverse: bool,
    code: BTreeMap<String, Vec<Line>>,
    tests: BTreeMap<String, Vec<Line>>,
    notes: Vec<String>,
}

impl Editor<'_> {
    /// Returns the stock lines of code that the diff removes.
    fn edit(&mut self, patch: usize, name: &str, diff: &FileDiff) -> Result<Vec<ChangedLine>> {
        let path = tree_path(diff.path()).unwrap_or_default();
        match role(&path) {
            Role::Code => return self.edit_code(patch, name, path, diff),
            Role::Test => self.edit_test(patch, name, path, diff)?,
            Role::Needs(tool) => bail!("a change to {path} needs {tool}, which relinking does not run. {BUILD_TWICE}"),
            Role::Other => self.notes.push(format!("{name}: left out {}, no part of `opt` or `llc`", diff.path())),
        }
        Ok(Vec::new())
    }

    fn stock(&self, path: &str) -> Result<Vec<Line>> {
        if self.tree.has(path) { Ok(apply::stock_lines(&self.tree.read(path)?)) } else { Ok(Vec::new()) }
    }

    fn edit_code(&mut self, patch: usize, name: &str, file: String, diff: &FileDiff) -> Result<Vec<ChangedLine>> {
        let diff = if self.reverse { diff.reversed() } else { diff.clone() };
        let [old_path, new_path] = [&diff.old_path, &diff.new_path].map(|path| tree_path(path.as_deref()?));
        let renames = old_path.as_ref().is_some_and(|old| *old != file && matches!(role(old), Role::Code));
        if renames && new_path.is_some() || is_unit(&file) && (diff.old_path.is_none() || diff.new_path.is_none()) {
            bail!("adding, renaming or deleting {file} needs CMake, which relinking does not run. {BUILD_TWICE}");
        }
        let old = self.code.remove(&file).map_or_else(|| self.stock(&file), Ok)?;
        match (diff.old_path.is_some(), old.is_empty()) {
            (true, true) => bail!("{file} is not in {}; is the patch for another version?", self.tree),
            (false, false) => bail!("the patch creates {file}, which {} already holds", self.tree),
            _ => {}
        }
        let applied =
            apply::apply(&old, &diff.hunks, patch).map_err(|misfit| self.explain(&file, &old, &diff, misfit))?;
        for (place, hunk) in applied.placements.iter().zip(1..).filter(|(place, _)| place.offset != 0 || place.fuzz > 0)
        {
            let fuzz = if place.fuzz > 0 { format!(" with fuzz {}", place.fuzz) } else { String::new() };
            self.notes
                .push(format!("{name}: hunk {hunk} of {file} applied at an offset of {} lines{fuzz}", place.offset));
        }
        self.code.insert(file.clone(), applied.lines);
        let removed = applied.removed.into_iter().filter_map(|Line { text, origin }| match origin {
            LineOrigin::Stock(line) => Some(ChangedLine { patch, file: file.clone(), side: Side::Stock, line, text }),
            LineOrigin::Patch(_) => None,
        });
        Ok(removed.collect())
    }

    fn explain(&self, file: &str, old: &[Line], diff: &FileDiff, Misfit(index): Misfit) -> anyhow::Error {
        let hunk = &diff.hunks[index];
        let advice = match (apply::apply(old, &diff.reversed().hunks, 0).is_ok(), self.reverse) {
            (true, false) => "The source already holds this change: use --reverse to validate undoing it.",
            (true, true) => "The source does not hold this change: leave out --reverse.",
            (false, _) => "Rebase the patch on this version, or give the tree that it was written for with --source.",
        };
        let expected = hunk.lines.iter().filter(|(edit, _)| *edit != Edit::Add);
        let expected: String = expected.take(12).map(|(_, text)| format!("    | {text}\n")).collect();
        anyhow!(
            "hunk {} of {file} (line {}) does not apply to {}, even with a fuzz of 1. It expects:\n{expected}{advice}",
            index + 1,
            hunk.old_start + 1,
            self.tree
        )
    }

    /// Tests drift faster than code, so one that no longer applies still gives the functions that it adds.
    fn edit_test(&mut self, patch: usize, name: &str, path: String, diff: &FileDiff) -> Result<()> {
        let mut lines = self.tests.remove(&path).map_or_else(|| self.stock(&path), Ok)?;
        if self.reverse
            && let Ok(undone) = apply::apply(&lines, &diff.reversed().hunks, patch)
        {
            // Redoing the diff gives the tree's own file again, with the patch's lines marked.
            lines = apply::apply(&undone.lines, &diff.hunks, patch).map_or(lines, |redone| redone.lines);
        } else if !self.reverse {
            if diff.old_path.is_none() {
                lines.clear();
            }
            match apply::apply(&lines, &diff.hunks, patch) {
                Ok(applied) => lines = applied.lines,
                Err(_) => {
                    self.notes.push(format!("{name}: {path} does not apply; the functions that it adds were appended"));
                    lines.extend(added_entities(diff).map(|text| Line { text, origin: LineOrigin::Patch(patch) }));
                }
            }
        }
        self.tests.insert(path, lines);
        Ok(())
    }
}

/// The whole functions and declarations among the lines that a diff adds.
fn added_entities(diff: &FileDiff) -> impl Iterator<Item = String> {
    let mut entities = Vec::new();
    for run in diff.hunks.iter().flat_map(|hunk| hunk.lines.split(|(edit, _)| *edit != Edit::Add)) {
        let mut start = None;
        for (at, (_, text)) in run.iter().enumerate() {
            match text.split_whitespace().next() {
                Some("declare") => entities.push(text.clone()),
                Some("define") => start = Some(at),
                Some("}") => entities
                    .extend(start.take().into_iter().flat_map(|start| &run[start..=at]).map(|line| line.1.clone())),
                _ => {}
            }
        }
    }
    entities.into_iter()
}

enum Role {
    Code,
    Test,
    Needs(&'static str),
    Other,
}

/// Whether the file is compiled, as against included.
pub fn is_unit(path: &str) -> bool {
    path.ends_with(".cpp")
}

fn role(path: &str) -> Role {
    let built = ["lib/", "include/", "tools/opt/", "tools/llc/"].iter().any(|folder| path.starts_with(folder));
    match path.rsplit('.').next() {
        Some("ll") if path.starts_with("test/") => Role::Test,
        _ if path.starts_with("utils/TableGen/") => Role::Needs("TableGen"),
        _ if path.starts_with("cmake/") || path == "CMakeLists.txt" => Role::Needs("CMake"),
        _ if !built => Role::Other,
        Some("cpp" | "h" | "def" | "inc") => Role::Code,
        Some("td") => Role::Needs("TableGen"),
        Some("cmake" | "in" | "c" | "S") => Role::Needs("CMake"),
        _ if path.ends_with("CMakeLists.txt") => Role::Needs("CMake"),
        _ => Role::Other,
    }
}

/// The path below LLVM's own folder, whether the diff was made there or in the monorepo, with or without a prefix.
fn tree_path(written: &str) -> Option<String> {
    const TOP: [&str; 7] = ["lib", "include", "test", "tools", "utils", "cmake", "CMakeLists.txt"];
    const SIBLINGS: [&str; 9] = ["clang", "lld", "lldb", "mlir", "flang", "polly", "bolt", "compiler-rt", "libcxx"];
    let parts: Vec<&str> = written.split('/').filter(|part| !part.is_empty() && *part != ".").collect();
    let top = parts.iter().position(|part| TOP.contains(part))?;
    let inside = match parts[..top] {
        [] | [.., "llvm"] => true,
        [prefix] => !SIBLINGS.contains(&prefix),
        _ => false,
    };
    (inside && !parts[top..].contains(&"..")).then(|| parts[top..].join("/"))
}
