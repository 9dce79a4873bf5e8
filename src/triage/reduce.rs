//! Shrinks a case for as long as it keeps failing in the same way.
//!
//! Candidates are tried in a fixed order and the first that is shown to fail wins, so the result depends on the case
//! alone. Each is lighter than the last, so the search ends.

use super::case::Case;
use super::edit::{STAGES, Stage};
use super::probe::Probe;
use super::symptom::Symptom;
use crate::compiler::Compiler;
use anyhow::Result;
use lockstep_oracles::Effort;
use rustc_hash::FxHashSet;

/// The most candidates in one run, and the most instructions: about what costs as much as starting the compiler.
const BATCH_CASES: usize = 192;
const BATCH_SIZE: usize = 1000;

/// What every step must preserve.
#[derive(Clone)]
pub struct Goal {
    pub compiler: Compiler,
    pub symptom: Symptom,
    /// Whether a symptom that only resembles this one will do.
    pub loose: bool,
    /// A compiler that must not come to fail too, lest a new bug shrink into an old one.
    pub control: Option<Compiler>,
    /// Whether each candidate gets a run of its own and the full time to hang in.
    pub careful: bool,
}

impl Goal {
    pub fn accepts(&self, symptom: &Symptom) -> bool {
        *symptom == self.symptom || (self.loose && symptom.resembles(&self.symptom))
    }
}

/// The smallest case found by the probe's deadline.
pub fn reduce(probe: &mut Probe, goal: &Goal, case: Case) -> Result<Case> {
    let mut compiler = goal.compiler.clone();
    if goal.symptom == Symptom::Hang && !goal.careful {
        compiler.timeout /= 10;
    }
    let mut reduction = Reduction { probe, goal, compiler, case };
    'rounds: loop {
        let before = reduction.case.weight;
        for stage in STAGES {
            if reduction.run(stage)? && stage.leaps {
                continue 'rounds;
            }
        }
        if reduction.case.weight == before {
            return Ok(reduction.case);
        }
    }
}

struct Reduction<'a, 'p> {
    probe: &'a mut Probe<'p>,
    goal: &'a Goal,
    compiler: Compiler,
    case: Case,
}

impl Reduction<'_, '_> {
    /// Goes once through the edits of `stage`. Says whether any was kept.
    fn run(&mut self, stage: &Stage) -> Result<bool> {
        let (before, mut start) = (self.case.weight, 0);
        while let Some((number, smaller)) = self.next_step(stage, start)? {
            self.case = smaller;
            if self.probe.options.effort == Effort::Prove {
                self.probe.symptom_at_least_effort(&self.compiler, &self.case)?;
            }
            if stage.leaps {
                break;
            }
            // The edits before this one failed a moment ago, and get their next chance in the next round.
            start = number.saturating_sub(2);
        }
        Ok(self.case.weight < before)
    }

    fn next_step(&mut self, stage: &Stage, start: usize) -> Result<Option<(usize, Case)>> {
        let Self { probe, goal, compiler, case } = self;
        let mut seen = FxHashSet::default();
        let candidates = stage.candidates(case, start, compiler.pipeline.is_back_end());
        let mut candidates = candidates.filter(|(_, candidate)| seen.insert(candidate.text.clone()));
        // Only a miscompile shows in each function apart. Other failures take a bisection, so their batches start small.
        let mut most = if goal.symptom == Symptom::Miscompile && !goal.careful { BATCH_CASES } else { 1 };
        let (mut numbers, mut batch) = (Vec::new(), Vec::<Case>::new());
        while !probe.is_out_of_time() {
            let mut size = 0;
            while batch.len() < most && size < BATCH_SIZE {
                let Some((number, candidate)) = candidates.next() else { break };
                size += candidate.weight.size;
                numbers.push(number);
                batch.push(candidate);
            }
            if batch.is_empty() {
                break;
            }
            let Some((index, _)) = probe.first_failing(compiler, &batch, &|symptom| goal.accepts(symptom))? else {
                numbers.clear();
                batch.clear();
                most = if goal.careful { 1 } else { BATCH_CASES.min(most * 4) };
                continue;
            };
            let control = goal.control.as_ref().map(|control| probe.symptom(control, &batch[index])).transpose()?;
            if control.flatten().is_none() && !probe.is_out_of_time() {
                return Ok(Some((numbers[index], batch.swap_remove(index))));
            }
            numbers.drain(..=index);
            batch.drain(..=index);
        }
        Ok(None)
    }
}
