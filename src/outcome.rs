//! What became of one function: the oracle's verdict, or the way in which the compiler failed.

use lockstep_oracles::Verdict;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// Serialized as one object, with `verdict` and the verdict's details.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outcome {
    Judged(Verdict),
    Failed(Failure),
}

/// Why a compiler's run left nothing for the oracle to judge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    #[serde(rename = "verdict")]
    pub kind: FailureKind,
    /// One line.
    pub message: String,
    /// The end of what the compiler wrote to standard error.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// The fault is ours, not the compiler's: we cannot tell what its output means.
    Unsupported,
    Refused,
    /// The output is ill-formed, is illegal for the target, or lacks a function that it must keep.
    InvalidIr,
    Crash,
    Hang,
}

/// A verdict without its details.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum VerdictKind {
    Proved,
    Bounded,
    Unchanged,
    Tested,
    Vacuous,
    Unsupported,
    Refused,
    ModelDependent,
    Miscompile,
    InvalidIr,
    Crash,
    Hang,
}

impl VerdictKind {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn is_finding(self) -> bool {
        matches!(self, Self::Miscompile | Self::InvalidIr | Self::Crash | Self::Hang)
    }

    /// Whether the target is known to refine the source.
    pub fn holds(self) -> bool {
        matches!(self, Self::Proved | Self::Bounded | Self::Unchanged | Self::Vacuous)
    }
}

impl From<FailureKind> for VerdictKind {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::Unsupported => Self::Unsupported,
            FailureKind::Refused => Self::Refused,
            FailureKind::InvalidIr => Self::InvalidIr,
            FailureKind::Crash => Self::Crash,
            FailureKind::Hang => Self::Hang,
        }
    }
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), log: String::new() }
    }
}

impl Outcome {
    pub fn failed(kind: FailureKind, message: impl Into<String>) -> Self {
        Self::Failed(Failure::new(kind, message))
    }

    pub fn kind(&self) -> VerdictKind {
        match self {
            Self::Failed(failure) => failure.kind.into(),
            Self::Judged(Verdict::Proved { .. }) => VerdictKind::Proved,
            Self::Judged(Verdict::Bounded { .. }) => VerdictKind::Bounded,
            Self::Judged(Verdict::Unchanged) => VerdictKind::Unchanged,
            Self::Judged(Verdict::Tested { .. }) => VerdictKind::Tested,
            Self::Judged(Verdict::Vacuous) => VerdictKind::Vacuous,
            Self::Judged(Verdict::Unsupported(_)) => VerdictKind::Unsupported,
            Self::Judged(Verdict::ModelDependent { .. }) => VerdictKind::ModelDependent,
            Self::Judged(Verdict::Miscompile { .. }) => VerdictKind::Miscompile,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Judged(verdict) => verdict.fmt(f),
            Self::Failed(failure) => write!(f, "{}: {}", self.kind(), failure.message),
        }
    }
}

/// A count for each verdict, zeros included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct VerdictCounts(BTreeMap<VerdictKind, u64>);

impl Default for VerdictCounts {
    fn default() -> Self {
        Self(VerdictKind::ALL.iter().map(|&kind| (kind, 0)).collect())
    }
}

impl VerdictCounts {
    pub fn add(&mut self, kind: VerdictKind, count: u64) {
        *self.0.entry(kind).or_default() += count;
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(kind, count)| self.add(kind, count));
    }

    pub fn get(&self, kind: VerdictKind) -> u64 {
        self.0.get(&kind).copied().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (VerdictKind, u64)> {
        self.0.iter().map(|(&kind, &count)| (kind, count))
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// The number of functions whose verdict is of a wanted kind.
    pub fn count(&self, wanted: impl Fn(VerdictKind) -> bool) -> u64 {
        self.iter().filter(|&(kind, _)| wanted(kind)).map(|(_, count)| count).sum()
    }
}

/// As in `12 proved, 1 miscompile`.
impl fmt::Display for VerdictCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let present = self.iter().filter(|&(_, count)| count > 0);
        f.write_str(&present.map(|(kind, count)| format!("{count} {kind}")).collect::<Vec<_>>().join(", "))
    }
}
