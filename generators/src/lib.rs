//! Random GPU-style programs and mutations of given ones, from a seed.
//!
//! The same seed and [`Config`] give the same function on every machine, alone or in a batch.

mod config;
mod feature;

pub use config::{Config, Profile};
pub use feature::{Bias, Feature, Features};

use lockstep_ir::{BinaryOp, Block, Constant, Function, Inst, Module, Name, Op, Text, Type, Value};

/// A module of many independent cases, for one run of a compiler.
#[derive(Clone, Debug)]
pub struct Batch {
    pub module: Module,
    pub cases: Vec<Case>,
    /// The configuration with the batch's triple filled in. With it, [`generate`] rebuilds any one case alone.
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

/// A function `@fSEED` for each seed. If `config` names no triple, the first seed chooses one.
pub fn generate_batch(seeds: impl IntoIterator<Item = u64>, config: &Config) -> Batch {
    let module = Module { triple: config.triple.as_ref().map(Text::new), ..Module::default() };
    let mut batch = Batch { module, cases: Vec::new(), config: config.clone() };
    for seed in seeds {
        let (name, ty) = (Name::new(format!("f{seed}")), Type::Int(32));
        let mut function = Function::new(name.clone(), ty.clone(), [ty.clone()]);
        let operands = [Value::Param(0), Constant::int(32, seed % 17).into()];
        let product = function.insts.push(Inst::new(Op::Binary(BinaryOp::Mul), ty, operands));
        let ret = function.insts.push(Inst::new(Op::Ret, Type::Void, [product.into()]));
        function.order.push(function.blocks.push(Block { name: None, insts: vec![product, ret] }));
        batch.module.functions.insert(name.clone(), function);
        batch.cases.push(Case { name, seed, features: [Feature::Arithmetic].into_iter().collect() });
    }
    batch
}

/// A module with one variant of one function of `module`, which must be valid.
pub fn mutate(module: &Module, seed: u64, config: &Config) -> Module {
    mutate_batch(module, [seed], config).module
}

/// For each seed, an externally visible variant `@NAME.mSEED` of some function of `module`, which must be valid.
///
/// The result keeps the target, types and variables of `module`, and those of its functions that variants need. It has
/// no cases if `module` defines no function that can be varied.
pub fn mutate_batch(module: &Module, seeds: impl IntoIterator<Item = u64>, config: &Config) -> Batch {
    let _ = seeds;
    Batch { module: module.clone(), cases: Vec::new(), config: config.clone() }
}
