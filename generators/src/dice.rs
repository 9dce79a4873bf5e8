//! Seeded random choices.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use std::cell::RefCell;
use std::ops::RangeInclusive;

/// Rolls take `&self`, so that one may be an argument of a method that changes the owner.
pub struct Dice(RefCell<Pcg64Mcg>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(Pcg64Mcg::seed_from_u64(seed)))
    }

    pub fn chance(&self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// A chance that a caller's bias has scaled.
    pub fn biased_chance(&self, percent: u32, factor: f32) -> bool {
        self.0.borrow_mut().random::<f32>() * 100.0 < percent as f32 * factor
    }

    /// A number under `limit`; 0 if there is none.
    pub fn below(&self, limit: u32) -> u32 {
        self.0.borrow_mut().random_range(0..limit.max(1))
    }

    pub fn index(&self, length: usize) -> usize {
        self.below(length as u32) as usize
    }

    pub fn between(&self, range: RangeInclusive<u32>) -> u32 {
        self.0.borrow_mut().random_range(range)
    }

    /// As `between`, favouring the low end.
    pub fn low(&self, range: RangeInclusive<u32>) -> u32 {
        self.between(range.clone()).min(self.between(range))
    }

    pub fn bits(&self) -> u128 {
        self.0.borrow_mut().random()
    }

    /// One of a fixed, non-empty list.
    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.index(items.len())].clone()
    }

    pub fn any<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.index(items.len())))
    }

    /// As `any`, favouring the last items.
    pub fn recent<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.index(items.len()).max(self.index(items.len()))))
    }

    /// None if no item has any weight.
    pub fn weighted<'a, T>(&self, items: &'a [T], weight: impl Fn(&T) -> f32) -> Option<&'a T> {
        items.choose_weighted(&mut *self.0.borrow_mut(), weight).ok()
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        items.shuffle(&mut *self.0.borrow_mut());
    }

    /// `N` shares that add up to `total`.
    pub fn split<const N: usize>(&self, total: u32) -> [u32; N] {
        let mut left = total;
        let mut shares = [0; N].map(|_| {
            let share = self.between(0..=left);
            left -= share;
            share
        });
        shares[0] += left;
        self.shuffle(&mut shares);
        shares
    }
}
