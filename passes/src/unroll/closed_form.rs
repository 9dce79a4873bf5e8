//! Routes each use of a loop's values after the loop through phis, so that copies of the loop need only add entries.
//!
//! Phis are needed only in gates: the blocks outside the loop whose immediate dominator is inside. Any other block
//! sees what the gate above it in the dominator tree sees.

use crate::editor::{Editor, Flow};
use lockstep_ir::analysis::LoopId;
use lockstep_ir::{Inst, InstId};
use rustc_hash::FxHashMap;

pub fn close(editor: &mut Editor, flow: &Flow, id: LoopId) {
    let values: Vec<_> = flow.loops.blocks(id).into_iter().flat_map(|block| editor.insts(block)).collect();
    values.into_iter().for_each(|value| close_value(editor, flow, id, value));
}

fn close_value(editor: &mut Editor, flow: &Flow, id: LoopId, value: InstId) {
    let mut phis = FxHashMap::default();
    let mut pending = editor.uses(value);
    while let Some(at) = pending.pop() {
        let block = editor.block_of_use(at);
        if flow.loops.contains(id, block) {
            continue;
        }
        let gate = flow.gate(id, block);
        let phi = *phis.entry(gate).or_insert_with(|| {
            let entries = flow.cfg.predecessors(gate).iter().map(|&from| (value.into(), from));
            let phi = Inst { name: editor[value].name.clone(), ..Inst::phi(editor[value].ty.clone(), entries) };
            let phi = editor.add_phi(gate, phi);
            pending.extend(editor.operand_uses(phi));
            phi
        });
        editor.set_operand(at, phi.into());
    }
}
