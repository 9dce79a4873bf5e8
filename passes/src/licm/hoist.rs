//! Moves each invariant to just before the outermost loop that it can leave.

use super::{Facts, Mobility, mobility};
use crate::editor::Editor;
use crate::effects::is_speculatable;
use lockstep_ir::analysis::LoopId;
use lockstep_ir::lane_ops::{LaneOp, SourceLane};
use lockstep_ir::{BlockId, Inst, InstId, Module, Name, Value};
use rustc_hash::FxHashMap;

/// The most loops that an instruction leaves in one run, which keeps the time linear in a deep nest.
const LEVELS: usize = 64;

pub fn run(editor: &mut Editor, facts: &Facts) {
    // The analyses know no new block, so all is planned before anything moves.
    let mut leaves = FxHashMap::default();
    let mut plan = Vec::new();
    for inst in facts.flow.cfg.reverse_post_order().iter().flat_map(|&block| editor.insts(block)) {
        if let Some((outermost, rule)) = outermost_left(editor, facts, &leaves, inst) {
            leaves.insert(inst, outermost);
            plan.push((inst, outermost, rule));
        }
    }
    let mut preheaders = FxHashMap::default();
    for (inst, id, rule) in plan {
        let preheader = *preheaders.entry(id).or_insert_with(|| preheader(editor, facts, id));
        editor.move_before(inst, editor.terminator(preheader));
        editor.fire(rule);
    }
}

/// The last loop that an instruction can leave, and the rule under which it does.
fn outermost_left(
    editor: &Editor,
    facts: &Facts,
    leaves: &FxHashMap<InstId, LoopId>,
    id: InstId,
) -> Option<(LoopId, &'static str)> {
    let (loops, inst) = (&facts.flow.loops, &editor[id]);
    let mut block = editor.block_of(id);
    let innermost = loops.innermost(block)?;
    let Mobility { reads_memory, is_convergent } = mobility(editor.module, inst)?;
    let is_speculatable = is_speculatable(editor.module, inst);
    let needs_same_lanes = is_convergent && !(is_speculatable && gains_from_more_lanes(editor.module, inst));

    let mut is_certain = facts.summaries.is_certain(id);
    let mut outermost = None;
    for current in std::iter::successors(Some(innermost), |&inner| loops[inner].parent).take(LEVELS) {
        let varies = |operand: InstId| match leaves.get(&operand) {
            Some(&left) => left != current && loops.contains(current, loops[left].header),
            None => loops.contains(current, editor.block_of(operand)),
        };
        if inst.operands.iter().filter_map(Value::as_inst).any(varies)
            || !(is_speculatable || is_certain)
            || reads_memory && facts.summaries.may_overwrite(editor, current, inst)
            || needs_same_lanes && !facts.keeps_lanes(current, block)
        {
            break;
        }
        (outermost, block) = (Some(current), loops[current].header);
        is_certain &= facts.summaries.is_certain_loop(current);
    }
    let rule = match (is_convergent, needs_same_lanes, reads_memory) {
        (true, true, _) => "hoist-convergent",
        (true, false, _) => "hoist-shuffle",
        (_, _, true) => "hoist-load",
        _ => "hoist",
    };
    Some((outermost?, rule))
}

/// Whether the call reads a lane that it names itself, and gives poison if that lane is not there.
fn gains_from_more_lanes(module: &Module, inst: &Inst) -> bool {
    use SourceLane::*;
    module.lane_call(inst).is_some_and(|row| {
        let is_mode = |&(position, mode): &(usize, u64)| {
            inst.args()[position].as_const().and_then(|arg| arg.as_u64()) == Some(mode)
        };
        matches!(row.op, LaneOp::Shuffle(Index | Xor | Up | Down | DownIntoNext)) && row.fixed.iter().all(is_mode)
    })
}

/// The one block from which the loop is entered, and which leads nowhere else. It is made if there is none.
fn preheader(editor: &mut Editor, facts: &Facts, id: LoopId) -> BlockId {
    let header = facts.flow.loops[id].header;
    let is_inside = |block| facts.flow.loops.contains(id, block);
    let mut entering: Vec<_> =
        facts.flow.cfg.predecessors(header).iter().copied().filter(|&from| !is_inside(from)).collect();
    if let [only] = entering[..]
        && editor.successors(only).len() == 1
    {
        return only;
    }
    entering.dedup();
    let preheader = editor.add_block(entering[0], Some(Name::new("preheader")));
    editor.append(preheader, Inst::jump(header));
    entering.into_iter().for_each(|from| editor.redirect(from, header, preheader));
    for phi in editor.phis(header) {
        let mut outside =
            Inst::phi(editor[phi].ty.clone(), editor[phi].operands.iter().cloned().zip(editor[phi].blocks.clone()));
        outside.retain_incoming(|from| !is_inside(from));
        let initial = match &outside.operands[..] {
            [first, rest @ ..] if rest.iter().all(|value| value == first) => first.clone(),
            _ => editor.add_phi(preheader, outside).into(),
        };
        editor.update(phi, |phi| phi.retain_incoming(is_inside));
        editor.add_incoming(phi, initial, preheader);
    }
    preheader
}
