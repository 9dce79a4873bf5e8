//! Moves gotos to the end of their blocks, and joins to the start.
//!
//! Neither has an effect, so only data flow holds them. Code that a goto passes on its way down reads masks that are
//! computed without it. Code that a join passes on its way up is left with a stale mask, and gets a copy later.

use super::results::{Site, code_after};
use super::{Effort, lower};
use crate::editor::{Editor, Use};
use crate::effects::is_removable;
use lockstep_ir::analysis::simdcf::{Interfaces, SimdFunction, is_filler, landing};
use lockstep_ir::{BlockId, Inst, InstId, Name, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// None if some goto leads to no join.
pub fn place(editor: &mut Editor, sites: &[Site], callees: &Interfaces, effort: Effort) -> Option<()> {
    let landings = find_landings(editor, sites);
    let jumped_to: FxHashSet<_> = landings.values().flatten().map(|join| join.call).collect();
    for (position, join) in sites.iter().enumerate().filter(|(_, site)| !site.is_goto) {
        let block = editor.block_of(join.call);
        let has_neighbour = position > 0 && editor.block_of(sites[position - 1].call) == block;
        let will_move = first_code(editor, block) != join.call && (has_neighbour || jumped_to.contains(&join.call));
        let can_branch = landings.get(&join.call).is_some_and(Option::is_some)
            && join.flag.is_some_and(|flag| editor.use_count(flag) == 1)
            && code_after(editor, join.call) == editor.terminator(block);
        if !can_branch || will_move || effort == Effort::Thorough {
            compute_flag_after(editor, join);
        }
    }
    cut_blocks(editor, sites, callees)?;
    sites.iter().filter(|site| site.is_goto).for_each(|goto| move_goto_down(editor, goto));

    let landings = find_landings(editor, sites);
    for site in sites.iter().filter(|site| site.is_goto || landings.contains_key(&site.call)) {
        let join = (*landings.get(&site.call)?)?;
        move_join_up(editor, &join, first_code(editor, editor.block_of(join.call)))?;
    }
    Some(())
}

/// The true and false successors, if the site's scalar result decides the branch that ends its block.
pub fn branch(editor: &Editor, site: &Site) -> Option<[BlockId; 2]> {
    let terminator = &editor[editor.terminator(editor.block_of(site.call))];
    (terminator.op == Op::Br && terminator.operands.first() == Some(&site.flag?.into()))
        .then(|| [terminator.blocks[0], terminator.blocks[1]])
}

/// For each site that branches, and each goto that jumps on, the join that comes first in the block where it lands.
fn find_landings(editor: &mut Editor, sites: &[Site]) -> FxHashMap<InstId, Option<Site>> {
    let target = |site: &Site| match (branch(editor, site), editor.successors(editor.block_of(site.call))) {
        (Some([target, _]), _) => Some((site.call, target)),
        (None, &[next]) if site.is_goto => Some((site.call, next)),
        _ => None,
    };
    let targets: Vec<_> = sites.iter().filter_map(target).collect();
    let firsts: FxHashMap<_, _> = sites.iter().rev().map(|site| (editor.block_of(site.call), *site)).collect();
    let simd = SimdFunction::new(editor.module, editor.function());
    let join_at = |block| firsts.get(&simd.block_of(landing(&simd, block).0)).copied().filter(|site| !site.is_goto);
    targets.into_iter().map(|(call, block)| (call, join_at(block))).collect()
}

pub fn first_code(editor: &Editor, block: BlockId) -> InstId {
    editor.insts(block).find(|&id| !is_filler(&editor[id])).expect("a block ends in a terminator")
}

/// Makes the uses of a join's scalar result, its branch too, ordinary code.
fn compute_flag_after(editor: &mut Editor, join: &Site) {
    let uses = join.flag.map_or_else(Vec::new, |flag| editor.uses(flag));
    if !uses.is_empty() {
        let count = lower::channels(editor, join.call);
        let flag = lower::is_all_off(&mut editor.before(code_after(editor, join.call)), join.em.into(), count);
        uses.into_iter().for_each(|at| editor.set_operand(at, flag.clone()));
        editor.fire("compute-flag");
    }
}

/// Leaves at most one site in a block. None if a goto is followed by another in its block.
fn cut_blocks(editor: &mut Editor, sites: &[Site], callees: &Interfaces) -> Option<()> {
    // A mask from another function may be poison, and a new branch on it would be UB.
    let takes_mask = |value: &Value| matches!(value, Value::Param(_));
    let can_branch = !editor.function().instructions().any(|(_, inst)| {
        inst.callee().is_some_and(|callee| callees.contains_key(callee))
            || inst.op == Op::Phi
                && inst.ty.is_vector()
                && inst.ty.int_width() == Some(1)
                && inst.operands.iter().any(takes_mask)
    }) && !sites.iter().any(|site| takes_mask(&editor[site.call].operands[0]));

    let mut last_parts = FxHashMap::default();
    let mut fragments = Vec::new();
    for (position, site) in sites.iter().enumerate().rev() {
        let (block, code) = (editor.block_of(site.call), code_after(editor, site.call));
        let next = sites.get(position + 1).filter(|next| editor.block_of(next.call) == block);
        let rest = match next {
            _ if !site.is_goto && code != editor.terminator(block) => {
                editor.fire("split-for-join");
                editor.split_before(code, "split_for_join")
            }
            Some(next) if next.is_goto => return None,
            Some(join) => {
                let fragment = can_branch.then(|| find_fragment(editor, site, join)).flatten();
                move_join_up(editor, join, code_after(editor, site.call))?;
                editor.fire("split-for-goto");
                let rest = editor.split_before(join.call, "cond_ev_true_split");
                fragments.extend(fragment.map(|fragment| (site, rest, fragment)));
                rest
            }
            None => continue,
        };
        last_parts.entry(block).or_insert(rest);
    }
    editor.rename_edges(&last_parts);
    if !fragments.is_empty() {
        for goto in sites.iter().filter(|site| site.is_goto) {
            lower::freeze_condition(editor, goto.call);
        }
    }
    fragments.into_iter().for_each(|(goto, rest, fragment)| restore_branch(editor, goto, rest, fragment));
    Some(())
}

/// What remains of a branch that another pass has folded into selects on a goto's scalar result.
struct Fragment {
    /// The code that only the selects' false sides need.
    code: Vec<InstId>,
    selects: Vec<InstId>,
    flag: InstId,
}

/// If it finds one, moves the goto down to where the fragment starts.
fn find_fragment(editor: &mut Editor, goto: &Site, join: &Site) -> Option<Fragment> {
    let flag = goto.flag?;
    let reads_goto = |id: InstId| {
        editor[id].operands.iter().filter_map(Value::as_inst).any(|used| goto.insts().any(|own| own == used))
    };
    let is_select = |&id: &InstId| editor[id].op == Op::Select && editor[id].operands[0] == flag.into();
    let mut between: Vec<_> =
        std::iter::successors(Some(code_after(editor, goto.call)), |&id| (id != join.call).then(|| editor.next(id)))
            .skip_while(|&id| !reads_goto(id))
            .filter(|&id| !is_filler(&editor[id]))
            .collect();
    between.truncate(between.iter().rposition(is_select)? + 1);
    let members: FxHashSet<_> = between.iter().copied().collect();
    let (selects, code): (Vec<_>, Vec<_>) = between.iter().copied().partition(is_select);
    let stays_inside = |at: &Use| members.contains(&at.user) && (!is_select(&at.user) || at.index == 2);
    let can_skip = |&id: &InstId| {
        is_removable(editor.module, &editor[id])
            && editor.module.lane_call(&editor[id]).is_none()
            && editor.uses(id).iter().all(stays_inside)
    };
    let is_used_inside = |&id: &InstId| editor.uses(id).iter().any(|at| members.contains(&at.user));
    if !code.iter().all(can_skip) || selects.iter().any(is_used_inside) {
        return None;
    }
    goto.insts().for_each(|id| editor.move_before(id, between[0]));
    Some(Fragment { code, selects, flag })
}

fn restore_branch(editor: &mut Editor, goto: &Site, join_block: BlockId, Fragment { code, selects, flag }: Fragment) {
    let block = editor.block_of(goto.call);
    let active = editor.add_block(block, Some(Name::new("cond_ev_false_split")));
    let jump = editor.append(active, Inst::jump(join_block));
    code.into_iter().for_each(|id| editor.move_before(id, jump));
    editor.update(editor.terminator(block), |branch| {
        branch.operands.push(flag.into());
        branch.blocks.push(active);
    });
    for select in selects {
        let sides = editor[select].operands[1..].iter().cloned().zip([block, active]);
        let phi = Inst { name: Some(Name::new("optimized_sel")), ..Inst::phi(editor[select].ty.clone(), sides) };
        let phi = editor.add_phi(join_block, phi);
        editor.replace(select, phi.into());
    }
    editor.fire("restore-branch");
}

fn move_goto_down(editor: &mut Editor, goto: &Site) {
    let block = editor.block_of(goto.call);
    let end = editor.terminator(block);
    let branches = branch(editor, goto).is_some();
    let mut mask_uses = editor.uses(goto.em);
    mask_uses.retain(|at| editor.block_of(at.user) == block && editor[at.user].op != Op::Phi);
    let mut flag_uses = goto.flag.map_or_else(Vec::new, |flag| editor.uses(flag));
    flag_uses.retain(|at| !(branches && at.user == end));
    if !mask_uses.is_empty() || !flag_uses.is_empty() {
        let mask = lower::mask_after_goto(editor, goto.call);
        mask_uses.into_iter().for_each(|at| editor.set_operand(at, mask.clone()));
        editor.fire("compute-mask");
        if !flag_uses.is_empty() {
            let count = lower::channels(editor, goto.call);
            let flag = lower::is_all_off(&mut editor.before(goto.call), mask, count);
            flag_uses.into_iter().for_each(|at| editor.set_operand(at, flag.clone()));
            editor.fire("compute-flag");
        }
    }
    if code_after(editor, goto.call) != end {
        goto.insts().for_each(|id| editor.move_before(id, end));
        editor.fire("move-goto");
    }
}

/// None if one of the join's operands is computed on the way.
fn move_join_up(editor: &mut Editor, join: &Site, place: InstId) -> Option<()> {
    if place == join.call {
        return Some(());
    }
    let is_late = |id: InstId| editor.block_of(id) == editor.block_of(place) && editor.rank(id) >= editor.rank(place);
    if editor[join.call].operands.iter().filter_map(Value::as_inst).any(is_late) {
        return None;
    }
    join.insts().for_each(|id| editor.move_before(id, place));
    editor.fire("move-join");
    Some(())
}
