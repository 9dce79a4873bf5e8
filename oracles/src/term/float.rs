//! Concrete IEEE 754 arithmetic on bit patterns, rounding to nearest with ties to even.
//!
//! Narrow formats compute in `f64` and round again. For the basic operations that is exact, because `f64` has more
//! than twice their precision plus two bits; `fma` and conversions from integers round to odd first.

use super::bits::mask;
use lockstep_ir::FloatKind;
use num_bigint::BigUint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    NearestEven,
    NearestAway,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Half, Self::BFloat, Self::Single, Self::Double];

    pub fn of(kind: FloatKind) -> Option<Self> {
        match kind {
            FloatKind::Half => Some(Self::Half),
            FloatKind::BFloat => Some(Self::BFloat),
            FloatKind::Float => Some(Self::Single),
            FloatKind::Double => Some(Self::Double),
            _ => None,
        }
    }

    pub fn exponent_bits(self) -> u32 {
        match self {
            Self::Half => 5,
            Self::BFloat | Self::Single => 8,
            Self::Double => 11,
        }
    }

    /// The stored bits of the significand.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn infinity(self) -> u64 {
        mask(self.exponent_bits()) << self.fraction_bits()
    }

    pub fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    /// The positive quiet NaN without a payload.
    pub fn nan(self) -> u64 {
        self.infinity() | self.quiet_bit()
    }

    pub fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign_bit() > self.infinity()
    }

    /// Whether every value of `other` is one of this format.
    pub fn holds(self, other: Self) -> bool {
        self.exponent_bits() >= other.exponent_bits() && self.fraction_bits() >= other.fraction_bits()
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::BFloat => f32::from_bits((bits as u32) << 16).into(),
            Self::Half => {
                let magnitude = bits & 0x7fff;
                let value = match magnitude {
                    0..0x400 => magnitude as f64 / f64::from(1 << 24),
                    0x400..0x7c00 => f64::from_bits((magnitude + ((1023 - 15) << 10)) << 42),
                    0x7c00 => f64::INFINITY,
                    _ => f64::NAN,
                };
                if bits == magnitude { value } else { -value }
            }
        }
    }

    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Self::Double => value.to_bits(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Half | Self::BFloat => {
                let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
                let magnitude = value.abs().to_bits();
                let exponent = (magnitude >> 52) as i32 - 1023 + self.bias();
                let significand = magnitude & mask(52) | 1 << 52;
                let dropped = (52 - self.fraction_bits() + (1 - exponent).max(0) as u32).min(63);
                let kept_is_odd = significand >> dropped & 1;
                let rounded = (significand + mask(dropped - 1) + kept_is_odd) >> dropped;
                // The leading bit of `rounded` adds the last step of the exponent, and a carry one more.
                let below_leading_bit = ((exponent - 1).max(0) as u64) << self.fraction_bits();
                sign | (below_leading_bit + rounded).min(self.infinity())
            }
        }
    }

    pub fn fma(self, a: u64, b: u64, c: u64) -> u64 {
        let (a, b, c) = (self.decode(a), self.decode(b), self.decode(c));
        if self == Self::Double {
            return self.encode(a.mul_add(b, c));
        }
        // The product is exact, and Knuth's two-sum recovers what the addition lost.
        let product = a * b;
        let sum = product + c;
        let c_part = sum - product;
        let lost = (product - (sum - c_part)) + (c - c_part);
        if !sum.is_finite() || lost == 0.0 || sum.to_bits() & 1 == 1 {
            return self.encode(sum);
        }
        self.encode(if lost > 0.0 { sum.next_up() } else { sum.next_down() })
    }

    pub fn round(self, bits: u64, rounding: Rounding) -> u64 {
        let value = self.decode(bits);
        self.encode(match rounding {
            Rounding::Down => value.floor(),
            Rounding::Up => value.ceil(),
            Rounding::TowardZero => value.trunc(),
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::NearestAway => value.round(),
        })
    }

    pub fn nearest_to_word(self, value: u64) -> u64 {
        self.encode(self.word_as_f64(value))
    }

    pub fn nearest_to_big(self, value: &BigUint) -> u64 {
        let dropped = value.bits().saturating_sub(64);
        let inexact = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = u64::try_from(value >> dropped).unwrap_or(u64::MAX) | u64::from(inexact);
        self.encode(self.word_as_f64(top) * 2f64.powi(dropped.min(2000) as i32))
    }

    /// A value that rounds to this format as `value` does.
    fn word_as_f64(self, value: u64) -> f64 {
        if self == Self::Double || value < 1 << 53 {
            return value as f64;
        }
        (value & !mask(11) | u64::from(value & mask(11) != 0) << 11) as f64
    }
}
