use std::hash::{BuildHasher, Hash};

/// A random number that is a function of what it has been mixed with, so that equal questions get equal answers.
#[derive(Clone, Copy)]
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(0).with(seed)
    }

    /// One step of SplitMix64.
    pub fn with(self, salt: u64) -> Self {
        let mut mixed = self.0.wrapping_add(salt.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ mixed >> 31)
    }

    pub fn with_hash(self, value: impl Hash) -> Self {
        self.with(rustc_hash::FxBuildHasher.hash_one(value))
    }

    pub fn word(self) -> u64 {
        self.0
    }

    pub fn below(self, limit: u64) -> u64 {
        ((u128::from(self.0) * u128::from(limit)) >> 64) as u64
    }

    pub fn chance(self, sixteenths: u64) -> bool {
        self.0 & 15 < sixteenths
    }

    pub fn pick<T: Copy>(self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }
}
