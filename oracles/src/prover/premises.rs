use crate::term::{Graph, Op, Term};
use rustc_hash::FxHashMap;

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

    pub fn conjuncts(&self) -> &[Term] {
        &self.conjuncts
    }

    /// Whether the condition holds, if it or its negation is one of these.
    pub fn value_of(&self, g: &Graph, condition: Term) -> Option<bool> {
        let (atom, is_plain) = literal(g, condition);
        self.literals.get(&atom).map(|&holds| holds == is_plain)
    }
}
