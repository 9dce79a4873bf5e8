//! Proves claims about terms, locally where it can.
//!
//! A claim is first cut off at the nodes that its two sides share, which become free variables; that makes a small
//! *lemma*, whose truth implies the claim's. A lemma that fails is tried again with the cut further down. Only the last
//! attempt, which cuts nothing, can refute the claim. Lemmas are cached by shape.

mod abstraction;
mod cases;
mod circuit;
mod cuts;
mod gates;
mod groups;
mod guesses;
mod lemma;
mod polynomials;
mod premises;
mod search;
#[cfg(test)]
mod tests;
mod z3;

pub use cuts::shared_terms;
pub use groups::groups;
pub use guesses::guess_choices;
pub use premises::{PathPremises, Premises};
pub use search::{Assignment, Budget, Decision, Problem, Search, assigned, complete};
pub use z3::solver_version;

use crate::term::{Bits, Graph, Op, Simulation, Symbol, TRUE, Term};
use crate::world::{Question, World};
use cuts::{Cut, LEVELS};
use lemma::{Lemma, LemmaCache};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

/// Up to this many applications of one input are made consistent with each other at once.
const MOST_EAGER_APPLICATIONS: usize = 48;

const EASY_LEVELS: usize = 4;

#[derive(Default)]
pub struct Prover {
    pub search: Search,
    cache: LemmaCache,
}

/// That the goal holds wherever the premises do, for some pick of the pickable variables.
pub struct Claim<'c> {
    pub goal: Term,
    pub premises: &'c [&'c Premises],
    pub is_shared: &'c dyn Fn(Term) -> bool,
    pub pickable: &'c FxHashSet<Term>,
    /// A variable whose value is worth trying for a pickable one.
    pub twin: &'c dyn Fn(Term) -> Option<Term>,
}

pub enum Outcome {
    /// With the variables that the proof picked, and the terms that it may have looked at to pick them.
    Holds {
        picked: Vec<Term>,
        given: Vec<Term>,
    },
    Fails(World),
    Unknown,
}

impl Prover {
    /// `base` answers for the inputs that a counterexample leaves open.
    pub fn prove(&mut self, g: &Graph, claim: &Claim, base: &World, budget: Budget) -> Outcome {
        self.prove_locally(g, claim, LEVELS.len(), budget).unwrap_or_else(|| self.prove_exactly(g, claim, base, budget))
    }

    /// Tries only the first few cuts, which suits a claim that is quite likely false.
    pub fn prove_if_easy(&mut self, g: &Graph, claim: &Claim, budget: Budget) -> Option<Outcome> {
        self.prove_locally(g, claim, EASY_LEVELS, budget)
    }

    fn prove_locally(&mut self, g: &Graph, claim: &Claim, levels: usize, budget: Budget) -> Option<Outcome> {
        if claim.goal == TRUE || claim.premises.iter().any(|premises| premises.value_of(g, claim.goal) == Some(true)) {
            return Some(Outcome::Holds { picked: Vec::new(), given: Vec::new() });
        }
        // A solver may spend all the time on a cut that is too narrow, so every cut first gets a try that builds no
        // multiplier, divider or float operation.
        let lemmas = LEVELS[..levels].iter().map(|&level| Lemma::new(g, claim, &Cut::new(g, claim, level), &[]));
        let mut open = Vec::new();
        for lemma in lemmas {
            if !lemma.is_heavy() {
                match self.decide(lemma, levels, budget) {
                    Continue(()) => continue,
                    Break(outcome) if open.is_empty() || matches!(outcome, Some(Outcome::Holds { .. })) => {
                        return outcome;
                    }
                    Break(_) => break,
                }
            }
            match self.decide_lightly(&lemma, budget) {
                Decision::Holds => return Some(lemma.into_proof()),
                Decision::Fails(_) => open.clear(),
                Decision::Unknown => open.push(lemma),
            }
        }
        if levels == LEVELS.len() && open.last().is_some_and(|lemma| !lemma.is_exact) {
            let whole = Lemma::new(g, claim, &Cut::nothing(claim), &[]);
            if let Decision::Holds = self.decide_lightly(&whole, budget) {
                return Some(whole.into_proof());
            }
        }
        open.into_iter().try_for_each(|lemma| self.decide(lemma, levels, budget)).break_value().flatten()
    }

    /// Goes on if the lemma fails. Ends without an outcome where only the whole claim is still worth a try.
    fn decide(&mut self, lemma: Lemma, levels: usize, budget: Budget) -> ControlFlow<Option<Outcome>> {
        if budget.is_spent() {
            return Break(Some(Outcome::Unknown));
        }
        // A wider cut is rarely easier than a narrower one that timed out, so this one gets most of the time.
        match self.cache.decide(&lemma, &mut self.search, budget.share(if lemma.is_exact { 1.0 } else { 0.7 })) {
            Decision::Holds => Break(Some(lemma.into_proof())),
            Decision::Unknown => Break((lemma.is_exact || levels < LEVELS.len()).then_some(Outcome::Unknown)),
            Decision::Fails(_) => Continue(()),
        }
    }

    fn decide_lightly(&mut self, lemma: &Lemma, budget: Budget) -> Decision {
        if budget.is_spent() {
            return Decision::Unknown;
        }
        self.cache.decide(lemma, &mut self.search, Budget { shuns_heavy: true, ..budget.share(0.3) })
    }

    /// Inputs are functions, which the lemma is told only where a counterexample has ignored it.
    fn prove_exactly(&mut self, g: &Graph, claim: &Claim, base: &World, budget: Budget) -> Outcome {
        let mut consistency = Vec::new();
        while budget.remaining() > Duration::ZERO {
            let lemma = Lemma::new(g, claim, &Cut::nothing(claim), &consistency);
            let assignment = match self.cache.decide(&lemma, &mut self.search, budget) {
                Decision::Holds => return lemma.into_proof(),
                Decision::Unknown => break,
                Decision::Fails(assignment) => lemma.in_original_terms(&assignment),
            };
            let known = consistency.len();
            let world = interpret_model(g, &assignment, base, &mut consistency);
            if consistency.len() == known {
                return Outcome::Fails(world);
            }
        }
        Outcome::Unknown
    }
}

/// The world that a model describes. Where it gives one question two answers, adds the facts that forbid that.
fn interpret_model(g: &Graph, model: &Assignment, base: &World, consistency: &mut Vec<Term>) -> World {
    let mut answers: FxHashMap<Question, (Term, Bits)> = FxHashMap::default();
    let mut applications: FxHashMap<(Symbol, u32), Vec<Term>> = FxHashMap::default();
    let mut conflicts = Vec::new();
    let mut roots: Vec<Term> = model.keys().copied().collect();
    roots.sort_unstable_by(|a, b| b.cmp(a));
    Simulation::new(1).run(g, &roots, |term, node, _, operands| {
        let Op::Input(symbol) = node.op else { return model.get(&term).cloned().unwrap_or(Bits::ZERO) };
        applications.entry((symbol, node.width)).or_default().push(term);
        let own = model.get(&term).cloned();
        let question = Question { symbol, width: node.width, operands: operands.into() };
        let (first, answer) = answers
            .entry(question)
            .or_insert_with(|| (term, own.clone().unwrap_or_else(|| base.answer(symbol, node.width, operands))));
        if own.as_ref().is_some_and(|own| own != answer) {
            conflicts.push((symbol, *first, term));
        }
        own.unwrap_or_else(|| answer.clone())
    });
    let mut require = |a: Term, b: Term| {
        let same_operands = g.all(
            g.node(a)
                .operands()
                .iter()
                .zip(g.node(b).operands())
                .map(|(&a, &b)| if g.width(a) == g.width(b) { g.eq(a, b) } else { g.bool(false) }),
        );
        let fact = g.implies(same_operands, g.eq(a, b));
        if fact != TRUE && !consistency.contains(&fact) {
            consistency.push(fact);
        }
    };
    for (symbol, first, second) in conflicts {
        require(first, second);
        let all = applications
            .remove(&(symbol, g.width(first)))
            .filter(|all| all.len() <= MOST_EAGER_APPLICATIONS)
            .unwrap_or_default();
        all.iter().enumerate().for_each(|(index, &a)| all[..index].iter().for_each(|&b| require(a, b)));
    }
    base.with_answers(answers.into_iter().map(|(question, (_, answer))| (question, answer)))
}
