//! Merges shuffles with equal operands into one at their common dominator.
//!
//! That only adds lanes to each shuffle's group, which turns poison reads into values, unless the dominator lies in a
//! loop that lanes leave at different times before they reach the shuffle. The lane that is read may then be gone.

use super::{find_shuffles, group_by};
use crate::editor::{Editor, Flow};
use lockstep_ir::analysis::Uniformity;
use lockstep_ir::{BlockId, InstId, Op, Value};

pub fn run(editor: &mut Editor, flow: &Flow) {
    let module = editor.module;
    let uniformity = Uniformity::new(module, editor.function(), &flow.cfg, &flow.loops);
    let covers = |above: BlockId, below: BlockId| {
        above == below
            || flow.loops.is_reducible()
                && flow.loops.left_between(above, below).all(|id| uniformity.is_uniform_loop(id))
    };
    // A merge can make the shuffles of its results equal, so those of one depth are merged before the next.
    for layer in layers(editor) {
        for mut equal in group_by(layer.into_iter().map(|id| (editor[id].operands.clone(), id))) {
            equal.sort_by_key(|&id| flow.dominators.pre_order(editor.block_of(id)));
            let mut rest = &equal[..];
            while let Some(&first) = rest.first() {
                let mut top = editor.block_of(first);
                let joins = |&&id: &&InstId| {
                    let common = flow.dominators.common(top, editor.block_of(id));
                    let is_safe = covers(common, top) && covers(common, editor.block_of(id));
                    top = if is_safe { common } else { top };
                    is_safe
                };
                let cluster;
                (cluster, rest) = rest.split_at(rest.iter().take_while(joins).count());
                merge(editor, flow, top, cluster);
            }
        }
    }
}

/// The shuffles, by how many shuffles in a row lead to their operands.
fn layers(editor: &mut Editor) -> Vec<Vec<InstId>> {
    let mut depths = lockstep_ir::SecondaryMap::<InstId, usize>::new();
    let shuffles = find_shuffles(editor);
    for &id in &shuffles {
        depths[id] = 1 + editor[id].args().iter().filter_map(Value::as_inst).map(|arg| depths[arg]).max().unwrap_or(0);
    }
    group_by(shuffles.into_iter().map(|id| (depths[id], id)))
}

fn merge(editor: &mut Editor, flow: &Flow, top: BlockId, shuffles: &[InstId]) {
    let in_top = shuffles.iter().copied().filter(|&id| editor.block_of(id) == top);
    let kept = in_top.min_by_key(|&id| editor.rank(id)).unwrap_or_else(|| {
        let place = place_above(editor, flow, shuffles.iter().copied(), editor[shuffles[0]].args());
        editor.move_before(shuffles[0], place);
        shuffles[0]
    });
    for &id in shuffles.iter().filter(|&&id| id != kept) {
        editor.replace(id, kept.into());
        editor.fire("merge");
    }
}

/// A place that dominates all of `users` and follows `operands`, which must dominate them too.
///
/// It is the first user if all share a block, and else as early in their common dominator as the operands allow.
pub fn place_above(
    editor: &Editor,
    flow: &Flow,
    users: impl Iterator<Item = InstId> + Clone,
    operands: &[Value],
) -> InstId {
    let blocks = users.clone().map(|id| editor.block_of(id));
    let top = blocks.reduce(|a, b| flow.dominators.common(a, b)).expect("a group has members");
    let in_top = |&id: &InstId| editor.block_of(id) == top && editor[id].op != Op::Phi;
    let first_user = users.clone().min_by_key(|&id| editor.rank(id));
    first_user.filter(|_| users.clone().all(|id| in_top(&id))).unwrap_or_else(|| {
        let last_operand = operands.iter().filter_map(Value::as_inst).filter(in_top).max_by_key(|&id| editor.rank(id));
        last_operand.map_or_else(|| editor.first_after_phis(top), |id| editor.next(id))
    })
}
