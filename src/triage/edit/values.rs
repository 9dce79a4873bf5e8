//! Edits of instructions and their operands.

use super::draft::{Draft, live_instructions};
use super::{Edits, is_large, spans};
use itertools::Itertools;
use lockstep_ir::{CastOp, Constant, Function, Inst, InstId, Module, Op, Type, Value};
use rustc_hash::FxHashSet;

/// Returns an intermediate value: where it is computed, or else where the function returned before.
pub fn return_earlier(_: &Module, function: &Function, edits: &mut Edits) {
    let values = function.order.iter().flat_map(|&block| {
        let insts = function.blocks[block].insts.iter().copied().enumerate();
        insts.filter(|&(_, id)| function.insts[id].ty != Type::Void).map(move |(at, id)| (block, at, id))
    });
    let values: Vec<_> = values.collect();
    let step = if is_large(function) { values.len() / 8 + 1 } else { 1 };
    for &(block, at, id) in values.iter().step_by(step) {
        let end = function.phis(block).len().max(at + 1);
        edits.add(move |draft| {
            draft.function.blocks[block].insts.truncate(end);
            draft.function.append(block, Inst::ret(None));
            draft.return_instead(Some(id.into()))
        });
        edits.add(move |draft| draft.return_instead(Some(id.into())));
    }
    edits.add(|draft| draft.return_instead(None));
}

pub fn drop_instructions(_: &Module, function: &Function, edits: &mut Edits) {
    edits.add(|draft| {
        let live = live_instructions(&draft.module, &draft.function, |_| false);
        draft.function.retain_insts(|id, _| live.contains(&id));
        Some(())
    });
    let ids: Vec<_> = function.instructions().filter(|(_, inst)| !inst.is_terminator()).map(|(id, _)| id).collect();
    for span in spans(ids.len(), is_large(function)) {
        let dropped: FxHashSet<_> = ids[span].iter().copied().collect();
        edits.add(move |draft| {
            draft.function.retain_insts(|id, _| !dropped.contains(&id));
            Some(())
        });
    }
}

/// Puts in an instruction's place a value that it is computed from, with a cast if the types differ.
///
/// This takes away the detours that the guilty pass itself would fold before it goes wrong.
pub fn bypass(_: &Module, function: &Function, edits: &mut Edits) {
    if is_large(function) {
        return;
    }
    let stored = || function.instructions().filter(|(_, inst)| matches!(inst.op, Op::Store(_)));
    let sources = |value: &Value| -> Vec<Value> {
        match value.as_inst().map(|id| &function.insts[id]) {
            Some(inst) if matches!(inst.op, Op::Load(_)) => stored().map(|(_, s)| s.operands[0].clone()).collect(),
            Some(inst) if inst.call().is_some() => inst.args().to_vec(),
            Some(inst) => inst.operands.to_vec(),
            None => Vec::new(),
        }
    };
    for (id, inst) in function.instructions().filter(|(_, inst)| inst.ty != Type::Void && !inst.is_terminator()) {
        let further = |near: &Vec<Value>| Some(near.iter().flat_map(sources).take(16).collect());
        let ancestors = std::iter::successors(Some(sources(&id.into())), further).take(3).flatten().unique();
        for source in ancestors.filter(|source| *source != id.into()) {
            let ty = function.type_of(&source);
            if ty == inst.ty {
                edits.add(move |draft| replace(draft, id, source.clone()));
            } else if inst.op != Op::Phi && source.as_const().is_none() {
                for cast in casts(&ty, &inst.ty) {
                    let cast = Inst::new(Op::Cast(cast), inst.ty.clone(), [source.clone()]);
                    edits.add(move |draft| {
                        draft.function.insts[id] = cast.clone();
                        Some(())
                    });
                }
            }
        }
    }
}

fn casts(from: &Type, to: &Type) -> Vec<CastOp> {
    let width = |ty: &Type| ty.int_width().or(ty.float_kind().map(|kind| kind.bits()));
    let bits = |ty: &Type| Some(u64::from(width(ty)?) * u64::from(ty.lanes().unwrap_or(1)));
    let (Some(narrow), Some(wide)) = (bits(from), bits(to)) else { return Vec::new() };
    match (from.scalar(), to.scalar()) {
        _ if narrow == wide => vec![CastOp::BitCast],
        _ if !from.has_shape_of(to) => Vec::new(),
        (Type::Int(_), Type::Int(_)) if narrow < wide => vec![CastOp::ZExt, CastOp::SExt],
        (Type::Int(_), Type::Int(_)) => vec![CastOp::Trunc],
        (Type::Float(_), Type::Float(_)) => vec![if narrow < wide { CastOp::FpExt } else { CastOp::FpTrunc }],
        _ => Vec::new(),
    }
}

fn replace(draft: &mut Draft, id: InstId, value: Value) -> Option<()> {
    draft.function.map_values(|used| (*used == id.into()).then(|| value.clone()));
    draft.function.retain_insts(|other, _| other != id);
    Some(())
}

/// Makes an operand an argument of its own, or a plainer constant; and a value a constant.
pub fn simplify_operands(module: &Module, function: &Function, edits: &mut Edits) {
    if is_large(function) {
        return;
    }
    for (id, inst) in function.instructions() {
        for (index, operand) in inst.operands.iter().enumerate().filter(|&(index, _)| may_vary(module, inst, index)) {
            let ty = function.type_of(operand);
            let plainer = operand.as_const().map(plainer_constants).unwrap_or_default();
            edits.add(move |draft| {
                draft.function.insts[id].operands[index] = draft.fresh(&ty)?;
                Some(())
            });
            for constant in plainer {
                edits.add(move |draft| {
                    draft.function.insts[id].operands[index] = constant.clone().into();
                    Some(())
                });
            }
        }
        // A value that must be known, as `xor %x, %x` is, can often be a constant.
        for constant in plain_constants(&inst.ty) {
            edits.add(move |draft| replace(draft, id, constant.clone().into()));
        }
    }
}

/// Makes every number an argument.
pub fn free_constants(draft: &mut Draft) -> Option<()> {
    let before = draft.function.clone();
    for (id, inst) in before.instructions() {
        for (index, operand) in inst.operands.iter().enumerate() {
            let number = operand.as_const().filter(|constant| constant.symbol().is_none());
            if let Some(number) = number.filter(|_| may_vary(&draft.module, inst, index)) {
                draft.function.insts[id].operands[index] = draft.fresh(number.ty())?;
            }
        }
    }
    Some(())
}

/// False for callees and for operands that must be literals.
fn may_vary(module: &Module, inst: &Inst, index: usize) -> bool {
    match &inst.op {
        Op::Switch => index == 0,
        Op::ShuffleVector => index < 2,
        _ if inst.call().is_none() => true,
        _ => {
            // A target's intrinsic may be declared without its `immarg`s.
            let is_opaque = inst.intrinsic().is_none()
                && module.callee(inst).is_some_and(|callee| callee.name.as_str().starts_with("llvm."));
            inst.args().get(index).is_some_and(|arg| !(is_opaque && arg.as_const().is_some()))
        }
    }
}

fn plain_constants(ty: &Type) -> Vec<Constant> {
    match (ty.scalar(), ty) {
        (_, Type::ScalableVector(..)) => Vec::new(),
        (&Type::Int(width), _) => {
            [0, 1, -1].into_iter().map(|value| Constant::splat(ty, Constant::int(width, value))).unique().collect()
        }
        (Type::Float(_), _) => vec![Constant::zero(ty.clone())],
        _ => Vec::new(),
    }
}

fn plainer_constants(constant: &Constant) -> Vec<Constant> {
    let ty = constant.ty();
    let lanes = (0..ty.lanes().unwrap_or(0)).filter_map(|lane| constant.lane(lane)).unique().take(4);
    plain_constants(ty).into_iter().take(2).chain(lanes.map(|lane| Constant::splat(ty, lane))).collect()
}
