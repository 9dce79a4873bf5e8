//! Campaigns: batches of functions through one or two toolchains, recorded in an output folder.

pub mod pipelines;
pub mod summary;

/// The seed of a campaign's function at `index`. The first has the campaign's own seed, so the seed in a function's
/// name gives that function again. The stride keeps campaigns with different seeds apart.
pub fn function_seed(seed: u64, index: u64) -> u64 {
    seed.wrapping_add(index.wrapping_mul(0xD134_2543_DE82_EF95))
}
