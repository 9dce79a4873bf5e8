//! Finds the operators that can move above a shuffle.

use crate::constants::is_literal;
use crate::editor::{Editor, Use};
use crate::effects::is_total;
use crate::planted::Bug;
use crate::select_into_op::is_commutative;
use lockstep_ir::{BinaryOp, InstId, Op, Value};

/// The most anchors that an operator is moved across.
const MOST_ANCHORS: usize = 8;

/// An operator and its way to the shuffle. Each use is the operand by which the chain enters an instruction.
pub struct Candidate {
    pub anchors: Vec<Use>,
    pub moved: Use,
}

/// What the members of a group have in common, besides the value that they shuffle.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    op: BinaryOp,
    constant: Value,
    constant_is_left: bool,
    /// The anchors' other operands. Constants are left out, since the operator folds into them.
    variables: Vec<Value>,
}

impl Candidate {
    /// The use of the shuffle.
    pub fn start(&self) -> Use {
        self.anchors.first().copied().unwrap_or(self.moved)
    }

    /// Each anchor's operand that is not the chain.
    pub fn others(&self) -> impl Iterator<Item = Use> {
        self.anchors.iter().map(|&at| other(at))
    }

    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.anchors.iter().chain([&self.moved]).map(|at| at.user)
    }
}

fn other(at: Use) -> Use {
    Use { index: 1 - at.index, ..at }
}

/// The candidates on the chain that begins with this use of a shuffle.
pub fn candidates(editor: &Editor, start: Use) -> Vec<(Key, Candidate)> {
    let links: Vec<_> = std::iter::successors(Some(start), |at| editor.only_use(at.user))
        .map_while(|at| if let Op::Binary(op) = editor[at.user].op { Some((at, op)) } else { None })
        .take_while(|&(at, _)| editor.operand(at) != editor.operand(other(at)))
        .take(MOST_ANCHORS + 1)
        .collect();
    let candidate = |(position, &(moved, op)): (usize, &(Use, BinaryOp))| {
        let constant = editor.operand(other(moved));
        let constant_is_left = moved.index == 1 && !is_commutative(op);
        let anchors = &links[..position];
        let can_move = constant.as_const().is_some_and(is_literal)
            && is_total(op, &editor[moved.user].operands[1])
            && anchors.iter().all(|&(_, anchor)| !constant_is_left && distributes(op, anchor));
        can_move.then(|| {
            let candidate = Candidate { anchors: anchors.iter().map(|&(at, _)| at).collect(), moved };
            let others = candidate.others().map(|at| editor.operand(at));
            let variables = others.filter(|value| value.as_const().is_none()).cloned().collect();
            (Key { op, constant: constant.clone(), constant_is_left, variables }, candidate)
        })
    };
    let mut found: Vec<(Key, Candidate)> = Vec::new();
    for (key, candidate) in links.iter().enumerate().filter_map(candidate) {
        // A chain can be in a group only once.
        if found.iter().all(|(earlier, _)| *earlier != key) {
            found.push((key, candidate));
        }
    }
    found
}

/// Whether `(x anchor y) op C` equals `(x op C) anchor (y op C)` for every `C`.
fn distributes(op: BinaryOp, anchor: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!((op, anchor), (Mul | Shl, Add | Sub) | (Shl | LShr | AShr | And, And | Or | Xor) | (Or, And | Or))
        || Bug::ShiftCrossesAnyAnchor.is_planted() && matches!(op, Shl | LShr | AShr)
}
