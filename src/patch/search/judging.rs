//! Hands functions to the campaign, and rations its triage.
//!
//! A patch that fixes or breaks something common fails on thousands of functions, and reducing one takes seconds. So
//! each module is first judged without triage. The first failure of its kind is always triaged; repeats only while
//! triage has not had its share of the time.

use super::Worker;
use super::examine::Input;
use super::saved_hits;
use crate::campaign::pipelines::last_pass;
use crate::campaign::{Batch, Judgement};
use crate::compiler::Pipeline;
use crate::outcome::VerdictKind;
use anyhow::Result;
use lockstep_ir::{Module, Name};
use std::collections::HashSet;
use std::time::{Duration, Instant};

/// The shares of the search's time for repeated failures of the patched side, and of the stock side alone.
const PATCHED_SHARE: f64 = 0.3;
const STOCK_SHARE: f64 = 0.15;

/// The passes, and the stock and the patched side's failures.
type FailureClass = (String, [Option<VerdictKind>; 2]);

#[derive(Default)]
pub struct Ration {
    seen: HashSet<FailureClass>,
    spent: Duration,
    batches: u64,
}

impl Ration {
    pub fn after(batches: u64) -> Self {
        Self { batches, ..Self::default() }
    }

    /// Whether the patched side alone has failed in a pipeline that ends in the same pass.
    pub fn has_seen_broken(&self, pipeline: &Pipeline) -> bool {
        let is_alike = |passes: &str| last_pass(&Pipeline::new(passes)) == last_pass(pipeline);
        self.seen.iter().any(|(passes, [stock, _])| stock.is_none() && is_alike(passes))
    }

    fn grants(&mut self, class: FailureClass, worked: Duration) -> bool {
        let share = if class.1[0].is_none() { PATCHED_SHARE } else { STOCK_SHARE };
        self.seen.insert(class) || self.spent < worked.mul_f64(share)
    }
}

/// How each side fails. A refusal counts only if the other side accepts.
fn failures(judgement: &Judgement) -> [Option<VerdictKind>; 2] {
    let fails = |kind: &VerdictKind| kind.is_finding() || *kind == VerdictKind::Refused && judgement.differs;
    [judgement.stock_verdict.filter(fails), judgement.verdict.filter(fails)]
}

/// What became of some functions on both sides.
#[derive(Default)]
pub struct Judged {
    /// The patched side's verdict on each function that fails on neither. The others are of no more use: their mutants
    /// would only hit the same bug.
    pub sound: Vec<(Name, VerdictKind)>,
    /// Those of which both sides made the same.
    pub alike: Vec<Name>,
    /// How many of the others got an answer, and how many are unsupported.
    pub answered: u64,
    pub unsupported: u64,
}

impl Judged {
    pub fn add(&mut self, more: Self) {
        self.sound.extend(more.sound);
        self.alike.extend(more.alike);
        self.answered += more.answered;
        self.unsupported += more.unsupported;
    }
}

impl Worker<'_> {
    pub(super) fn judge(&mut self, input: &Input, module: Module) -> Result<Judged> {
        self.judge_some(input, module, |_| true)
    }

    /// Compiles all of `module`, and judges the functions that are wanted.
    pub(super) fn judge_some(
        &mut self,
        input: &Input,
        module: Module,
        is_wanted: impl Fn(&Name) -> bool,
    ) -> Result<Judged> {
        let mut batch = Batch::of_module(0, input.family.into(), module, input.pipeline.clone());
        batch.cases.retain(|case| is_wanted(&case.name));
        let cases = batch.cases.clone();
        batch.prove = Some(0);
        let tested = self.search.campaign.probe(&batch)?;
        let mut judged = Judged::default();
        for (index, judgement) in tested.iter().enumerate() {
            match judgement.verdict {
                _ if !judgement.differs => judged.alike.extend(cases.get(index).map(|case| case.name.clone())),
                None | Some(VerdictKind::Unsupported) => judged.unsupported += 1,
                Some(_) => judged.answered += 1,
            }
        }
        // Someone wrote each test for a reason, and it is met only once.
        batch.prove = input.source.is_test().then_some(100);

        let mut sound = Vec::new();
        for (index, judgement) in tested.iter().enumerate() {
            let failures = failures(judgement);
            if failures == [None, None] {
                sound.extend(cases.get(index).cloned());
                continue;
            }
            let class = (input.pipeline.passes.clone(), failures);
            if self.search.is_over() || !self.search.state().ration.grants(class, self.search.worked()) {
                self.search.state().progress.repeated_hits += 1;
                continue;
            }
            let started = Instant::now();
            batch.cases = cases.get(index).cloned().into_iter().collect();
            self.record(&mut batch)?;
            self.search.state().ration.spent += started.elapsed();
        }
        if sound.is_empty() {
            return Ok(judged);
        }
        batch.cases = sound;
        let recorded = self.record(&mut batch)?.into_iter().zip(batch.cases);
        let passed = recorded.filter(|(judgement, _)| judgement.findings.is_empty());
        judged.sound = passed.filter_map(|(judgement, case)| Some((case.name, judgement.verdict?))).collect();
        Ok(judged)
    }

    fn record(&self, batch: &mut Batch) -> Result<Vec<Judgement>> {
        let mut state = self.search.state();
        batch.number = state.ration.batches;
        state.ration.batches += 1;
        drop(state);
        let judgements = self.search.campaign.run(batch)?;
        for id in judgements.iter().flat_map(|judgement| &judgement.findings) {
            if self.search.state().announced.insert(id.clone()) {
                eprintln!("{:>6.1}s  found {id}", self.search.started.elapsed().as_secs_f64());
            }
        }
        let is_stack = self.search.builds.code_lines.len() > 1;
        for (judgement, case) in judgements.iter().zip(&batch.cases).filter(|_| is_stack) {
            for id in &judgement.findings {
                saved_hits::save(&mut self.search.state().saved_hits, id, &batch.pipeline, &batch.module, &case.name);
            }
        }
        Ok(judgements)
    }
}
