//! Shrinks a case for as long as it keeps failing in the same way.
//!
//! Candidates are tried in a fixed order and the first that is shown to fail wins, so the result depends on the case
//! alone. Each is lighter than the last, so the search ends.

use super::case::{Case, definitions};
use super::edit::{self, Position};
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
    /// Whether to go on with proofs where tests show the failure of the case in hand.
    pub always_proves: bool,
}

impl Goal {
    pub fn accepts(&self, symptom: &Symptom) -> bool {
        *symptom == self.symptom || (self.loose && symptom.resembles(&self.symptom))
    }

    fn spares_control(&self, probe: &mut Probe, case: &Case) -> Result<bool> {
        let symptom = self.control.as_ref().map(|control| probe.symptom(control, case)).transpose()?;
        Ok(symptom.flatten().is_none() && !probe.is_out_of_time())
    }
}

/// The smallest case found by the probe's deadline.
pub fn reduce(probe: &mut Probe, goal: &Goal, case: Case) -> Result<Case> {
    let mut compiler = goal.compiler.clone();
    if goal.symptom == Symptom::Hang && !goal.careful {
        compiler.timeout /= 10;
    }
    let (mut case, mut position) = (case, Position::default());
    while let Some(step) = next_step(probe, goal, &compiler, &case, position)? {
        (position, case) = step;
        if probe.options.effort == Effort::Prove && !goal.always_proves {
            probe.symptom_at_least_effort(&compiler, &case)?;
        }
    }
    Ok(case)
}

fn next_step(
    probe: &mut Probe,
    goal: &Goal,
    compiler: &Compiler,
    case: &Case,
    start: Position,
) -> Result<Option<(Position, Case)>> {
    let mut seen = FxHashSet::default();
    let candidates = edit::candidates(case, start, compiler.pipeline.is_back_end());
    let mut candidates = candidates.filter(|(_, candidate)| seen.insert(candidate.text.clone()));
    // Only a miscompile shows in each function apart. Other failures take a bisection, so their batches start small.
    let mut most = if goal.symptom == Symptom::Miscompile && !goal.careful { BATCH_CASES } else { 1 };
    let (mut positions, mut batch) = (Vec::new(), Vec::<Case>::new());
    while !probe.is_out_of_time() {
        let mut size = 0;
        while batch.len() < most && size < BATCH_SIZE {
            let Some((position, candidate)) = candidates.next() else { break };
            size += candidate.weight.size;
            positions.push(position);
            batch.push(candidate);
        }
        if batch.is_empty() {
            break;
        }
        let Some((index, _)) = probe.first_failing(compiler, &batch, &|symptom| goal.accepts(symptom))? else {
            positions.clear();
            batch.clear();
            most = if goal.careful { 1 } else { BATCH_CASES.min(most * 4) };
            continue;
        };
        if goal.spares_control(probe, &batch[index])? {
            return Ok(Some((positions[index], batch.swap_remove(index))));
        }
        positions.drain(..=index);
        batch.drain(..=index);
    }
    Ok(None)
}

/// A lighter case that the pass itself passes through on its way to the fault.
pub fn right_step(probe: &mut Probe, goal: &Goal, case: &Case) -> Result<Option<Case>> {
    if goal.compiler.pipeline.is_back_end() || probe.is_out_of_time() {
        return Ok(None);
    }
    let text = probe.memo.text(("step", &goal.compiler, &case.text), || {
        let mut steps = edit::halfway(&goal.compiler, case)?;
        let failing = probe.first_failing(&goal.compiler, &steps, &|symptom| goal.accepts(symptom))?;
        Ok(failing.map(|(index, _)| steps.swap_remove(index).text).unwrap_or_default())
    })?;
    let module = crate::input::parse(text.as_bytes())?;
    let Some(function) = definitions(&module).next() else { return Ok(None) };
    let step = Case::new(&module, vec![function.name.clone()]);
    Ok(goal.spares_control(probe, &step)?.then_some(step))
}
