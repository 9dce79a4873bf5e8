//! Each profile as data: the features that its functions draw from, and how often.

use crate::Feature::{self, *};
use crate::Profile;

pub struct Recipe {
    /// A function is built around one of these.
    pub leads: &'static [Feature],
    /// One or two of these recur before and inside its branches and loops.
    pub recurring: &'static [Feature],
    /// Groups of features, each with the percentage of functions that may use any one member.
    pub odds: &'static [(u32, &'static [Feature])],
    /// The most operations to aim for. Most functions have far fewer.
    pub size: u32,
}

/// See [`crate::Config::hazards`].
pub const HAZARDS: &[Feature] = &[ConstantOperands, ForeignByval, PointerMask];

pub const CONVERGENT: &[Feature] = &[Ballot, LaneShuffle, WaveReduce, UnknownConvergent, Barrier, ShuffleChain];
const WAVE: &[Feature] = &[Ballot, LaneShuffle, WaveReduce, UnknownConvergent];
pub const INT_BASICS: &[Feature] = &[Arithmetic, Bitwise, Shift, IntCompare, IntCast, Select];
pub const INT_EXTRAS: &[Feature] = &[
    Division,
    MinMax,
    BitCount,
    BitReverse,
    FunnelShift,
    Saturating,
    Overflow,
    ThreeWayCompare,
    LogicalSelect,
    Freeze,
    BoolArithmetic,
];
const FLOAT_TYPES: &[Feature] = &[Half, Bfloat, Float, Double];
pub const FLOAT_BASICS: &[Feature] = &[FloatArithmetic, FloatSign, FloatCompare, Select];
pub const FLOAT_EXTRAS: &[Feature] = &[FloatDivision, FloatClass, FloatMinMax, Rounding, Fma];
pub const CONVERSIONS: &[Feature] = &[FloatCast, IntFloatCast, Bitcast, CastChain];
pub const LANES: &[Feature] = &[Extract, Insert, Shuffle, Splat, Reduction, Bitcast];
const COMMON: &[Feature] = &[PoisonFlags, FastMath, Twin, NearMiss];
const OCCASIONAL: &[Feature] = &[ValueAttributes, ExtraUse, ConstantOperands, OddWidth];
const RARE: &[Feature] = &[Assume, Poison, Freeze];
const OPEN_ENDED: &[Feature] = &[Undef, LooseMath, MathLibrary, DenormalMode];
const ACCESSES: &[Feature] = &[Load, Store];
const MEMORY_BASICS: &[Feature] = &[Alloca, VariableIndex, TypePunning, PointerAttributes];
const MEMORY_EXTRAS: &[Feature] =
    &[Global, AdjacentAccess, MemIntrinsic, PointerSelect, AliasMetadata, LoadMetadata, Lifetime];
const MEMORY_RARITIES: &[Feature] = &[MaskedAccess, Atomic, Volatile, PointerValue, PointerMask, Aggregate];

impl Profile {
    /// The share of the default mix.
    pub(crate) fn weight(self) -> f32 {
        match self {
            Self::Int => 22.0,
            Self::Float | Self::Vector => 11.0,
            Self::Fp16 | Self::Loop | Self::Memory => 9.0,
            Self::Branch => 7.0,
            Self::Mask => 6.0,
            Self::WaveBranch | Self::Calls => 3.5,
            Self::WaveLoop | Self::AddressSpace | Self::Kernel => 2.0,
            _ => 0.7,
        }
    }

    pub(crate) fn recipe(self) -> &'static Recipe {
        match self {
            Self::Default | Self::Int => &INT,
            Self::Mask => &MASK,
            Self::Fp16 => &FP16,
            Self::Float => &FLOAT,
            Self::Vector => &VECTOR,
            Self::Branch => &BRANCH,
            Self::Loop => &LOOP,
            Self::Memory => &MEMORY,
            Self::AddressSpace => &ADDRESS_SPACE,
            Self::Calls => &CALLS,
            Self::Kernel => &KERNEL,
            Self::WaveLoop => &WAVE_LOOP,
            Self::WaveBranch => &WAVE_BRANCH,
            Self::Barrier => &BARRIER,
            Self::ShuffleChain => &SHUFFLE_CHAIN,
            Self::Simdcf => &SIMDCF,
            Self::DeepCfg => &Recipe { leads: &[DeepCfg], ..PLAIN },
            Self::LargeAlign => &Recipe { leads: &[LargeAlign], ..PLAIN },
            Self::NamedStruct => &Recipe { leads: &[NamedStruct], ..PLAIN },
            Self::TargetTypes => &Recipe { leads: &[TargetTypes], ..PLAIN },
            Self::Idiom => &IDIOM,
            Self::DebugInfo => &DEBUG_INFO,
            Self::Spirv => &SPIRV,
        }
    }
}

const PLAIN: Recipe = Recipe { leads: &[], recurring: &[], odds: &[(100, &[Integers]), (60, INT_BASICS)], size: 4 };

const INT: Recipe = Recipe {
    odds: &[
        (100, &[Integers]),
        (55, INT_BASICS),
        (55, COMMON),
        (50, &[IntIdiom]),
        (35, &[Booleans]),
        (17, INT_EXTRAS),
        (20, OCCASIONAL),
        (15, &[Vectors, BitPermutation, CastChain]),
        (8, RARE),
        (4, &[PointerValue, Aggregate]),
        (1, OPEN_ENDED),
    ],
    size: 9,
    ..PLAIN
};

const MASK: Recipe = Recipe {
    odds: &[
        (100, &[Booleans]),
        (85, &[Vectors]),
        (65, &[Integers, BoolArithmetic]),
        (55, INT_BASICS),
        (50, COMMON),
        (40, LANES),
        (30, &[LogicalSelect, MinMax, IntIdiom, OddLanes]),
        (12, INT_EXTRAS),
        (12, &[Float, Half, FloatCompare, IntFloatCast, Poison, LaneChain]),
        (10, OCCASIONAL),
    ],
    size: 10,
    ..PLAIN
};

const FP16: Recipe = Recipe {
    odds: &[
        (80, &[Half, Bfloat, FloatCast]),
        (55, &[Float, Bitcast, CastChain]),
        (35, &[Double, Vectors, IntFloatCast, Integers]),
        (35, FLOAT_BASICS),
        (40, COMMON),
        (15, FLOAT_EXTRAS),
        (15, &[FloatIdiom, OddWidth, Extract, Insert, Shuffle]),
        (10, OCCASIONAL),
        (8, INT_BASICS),
        (4, OPEN_ENDED),
    ],
    size: 8,
    ..PLAIN
};

const FLOAT: Recipe = Recipe {
    odds: &[
        (70, &[Half, FastMath]),
        (30, &[Float]),
        (10, &[Double, Bfloat]),
        (60, FLOAT_BASICS),
        (50, COMMON),
        (50, &[FloatIdiom]),
        (25, FLOAT_EXTRAS),
        (25, &[Booleans, LogicalSelect, Bitwise]),
        (20, CONVERSIONS),
        (15, OCCASIONAL),
        (12, &[Vectors, Integers, DenormalMode]),
        (6, RARE),
        (5, OPEN_ENDED),
    ],
    size: 8,
    ..PLAIN
};

const VECTOR: Recipe = Recipe {
    odds: &[
        (100, &[Vectors]),
        (85, &[Integers]),
        (55, LANES),
        (50, COMMON),
        (40, INT_BASICS),
        (30, &[LaneChain, Poison, OddLanes, FloatArithmetic, Division]),
        (15, FLOAT_TYPES),
        (15, FLOAT_BASICS),
        (15, &[Booleans, IntIdiom, Unpack]),
        (10, INT_EXTRAS),
        (10, OCCASIONAL),
        (8, CONVERSIONS),
        (3, &[PointerValue, Undef]),
    ],
    size: 10,
    ..PLAIN
};

const BRANCH: Recipe = Recipe {
    leads: &[Branch, Branch, Switch],
    recurring: &[],
    odds: &[
        (100, &[Integers]),
        (70, &[Twin]),
        (50, INT_BASICS),
        (50, COMMON),
        (35, &[Branch, Jump, Booleans]),
        (20, &[Switch, Unreachable, IntIdiom, Assume, UnknownCall, Hints]),
        (15, INT_EXTRAS),
        (15, OCCASIONAL),
        (15, ACCESSES),
        (15, FLOAT_BASICS),
        (6, FLOAT_TYPES),
        (6, RARE),
        (5, &[Vectors, PointerValue, Aggregate, Undef]),
    ],
    size: 12,
};

const LOOP: Recipe = Recipe {
    leads: &[CountedLoop, CountedLoop, CountedLoop, CountedLoop, CountedLoop, FloatLoop, SearchLoop, PointerLoop],
    recurring: &[],
    odds: &[
        (100, &[Integers]),
        (55, INT_BASICS),
        (50, COMMON),
        (50, &[Invariant, VariableIndex]),
        (30, &[Jump, Branch, PointerAttributes]),
        (25, ACCESSES),
        (15, &[CountedLoop, Hints, UnknownCall, Division, MinMax, IntIdiom]),
        (15, FLOAT_BASICS),
        (8, INT_EXTRAS),
        (8, OCCASIONAL),
        (5, FLOAT_TYPES),
        (5, &[Switch, Vectors, Alloca, Booleans, Assume]),
    ],
    size: 9,
};

const MEMORY: Recipe = Recipe {
    leads: &[Load, Load, AdjacentAccess],
    recurring: &[],
    odds: &[
        (100, ACCESSES),
        (90, &[Integers]),
        (50, MEMORY_BASICS),
        (40, COMMON),
        (30, MEMORY_EXTRAS),
        (30, INT_BASICS),
        (30, &[Vectors, Branch]),
        (20, FLOAT_BASICS),
        (15, LANES),
        (12, FLOAT_TYPES),
        (12, MEMORY_RARITIES),
        (10, &[UnknownCall, OddWidth, OddLanes, Booleans, CountedLoop]),
        (2, &[Undef]),
    ],
    size: 8,
};

const ADDRESS_SPACE: Recipe = Recipe {
    odds: &[
        (100, &[Load, Store, AddressSpace, Integers]),
        (45, MEMORY_BASICS),
        (40, &[PointerSelect, PointerMask, Global, PointerValue]),
        (25, INT_BASICS),
        (20, MEMORY_EXTRAS),
        (20, &[Branch, PointerLoop, Twin, Vectors, Float]),
        (10, MEMORY_RARITIES),
    ],
    ..MEMORY
};

const CALLS: Recipe = Recipe {
    leads: &[DefinedCall, DefinedCall, DefinedCall, UnknownCall],
    recurring: &[],
    odds: &[
        (100, &[Integers]),
        (65, ACCESSES),
        (55, &[Byval, ForeignByval, ValueAttributes]),
        (40, MEMORY_BASICS),
        (40, INT_BASICS),
        (40, COMMON),
        (30, &[UnknownCall, DefinedCall, Branch, Jump, AddressSpace]),
        (15, FLOAT_BASICS),
        (10, MEMORY_EXTRAS),
        (8, INT_EXTRAS),
        (8, &[Half, Float, Vectors, PointerValue, Aggregate, Assume, CountedLoop, DenormalMode]),
    ],
    size: 9,
};

const KERNEL: Recipe = Recipe {
    odds: &[
        (100, &[Kernel, Load, Store]),
        (70, &[Integers, PointerAttributes]),
        (45, INT_BASICS),
        (45, FLOAT_BASICS),
        (40, COMMON),
        (35, &[Float, Jump, ThreadId, AliasMetadata]),
        (25, CONVERSIONS),
        (25, &[Half, Bfloat, Vectors, Branch, IntIdiom, FloatIdiom, AdjacentAccess]),
        (15, LANES),
        (12, &[Unpack, CountedLoop, Alloca, VariableIndex, TypePunning, DefinedCall, AddressSpace, Atomic, Switch]),
        (8, INT_EXTRAS),
        (8, FLOAT_EXTRAS),
    ],
    size: 10,
    ..PLAIN
};

const WAVE_BRANCH: Recipe = Recipe {
    leads: &[Branch, Branch, Branch, Branch, Switch],
    recurring: WAVE,
    odds: &[
        (100, &[Integers]),
        (75, &[Twin]),
        (45, INT_BASICS),
        (35, &[Branch, Jump, ThreadId]),
        (15, &[Kernel, UnknownCall, PoisonFlags, Hints, ConvergenceTokens, DefinedCall]),
        (8, &[Store, Load, Float, FloatArithmetic, Booleans, LogicalSelect]),
    ],
    size: 7,
};

const WAVE_LOOP: Recipe = Recipe {
    leads: &[CountedLoop],
    recurring: WAVE,
    odds: &[
        (100, &[Integers]),
        (75, &[Invariant]),
        (45, INT_BASICS),
        (40, &[Twin, Jump]),
        (25, &[Branch, ThreadId, Hints]),
        (12, &[Kernel, UnknownCall, PoisonFlags, ConvergenceTokens]),
        (6, &[Store, Load, Float, FloatArithmetic, CountedLoop, DefinedCall]),
    ],
    size: 5,
};

const BARRIER: Recipe = Recipe {
    leads: &[Barrier, Barrier, Branch, CountedLoop],
    recurring: &[Barrier],
    odds: &[
        (100, &[Integers]),
        (60, &[Kernel]),
        (40, INT_BASICS),
        (30, &[Twin, Load, Store, PointerAttributes, Invariant]),
        (15, &[Float, FloatArithmetic, Branch, ThreadId, DefinedCall, ConvergenceTokens]),
    ],
    size: 4,
};

const SHUFFLE_CHAIN: Recipe = Recipe {
    leads: &[ShuffleChain],
    recurring: &[],
    odds: &[
        (85, &[Integers]),
        (60, COMMON),
        (30, INT_BASICS),
        (25, &[Branch, Float, Division]),
        (10, &[CountedLoop, Half, ExtraUse, FloatArithmetic]),
    ],
    size: 3,
};

const SIMDCF: Recipe =
    Recipe { leads: &[Simdcf], odds: &[(100, &[Integers]), (60, &[Arithmetic, Bitwise, NearMiss])], ..PLAIN };

const IDIOM: Recipe = Recipe {
    leads: &[BitPermutation, BitPermutation, Unpack, Predicated],
    odds: &[
        (100, &[Integers]),
        (50, COMMON),
        (30, INT_BASICS),
        (20, &[Half, Float, OddWidth]),
        (8, &[Vectors, ExtraUse]),
    ],
    size: 3,
    ..PLAIN
};

const DEBUG_INFO: Recipe = Recipe {
    odds: &[
        (100, &[Integers, DebugInfo]),
        (55, INT_BASICS),
        (35, &[Load, Store, Alloca, Branch, CountedLoop, DefinedCall, Twin]),
        (20, &[Float, FloatArithmetic, Vectors, Extract, Switch, IntIdiom]),
    ],
    size: 10,
    ..PLAIN
};

/// Few features each, since an operation that the back end cannot handle hides the rest of its function.
const SPIRV: Recipe = Recipe {
    odds: &[
        (85, &[Integers]),
        (65, &[Booleans]),
        (50, &[Vectors, IntCompare]),
        (40, INT_BASICS),
        (35, &[BoolArithmetic, MinMax, Kernel]),
        (25, FLOAT_BASICS),
        (20, LANES),
        (20, &[Float, OddLanes, LogicalSelect, PoisonFlags]),
        (12, CONVERSIONS),
        (10, &[Half, Double, Branch, Load, Store, FastMath, IntIdiom, Twin]),
        (7, INT_EXTRAS),
        (7, FLOAT_EXTRAS),
        (5, MEMORY_BASICS),
        (4, &[Switch, CountedLoop, Jump, DefinedCall, UnknownCall, FloatIdiom, ThreadId, AddressSpace]),
        (2, &[Global, MemIntrinsic, Atomic, Aggregate, Ballot, LaneShuffle, WaveReduce, Barrier]),
    ],
    size: 7,
    ..PLAIN
};
