//! What the threads of a search share: what to do next, and what has been reached.

use super::Plan;
use super::arms::Arms;
use super::examine::{Input, Source};
use super::focus::Focus;
use super::judging::Ration;
use super::saved_hits::SavedHit;
use super::seeds::Seeds;
use super::tree_tests::TreeTests;
use super::trial::{Builds, Trial};
use crate::outcome::VerdictKind;
use crate::patch::stack::{OwnTest, Side};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

const SHORTEST_WARM_UP: Duration = Duration::from_secs(5);
const LONGEST_WARM_UP: Duration = Duration::from_secs(30);
const MOST_SAMPLES: usize = 3;
/// A patch with lines that have not run gets this many times the turns of one without.
const UNREACHED_SHARE: f64 = 2.0;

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
    /// For the stress profiles, whose runs are too dear to repeat for each patch.
    pub stress_arms: Arms,
    /// By patch.
    pub focuses: Vec<Focus>,
    pub seeds: Seeds,
    pub progress: Progress,
    pub ration: Ration,
    pub seeking_seeds: Duration,
    pub following_up: Duration,
    /// The findings that the user has been told of.
    pub announced: HashSet<String>,
    pub saved_hits: Vec<SavedHit>,
    counters: HashSet<(bool, Side, usize)>,
}

/// What a search did, apart from its findings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Indices into the stack's changed lines.
    pub lines_run: BTreeSet<usize>,
    /// The patches, by index, that have no line in a function and count as reached all the same.
    pub reached_without_lines: BTreeSet<usize>,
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
    /// The tests on which the builds differ in some part that could not be judged.
    pub unjudged_tests: BTreeSet<String>,
    /// The patches' tests on which the builds differ, and whether any of that was judged.
    pub changed_own_tests: BTreeMap<String, bool>,
    /// Whether the time ran out before the patches' tests were through.
    pub own_tests_cut_short: bool,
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
    pub fn new(plan: Plan, progress: Progress, ration: Ration) -> Self {
        let Plan { pipelines, own_tests, tree_tests, named_features, .. } = plan;
        let all = pipelines.iter().flatten().cloned().sorted_by(|a, b| b.1.total_cmp(&a.1));
        let stress_arms = Arms::new(all.unique_by(|(pipeline, _)| pipeline.clone()).collect());
        let focuses = pipelines.into_iter().zip(named_features).map(|(own, named)| Focus::new(own, named)).collect();
        let (seeds, seeking_seeds, following_up, announced, saved_hits, counters) = Default::default();
        Self {
            own_tests,
            tree_tests,
            stress_arms,
            focuses,
            seeds,
            progress,
            ration,
            seeking_seeds,
            following_up,
            announced,
            saved_hits,
            counters,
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
                SHARES.iter().map(|&(activity, _)| self.spent(activity)).sum::<f64>() > patience.as_secs_f64()
            }
            Activity::Generate => true,
        };
        let used = |&(activity, share): &(Activity, f64)| self.spent(activity) / share;
        let next = SHARES.iter().filter(|(activity, _)| has_work(activity)).min_by(|a, b| used(a).total_cmp(&used(b)));
        next.map_or(Activity::Generate, |(activity, _)| *activity)
    }

    /// The patch that is furthest behind its share of this activity.
    pub fn next_patch(&self, activity: Activity, builds: &Builds) -> usize {
        let used = |&patch: &usize| {
            let has_run = builds.code_lines[patch].iter().all(|line| self.progress.lines_run.contains(line));
            self.focuses[patch].spent.get(&activity).unwrap_or(&0.0) / if has_run { 1.0 } else { UNREACHED_SHARE }
        };
        (0..self.focuses.len()).min_by(|a, b| used(a).total_cmp(&used(b))).unwrap_or_default()
    }

    pub fn charge(&mut self, activity: Activity, patch: usize, time: Duration) {
        *self.focuses[patch].spent.entry(activity).or_default() += time.as_secs_f64();
    }

    /// In seconds, for all patches.
    fn spent(&self, activity: Activity) -> f64 {
        self.focuses.iter().filter_map(|focus| focus.spent.get(&activity)).sum()
    }

    /// Takes note of what a trial reached. Returns its reward for each patch, from 0 to 1.
    pub fn record(&mut self, trial: &Trial, passes: String, builds: &Builds) -> Vec<f64> {
        let known = self.counters.len();
        for (side, run) in trial.runs() {
            self.progress.lines_run.extend(&run.reach.lines);
            self.counters.extend(run.reach.counters.iter().map(|&counter| (trial.back_end, side, counter)));
        }
        if trial.ran_changed_lines() {
            *self.progress.pipelines.entry(passes).or_default() += 1;
        }
        let rarities = self.seeds.count(trial.goals(), builds);
        let reward = |(lines, rarity): (&Vec<usize>, f64)| {
            let share = trial.share_of(lines);
            // In a stack, the difference may be another patch's.
            let may_be_own = share > 0.0 || lines.is_empty() || builds.code_lines.len() == 1;
            let steps = [
                (0.02, !trial.patched.reach.counters.is_empty()),
                (0.03, self.counters.len() > known),
                (0.1, rarity > 0.0),
                (0.05, share > 0.0),
                (0.4, may_be_own && trial.differs()),
            ];
            let reached: f64 = steps.iter().filter(|(_, reached)| *reached).map(|(reward, _)| reward).sum();
            reached + 0.2 * share + 0.2 * rarity
        };
        builds.code_lines.iter().zip(rarities).map(reward).collect()
    }
}

impl Progress {
    /// Notes how many functions that differ in `input` got an answer, and whether that covers the whole difference.
    pub(super) fn count_judged(&mut self, input: &Input, answered: u64, is_whole: bool) {
        self.differing_judged += answered;
        if input.source.is_test() && (answered == 0 || !is_whole) {
            self.unjudged_tests.insert(input.family.into());
        }
        if input.source == Source::OwnTest {
            *self.changed_own_tests.entry(input.family.into()).or_default() |= answered > 0;
        }
    }

    /// Keeps the samples that are easiest to trust and to read, each from another source.
    pub fn offer(&mut self, sample: Sample) {
        self.samples.push(sample);
        self.samples.sort_by_key(|sample| (!sample.verdict.holds(), sample.input.len() + sample.patched.len()));
        let mut sources = HashSet::new();
        self.samples.retain(|sample| sources.insert(sample.source.clone()));
        self.samples.truncate(MOST_SAMPLES);
    }
}
