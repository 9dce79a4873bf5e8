//! Judges whether one function refines another.

mod conformance;
mod display;
mod options;
pub mod spirv;
mod verdict;
mod witness;

pub use conformance::{ConformanceRule, Violation, check_conformance};
pub use display::solver_version;
pub use options::*;
pub use verdict::*;
pub use witness::*;

use lockstep_ir::{Function, Module};

/// A function of a verified module.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// Keeps the solver and the lemma cache from one function to the next. Use one for each thread.
#[derive(Default)]
pub struct Oracle {}

impl Oracle {
    pub fn judge(&mut self, source: Subject, _target: Subject, _options: &Options) -> Result<Verdict, OracleError> {
        let construct = "every instruction".into();
        Ok(Verdict::Unsupported(Unsupported { construct, side: Side::Source, line: source.function.line }))
    }
}
