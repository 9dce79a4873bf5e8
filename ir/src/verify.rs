//! The rules that well-formed IR obeys.
//!
//! A rule is checked only if every LLVM from 14 to 22 that can read the construct has it, or if no meaning could be
//! given to IR that breaks it. `docs/ir.md` lists what is left unchecked.

/// Fails with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

mod attributes;
mod body;
mod calls;
mod constants;
mod convergence;
mod globals;
mod metadata;
mod operations;
mod types;

use crate::{Constant, Function, FunctionPrinter, InstId, Module, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;

pub(crate) use attributes::{Position, placement};

/// The first broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct VerifyError {
    /// The function or other global that breaks it.
    pub global: Option<Name>,
    /// The line it was read from; 0 if that is not known.
    pub line: u32,
    pub message: String,
}

/// Checks a whole module, whether it was read or built in memory.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut verifier = Verifier::new(module);
    verifier.globals()?;
    module.functions.values().try_for_each(|function| verifier.function(function))
}

/// Checks one function against a module that is otherwise well formed. The module need not hold this version of it.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), VerifyError> {
    Verifier::new(module).function(function)
}

pub(crate) fn check_constant(module: &Module, constant: &Constant) -> Check {
    Verifier::new(module).constant(constant)
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 0 {
            write!(f, "{}: ", self.line)?;
        }
        if let Some(name) = &self.global {
            write!(f, "in @{name}: ")?;
        }
        f.write_str(&self.message)
    }
}

type Check<T = ()> = Result<T, String>;

struct Verifier<'a> {
    module: &'a Module,
    layout: crate::DataLayout,
    named_types: FxHashMap<&'a Name, types::Facts>,
    /// The names of the blocks in each function that a `blockaddress` has named.
    labels: FxHashMap<&'a Name, FxHashSet<&'a Name>>,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module) -> Self {
        let layout = crate::DataLayout::of(module).unwrap_or_default();
        Self { module, layout, named_types: FxHashMap::default(), labels: FxHashMap::default() }
    }

    fn function(&mut self, function: &Function) -> Result<(), VerifyError> {
        self.function_header(function).map_err(at(&function.name, function.line))?;
        if function.is_declaration() {
            return Ok(());
        }
        let places = body::places(function).map_err(at(&function.name, function.line))?;
        self.body(function, &places).map_err(|(id, message)| self.at_inst(function, id, &message))
    }

    fn at_inst(&self, function: &Function, id: InstId, message: &str) -> VerifyError {
        let text = FunctionPrinter::new(self.module, function).inst(id);
        let first_line = text.lines().next().unwrap_or_default();
        let shown = first_line.get(..200).map_or(first_line.into(), |start| format!("{start}..."));
        at(&function.name, function.insts[id].line)(format!("{message}: `{shown}`"))
    }
}

fn at(name: &Name, line: u32) -> impl FnOnce(String) -> VerifyError {
    move |message| VerifyError { global: Some(name.clone()), line, message }
}
