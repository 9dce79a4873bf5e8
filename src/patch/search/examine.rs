//! Follows up a batch: has what differs judged, and finds the functions that reached goals.

use super::Worker;
use super::judging::Judged;
use super::outputs::Outputs;
use super::seeds::Seed;
use super::state::Sample;
use super::trial::{GoalId, Trial};
use crate::check::visible_names;
use crate::compiler::Pipeline;
use crate::outcome::{FailureKind, VerdictKind};
use anyhow::Result;
use lockstep_ir::{Module, Name, print_function};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::time::Instant;

/// More differing functions from one batch tell little more, and each hit of a bug has to be reduced.
const MOST_JUDGED: usize = 24;
/// Enough to get to single functions, where most of a batch fails on both builds.
const MOST_SPLITS: usize = 8;
const SEED_SEARCHES_PER_BATCH: usize = 2;
/// Finding one seed takes as many runs as five batches do, so it gets only this share of the time.
const SEED_SEARCH_SHARE: f64 = 0.2;
/// Larger functions are too slow to mutate, and too long to show.
const LARGEST_SEED: usize = 1000;

pub struct Input<'a> {
    pub module: &'a Module,
    pub pipeline: &'a Pipeline,
    /// The test or the profile that the module descends from.
    pub family: &'a str,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    OwnTest,
    TreeTest,
    Generator,
    Mutator,
}

impl Source {
    pub fn is_test(self) -> bool {
        matches!(self, Self::OwnTest | Self::TreeTest)
    }

    /// Whether to look at the parts of a module. Getting past a hang takes the time of many, so few modules are worth it.
    pub fn is_split_after(self, trial: &Trial) -> bool {
        trial.fails_alike() && (self == Self::OwnTest || trial.patched.output != Err(FailureKind::Hang))
    }
}

impl Worker<'_> {
    /// Returns the functions that became seeds.
    pub(super) fn examine(&mut self, input: &Input, trial: &Trial) -> Result<Vec<Name>> {
        if self.search.is_over() {
            return Ok(Vec::new());
        }
        if input.source.is_split_after(trial) {
            let is_refused = trial.patched.output == Err(FailureKind::Refused);
            let compiler = self.search.builds.compilers[1].with_pipeline(input.pipeline.clone());
            let refuses_anything = is_refused && compiler.refusal_of_nothing()?.is_some();
            return if refuses_anything { Ok(Vec::new()) } else { self.examine_in_parts(input) };
        }
        let mut kept = if trial.differs() { self.judge_differing(input, trial)? } else { Vec::new() };
        self.follow_up(input, &kept)?;
        for _ in 0..SEED_SEARCHES_PER_BATCH {
            let has_time = self.has_time_for_seeds();
            let wanted = self.search.state().seeds.wanted(trial.goals(), has_time, &mut self.rng);
            let Some(goal) = wanted.filter(|_| !self.search.is_over()) else { break };
            let started = Instant::now();
            kept.extend(self.find_seed(input, goal)?);
            self.search.state().seeking_seeds += started.elapsed();
        }
        Ok(kept)
    }

    /// Halves a module on which both builds fail, to get at its other functions.
    fn examine_in_parts(&mut self, input: &Input) -> Result<Vec<Name>> {
        let mut names = visible_names(input.module);
        names.shuffle(&mut self.rng);
        let (mut failing, mut kept) = (vec![&names[..]], Vec::new());
        let mut splits_left = if input.source == Source::OwnTest { usize::MAX } else { MOST_SPLITS };
        while let Some(group) = failing.pop().filter(|_| splits_left > 0 && !self.search.is_over()) {
            if group.len() <= 1 {
                // The author should hear that a test of their own still fails.
                if input.source == Source::OwnTest {
                    self.judge(input, input.module.extract(group))?;
                }
                continue;
            }
            splits_left -= 1;
            for half in group.chunks(group.len().div_ceil(2)) {
                let module = input.module.extract(half);
                let (trial, _) = self.try_text(input.pipeline, &module.to_string())?;
                if input.source.is_split_after(&trial) {
                    failing.push(half);
                } else {
                    kept.extend(self.examine(&Input { module: &module, ..*input }, &trial)?);
                }
            }
        }
        Ok(kept)
    }

    pub(super) fn has_time_for_seeds(&self) -> bool {
        self.search.state().seeking_seeds < self.search.worked().mul_f64(SEED_SEARCH_SHARE)
    }

    fn judge_differing(&mut self, input: &Input, trial: &Trial) -> Result<Vec<Name>> {
        let outputs = trial.outputs();
        let differs = |name: &Name| outputs.as_ref().is_some_and(|outputs| outputs.differ_on(name));
        let visible = visible_names(input.module);
        let mut names: Vec<Name> = visible.iter().filter(|name| differs(name)).cloned().collect();
        self.search.state().progress.differing += names.len().max(1) as u64;
        let judged = if names.is_empty() {
            // A build failed, or the difference lies outside the functions or in a back end's output.
            self.judge(input, input.module.clone())?
        } else {
            names.shuffle(&mut self.rng);
            // A test is met only once, so none of it is dropped.
            names.truncate(if input.source.is_test() { usize::MAX } else { MOST_JUDGED });
            self.judge_apart(input, &names)?
        };
        let is_whole = judged.unsupported == 0 && !outputs.as_ref().is_some_and(Outputs::change_a_visible_variable);
        self.search.state().progress.count_judged(input, judged.answered, is_whole);

        let mut kept = Vec::new();
        for (name, verdict) in judged.sound.into_iter().filter(|(name, _)| differs(name)) {
            let Some(seed) = seed_of(input, &name) else { continue };
            let mut state = self.search.state();
            if let Some([stock, patched]) = outputs.as_ref().and_then(|outputs| outputs.own_difference(&name))
                && matches!(
                    verdict,
                    VerdictKind::Proved | VerdictKind::Bounded | VerdictKind::Unchanged | VerdictKind::Tested
                )
            {
                state.progress.offer(Sample {
                    source: input.family.into(),
                    passes: input.pipeline.to_string(),
                    verdict,
                    input: print_function(input.module, &input.module.functions[&name]),
                    stock: stock.to_string(),
                    patched: patched.to_string(),
                });
            }
            state.seeds.keep_differing(seed, &mut self.rng);
            kept.push(name);
        }
        Ok(kept)
    }

    /// Judges functions that differ without the rest of their module, and with it those that differ only there.
    fn judge_apart(&mut self, input: &Input, names: &[Name]) -> Result<Judged> {
        let mut judged = Judged::default();
        for names in names.chunks(MOST_JUDGED) {
            judged.add(self.judge_some(input, input.module.extract(names), |name| names.contains(name))?);
        }
        if !judged.alike.is_empty() {
            let mut in_module = self.judge_some(input, input.module.clone(), |name| judged.alike.contains(name))?;
            // A seed holds one function, and would not show the difference.
            in_module.sound.clear();
            judged.sound.retain(|(name, _)| !judged.alike.contains(name));
            judged.add(in_module);
        }
        Ok(judged)
    }

    /// Halves the batch until one function is left that reaches `goal`.
    fn find_seed(&mut self, input: &Input, goal: GoalId) -> Result<Option<Name>> {
        let mut names = visible_names(input.module);
        names.shuffle(&mut self.rng);
        let mut suspects = &names[..];
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            let run = self.runner.run(goal.side, input.pipeline, &input.module.extract(first).to_string())?;
            suspects = if run.reach.goals.contains(&goal.index) { first } else { second };
        }
        let Some((name, seed)) = suspects.first().and_then(|name| Some((name, seed_of(input, name)?))) else {
            return Ok(None);
        };
        let trial = self.runner.trial(input.pipeline, &seed.module.to_string())?;
        if !trial.goals().any(|reached| reached == goal) {
            return Ok(None);
        }
        // This shows bugs that the changed code had already. A test's flags may change what its code means.
        let worth_judging = trial.ran_changed_lines() && input.pipeline.flags.is_empty() && !trial.differs();
        if worth_judging && self.rng.random_ratio(1, 3) && self.judge(input, seed.module.clone())?.sound.is_empty() {
            return Ok(None);
        }
        self.search.state().seeds.keep_reaching(seed, goal, trial.goals(), &mut self.rng);
        Ok(Some(name.clone()))
    }
}

fn seed_of(input: &Input, name: &Name) -> Option<Seed> {
    let mut module = input.module.extract([name]);
    // Each generation of mutants adds a suffix to the name.
    let stem = Name::new(name.as_str().split(".m").next()?);
    if !name.as_str().starts_with('"') && module.global(&stem).is_none() {
        module.rename_global(name, stem);
    }
    let is_small = super::seeds::size(&module) <= LARGEST_SEED;
    is_small.then(|| Seed { module, pipeline: input.pipeline.clone(), family: input.family.into() })
}
