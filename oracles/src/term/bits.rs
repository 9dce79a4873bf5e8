//! Concrete values of any width.

use num_bigint::{BigInt, BigUint};
use num_traits::One;
use std::sync::Arc;

/// An unsigned value. `Big` holds only what does not fit in `Small`, so equal values compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bits {
    Small(u64),
    Big(Arc<BigUint>),
}

/// The low `width` bits of a word.
pub fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

impl Bits {
    pub const ZERO: Self = Self::Small(0);

    pub fn ones(width: u32) -> Self {
        if width <= 64 { Self::Small(mask(width)) } else { ((BigUint::one() << width) - 1u8).into() }
    }

    pub fn bit(position: u32) -> Self {
        if position < 64 { Self::Small(1 << position) } else { (BigUint::one() << position).into() }
    }

    /// `value` modulo two to the `width`.
    pub fn wrapping(width: u32, value: BigInt) -> Self {
        (value & ((BigInt::one() << width) - 1u8)).into_parts().1.into()
    }

    pub fn low_word(&self) -> u64 {
        match self {
            Self::Small(value) => *value,
            Self::Big(value) => value.iter_u64_digits().next().unwrap_or(0),
        }
    }

    pub fn unsigned(&self) -> BigUint {
        match self {
            Self::Small(value) => (*value).into(),
            Self::Big(value) => (**value).clone(),
        }
    }

    pub fn signed(&self, width: u32) -> BigInt {
        let unsigned = self.unsigned();
        if unsigned.bit(u64::from(width - 1)) {
            BigInt::from(unsigned) - (BigInt::one() << width)
        } else {
            unsigned.into()
        }
    }
}

impl From<BigUint> for Bits {
    fn from(value: BigUint) -> Self {
        u64::try_from(&value).map_or_else(|_| Self::Big(Arc::new(value)), Self::Small)
    }
}

impl From<bool> for Bits {
    fn from(value: bool) -> Self {
        Self::Small(value.into())
    }
}
