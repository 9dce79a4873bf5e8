//! Why a part of a module cannot be lifted. Only the functions that depend on that part are affected.

use std::fmt::{Debug, Display};

pub(super) type Lifted<T> = Result<T, Problem>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub construct: String,
    /// The number of the instruction; 0 until it is known.
    pub number: u32,
}

impl Problem {
    /// Places the problem, unless it arose in an earlier instruction.
    pub fn at(self, number: u32) -> Self {
        if self.number == 0 { Self { number, ..self } } else { self }
    }
}

pub(super) fn unsupported(construct: impl Display) -> Problem {
    Problem { construct: construct.to_string(), number: 0 }
}

/// Names an enumerant, or its number if the grammar lacks it.
pub(super) fn unsupported_kind<T: Debug>(kind: &str, known: Option<T>, number: u32) -> Problem {
    unsupported(known.map_or_else(|| format!("the {kind} {number}"), |name| format!("the {kind} {name:?}")))
}

/// Validity is for `spirv-val` to decide, so what it let through has no meaning but is no finding either.
pub(super) fn ill_formed(why: impl Display) -> Problem {
    unsupported(format_args!("ill-formed SPIR-V: {why}"))
}
