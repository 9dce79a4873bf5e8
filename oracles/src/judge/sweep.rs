//! Merges values that are provably the same while the two sides are lowered, so that what follows them is shared.
//!
//! Samples suggest which earlier value a new one equals, and a local lemma confirms it. A value's bits matter only where
//! its instruction runs, it is not poison and the source is defined, so the lemma may assume all three and the merge
//! loses nothing. Failing that, a target value may become a source value that it refines.

use super::samples::Samples;
use crate::Side;
use crate::machine::{Choices, Kind, Point, Scalar, Sweeper};
use crate::prover::{Budget, Claim, Outcome, PathPremises, Premises, Prover, shared_terms};
use crate::term::{FALSE, Graph, Op, TRUE, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::Duration;

/// Fewer samples than this say nothing.
const FEWEST_SAMPLES: usize = 8;
const MOST_ATTEMPTS: usize = 4;
/// How far back to look for a value to merge with.
const MOST_CANDIDATES: usize = 4096;

pub struct Sweep<'s> {
    g: &'s Graph,
    prover: &'s mut Prover,
    samples: &'s mut Samples,
    /// The terms that the two sides share even without sweeping.
    unchanged: &'s FxHashSet<Term>,
    budget: Budget,
    /// Merges within the source help less often than those across the sides, which come after them.
    source_budget: Budget,
    lemma_time: Duration,
    /// The source's values so far, by lane and width.
    candidates: FxHashMap<(usize, u32), Vec<Scalar>>,
    listed: FxHashSet<(usize, Term, Term)>,
    source_bits: FxHashSet<Term>,
    merged: FxHashMap<(Side, Term, Term, Term), Scalar>,
    premises: Premises,
    paths: PathPremises,
    premises_taken: (usize, usize),
    is_defined: Term,
    /// Whether more time might have merged more.
    pub was_cut_short: bool,
}

/// How much must be assumed for two values to agree on the samples. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Always,
    OnPath,
    WhereSourceIsDefined,
}

impl<'s> Sweep<'s> {
    pub fn new(
        g: &'s Graph,
        prover: &'s mut Prover,
        samples: &'s mut Samples,
        unchanged: &'s FxHashSet<Term>,
        budget: Budget,
        lemma_time: Duration,
    ) -> Self {
        let (candidates, listed, source_bits, merged, premises) = Default::default();
        Self {
            g,
            prover,
            samples,
            unchanged,
            budget,
            source_budget: budget.share(0.4),
            lemma_time,
            candidates,
            listed,
            source_bits,
            merged,
            premises,
            paths: PathPremises::default(),
            premises_taken: (0, 0),
            is_defined: TRUE,
            was_cut_short: false,
        }
    }

    fn take_premises(&mut self, at: Point) {
        let g = self.g;
        let defined = at.source_undefined[self.premises_taken.0..].iter().map(|cause| g.not(cause.condition));
        for premise in defined.chain(at.assumptions[self.premises_taken.1..].iter().copied()) {
            self.premises.add(g, premise);
            self.is_defined = g.and(self.is_defined, premise);
        }
        self.premises_taken = (at.source_undefined.len(), at.assumptions.len());
    }

    fn merge(&mut self, at: Point, choices: &mut Choices, kind: Kind, scalar: Scalar) -> Scalar {
        self.take_premises(at);
        let mut tried = Vec::new();
        while tried.len() < MOST_ATTEMPTS
            && let Some((agreement, like)) = self.best_candidate(at, kind, scalar, &tried)
        {
            tried.push(like.bits);
            let mut lost = None;
            let may_refine = at.side == Side::Target && like.poison != FALSE && like.poison != scalar.poison;
            let ways = [(false, agreement != Agreement::WhereSourceIsDefined), (true, may_refine)];
            for (is_refinement, _) in ways.into_iter().filter(|way| way.1) {
                match self.prove_equal(at, choices, kind, [scalar, like], is_refinement) {
                    Some(Outcome::Holds { .. }) if is_refinement => {
                        return Scalar { bits: like.bits, poison: like.poison, ..scalar };
                    }
                    Some(Outcome::Holds { .. }) => return scalar.with_bits(like.bits),
                    Some(Outcome::Fails(world)) => lost = Some(world),
                    Some(Outcome::Unknown) | None => {}
                }
            }
            if lost.is_none_or(|world| !self.samples.learn(world)) && !self.g.is_const(like.bits) {
                break;
            }
        }
        scalar
    }

    fn best_candidate(&mut self, at: Point, kind: Kind, scalar: Scalar, tried: &[Term]) -> Option<(Agreement, Scalar)> {
        let g = self.g;
        let width = g.width(scalar.bits);
        let known = self
            .candidates
            .get(&(at.lane, width))
            .map_or(&[][..], |known| &known[known.len().saturating_sub(MOST_CANDIDATES)..]);
        let roots: Vec<Term> = known
            .iter()
            .flat_map(|like| [like.bits, like.poison])
            .chain([scalar.bits, scalar.poison, at.guard, self.is_defined])
            .collect();
        self.samples.run(g, &roots);
        let simulation = &self.samples.simulation;
        let unpoisoned: Vec<usize> =
            (0..simulation.samples()).filter(|&sample| !simulation.holds(scalar.poison, sample)).collect();
        let narrowed = |samples: &[usize], condition: Term| {
            let kept: Vec<usize> =
                samples.iter().copied().filter(|&sample| simulation.holds(condition, sample)).collect();
            if kept.len() < FEWEST_SAMPLES { samples.to_vec() } else { kept }
        };
        let unpoisoned =
            if unpoisoned.len() < FEWEST_SAMPLES { (0..simulation.samples()).collect() } else { unpoisoned };
        let on_path = narrowed(&narrowed(&unpoisoned, at.guard), self.is_defined);
        let is_nan = |value: &crate::term::Bits| matches!(kind, Kind::Float(format) if format.is_nan(value.low_word()));
        let own: Vec<_> = (0..simulation.samples()).map(|sample| simulation.value(scalar.bits, sample)).collect();
        let agreement = |value: &dyn Fn(usize) -> crate::term::Bits, poison: Term| {
            let agrees = |&sample: &usize| {
                let theirs = value(sample);
                theirs == own[sample] || is_nan(&theirs) && is_nan(&own[sample])
            };
            if on_path.iter().all(agrees) {
                return Some(if unpoisoned.iter().all(agrees) { Agreement::Always } else { Agreement::OnPath });
            }
            let mut defined = on_path
                .iter()
                .filter(|&&sample| at.side == Side::Target && poison != FALSE && !simulation.holds(poison, sample));
            (defined.clone().all(agrees) && defined.nth(FEWEST_SAMPLES).is_some())
                .then_some(Agreement::WhereSourceIsDefined)
        };
        let first = &own[on_path[0]];
        let constant = Scalar::defined(g.constant(width, first));
        let as_constant = agreement(&|_| first.clone(), FALSE).map(|agreement| (agreement, constant));
        // In the source the earliest of equal values is the simplest. The target has kept the one that the source used last.
        let others = known
            .iter()
            .filter_map(|like| Some((agreement(&|sample| simulation.value(like.bits, sample), like.poison)?, *like)));
        let mut matches: Vec<_> = others.collect();
        if at.side == Side::Target {
            matches.reverse();
        }
        as_constant
            .into_iter()
            .chain(matches)
            .filter(|(_, like)| !tried.contains(&like.bits))
            .min_by_key(|&(agreement, _)| agreement)
    }

    /// Proves that the bits are equal wherever the scalar is not poison, or that it refines its like. None if it gave up.
    fn prove_equal(
        &mut self,
        at: Point,
        choices: &mut Choices,
        kind: Kind,
        [scalar, like]: [Scalar; 2],
        is_refinement: bool,
    ) -> Option<Outcome> {
        let g = self.g;
        let (poison, also) = if is_refinement { (like.poison, g.not(scalar.poison)) } else { (scalar.poison, TRUE) };
        let local = Premises::of(g, [g.not(poison)]);
        let path = self.paths.under(g, at.guard, &self.premises);
        let (ours, theirs) = if at.side == Side::Source { (scalar, like) } else { (like, scalar) };
        let mut pickable = choices.pickable(&g.variables(&[scalar.bits, like.bits, poison, also, at.guard]));
        let own: FxHashSet<Term> = g.variables(&[ours.bits]).into_iter().collect();
        let kept: FxHashSet<Term> = g.variables(&[theirs.bits, at.guard]).into_iter().collect();
        // Narrowing the source may cost the proof, so that is kept for float operations that a pass would drop.
        let may_pick = at.side == Side::Target || matches!(kind, Kind::Float(_)) && !g.is_const(like.bits);
        pickable.retain(|variable| may_pick && own.contains(variable) && !kept.contains(variable));
        let shared = if also == TRUE {
            shared_terms(g, &[like.bits], &[scalar.bits])
        } else {
            shared_terms(g, &[like.bits, like.poison], &[scalar.bits, scalar.poison])
        };
        let claim = Claim {
            goal: g.and(also, g.eq(scalar.bits, like.bits)),
            premises: &[&self.premises, path, &local],
            is_shared: &|term| shared.contains(&term),
            pickable: &pickable,
            twin: &|variable| choices.twin(variable),
        };
        let budget = self.budget.at_most(self.lemma_time);
        let outcome = match at.side {
            Side::Source => self.prover.prove_if_easy(g, &claim, budget)?,
            Side::Target => self.prover.prove(g, &claim, &self.samples.worlds[0], budget),
        };
        match &outcome {
            Outcome::Holds { picked, given } => {
                if !picked.is_empty() {
                    choices.pick(picked, &g.variables(given));
                }
                if at.side == Side::Target {
                    choices.close(g, &[like.bits, if also == TRUE { FALSE } else { like.poison }]);
                }
            }
            Outcome::Unknown => self.was_cut_short = true,
            Outcome::Fails(_) => {}
        }
        Some(outcome)
    }
}

impl Sweeper for Sweep<'_> {
    fn sweep(&mut self, at: Point, choices: &mut Choices, kind: Kind, scalar: Scalar) -> Scalar {
        let g = self.g;
        if g.is_const(scalar.bits) || scalar.poison == TRUE || scalar.has_undef(g) {
            return scalar;
        }
        let is_input = matches!(g.node(scalar.bits).op, Op::Input(_))
            && g.node(scalar.bits).operands().iter().all(|&operand| g.is_const(operand));
        let is_settled = is_input
            || self.unchanged.contains(&scalar.bits) && at.side == Side::Source
            || self.source_bits.contains(&scalar.bits);
        let key = (at.side, scalar.bits, scalar.poison, at.guard);
        let result = match self.merged.get(&key) {
            Some(merged) => Scalar { bits: merged.bits, poison: merged.poison, ..scalar },
            None if is_settled => scalar,
            None if if at.side == Side::Source { self.source_budget } else { self.budget }.is_spent() => {
                self.was_cut_short = true;
                scalar
            }
            None => {
                let merged = self.merge(at, choices, kind, scalar);
                *self.merged.entry(key).or_insert(merged)
            }
        };
        if at.side == Side::Source
            && !g.is_const(result.bits)
            && self.listed.insert((at.lane, result.bits, result.poison))
        {
            self.source_bits.insert(result.bits);
            self.candidates.entry((at.lane, g.width(result.bits))).or_default().push(result);
        }
        result
    }
}
