//! LLVM's target-independent intrinsics: names, signatures and effects.

mod signature;
mod table;

pub use signature::mangle_type;
pub use table::Intrinsic;

use crate::{FunctionType, Inst, LlvmVersion, Name};
use signature::Signature;
use std::fmt::Write;

/// What a call may do besides giving its result, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing, on any arguments and at any place.
    Speculatable,
    /// It touches no memory and returns, but may not be moved to where it would not have run.
    Pure,
    /// It reads memory and returns.
    Reads,
    Any,
}

struct Entry {
    name: &'static str,
    since: u32,
    effect: Effect,
    /// Today's form first, then those of earlier versions.
    signatures: &'static [Signature],
}

impl Intrinsic {
    /// The intrinsic with the longest name that begins `name`, such as `llvm.abs` for `llvm.abs.i32`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        let mut stem = name;
        if let Some(reduction) = name.strip_prefix("experimental.vector.reduce.") {
            return match reduction.strip_prefix("v2.") {
                // The start value was overloaded in this spelling, and meant what it means today.
                Some(ordered) => Self::from_name(&format!("llvm.vector.reduce.{ordered}")),
                None => Self::from_name(&format!("llvm.vector.reduce.{reduction}"))
                    .filter(|found| !matches!(found, Self::ReduceFAdd | Self::ReduceFMul)),
            };
        }
        if let Some(stable) = name
            .strip_prefix("experimental.")
            .filter(|rest| rest.starts_with("vector.") || rest.starts_with("stepvector"))
        {
            return Self::from_name(&format!("llvm.{stable}"));
        }
        loop {
            if let Some(found) = Self::from_stem(stem) {
                return (stem == name || found.entry().signatures.iter().any(Signature::is_overloaded))
                    .then_some(found);
            }
            stem = stem.rsplit_once('.')?.0;
        }
    }

    /// The name without type suffixes, such as `llvm.abs`.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// The first supported version that has it.
    pub fn since(self) -> LlvmVersion {
        LlvmVersion(self.entry().since)
    }

    pub fn effect(self) -> Effect {
        self.entry().effect
    }

    /// Whether a call touches no memory and returns, so that it can go if its result is unused.
    pub fn is_pure(self) -> bool {
        self.effect() <= Effect::Pure
    }

    pub fn is_speculatable(self) -> bool {
        self.effect() == Effect::Speculatable
    }

    pub fn is_debug_info(self) -> bool {
        matches!(self, Self::DbgValue | Self::DbgDeclare | Self::DbgAddr | Self::DbgAssign | Self::DbgLabel)
    }

    /// Whether it gives a convergence control token.
    pub fn is_convergence_control(self) -> bool {
        matches!(self, Self::ConvergenceEntry | Self::ConvergenceAnchor | Self::ConvergenceLoop)
    }

    /// Whether some version of LLVM has the intrinsic with this signature.
    pub fn accepts(self, signature: &FunctionType) -> bool {
        self.entry().signatures.iter().any(|form| form.overloads(signature).is_some())
    }

    /// The full name for this signature, such as `llvm.abs.v4i32`; none if no version accepts the signature.
    ///
    /// The stack and `va_` intrinsics have their suffix only from LLVM 18 and 19 on.
    pub fn mangled(self, signature: &FunctionType) -> Option<Name> {
        let overloads = self.entry().signatures.iter().find_map(|form| form.overloads(signature))?;
        let mut name = self.name().to_owned();
        for ty in overloads {
            write!(name, ".{}", mangle_type(ty)).ok()?;
        }
        Some(Name::new(name))
    }

    /// The positions of the arguments that must be integer literals in a call with this signature.
    pub fn immediate_args(self, signature: &FunctionType) -> impl Iterator<Item = usize> + use<> {
        let form = self.entry().signatures.iter().find(|form| form.overloads(signature).is_some());
        form.into_iter().flat_map(Signature::immediates)
    }
}

impl Inst {
    /// The intrinsic that a direct call names.
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        Intrinsic::from_name(self.callee()?.as_str())
    }
}
