//! Tidies up after other passes: unreachable blocks, trivial phis, constants, dead code and needless jumps.
//!
//! A constant branch stays where loops and convergent calls meet, since a block that falls out of its loop with the
//! dead edge is run by other groups of lanes.

use crate::editor::Editor;
use crate::effects::{has_convergent_calls, is_removable, must_lead_block};
use crate::range::Range;
use lockstep_ir::analysis::Cfg;
use lockstep_ir::{Constant, Inst, InstId, Op, SecondaryMap, Type, Value};
use rustc_hash::FxHashMap;

/// A folded branch can make more constants. The limit keeps the time linear.
const ROUNDS: usize = 8;

pub fn run(editor: &mut Editor) {
    if editor.remove_unreachable() {
        editor.fire("unreachable");
    }
    for _ in 0..ROUNDS {
        simplify(editor, |_| true);
        if !fold_branches(editor) {
            break;
        }
    }
    remove_dead_code(editor);
    merge_blocks(editor);
}

/// Replaces the chosen instructions that equal a value at hand. Every block must be reachable.
pub fn simplify(editor: &mut Editor, chosen: impl Fn(&Inst) -> bool) {
    let mut pending = editor.reachable_insts();
    pending.reverse();
    let mut is_pending = SecondaryMap::with_default(true);
    while let Some(id) = pending.pop() {
        is_pending[id] = false;
        if let Some((rule, value)) = chosen(&editor[id]).then(|| simpler(editor, id)).flatten() {
            let users = editor.uses(id).into_iter().map(|at| at.user).filter(|&user| user != id);
            pending.extend(users.filter(|&user| !std::mem::replace(&mut is_pending[user], true)));
            editor.replace(id, value);
            editor.fire(rule);
        }
    }
}

fn simpler(editor: &Editor, id: InstId) -> Option<(&'static str, Value)> {
    let inst = &editor[id];
    match &inst.op {
        Op::Phi => {
            let mut values = inst.operands.iter().filter(|value| value.as_inst() != Some(id));
            let first = values.next()?;
            values.all(|value| value == first).then(|| ("trivial-phi", first.clone()))
        }
        Op::ExtractValue(path) => {
            let mut aggregate = &inst.operands[0];
            // Structs that passes build have a few fields, and the bound keeps the walk short on any other.
            for _ in 0..8 {
                let (_, insert) = editor.definition(aggregate)?;
                match &insert.op {
                    Op::InsertValue(at) if at == path => {
                        return Some(("extract-of-insert", insert.operands[1].clone()));
                    }
                    Op::InsertValue(at) if at[0] != path[0] => aggregate = &insert.operands[0],
                    _ => break,
                }
            }
            None
        }
        _ => Some(("constant", fold_constants(inst)?)),
    }
}

/// The result of an operation on scalar integer literals.
pub fn fold_constants(inst: &Inst) -> Option<Value> {
    let Type::Int(width) = inst.ty else { return None };
    let operands = inst.operands.iter().map(Range::of_literal).collect::<Option<Vec<_>>>()?;
    Some(Constant::int(width, Range::of_result(inst, &operands)?.only()?).into())
}

/// Says whether it folded any.
fn fold_branches(editor: &mut Editor) -> bool {
    let taken = |block| {
        let branch = &editor[editor.terminator(block)];
        let condition = branch.operands.first().filter(|_| branch.op == Op::Br)?.as_const()?.as_u64()?;
        Some((block, usize::from(condition == 0)))
    };
    let (module, folds) = (editor.module, editor.blocks().into_iter().filter_map(taken).collect::<Vec<_>>());
    if folds.is_empty() || has_convergent_calls(module, editor.function()) && !editor.flow().loops.is_empty() {
        return false;
    }
    for (block, side) in folds {
        editor.take_side(block, side);
        editor.fire("constant-branch");
    }
    editor.remove_unreachable();
    true
}

/// Keeps what has an effect and what that needs, so a cycle of unused phis goes too.
fn remove_dead_code(editor: &mut Editor) {
    let insts = editor.reachable_insts();
    let mut pending: Vec<_> = insts.iter().copied().filter(|&id| !is_removable(editor.module, &editor[id])).collect();
    let mut is_live = SecondaryMap::new();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            pending.extend(editor[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    for id in insts.into_iter().filter(|&id| !is_live[id]) {
        editor.erase(id);
        editor.fire("dead-code");
    }
}

/// Appends a block to the one that jumps to it, if no other edge leads there.
fn merge_blocks(editor: &mut Editor) {
    let cfg = Cfg::new(editor.function());
    let mut merged_into = FxHashMap::default();
    for &block in cfg.reverse_post_order() {
        let &[from] = cfg.predecessors(block) else { continue };
        let head = merged_into.get(&from).copied().unwrap_or(from);
        let jump = editor.terminator(head);
        let is_jump = editor[jump].op == Op::Br && editor[jump].blocks.len() == 1;
        if is_jump && !editor.insts(block).any(|id| editor[id].op == Op::Phi || must_lead_block(&editor[id])) {
            editor.move_rest(editor.first_after_phis(block), head);
            editor.erase(jump);
            merged_into.insert(block, head);
            editor.fire("merge-blocks");
        }
    }
    editor.rename_edges(&merged_into);
    editor.remove_unreachable();
}
