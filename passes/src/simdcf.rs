//! Makes GenX goto/join code conformant, or lowers it to plain operations on masks.
//!
//! A function is repaired in three steps: results are taken apart next to their calls, gotos move to the end of their
//! blocks and joins to the start, and each use that the execution mask (EM) register cannot serve gets a copy. What
//! then still does not fit the registers is lowered: the whole function, along with those it passes the EM to or from.

mod copies;
mod lower;
mod placement;
mod results;

use crate::constants::is_all_ones;
use crate::driver::Driver;
use crate::editor::{Editor, Use};
use crate::planted::Bug;
use lockstep_ir::analysis::simdcf::{
    ExecutionMasks, Interface, Interfaces, MaskProblem, SimdFunction, backward_jump, check_webs, jumps, simd_op,
};
use lockstep_ir::lane_ops::SimdOp;
use lockstep_ir::{BinaryOp, FloatPredicate, Function, Inst, InstId, Module, Name, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::VariantArray;

pub fn run(driver: &mut Driver) {
    let (module, names) = (&*driver.module, driver.functions());
    let can_repair = !module.functions.values().any(|function| rules_out_simd_flow(module, function));
    let mut interfaces = Interfaces::default();
    let mut repaired = FxHashMap::default();
    let mut failed = Vec::new();
    for name in &names {
        let function = &module.functions[name];
        let passes_mask = callees(function).any(|callee| interfaces.contains_key(callee));
        if !passes_mask && function.instructions().all(|(_, inst)| simd_op(module, inst).is_none()) {
            continue;
        }
        let attempt = |effort| {
            let mut editor = driver.editor(function);
            repair(&mut editor, &interfaces, effort).map(|interface| (editor.finish(), interface))
        };
        match [Effort::Gentle, Effort::Thorough].into_iter().filter(|_| can_repair).find_map(attempt) {
            Some((edit, interface)) => {
                interfaces.extend(interface.map(|interface| (name.clone(), interface)));
                repaired.insert(name, edit);
            }
            None => failed.push(name),
        }
    }
    let lowered = sharing_a_mask(module, &names, &interfaces, failed);
    for name in &names {
        if lowered.contains(name) {
            let mut editor = driver.editor(&driver.module.functions[name]);
            lower::function(&mut editor);
            driver.apply(editor.finish());
        } else if let Some(edit) = repaired.remove(name) {
            driver.apply(edit);
        }
    }
}

/// Stack calls do not keep the EM, and an unmasked region changes it behind the back of gotos and joins.
fn rules_out_simd_flow(module: &Module, function: &Function) -> bool {
    let unmasks = |inst| matches!(simd_op(module, inst), Some(SimdOp::SaveMask | SimdOp::Unmask | SimdOp::Remask));
    ["CMStackCall", "VCStackCall"].iter().any(|key| function.attrs.string(key).is_some())
        || function.instructions().any(|(_, inst)| unmasks(inst))
}

fn callees(function: &Function) -> impl Iterator<Item = &Name> {
    function.instructions().filter_map(|(_, inst)| inst.callee())
}

/// The functions that failed or pass the EM recursively, and all that calls which pass the EM link to them.
fn sharing_a_mask<'a>(
    module: &'a Module,
    callees_first: &'a [Name],
    interfaces: &Interfaces,
    mut pending: Vec<&'a Name>,
) -> FxHashSet<Name> {
    let mut links = FxHashMap::<_, Vec<_>>::default();
    let mut earlier = FxHashSet::default();
    for caller in callees_first {
        for callee in callees(&module.functions[caller]).filter(|&callee| interfaces.contains_key(callee)) {
            links.entry(caller).or_default().push(callee);
            links.entry(callee).or_default().push(caller);
            pending.extend((!earlier.contains(callee)).then_some(callee));
        }
        earlier.insert(caller);
    }
    let mut linked = FxHashSet::default();
    while let Some(name) = pending.pop() {
        linked.insert(name.clone());
        pending.extend(links.remove(name).unwrap_or_default());
    }
    linked
}

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Leaves in the register all that was there.
    Gentle,
    /// Leaves there only what gotos and joins need: no join branches, and other phis and copies are made anew.
    Thorough,
}

/// None if the function cannot be repaired; else how it passes the EM, if it does.
fn repair(editor: &mut Editor, callees: &Interfaces, effort: Effort) -> Option<Option<Interface>> {
    let module = editor.module;
    if editor.remove_unreachable() {
        editor.fire("unreachable");
    }
    let sites = results::take_apart(editor, callees);
    if effort == Effort::Thorough {
        for id in editor.reachable_insts() {
            if simd_op(module, &editor[id]) == Some(SimdOp::GetEm) {
                editor.replace(id, editor[id].operands[0].clone());
                editor.fire("drop-get-em");
            }
        }
        crate::cleanup::simplify(editor, |inst| inst.op == Op::Phi && *inst.ty.scalar() == Type::BOOL);
    }
    placement::place(editor, &sites, callees, effort)?;

    let simd = SimdFunction::new(module, editor.function());
    let masks = ExecutionMasks::new(&simd, callees, effort == Effort::Gentle);
    let is_masked = |inst: &Inst| inst.op == Op::Select && masks.is_mask(&inst.operands[0]);
    let selects: Vec<_> = simd.insts().filter(|(_, inst)| is_masked(inst)).map(|(id, _)| id).collect();
    let faults = masks.faults();
    if faults.iter().any(|fault| fault.needs_register) {
        return None;
    }
    let keeps_stale = Bug::StaleMaskIsKept.is_planted();
    let faults = faults.into_iter().filter(|fault| !(keeps_stale && fault.problem == MaskProblem::Stale));
    copies::serve(editor, &sites, faults.map(|fault| Use { user: fault.user, index: fault.index }).collect())?;
    for at in selects.into_iter().flat_map(|user| [1, 2].map(|index| Use { user, index })) {
        invert_comparison(editor, editor.operand(at).as_inst());
    }

    let simd = SimdFunction::new(module, editor.function());
    let masks = ExecutionMasks::new(&simd, callees, true);
    let fits = keeps_stale || masks.faults().is_empty();
    (fits && check_webs(&simd).is_ok() && backward_jump(&simd, &jumps(&simd)).is_none()).then_some(masks.interface)
}

/// The hardware can write a comparison's result under the EM, but not its negation, so that becomes a comparison.
fn invert_comparison(editor: &mut Editor, selected: Option<InstId>) -> Option<()> {
    let id =
        selected.filter(|&id| editor[id].op == Op::Binary(BinaryOp::Xor) && is_all_ones(&editor[id].operands[1]))?;
    let (_, comparison) = editor.definition(&editor[id].operands[0])?;
    let op = match comparison.op {
        Op::ICmp(predicate) => Op::ICmp(crate::range::negated(predicate)),
        Op::FCmp(predicate) => Op::FCmp(FloatPredicate::VARIANTS[predicate as usize ^ 0b1111]),
        _ => return None,
    };
    // In the comparison's place, its operands are as current as they were.
    let place = editor[id].operands[0].as_inst()?;
    let inverse = editor.insert(place, Inst::new(op, comparison.ty.clone(), comparison.operands.clone()));
    editor.replace_and_prune(id, inverse.into());
    editor.fire("invert-comparison");
    Some(())
}
