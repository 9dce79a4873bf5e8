//! The largest value that each term can have, as far as its operands show.
//!
//! Passes add `nuw`, `nneg` and the like from the same reasoning, so this makes most of those flags fold away.

use super::bits::mask;
use super::{Graph, Node, Op, Term};

/// `bounds` and `widths` are the operands'. For a term wider than 64 bits the result means nothing.
pub(super) fn upper_bound(node: &Node, bounds: [u64; 3], widths: [u32; 3]) -> u64 {
    let (all, [a, b, c]) = (mask(node.width), bounds);
    let spread = |bound: u64| mask(64 - bound.leading_zeros());
    let bound = match node.op {
        _ if widths[0] > 64 => None,
        Op::Const(value) => Some(value),
        Op::And => Some(a.min(b)),
        Op::Or | Op::Xor => Some(spread(a | b)),
        Op::Add => a.checked_add(b),
        Op::Mul => a.checked_mul(b),
        Op::LShr | Op::URem => Some(a),
        Op::Ite => Some(b.max(c)),
        Op::Extract(low) => Some(a >> low),
        Op::Concat if node.width <= 64 => Some(a << widths[1] | b),
        Op::ClearSign => Some(a.min(all >> 1)),
        _ => None,
    };
    bound.map_or(all, |bound| bound.min(all))
}

impl Graph {
    /// None for a term wider than 64 bits.
    pub(super) fn upper_bound(&self, term: Term) -> Option<u64> {
        let tables = self.tables.borrow();
        (tables.nodes[term.index()].width <= 64).then(|| tables.bounds[term.index()])
    }

    /// Whether all bits from this one up are zero.
    pub(super) fn is_clear_from(&self, term: Term, position: u32) -> bool {
        self.upper_bound(term).is_some_and(|bound| bound <= mask(position))
    }
}
