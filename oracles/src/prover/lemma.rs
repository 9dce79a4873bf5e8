//! A claim under one cut, copied into a graph of its own, where equal shapes are equal.

use super::cuts::Cut;
use super::polynomials::constant_difference;
use super::search::{Assignment, Budget, Decision, Problem, Search};
use super::{Claim, Outcome};
use crate::term::{Bits, Graph, Node, Op, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::Duration;

/// The cache starts afresh once its keys hold this many nodes.
const MOST_CACHED_NODES: usize = 400_000;

pub struct Lemma {
    graph: Graph,
    goal: Term,
    /// Each variable of the lemma, with the term that it stands for.
    leaves: Vec<(Term, Term)>,
    pickable: Vec<Term>,
    /// The other variables that stand for choices.
    choices: Vec<Term>,
    twins: Vec<(Term, Term)>,
    /// Whether the lemma is the whole claim.
    pub is_exact: bool,
}

struct Copier<'c> {
    from: &'c Graph,
    to: Graph,
    claim: &'c Claim<'c>,
    cut: &'c Cut,
    copies: FxHashMap<Term, Term>,
    leaves: Vec<(Term, Term)>,
}

impl Copier<'_> {
    /// Replaces conditions that the premises decide, except where `term` is itself the premise.
    fn copy(&mut self, term: Term, is_premise: bool) -> Term {
        let node = self.from.node(term);
        if !is_premise {
            let decided = || self.claim.premises.iter().find_map(|premises| premises.value_of(self.from, term));
            if let Some(holds) = (node.width == 1).then(decided).flatten() {
                return self.to.bool(holds);
            }
        }
        if let Some(copy) = self.copies.get(&term).copied().or_else(|| self.to.copy_constant(self.from, term)) {
            return copy;
        }
        let copy = if self.cut.expands(term, &node) {
            let is_negated_premise = is_premise && node.op == Op::Not;
            let mut operands = smallvec::SmallVec::<Term, 3>::new();
            for &operand in node.operands() {
                operands.push(self.copy(operand, is_negated_premise));
            }
            let difference =
                if node.op == Op::Eq { constant_difference(&self.to, operands[0], operands[1]) } else { None };
            difference.map_or_else(|| self.to.rebuild(node, &operands), |difference| self.to.bool(difference == 0))
        } else {
            let variable = self.to.variable(node.width);
            self.leaves.push((variable, term));
            variable
        };
        self.copies.insert(term, copy);
        copy
    }
}

impl Lemma {
    pub fn new(g: &Graph, claim: &Claim, cut: &Cut, facts: &[Term]) -> Self {
        let mut copier =
            Copier { from: g, to: Graph::new(), claim, cut, copies: FxHashMap::default(), leaves: Vec::new() };
        let goal = copier.copy(claim.goal, false);
        let premises: Vec<Term> = cut.premises.iter().chain(facts).map(|&premise| copier.copy(premise, true)).collect();
        let Copier { to: graph, leaves, .. } = copier;
        let goal = graph.implies(graph.all(premises), goal);
        let is_choice = |term: Term| g.node(term).is_variable();
        let all_premises = claim.premises.iter().map(|premises| premises.conjuncts().len()).sum::<usize>();
        let is_exact = cut.premises.len() == all_premises
            && leaves.iter().all(|&(_, term)| g.node(term).operands().iter().all(|&operand| g.is_const(operand)));
        let mut pickable: Vec<_> = leaves.iter().filter(|leaf| claim.pickable.contains(&leaf.1)).copied().collect();
        if !pickable.is_empty() {
            // A choice that also lies under a cut, or that a fact mentions, is not the lemma's alone to make.
            let below: Vec<Term> = leaves
                .iter()
                .map(|leaf| leaf.1)
                .filter(|&term| !is_choice(term))
                .chain(facts.iter().copied())
                .collect();
            let hidden: FxHashSet<Term> = g.variables(&below).into_iter().collect();
            pickable.retain(|leaf| !hidden.contains(&leaf.1));
        }
        let copy_of = |term: Term| leaves.iter().find(|leaf| leaf.1 == term).map(|leaf| leaf.0);
        let twins = pickable.iter().filter_map(|&(copy, term)| Some((copy, copy_of((claim.twin)(term)?)?))).collect();
        let choices =
            leaves.iter().filter(|leaf| is_choice(leaf.1) && !pickable.contains(leaf)).map(|leaf| leaf.0).collect();
        Self { graph, goal, pickable: pickable.iter().map(|leaf| leaf.0).collect(), choices, twins, leaves, is_exact }
    }

    pub fn is_heavy(&self) -> bool {
        self.graph.cone(&[self.goal], |_| true).into_iter().any(|term| self.graph.node(term).is_heavy())
    }

    pub fn into_proof(self) -> Outcome {
        let (picked, given): (Vec<_>, Vec<_>) = self.leaves.iter().partition(|leaf| self.pickable.contains(&leaf.0));
        let originals = |leaves: Vec<&(Term, Term)>| leaves.iter().map(|leaf| leaf.1).collect();
        Outcome::Holds { picked: originals(picked), given: originals(given) }
    }

    pub fn in_original_terms(&self, assignment: &Assignment) -> Assignment {
        self.leaves.iter().filter_map(|(copy, term)| Some((*term, assignment.get(copy)?.clone()))).collect()
    }

    /// Flags, denormal modes, layouts and versions have all become terms by now, so the shape is the whole meaning.
    fn shape(&self) -> Shape {
        let cone = self.graph.cone(&[self.goal], |_| true);
        let nodes = cone.iter().map(|&term| (term, self.graph.node(term))).collect::<Vec<_>>();
        let wide = nodes
            .iter()
            .filter(|(_, node)| matches!(node.op, Op::WideConst(_)))
            .filter_map(|&(term, _)| self.graph.value(term))
            .collect();
        Shape { nodes, wide, pickable: self.pickable.clone() }
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Shape {
    nodes: Vec<(Term, Node)>,
    wide: Vec<Bits>,
    pickable: Vec<Term>,
}

#[derive(Default)]
pub struct LemmaCache {
    /// Each decision, with the time that it was allowed and whether it shunned heavy operations.
    decisions: FxHashMap<Shape, (Decision, Duration, bool)>,
    nodes: usize,
}

impl LemmaCache {
    pub fn decide(&mut self, lemma: &Lemma, search: &mut Search, budget: Budget) -> Decision {
        let (shape, allowed) = (lemma.shape(), budget.remaining());
        match self.decisions.get(&shape) {
            Some((Decision::Unknown, _, true)) if !budget.shuns_heavy => {}
            Some((Decision::Unknown, tried, _)) if allowed > tried.mul_f32(1.5) => {}
            Some((decision, ..)) => return decision.clone(),
            None => {}
        }
        let problem = Problem {
            g: &lemma.graph,
            goal: lemma.goal,
            pickable: &lemma.pickable,
            choices: &lemma.choices,
            twins: &lemma.twins,
        };
        let decision = search.decide(&problem, budget);
        self.nodes += shape.nodes.len();
        if self.nodes > MOST_CACHED_NODES {
            *self = Self::default();
        }
        self.decisions.insert(shape, (decision.clone(), allowed, budget.shuns_heavy));
        decision
    }
}
