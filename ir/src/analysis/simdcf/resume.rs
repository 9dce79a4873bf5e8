//! The webs of RM values. Gotos and phis link each web, and it lives in one register, which its join clears.

use super::register::{Held, Register};
use super::{RM_FIELD, SimdFunction};
use crate::lane_ops::SimdOp;
use crate::{InstId, Op, Value};
use rustc_hash::FxHashSet;

/// The position of the RM among the arguments of a goto or join.
const RM_OPERAND: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WebFault {
    pub at: InstId,
    pub problem: WebProblem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WebProblem {
    #[error("takes a resume mask that is neither zero nor a goto's")]
    Foreign,
    #[error("uses a resume mask, but is no goto, join or phi of its web")]
    Leak,
    #[error("makes a resume mask that reaches no join")]
    NoJoin,
    #[error("is the second join of one web of resume masks")]
    SecondJoin,
    #[error("takes a resume mask that is not the latest of its web on every path")]
    Stale,
}

pub fn check_webs(simd: &SimdFunction) -> Result<(), WebFault> {
    let mut seen = FxHashSet::default();
    for (id, _) in simd.insts() {
        if matches!(simd.op(id), Some(SimdOp::Goto | SimdOp::Join)) && seen.insert(id) {
            check_web(simd, id, &mut seen)?;
        }
    }
    Ok(())
}

fn check_web(simd: &SimdFunction, first: InstId, seen: &mut FxHashSet<InstId>) -> Result<(), WebFault> {
    let fault = |at, problem| Err(WebFault { at, problem });
    let (mut writes, mut reads, mut join) = (Vec::new(), Vec::new(), None);
    let mut pending = vec![first];
    while let Some(member) = pending.pop() {
        let is_join = simd.op(member) == Some(SimdOp::Join);
        if is_join && join.replace(member).is_some() {
            return fault(member, WebProblem::SecondJoin);
        }
        writes.push((member, if is_join { Held::Initial } else { Held::From(member) }));
        for (index, value) in inputs(simd, member) {
            let writer = simd.as_phi(value).or_else(|| goto_of(simd, value));
            if writer.is_none() && !simd.is_constant_mask(value, false) {
                return fault(member, WebProblem::Foreign);
            }
            reads.push((member, index, writer.map_or(Held::Initial, Held::From)));
            pending.extend(writer.filter(|&writer| seen.insert(writer)));
        }
        for &(user, index) in outputs(simd, member).into_iter().flat_map(|output| simd.uses(output)) {
            let takes_it = matches!(simd.op(user), Some(SimdOp::Goto | SimdOp::Join)) && index == RM_OPERAND;
            if !takes_it && simd.function.insts[user].op != Op::Phi {
                return fault(user, WebProblem::Leak);
            }
            pending.extend(seen.insert(user).then_some(user));
        }
    }
    if join.is_none() {
        return fault(first, WebProblem::NoJoin);
    }
    let register = Register::new(simd, writes);
    let is_stale =
        |&(user, index, held): &_| simd.point_of_use(user, index).is_some_and(|at| register.before(at) != held);
    reads.into_iter().find(is_stale).map_or(Ok(()), |(user, ..)| fault(user, WebProblem::Stale))
}

/// The goto whose RM this value is.
fn goto_of(simd: &SimdFunction, value: &Value) -> Option<InstId> {
    let (call, field) = simd.field_of(value)?;
    (field == RM_FIELD && simd.op(call) == Some(SimdOp::Goto)).then_some(call)
}

fn inputs<'a>(simd: &SimdFunction<'a>, member: InstId) -> Vec<(usize, &'a Value)> {
    match simd.op(member) {
        Some(_) => vec![(RM_OPERAND, &simd.function.insts[member].operands[RM_OPERAND])],
        None => simd.incoming(member).collect(),
    }
}

fn outputs(simd: &SimdFunction, member: InstId) -> Vec<InstId> {
    let users = simd.uses(member).iter().map(|&(user, _)| user);
    match simd.op(member) {
        Some(_) => users.filter(|&user| goto_of(simd, &user.into()).is_some()).collect(),
        None => vec![member],
    }
}
