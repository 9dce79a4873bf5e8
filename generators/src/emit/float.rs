//! Operations on floats.

use crate::builder::{Builder, i32_value};
use crate::convert::float_cast;
use crate::dice::Dice;
use crate::promises::FLOAT_CLASSES;
use lockstep_ir::intrinsics::Intrinsic::{self, *};
use lockstep_ir::{BinaryOp, CastOp, FloatPredicate, Inst, Op, Type, Value};
use strum::VariantArray;

fn binary(b: &mut Builder, ops: &[BinaryOp], ty: &Type, size: u32) -> Option<Value> {
    ty.float_kind()?;
    let (left, right) = b.operands(ty, size);
    Some(b.binary(b.dice.pick(ops), left, right))
}

fn unary_intrinsic(b: &mut Builder, choices: &[Intrinsic], ty: &Type, size: u32) -> Option<Value> {
    ty.float_kind()?;
    let operand = b.value(ty, size);
    b.intrinsic(b.pick_intrinsic(choices), ty, vec![operand])
}

fn binary_intrinsic(b: &mut Builder, choices: &[Intrinsic], ty: &Type, size: u32) -> Option<Value> {
    ty.float_kind()?;
    let (left, right) = b.operands(ty, size);
    b.intrinsic(b.pick_intrinsic(choices), ty, vec![left, right])
}

pub fn arithmetic(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    binary(b, &[BinaryOp::FAdd, BinaryOp::FSub, BinaryOp::FMul], ty, size)
}

pub fn division(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    binary(b, &[BinaryOp::FDiv, BinaryOp::FDiv, BinaryOp::FRem], ty, size)
}

pub fn sign(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    ty.float_kind()?;
    match b.dice.below(5) {
        0 | 1 => unary_intrinsic(b, &[FAbs], ty, size),
        2 => binary_intrinsic(b, &[CopySign], ty, size),
        _ => {
            let negated = b.value(ty, size);
            Some(b.emit(Inst::new(Op::FNeg, ty.clone(), [negated])))
        }
    }
}

/// Any predicate but the two that ignore their operands.
pub fn predicate(dice: &Dice) -> FloatPredicate {
    dice.pick(&FloatPredicate::VARIANTS[1..15])
}

/// The type of floats to test, if `ty` is that of a condition.
fn tested(b: &Builder, ty: &Type) -> Option<Type> {
    b.float_like(ty).filter(|_| ty.int_width() == Some(1))
}

pub fn compare(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let (left, right) = b.operands(&tested(b, ty)?, size);
    Some(b.emit(b.compare_inst(Op::FCmp(predicate(b.dice)), left, right)))
}

pub fn class_mask(dice: &Dice) -> Value {
    let mask =
        if dice.chance(70) { dice.pick(FLOAT_CLASSES) | dice.pick(&[0, 0, 3, 0x60]) } else { dice.bits() as u16 };
    i32_value(if dice.chance(35) { !mask & 0x3ff } else { mask & 0x3ff })
}

pub fn class(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let float = tested(b, ty).filter(|_| IsFpClass.since() <= b.target.version)?;
    let operand = b.value(&float, size);
    b.intrinsic(IsFpClass, ty, vec![operand, class_mask(b.dice)])
}

pub fn cast(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let bits = ty.float_kind()?.bits();
    let from = *b.dice.any(b.swarm.floats.iter().filter(|other| other.bits() != bits))?;
    let source = b.value(&ty.with_scalar(Type::Float(from)), size);
    Some(b.cast(float_cast(from.bits(), bits), source, ty))
}

pub fn int_cast(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    if ty.float_kind().is_some() {
        let from = if b.dice.chance(12) { ty.with_scalar(Type::BOOL) } else { b.int_like(ty) };
        let source = b.value(&from, size);
        return Some(b.cast(b.dice.pick(&[CastOp::SiToFp, CastOp::UiToFp]), source, ty));
    }
    let from = b.float_like(ty)?;
    super::integer::numeric_width(b, ty)?;
    let source = b.value(&from, size);
    if b.dice.chance(20) {
        return b.intrinsic(b.dice.pick(&[FpToSiSat, FpToUiSat]), ty, vec![source]);
    }
    Some(b.cast(b.dice.pick(&[CastOp::FpToSi, CastOp::FpToUi]), source, ty))
}

pub fn min_max(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let all = [MinNum, MaxNum, Minimum, Maximum, MinimumNum, MaximumNum];
    binary_intrinsic(b, if b.swarm.portable { &all[..4] } else { &all }, ty, size)
}

pub const ROUNDINGS: &[Intrinsic] = &[Floor, Ceil, Trunc, Rint, NearbyInt, Round, RoundEven];

pub fn rounding(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let exact_too: &[Intrinsic] = if b.swarm.portable { &[Sqrt] } else { &[Sqrt, Sqrt, Canonicalize] };
    unary_intrinsic(b, if b.dice.chance(70) { ROUNDINGS } else { exact_too }, ty, size)
}

pub fn fma(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    ty.float_kind()?;
    let [for_product, for_addend] = b.dice.split(size);
    let (left, right) = b.operands(ty, for_product);
    let addend = b.operand(ty, for_addend, 40);
    b.intrinsic(b.dice.pick(&[Fma, Fma, FMulAdd]), ty, vec![left, right, addend])
}

pub fn math_library(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    ty.float_kind()?;
    match b.pick_intrinsic(&[PowI, Ldexp, Ldexp, Pow, Exp2]) {
        Pow => binary_intrinsic(b, &[Pow], ty, size),
        Exp2 => unary_intrinsic(b, &[Exp2, Exp2, Exp, Log2, Log, Sin, Cos], ty, size),
        scaling => {
            let base = b.value(ty, size);
            let exponent_type = if scaling == PowI { Type::Int(32) } else { ty.with_scalar(Type::Int(32)) };
            let exponent = b.operand(&exponent_type, 0, 70);
            b.intrinsic(scaling, ty, vec![base, exponent])
        }
    }
}
