use crate::term::{Graph, Op, Term};
use rustc_hash::FxHashMap;

/// How deep a condition is evaluated from the literals in it.
const EVALUATION_DEPTH: u32 = 24;

/// Conditions that are known to hold, split into their conjuncts.
#[derive(Clone, Default)]
pub struct Premises {
    conjuncts: Vec<Term>,
    literals: FxHashMap<Term, bool>,
}

/// A condition without its negation, and whether it had none.
fn literal(g: &Graph, condition: Term) -> (Term, bool) {
    let node = g.node(condition);
    if node.op == Op::Not { (node.operands()[0], false) } else { (condition, true) }
}

impl Premises {
    pub fn of(g: &Graph, conditions: impl IntoIterator<Item = Term>) -> Self {
        let mut premises = Self::default();
        conditions.into_iter().for_each(|condition| premises.add(g, condition));
        premises
    }

    pub fn add(&mut self, g: &Graph, condition: Term) {
        let (whole, holds) = literal(g, condition);
        if self.literals.get(&whole) == Some(&holds) {
            return;
        }
        for conjunct in g.conjuncts(condition) {
            let (atom, holds) = literal(g, conjunct);
            if self.literals.insert(atom, holds) != Some(holds) {
                self.conjuncts.push(conjunct);
            }
        }
        self.literals.entry(whole).or_insert(holds);
    }

    /// Adds what follows from each "not both" among `rules` once one half is known. That is how a path condition brings
    /// in all that must hold for the source to be defined on that path.
    pub fn derive(&mut self, g: &Graph, rules: &[Term]) {
        for &rule in rules {
            let (both, holds) = literal(g, rule);
            let node = g.node(both);
            if let (false, Op::And, &[a, b]) = (holds, node.op, node.operands()) {
                for (known, other) in [(a, b), (b, a)] {
                    if self.evaluate(g, known, EVALUATION_DEPTH) == Some(true) {
                        self.add(g, g.not(other));
                    }
                }
            }
        }
    }

    fn evaluate(&self, g: &Graph, condition: Term, depth: u32) -> Option<bool> {
        self.value_of(g, condition).or_else(|| {
            let node = g.node(condition);
            let &[a, b] = node.operands() else { return None };
            // Giving up at the first unknown operand keeps this linear.
            (node.op == Op::And && self.evaluate(g, b, depth.checked_sub(1)?)? && self.evaluate(g, a, depth - 1)?)
                .then_some(true)
        })
    }

    pub fn conjuncts(&self) -> &[Term] {
        &self.conjuncts
    }

    /// Whether the condition holds, if it or its negation is one of these.
    pub fn value_of(&self, g: &Graph, condition: Term) -> Option<bool> {
        let (atom, is_plain) = literal(g, condition);
        self.literals.get(&atom).map(|&holds| holds == is_plain)
    }
}

/// The premises of each path condition, with what they let be derived from a growing list of others.
#[derive(Default)]
pub struct PathPremises {
    by_guard: FxHashMap<Term, (Premises, usize)>,
}

impl PathPremises {
    pub fn under(&mut self, g: &Graph, guard: Term, global: &Premises) -> &Premises {
        let (premises, taken) = self.by_guard.entry(guard).or_insert_with(|| (Premises::of(g, [guard]), 0));
        if !premises.conjuncts.is_empty() {
            premises.derive(g, &global.conjuncts[std::mem::replace(taken, global.conjuncts.len())..]);
        }
        premises
    }

    /// What [`Self::under`] last gave for this guard.
    pub fn known(&self, guard: Term) -> &Premises {
        &self.by_guard[&guard].0
    }
}
