//! Edits of control flow.

use super::{Edits, is_large, spans};
use itertools::Itertools;
use lockstep_ir::analysis::Cfg;
use lockstep_ir::{BlockId, Function, Inst, Module, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// Sends the edges that enter a run of blocks to the block that follows it.
pub fn skip_blocks(_: &Module, function: &Function, edits: &mut Edits) {
    let cfg = Cfg::new(function);
    let order = &cfg.reverse_post_order()[1..];
    for span in spans(order.len().saturating_sub(1), is_large(function)) {
        let next = order[span.end];
        let skipped: FxHashSet<_> = order[span].iter().copied().collect();
        edits.add(move |draft| {
            redirect(&mut draft.function, &skipped, next);
            Some(())
        });
    }
}

fn redirect(function: &mut Function, skipped: &FxHashSet<BlockId>, next: BlockId) {
    let mut redirected = Vec::new();
    for &block in function.order.iter().filter(|block| !skipped.contains(block)) {
        let Some(&terminator) = function.blocks[block].insts.last() else { continue };
        for target in function.insts[terminator].blocks.iter_mut().filter(|target| skipped.contains(target)) {
            *target = next;
            redirected.push(block);
        }
    }
    for id in function.phis(next).to_vec() {
        let phi = &mut function.insts[id];
        let Some(entry) = phi.blocks.iter().position(|from| skipped.contains(from)) else { continue };
        for &from in &redirected {
            let entry = phi.blocks.iter().position(|&known| known == from).unwrap_or(entry);
            phi.operands.push(phi.operands[entry].clone());
            phi.blocks.push(from);
        }
    }
}

/// Makes a branch always go one way or return, and a switch lose a case.
pub fn fold_branches(_: &Module, function: &Function, edits: &mut Edits) {
    let branching: Vec<_> = function.order.iter().copied().filter(|&b| function.successors(b).len() > 1).collect();
    for span in spans(branching.len(), is_large(function)) {
        let blocks = &branching[span];
        let ways = blocks.iter().map(|&block| function.successors(block).len()).max().unwrap_or(0);
        for way in 0..ways.min(if blocks.len() == 1 { 8 } else { 2 }) {
            let jumps: Vec<_> = blocks.iter().map(|&block| (block, function.successors(block)[way])).collect();
            edits.add(move |draft| {
                jumps.iter().try_for_each(|&(block, to)| terminate(&mut draft.function, block, Inst::jump(to)))
            });
        }
    }
    if is_large(function) {
        return;
    }
    for &block in &function.order {
        let Some(&id) = function.blocks[block].insts.last() else { continue };
        let terminator = &function.insts[id];
        edits.add(move |draft| {
            let result = draft.function.result.clone();
            let value = if result == Type::Void { None } else { Some(draft.fresh(&result)?) };
            terminate(&mut draft.function, block, Inst::ret(value))
        });
        if terminator.op == Op::Switch {
            for cases in spans(terminator.blocks.len() - 1, false) {
                edits.add(move |draft| {
                    let switch = &mut draft.function.insts[id];
                    switch.operands.drain(cases.start + 1..cases.end + 1);
                    switch.blocks.drain(cases.start + 1..cases.end + 1);
                    Some(())
                });
            }
            let condition = function.insts[id].operands[0].clone();
            for [yes, no] in terminator.blocks.iter().copied().unique().take(3).array_combinations() {
                let condition = Some(condition.clone()).filter(|value| function.type_of(value) == Type::BOOL);
                edits.add(move |draft| {
                    let condition = condition.clone().or_else(|| draft.fresh(&Type::BOOL))?;
                    terminate(&mut draft.function, block, Inst::branch(condition, yes, no))
                });
            }
        }
    }
}

fn terminate(function: &mut Function, block: BlockId, terminator: Inst) -> Option<()> {
    function.blocks[block].insts.pop()?;
    function.append(block, terminator);
    Some(())
}

/// Joins blocks to their only predecessors.
pub fn merge_blocks(_: &Module, function: &Function, edits: &mut Edits) {
    let cfg = Cfg::new(function);
    let links = cfg.reverse_post_order().iter().filter_map(|&block| match *cfg.predecessors(block) {
        [from] if function.terminator(from)?.op == Op::Br && function.successors(from).len() == 1 => {
            Some((from, block))
        }
        _ => None,
    });
    let links: Vec<_> = links.collect();
    for span in spans(links.len(), is_large(function)) {
        let links = links[span].to_vec();
        edits.add(move |draft| {
            merge(&mut draft.function, &links);
            Some(())
        });
    }
}

/// `links` are in reverse post-order, so a block has found its home before its successor looks for it.
fn merge(function: &mut Function, links: &[(BlockId, BlockId)]) {
    let (mut homes, mut replacements) = (FxHashMap::default(), FxHashMap::default());
    for &(from, block) in links {
        let home = homes.get(&from).copied().unwrap_or(from);
        homes.insert(block, home);
        let phis = function.phis(block).len();
        let insts = std::mem::take(&mut function.blocks[block].insts);
        replacements.extend(insts[..phis].iter().map(|&phi| (phi, function.insts[phi].operands[0].clone())));
        function.blocks[home].insts.pop();
        function.blocks[home].insts.extend(&insts[phis..]);
    }
    function.order.retain(|block| !homes.contains_key(block));
    function.replace_uses(&replacements);
    for phi in function.insts.values_mut().filter(|inst| inst.op == Op::Phi) {
        phi.blocks.iter_mut().for_each(|from| *from = homes.get(from).copied().unwrap_or(*from));
    }
}
