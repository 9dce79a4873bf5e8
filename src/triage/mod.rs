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
mod shared;
mod signature;
mod symptom;
mod trace;

pub use dossier::Dossier;

use crate::compiler::{Compiled, Compiler};
use crate::finding::{Cause, Kind};
use crate::outcome::{Failure, Outcome, VerdictKind};
use anyhow::Result;
use blame::Blame;
use case::Case;
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Effort, Mismatch, Options, Oracle, Verdict};
use probe::{Memo, Probe};
use reduce::{Goal, reduce, right_step};
use std::time::{Duration, Instant};
use symptom::Symptom;

/// The longest that the oracle may spend on one candidate of a reduction.
const PROOF_TIME: Duration = Duration::from_millis(500);
/// The same where tests have already made the case small.
const FINISHING_PROOF_TIME: Duration = Duration::from_millis(50);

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
    /// Whether the hit's control fails in the guilty pass too.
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

impl Diagnosis {
    pub fn is_reduced(&self) -> bool {
        self.reduced.is_some()
    }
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

        let control = hit.control.map(|control| same_run(control, &blame.compiler));
        let in_control = control.as_ref().map(|control| failure_of(&mut probe, control, &blame.input));
        let in_control = in_control.transpose()?.flatten();
        let mut exposed = in_control == Some(blame.symptom.kind());
        // To keep a control that cannot be judged from failing, a reduction would keep what blinds the oracle.
        let is_right_in_control = match &control {
            Some(control) if in_control.is_none() => {
                blame.symptom != Symptom::Miscompile || is_supported(&mut probe, control, &blame.input)?
            }
            _ => false,
        };
        let mut goal = Goal {
            compiler: blame.compiler.clone(),
            symptom: blame.symptom.clone(),
            loose: self.grouping,
            control: control.clone().filter(|_| is_right_in_control),
            careful: false,
            always_proves: false,
        };
        let (compiler, start) = (blame.compiler.clone(), blame.input.clone());

        let (pattern, reduced) = if let Some(pattern) = blame.symptom.pattern() {
            (pattern.to_owned(), None)
        } else if blame.pass.is_some()
            && let Some(pattern) = convergence_pattern(&mut probe, &goal, &start)?
            && shared::folding(&mut probe, &goal, &start)?.is_none()
        {
            (pattern, None)
        } else {
            let deadline = probe.deadline;
            if !blame.is_final() {
                // Some time must be left to look for the pass again.
                probe.deadline = deadline - budget / 2;
            }
            let mut reduced = shrink(&mut probe, &goal, start.clone())?;
            probe.deadline = deadline;
            if !blame.is_final() {
                // What the oracle could not decide on the whole function, it may on the small one. And with several
                // passes in play, the reduction may have left the fault of another.
                let earlier = Blame { input: reduced, ..blame };
                let again = blame::blame(&mut probe, earlier.clone(), None)?;
                blame = if again.pass.is_some() { again } else { earlier };
                goal.compiler = blame.compiler;
                reduced = shrink(&mut probe, &goal, blame.input)?;
            }
            if let Some(control) = control {
                // The control may have failed on the whole function for another bug, or have been undecided on it.
                exposed =
                    failure_of(&mut probe, &same_run(&control, &goal.compiler), &reduced)? == Some(goal.symptom.kind());
                goal.control.take_if(|_| exposed);
            }
            if self.grouping
                && let Some(folding) = shared::folding(&mut probe, &goal, &reduced)?
            {
                (blame.pass, blame.class, goal) = (Some(folding.pass.into()), None, folding.goal);
                reduced = shrink(&mut probe, &goal, reduced)?;
            }
            let pattern = reduced_pattern(&mut probe, &goal, &reduced)?;
            // Between two toolchains the pass that differs is the news, so it keeps the blame.
            if self.grouping && hit.control.is_none() && goal.symptom == Symptom::Miscompile {
                if shared::misleads_alias_analysis(&mut probe, &goal, &reduced, &pattern)? {
                    (blame.pass, blame.class) = (Some(shared::ALIAS_ANALYSIS.into()), Some("BasicAA".into()));
                } else if let Some(forwarding) = shared::forwarding(&mut probe, &goal, &reduced)?
                    && reduced_pattern(&mut probe, &forwarding.goal, &reduced)? == pattern
                {
                    (blame.pass, blame.class, goal) = (Some(forwarding.pass.into()), None, forwarding.goal);
                }
            }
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

    /// Whether the hit fails by itself, given the effort that triage gives a hit.
    pub fn confirms(&self, oracle: &mut Oracle, hit: &Hit, budget: Duration) -> Result<bool> {
        Ok(confirm(&mut self.probe(oracle, hit.options, budget), hit)?.is_some())
    }

    fn probe<'a>(&'a self, oracle: &'a mut Oracle, options: &Options, budget: Duration) -> Probe<'a> {
        // A campaign's short timeout would make the cause depend on the machine's load.
        let options = Options { timeout: options.timeout.max(Options::default().timeout), ..options.clone() };
        Probe { oracle, options, memo: &self.memo, deadline: Instant::now() + budget }
    }
}

/// Every word that the pattern of a miscompile in this function could take from it, with commas between them.
pub fn operations(module: &Module, function: &Name, mismatch: Mismatch) -> String {
    pattern::vocabulary(&module.extract([function]), mismatch)
}

/// What `compiler` runs, in the toolchain of `control`.
fn same_run(control: &Compiler, compiler: &Compiler) -> Compiler {
    Compiler { toolchain: control.toolchain.clone(), env: control.env.clone(), ..compiler.clone() }
}

fn failure_of(probe: &mut Probe, control: &Compiler, case: &Case) -> Result<Option<Kind>> {
    let effort = probe.options.effort;
    let shown = probe.symptom_at_least_effort(control, case)?;
    probe.options.effort = effort;
    Ok(shown.map(|shown| shown.kind()))
}

fn is_supported(probe: &mut Probe, compiler: &Compiler, case: &Case) -> Result<bool> {
    let effort = std::mem::replace(&mut probe.options.effort, Effort::Test);
    let outcome = probe.judge(compiler, &case.module, &compiler.compile(&case.module)?, &case.roots);
    probe.options.effort = effort;
    Ok(outcome.is_none_or(|outcome| outcome.kind() != VerdictKind::Unsupported))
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
    Goal { compiler, symptom, .. }: &Goal,
    input: &Case,
) -> Result<Option<String>> {
    let source = &input.module;
    let mut insts = case::definitions(source).flat_map(|function| function.instructions());
    if *symptom != Symptom::Miscompile || !insts.any(|(_, inst)| pattern::is_convergent(source, inst)) {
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

fn reduced_pattern(probe: &mut Probe, goal: &Goal, reduced: &Case) -> Result<String> {
    probe.memo.text((&goal.compiler, &reduced.text), || fresh_pattern(probe, goal, reduced))
}

fn fresh_pattern(probe: &mut Probe, goal: &Goal, reduced: &Case) -> Result<String> {
    if let Some(pattern) = convergence_pattern(probe, goal, reduced)? {
        return Ok(pattern);
    }
    let compiled = goal.compiler.compile(&reduced.module)?;
    let output = if let Compiled::Module(output, _) = &compiled { Some(&**output) } else { None };
    let mismatch = match probe.judge_at_least_effort(&goal.compiler, &reduced.module, &compiled, &reduced.roots) {
        Some(Outcome::Judged(Verdict::Miscompile { witness })) => Some(witness.kind),
        _ => None,
    };
    Ok(pattern::pattern(reduced, output, mismatch))
}

/// Reduces with tests while they show the failure, and then with proofs: an edit can lose a rare input by chance.
fn shrink(probe: &mut Probe, goal: &Goal, case: Case) -> Result<Case> {
    let is_miscompile = goal.symptom == Symptom::Miscompile;
    probe.options.effort = Effort::Test;
    if is_miscompile {
        probe.symptom_at_least_effort(&goal.compiler, &case)?;
    }
    let (timeout, tests_suffice) = (probe.options.timeout, probe.options.effort == Effort::Test);
    probe.options.timeout = timeout.min(PROOF_TIME);
    let mut reduced = reduce(probe, goal, case)?;
    if is_miscompile && tests_suffice && is_worth_proofs(&reduced) {
        probe.options.timeout = timeout.min(FINISHING_PROOF_TIME);
        probe.options.effort = Effort::Prove;
        reduced = reduce(probe, &Goal { always_proves: true, ..goal.clone() }, reduced)?;
    }
    let step = if is_miscompile { right_step(probe, goal, &reduced)? } else { None };
    probe.options.timeout = timeout;
    step.map_or(Ok(reduced), |step| shrink(probe, goal, step))
}

/// Whether the case may have enough left to lose for what proofs cost.
fn is_worth_proofs(case: &Case) -> bool {
    let mut insts = case::definitions(&case.module).flat_map(|function| function.instructions());
    let least = if insts.any(|(_, inst)| case.module.call_has(inst, "convergent")) {
        16
    } else if pattern::ingredient(&case.module).is_none() {
        4
    } else {
        0
    };
    (least..=48).contains(&case::count_instructions(&case.module))
}
