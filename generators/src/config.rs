//! What a caller asks of the generators.

use crate::Bias;
use lockstep_ir::LlvmVersion;
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// A family of programs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Profile {
    /// A mix of [`Profile::MIXED`].
    #[default]
    Default,
    /// Vectors of `i1`, selects and reductions.
    Mask,
    /// Casts and arithmetic on half, bfloat and the wider floats.
    #[strum(serialize = "fp16")]
    Fp16,
    /// Arithmetic, comparisons and classes of floats, with fast-math flags.
    Float,
    Int,
    /// Lanes: shuffles, extracts, inserts and bitcasts.
    Vector,
    /// Branches, switches and phis.
    Branch,
    Loop,
    Memory,
    AddressSpace,
    /// Defined and unknown calls, with attributes and `byval`.
    Calls,
    Kernel,
    /// Convergent calls in loops with uniform and divergent exits.
    WaveLoop,
    /// Ballots, shuffles, reductions and unknown convergent calls under nested branches.
    WaveBranch,
    Barrier,
    /// Chains of operators on shuffles with constant lanes.
    ShuffleChain,
    /// Structured GenX goto and join regions.
    Simdcf,
    /// Tens of thousands of blocks in one function.
    DeepCfg,
    LargeAlign,
    /// Vendor intrinsics that return named structs.
    NamedStruct,
    DebugInfo,
    /// Values and vectors of target extension types.
    TargetTypes,
    /// Byte and bit reversals, packed integers and predicated updates, far more often than in other profiles.
    Idiom,
    /// What the SPIR-V back end can express, rich in booleans.
    Spirv,
}

impl Profile {
    /// The profiles with convergent operations.
    pub const CONVERGENT: &[Self] =
        &[Self::WaveLoop, Self::WaveBranch, Self::Barrier, Self::ShuffleChain, Self::Simdcf];

    /// The profiles that look for refusals, crashes and hangs. A compiler may refuse their functions, so give each a
    /// batch of its own.
    pub const STRESS: &[Self] =
        &[Self::DeepCfg, Self::LargeAlign, Self::NamedStruct, Self::DebugInfo, Self::TargetTypes];

    /// The profiles of the default mix.
    pub const MIXED: &[Self] = &[
        Self::Mask,
        Self::Fp16,
        Self::Float,
        Self::Int,
        Self::Vector,
        Self::Branch,
        Self::Loop,
        Self::Memory,
        Self::AddressSpace,
        Self::Calls,
        Self::Kernel,
        Self::WaveLoop,
        Self::WaveBranch,
        Self::Barrier,
        Self::ShuffleChain,
        Self::Simdcf,
    ];

    /// The most functions that one run of a compiler should be given.
    pub fn batch_limit(self) -> usize {
        match self {
            Self::DeepCfg | Self::LargeAlign | Self::NamedStruct | Self::TargetTypes => 1,
            _ => usize::MAX,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub profile: Profile,
    /// The dialect. LLVM 14 needs `-opaque-pointers` to read it.
    pub version: LlvmVersion,
    /// None lets the seed choose; an empty triple leaves the target out.
    pub triple: Option<String>,
    /// Whether to draw the few features on which released compilers often die. None lets the seed choose, which keeps
    /// them out of most batches, since one crash makes a campaign run its batch again in pieces.
    pub hazards: Option<bool>,
    pub bias: Bias,
}

impl Config {
    pub fn new(profile: Profile, version: LlvmVersion) -> Self {
        Self { profile, version, triple: None, hazards: None, bias: Bias::default() }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new(Profile::Default, LlvmVersion::LATEST)
    }
}
