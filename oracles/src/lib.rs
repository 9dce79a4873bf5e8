//! Judges whether one function refines another.

mod conformance;
mod display;
mod interpret;
mod judge;
mod machine;
mod options;
mod prover;
mod scene;
mod show;
pub mod spirv;
mod term;
mod verdict;
mod witness;
mod world;

pub use conformance::{ConformanceRule, Violation, check_conformance};
pub use interpret::Trace;
pub use options::*;
pub use prover::solver_version;
pub use verdict::*;
pub use witness::*;

use lockstep_ir::{Function, Module, Type};

/// A function of a verified module.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// Keeps the solver and the lemma cache from one function to the next. Use one for each thread.
#[derive(Default)]
pub struct Oracle {
    prover: prover::Prover,
}

impl Oracle {
    pub fn judge(&mut self, source: Subject, target: Subject, options: &Options) -> Result<Verdict, OracleError> {
        let started = std::time::Instant::now();
        if scene::is_unchanged(source, target) {
            return Ok(Verdict::Unchanged);
        }
        let [ours, theirs] = [source, target].map(|subject| subject.function.signature());
        if !scene::same_signature(source, target) {
            let [source_type, target_type] =
                [ours, theirs].map(|signature| Type::Function(signature.into()).to_string());
            return Err(OracleError::SignaturesDiffer { source_type, target_type });
        }
        Ok(match scene::Scene::new(source, target, options) {
            Ok(scene) => judge::judge(&scene, &mut self.prover, started),
            Err(unsupported) => Verdict::Unsupported(unsupported),
        })
    }

    /// Runs a function. An argument is a constant without its type, or `any`; values for several lanes are joined by `;`.
    pub fn interpret(&mut self, subject: Subject, args: &[String], options: &Options) -> Result<Trace, OracleError> {
        interpret::interpret(subject, args, options, &mut self.prover.search)
    }
}
