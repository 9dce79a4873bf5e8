//! Moves an instruction whose uses all follow its loop to the first blocks after the loop that lead to them.

use super::{Facts, mobility};
use crate::editor::{Editor, Use};
use lockstep_ir::analysis::LoopId;
use lockstep_ir::{BlockId, InstId, Op, SecondaryMap};
use std::collections::BTreeMap;

pub fn run(editor: &mut Editor, facts: &Facts) {
    let mut own_blocks = SecondaryMap::<LoopId, Vec<BlockId>>::new();
    for &block in facts.flow.cfg.reverse_post_order().iter().rev() {
        facts.flow.loops.innermost(block).into_iter().for_each(|id| own_blocks[id].push(block));
    }
    // Inner loops and users go first, so that whole expressions sink, and through several loops.
    for (id, _) in facts.flow.loops.iter().rev() {
        for &block in &own_blocks[id] {
            for inst in editor.insts(block).collect::<Vec<_>>().into_iter().rev() {
                if let Some(uses) = destinations(editor, facts, id, inst) {
                    sink(editor, inst, uses);
                }
            }
        }
    }
}

/// The uses of an instruction that can sink, by the block in which each needs it.
fn destinations(editor: &Editor, facts: &Facts, id: LoopId, inst: InstId) -> Option<BTreeMap<BlockId, Vec<Use>>> {
    let flow = &facts.flow;
    let mut uses = BTreeMap::<_, Vec<_>>::new();
    for at in editor.uses(inst) {
        let block = if only_forwards(editor, at) { editor.block_of(at.user) } else { editor.block_of_use(at) };
        if flow.loops.contains(id, block) {
            return None;
        }
        uses.entry(flow.gate(id, block)).or_default().push(at);
    }
    let mobility = mobility(editor.module, &editor[inst]).filter(|mobility| !mobility.reads_memory)?;
    // Two copies could both run, and must then agree.
    let may_choose = matches!(editor[inst].op, Op::Freeze | Op::Call(_))
        || editor[inst].operands.iter().any(|operand| editor.type_of(operand).float_kind().is_some());
    let suits = |&gate: &BlockId| {
        let only_from_loop = || flow.cfg.predecessors(gate).iter().all(|&from| flow.loops.contains(id, from));
        let same_level = flow.loops.innermost(gate) == flow.loops[id].parent;
        flow.loops.headed_by(gate).is_none()
            && (!mobility.is_convergent
                || same_level && only_from_loop() && facts.keeps_lanes(id, editor.block_of(inst)))
    };
    ((uses.len() == 1 || uses.len() > 1 && !may_choose) && uses.keys().all(suits)).then_some(uses)
}

/// Whether the use is by a phi of nothing else, which the value itself can replace.
fn only_forwards(editor: &Editor, at: Use) -> bool {
    let user = &editor[at.user];
    user.op == Op::Phi && user.operands.iter().all(|operand| operand == editor.operand(at))
}

fn sink(editor: &mut Editor, inst: InstId, uses: BTreeMap<BlockId, Vec<Use>>) {
    let is_convergent = crate::effects::is_convergent(editor.module, &editor[inst]);
    for (gate, uses) in uses {
        let copy = lockstep_ir::Inst { debug_records: Default::default(), ..editor[inst].clone() };
        let copy = editor.insert(editor.first_after_phis(gate), copy);
        for at in uses {
            if !editor.is_present(at.user) {
                continue;
            } else if only_forwards(editor, at) {
                editor.replace(at.user, copy.into());
            } else {
                editor.set_operand(at, copy.into());
            }
        }
    }
    editor.erase(inst);
    editor.fire(if is_convergent { "sink-convergent" } else { "sink" });
}
