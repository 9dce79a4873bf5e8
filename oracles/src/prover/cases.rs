//! Splits a formula on a few bits that decide which of its costly operations matter.
//!
//! A solver must see through every multiplier or adder under a `select` or an unrolled loop. With the condition or the
//! trip count known, most of them fold away or become one term.

use super::polynomials::constant_difference;
use crate::term::{Graph, Node, Op, Term, mask};
use rustc_hash::FxHashMap;

const WIDEST_SLICE: u32 = 5;
const MOST_CANDIDATES: usize = 24;
const LARGEST_FORMULA: usize = 4000;

/// Some adjacent bits of a variable.
#[derive(Clone, Copy, PartialEq)]
pub struct Slice {
    pub variable: Term,
    low: u32,
    pub width: u32,
}

impl Slice {
    /// The slice of at most `most_bits` that leaves the fewest unknown operands of heavy operations, if any removes some.
    pub fn best(g: &Graph, goal: Term, cone: &[Term], most_bits: u32) -> Option<Self> {
        let slice = |&term: &Term| match g.node(term) {
            node if node.width > most_bits.min(WIDEST_SLICE) => None,
            node if node.is_variable() => Some(Self { variable: term, low: 0, width: node.width }),
            node => match (node.op, node.operands()) {
                (Op::Extract(low), &[variable]) if g.node(variable).is_variable() => {
                    Some(Self { variable, low, width: node.width })
                }
                _ => None,
            },
        };
        let weight = |cone: &[Term]| {
            let heavy = cone.iter().map(|&term| g.node(term)).filter(Node::is_heavy);
            heavy.map(|node| node.operands().iter().filter(|&&operand| !g.is_const(operand)).count()).sum::<usize>()
        };
        let weight_left = |slice: Self| {
            let left = |value| weight(&g.cone(&[slice.case(g, cone, goal, value)], |_| true));
            left(0).max(left(mask(slice.width)))
        };
        let candidates = cone.iter().filter(|_| cone.len() <= LARGEST_FORMULA).filter_map(slice).take(MOST_CANDIDATES);
        let (left, best) =
            candidates.map(|slice| (weight_left(slice), slice)).min_by_key(|(left, slice)| (*left, slice.width))?;
        (left < weight(cone)).then_some(best)
    }

    /// The variable with `value` in these bits.
    pub fn set_to(self, g: &Graph, value: u64) -> Term {
        let above = self.low + self.width;
        let part = |low: u32, width: u32| (width > 0).then(|| g.extract(self.variable, low, width));
        let parts = [part(0, self.low), Some(g.int(self.width, value)), part(above, g.width(self.variable) - above)];
        g.concat_all(parts.into_iter().flatten())
    }

    /// `goal`, whose terms are `cone`, where the slice holds `value`.
    pub fn case(self, g: &Graph, cone: &[Term], goal: Term, value: u64) -> Term {
        let mut copies = FxHashMap::from_iter([(self.variable, self.set_to(g, value))]);
        for &term in cone {
            let node = g.node(term);
            if node.operands().iter().any(|operand| copies.contains_key(operand)) {
                let operands: Vec<_> =
                    node.operands().iter().map(|operand| *copies.get(operand).unwrap_or(operand)).collect();
                let difference =
                    if node.op == Op::Eq { constant_difference(g, operands[0], operands[1]) } else { None };
                copies.insert(
                    term,
                    difference.map_or_else(|| g.rebuild(node, &operands), |difference| g.bool(difference == 0)),
                );
            }
        }
        copies.get(&goal).copied().unwrap_or(goal)
    }
}
