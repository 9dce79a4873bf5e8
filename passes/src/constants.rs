//! Reading and making constant operands, scalar or vector alike.

use lockstep_ir::{BigInt, BigUint, Constant, ConstantKind, FloatKind, Type, Value};

/// A number in every lane of an integer type.
pub fn int(ty: &Type, value: impl Into<BigInt>) -> Value {
    splat(ty, Constant::int(ty.int_width().expect("the type is an integer's"), value))
}

/// A scalar in every lane. For a scalable vector this is `splat`, which needs LLVM 18, so passes leave those alone.
pub fn splat(ty: &Type, scalar: Constant) -> Value {
    Constant::splat(ty, scalar).into()
}

/// The lanes of a fixed vector constant, or the scalar itself.
pub fn lanes(constant: &Constant) -> Option<Vec<Constant>> {
    match constant.ty().lanes() {
        Some(count) => (0..count).map(|lane| constant.lane(lane)).collect(),
        None => Some(vec![constant.clone()]),
    }
}

/// Whether every lane is a plain number: no `undef`, poison, address or expression.
pub fn is_literal(constant: &Constant) -> bool {
    let is_number = |lane: &Constant| matches!(lane.kind(), ConstantKind::Int(_) | ConstantKind::Float(_));
    lanes(constant).is_some_and(|lanes| lanes.iter().all(is_number))
}

/// The bits of each lane, if all are integer literals.
pub fn int_lanes(value: &Value) -> Option<Vec<BigUint>> {
    let bits = |lane: Constant| if let ConstantKind::Int(bits) = lane.kind() { Some(bits.clone()) } else { None };
    lanes(value.as_const()?)?.into_iter().map(bits).collect()
}

/// The number that is in every lane, if it fits.
pub fn splat_int(value: &Value) -> Option<u128> {
    let lanes = int_lanes(value)?;
    lanes.first().filter(|first| lanes.iter().all(|lane| lane == *first))?.try_into().ok()
}

pub fn is_all_ones(value: &Value) -> bool {
    let width = value.as_const().and_then(|constant| constant.ty().int_width());
    width.zip(int_lanes(value)).is_some_and(|(width, lanes)| lanes.iter().all(|lane| lane.count_ones() == width.into()))
}

/// An index that is a literal below `limit`.
pub fn index_below(value: &Value, limit: u32) -> Option<u32> {
    u32::try_from(value.as_const()?.as_u64()?).ok().filter(|&index| index < limit)
}

/// The bits of the significand, the hidden one included; none for the formats that are not IEEE's kind.
pub fn precision(kind: FloatKind) -> Option<u32> {
    match kind {
        FloatKind::Half => Some(11),
        FloatKind::BFloat => Some(8),
        FloatKind::Float => Some(24),
        FloatKind::Double => Some(53),
        FloatKind::Fp128 => Some(113),
        FloatKind::X86Fp80 | FloatKind::PpcFp128 => None,
    }
}
