//! The LangRef's definitions on unbounded integers and software floats.
//!
//! LLVM may refine poison to any value, so it cannot show where poison must not be. These definitions do.

use super::Case;
use super::catalogue::{Kind, Operation};
use super::values::{Element, Format, Value, with_format};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, Flags, RmwOp};
use num_bigint::{BigInt, BigUint};
use num_traits::{FromPrimitive, One, Zero};
use rustc_apfloat::Float;

/// Which lanes are poison, or none for UB; if this module knows.
pub fn poison(case: &Case) -> Option<Option<Vec<bool>>> {
    use Intrinsic::*;
    let Case { operation, operands, .. } = case;
    let lanes = 0..operation.result.count();
    let is_reduction = matches!(operation.kind, Kind::Intrinsic(it) if it.name().starts_with("llvm.vector.reduce."));
    let excludes_floats = operation.flags.intersects(Flags::NNAN | Flags::NINF);
    let is_poison: &dyn Fn(usize) -> bool = match operation.kind {
        Kind::Move | Kind::Atomic(RmwOp::Xchg) => return None,
        Kind::Intrinsic(VectorReverse | VectorExtract | VectorInsert | Expect | ExpectWithProbability) => return None,
        Kind::Binary(op) if lanes.clone().any(|lane| traps(op, case, lane)) => return Some(None),
        // These flags look at results that are not known here.
        _ if excludes_floats && (is_reduction || operation.is_approximate()) => return None,
        _ if is_reduction => &|_| operands.iter().flatten().any(Option::is_none),
        Kind::Cast(CastOp::BitCast) => &|lane| {
            let [from, to] = [operation.operands[0], operation.result].map(|shape| shape.element.width() as usize);
            (lane * to..(lane + 1) * to).any(|bit| operands[0][bit / from].is_none())
        },
        _ => {
            &|lane| operands_in(case, lane).is_none_or(|x| breaks_promise(operation, &x) || is_excluded(case, lane, &x))
        }
    };
    Some(Some(lanes.map(is_poison).collect()))
}

/// The correctly rounded result of a float operation; if this module knows.
pub fn value(case: &Case) -> Option<Value> {
    let lane = |lane: usize| match operands_in(case, lane) {
        Some(x) => rounded(case.operation, &x).map(Some),
        None => Some(None),
    };
    let is_arithmetic =
        matches!(case.operation.kind, Kind::Binary(_) | Kind::Cast(_) | Kind::Intrinsic(Intrinsic::Fma));
    let is_lanewise = case.operation.kind != Kind::Cast(CastOp::BitCast);
    (is_arithmetic && is_lanewise && !case.is_open()).then(|| (0..case.operation.result.count()).map(lane).collect())?
}

fn operands_in(case: &Case, lane: usize) -> Option<Vec<&BigUint>> {
    case.operands.iter().map(|value| value[lane].as_ref()).collect()
}

fn traps(op: BinaryOp, case: &Case, lane: usize) -> bool {
    let element = case.operation.result.element;
    let [a, b] = [0, 1].map(|position| case.operands[position][lane].as_ref());
    let by_zero = b.is_none_or(BigUint::is_zero);
    match op {
        BinaryOp::UDiv | BinaryOp::URem => by_zero,
        BinaryOp::SDiv | BinaryOp::SRem => {
            by_zero || b == Some(&element.wrap((-1).into())) && a.is_none_or(|a| *a == element.sign_bit())
        }
        _ => false,
    }
}

fn breaks_promise(operation: &Operation, x: &[&BigUint]) -> bool {
    use {BinaryOp::*, Intrinsic::*};
    let Some(from) = operation.operands.first().map(|shape| shape.element) else { return false };
    let to = operation.result.element;
    let has = |flag| operation.flags.contains(flag);
    let int = |position: usize, signed| from.integer(x[position], signed);
    let fits = |number: BigInt, signed| to.integer(&to.wrap(number.clone()), signed) == number;
    let wraps = |exact: &dyn Fn(bool) -> BigInt| {
        has(Flags::NSW) && !fits(exact(true), true) || has(Flags::NUW) && !fits(exact(false), false)
    };
    let power = || BigInt::one() << u32::try_from(x[1]).unwrap();
    let is_negative = |position: usize| *x[position] >= from.sign_bit();
    match operation.kind {
        Kind::Binary(Shl | LShr | AShr) | Kind::Intrinsic(SShlSat | UShlSat) if *x[1] >= from.width().into() => true,
        Kind::Binary(Add) => wraps(&|signed| int(0, signed) + int(1, signed)),
        Kind::Binary(Sub) => wraps(&|signed| int(0, signed) - int(1, signed)),
        Kind::Binary(Mul) => wraps(&|signed| int(0, signed) * int(1, signed)),
        Kind::Binary(Shl) => wraps(&|signed| int(0, signed) * power()),
        Kind::Binary(LShr | AShr) => has(Flags::EXACT) && !(int(0, false) % power()).is_zero(),
        Kind::Binary(op @ (UDiv | SDiv)) => has(Flags::EXACT) && !(int(0, op == SDiv) % int(1, op == SDiv)).is_zero(),
        Kind::Binary(Or) => has(Flags::DISJOINT) && !(x[0] & x[1]).is_zero(),
        Kind::ICmp(_) => has(Flags::SAMESIGN) && is_negative(0) != is_negative(1),
        Kind::Cast(CastOp::Trunc) => wraps(&|signed| int(0, signed)),
        Kind::Cast(cast @ (CastOp::FpToSi | CastOp::FpToUi)) => {
            !BigInt::from_f64(from.number(x[0]).trunc()).is_some_and(|whole| fits(whole, cast == CastOp::FpToSi))
        }
        Kind::Cast(_) => has(Flags::NNEG) && is_negative(0),
        Kind::Intrinsic(Abs) => operation.body.contains("true") && *x[0] == from.sign_bit(),
        Kind::Intrinsic(Ctlz | Cttz) => operation.body.contains("true") && x[0].is_zero(),
        _ => false,
    }
}

/// Whether `nnan` or `ninf` rules out an operand or the result.
fn is_excluded(case: &Case, lane: usize, x: &[&BigUint]) -> bool {
    let operation = case.operation;
    let mut numbers: Vec<f64> =
        operation.operands.iter().zip(x).map(|(shape, bits)| shape.element.number(bits)).collect();
    let result = rounded(operation, x).or_else(|| case.result.as_ref()?[lane].clone());
    numbers.push(match operation.kind {
        Kind::Intrinsic(Intrinsic::Sqrt) => numbers[0].sqrt(),
        _ => result.map_or(0.0, |bits| operation.result.element.number(&bits)),
    });
    operation.flags.contains(Flags::NNAN) && numbers.iter().any(|number| number.is_nan())
        || operation.flags.contains(Flags::NINF) && numbers.iter().any(|number| number.is_infinite())
}

fn rounded(operation: &Operation, x: &[&BigUint]) -> Option<BigUint> {
    let (from, Element::Float(format)) = (operation.operands.first()?.element, operation.result.element) else {
        return None;
    };
    with_format!(format, F => {
        let float = |position: usize| F::from_bits(x[position].try_into().unwrap());
        let result: F = match operation.kind {
            Kind::Binary(BinaryOp::FAdd) => (float(0) + float(1)).value,
            Kind::Binary(BinaryOp::FSub) => (float(0) - float(1)).value,
            Kind::Binary(BinaryOp::FMul) => (float(0) * float(1)).value,
            Kind::Binary(BinaryOp::FDiv) => (float(0) / float(1)).value,
            Kind::Binary(BinaryOp::FRem) => float(0).c_fmod(float(1)).value,
            Kind::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd) => float(0).mul_add(float(1), float(2)).value,
            Kind::Cast(CastOp::FpExt | CastOp::FpTrunc) => return Some(format.nearest(from.number(x[0]))),
            Kind::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)) => {
                from.integer(x[0], cast == CastOp::SiToFp).to_string().parse().unwrap()
            }
            _ => return None,
        };
        Some(result.to_bits().into())
    })
}
