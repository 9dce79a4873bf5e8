//! Small changes to one instruction that keep its type, and need nothing from around it.
//!
//! Each gives none, and changes nothing, where it does not apply.

use crate::Feature;
use crate::builder::{Builder, always_poison, is_plain};
use crate::constants::{WIDEST, bits_of, by_lanes, fraction_bits, scalars_of};
use crate::dialect::{attachment, word};
use crate::emit::vector::{INT_REDUCTIONS, shuffle_mask};
use crate::emit::{float, integer};
use lockstep_ir::intrinsics::Intrinsic::{self, *};
use lockstep_ir::{Attr, Attrs, BinaryOp, CastOp, Constant, Flags, Inst, InstId, Op, Type, Value};

pub type Edit = fn(&mut Builder, InstId) -> Option<()>;

pub const LOCAL_EDITS: &[(Feature, f32, Edit)] = &[
    (Feature::EditFlags, 3.0, flags),
    (Feature::EditConstant, 4.0, constant),
    (Feature::EditPredicate, 4.0, predicate),
    (Feature::EditOpcode, 2.0, opcode),
    (Feature::EditOrder, 1.5, swap_operands),
    (Feature::EditAttribute, 1.5, result_promise),
];

pub fn any_local(b: &mut Builder, id: InstId) -> Option<()> {
    let allowed = |&(feature, weight, _): &(Feature, f32, Edit)| match feature {
        Feature::EditAttribute if !b.has(Feature::ValueAttributes) => 0.0,
        _ => weight,
    };
    (b.dice.weighted(LOCAL_EDITS, allowed)?.2)(b, id)
}

/// Whether constants and operations of this type can be drawn.
pub fn is_supported(ty: &Type) -> bool {
    let scalar =
        ty.int_width().is_some_and(|width| width <= WIDEST) || ty.float_kind().and_then(fraction_bits).is_some();
    is_plain(ty) && scalar && ty.lanes() <= Some(64)
}

/// The operands for which any value of the same type would be valid.
pub fn free_operands(b: &Builder, inst: &Inst) -> Vec<usize> {
    let count = match &inst.op {
        Op::ShuffleVector | Op::GetElementPtr(_) => inst.operands.len().min(2),
        Op::Switch => 1,
        Op::Alloca { .. } => 0,
        Op::Call(_) => inst.args().len(),
        _ => inst.operands.len(),
    };
    let mut free: Vec<usize> = (0..count).filter(|&index| is_plain(&b.type_of(&inst.operands[index]))).collect();
    if let Some(call) = inst.call() {
        let is_vendor = inst.callee().is_none_or(|name| name.as_str().starts_with("llvm."));
        match inst.intrinsic() {
            Some(known) if known.is_pure() || known == Assume && call.bundles.is_empty() => {
                known.immediate_args(&call.signature).for_each(|fixed| free.retain(|&index| index != fixed));
            }
            // Any constant might have to be one, and any pointer a particular one.
            _ if is_vendor => free.retain(|&index| {
                inst.operands[index].as_const().is_none() && is_supported(&b.type_of(&inst.operands[index]))
            }),
            _ => {}
        }
    }
    free
}

/// Sets an operand; for a phi, on every edge from the same block.
pub fn set_operand(b: &mut Builder, id: InstId, index: usize, value: Value) {
    let inst = &mut b.function.insts[id];
    for other in 0..inst.operands.len() {
        if other == index || inst.op == Op::Phi && inst.blocks[other] == inst.blocks[index] {
            inst.operands[other] = value.clone();
        }
    }
    inst.flags = inst.flags.difference(always_poison(inst));
}

fn flags(b: &mut Builder, id: InstId) -> Option<()> {
    let inst = &b.function.insts[id];
    let mut legal = b.target.legal_flags(inst).difference(always_poison(inst));
    if !b.has(Feature::LooseMath) {
        legal = legal.difference(Flags::REASSOC | Flags::ARCP | Flags::AFN | Flags::CONTRACT);
    }
    let mut toggled = b.dice.any(legal.iter())?;
    if b.dice.chance(25) {
        toggled |= b.dice.any(legal.iter())?;
    }
    b.function.insts[id].flags.toggle(toggled);
    Some(())
}

fn constant(b: &mut Builder, id: InstId) -> Option<()> {
    let inst = b.function.insts[id].clone();
    let last = inst.args().len().wrapping_sub(1);
    let special = match (&inst.op, inst.intrinsic()) {
        (Op::ShuffleVector, _) if b.dice.chance(70) => {
            let (lanes, width) = (inst.ty.lanes()?, b.type_of(&inst.operands[0]).lanes()?);
            let sources = if inst.operands[1].as_const().is_some_and(|c| *c == b.hole(c.ty())) { 1 } else { 2 };
            let (old, fresh) = (inst.operands[2].as_const()?, shuffle_mask(b, lanes, width, sources));
            Some((2, blend(b, old, fresh.as_const()?)?))
        }
        (_, Some(Abs | Ctlz | Cttz)) => {
            Some((last, Constant::bool(inst.operands[last].as_const()?.as_u64()? == 0).into()))
        }
        (_, Some(IsFpClass)) => Some((last, float::class_mask(b.dice))),
        _ => None,
    };
    let (index, new) = match special {
        Some(change) => change,
        None => {
            let is_constant = |&index: &usize| inst.operands[index].as_const().is_some_and(|c| is_supported(c.ty()));
            let index = b.dice.any(free_operands(b, &inst).into_iter().filter(is_constant))?;
            (index, other_constant(b, &inst, index)?)
        }
    };
    (new != inst.operands[index]).then(|| set_operand(b, id, index, new))
}

/// `fresh`, or `old` with one lane of it.
fn blend(b: &Builder, old: &Constant, fresh: &Constant) -> Option<Value> {
    let (old_lanes, fresh_lanes) = (scalars_of(old)?, scalars_of(fresh)?);
    let only = b.dice.chance(40).then(|| b.dice.index(old_lanes.len()));
    let lane = |lane: usize| if only.is_none_or(|only| only == lane) { &fresh_lanes[lane] } else { &old_lanes[lane] };
    Some(by_lanes(old.ty(), |index| lane(index as usize).clone()).into())
}

/// A constant near the one at `index`, which does not make the instruction poison or UB outright.
fn other_constant(b: &mut Builder, inst: &Inst, index: usize) -> Option<Value> {
    use BinaryOp::*;
    let old = inst.operands[index].as_const()?;
    let (ty, lanes) = (old.ty(), scalars_of(old)?);
    let mut scalar = b.constants.relative(b.dice, &b.dice.pick(&lanes));
    let bits = bits_of(&scalar)?;
    let limit = match (&inst.op, index) {
        (Op::Binary(Shl | LShr | AShr), 1) => ty.int_width(),
        (Op::ExtractElement, 1) | (Op::InsertElement, 2) => b.type_of(&inst.operands[0]).lanes(),
        (Op::GetElementPtr(_), 1) => Some(4),
        _ => None,
    };
    let divides = index == 1 && matches!(inst.op, Op::Binary(UDiv | SDiv | URem | SRem));
    if let Some(limit) = limit {
        scalar = Constant::int(ty.int_width()?, bits % u128::from(limit));
    }
    if divides && bits == 0 {
        return None;
    }
    if !divides && lanes.len() > 1 && b.tries(Feature::Poison, 40) {
        let hole = b.dice.below(lanes.len() as u32);
        return Some(
            by_lanes(ty, |lane| if lane == hole { b.hole(ty.scalar()) } else { lanes[lane as usize].clone() }).into(),
        );
    }
    blend(b, old, &Constant::splat(ty, scalar))
}

fn set_op(b: &mut Builder, id: InstId, op: Op) -> Option<()> {
    (b.function.insts[id].op != op).then_some(())?;
    b.function.insts[id].op = op;
    let legal = b.target.legal_flags(&b.function.insts[id]);
    b.function.insts[id].flags &= legal;
    Some(())
}

fn predicate(b: &mut Builder, id: InstId) -> Option<()> {
    let op = match b.function.insts[id].op {
        Op::ICmp(_) => Op::ICmp(integer::predicate(b.dice)),
        Op::FCmp(_) => Op::FCmp(float::predicate(b.dice)),
        _ => return None,
    };
    set_op(b, id, op)
}

/// Another member of the first group that holds `member`.
fn sibling<T: Copy + PartialEq>(b: &Builder, groups: &[&[T]], member: T) -> Option<T> {
    let group = groups.iter().find(|group| group.contains(&member))?;
    b.dice.any(group.iter().copied().filter(|&other| other != member))
}

fn opcode(b: &mut Builder, id: InstId) -> Option<()> {
    use BinaryOp::*;
    use CastOp::{FpToSi, FpToUi, SExt, SiToFp, UiToFp, ZExt};
    let inst = &b.function.insts[id];
    let logic: &[BinaryOp] = if inst.ty.int_width() == Some(1) { &[And, Or, Xor] } else { &[] };
    let op = match inst.op {
        Op::Binary(op) => {
            let groups: [&[_]; 5] = [
                logic,
                &[Add, Sub, Mul, And, Or, Xor],
                &[Shl, LShr, AShr],
                &[UDiv, SDiv, URem, SRem],
                &[FAdd, FSub, FMul, FDiv],
            ];
            Op::Binary(sibling(b, &groups, op)?)
        }
        Op::Cast(op) => Op::Cast(sibling(b, &[&[ZExt, SExt], &[FpToSi, FpToUi], &[SiToFp, UiToFp]], op)?),
        _ => return other_intrinsic(b, id),
    };
    set_op(b, id, op)
}

fn other_intrinsic(b: &mut Builder, id: InstId) -> Option<()> {
    let checked = integer::WITH_OVERFLOW.map(|(intrinsic, _)| intrinsic);
    let groups: [&[Intrinsic]; 11] = [
        &[SMin, SMax, UMin, UMax],
        &[SAddSat, UAddSat, SSubSat, USubSat],
        &[Ctlz, Cttz],
        &[Fshl, Fshr],
        &[SCmp, UCmp],
        &[MinNum, MaxNum, Minimum, Maximum],
        &[FpToSiSat, FpToUiSat],
        &[ReduceFMax, ReduceFMin],
        &checked,
        float::ROUNDINGS,
        INT_REDUCTIONS,
    ];
    let inst = &b.function.insts[id];
    let (other, signature) = (sibling(b, &groups, inst.intrinsic()?)?, inst.call()?.signature.clone());
    let callee = b.module.declare_intrinsic(other, signature.result.clone(), signature.params.clone())?;
    *b.function.insts[id].operands.last_mut()? = Constant::global(callee.name.clone(), 0).into();
    Some(())
}

pub fn is_commutative(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul)
}

fn swap_operands(b: &mut Builder, id: InstId) -> Option<()> {
    let inst = &b.function.insts[id];
    if inst.op == Op::Br && inst.blocks.len() == 2 {
        b.function.insts[id].blocks.swap(0, 1);
        return Some(());
    }
    // A constant that is fine as a dividend or a shifted value may be wrong as a divisor or an amount.
    let one_way = matches!(inst.op, Op::Binary(op) if !is_commutative(op)) && inst.operands[0].as_const().is_some();
    let free = if inst.op == Op::Phi || one_way { Vec::new() } else { free_operands(b, inst) };
    let (first, second) = (*b.dice.any(&free)?, *b.dice.any(&free)?);
    let [one, other] = [first, second].map(|index| &inst.operands[index]);
    let plain_args = inst.call().is_none_or(|call| call.arg_attrs[first] == call.arg_attrs[second]);
    let moves_index =
        matches!(inst.op, Op::InsertElement | Op::Store(_)) || inst.op == Op::Select && first.min(second) == 0;
    (one != other && b.type_of(one) == b.type_of(other) && plain_args && !moves_index).then_some(())?;
    b.function.insts[id].operands.swap(first, second);
    Some(())
}

/// `attrs` with one promise about a value of this type added, replaced or dropped.
pub fn other_promises(b: &Builder, attrs: &Attrs, ty: &Type) -> Option<Attrs> {
    is_plain(ty).then_some(())?;
    let new = b.restriction(ty).filter(|_| b.dice.chance(65)).unwrap_or_else(|| word("noundef"));
    let same_kind = |old: &Attr| match (&new, old) {
        (Attr::Range { .. }, Attr::Range { .. }) | (Attr::NoFpClass(_), Attr::NoFpClass(_)) => true,
        _ => *old == new,
    };
    let kept = attrs.iter().filter(|old| !same_kind(old)).cloned();
    let dropped = attrs.iter().any(same_kind) && (matches!(new, Attr::Word(_)) || b.dice.chance(50));
    Some(kept.chain((!dropped).then(|| new.clone())).collect())
}

fn result_promise(b: &mut Builder, id: InstId) -> Option<()> {
    let inst = &b.function.insts[id];
    matches!(inst.op, Op::Call(_) | Op::Load(_)).then_some(())?;
    if let Some(call) = inst.call().filter(|_| b.dice.chance(70)) {
        let attrs = other_promises(b, &call.result_attrs, &inst.ty)?;
        if let Op::Call(call) = &mut b.function.insts[id].op {
            call.result_attrs = attrs;
        }
        return Some(());
    }
    let range = b.range_metadata(&inst.ty)?;
    let metadata = &mut b.function.insts[id].metadata;
    let had = metadata.extract_if(.., |old| old.kind == "range").count() > 0;
    if !had || b.dice.chance(50) {
        metadata.push(attachment("range", range));
    }
    Some(())
}
