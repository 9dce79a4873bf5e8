//! A planted bug: the remainder of a run-time unrolling by two, made without regard to convergent calls.
//!
//! Lanes with an odd bound run one iteration in a copy before the loop. That is right for each lane alone.

use super::{can_copy, closed_form, exit_entries};
use crate::editor::Editor;
use crate::planted::Bug;
use crate::template::Template;
use lockstep_ir::{CastOp, Inst, Op, Type, Value};

pub fn run(editor: &mut Editor) -> Option<()> {
    Bug::LeavesRemainder.is_planted().then_some(())?;
    let flow = editor.flow();
    let (id, header) =
        flow.loops.iter().map(|(id, found)| (id, found.header)).find(|&(id, _)| can_copy(editor, &flow, id))?;
    let (blocks, is_inside) = (flow.loops.blocks(id), |block| flow.loops.contains(id, block));
    let entering: Vec<_> = flow.cfg.predecessors(header).iter().copied().filter(|&from| !is_inside(from)).collect();
    let before = *entering.first().filter(|&&from| entering.len() == 1 && editor.successors(from).len() == 1)?;
    let is_bound = |value: &&Value| {
        let is_invariant =
            value.as_const().is_none() && value.as_inst().is_none_or(|id| !is_inside(editor.block_of(id)));
        is_invariant && matches!(editor.type_of(value), Type::Int(_))
    };
    let insts = blocks.iter().flat_map(|&block| editor.insts(block)).map(|id| &editor[id]);
    let bound =
        insts.filter(|inst| matches!(inst.op, Op::ICmp(_))).flat_map(|inst| &inst.operands).find(is_bound)?.clone();

    closed_form::close(editor, &flow, id);
    let leaving = exit_entries(editor, &flow)[id].clone();
    let copy = Template::of_blocks(editor, &blocks).stamp(editor, &mut before.clone(), None);
    let carried: Vec<_> = editor.phis(header).into_iter().flat_map(|phi| editor.operand_uses(phi)).collect();
    for at in leaving.into_iter().chain(carried) {
        if is_inside(editor.block_of_use(at)) {
            editor.add_incoming(at.user, copy.value(editor.operand(at)), copy.block(editor.block_of_use(at)));
        }
    }
    flow.loops[id].latches.iter().for_each(|&latch| editor.redirect(copy.block(latch), copy.block(header), header));
    let jump = editor.terminator(before);
    let frozen = editor.before(jump).freeze(bound);
    let is_odd = editor.before(jump).cast(CastOp::Trunc, frozen, Type::BOOL);
    editor.update(jump, |jump| *jump = Inst::branch(is_odd, copy.block(header), header));
    editor.remove_unreachable();
    editor.fire("remainder");
    Some(())
}
