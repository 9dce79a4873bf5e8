use crate::Witness;
use serde::{Deserialize, Serialize};

/// The oracle's answer for one pair of functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    /// The target refines the source for every input.
    Proved {
        /// Whether the proof covers `undef` arguments.
        undef_inputs: bool,
    },
    /// Proved for runs within these limits.
    Bounded {
        /// The number of times a loop may repeat; none if no run is longer than the proof covers.
        unroll: Option<u32>,
        /// The lanes in the wave; none without convergent operations.
        lanes: Option<u32>,
        undef_inputs: bool,
    },
    /// Nothing that the function's behaviour depends on changed.
    Unchanged,
    /// This many inputs on which the source is defined agreed, and the proof did not finish.
    Tested {
        inputs: u32,
        reason: String,
    },
    /// The source is UB, or its only result is poison, on every input, and the target refines it.
    Vacuous,
    Unsupported(Unsupported),
    /// The sides differ only under a reconvergence rule that LLVM leaves open.
    ModelDependent {
        reason: String,
        witness: Box<Witness>,
    },
    Miscompile {
        witness: Box<Witness>,
    },
}

/// A construct that the oracle cannot model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{construct} (line {line} of the {side})")]
pub struct Unsupported {
    pub construct: String,
    pub side: Side,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Source,
    Target,
}

/// Why the oracle gave no verdict.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OracleError {
    #[error("the signatures differ: {source_type} in the source, {target_type} in the target")]
    SignaturesDiffer { source_type: String, target_type: String },
    /// The caller's input is at fault, such as a malformed argument to interpret.
    #[error("{0}")]
    BadInput(String),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}
