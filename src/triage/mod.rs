//! From a failing function to its guilty pass, a small reproducer and the cause that groups it with others.
//!
//! [`Triage::diagnose`] does only what the cause needs, since a campaign calls it for every hit.
//! [`Triage::document`] does the rest, for the first hit of each cause.

mod blame;
mod case;
mod dossier;
mod edit;
mod lit;
mod pattern;
mod pipeline;
mod probe;
mod reduce;
mod signature;
mod symptom;
mod trace;

pub use dossier::Dossier;

use crate::compiler::{Compiled, Compiler, Pipeline};
use crate::finding::Cause;
use crate::outcome::{Failure, VerdictKind};
use anyhow::Result;
use blame::Blame;
use case::Case;
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Effort, Options, Oracle};
use probe::{Memo, Probe};
use reduce::{Goal, reduce};
use std::time::{Duration, Instant};
use symptom::Symptom;

/// The longest that the oracle may spend on one candidate of a reduction.
const PROOF_TIME: Duration = Duration::from_millis(500);

/// Remembers the candidates that it has tried, which makes repeats of a bug cheap.
#[derive(Default)]
pub struct Triage {
    memo: Memo,
    grouping: bool,
}

/// A failure as it was met.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub compiler: &'a Compiler,
    /// Verified. It may hold other functions too.
    pub module: &'a Module,
    /// None for a failure of the module as a whole.
    pub function: Option<&'a Name>,
    pub options: &'a Options,
    /// How the compiler died on this module, if that is known. It saves a run.
    pub failure: Option<&'a Failure>,
    /// The same pipeline in a toolchain that does not fail on this input: the other side of a patch.
    pub control: Option<&'a Compiler>,
}

pub struct Diagnosis {
    pub cause: Cause,
    /// Runs the guilty pass alone, or as little more as the failure needs.
    pub compiler: Compiler,
    /// What `compiler` fails on, unreduced: the guilty pass's own input, if that pass runs alone.
    pub pass_input: Module,
    /// Whether the hit's control fails on `pass_input` too.
    pub exposed: bool,
    original: Module,
    function: Option<Name>,
    found_with: Compiler,
    options: Options,
    class: Option<String>,
    start: Case,
    /// The reduced case, if the cause needed it, and whether the reduction ran to its end.
    reduced: Option<(Case, bool)>,
    goal: Goal,
}

impl Triage {
    /// For a campaign, which wants one cause for all hits of a bug more than it wants each hit's own details.
    pub fn grouping() -> Self {
        Self { grouping: true, ..Self::default() }
    }

    /// None if the hit does not fail by itself. While `budget` is not reached, the result depends on the hit alone.
    pub fn diagnose(&self, oracle: &mut Oracle, hit: &Hit, budget: Duration) -> Result<Option<Diagnosis>> {
        let mut probe = self.probe(oracle, hit.options, budget);
        let Some((original, symptom, failure)) = confirm(&mut probe, hit)? else { return Ok(None) };
        if matches!(symptom, Symptom::Refused(_)) && hit.control.is_none() {
            return Ok(None);
        }
        let whole = Blame { pass: None, class: None, compiler: hit.compiler.clone(), input: original.clone(), symptom };
        let mut blame = blame::blame(&mut probe, whole, failure.as_ref())?;

        let control = hit.control.map(|control| Compiler {
            toolchain: control.toolchain.clone(),
            env: control.env.clone(),
            ..blame.compiler.clone()
        });
        let exposed = match &control {
            Some(control) => {
                probe.symptom_at_least_effort(control, &blame.input)?.is_some_and(|s| s.kind() == blame.symptom.kind())
            }
            None => false,
        };
        let mut goal = Goal {
            compiler: blame.compiler.clone(),
            symptom: blame.symptom.clone(),
            loose: self.grouping,
            control: control.filter(|_| !exposed),
            careful: false,
        };
        let (compiler, start) = (blame.compiler.clone(), blame.input.clone());

        let (pattern, reduced) = if let Some(pattern) = blame.symptom.pattern() {
            (pattern.to_owned(), None)
        } else if let Some(pattern) = convergence_pattern(&mut probe, &blame)? {
            (pattern, None)
        } else {
            let mut reduced = shrink(&mut probe, &goal, start.clone())?;
            if blame.pass.is_none() {
                // What the oracle could not decide on the whole function, it may on the small one.
                blame = blame::blame(&mut probe, Blame { input: reduced, ..blame }, None)?;
                goal.compiler = blame.compiler;
                reduced = shrink(&mut probe, &goal, blame.input)?;
            }
            if self.grouping
                && let Some(folding) = shared_folding(&mut probe, &goal, &reduced)?
            {
                (blame.pass, blame.class, goal) = (Some(FOLDING.into()), None, folding);
                reduced = shrink(&mut probe, &goal, reduced)?;
            }
            let pattern = self.memo.text((&goal.compiler, &reduced.text), || {
                let compiled = goal.compiler.compile(&reduced.module)?;
                let output = if let Compiled::Module(output, _) = &compiled { Some(&**output) } else { None };
                Ok(pattern::pattern(&reduced, output))
            })?;
            (pattern, Some((reduced, !probe.is_out_of_time())))
        };
        Ok(Some(Diagnosis {
            cause: Cause { verdict: blame.symptom.kind(), pass: blame.pass, pattern },
            compiler,
            pass_input: start.module.clone(),
            exposed,
            original: original.module,
            function: hit.function.cloned(),
            found_with: hit.compiler.clone(),
            options: hit.options.clone(),
            class: blame.class,
            start,
            reduced,
            goal,
        }))
    }

    fn probe<'a>(&'a self, oracle: &'a mut Oracle, options: &Options, budget: Duration) -> Probe<'a> {
        // A campaign's short timeout would make the cause depend on the machine's load.
        let options = Options { timeout: options.timeout.max(Options::default().timeout), ..options.clone() };
        Probe { oracle, options, memo: &self.memo, deadline: Instant::now() + budget }
    }
}

/// Every word that the pattern of a miscompile in this function could take from it, with commas between them.
pub fn operations(module: &Module, function: &Name) -> String {
    pattern::vocabulary(&module.extract([function]))
}

/// The hit's function by itself, how it fails, and what the compiler said if it died.
fn confirm(probe: &mut Probe, hit: &Hit) -> Result<Option<(Case, Symptom, Option<Failure>)>> {
    let alone = hit.function.map(|function| Case::new(hit.module, vec![function.clone()]));
    if let (Some(case), Some(failure)) = (&alone, hit.failure)
        && case::count_instructions(&case.module) == case::count_instructions(hit.module)
    {
        return Ok(
            Symptom::of_failure(failure, hit.compiler).map(|symptom| (case.clone(), symptom, Some(failure.clone())))
        );
    }
    // A crash may need functions that do not call each other.
    for case in alone.into_iter().chain(std::iter::once_with(|| Case::whole(hit.module))) {
        let compiled = hit.compiler.compile(&case.module)?;
        let judged = hit.function.map_or(&case.roots[..], std::slice::from_ref);
        let outcome = probe.judge_at_least_effort(hit.compiler, &case.module, &compiled, judged);
        if let Some(symptom) = outcome.and_then(|outcome| Symptom::of(&outcome, hit.compiler)) {
            probe.remember(hit.compiler, &case, Some(symptom.clone()));
            let failure = if let Compiled::Failed(failure) = compiled { Some(failure) } else { None };
            return Ok(Some((case, symptom, failure)));
        }
    }
    Ok(None)
}

/// The pattern, if the pass regrouped lanes and one lane alone shows no fault. Such functions are slow to judge, so
/// their hits are grouped without a reduction.
fn convergence_pattern(
    probe: &mut Probe,
    Blame { pass, compiler, input, symptom, .. }: &Blame,
) -> Result<Option<String>> {
    let source = &input.module;
    let mut insts = case::definitions(source).flat_map(|function| function.instructions());
    if *symptom != Symptom::Miscompile || pass.is_none() || !insts.any(|(_, inst)| pattern::is_convergent(source, inst))
    {
        return Ok(None);
    }
    let compiled = compiler.compile(source)?;
    let Compiled::Module(output, _) = &compiled else { return Ok(None) };
    if !pattern::moves_lanes(source, output) {
        return Ok(None);
    }
    // At the effort that showed the failure.
    let single = Options { lanes: Some(1), ..probe.options.clone() };
    let usual = std::mem::replace(&mut probe.options, single);
    let outcome = probe.judge(compiler, source, &compiled, &input.roots).map(|outcome| outcome.kind());
    probe.options = usual;
    let agrees = outcome.is_some_and(|kind| kind.holds() || kind == VerdictKind::Tested);
    Ok(agrees.then(|| pattern::of_convergence(source, output)))
}

/// Reduces with proofs only while tests do not show the failure.
fn shrink(probe: &mut Probe, goal: &Goal, case: Case) -> Result<Case> {
    if goal.symptom == Symptom::Miscompile {
        probe.symptom_at_least_effort(&goal.compiler, &case)?;
    } else {
        probe.options.effort = Effort::Test;
    }
    let timeout = probe.options.timeout;
    probe.options.timeout = timeout.min(PROOF_TIME);
    let reduced = reduce(probe, goal, case);
    probe.options.timeout = timeout;
    reduced
}

/// The pass that runs nothing but LLVM's constant folder and simplifier, which most other passes call too.
const FOLDING: &str = "instsimplify";

/// The goal of failing in that pass, if `case` does: a bug there is one bug, whichever pass met it.
fn shared_folding(probe: &mut Probe, goal: &Goal, case: &Case) -> Result<Option<Goal>> {
    let Compiler { toolchain, pipeline, .. } = &goal.compiler;
    if toolchain.is_rust() || pipeline.is_back_end() {
        return Ok(None);
    }
    let folding = |compiler: &Compiler| compiler.with_pipeline(Pipeline::new(FOLDING));
    let goal = Goal { compiler: folding(&goal.compiler), control: goal.control.as_ref().map(folding), ..goal.clone() };
    let symptom = probe.symptom(&goal.compiler, case)?;
    Ok(symptom.is_some_and(|symptom| goal.accepts(&symptom)).then_some(goal))
}
