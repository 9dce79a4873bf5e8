//! Constants that rewrites care about: small ones, limits, masks, and relatives of those that a function already has.

use crate::dice::Dice;
use lockstep_ir::{Constant, ConstantKind, FloatKind, Type};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use std::cell::RefCell;

/// The widest integer whose constants are computed here.
pub const WIDEST: u32 = 128;

/// Draws constants, and remembers them so that later ones can be related.
#[derive(Default)]
pub struct Constants {
    ints: RefCell<Vec<u128>>,
    floats: RefCell<Vec<(FloatKind, u128)>>,
}

impl Constants {
    pub fn remember(&self, constant: &Constant) {
        match (constant.ty(), bits_of(constant)) {
            (Type::Int(width @ 2..=WIDEST), Some(bits)) => self.ints.borrow_mut().push(signed(bits, *width) as u128),
            (Type::Float(kind), Some(bits)) => self.floats.borrow_mut().push((*kind, bits)),
            _ => constant.parts().iter().take(2).for_each(|lane| self.remember(lane)),
        }
    }

    pub fn scalar(&self, dice: &Dice, ty: &Type) -> Constant {
        let constant = match *ty {
            Type::Int(width) => Constant::int(width, self.int(dice, width.min(WIDEST)) as i128),
            Type::Float(kind) => float_from_bits(kind, self.float(dice, kind)),
            _ => Constant::zero(ty.clone()),
        };
        self.remember(&constant);
        constant
    }

    fn int(&self, dice: &Dice, width: u32) -> u128 {
        let earlier = dice.any(self.ints.borrow().iter().copied());
        if let Some(earlier) = earlier.filter(|_| dice.chance(40)) {
            return related_int(dice, earlier, width);
        }
        let (sign, bit) = (1u128 << (width - 1), 1u128 << dice.below(width));
        match dice.below(20) {
            0..=2 => 0,
            3..=4 => 1,
            5..=6 => u128::MAX,
            7..=9 => dice.between(2..=12).into(),
            10 => u128::from(dice.between(2..=12)).wrapping_neg(),
            11..=12 => dice.pick(&[sign, sign, sign - 1, sign - 1, sign + 1, sign.wrapping_sub(2)]),
            13..=14 => bit,
            15 => bit - 1,
            16 => bit.wrapping_neg(),
            17 => dice.pick(&[width - 1, width, width / 2, 127, 128, 255, 256, 0xffff]).into(),
            18 => dice.pick(&[!bit, bit + 1, (bit - 1) << dice.below(width), u128::MAX / 3, u128::MAX / 17]),
            _ => dice.bits(),
        }
    }

    /// A shift amount below `width`.
    pub fn shift_amount(&self, dice: &Dice, width: u32) -> Constant {
        let earlier = dice.any(self.ints.borrow().iter().copied().filter(|&bits| bits < width.into()));
        let amount = match (dice.below(10), earlier) {
            (0..=1, Some(earlier)) => earlier as u32,
            (2, Some(earlier)) => width - earlier as u32,
            (3..=4, _) => width - 1,
            (5, _) => dice.pick(&[width / 2, 8, 16]),
            (6..=7, _) => dice.between(1..=3),
            _ => dice.below(width),
        };
        self.ints.borrow_mut().push((amount % width).into());
        Constant::int(width, amount % width)
    }

    fn float(&self, dice: &Dice, kind: FloatKind) -> u128 {
        let Some(fraction) = fraction_bits(kind) else { return 0 };
        let earlier = dice.any(self.floats.borrow().iter().filter(|pair| pair.0 == kind).map(|pair| pair.1));
        if let Some(earlier) = earlier.filter(|_| dice.chance(35)) {
            return related_float(dice, earlier, kind);
        }
        let sign = 1u128 << (kind.bits() - 1);
        let (normal, infinity) = (1u128 << fraction, sign - (1u128 << fraction));
        let near = |value: f64| float_bits(kind, value);
        let magnitude = match dice.below(24) {
            0..=5 => 0,
            6..=9 => near(1.0),
            10..=12 => near(dice.pick(&[2.0, 2.0, 0.5, 0.5, 4.0, 0.25])),
            13..=15 => near(dice.pick(&[3.0, 1.5, 2.5, 5.0, 6.0, 10.0, 0.1, 42.0, 127.0, 255.0])),
            16..=17 => infinity,
            18 => infinity | dice.pick(&[normal >> 1, normal >> 1, normal >> 1 | 1, 1, normal - 1]),
            19 => dice.pick(&[1, normal - 1, normal, normal, infinity - 1]),
            // Where integers and the narrower formats end.
            20..=22 => {
                let power = (1u128 << dice.pick(&[7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64])) as f64;
                near(dice.pick(&[power, power, power - 1.0, power + 1.0, 1.0 / power, 65504.0]))
            }
            _ => dice.bits() % infinity,
        };
        if dice.chance(30) { magnitude | sign } else { magnitude }
    }

    /// A scalar close to `constant`, or related to it as the constants of one idiom are.
    pub fn relative(&self, dice: &Dice, constant: &Constant) -> Constant {
        match (constant.ty(), bits_of(constant).filter(|_| dice.chance(65))) {
            (&Type::Int(width @ ..=WIDEST), Some(bits)) => Constant::int(width, related_int(dice, bits, width)),
            (&Type::Float(kind), Some(bits)) => float_from_bits(kind, related_float(dice, bits, kind)),
            (ty, _) => self.scalar(dice, ty),
        }
    }
}

fn related_int(dice: &Dice, to: u128, width: u32) -> u128 {
    let as_shift = (to % u128::from(width)) as u32;
    match dice.below(16) {
        0..=2 => to,
        3..=4 => to.wrapping_add(1),
        5..=6 => to.wrapping_sub(1),
        7 => to.wrapping_neg(),
        8 => !to,
        9 => to << 1,
        10 => (signed(to, width) >> 1) as u128,
        11 => to ^ 1 << (width - 1),
        12 => 1 << as_shift,
        13 => dice.pick(&[(1 << as_shift) - 1, u128::MAX << as_shift, low_mask(width) >> as_shift]),
        14 => to.trailing_zeros().into(),
        _ => dice.pick(&[u128::from(width).wrapping_sub(to), to.wrapping_mul(3), to.wrapping_add(2)]),
    }
}

fn related_float(dice: &Dice, to: u128, kind: FloatKind) -> u128 {
    let Some(fraction) = fraction_bits(kind) else { return to };
    let sign = 1u128 << (kind.bits() - 1);
    let nearby = [to, to, to, to ^ sign, to ^ sign, to + 1, to.saturating_sub(1), to + (1 << fraction)];
    dice.pick(&nearby) & low_mask(kind.bits())
}

/// The stored bits of the significand, for the formats that GPUs have.
pub fn fraction_bits(kind: FloatKind) -> Option<u32> {
    match kind {
        FloatKind::Half => Some(10),
        FloatKind::BFloat => Some(7),
        FloatKind::Float => Some(23),
        FloatKind::Double => Some(52),
        _ => None,
    }
}

fn float_bits(kind: FloatKind, value: f64) -> u128 {
    fn round<F: Float>(value: Double) -> u128
    where
        Double: FloatConvert<F>,
    {
        value.convert(&mut false).value.to_bits()
    }
    let value = Double::from_bits(value.to_bits().into());
    match kind {
        FloatKind::Half => round::<Half>(value),
        FloatKind::BFloat => round::<BFloat>(value),
        FloatKind::Float => round::<Single>(value),
        FloatKind::Double => value.to_bits(),
        _ => 0,
    }
}

/// The value of a scalar float constant.
pub fn float_value(constant: &Constant) -> Option<f64> {
    fn widen<F: FloatConvert<Double>>(bits: u128) -> u128 {
        F::from_bits(bits).convert(&mut false).value.to_bits()
    }
    let bits = bits_of(constant)?;
    let double = match constant.ty().float_kind()? {
        FloatKind::Half => widen::<Half>(bits),
        FloatKind::BFloat => widen::<BFloat>(bits),
        FloatKind::Float => widen::<Single>(bits),
        FloatKind::Double => bits,
        _ => return None,
    };
    Some(f64::from_bits(double as u64))
}

fn float_from_bits(kind: FloatKind, bits: u128) -> Constant {
    Constant::new(Type::Float(kind), ConstantKind::Float(bits))
}

/// The float nearest to `value`, in every lane of `ty`.
pub fn float(ty: &Type, value: f64) -> Constant {
    let kind = ty.float_kind().unwrap_or(FloatKind::Double);
    Constant::splat(ty, float_from_bits(kind, float_bits(kind, value)))
}

/// `value` wrapped, in every lane of `ty`.
pub fn int(ty: &Type, value: i128) -> Constant {
    Constant::splat(ty, Constant::int(ty.int_width().unwrap_or(64), value))
}

/// A constant whose scalars `lane` gives.
pub fn by_lanes(ty: &Type, mut lane: impl FnMut(u32) -> Constant) -> Constant {
    match ty.lanes() {
        Some(lanes) => Constant::new(ty.clone(), ConstantKind::Aggregate((0..lanes).map(lane).collect())),
        None => lane(0),
    }
}

/// The lanes of a vector or the scalar itself; none for an expression.
pub fn scalars_of(constant: &Constant) -> Option<Vec<Constant>> {
    match constant.ty().lanes() {
        Some(lanes) => (0..lanes).map(|lane| constant.lane(lane)).collect(),
        None => Some(vec![constant.clone()]),
    }
}

pub fn bits_of(constant: &Constant) -> Option<u128> {
    match constant.kind() {
        ConstantKind::Int(bits) => bits.try_into().ok(),
        ConstantKind::Float(bits) => Some(*bits),
        _ => None,
    }
}

pub fn low_mask(width: u32) -> u128 {
    u128::MAX >> (WIDEST - width)
}

pub fn signed(bits: u128, width: u32) -> i128 {
    (bits << (WIDEST - width)) as i128 >> (WIDEST - width)
}
