//! What the threads of a search share: what to do next, and what has been reached.

use super::arms::Arms;
use super::judging::Ration;
use super::seeds::Seeds;
use super::tree_tests::TreeTests;
use super::trial::{Builds, Trial};
use crate::outcome::VerdictKind;
use crate::patch::stack::{OwnTest, Side};
use lockstep_generators::{Bias, Feature, Features};
use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

const SHORTEST_WARM_UP: Duration = Duration::from_secs(5);
const LONGEST_WARM_UP: Duration = Duration::from_secs(30);
const MOST_SAMPLES: usize = 3;
/// How much likelier a feature becomes if every generated seed has it.
const STRONGEST_BIAS: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Tests,
    Generate,
    Stress,
    Mutate,
}

/// The shares of the time, among the activities that have work.
const SHARES: [(Activity, f64); 4] =
    [(Activity::Tests, 0.4), (Activity::Generate, 0.2), (Activity::Mutate, 0.25), (Activity::Stress, 0.15)];

pub struct State {
    pub own_tests: Vec<OwnTest>,
    pub tree_tests: TreeTests,
    pub arms: Arms,
    /// In a stack, each patch learns for itself. Otherwise the one that changes most output would get all the batches.
    pub patch_arms: Vec<Arms>,
    pub seeds: Seeds,
    pub progress: Progress,
    pub ration: Ration,
    pub seeking_seeds: Duration,
    /// The findings that the user has been told of.
    pub announced: HashSet<String>,
    spent: BTreeMap<Activity, f64>,
    counters: HashSet<(bool, Side, usize)>,
    seed_features: BTreeMap<Feature, f32>,
    generated_seeds: f32,
}

/// What a search did, apart from its findings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Indices into the stack's changed lines.
    pub lines_run: BTreeSet<usize>,
    pub own_tests: u64,
    pub tree_tests: u64,
    pub tree_tests_left: usize,
    pub generated: u64,
    pub mutants: u64,
    /// The functions, or for `llc` the modules, on which the two builds differed.
    pub differing: u64,
    /// The differing functions that got a verdict other than `unsupported`.
    pub differing_judged: u64,
    /// The failing functions that were not triaged, since others had failed in the same way.
    pub repeated_hits: u64,
    /// The tests that ran a changed line.
    pub reaching_tests: BTreeSet<String>,
    /// The tests on which the builds differ, but which Lockstep cannot read.
    pub unread_tests: BTreeSet<String>,
    /// The pipelines that ran a changed line, and in how many batches.
    pub pipelines: BTreeMap<String, u64>,
    pub samples: Vec<Sample>,
}

/// A function whose output the patch changes, with nothing wrong found on either side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub source: String,
    pub passes: String,
    /// The patched side's.
    pub verdict: VerdictKind,
    pub input: String,
    pub stock: String,
    pub patched: String,
}

impl State {
    pub fn new(own_tests: Vec<OwnTest>, tree_tests: TreeTests, arms: Arms, progress: Progress, ration: Ration) -> Self {
        let (seeds, seeking_seeds, announced, spent, counters, seed_features) = Default::default();
        Self {
            own_tests,
            tree_tests,
            arms,
            patch_arms: Vec::new(),
            seeds,
            progress,
            ration,
            seeking_seeds,
            announced,
            spent,
            counters,
            seed_features,
            generated_seeds: 0.0,
        }
    }

    /// The activity that is furthest behind its share. The patch's own tests come before all else.
    pub fn next_activity(&self) -> Activity {
        if !self.own_tests.is_empty() {
            return Activity::Tests;
        }
        let has_work = |activity: &Activity| match activity {
            Activity::Tests => self.tree_tests.waiting() > 0,
            Activity::Mutate => !self.seeds.is_empty(),
            // It should know first which pipelines reach the change.
            Activity::Stress => {
                let patience = if self.progress.lines_run.is_empty() { LONGEST_WARM_UP } else { SHORTEST_WARM_UP };
                self.spent.values().sum::<f64>() > patience.as_secs_f64()
            }
            Activity::Generate => true,
        };
        let used = |(activity, share): &(Activity, f64)| self.spent.get(activity).unwrap_or(&0.0) / share;
        let next = SHARES.iter().filter(|(activity, _)| has_work(activity)).min_by(|a, b| used(a).total_cmp(&used(b)));
        next.map_or(Activity::Generate, |(activity, _)| *activity)
    }

    /// The arms to draw the next batch from. Patches with lines that have not run get more turns.
    pub fn next_arms(&self, builds: &Builds, rng: &mut impl Rng) -> &Arms {
        let need = |patch: &usize| -> u32 {
            if builds.code_lines[*patch].iter().all(|line| self.progress.lines_run.contains(line)) { 1 } else { 4 }
        };
        let patches: Vec<usize> = (0..self.patch_arms.len()).collect();
        patches.choose_weighted(rng, need).map_or(&self.arms, |&patch| &self.patch_arms[patch])
    }

    pub fn charge(&mut self, activity: Activity, time: Duration) {
        *self.spent.entry(activity).or_default() += time.as_secs_f64();
    }

    /// Takes note of what a trial reached. Returns its reward, from 0 to 1.
    pub fn record(&mut self, trial: &Trial, passes: String, builds: &Builds) -> f64 {
        let known = self.counters.len();
        for (side, run) in trial.runs() {
            self.progress.lines_run.extend(&run.reach.lines);
            self.counters.extend(run.reach.counters.iter().map(|&counter| (trial.back_end, side, counter)));
        }
        if trial.ran_changed_lines() {
            *self.progress.pipelines.entry(passes).or_default() += 1;
        }
        let steps = [
            (0.02, !trial.patched.reach.counters.is_empty()),
            (0.03, self.counters.len() > known),
            (0.1, trial.patched.reach.entered),
            (0.05, trial.ran_changed_lines()),
            (0.4, trial.differs()),
        ];
        let reached: f64 = steps.iter().filter(|(_, reached)| *reached).map(|(reward, _)| reward).sum();
        reached + 0.2 * trial.share_of_lines(builds) + 0.2 * self.seeds.count(trial.goals(), builds)
    }

    /// Records the features of a generated function that became a seed.
    pub fn favour(&mut self, features: Features) {
        self.generated_seeds += 1.0;
        features.iter().for_each(|feature| *self.seed_features.entry(feature).or_default() += 1.0);
    }

    /// Favours the features of the seeds so far, and those that the patches name.
    pub fn bias(&self, named: &[Feature]) -> Bias {
        let mut bias = Bias::default();
        for (&feature, count) in &self.seed_features {
            bias.set(feature, 1.0 + (STRONGEST_BIAS - 1.0) * count / (self.generated_seeds + 1.0));
        }
        named.iter().for_each(|&feature| bias.set(feature, STRONGEST_BIAS));
        bias
    }
}

impl Progress {
    /// Keeps the samples that are easiest to trust and to read, each from another source.
    pub fn offer(&mut self, sample: Sample) {
        self.samples.push(sample);
        self.samples.sort_by_key(|sample| (!sample.verdict.holds(), sample.input.len() + sample.patched.len()));
        let mut sources = HashSet::new();
        self.samples.retain(|sample| sources.insert(sample.source.clone()));
        self.samples.truncate(MOST_SAMPLES);
    }
}
