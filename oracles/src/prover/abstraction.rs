//! Hides multipliers, dividers and float arithmetic from the solver.
//!
//! Most lemmas that contain them hold only because equal operands give equal results, and a SAT solver can take
//! minutes to see that through two copies of a circuit.

use crate::term::float::Format;
use crate::term::{Graph, Node, Op, TRUE, Term};
use rustc_hash::FxHashMap;

/// An operation, with the copies of its operands and of its result.
type Hidden = (Node, Vec<Term>, Term);

/// A formula whose truth implies the goal's: each heavy operation is a free variable, except that it repeats an earlier
/// one on equal operands and obeys a few laws.
pub fn without_heavy_operations(g: &Graph, goal: Term, cone: &[Term]) -> Term {
    let mut copies: FxHashMap<Term, Term> = FxHashMap::default();
    let mut earlier: Vec<Hidden> = Vec::new();
    for &term in cone {
        let node = g.node(term);
        let operands: Vec<Term> =
            node.operands().iter().map(|operand| copies.get(operand).copied().unwrap_or(*operand)).collect();
        if node.is_heavy() {
            let alike = earlier.iter().rev().filter(|(other, theirs, _)| {
                (other.op, other.width, g.width(theirs[0])) == (node.op, node.width, g.width(operands[0]))
            });
            let free = alike.fold(g.variable(node.width), |rest, other| repeated(g, &operands, other, rest));
            let result = with_identities(g, &node, &operands, free);
            copies.insert(term, result);
            earlier.push((node, operands, result));
        } else if operands != node.operands() {
            copies.insert(term, g.rebuild(node, &operands));
        }
    }
    g.implies(
        g.and(product_facts(g, &earlier), division_facts(g, &earlier)),
        copies.get(&goal).copied().unwrap_or(goal),
    )
}

/// What passes know of a product of non-negative numbers without signed overflow: it is no negative number, and has no
/// unsigned overflow.
fn product_facts(g: &Graph, hidden: &[Hidden]) -> Term {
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

/// Neither part of an unsigned division exceeds the dividend, the remainder is below the divisor, and divisions of any
/// width and signedness agree on the same numbers.
fn division_facts(g: &Graph, hidden: &[Hidden]) -> Term {
    let divisions = hidden.iter().filter(|entry| matches!(entry.0.op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem));
    let divisions: Vec<&Hidden> = divisions.collect();
    let is_signed = |node: &Node| matches!(node.op, Op::SDiv | Op::SRem);
    let is_quotient = |node: &Node| matches!(node.op, Op::UDiv | Op::SDiv);
    let is_exact = |(node, operands, _): &Hidden| {
        let overflows = g.and(g.eq(operands[0], g.sign_mask(node.width)), g.eq(operands[1], g.ones(node.width)));
        g.not(g.or(g.is_zero(operands[1]), g.and(g.bool(is_signed(node)), overflows)))
    };
    let mut facts = Vec::new();
    for (index, &ours @ (node, operands, result)) in divisions.iter().enumerate() {
        if !is_signed(node) {
            let is_below = if is_quotient(node) { TRUE } else { g.ult(*result, operands[1]) };
            facts.push(g.implies(is_exact(ours), g.and(g.ule(*result, operands[0]), is_below)));
        }
        let is_other_form = |(other, ..): &&&Hidden| {
            is_quotient(other) == is_quotient(node) && (other.op, other.width) != (node.op, node.width)
        };
        for &theirs @ (other, their_operands, their_result) in divisions[..index].iter().filter(is_other_form) {
            let width = node.width.max(other.width) + 1;
            let number =
                |node, term| if is_signed(node) { g.resize_signed(term, width) } else { g.resize(term, width) };
            let same = |a, b| g.eq(number(node, a), number(other, b));
            let same_operands = g.and(same(operands[0], their_operands[0]), same(operands[1], their_operands[1]));
            facts.push(
                g.implies(g.all([same_operands, is_exact(ours), is_exact(theirs)]), same(*result, *their_result)),
            );
        }
    }
    g.all(facts)
}

/// The result where an earlier operation of the same kind decides it, and `rest` elsewhere.
fn repeated(g: &Graph, ours: &[Term], (node, theirs, result): &Hidden, rest: Term) -> Term {
    let rest = match node.op {
        // Negating both operands negates a sum, unless it is zero.
        Op::FAdd(format) => {
            let negated = same_operands(g, node.op, ours, &[g.fneg(theirs[0]), g.fneg(theirs[1])]);
            let sign = g.ite(g.is_float_zero(format, *result), g.sign(rest), g.not(g.sign(*result)));
            g.ite(negated, g.with_sign(*result, sign), rest)
        }
        _ => rest,
    };
    g.ite(same_operands(g, node.op, ours, theirs), *result, rest)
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
        Op::FMul(format) | Op::FDiv(format) => Some(g.float(format, 1.0)),
        _ => None,
    };
    let sides = identity
        .into_iter()
        .flat_map(|identity| [(identity, 1), (identity, 0)])
        .take(1 + usize::from(commutes(node.op)));
    let result =
        sides.fold(free, |rest, (identity, side)| g.ite(g.eq(operands[side], identity), operands[1 - side], rest));
    let result = match (node.op, operands) {
        (Op::URem, &[a, b]) => g.ite(g.ult(a, b), a, result),
        (Op::UDiv, &[a, b]) => g.ite(g.ult(a, b), g.zero(node.width), result),
        (Op::FAdd(format), &[a, b]) => {
            let [a_is_zero, b_is_zero] = [a, b].map(|operand| g.is_float_zero(format, operand));
            g.ite(a_is_zero, g.ite(b_is_zero, g.and(a, b), b), g.ite(b_is_zero, a, result))
        }
        _ => result,
    };
    let (Some(from), Some(to)) = (
        operand_format(node.op),
        if let Op::Convert { to, .. } = node.op { Some(to) } else { operand_format(node.op) },
    ) else {
        return result;
    };
    let nan = g.int(to.width(), to.nan());
    g.ite(g.any(operands.iter().map(|&operand| g.is_nan(from, operand)).chain([g.is_nan(to, result)])), nan, result)
}
