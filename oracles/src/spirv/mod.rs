//! Lifts SPIR-V back into LLVM IR, so that the oracle can judge a module against its source.
//!
//! SPIR-V has undefined results but no poison, and so producers drop `freeze`. A module is therefore read in up to
//! two ways. The first turns each undefined result into poison. It is cheap to prove things about and allows at
//! least what the module can do, so its proofs stand. Its witnesses may rest on poison that no device has, so before
//! one is reported the second reading decides: there every argument, loaded value and undefined result is some
//! ordinary value.

mod annotations;
mod arithmetic;
mod atomic;
mod binary;
mod builtins;
mod composite;
mod conversion;
mod emit;
mod function;
mod memory;
mod module;
mod opencl;
mod problem;
mod scope;
mod source;
mod subgroup;
#[cfg(test)]
mod tests;

pub use binary::{Binary, MAX_MODULE_BYTES, Malformed};

use crate::{Options, Oracle, OracleError, Side, Subject, Unsupported, Verdict};
use emit::Reading;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::lane_ops::LaneCall;
use lockstep_ir::{Attr, Constant, Function, Module, Name, verify};
use module::LiftedModule;
use problem::{Lifted, Problem, ill_formed};
use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::time::Instant;

/// A verified source module and the SPIR-V that was made of it.
#[derive(Debug)]
pub struct Translation {
    binary: Binary,
    source: Module,
    with_poison: Lifted<LiftedModule>,
    with_any_value: OnceLock<Lifted<LiftedModule>>,
}

impl Translation {
    pub fn new(source: &Module, binary: Binary) -> Self {
        let mut source = source.clone();
        let pointer_bits = binary.pointer_bits().unwrap_or(64);
        source::retarget(&mut source, pointer_bits);
        let with_poison = module::lift(&binary, &source, Reading::Poison);
        if let Ok(lifted) = &with_poison {
            source::define_builtins(&mut source, &lifted.imports, pointer_bits);
        }
        Self { binary, source, with_poison, with_any_value: OnceLock::new() }
    }

    /// Whether the SPIR-V module certainly has no body for this function.
    pub fn lacks(&self, name: &Name) -> bool {
        let has = |lifted: &LiftedModule| lifted.assumed.contains_key(name) || lifted.problems.contains_key(name);
        self.with_poison.as_ref().is_ok_and(|lifted| !has(lifted))
    }

    /// The function as witnesses see it, in a verified module with all that it refers to.
    pub fn lifted(&self, name: &Name) -> Result<Module, Unsupported> {
        self.target(Reading::AnyValue, name)
    }

    /// The operations of a function and its callees that were given LLVM's result where SPIR-V allows others too.
    pub fn assumed_exact(&self, name: &Name) -> BTreeSet<String> {
        let Ok(lifted) = &self.with_poison else { return BTreeSet::new() };
        let part = lifted.module.extract([name]);
        part.functions.keys().filter_map(|name| lifted.assumed.get(name)).flatten().cloned().collect()
    }

    /// Judges the source's function of this name against the module's.
    pub fn judge(&self, oracle: &mut Oracle, name: &Name, options: &Options) -> Result<Verdict, OracleError> {
        let start = Instant::now();
        let mut judged = self.judge_as(Reading::Poison, oracle, name, options);
        if let Ok(Verdict::Miscompile { .. } | Verdict::ModelDependent { .. }) = judged {
            let timeout = options.timeout.saturating_sub(start.elapsed()).max(options.timeout / 4);
            judged = self.judge_as(
                Reading::AnyValue,
                oracle,
                name,
                &Options { timeout, undef_inputs: false, ..options.clone() },
            );
        }
        match judged {
            // It went through a back end and came back alike, which is a proof and not the absence of a change.
            Ok(Verdict::Unchanged) => Ok(Verdict::Proved { undef_inputs: options.undef_inputs }),
            Err(OracleError::Unsupported(unsupported)) => Ok(Verdict::Unsupported(unsupported)),
            // Which bits of a widened argument count is between the producer and its callers.
            Err(OracleError::SignaturesDiffer { source_type, target_type }) => Ok(Verdict::Unsupported(Unsupported {
                construct: format!("a signature that changed from {source_type} to {target_type}"),
                side: Side::Source,
                line: self.source.functions.get(name).map_or(0, |function| function.line),
            })),
            other => other,
        }
    }

    fn judge_as(
        &self,
        reading: Reading,
        oracle: &mut Oracle,
        name: &Name,
        options: &Options,
    ) -> Result<Verdict, OracleError> {
        let mut target = self.target(reading, name)?;
        let source = self.source.extract([name]);
        // Attributes such as `byval` name types, and the oracle may look them up on either side.
        target.types.extend(source.types.clone());
        self.check_builtins(&source, reading)?;
        let missing = || OracleError::BadInput(format!("the source has no function @{name}"));
        let mut function = source.functions.get(name).ok_or_else(missing)?.clone();
        if reading == Reading::AnyValue {
            for param in function.params.iter_mut().filter(|param| !param.attrs.has("noundef")) {
                param.attrs = param.attrs.with(Attr::Word("noundef".into()));
            }
        }
        let source = Subject { module: &source, function: &function };
        oracle.judge(source, Subject { module: &target, function: &target.functions[name] }, options)
    }

    fn target(&self, reading: Reading, name: &Name) -> Result<Module, Unsupported> {
        let lifted = match reading {
            Reading::Poison => &self.with_poison,
            Reading::AnyValue => self.with_any_value.get_or_init(|| module::lift(&self.binary, &self.source, reading)),
        };
        let lifted = lifted.as_ref().map_err(in_target)?;
        let part = lifted.module.extract([name]);
        if let Some(problem) =
            [name].into_iter().chain(part.functions.keys()).find_map(|name| lifted.problems.get(name))
        {
            return Err(in_target(problem));
        }
        if part.functions.get(name).is_none_or(Function::is_declaration) {
            return Err(in_target(&ill_formed(format_args!("@{name} has no body"))));
        }
        verify(&part).map_err(|error| in_target(&ill_formed(error)))?;
        Ok(part)
    }

    /// A call that the producer may have replaced with instructions must have a meaning on the source's side.
    fn check_builtins(&self, source: &Module, reading: Reading) -> Result<(), Unsupported> {
        // OpenCL asks for literal flags, and producers rely on that.
        for (_, inst) in source.functions.values().flat_map(Function::instructions) {
            let is_barrier = inst.callee().is_some_and(source::is_defined_barrier);
            if is_barrier
                && inst
                    .args()
                    .iter()
                    .any(|flags| flags.as_const().and_then(Constant::as_u64).is_none_or(|flags| flags > 7))
            {
                let construct = "a barrier whose flags are no literal fence flags".into();
                return Err(Unsupported { construct, side: Side::Source, line: inst.line });
            }
        }
        let is_understood = |name: &Name| {
            let symbol = name.as_str();
            // Producers expand plain names too, so a witness must not rest on any call that is no longer there.
            let may_be_builtin =
                reading == Reading::AnyValue || ["_Z", "__", "llvm."].iter().any(|prefix| symbol.starts_with(prefix));
            !may_be_builtin
                || Intrinsic::from_name(symbol).is_some_and(|intrinsic| intrinsic != Intrinsic::DebugTrap)
                || symbol.starts_with(opencl::OPAQUE_PREFIX)
                || LaneCall::from_name(symbol).is_some()
                || self.with_poison.as_ref().is_ok_and(|lifted| lifted.imports.contains(name))
        };
        match source.functions.values().find(|callee| callee.is_declaration() && !is_understood(&callee.name)) {
            Some(Function { name, line, .. }) => Err(Unsupported {
                construct: format!("the built-in function @{name}"),
                side: Side::Source,
                line: *line,
            }),
            None => Ok(()),
        }
    }
}

fn in_target(problem: &Problem) -> Unsupported {
    Unsupported { construct: problem.construct.clone(), side: Side::Target, line: problem.number }
}
