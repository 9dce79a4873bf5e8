//! Operations on integers, and those that take any type: `select` and `freeze`.

use crate::Feature;
use crate::builder::Builder;
use crate::constants::{self, bits_of};
use crate::dice::Dice;
use lockstep_ir::intrinsics::Intrinsic::{self, *};
use lockstep_ir::{BinaryOp, CastOp, Constant, Inst, IntPredicate, Op, Type, Value};
use strum::VariantArray;

/// The width of an integer type on which more than logic may be done.
pub fn numeric_width(b: &mut Builder, ty: &Type) -> Option<u32> {
    ty.int_width().filter(|&width| width > 1 || b.tries(Feature::BoolArithmetic, 100))
}

fn binary(b: &mut Builder, ops: &[BinaryOp], ty: &Type, size: u32) -> Value {
    let (left, right) = b.operands(ty, size);
    b.binary(b.dice.pick(ops), left, right)
}

fn binary_intrinsic(b: &mut Builder, choices: &[Intrinsic], ty: &Type, size: u32) -> Option<Value> {
    let (left, right) = b.operands(ty, size);
    b.intrinsic(b.pick_intrinsic(choices), ty, vec![left, right])
}

pub fn arithmetic(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use BinaryOp::*;
    numeric_width(b, ty)?;
    if b.dice.chance(12) {
        let negated = b.value(ty, size);
        return Some(b.binary(Sub, constants::int(ty, 0).into(), negated));
    }
    Some(binary(b, &[Add, Add, Add, Sub, Sub, Mul, Mul], ty, size))
}

pub fn bitwise(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use BinaryOp::*;
    let width = ty.int_width()?;
    if b.dice.chance(15) {
        let inverted = b.value(ty, size);
        let ones = b.constant_by(ty, true, |_| Constant::int(width, -1));
        return Some(b.binary(Xor, inverted, ones));
    }
    if width == 1 {
        let (left, right) = conditions(b, ty, size);
        return Some(b.binary(b.dice.pick(&[And, And, Or, Or, Xor]), left, right));
    }
    Some(binary(b, &[And, And, Or, Or, Xor], ty, size))
}

/// Two operands for logic. Constants would only fold it away.
fn conditions(b: &mut Builder, ty: &Type, size: u32) -> (Value, Value) {
    match b.operands(ty, size + 1) {
        (Value::Const(_), other) | (other, Value::Const(_)) if b.dice.chance(80) => (other, b.value(ty, 1)),
        pair => pair,
    }
}

pub fn shift_amount(b: &mut Builder, ty: &Type, width: u32) -> Value {
    let dice = b.dice;
    b.constant_by(ty, true, |constants| constants.shift_amount(dice, width))
}

/// A value and an amount to shift it by, which is in range on at least some inputs.
fn shift_operands(b: &mut Builder, ty: &Type, width: u32, size: u32) -> (Value, Value) {
    if b.dice.chance(65) {
        return (b.value(ty, size), shift_amount(b, ty, width));
    }
    let shifted = b.operand(ty, size.saturating_sub(1), 45);
    let amount = b.input(ty);
    let amount = match b.dice.below(6) {
        0 | 1 => b.binary(BinaryOp::And, amount, constants::int(ty, i128::from(width) - 1).into()),
        2 => b.binary(BinaryOp::Sub, constants::int(ty, i128::from(width - b.dice.below(2))).into(), amount),
        3 if size > 0 => b.value(ty, 1),
        _ => amount,
    };
    (shifted, amount)
}

pub fn shift(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let width = numeric_width(b, ty)?;
    let (shifted, amount) = shift_operands(b, ty, width, size);
    Some(b.binary(b.dice.pick(&[BinaryOp::Shl, BinaryOp::Shl, BinaryOp::LShr, BinaryOp::AShr]), shifted, amount))
}

/// A constant that is zero in no lane.
pub fn divisor(b: &mut Builder, ty: &Type, width: u32) -> Value {
    let dice = b.dice;
    b.constant_by(ty, false, |constants| {
        let drawn = constants.scalar(dice, ty.scalar());
        if bits_of(&drawn) == Some(0) { Constant::int(width, 3) } else { drawn }
    })
}

pub fn division(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use BinaryOp::*;
    let width = numeric_width(b, ty)?;
    let (dividend, by) = match b.operands(ty, size) {
        (dividend, Value::Const(_)) => (dividend, divisor(b, ty, width)),
        pair => pair,
    };
    Some(b.binary(b.dice.pick(&[UDiv, SDiv, URem, SRem]), dividend, by))
}

pub fn predicate(dice: &Dice) -> IntPredicate {
    dice.pick(if dice.chance(20) { &[IntPredicate::Eq, IntPredicate::Ne] } else { IntPredicate::VARIANTS })
}

pub fn int_compare(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    (ty.int_width()? == 1).then_some(())?;
    let compared = match b.dice.pick(&b.swarm.scalars) {
        scalar @ Type::Ptr(..) => ty.with_scalar(scalar),
        Type::Int(1) if b.dice.chance(35) => ty.clone(),
        _ => b.int_like(ty),
    };
    let (left, right) = b.operands(&compared, size);
    Some(b.icmp(predicate(b.dice), left, right))
}

/// A comparison of whatever the function computes with, for one that drew no way to make a condition.
pub fn compare(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let of_floats = b.dice.pick(&b.swarm.scalars).float_kind().is_some();
    b.produce(if of_floats { Feature::FloatCompare } else { Feature::IntCompare }, ty, size)
}

pub fn three_way_compare(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    (ty.int_width()? > 1 && SCmp.since() <= b.target.version).then_some(())?;
    let (left, right) = b.operands(&b.int_like(ty), size);
    b.intrinsic(b.dice.pick(&[SCmp, UCmp]), ty, vec![left, right])
}

pub fn cast(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let width = ty.int_width()?;
    let others = b.swarm.widths.iter().copied().chain(b.dice.chance(50).then_some(1));
    let from = b.dice.any(others.filter(|&other| other != width))?;
    // Conditions mostly come from comparisons.
    (width > 1 || b.dice.chance(40)).then_some(())?;
    let source = b.value(&ty.with_scalar(Type::Int(from)), size + u32::from(from == 1));
    let op = if from > width { CastOp::Trunc } else { b.dice.pick(&[CastOp::ZExt, CastOp::SExt]) };
    Some(b.cast(op, source, ty))
}

/// `abs`, `ctlz` or `cttz`, which may make one input poison.
fn with_poison_option(b: &mut Builder, intrinsic: Intrinsic, ty: &Type, size: u32) -> Option<Value> {
    let operand = b.value(ty, size);
    b.intrinsic(intrinsic, ty, vec![operand, Constant::bool(b.dice.chance(40)).into()])
}

pub fn min_max(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    numeric_width(b, ty)?;
    if b.dice.chance(22) {
        return with_poison_option(b, Abs, ty, size);
    }
    binary_intrinsic(b, &[SMin, SMax, UMin, UMax], ty, size)
}

pub fn bit_count(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    numeric_width(b, ty)?;
    if b.dice.chance(65) {
        return with_poison_option(b, b.dice.pick(&[Ctlz, Cttz]), ty, size);
    }
    let counted = b.value(ty, size);
    b.intrinsic(CtPop, ty, vec![counted])
}

pub fn bit_reverse(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let bytes = numeric_width(b, ty)?.is_multiple_of(16) && b.dice.chance(60);
    let reversed = b.value(ty, size);
    b.intrinsic(if bytes { BSwap } else { BitReverse }, ty, vec![reversed])
}

pub fn funnel_shift(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let width = numeric_width(b, ty)?;
    let (high, low) = b.operands(ty, size);
    let low = if b.dice.chance(35) { high.clone() } else { low };
    let amount = if b.dice.chance(50) { shift_amount(b, ty, width) } else { b.operand(ty, b.dice.low(0..=1), 35) };
    b.intrinsic(b.dice.pick(&[Fshl, Fshr]), ty, vec![high, low, amount])
}

pub fn saturating(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let width = numeric_width(b, ty)?;
    if b.dice.chance(12) {
        let (shifted, amount) = shift_operands(b, ty, width, size);
        return b.intrinsic(b.dice.pick(&[SShlSat, UShlSat]), ty, vec![shifted, amount]);
    }
    binary_intrinsic(b, &[SAddSat, UAddSat, SSubSat, USubSat], ty, size)
}

pub const WITH_OVERFLOW: [(Intrinsic, BinaryOp); 6] = [
    (SAddWithOverflow, BinaryOp::Add),
    (UAddWithOverflow, BinaryOp::Add),
    (SSubWithOverflow, BinaryOp::Sub),
    (USubWithOverflow, BinaryOp::Sub),
    (SMulWithOverflow, BinaryOp::Mul),
    (UMulWithOverflow, BinaryOp::Mul),
];

/// The result and the overflow bit of a checked operation.
pub fn checked(b: &mut Builder, intrinsic: Intrinsic, left: Value, right: Value) -> Option<[Value; 2]> {
    let number = b.type_of(&left);
    let fields = [number.clone(), number.with_scalar(Type::BOOL)];
    let pair = b.intrinsic(intrinsic, &Type::structure(fields.to_vec()), vec![left, right])?;
    Some([0, 1].map(|index| {
        b.offer(Inst::new(Op::ExtractValue([index].into()), fields[index as usize].clone(), [pair.clone()]))
    }))
}

pub fn overflow(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let number = if ty.int_width()? == 1 { b.int_like(ty) } else { ty.clone() };
    let (left, right) = b.operands(&number, size);
    let [result, overflowed] = checked(b, b.dice.pick(&WITH_OVERFLOW).0, left, right)?;
    if number != *ty {
        return Some(overflowed);
    }
    if b.dice.chance(55) {
        return Some(result);
    }
    let instead = b.operand(ty, b.dice.low(0..=2), 80);
    Some(b.select(overflowed, instead, result))
}

pub fn select(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let shape = if b.dice.chance(80) { ty.with_scalar(Type::BOOL) } else { Type::BOOL };
    let [for_condition, for_arms] = b.dice.split(size);
    let (condition, first, second) = match b.dice.below(10) {
        // The arms are made of what the condition compares.
        0..=4 if shape.has_shape_of(ty) => {
            let (left, right) = b.operands(ty, for_condition);
            let test = match ty.float_kind() {
                Some(_) => Op::FCmp(super::float::predicate(b.dice)),
                None => Op::ICmp(predicate(b.dice)),
            };
            let condition = b.emit(b.compare_inst(test, left.clone(), right.clone()));
            let [first, second] = b.dice.split(for_arms);
            let mut arm = |compared: Value, size| match compared {
                _ if size == 0 && b.dice.chance(25) => b.constant(ty),
                Value::Const(_) if size == 0 => compared,
                _ => b.value_from(vec![compared], ty, size),
            };
            (condition, arm(left, first), arm(right, second))
        }
        // One arm is an operation on the other.
        5..=6 => {
            let condition = b.value(&shape, for_condition);
            let plain = b.leaf(ty);
            (condition, b.value_from(vec![plain.clone()], ty, for_arms.max(1)), plain)
        }
        7 => (b.value(&shape, size), b.constant(ty), b.constant(ty)),
        _ => {
            let condition = b.value(&shape, for_condition);
            let (first, second) = b.operands(ty, for_arms);
            (condition, first, second)
        }
    };
    let second = if b.tries(Feature::Poison, 10) { b.hole(ty).into() } else { second };
    Some(if b.dice.chance(50) { b.select(condition, first, second) } else { b.select(condition, second, first) })
}

pub fn predicated(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use BinaryOp::*;
    let op = match ty.scalar() {
        Type::Int(_) => b.dice.pick(&[Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv]),
        Type::Float(_) => b.dice.pick(&[FAdd, FSub, FMul, FDiv]),
        _ => return None,
    };
    let condition = b.value(&ty.with_scalar(Type::BOOL), size.min(1));
    let old = b.leaf(ty);
    let by = b.other_than(&old, ty);
    let new = if b.dice.chance(80) { b.binary(op, old.clone(), by) } else { b.binary(op, by, old.clone()) };
    Some(if b.dice.chance(50) { b.select(condition, new, old) } else { b.select(condition, old, new) })
}

pub fn logical_select(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    (ty.int_width()? == 1).then_some(())?;
    let (first, second) = conditions(b, ty, size);
    Some(short_circuit(b, b.dice.chance(50), first, second))
}

/// `first && second`, or `first || second`.
pub fn short_circuit(b: &mut Builder, both: bool, first: Value, second: Value) -> Value {
    let settled = constants::int(&b.type_of(&first), i128::from(!both)).into();
    if both { b.select(first, second, settled) } else { b.select(first, settled, second) }
}

pub fn freeze(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let frozen = if b.tries(Feature::Poison, 20) { b.hole(ty).into() } else { b.value(ty, size) };
    Some(b.emit(Inst::new(Op::Freeze, ty.clone(), [frozen])))
}
