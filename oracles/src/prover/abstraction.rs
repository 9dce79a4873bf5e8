//! Hides multipliers, dividers and float arithmetic from the solver.
//!
//! Most lemmas that contain them hold only because equal operands give equal results, and a SAT solver can take
//! minutes to see that through two copies of a circuit.

use crate::term::float::Format;
use crate::term::{Graph, Node, Op, Term};
use rustc_hash::FxHashMap;

/// A formula whose truth implies the goal's: each heavy operation is a free variable, except that it repeats an earlier
/// one on equal operands and obeys its identity element.
pub fn without_heavy_operations(g: &Graph, goal: Term, cone: &[Term]) -> Term {
    let mut copies: FxHashMap<Term, Term> = FxHashMap::default();
    let mut earlier: Vec<(Node, Vec<Term>, Term)> = Vec::new();
    for &term in cone {
        let node = g.node(term);
        let operands: Vec<Term> =
            node.operands().iter().map(|operand| copies.get(operand).copied().unwrap_or(*operand)).collect();
        if node.is_heavy() {
            let alike = earlier.iter().rev().filter(|(other, theirs, _)| {
                (other.op, other.width, g.width(theirs[0])) == (node.op, node.width, g.width(operands[0]))
            });
            let free = alike.fold(g.variable(node.width), |rest, (_, theirs, result)| {
                g.ite(same_operands(g, node.op, &operands, theirs), *result, rest)
            });
            let result = with_identities(g, &node, &operands, free);
            copies.insert(term, result);
            earlier.push((node, operands, result));
        } else if operands != node.operands() {
            copies.insert(term, g.rebuild(node, &operands));
        }
    }
    g.implies(product_facts(g, &earlier), copies.get(&goal).copied().unwrap_or(goal))
}

/// What passes know of a product of non-negative numbers without signed overflow: it is no negative number, and has no
/// unsigned overflow.
fn product_facts(g: &Graph, hidden: &[(Node, Vec<Term>, Term)]) -> Term {
    let mut facts = Vec::new();
    for (_, operands, overflows) in hidden.iter().filter(|entry| entry.0.op == Op::SMulOverflows) {
        let is_plain = g.not(g.any([*overflows, g.sign(operands[0]), g.sign(operands[1])]));
        let related = hidden
            .iter()
            .filter(|(node, theirs, _)| matches!(node.op, Op::Mul | Op::UMulOverflows) && theirs == operands);
        facts.extend(related.map(|(.., result)| g.implies(is_plain, g.not(g.sign(*result)))));
    }
    g.all(facts)
}

fn operand_format(op: Op) -> Option<Format> {
    match op {
        Op::FAdd(format)
        | Op::FMul(format)
        | Op::FDiv(format)
        | Op::FRem(format)
        | Op::Fma(format)
        | Op::Sqrt(format) => Some(format),
        Op::Round(format, _) | Op::Convert { from: format, .. } => Some(format),
        _ => None,
    }
}

fn commutes(op: Op) -> bool {
    matches!(op, Op::Mul | Op::UMulOverflows | Op::SMulOverflows | Op::FAdd(_) | Op::FMul(_) | Op::Fma(_))
}

fn same_operands(g: &Graph, op: Op, ours: &[Term], theirs: &[Term]) -> Term {
    let same = |a: Term, b: Term| match operand_format(op) {
        Some(format) => g.or(g.eq(a, b), g.and(g.is_nan(format, a), g.is_nan(format, b))),
        None => g.eq(a, b),
    };
    let in_order = |order: [usize; 3]| g.all(ours.iter().zip(order).map(|(&own, other)| same(own, theirs[other])));
    if commutes(op) { g.or(in_order([0, 1, 2]), in_order([1, 0, 2])) } else { in_order([0, 1, 2]) }
}

fn with_identities(g: &Graph, node: &Node, operands: &[Term], free: Term) -> Term {
    let identity = match node.op {
        Op::Mul | Op::UDiv => Some(g.int(node.width, 1)),
        Op::FAdd(format) => Some(g.float(format, -0.0)),
        Op::FMul(format) | Op::FDiv(format) => Some(g.float(format, 1.0)),
        _ => None,
    };
    let sides = identity
        .into_iter()
        .flat_map(|identity| [(identity, 1), (identity, 0)])
        .take(1 + usize::from(commutes(node.op)));
    let result =
        sides.fold(free, |rest, (identity, side)| g.ite(g.eq(operands[side], identity), operands[1 - side], rest));
    let (Some(from), Some(to)) = (
        operand_format(node.op),
        if let Op::Convert { to, .. } = node.op { Some(to) } else { operand_format(node.op) },
    ) else {
        return result;
    };
    let nan = g.int(to.width(), to.nan());
    g.ite(g.any(operands.iter().map(|&operand| g.is_nan(from, operand)).chain([g.is_nan(to, result)])), nan, result)
}
