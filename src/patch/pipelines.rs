//! Which pipelines are likely to run the changed code, going by the tree's own list of passes and its source text.

use super::build::{is_back_end, target_of};
use super::source::Tree;
use super::stack::{Side, Stack, is_unit};
use crate::backend::Target;
use crate::campaign::pipelines::{profiles_for, spellings_of};
use crate::compiler::Pipeline;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// How likely a pipeline is to matter, from 0 to 1. Coverage corrects it once the search runs.
pub type Prior = f64;

const DEFINED_THERE: Prior = 1.0;
const CALLS_THE_CHANGE: Prior = 0.7;
/// Much of a pass runs only with its options.
const WITH_OPTIONS: Prior = 0.7;
const WHOLE_OPTIMIZER: Prior = 0.5;
const CALLS_A_CALLER: Prior = 0.3;
const INCLUDES_THE_HEADER: Prior = 0.15;
/// The factor on a pass that campaigns do not run, most of which want a profile, a target or a language of their own.
const UNUSUAL_PASS: f64 = 0.6;

/// A name that this many files use says little about any one of them.
const COMMON_NAME: usize = 60;

/// The back ends that Lockstep validates, by their folder in `lib/Target`.
const BACK_ENDS: [(&str, Target); 3] =
    [("SPIRV", Target::Spirv64), ("NVPTX", Target::Nvptx64), ("AMDGPU", Target::Amdgcn)];

/// A source file of the optimizer.
struct Unit {
    path: String,
    text: String,
    /// The passes that it is part of.
    passes: Vec<String>,
}

/// For each patch, the passes of `opt` that it may affect.
pub fn for_opt(tree: &Tree, stack: &Stack) -> Vec<Vec<(Pipeline, Prior)>> {
    let units = optimizer_units(tree);
    (0..stack.patches.len()).map(|patch| affected_passes(&units, stack, patch)).collect()
}

fn affected_passes(units: &[Unit], stack: &Stack, patch: usize) -> Vec<(Pipeline, Prior)> {
    let mut priors = BTreeMap::from([("default<O2>", WHOLE_OPTIMIZER)]);
    let mut raise = |users: Vec<usize>, prior: Prior| {
        for pass in users.into_iter().flat_map(|user| &units[user].passes) {
            let known = priors.entry(pass).or_default();
            *known = prior.max(*known);
        }
    };
    let select = |wanted: &dyn Fn(&Unit) -> bool| (0..units.len()).filter(|&at| wanted(&units[at])).collect::<Vec<_>>();
    let includers = |file: &str| {
        let spellings = [format!("/{}.h\"", stem_of(file)), format!("\"{}.h\"", stem_of(file))];
        select(&|unit| spellings.iter().any(|header| unit.text.contains(header)))
    };
    let mut affected = stack.files_of(patch);
    raise(select(&|unit| affected.contains(unit.path.as_str())), DEFINED_THERE);
    let mut names = changed_definitions(stack, patch);
    let mut seen = names.clone();
    for prior in [CALLS_THE_CHANGE, CALLS_THE_CHANGE, CALLS_A_CALLER, CALLS_A_CALLER] {
        let mut callers = BTreeSet::new();
        for name in &names {
            let users = select(&|unit| mentions(&unit.text, name).next().is_some());
            if users.len() < COMMON_NAME {
                // The search goes on up through analyses and utilities, and ends at passes.
                let helpers = users.iter().map(|&user| &units[user]);
                for unit in helpers.filter(|unit| unit.passes.is_empty() || unit.path.contains("/Utils/")) {
                    affected.insert(&unit.path);
                    callers.extend(mentions(&unit.text, name).filter_map(|at| definition_before(&unit.text[..at])));
                }
                raise(users, prior);
            }
        }
        names = callers.into_iter().filter(|name| seen.insert(name.clone())).take(COMMON_NAME).collect();
    }
    affected.into_iter().for_each(|file| raise(includers(file), INCLUDES_THE_HEADER));
    let is_usual = |passes: &str| passes.starts_with("default") || !profiles_for(&Pipeline::new(passes)).is_empty();
    let weighted =
        |(passes, prior)| (Pipeline::new(passes), if is_usual(passes) { prior } else { prior * UNUSUAL_PASS });
    let touched = priors.iter().filter(|(_, prior)| **prior >= DEFINED_THERE);
    let with_options = touched.flat_map(|(pass, _)| spellings_of(pass)).map(|pipeline| (pipeline, WITH_OPTIONS));
    let bare = priors.iter().map(|(&passes, &prior)| weighted((passes, prior)));
    bare.chain(with_options).unique_by(|(pipeline, _)| pipeline.clone()).collect()
}

/// The folders in `lib/Target` of the back ends that the stack touches, or of the GPU ones for shared code.
pub fn back_ends<'a>(stack: &'a Stack, built: &[String]) -> Vec<&'a str> {
    let folders =
        |file: &'a str| target_of(file).map_or(BACK_ENDS.map(|(folder, _)| folder).into(), |folder| vec![folder]);
    let folders: BTreeSet<&str> = stack.touched_files().filter(|file| is_back_end(file)).flat_map(folders).collect();
    folders.into_iter().filter(|folder| built.iter().any(|name| name == folder)).collect()
}

/// A few ways to run each of the back ends. Those of other targets come from their tests.
pub fn for_llc(back_ends: &[&str], args: &[String]) -> Vec<(Pipeline, Prior)> {
    let targets = BACK_ENDS.iter().filter(|(folder, _)| back_ends.contains(folder));
    let pipelines = targets.flat_map(|(_, target)| (0..8).map(|seed| target.varied(seed, args)));
    pipelines.unique().map(|pipeline| (pipeline, DEFINED_THERE)).collect()
}

fn optimizer_units(tree: &Tree) -> Vec<Unit> {
    let registry = registered_passes(&tree.read("lib/Passes/PassRegistry.def").unwrap_or_default());
    let paths = ["lib/Transforms", "lib/Analysis", "lib/IR"].into_iter().flat_map(|folder| tree.files(folder));
    let unit = |path: String| {
        let text = tree.read(&path).ok()?;
        let classes: HashSet<&str> = text.match_indices("::run(").map(|(at, _)| last_word(&text[..at])).collect();
        let passes = registry.iter().filter(|(_, class)| classes.contains(class.as_str()));
        Some(Unit { passes: passes.map(|(pass, _)| pass.clone()).collect(), path, text })
    };
    let mut units: Vec<Unit> = paths.filter(|path| is_unit(path)).filter_map(unit).collect();
    // A pass that is spread over several files has a folder to itself.
    for folder in units.chunk_by_mut(|a, b| folder_of(&a.path) == folder_of(&b.path)) {
        if let [only] = &folder.iter().flat_map(|unit| unit.passes.clone()).collect::<Vec<_>>()[..] {
            folder.iter_mut().for_each(|unit| unit.passes = vec![only.clone()]);
        }
    }
    units
}

pub fn stem_of(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Each pass of PassRegistry.def that transforms code, as `-passes` spells it, with its class.
fn registered_passes(registry: &str) -> Vec<(String, String)> {
    let starts = registry.match_indices("_PASS").filter(|(at, _)| !registry[..*at].ends_with("ANALYSIS"));
    let entry = |at: usize| {
        let arguments = registry[at + "_PASS".len()..].trim_start_matches("_WITH_PARAMS").strip_prefix('(')?;
        let (name, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
        let class = rest.split(|c| !is_word_char(c)).find(|word| !word.is_empty())?;
        (!only_reports(name)).then(|| (name.to_owned(), class.to_owned()))
    };
    starts.filter_map(|(at, _)| entry(at)).collect()
}

/// Whether a pass or a flag prints, draws or counts.
pub fn only_reports(name: &str) -> bool {
    let words =
        ["print", "printer", "dot", "view", "dump", "debug", "stats", "remarks", "time", "eval", "verify", "lint"];
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| words.contains(&word))
}

/// The names of the top-level functions and classes that hold a patch's changed lines.
pub fn changed_definitions(stack: &Stack, patch: usize) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for lines in stack.lines_of(patch).chunk_by(|a, b| (&a.file, a.side, a.line + 1) == (&b.file, b.side, b.line)) {
        let snapshot = if lines[0].side == Side::Stock { stack.snapshots.first() } else { stack.snapshots.last() };
        let text = snapshot.map_or("", |snapshot| &snapshot[&lines[0].file]);
        let end = text.split_inclusive('\n').take(lines[0].line as usize).map(str::len).sum();
        names.extend(definition_before(&text[..end]));
    }
    names
}

/// The last top-level definition that starts in `text`. In LLVM's style only those start in the first column.
fn definition_before(text: &str) -> Option<String> {
    let line = text
        .lines()
        .rev()
        .find(|line| line.starts_with('}') || line.starts_with(is_word_char) && !line.trim_end().ends_with(':'))?;
    let name = match line.strip_prefix("class ").or(line.strip_prefix("struct ")) {
        Some(rest) => rest.split(|c| !is_word_char(c)).next()?,
        None => last_word(line.split_once('(')?.0),
    };
    (!name.is_empty()).then(|| name.to_owned())
}

fn mentions<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_whole =
        move |at: &usize| !text[..*at].ends_with(is_word_char) && !text[at + name.len()..].starts_with(is_word_char);
    // `contains` is much faster than `match_indices`, and most files lack the name.
    let places = text.contains(name).then(|| text.match_indices(name)).into_iter().flatten();
    places.map(|(at, _)| at).filter(is_whole)
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c| !is_word_char(c)).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::stack::Patch;

    #[test]
    fn a_change_to_an_analysis_leads_to_the_passes_that_call_it() {
        let registry = "FUNCTION_ANALYSIS(\"facts\", Facts())\nFUNCTION_PASS(\"near\", NearPass())\n\
                        LOOP_PASS_WITH_PARAMS(\n  \"far\", \"FarPass\", parse)\nFUNCTION_PASS(\"other\", OtherPass())\n\
                        FUNCTION_PASS(\"print<facts>\", NearPass())\n#undef FUNCTION_PASS\n";
        let files = [
            ("lib/Passes/PassRegistry.def", registry),
            ("lib/Analysis/Facts.cpp", "bool llvm::isOdd(int X) {\n  return X;\n}\n"),
            ("lib/Analysis/More.cpp", "bool llvm::isEven(int X) {\n  return !isOdd(X);\n}\n"),
            ("lib/Transforms/Scalar/Near.cpp", "void NearPass::run() {\n  isOdd(1);\n}\n"),
            ("lib/Transforms/Scalar/Other.cpp", "void OtherPass::run() {\n  isOddity(1);\n}\n"),
            ("lib/Transforms/Far/Main.cpp", "void FarPass::run() {\n  part();\n}\n"),
            ("lib/Transforms/Far/Part.cpp", "void part() {\n  isEven(1);\n}\n"),
        ];
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(folder.path().join(folder_of(path))).unwrap();
            std::fs::write(folder.path().join(path), text).unwrap();
        }
        let tree = Tree { root: folder.path().into(), version: "16.0.6".into() };
        let text =
            "--- lib/Analysis/Facts.cpp\n+++ lib/Analysis/Facts.cpp\n@@ -2 +2 @@\n-  return X;\n+  return X & 1;\n";
        let patch = Patch { name: "odd".into(), diff: crate::patch::diff::parse(text).unwrap().remove(0) };
        let chosen = for_opt(&tree, &Stack::apply(&tree, vec![patch], false).unwrap());
        let chosen: Vec<String> = chosen[0].iter().map(|(pipeline, _)| pipeline.to_string()).collect();
        assert_eq!(chosen, ["default<O2>", "far", "near"]);
    }
}
