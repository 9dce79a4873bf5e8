//! The things that a generated function may hold, which reports count and callers steer by.

use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumCount,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    // Types.
    Integers,
    Booleans,
    /// Integers such as `i3`, `i33` and `i128`.
    OddWidth,
    Half,
    Bfloat,
    Float,
    Double,
    Vectors,
    /// Vectors of 1, 3, 5, 6 or 7 lanes.
    OddLanes,
    /// Pointers that are compared, selected, converted and returned.
    PointerValue,

    // Integers.
    Arithmetic,
    Bitwise,
    Shift,
    Division,
    IntCompare,
    ThreeWayCompare,
    IntCast,
    MinMax,
    BitCount,
    BitReverse,
    FunnelShift,
    Saturating,
    Overflow,
    /// Arithmetic, shifts, minima and the like on `i1`, where code usually has only logic.
    BoolArithmetic,
    Select,
    /// `&&` and `||` as selects.
    LogicalSelect,
    /// An update of a value under a condition, as if-conversion leaves it.
    Predicated,
    Freeze,
    Bitcast,
    /// Two or three casts in a row.
    CastChain,
    IntIdiom,
    /// Bits or bytes reordered by shifts and masks.
    BitPermutation,
    Assume,

    // Floats.
    FloatArithmetic,
    FloatDivision,
    FloatSign,
    FloatCompare,
    FloatClass,
    FloatCast,
    IntFloatCast,
    FloatMinMax,
    Rounding,
    Fma,
    MathLibrary,
    FloatIdiom,

    // Vectors and aggregates.
    Extract,
    Insert,
    Shuffle,
    Splat,
    Reduction,
    /// The same scalar code for each lane of a vector.
    LaneChain,
    /// Fields of a packed integer, read as the lanes of a vector.
    Unpack,
    Aggregate,

    // What any instruction may have.
    PoisonFlags,
    FastMath,
    /// `reassoc`, `arcp`, `afn` and `contract`.
    LooseMath,
    DenormalMode,
    /// `noundef`, `range` and `nofpclass`.
    ValueAttributes,
    Poison,
    Undef,
    /// Instructions that a compiler can fold outright.
    ConstantOperands,
    /// A copy of earlier code with one small change, or none.
    Twin,
    /// An idiom with one small change.
    NearMiss,
    ExtraUse,

    // Control flow.
    Branch,
    Switch,
    /// `break`, `continue`, an early `return` or a jump out of nested branches.
    Jump,
    Unreachable,
    CountedLoop,
    FloatLoop,
    /// A loop that ends when its data runs out.
    SearchLoop,
    PointerLoop,
    Invariant,
    /// Branch weights, unrolling and vectorization hints.
    Hints,

    // Memory.
    Load,
    Store,
    Alloca,
    Global,
    VariableIndex,
    AdjacentAccess,
    /// The same bytes accessed with different types.
    TypePunning,
    MemIntrinsic,
    MaskedAccess,
    Atomic,
    Volatile,
    Lifetime,
    PointerAttributes,
    AliasMetadata,
    LoadMetadata,
    PointerSelect,
    PointerMask,
    AddressSpace,

    // Calls and kernels.
    UnknownCall,
    DefinedCall,
    Byval,
    /// A `byval` argument outside the stack's address space.
    ForeignByval,
    Kernel,
    ThreadId,

    // Lanes of a wave.
    Ballot,
    LaneShuffle,
    WaveReduce,
    UnknownConvergent,
    Barrier,
    ConvergenceTokens,
    ShuffleChain,
    Simdcf,

    // Stress.
    DeepCfg,
    LargeAlign,
    NamedStruct,
    DebugInfo,
    TargetTypes,

    // The edits that make a mutant.
    EditFlags,
    EditAttribute,
    EditConstant,
    EditPredicate,
    EditOpcode,
    EditOperand,
    EditOrder,
    EditType,
    InsertInstruction,
}

/// A set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(u128);

const _: () = assert!(Feature::COUNT <= u128::BITS as usize);

impl Features {
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    pub fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u32;
    }

    pub fn remove(&mut self, feature: Feature) {
        self.0 &= !(1 << feature as u32);
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::VARIANTS.iter().copied().filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | 1 << feature as u32))
    }
}

/// A factor on the chance that each feature is drawn: 1 leaves it alone and 0 rules it out.
#[derive(Clone, Debug, PartialEq)]
pub struct Bias([f32; Feature::COUNT]);

impl Default for Bias {
    fn default() -> Self {
        Self([1.0; Feature::COUNT])
    }
}

impl Bias {
    pub fn factor(&self, feature: Feature) -> f32 {
        self.0[feature as usize]
    }

    /// Whether it asks for a feature that [`crate::Config::hazards`] rules out.
    pub fn favours_hazards(&self) -> bool {
        crate::recipe::HAZARDS.iter().any(|&hazard| self.factor(hazard) >= 2.0)
    }

    /// Sets the factor, clamped to the range from 0 to 1000.
    pub fn set(&mut self, feature: Feature, factor: f32) {
        self.0[feature as usize] = if factor.is_nan() { 1.0 } else { factor.clamp(0.0, 1000.0) };
    }
}
