//! Random GPU-style programs and mutations of given ones, from a seed.
//!
//! The same seed and [`Config`] give the same function on every machine, alone or in a batch.

mod builder;
mod config;
mod constants;
mod convert;
mod dialect;
mod dice;
mod emit;
mod expression;
mod feature;
mod mutate;
mod program;
mod promises;
mod recipe;
mod stress;
mod swarm;
mod target;

pub use config::{Config, Profile};
pub use feature::{Bias, Feature, Features};

use dice::Dice;
use lockstep_ir::{Module, Name};
use target::Target;

/// A module of many independent cases, for one run of a compiler.
#[derive(Clone, Debug)]
pub struct Batch {
    pub module: Module,
    pub cases: Vec<Case>,
    /// The configuration with nothing left open. With it, [`generate`] rebuilds any one case alone.
    pub config: Config,
}

/// One externally visible function of a [`Batch`].
#[derive(Clone, Debug)]
pub struct Case {
    pub name: Name,
    pub seed: u64,
    /// What the function holds or, for a mutant, the kinds of edit that made it.
    pub features: Features,
}

/// A module with the function `@fSEED` and what it needs.
pub fn generate(seed: u64, config: &Config) -> Module {
    generate_batch([seed], config).module
}

/// A function `@fSEED` for each of the distinct seeds. The first chooses what `config` leaves open.
pub fn generate_batch(seeds: impl IntoIterator<Item = u64>, config: &Config) -> Batch {
    let mut seeds = seeds.into_iter().peekable();
    let dice = Dice::new(seeds.peek().map_or(0, |first| !first));
    let hazards = config.hazards.unwrap_or(dice.chance(if config.profile == Profile::Default { 25 } else { 50 }));
    let triple = target::choose_triple(config, &dice);
    let mut module = target::empty_module(&triple, config.version);
    let target = Target::of(&module, config.version);
    let config = Config { triple: Some(triple), hazards: Some(hazards), ..config.clone() };
    let cases = seeds.map(|seed| program::add_case(&mut module, &target, seed, &config)).collect();
    Batch { module, cases, config }
}

/// A module with one variant of one function of `module`, which must be valid.
pub fn mutate(module: &Module, seed: u64, config: &Config) -> Module {
    mutate_batch(module, [seed], config).module
}

/// For each seed, an externally visible variant `@NAME.mSEED` of a function of `module`, which must be valid.
/// Consecutive seeds take the functions in turn.
///
/// The result keeps the target of `module`, and whatever of it the variants refer to. It has no cases if `module`
/// defines no function that can be varied.
pub fn mutate_batch(module: &Module, seeds: impl IntoIterator<Item = u64>, config: &Config) -> Batch {
    let (module, cases) = mutate::mutants(module, seeds, config);
    Batch { module, cases, config: config.clone() }
}
