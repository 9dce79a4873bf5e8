//! The tree's tests, in the order in which they are worth running: there are far more than a search has time for.
//!
//! A test comes early if it runs a likely pass, shares rare words with the patch, and lies in a folder whose tests
//! have come close to the changed lines so far.

use super::words::for_each_word;
use crate::compiler::Pipeline;
use crate::patch::lit;
use crate::patch::pipelines::{Prior, changed_definitions, folder_of, last_pass, stem_of};
use crate::patch::source::Tree;
use crate::patch::stack::Stack;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::path::PathBuf;

const OPT_FOLDERS: [&str; 7] =
    ["Transforms", "Analysis", "Assembler", "Verifier", "Feature", "Other", "DebugInfo/Generic"];
/// Larger tests are machine-made and slow.
const LARGEST_TEST: usize = 1 << 20;
/// A test of this size takes about as long to compile as the compiler takes to start.
const BYTES_PER_START: f64 = 30_000.0;
const UNLIKELY: Prior = 0.01;
/// A word in a test's path counts this many times more than one in its text.
const PATH_WEIGHT: f64 = 3.0;

#[derive(Clone, Debug)]
struct TreeTest {
    path: String,
    score: f64,
}

#[derive(Debug, Default)]
pub struct TreeTests {
    root: PathBuf,
    folders: BTreeMap<String, Folder>,
}

#[derive(Debug, Default)]
struct Folder {
    /// The best comes last.
    waiting: Vec<TreeTest>,
    runs: f64,
    reward: f64,
}

impl TreeTests {
    /// `back_ends` names the folders of `test/CodeGen` to take too.
    pub fn rank(tree: &Tree, stack: &Stack, priors: &[(Pipeline, Prior)], back_ends: &[&str]) -> Self {
        let folders =
            OPT_FOLDERS.map(String::from).into_iter().chain(back_ends.iter().map(|name| format!("CodeGen/{name}")));
        let paths = folders.flat_map(|folder| tree.files(&format!("test/{folder}")));
        let paths = paths.filter(|path| path.ends_with(".ll") && stack.tests.iter().all(|own| own.path != *path));
        let query = Query::of(stack);
        let mut tests = Vec::new();
        let mut tests_with = vec![0.0; query.words.len()];
        for path in paths {
            let Some(text) = tree.read(&path).ok().filter(|text| text.len() <= LARGEST_TEST) else { continue };
            let pipelines = lit::pipelines(&text);
            let matches = query.matches(&path, &text);
            matches.iter().for_each(|&(word, _)| tests_with[word] += 1.0);
            let prior = pipelines.iter().map(|pipeline| prior_of(pipeline, priors)).fold(UNLIKELY, f64::max);
            let is_named_for_a_file = stack.touched_files().any(|file| path.contains(&format!("/{}/", stem_of(file))));
            let likelihood = if is_named_for_a_file { 1.0 } else { prior.sqrt() };
            let cost = 1.0 + text.len() as f64 / BYTES_PER_START;
            tests.push((TreeTest { path, score: likelihood / cost.sqrt() }, matches));
        }
        let (total, mut ranked) = (tests.len() as f64, Self { root: tree.root.clone(), ..Self::default() });
        for (mut test, matches) in tests {
            let shared = matches.iter().map(|&(word, weight)| weight * (total / tests_with[word]).ln().powi(2));
            test.score *= 10.0 + shared.sum::<f64>();
            ranked.folders.entry(folder_of(&test.path).to_owned()).or_default().waiting.push(test);
        }
        ranked.folders.values_mut().for_each(|folder| folder.waiting.sort_by(|a, b| a.score.total_cmp(&b.score)));
        ranked
    }

    pub fn waiting(&self) -> usize {
        self.folders.values().map(|folder| folder.waiting.len()).sum()
    }

    /// The next test's path in the tree, and on disk.
    pub fn take_best(&mut self) -> Option<(String, PathBuf)> {
        let promise = |folder: &Folder| {
            let closeness = 0.1 + (folder.reward + 0.3) / (folder.runs + 1.0);
            folder.waiting.last().map_or(0.0, |test| test.score * closeness)
        };
        let test = self.folders.values_mut().max_by(|a, b| promise(a).total_cmp(&promise(b)))?.waiting.pop()?;
        Some((test.path.clone(), self.root.join(test.path)))
    }

    pub fn reward(&mut self, path: &str, reward: f64) {
        if let Some(folder) = self.folders.get_mut(folder_of(path)) {
            folder.runs += 1.0;
            folder.reward += reward;
        }
    }
}

/// The best prior of any pass that `pipeline` names.
fn prior_of(pipeline: &Pipeline, priors: &[(Pipeline, Prior)]) -> Prior {
    let legacy = pipeline.flags.iter().map(|flag| flag.trim_start_matches('-'));
    let named: Vec<&str> = pipeline.passes.split(['(', ')', '<', '>', ',']).chain(legacy).collect();
    let likely = priors.iter().filter(|(likely, _)| named.contains(&last_pass(likely)));
    likely.map(|(_, prior)| *prior).fold(0.0, f64::max)
}

/// The words of the patches' messages and hunks, numbered.
struct Query {
    words: FxHashMap<String, usize>,
}

impl Query {
    fn of(stack: &Stack) -> Self {
        let diffs = stack.patches.iter().map(|patch| &patch.diff);
        let hunks = diffs.clone().flat_map(|diff| &diff.files).flat_map(|file| &file.hunks);
        let definitions = changed_definitions(stack);
        let texts = hunks.flat_map(|hunk| &hunk.lines).map(|(_, text)| text).chain(diffs.map(|diff| &diff.prose));
        let mut words = FxHashMap::default();
        for text in texts.chain(&definitions) {
            for_each_word(text, &mut |word| {
                let next = words.len();
                words.entry(word.to_owned()).or_insert(next);
            });
        }
        Self { words }
    }

    /// The words that a test shares with the patches, each with a weight.
    fn matches(&self, path: &str, text: &str) -> Vec<(usize, f64)> {
        let mut found = FxHashMap::default();
        let code = text
            .lines()
            .filter(|line| line.starts_with("define") || line.starts_with("declare") || line.contains(" call "));
        for (text, weight) in
            code.filter(|line| !line.starts_with(';')).map(|line| (line, 1.0)).chain([(path, PATH_WEIGHT)])
        {
            for_each_word(text, &mut |word| found.extend(self.words.get(word).map(|&word| (word, weight))));
        }
        found.into_iter().collect()
    }
}
