//! The things that a generated function may hold, which reports count and callers steer by.

use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumCount,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    Arithmetic,
}

/// A set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(u128);

impl Features {
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    pub fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u32;
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::VARIANTS.iter().copied().filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | 1 << feature as u32))
    }
}

/// A factor on the chance that each feature is drawn: 1 leaves it alone and 0 rules it out.
#[derive(Clone, Debug, PartialEq)]
pub struct Bias([f32; Feature::COUNT]);

impl Default for Bias {
    fn default() -> Self {
        Self([1.0; Feature::COUNT])
    }
}

impl Bias {
    pub fn factor(&self, feature: Feature) -> f32 {
        self.0[feature as usize]
    }

    /// Sets the factor, clamped to the range from 0 to 1000.
    pub fn set(&mut self, feature: Feature, factor: f32) {
        self.0[feature as usize] = if factor.is_nan() { 1.0 } else { factor.clamp(0.0, 1000.0) };
    }
}
