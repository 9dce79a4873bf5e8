//! Judges a pair, from the cheapest means to the dearest.
//!
//! 1. If nothing changed, say so.
//! 2. Lower both sides into one graph, with a loop bound and a lane count that grow until they cover the functions.
//! 3. Evaluate the graph on a batch of inputs, and interpret both sides on long trips and full waves.
//! 4. Lower again while sweeping, and prove what is left.
//!
//! Steps 3 and 4 only suggest counterexamples. A miscompile is reported once the interpreter has replayed one.

mod bounds;
mod lowering;
mod obligations;
mod races;
mod reconvergence;
mod replay;
mod report;
mod samples;
mod settle;
mod sweep;

use crate::machine::{Cause, Choices, Mode, Settings, Stop};
use crate::prover::{Budget, Claim, Outcome, Premises, Prover, guess_choices};
use crate::scene::Scene;
use crate::term::{FALSE, Graph, TRUE, Term};
use crate::world::{Palette, World};
use crate::{Effort, Side, Unsupported, Verdict};
use lockstep_ir::BlockId;
use lowering::Lowering;
pub use replay::settings as replay_settings;
use replay::{Replayed, replay};
use rustc_hash::FxHashSet;
use samples::Samples;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;
use std::time::{Duration, Instant};
use sweep::Sweep;

pub const FIRST_LANES: u32 = 4;
const FIRST_UNROLL: u32 = 4;
const LARGEST_UNROLL: u32 = 64;
const MOST_LOWERED_STEPS: u32 = 50_000;

const MOST_SAMPLED_VALUES: usize = 8_000_000;
const FEWEST_SAMPLES: usize = 16;

/// What each effort spends on inputs.
struct Allowance {
    samples: u64,
    /// Suggested counterexamples that may turn out not to be any.
    false_leads: usize,
    long_runs: u64,
    full_waves: u64,
    most_lanes: u32,
    most_terms: usize,
}

const TESTING: Allowance =
    Allowance { samples: 64, false_leads: 3, long_runs: 1, full_waves: 0, most_lanes: 8, most_terms: 12_000 };
const PROVING: Allowance =
    Allowance { samples: 192, false_leads: 6, long_runs: 6, full_waves: 2, most_lanes: 64, most_terms: 1_000_000 };

/// The time for each lemma of a sweep, and for the whole round, as shares of the function's budget.
const ROUNDS: [(f32, f32); 2] = [(0.02, 0.25), (0.25, 1.0)];

/// A verdict ends the search.
type Step<T = ()> = ControlFlow<Verdict, T>;

struct Trial<'p, 'a> {
    g: &'a Graph,
    scene: &'a Scene<'a>,
    prover: &'p mut Prover,
    budget: Budget,
    allowance: Allowance,
    palette: Rc<Palette>,
    samples: Samples,
    dead_blocks: FxHashSet<(Side, (&'a str, BlockId))>,
    /// The inputs on which the source was defined and the sides agreed.
    agreed: u32,
    /// The best that can be said if no miscompile turns up, where that is less than a proof.
    reservation: Option<Verdict>,
    has_unfinished_run: bool,
}

pub fn judge(scene: &Scene, prover: &mut Prover, started: Instant) -> Verdict {
    let g = Graph::new();
    let allowance = if scene.options.effort == Effort::Test { TESTING } else { PROVING };
    let palette = Rc::new(Palette::of(scene));
    let mut trial = Trial {
        g: &g,
        scene,
        prover,
        budget: Budget {
            deadline: started + scene.options.timeout.min(Duration::from_secs(1 << 30)),
            is_patient: scene.options.effort == Effort::Prove,
            shuns_heavy: false,
        },
        samples: Samples::new(&palette, 0..allowance.samples),
        allowance,
        palette,
        dead_blocks: FxHashSet::default(),
        agreed: 0,
        reservation: None,
        has_unfinished_run: false,
    };
    match trial.run() {
        Break(verdict) => verdict,
        Continue(reason) => {
            trial.reservation.unwrap_or(Verdict::Tested { inputs: trial.agreed, reason: reason.into() })
        }
    }
}

impl<'a> Trial<'_, 'a> {
    /// Gives why there is no proof, unless it reaches a verdict.
    fn run(&mut self) -> Step<&'static str> {
        let (g, options) = (self.g, self.scene.options);
        let mut settings = Settings {
            mode: Mode::Proof,
            lanes: if self.scene.is_wave { options.lanes.unwrap_or(FIRST_LANES).clamp(1, 64) } else { 1 },
            unroll: options.unroll.unwrap_or(FIRST_UNROLL),
            abstracts_loops: false,
            most_steps: MOST_LOWERED_STEPS,
            most_terms: self.allowance.most_terms,
            records_values: false,
            deadline: Some(self.budget.deadline),
        };
        let mut has_run_long = false;
        let (lowering, is_exhaustive) = loop {
            let lowering = match self.lower(settings, Choices::default(), true) {
                Ok(lowering) => lowering,
                Err(Stop::Unsupported(unsupported)) => return Break(Verdict::Unsupported(unsupported)),
                Err(stop) => {
                    self.interpret_samples(settings.lanes)?;
                    return Continue(if matches!(stop, Stop::TooLarge) {
                        "the functions are too large to prove"
                    } else {
                        "the time ran out"
                    });
                }
            };
            if lowering.source.is_surely_undefined {
                return self.vacuous(settings.lanes);
            }
            self.test(&lowering)?;
            let needed = if self.scene.is_wave && options.lanes.is_none() {
                self.lanes_needed(&lowering)
            } else {
                settings.lanes
            };
            if needed > self.allowance.most_lanes.max(settings.lanes) {
                self.interpret(&World::new(&self.palette, 0), needed)?;
                return Continue("a proof needs more lanes");
            } else if needed > settings.lanes {
                // One full wave first, which is far cheaper than lowering one.
                self.interpret(&World::new(&self.palette, 0), needed)?;
                settings.lanes = needed;
                continue;
            }
            let is_exhaustive =
                self.is_possible(&Premises::of(g, lowering.defined()), lowering.exceeded()) == Some(false);
            if !std::mem::replace(&mut has_run_long, true) {
                self.interpret_long_runs(&lowering, !is_exhaustive)?;
            }
            let is_enough = match options.unroll {
                _ if is_exhaustive => true,
                Some(_) => self.is_possible(&Premises::default(), lowering.completes()) == Some(true),
                None => self.covers_all_blocks(&lowering),
            };
            if is_enough {
                break (lowering, is_exhaustive);
            } else if options.unroll.is_some()
                || options.effort == Effort::Test
                || settings.unroll >= LARGEST_UNROLL
                || self.budget.is_spent()
            {
                return Continue("some blocks lie on no path that ends within the loop bound");
            }
            settings.unroll *= 2;
        };
        let is_vacuous = self.is_vacuous(&lowering);
        if is_vacuous == Some(true) && lowering.gives_only_poison() == FALSE {
            return self.vacuous(settings.lanes);
        } else if let Some(reason) = self.prove(lowering)? {
            return Continue(reason);
        } else if self.has_unfinished_run {
            return Continue("the target did not finish on an input on which the source did");
        }
        let (unroll, lanes) =
            ((!is_exhaustive).then_some(settings.unroll), self.scene.is_wave.then_some(settings.lanes));
        match is_vacuous {
            Some(true) => self.vacuous(settings.lanes),
            None if options.effort == Effort::Test => Continue("no input was found on which the source is defined"),
            _ if unroll.is_none() && lanes.is_none() => Break(Verdict::Proved { undef_inputs: options.undef_inputs }),
            _ => Break(Verdict::Bounded { unroll, lanes, undef_inputs: options.undef_inputs }),
        }
    }

    fn vacuous(&self, lanes: u32) -> ControlFlow<Verdict, &'static str> {
        // A member mask may name only lanes that a small wave lacks.
        if self.scene.is_wave && lanes < 32 && self.scene.options.lanes.is_none() {
            Continue("the source is undefined on a few lanes, but may not be on a full wave")
        } else {
            Break(Verdict::Vacuous)
        }
    }

    fn lower(&self, settings: Settings, mut choices: Choices, shares_choices: bool) -> Result<Lowering<'a>, Stop> {
        choices.restart(shares_choices);
        Lowering::new(self.g, self.scene, settings, choices, None)
    }

    /// Evaluates the obligations on the samples, and replays those that seem to break one.
    fn test(&mut self, lowering: &Lowering<'a>) -> Step {
        let (g, choices) = (self.g, &lowering.stage.choices);
        let defined = g.and_not(g.all(lowering.defined()), lowering.source.exceeded);
        let holds = g.all(lowering.obligations.iter().map(|obligation| obligation.possibly_holds(g)));
        let is_doubtful =
            g.any(lowering.source.doubts.iter().chain(&lowering.target.doubts).map(|cause| cause.condition));
        let mut conditions =
            vec![g.and_not(defined, holds), g.and_not(g.and(defined, holds), lowering.target.exceeded), is_doubtful];
        if holds != TRUE && g.variables(&[holds]).iter().any(|&variable| choices.is_open(variable)) {
            let guesses = guess_choices(g, holds, |variable| choices.is_open(variable));
            let guessed = |variable: Term| {
                guesses.get(&variable).copied().or(choices.twin(variable)).unwrap_or_else(|| g.zero(g.width(variable)))
            };
            conditions = g.substitute(&conditions, |variable| choices.is_open(variable).then(|| guessed(variable)));
        }
        // Every sample is a column of the whole graph.
        self.samples.keep_first((MOST_SAMPLED_VALUES / g.size()).max(FEWEST_SAMPLES));
        self.agreed = self.agreed.max(self.samples.satisfying(g, conditions[1]).len() as u32);
        let mut leads = self.samples.satisfying(g, conditions[0]);
        if leads.is_empty() {
            return Continue(());
        }
        let doubtful = self.samples.satisfying(g, conditions[2]);
        if leads.iter().any(|lead| !doubtful.contains(lead)) {
            leads.retain(|lead| !doubtful.contains(lead));
        }
        // The first is the plainest. The others are spread out, in case a whole flavour of inputs misleads.
        for lead in leads.iter().step_by(leads.len().div_ceil(self.allowance.false_leads)) {
            self.interpret(&self.samples.worlds[*lead].clone(), lowering.stage.settings.lanes)?;
        }
        Continue(())
    }

    fn interpret_samples(&mut self, lanes: u32) -> Step {
        // The time for a proof may be gone, and a few runs are still worth more than none.
        self.budget.deadline = self.budget.deadline.max(Instant::now() + self.scene.options.timeout / 8);
        (0..self.allowance.samples / 8)
            .try_for_each(|index| self.interpret(&World::new(&self.palette, index * 3), lanes))
    }

    /// Runs what the bounds leave out: long loops, and all the lanes of a wave.
    fn interpret_long_runs(&mut self, lowering: &Lowering, has_long_loops: bool) -> Step {
        let lanes = lowering.stage.settings.lanes;
        if has_long_loops {
            let defined_so_far = self.g.and(self.g.all(lowering.defined()), lowering.exceeded());
            let beyond = self
                .samples
                .satisfying(self.g, defined_so_far)
                .into_iter()
                .map(|sample| self.samples.worlds[sample].clone());
            let counted = (0..).map(|index| World::new(&self.palette, index).with_long_trips());
            let runs = self.allowance.long_runs as usize;
            let worlds: Vec<World> = beyond.take(runs / 2).chain(counted.take(runs.div_ceil(2))).collect();
            worlds.iter().try_for_each(|world| self.interpret(world, lanes))?;
        }
        let widest = lowering.source.widest_wave.min(lowering.target.widest_wave);
        if self.scene.is_wave && self.scene.options.lanes.is_none() && widest > lanes {
            let full_waves = [(1, widest.min(32)), (7, widest)].into_iter().take(self.allowance.full_waves as usize);
            full_waves
                .into_iter()
                .try_for_each(|(index, lanes)| self.interpret(&World::new(&self.palette, index), lanes))?;
        }
        Continue(())
    }

    fn interpret(&mut self, world: &World, lanes: u32) -> Step {
        match replay(self.scene, world, lanes, &mut self.prover.search, self.budget) {
            Replayed::Refuted(witness) => return Break(Verdict::Miscompile { witness }),
            Replayed::ModelDependent(reason, witness) => {
                self.reservation = Some(Verdict::ModelDependent { reason: reason.into(), witness })
            }
            Replayed::Doubtful(cause) => {
                self.reservation =
                    self.reservation.take().or_else(|| Some(Verdict::Unsupported(unsupported(self.scene, cause))))
            }
            Replayed::TargetUnfinished => self.has_unfinished_run = true,
            Replayed::Agreed => self.agreed += 1,
            Replayed::Inconclusive => {}
        }
        Continue(())
    }

    /// Whether the source is UB or gives only poison on every input; none if that is not known.
    fn is_vacuous(&mut self, lowering: &Lowering) -> Option<bool> {
        let (g, choices) = (self.g, &lowering.stage.choices);
        let is_empty =
            g.or(lowering.source.is_undefined(g), g.and_not(lowering.gives_only_poison(), lowering.source.exceeded));
        let assumptions = Premises::of(g, lowering.stage.assumptions.iter().copied());
        let pickable = choices.pickable(&g.variables(&[is_empty]));
        if pickable.is_empty() || self.scene.options.effort == Effort::Test {
            return self.is_possible(&assumptions, g.not(is_empty)).map(|is_possible| !is_possible);
        }
        let claim = Claim {
            goal: is_empty,
            premises: &[&assumptions],
            is_shared: &|_| false,
            pickable: &pickable,
            twin: &|_| None,
        };
        match self.prover.prove(g, &claim, &self.samples.worlds[0], self.budget.share(0.05)) {
            Outcome::Holds { .. } => Some(true),
            Outcome::Fails(_) => Some(false),
            Outcome::Unknown => None,
        }
    }

    /// Gives why there is no proof, if there is none.
    fn prove(&mut self, plain: Lowering<'a>) -> Step<Option<&'static str>> {
        if self.reservation.as_ref().is_some_and(|verdict| matches!(verdict, Verdict::ModelDependent { .. })) {
            return self.test_further(&plain).map_continue(|()| Some("the sides differ"));
        } else if settle::is_evident(&plain) {
            return Continue(None);
        } else if self.scene.options.effort == Effort::Test {
            return Continue(Some("no proof was attempted"));
        }
        let (g, settings, whole) = (self.g, plain.stage.settings, self.budget.remaining());
        let unchanged = self.unchanged_terms(&plain);
        let mut choices = plain.stage.choices.clone();
        let mut likenesses =
            Samples::of(self.samples.worlds.iter().map(|world| world.clone().with_fixed_choices()).collect());
        let mut swept: Option<Lowering> = None;
        let mut was_cut_short = true;
        for (lemma_share, round_share) in ROUNDS {
            let budget = self.budget.at_most(whole.mul_f32(round_share));
            if was_cut_short {
                let mut sweep = Sweep::new(
                    g,
                    self.prover,
                    &mut likenesses,
                    &unchanged,
                    budget.share(0.7),
                    whole.mul_f32(lemma_share),
                );
                choices.restart(true);
                let Ok(lowering) = Lowering::new(g, self.scene, settings, choices, Some(&mut sweep)) else { break };
                (was_cut_short, choices) = (sweep.was_cut_short, lowering.stage.choices.clone());
                if !self.runs_as_far(&lowering, &plain) {
                    break;
                }
                swept = Some(lowering);
            }
            match swept.as_ref().map(|swept| settle::settle(swept, self.prover, &self.samples.worlds[0], budget)) {
                Some(Outcome::Holds { .. }) => return Continue(None),
                Some(Outcome::Fails(world)) => {
                    self.interpret_plainly(&plain, world)?;
                    if !was_cut_short {
                        return self.prove_unswept(&plain);
                    }
                }
                _ if round_share < 1.0 => self.test_further(&plain)?,
                _ => {}
            }
        }
        self.prove_unswept(&plain)
    }

    /// A sweep, and the guess that like choices are the same, can each lose a proof. This tries without them.
    fn prove_unswept(&mut self, plain: &Lowering<'a>) -> Step<Option<&'static str>> {
        let unshared = self.lower(plain.stage.settings, Choices::default(), false);
        match unshared.map(|lowering| settle::settle(&lowering, self.prover, &self.samples.worlds[0], self.budget)) {
            Ok(Outcome::Holds { .. }) => Continue(None),
            Ok(Outcome::Fails(world)) => {
                self.interpret_plainly(plain, world)?;
                self.test_further(plain)
                    .map_continue(|()| Some("the solver found only differences that LLVM's rules may allow"))
            }
            _ => Continue(Some("the time ran out")),
        }
    }

    /// More samples, for when the solver is not getting anywhere.
    fn test_further(&mut self, lowering: &Lowering<'a>) -> Step {
        let first = self.samples.worlds.len() as u64;
        let count = 8 * first;
        let (agreed, usual) = (
            std::mem::take(&mut self.agreed),
            std::mem::replace(&mut self.samples, Samples::new(&self.palette, first..first + count)),
        );
        let step = self.test(lowering);
        (self.agreed, self.samples) = (self.agreed.max(agreed), usual);
        step
    }

    /// Replays a solver's counterexample, with as many of its values as possible replaced by ordinary ones.
    fn interpret_plainly(&mut self, lowering: &Lowering<'a>, world: World) -> Step {
        let g = self.g;
        let holds = g.all(lowering.obligations.iter().map(|obligation| obligation.possibly_holds(g)));
        let breaks = g.and_not(g.and_not(g.all(lowering.defined()), lowering.source.exceeded), holds);
        let plain = report::simplified(g, breaks, world.clone(), self.budget.share(0.1));
        if !Rc::ptr_eq(&plain.answers, &world.answers) {
            self.interpret(&plain, lowering.stage.settings.lanes)?;
        }
        self.interpret(&world, lowering.stage.settings.lanes)
    }

    /// The terms that both sides compute even without sweeping.
    fn unchanged_terms(&self, lowering: &Lowering) -> FxHashSet<Term> {
        let values = |pick: fn(&obligations::Obligation) -> &crate::machine::Value| {
            lowering.obligations.iter().flat_map(pick).flat_map(|scalar| scalar.terms())
        };
        let changed_in_source = values(|obligation| &obligation.source)
            .chain(lowering.defined())
            .chain(lowering.obligations.iter().map(|obligation| obligation.premise));
        let in_target = values(|obligation| &obligation.target)
            .chain(lowering.target.undefined.iter().map(|cause| cause.condition));
        let in_target = in_target
            .chain(lowering.target.reached.values().copied())
            .chain(lowering.target.lanes.iter().flat_map(|lane| &lane.result).map(|scalar| scalar.bits));
        let needed: FxHashSet<Term> =
            self.g.cone(&changed_in_source.collect::<Vec<_>>(), |_| true).into_iter().collect();
        let mut unchanged: FxHashSet<Term> =
            self.g.cone(&in_target.collect::<Vec<_>>(), |_| true).into_iter().collect();
        // What no open obligation depends on is as good as shared.
        unchanged.extend(self.g.terms().filter(|term| !needed.contains(term)));
        unchanged
    }
}

pub(crate) fn unsupported(scene: &Scene, cause: Cause) -> Unsupported {
    let construct =
        cause.callee.map_or(cause.reason.into(), |callee| format!("{} @{}", cause.reason, scene.name_of(callee)));
    Unsupported { construct, side: cause.side, line: cause.line }
}
