//! How a failure shows, as far as it must stay the same while its input shrinks.

use super::signature;
use crate::compiler::Compiler;
use crate::finding::Kind;
use crate::outcome::{Failure, FailureKind, Outcome};
use lockstep_oracles::Verdict;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// A wrong value may surface as poison, as a wrong store or as UB, depending on what uses it.
    Miscompile,
    /// The output breaks a rule of the IR. The kind is `Crash` if the compiler's own verifier noticed.
    IllFormed(Kind, String),
    /// A back end's output breaks a rule of its target.
    Illegal(String),
    Crash(String),
    Hang,
    /// A finding only where another toolchain accepts the input.
    Refused(String),
}

impl Symptom {
    /// None if `outcome` shows no failure.
    pub fn of(outcome: &Outcome, compiler: &Compiler) -> Option<Self> {
        match outcome {
            Outcome::Judged(Verdict::Miscompile { .. }) => Some(Self::Miscompile),
            Outcome::Judged(_) => None,
            Outcome::Failed(failure) => Self::of_failure(failure, compiler),
        }
    }

    pub fn of_failure(Failure { kind, message, log }: &Failure, compiler: &Compiler) -> Option<Self> {
        let back_end = compiler.pipeline.is_back_end();
        Some(match kind {
            FailureKind::Unsupported => return None,
            FailureKind::Refused => Self::Refused(signature::of_message(message)),
            FailureKind::Hang => Self::Hang,
            FailureKind::InvalidIr if back_end => Self::Illegal(signature::of_message(message)),
            FailureKind::InvalidIr => Self::IllFormed(Kind::InvalidIr, signature::of_message(message)),
            FailureKind::Crash if !back_end && message.contains("LLVM ERROR: Broken ") => {
                Self::IllFormed(Kind::Crash, signature::of_message(log))
            }
            FailureKind::Crash => {
                Self::Crash(signature::of_crash(log).unwrap_or_else(|| signature::of_message(message)))
            }
        })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Miscompile => Kind::Miscompile,
            Self::IllFormed(kind, _) => *kind,
            Self::Illegal(_) => Kind::InvalidIr,
            Self::Crash(_) => Kind::Crash,
            Self::Hang => Kind::Hang,
            Self::Refused(_) => Kind::Refused,
        }
    }

    /// As `==`, but whichever rule ill-formed output breaks: that depends on what uses the faulty value.
    pub fn resembles(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::IllFormed(..), Self::IllFormed(..)))
    }

    /// What tells this failure from others in its pass, unless only the reduced input can.
    pub fn pattern(&self) -> Option<&str> {
        match self {
            Self::Miscompile | Self::IllFormed(..) => None,
            Self::Illegal(pattern) | Self::Crash(pattern) | Self::Refused(pattern) => Some(pattern),
            Self::Hang => Some("it does not finish"),
        }
    }
}
