//! The static rules of convergence control tokens, from LLVM's "Convergent Operation Semantics".

use super::Check;
use super::body::{Flow, Located};
use crate::analysis::{LoopId, Loops};
use crate::intrinsics::Intrinsic;
use crate::{BlockId, Inst, InstId, Module, SecondaryMap, Value};
use rustc_hash::FxHashSet;

pub(super) fn check(module: &Module, flow: &Flow) -> Located {
    let function = flow.function;
    let mut calls = Calls { module, flow, is_controlled: None };
    for &block in &function.order {
        let mut is_first = true;
        for &id in &function.blocks[block].insts {
            calls.check(&function.insts[id], block, &mut is_first).map_err(|message| (id, message))?;
        }
    }
    if calls.is_controlled == Some(true) { regions(flow) } else { Ok(()) }
}

fn control_bundles(inst: &Inst) -> impl Iterator<Item = &[Value]> {
    inst.bundles().filter(|(tag, _)| tag.as_str() == "convergencectrl").map(|(_, operands)| operands)
}

fn gives_token(inst: &Inst) -> bool {
    inst.intrinsic().is_some_and(Intrinsic::is_convergence_control)
}

struct Calls<'a> {
    module: &'a Module,
    flow: &'a Flow<'a>,
    /// Whether the convergent operations so far use tokens.
    is_controlled: Option<bool>,
}

impl Calls<'_> {
    /// `is_first` says that no convergent operation precedes the instruction in its block.
    fn check(&mut self, inst: &Inst, block: BlockId, is_first: &mut bool) -> Check {
        let function = self.flow.function;
        let has_token = match control_bundles(inst).collect::<Vec<_>>()[..] {
            [] => false,
            [&[Value::Inst(token)]] if gives_token(&function.insts[token]) => true,
            _ => return Err("a call can have one `convergencectrl` bundle, which holds one convergence token".into()),
        };
        match inst.intrinsic() {
            Some(Intrinsic::ConvergenceEntry) => {
                require!(function.attrs.has("convergent"), "only a convergent function can have an entry token");
                require!(
                    block == function.order[0] && *is_first,
                    "the entry token must be the entry block's first convergent operation"
                );
                require!(!has_token, "the entry token cannot use a token");
            }
            Some(Intrinsic::ConvergenceAnchor) => require!(!has_token, "an anchor cannot use a token"),
            Some(Intrinsic::ConvergenceLoop) => {
                require!(has_token, "a loop's heart needs a token");
                require!(*is_first, "a loop's heart must be its block's first convergent operation");
            }
            _ => {}
        }
        let is_controlled = has_token || gives_token(inst);
        if is_controlled || self.module.call_has(inst, "convergent") {
            *is_first = false;
            let so_far = *self.is_controlled.get_or_insert(is_controlled);
            require!(so_far == is_controlled, "a function cannot mix convergent operations with and without tokens");
        }
        Ok(())
    }
}

/// Using a token ends the regions of all tokens made after it, and a token enters a loop only through its heart.
fn regions(flow: &Flow) -> Located {
    let Flow { function, cfg, dominators, places } = flow;
    let loops = Loops::new(cfg, dominators);
    let home = |token: InstId| places[token].map_or(function.order[0], |(block, _)| block);
    let mut hearts = FxHashSet::default();
    let mut live_at = SecondaryMap::<BlockId, Option<Vec<InstId>>>::new();
    for &block in cfg.reverse_post_order() {
        let mut live = live_at[block].take().unwrap_or_default();
        for &id in &function.blocks[block].insts {
            let inst = &function.insts[id];
            if let Some(&[Value::Inst(token)]) = control_bundles(inst).next() {
                let depth = live.iter().rposition(|&open| open == token);
                live.truncate(1 + depth.ok_or_else(|| (id, "convergence regions must nest".to_owned()))?);
                loop_entry(&loops, inst, block, home(token), &mut hearts).map_err(|message| (id, message))?;
            }
            if gives_token(inst) {
                live.push(id);
            }
        }
        for &successor in function.successors(block) {
            match &mut live_at[successor] {
                Some(tokens) => tokens.retain(|token| live.contains(token)),
                empty => {
                    *empty = Some(
                        live.iter()
                            .copied()
                            .take_while(|&token| dominators.dominates(home(token), successor))
                            .collect(),
                    )
                }
            }
        }
    }
    Ok(())
}

fn loop_entry(
    loops: &Loops,
    inst: &Inst,
    block: BlockId,
    token_home: BlockId,
    hearts: &mut FxHashSet<LoopId>,
) -> Check {
    let around = std::iter::successors(loops.innermost(block), |&id| loops[id].parent);
    if let Some(entered) = around.take_while(|&id| !loops.contains(id, token_home)).last() {
        require!(
            inst.intrinsic() == Some(Intrinsic::ConvergenceLoop),
            "only a loop's heart can use a token from outside the loop"
        );
        require!(loops[entered].header == block, "a loop's heart must be in its header");
        require!(hearts.insert(entered), "a loop can have only one heart");
    }
    Ok(())
}
