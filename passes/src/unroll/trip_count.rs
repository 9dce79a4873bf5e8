//! Bounds a loop's trip count by running it on ranges.
//!
//! Each iteration gives the header's phis a range, and tries the exits that every iteration passes. An exit that is
//! sure to be taken ends the count. One that may be taken narrows the ranges for the lanes that stay.

use crate::editor::{Editor, Flow};
use crate::range::{Range, negated, swapped};
use lockstep_ir::analysis::LoopId;
use lockstep_ir::{Attr, BinaryOp, BlockId, InstId, Op, Type, Value};
use rustc_hash::FxHashMap;

/// How many instructions back a value's range is followed.
const DEPTH: u32 = 6;
/// How many blocks before a loop are searched for conditions that guard it.
const GUARDS: usize = 4;

pub struct TripCount {
    /// The block whose exit is taken in the last iteration at the latest.
    pub exiting: BlockId,
    /// Which successor of that block is the exit.
    pub exit: usize,
    /// For each iteration but the last, whether that exit is sure not to be taken.
    pub stays: Vec<bool>,
}

/// None unless the header is sure to run fewer than `below` times.
pub fn trip_count(editor: &Editor, flow: &Flow, id: LoopId, below: u32) -> Option<TripCount> {
    let header = flow.loops[id].header;
    let exits = certain_exits(editor, flow, id);
    let mut known = Known { editor, ranges: FxHashMap::default() };
    known.assume_guards(flow, id);
    let mut stays = vec![Vec::new(); exits.len()];
    for iteration in 1..below {
        let next: Vec<_> = (editor.phis(header).into_iter())
            .filter_map(|phi| {
                let entries = editor[phi].operands.iter().zip(&editor[phi].blocks);
                let arriving = entries.filter(|&(_, &from)| flow.loops.contains(id, from) == (iteration > 1));
                let range = arriving.map(|(value, _)| known.range(value, DEPTH)).reduce(|a, b| Some(a?.hull(b?)))??;
                Some((phi.into(), range))
            })
            .collect();
        known
            .ranges
            .retain(|value, _| value.as_inst().is_none_or(|inst| !flow.loops.contains(id, editor.block_of(inst))));
        known.ranges.extend(next);
        for (&(exiting, exit), stays) in exits.iter().zip(&mut stays) {
            let condition = &editor[editor.terminator(exiting)].operands[0];
            let outcome = known.range(condition, DEPTH)?.only().map(|holds| (holds == 1) == (exit == 0));
            if outcome == Some(true) {
                return Some(TripCount { exiting, exit, stays: std::mem::take(stays) });
            }
            stays.push(outcome.is_some());
            known.assume(condition, exit == 1, DEPTH);
        }
    }
    None
}

/// The two-way branches out of the loop that lie on every path round it, in order, each with its side that leaves.
fn certain_exits(editor: &Editor, flow: &Flow, id: LoopId) -> Vec<(BlockId, usize)> {
    let last = flow.loops[id].latches.iter().copied().reduce(|a, b| flow.dominators.common(a, b));
    let mut exits: Vec<_> = std::iter::successors(last, |&block| flow.dominators.immediate(block))
        .take_while(|&block| flow.loops.contains(id, block))
        .filter(|&block| flow.loops.innermost(block) == Some(id) && editor[editor.terminator(block)].op == Op::Br)
        .filter_map(|block| {
            Some((block, editor.successors(block).iter().position(|&to| !flow.loops.contains(id, to))?))
        })
        .collect();
    exits.reverse();
    exits
}

struct Known<'a> {
    editor: &'a Editor<'a>,
    ranges: FxHashMap<Value, Range>,
}

impl Known<'_> {
    /// None if the value is no integer that ranges cover.
    fn range(&self, value: &Value, depth: u32) -> Option<Range> {
        let any = Range::full(&self.editor.type_of(value))?;
        let derived = || match value {
            Value::Inst(id) => self.result(*id, depth.checked_sub(1)?),
            Value::Param(index) => {
                self.editor.header().params[*index as usize].attrs.iter().find_map(|attr| match attr {
                    Attr::Range { low, high, .. } => {
                        Some(any.between(low.try_into().ok()?, u64::try_from(high).ok()?.wrapping_sub(1)))
                    }
                    _ => None,
                })
            }
            _ => Range::of_literal(value),
        };
        Some(self.ranges.get(value).copied().or_else(derived).unwrap_or(any))
    }

    fn result(&self, id: InstId, depth: u32) -> Option<Range> {
        let inst = &self.editor[id];
        let operands = match inst.op {
            Op::Phi => return None,
            Op::Call(_) => inst.intrinsic().map(|_| inst.args())?,
            _ => &inst.operands,
        };
        Range::of_result(inst, &operands.iter().map(|operand| self.range(operand, depth)).collect::<Option<Vec<_>>>()?)
    }

    fn assume_guards(&mut self, flow: &Flow, id: LoopId) {
        let mut block = flow.loops[id].header;
        for _ in 0..GUARDS {
            let mut entering =
                flow.cfg.predecessors(block).iter().filter(|&&from| !flow.dominators.dominates(block, from));
            let (Some(&from), None) = (entering.next(), entering.next()) else { return };
            let branch = &self.editor[self.editor.terminator(from)];
            if let (Op::Br, [condition]) = (&branch.op, &branch.operands[..]) {
                self.assume(condition, branch.blocks[0] == block, DEPTH);
            }
            block = from;
        }
    }

    /// Narrows ranges by the outcome of a branch on `condition`.
    fn assume(&mut self, condition: &Value, holds: bool, depth: u32) -> Option<()> {
        let (_, inst) = self.editor.definition(condition).filter(|(_, inst)| inst.ty == Type::BOOL)?;
        match (&inst.op, holds) {
            (Op::ICmp(predicate), _) => {
                let predicate = if holds { *predicate } else { negated(*predicate) };
                for (index, predicate) in [predicate, swapped(predicate)].into_iter().enumerate() {
                    let (value, other) = (&inst.operands[index], &inst.operands[1 - index]);
                    let narrowed = self.range(value, DEPTH)?.given(predicate, self.range(other, DEPTH)?)?;
                    if value.as_const().is_none() {
                        self.ranges.insert(value.clone(), narrowed);
                    }
                }
            }
            (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                for operand in &inst.operands {
                    self.assume(operand, holds, depth.checked_sub(1)?);
                }
            }
            _ => {}
        }
        Some(())
    }
}
