//! The values of integer and float literals.

use crate::{BigInt, BigUint, Constant, ConstantKind, FloatKind, Type, limits};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, ppc::DoubleDouble};

pub(super) fn integer(text: &str) -> Option<BigInt> {
    // No longer literal can fit the widest type, and converting one takes quadratic time.
    if text.len() > limits::MAX_INT_WIDTH as usize / 3 {
        return None;
    }
    if let Ok(small) = text.parse::<i64>() {
        return Some(small.into());
    }
    let hexadecimal = |digits: &str| BigUint::parse_bytes(digits.as_bytes(), 16).map(BigInt::from);
    match text.split_at_checked(3) {
        Some(("u0x", digits)) => hexadecimal(digits),
        // LLVM takes the highest set bit for the sign.
        Some(("s0x", digits)) => hexadecimal(digits)
            .map(|value| if value.bits() == 0 { value } else { &value - (BigInt::from(1) << value.bits()) }),
        _ => text.parse().ok(),
    }
}

/// Whether the value is a signed or an unsigned integer of this width.
pub(super) fn fits(value: &BigInt, width: u32) -> bool {
    let magnitude = if *value < BigInt::ZERO { (!value).bits() + 1 } else { value.bits() };
    magnitude <= width.into()
}

/// A float literal, which must be exact in its type.
pub(super) fn float(kind: FloatKind, text: &str) -> Option<Constant> {
    let hex = |digits: &str| {
        let valid = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok().filter(|_| valid).map(u128::from) }
    };
    let bits = match (kind, text.split_at_checked(3)) {
        (FloatKind::Half, Some(("0xH", digits))) | (FloatKind::BFloat, Some(("0xR", digits))) => {
            hex(digits).filter(|bits| bits >> 16 == 0)?
        }
        (FloatKind::X86Fp80, Some(("0xK", digits))) => {
            let (high, low) = digits.split_at(digits.len().min(4));
            hex(high)? << 64 | hex(low)?
        }
        (FloatKind::Fp128, Some(("0xL", digits))) | (FloatKind::PpcFp128, Some(("0xM", digits))) => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            hex(high)? << 64 | hex(low)?
        }
        _ => {
            let double = match text.strip_prefix("0x") {
                Some(digits) => hex(digits)?,
                None => text.parse::<f64>().ok().filter(|_| text.contains('.'))?.to_bits().into(),
            };
            match kind {
                FloatKind::Half => narrow::<Half>(double)?,
                FloatKind::BFloat => narrow::<BFloat>(double)?,
                FloatKind::Float => narrow::<Single>(double)?,
                FloatKind::Double => double,
                FloatKind::Fp128 | FloatKind::X86Fp80 | FloatKind::PpcFp128 => return None,
            }
        }
    };
    Some(Constant::new(Type::Float(kind), ConstantKind::Float(bits)))
}

/// The float nearest to a decimal number, `inf` or `nan`.
pub(super) fn nearest_float(kind: FloatKind, text: &str) -> Option<Constant> {
    fn parse<F: Float>(text: &str) -> Option<u128> {
        let value = text.parse::<f64>().ok()?;
        let magnitude = match value {
            _ if value.is_nan() => F::NAN,
            _ if value.is_infinite() && !text.contains(|digit: char| digit.is_ascii_digit()) => F::INFINITY,
            _ => text.parse::<F>().ok()?.abs(),
        };
        Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
    }
    let bits = match kind {
        FloatKind::Half => parse::<Half>(text),
        FloatKind::BFloat => parse::<BFloat>(text),
        FloatKind::Float => parse::<Single>(text),
        FloatKind::Double => parse::<Double>(text),
        FloatKind::Fp128 => parse::<Quad>(text),
        FloatKind::X86Fp80 => parse::<X87DoubleExtended>(text),
        FloatKind::PpcFp128 => parse::<DoubleDouble>(text),
    };
    Some(Constant::new(Type::Float(kind), ConstantKind::Float(bits?)))
}

fn narrow<F: Float>(double: u128) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let (value, mut inexact) = (Double::from_bits(double), false);
    let narrowed: F = value.convert(&mut inexact).value;
    // Converting quiets a NaN, but a literal keeps its bits.
    let quiet_bit = u128::from(value.is_signaling()) << (F::PRECISION - 2);
    (!inexact).then(|| narrowed.to_bits() & !quiet_bit)
}
