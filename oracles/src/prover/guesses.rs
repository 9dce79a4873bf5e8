//! Guesses how the source should choose, by solving its equations with the target backward.

use crate::term::{Graph, Op, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// A term, free of open variables, for those open variables that an equation in `goal` suggests one for.
pub fn guess_choices(g: &Graph, goal: Term, is_open: impl Fn(Term) -> bool) -> FxHashMap<Term, Term> {
    let cone = g.cone(&[goal], |term| g.has_variable(term));
    let mut open = FxHashSet::default();
    for &term in &cone {
        let node = g.node(term);
        if node.is_variable() && is_open(term) || node.operands().iter().any(|operand| open.contains(operand)) {
            open.insert(term);
        }
    }
    let mut guesser = Guesser { g, open, visited: FxHashSet::default(), guesses: FxHashMap::default() };
    // An equation with a constant is more often a side condition than the comparison with the target.
    let (tests, comparisons): (Vec<Term>, Vec<Term>) =
        cone.iter().rev().partition(|&&term| g.node(term).operands().iter().any(|&operand| g.is_const(operand)));
    for term in comparisons.into_iter().chain(tests) {
        let node = g.node(term);
        if let (Op::Eq | Op::Xor, 1, &[a, b]) = (node.op, node.width, node.operands()) {
            match (guesser.open.contains(&a), guesser.open.contains(&b)) {
                (true, false) => guesser.want(a, b),
                (false, true) => guesser.want(b, a),
                _ => {}
            }
        }
    }
    guesser.guesses
}

struct Guesser<'g> {
    g: &'g Graph,
    /// The terms that depend on an open variable.
    open: FxHashSet<Term>,
    visited: FxHashSet<Term>,
    guesses: FxHashMap<Term, Term>,
}

impl Guesser<'_> {
    /// `term` with its open variables at zero.
    fn closed(&self, term: Term) -> Term {
        let g = self.g;
        g.substitute(&[term], |variable| self.open.contains(&variable).then(|| g.zero(g.width(variable))))[0]
    }

    fn want(&mut self, term: Term, value: Term) {
        let g = self.g;
        if !self.open.contains(&term) || !self.visited.insert(term) {
            return;
        }
        let node = g.node(term);
        match (node.op, node.operands()) {
            _ if node.is_variable() => drop(self.guesses.insert(term, value)),
            (Op::Not, &[a]) => self.want(a, g.not(value)),
            (Op::Ite, &[_, a, b]) | (Op::And | Op::Or | Op::ReplaceNan(_), &[a, b]) => {
                [a, b].into_iter().for_each(|arm| self.want(arm, value))
            }
            (Op::Xor | Op::Add | Op::Sub, &[a, b]) => {
                let solves_second = self.open.contains(&b);
                let other = self.closed(if solves_second { a } else { b });
                let wanted = match (node.op, solves_second) {
                    (Op::Xor, _) => g.xor(value, other),
                    (Op::Add, _) => g.sub(value, other),
                    (_, true) => g.sub(other, value),
                    (_, false) => g.add(value, other),
                };
                self.want(if solves_second { b } else { a }, wanted);
            }
            (Op::Concat, &[high, low]) => {
                self.want(high, g.extract(value, g.width(low), g.width(high)));
                self.want(low, g.resize(value, g.width(low)));
            }
            (Op::Extract(low), &[a]) if g.node(a).is_variable() => {
                let (width, known) = (g.width(a), self.guesses.get(&a).copied());
                self.guesses.insert(a, g.or(known.unwrap_or_else(|| g.zero(width)), g.place(value, low, width)));
            }
            (Op::Extract(low), &[a]) => self.want(a, g.place(value, low, g.width(a))),
            (Op::SignExtend | Op::ClearSign, &[a]) => self.want(a, g.resize(value, g.width(a))),
            (Op::FlipSign, &[a, flip]) if self.open.contains(&flip) => {
                self.want(flip, g.xor(g.sign(value), self.closed(g.sign(a))));
                self.want(a, value);
            }
            (Op::FlipSign, &[a, flip]) => self.want(a, g.flip_sign(value, flip)),
            _ => {}
        }
    }
}
