//! Compiles a module and judges each of its functions: the step that every command shares.

mod narrow;
mod pairs;

pub use narrow::{Part, compile_apart};
pub use pairs::{Pair, Pairing};

use crate::compiler::{Compiled, Compiler};
use crate::outcome::{FailureKind, Outcome};
use anyhow::Result;
use lockstep_ir::{Function, Module, Name};
use lockstep_oracles::{Options, Oracle, OracleError, Subject, Verdict};
use std::panic::{self, AssertUnwindSafe};

/// The outcome of each externally visible function of a verified module, with failures narrowed to their functions.
pub fn judge_module(
    compiler: &Compiler,
    module: &Module,
    oracle: &mut Oracle,
    options: &Options,
) -> Result<Vec<(Name, Outcome)>> {
    let mut outcomes = Vec::new();
    for part in compile_apart(compiler, module, &visible_names(module), usize::MAX)? {
        for name in &part.functions {
            outcomes.extend(part.judge(name, oracle, options).map(|outcome| (name.clone(), outcome)));
        }
    }
    Ok(outcomes)
}

/// The definitions that other modules can call. The others are judged only through their callers.
pub fn visible(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.values().filter(|function| !function.is_declaration() && !function.properties.linkage.is_local())
}

pub fn visible_names(module: &Module) -> Vec<Name> {
    visible(module).map(|function| function.name.clone()).collect()
}

/// Judges the function `name` of `source` against what a compiler made of it. None if the compiler dropped it and was
/// free to.
pub fn judge_compiled(
    source: &Module,
    compiled: &Compiled,
    name: &Name,
    oracle: &mut Oracle,
    options: &Options,
) -> Option<Outcome> {
    let source = definition(source, name)?;
    // A vendor's pass may add implicit arguments to a kernel.
    let incomparable = |error: OracleError| Outcome::failed(FailureKind::Unsupported, error.to_string());
    match compiled {
        Compiled::Failed(failure) => Some(Outcome::Failed(failure.clone())),
        Compiled::Opaque(checked) => Some(Outcome::failed(FailureKind::Unsupported, checked)),
        Compiled::Module(target, _) => match definition(target, name) {
            Some(target) => Some(judge(source, target, oracle, options).unwrap_or_else(incomparable)),
            None => dropped(source.function),
        },
        Compiled::Spirv(spirv) if spirv.translation.lacks(name) => dropped(source.function),
        Compiled::Spirv(spirv) => {
            Some(ask(oracle, |oracle| spirv.translation.judge(oracle, name, options)).unwrap_or_else(incomparable))
        }
    }
}

/// Asks the oracle. An error means that the two functions cannot be compared.
pub fn judge(source: Subject, target: Subject, oracle: &mut Oracle, options: &Options) -> Result<Outcome, OracleError> {
    ask(oracle, |oracle| oracle.judge(source, target, options))
}

fn ask(
    oracle: &mut Oracle,
    question: impl FnOnce(&mut Oracle) -> Result<Verdict, OracleError>,
) -> Result<Outcome, OracleError> {
    match panic::catch_unwind(AssertUnwindSafe(|| question(oracle))) {
        Ok(Ok(verdict)) => Ok(Outcome::Judged(verdict)),
        Ok(Err(OracleError::Unsupported(construct))) => Ok(Outcome::Judged(Verdict::Unsupported(construct))),
        Ok(Err(error)) => Err(error),
        Err(payload) => {
            *oracle = Oracle::default();
            let message = format!("{ORACLE_FAULT}: {}", crate::panic_message(&*payload));
            Ok(Outcome::failed(FailureKind::Unsupported, message))
        }
    }
}

/// How the message of an outcome begins when the oracle itself failed.
pub const ORACLE_FAULT: &str = "a fault in Lockstep's oracle";

pub fn is_oracle_fault(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Failed(failure) if failure.message.starts_with(ORACLE_FAULT))
}

/// The function `name`, if `module` has its body.
pub fn definition<'a>(module: &'a Module, name: &Name) -> Option<Subject<'a>> {
    let function = module.functions.get(name).filter(|function| !function.is_declaration())?;
    Some(Subject { module, function })
}

/// The finding that a compiler dropped `function`, unless its linkage allows that.
fn dropped(function: &Function) -> Option<Outcome> {
    let linkage = function.properties.linkage;
    let message = format!("the output lacks this function's body, which its {linkage} linkage forbids");
    (!linkage.is_discardable()).then(|| Outcome::failed(FailureKind::InvalidIr, message))
}
