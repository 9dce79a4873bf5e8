//! The tree's tests, in the order in which they are worth running: there are far more than a search has time for.
//!
//! A test comes early if it runs a likely pass, shares rare words with the patch, and lies in a folder whose tests
//! have come close to the changed lines so far.

use super::words::for_each_word;
use crate::campaign::pipelines::last_pass;
use crate::compiler::Pipeline;
use crate::patch::lit;
use crate::patch::pipelines::{Prior, changed_definitions, folder_of, stem_of};
use crate::patch::source::Tree;
use crate::patch::stack::Stack;
use rustc_hash::{FxHashMap, FxHashSet};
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

#[derive(Clone, Copy, Debug)]
struct Ranked {
    /// Into [`TreeTests::paths`].
    test: usize,
    score: f64,
}

#[derive(Debug, Default)]
pub struct TreeTests {
    root: PathBuf,
    paths: Vec<String>,
    taken: FxHashSet<usize>,
    /// Each patch has its own order, by folder.
    queues: Vec<BTreeMap<String, Folder>>,
}

#[derive(Debug, Default)]
struct Folder {
    /// The best comes last.
    waiting: Vec<Ranked>,
    runs: f64,
    reward: f64,
}

impl TreeTests {
    /// `priors` holds each patch's pipelines. `back_ends` names the folders of `test/CodeGen` to take too.
    pub fn rank(tree: &Tree, stack: &Stack, priors: &[Vec<(Pipeline, Prior)>], back_ends: &[&str]) -> Self {
        let folders =
            OPT_FOLDERS.map(String::from).into_iter().chain(back_ends.iter().map(|name| format!("CodeGen/{name}")));
        let paths = folders.flat_map(|folder| tree.files(&format!("test/{folder}")));
        let paths = paths.filter(|path| path.ends_with(".ll") && stack.tests.iter().all(|own| own.path != *path));
        let query = Query::of(stack);
        let (mut ranked, mut tests) = (Self { root: tree.root.clone(), ..Self::default() }, Vec::new());
        let mut tests_with = vec![0.0; query.words.len()];
        for path in paths {
            let Some(text) = tree.read(&path).ok().filter(|text| text.len() <= LARGEST_TEST) else { continue };
            let matches = query.matches(&path, &text);
            matches.iter().for_each(|&(word, _)| tests_with[word] += 1.0);
            tests.push((lit::pipelines(&text), 1.0 + text.len() as f64 / BYTES_PER_START, matches));
            ranked.paths.push(path);
        }
        let rarity = |word: usize| (tests.len() as f64 / tests_with[word]).ln().powi(2);
        for (patch, priors) in priors.iter().enumerate() {
            let homes: Vec<_> = stack.files_of(patch).iter().map(|file| format!("/{}/", stem_of(file))).collect();
            let mut queue: BTreeMap<String, Folder> = BTreeMap::new();
            for (test, (path, (pipelines, cost, matches))) in ranked.paths.iter().zip(&tests).enumerate() {
                let prior = pipelines.iter().map(|pipeline| prior_of(pipeline, priors)).fold(UNLIKELY, f64::max);
                let likelihood = if homes.iter().any(|home| path.contains(home)) { 1.0 } else { prior.sqrt() };
                let own = matches.iter().filter(|(word, _)| query.by_patch[patch].contains(word));
                let shared: f64 = own.map(|&(word, weight)| weight * rarity(word)).sum();
                let score = likelihood / cost.sqrt() * (10.0 + shared);
                queue.entry(folder_of(path).to_owned()).or_default().waiting.push(Ranked { test, score });
            }
            queue.values_mut().for_each(|folder| folder.waiting.sort_by(|a, b| a.score.total_cmp(&b.score)));
            ranked.queues.push(queue);
        }
        ranked
    }

    pub fn waiting(&self) -> usize {
        self.paths.len() - self.taken.len()
    }

    /// The path, in the tree and on disk, of the test that has not run and promises most for this patch.
    pub fn take_best(&mut self, patch: usize) -> Option<(String, PathBuf)> {
        let promise = |folder: &Folder| {
            let closeness = 0.1 + (folder.reward + 0.3) / (folder.runs + 1.0);
            folder.waiting.last().map_or(0.0, |test| test.score * closeness)
        };
        let queue = self.queues.get_mut(patch)?;
        let mut best =
            std::iter::from_fn(|| queue.values_mut().max_by(|a, b| promise(a).total_cmp(&promise(b)))?.waiting.pop());
        let path = &self.paths[best.find(|ranked| self.taken.insert(ranked.test))?.test];
        Some((path.clone(), self.root.join(path)))
    }

    pub fn reward(&mut self, patch: usize, path: &str, reward: f64) {
        if let Some(folder) = self.queues[patch].get_mut(folder_of(path)) {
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
#[derive(Default)]
struct Query {
    words: FxHashMap<String, usize>,
    by_patch: Vec<FxHashSet<usize>>,
}

impl Query {
    fn of(stack: &Stack) -> Self {
        let mut query = Self::default();
        for (index, patch) in stack.patches.iter().enumerate() {
            let lines = patch.diff.files.iter().flat_map(|file| &file.hunks).flat_map(|hunk| &hunk.lines);
            let mut own = FxHashSet::default();
            for text in lines.map(|(_, text)| text).chain([&patch.diff.prose]).chain(&changed_definitions(stack, index))
            {
                for_each_word(text, &mut |word| {
                    let next = query.words.len();
                    own.insert(*query.words.entry(word.to_owned()).or_insert(next));
                });
            }
            query.by_patch.push(own);
        }
        query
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
