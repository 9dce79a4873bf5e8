//! Decides equations that hold by the laws of a ring, which reassociation and factoring leave behind and which are very
//! hard for a SAT solver.

use crate::term::{Graph, Op, Term, mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;

const MOST_MONOMIALS: usize = 128;
const HIGHEST_DEGREE: usize = 8;

/// Coefficients by monomial, which is a sorted list of terms, each standing for its unsigned value.
type Polynomial = BTreeMap<SmallVec<Term, 2>, u64>;

/// The difference of two terms, if it is the same on every input.
pub fn constant_difference(g: &Graph, a: Term, b: Term) -> Option<u64> {
    let width = g.width(a);
    if width > 64 {
        return None;
    }
    let mut expander = Expander { g, known: FxHashMap::default() };
    let mut difference = sum(expander.expand(a, width), &expander.expand(b, width), u64::MAX);
    difference.retain(|_, coefficient| *coefficient & mask(width) != 0);
    let constant = difference.remove(&SmallVec::new()).unwrap_or(0);
    difference.is_empty().then_some(constant & mask(width))
}

fn constant(value: u64) -> Polynomial {
    [(SmallVec::new(), value)].into()
}

fn sum(mut total: Polynomial, other: &Polynomial, factor: u64) -> Polynomial {
    for (monomial, coefficient) in other {
        let entry = total.entry(monomial.clone()).or_insert(0);
        *entry = entry.wrapping_add(coefficient.wrapping_mul(factor));
    }
    total
}

fn product(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    if a.len() * b.len() > MOST_MONOMIALS {
        return None;
    }
    let mut total = Polynomial::new();
    for ((ours, factor), (theirs, other_factor)) in a.iter().flat_map(|ours| b.iter().map(move |theirs| (ours, theirs)))
    {
        let mut monomial: SmallVec<Term, 2> = ours.iter().chain(theirs).copied().collect();
        monomial.sort_unstable();
        (monomial.len() <= HIGHEST_DEGREE).then_some(())?;
        total = sum(total, &[(monomial, *factor)].into(), *other_factor);
    }
    Some(total)
}

struct Expander<'g> {
    g: &'g Graph,
    known: FxHashMap<(Term, u32), Polynomial>,
}

impl Expander<'_> {
    /// A polynomial that agrees with the term's unsigned value in the low `bits` bits.
    fn expand(&mut self, term: Term, bits: u32) -> Polynomial {
        if let Some(known) = self.known.get(&(term, bits)) {
            return known.clone();
        }
        let expanded = self.through_operation(term, bits).filter(|expanded| expanded.len() <= MOST_MONOMIALS);
        let expanded = expanded.unwrap_or_else(|| [(SmallVec::from(&[term]), 1)].into());
        self.known.insert((term, bits), expanded.clone());
        expanded
    }

    fn through_operation(&mut self, term: Term, bits: u32) -> Option<Polynomial> {
        let (g, node) = (self.g, self.g.node(term));
        match (node.op, node.operands()) {
            (Op::Const(value), _) => Some(constant(value)),
            (Op::Concat, &[_, low]) if g.width(low) >= bits => Some(self.expand(low, bits)),
            (Op::Concat, &[high, low]) => {
                Some(sum(self.expand(low, bits), &self.expand(high, bits - g.width(low)), 1 << g.width(low)))
            }
            // An operation that is narrower than the bits wanted wraps around where they would not.
            _ if node.width < bits => None,
            (Op::Add, &[a, b]) => Some(sum(self.expand(a, bits), &self.expand(b, bits), 1)),
            (Op::Sub, &[a, b]) => Some(sum(self.expand(a, bits), &self.expand(b, bits), u64::MAX)),
            (Op::Not, &[a]) => Some(sum(constant(u64::MAX), &self.expand(a, bits), u64::MAX)),
            (Op::Mul, &[a, b]) => product(&self.expand(a, bits), &self.expand(b, bits)),
            (Op::Extract(0), &[a]) => Some(self.expand(a, bits)),
            (Op::SignExtend, &[a]) if g.width(a) >= bits => Some(self.expand(a, bits)),
            _ => None,
        }
    }
}
