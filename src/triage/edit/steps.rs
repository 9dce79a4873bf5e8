//! Lets the guilty pass take the steps that it gets right.
//!
//! A pass often reaches its faulty rewrite through others: `maximum(x, -x)` becomes `fabs(x)` first. No edit of ours
//! knows those. So one value at a time is hidden behind an unknown call, which stops the pass there, and what it made of
//! the rest is a candidate.

use super::draft::Draft;
use super::is_a_step;
use crate::compiler::{Compiled, Compiler};
use crate::triage::case::{Case, definitions};
use anyhow::Result;
use itertools::Itertools;
use lockstep_ir::{Function, Inst, InstId, Module, Name, Op, Value};
use rustc_hash::FxHashMap;

const SCREEN: &str = "lockstep.screen.";

/// A larger case is more than one chain of rewrites.
const MOST_INSTRUCTIONS: usize = 8;

/// The cases lighter than `case` that `compiler` passes through, the lightest first.
pub fn halfway(compiler: &Compiler, case: &Case) -> Result<Vec<Case>> {
    let Ok(function) = definitions(&case.module).exactly_one() else { return Ok(Vec::new()) };
    let feeds_an_operation = |&id: &InstId| {
        function.instructions().any(|(_, user)| !user.is_terminator() && user.operands.contains(&id.into()))
    };
    let values = function.instructions().filter(|(_, inst)| inst.op != Op::Phi && !inst.is_terminator());
    let values = values.map(|(id, _)| id).filter(feeds_an_operation).collect_vec();
    if values.is_empty() || function.instructions().count() > MOST_INSTRUCTIONS || !case.is_free(&function.name) {
        return Ok(Vec::new());
    }
    let mut module = case.module.clone();
    module.functions.shift_remove(&function.name);
    let names = values.into_iter().filter_map(|id| add_screened(&mut module, function, id)).collect_vec();
    let Compiled::Module(output, _) = compiler.compile(&module)? else { return Ok(Vec::new()) };
    let steps = names.iter().filter_map(|name| unscreened(&output, name)).filter(|step| is_a_step(case, step));
    Ok(steps.sorted_by_key(|step| step.weight).collect())
}

/// Adds a copy of `function` in which the users of `hidden` get it from an unknown call.
fn add_screened(module: &mut Module, function: &Function, hidden: InstId) -> Option<Name> {
    let number = module.functions.len();
    let mut copy = Function { name: Name::new(format!("lockstep.step.{number}")), ..function.clone() };
    let ty = function.insts[hidden].ty.clone();
    let screen = module.declare(Name::new(format!("{SCREEN}{number}")), ty.clone(), [ty]);
    let block = copy.inst_blocks()[hidden]?;
    let position = copy.blocks[block].insts.iter().position(|&id| id == hidden)?;
    let call = copy.insert(block, position + 1, Inst::call_to(screen, [hidden.into()]));
    copy.map_values(|used| (*used == hidden.into()).then(|| call.into()));
    copy.insts[call].operands[0] = hidden.into();
    let name = copy.name.clone();
    module.add_function(copy);
    Some(name)
}

fn unscreened(output: &Module, name: &Name) -> Option<Case> {
    let case = Case::new(output, vec![name.clone()]);
    let function = case.module.functions.get(name)?;
    let is_screen = |inst: &Inst| inst.callee().is_some_and(|callee| callee.as_str().starts_with(SCREEN));
    let screens = function.instructions().filter(|(_, inst)| is_screen(inst));
    let hidden: FxHashMap<InstId, Value> = screens.map(|(id, call)| (id, call.operands[0].clone())).collect();
    let mut draft = Draft::new(&case, function, true, false);
    draft.function.replace_uses(&hidden);
    draft.function.retain_insts(|id, _| !hidden.contains_key(&id));
    draft.finish()
}
