//! Unrolls loops fully, by an exact trip count or by an upper bound on it.
//!
//! No remainder loop is ever made: lanes that share an iteration would run different copies of it, and so be split at
//! convergent calls. In a full unrolling they share a copy, and the exit blocks stay single, so all groups are kept.

mod closed_form;
#[cfg(test)]
mod planted_remainder;
mod trip_count;

use crate::editor::{Editor, Flow, Use};
use crate::effects::has_convergent_calls;
use crate::template::{Stamp, Template};
use lockstep_ir::analysis::LoopId;
use lockstep_ir::{Metadata, SecondaryMap, Type};
use trip_count::{TripCount, trip_count};

/// Loops that may run this often stay, unless the pipeline says otherwise.
pub const DEFAULT_BELOW: u32 = 16;
/// The most instructions that one loop may become.
const LARGEST_RESULT: usize = 20_000;
/// Each round takes the innermost loops that qualify, so this is the deepest nest that is unrolled whole.
const ROUNDS: usize = 8;

pub fn run(editor: &mut Editor, below: u32) {
    editor.remove_unreachable();
    #[cfg(test)]
    planted_remainder::run(editor);
    for _ in 0..ROUNDS {
        let flow = editor.flow();
        let chosen = choose(editor, &flow, below);
        if chosen.is_empty() {
            break;
        }
        // A loop can add phis and phi entries to a later loop's header, but never to an earlier one.
        chosen.iter().for_each(|(id, _)| closed_form::close(editor, &flow, *id));
        let exit_entries = exit_entries(editor, &flow);
        for (id, trips) in &chosen {
            unroll(editor, &flow, *id, trips, &exit_entries[*id]);
            editor.fire(if trips.stays.iter().all(|&stays| stays) { "exact" } else { "upper-bound" });
        }
        crate::cleanup::run(editor);
    }
}

/// Loops that do not overlap, in reverse post-order.
fn choose(editor: &mut Editor, flow: &Flow, below: u32) -> Vec<(LoopId, TripCount)> {
    let module = editor.module;
    let is_convergent = has_convergent_calls(module, editor.function());
    if is_convergent && !flow.loops.is_reducible() {
        return Vec::new();
    }
    let mut sizes = SecondaryMap::<LoopId, usize>::new();
    for &block in flow.cfg.reverse_post_order() {
        if let Some(id) = flow.loops.innermost(block) {
            sizes[id] += editor.insts(block).count();
        }
    }
    let mut holds_chosen = SecondaryMap::<LoopId, bool>::new();
    let mut chosen = Vec::new();
    for (id, candidate) in flow.loops.iter().rev() {
        // If the one sure way out skips the parent too, the last copy is no longer in the parent, and lanes from
        // different iterations of the parent would meet in it.
        let keeps_groups = |trips: &TripCount| {
            let exit = editor.successors(trips.exiting)[trips.exit];
            !is_convergent || candidate.parent.is_none_or(|parent| flow.loops.contains(parent, exit))
        };
        let below = below.min((LARGEST_RESULT / sizes[id] + 1) as u32);
        if !holds_chosen[id]
            && below > 1
            && let Some(trips) = trip_count(editor, flow, id, below).filter(keeps_groups)
            && can_copy(editor, flow, id)
        {
            chosen.push((id, trips));
            holds_chosen[id] = true;
        }
        if let Some(parent) = candidate.parent {
            sizes[parent] += sizes[id];
            holds_chosen[parent] |= holds_chosen[id];
        }
    }
    chosen.reverse();
    chosen
}

fn can_copy(editor: &Editor, flow: &Flow, id: LoopId) -> bool {
    let module = editor.module;
    let forbids_unrolling = |hint: &Metadata| {
        let name = module.node(hint).and_then(|hint| hint.operands.first());
        matches!(name, Some(Metadata::String(name)) if name.as_str() == "llvm.loop.unroll.disable")
    };
    let mut hints = (flow.loops[id].latches.iter())
        .filter_map(|&latch| module.node(editor[editor.terminator(latch)].attachment("llvm.loop")?))
        .flat_map(|node| &node.operands);
    !hints.any(forbids_unrolling)
        && flow.loops.blocks(id).into_iter().flat_map(|block| editor.insts(block)).all(|inst| {
            // No phi can carry a token out of the copies.
            let escapes = || editor.uses(inst).iter().any(|at| !flow.loops.contains(id, editor.block_of(at.user)));
            !(module.call_has(&editor[inst], "noduplicate") || editor[inst].ty == Type::Token && escapes())
        })
}

/// For each loop, the phi entries on the edges that leave it.
fn exit_entries(editor: &Editor, flow: &Flow) -> SecondaryMap<LoopId, Vec<Use>> {
    let mut entries = SecondaryMap::<LoopId, Vec<Use>>::new();
    for &block in flow.cfg.reverse_post_order() {
        for at in editor.phis(block).into_iter().flat_map(|phi| editor.operand_uses(phi)) {
            flow.loops.left_between(editor.block_of_use(at), block).for_each(|left| entries[left].push(at));
        }
    }
    entries
}

/// The loop itself becomes the first iteration. Phi entries for the edges that go are left for the clean-up.
fn unroll(editor: &mut Editor, flow: &Flow, id: LoopId, trips: &TripCount, exit_entries: &[Use]) {
    let (header, blocks) = (flow.loops[id].header, flow.loops.blocks(id));
    for &latch in &flow.loops[id].latches {
        editor.update(editor.terminator(latch), |branch| branch.metadata.retain(|hint| hint.kind != "llvm.loop"));
    }
    let template = Template::of_blocks(editor, &blocks);
    let carried: Vec<_> = (editor.phis(header).into_iter())
        .flat_map(|phi| editor.operand_uses(phi))
        .filter(|&at| flow.loops.contains(id, editor.block_of_use(at)))
        .collect();
    let mut last_block = blocks[blocks.len() - 1];
    let mut previous = Stamp::default();
    for &stays in &trips.stays {
        let copy = template.stamp(editor, &mut last_block, None);
        editor
            .phis(copy.block(header))
            .into_iter()
            .for_each(|phi| editor.update(phi, |phi| phi.retain_incoming(|_| false)));
        for &at in &carried {
            let (value, from) = (previous.value(editor.operand(at)), previous.block(editor.block_of_use(at)));
            editor.add_incoming(copy.inst(at.user), value, from);
        }
        for &at in exit_entries {
            editor.add_incoming(at.user, copy.value(editor.operand(at)), copy.block(editor.block_of_use(at)));
        }
        for &latch in &flow.loops[id].latches {
            editor.redirect(previous.block(latch), previous.block(header), copy.block(header));
        }
        if stays {
            editor.take_side(previous.block(trips.exiting), 1 - trips.exit);
        }
        previous = copy;
    }
    editor.take_side(previous.block(trips.exiting), trips.exit);
}
