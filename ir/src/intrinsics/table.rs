use super::signature::{Signature, Slot, Slot::*};
use super::{Effect, Entry};

/// Each row: variant, name after `llvm.`, first version, effect, signatures.
macro_rules! intrinsics {
    ($($variant:ident $stem:literal $since:literal $effect:ident [$($signature:expr),+];)*) => {
        /// A target-independent intrinsic, whatever types it is overloaded on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.", $stem, "`")] $variant,)*
        }

        impl Intrinsic {
            pub(super) fn from_stem(stem: &str) -> Option<Self> {
                match stem {
                    $($stem => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(super) fn entry(self) -> &'static Entry {
                const TABLE: &[Entry] = &[$(Entry {
                    name: concat!("llvm.", $stem),
                    since: $since,
                    effect: Effect::$effect,
                    signatures: &[$($signature),+],
                },)*];
                &TABLE[self as usize]
            }
        }
    };
}

/// The first overloaded type.
const T: Slot = Same(0);

const NULLARY: Signature = Signature(Void, &[]);
const INT_UNARY: Signature = Signature(AnyInt, &[T]);
const INT_BINARY: Signature = Signature(AnyInt, &[T, T]);
const INT_WITH_FLAG: Signature = Signature(AnyInt, &[T, Imm(1)]);
const WITH_OVERFLOW: Signature = Signature(Pair(&AnyInt, &Mask(0)), &[T, T]);
const FIXED_POINT: Signature = Signature(AnyInt, &[T, T, Imm(32)]);
const FLOAT_UNARY: Signature = Signature(AnyFloat, &[T]);
const FLOAT_BINARY: Signature = Signature(AnyFloat, &[T, T]);
const FLOAT_AND_INT: Signature = Signature(AnyFloat, &[T, AnyInt]);
const FLOAT_TO_INT: Signature = Signature(AnyInt, &[AnyFloat]);
const INT_REDUCTION: Signature = Signature(Element(0), &[AnyIntVector]);
const FLOAT_REDUCTION: Signature = Signature(Element(0), &[AnyFloatVector]);
const ORDERED_REDUCTION: Signature = Signature(Element(0), &[Element(0), AnyFloatVector]);
const TRANSFER: Signature = Signature(Void, &[AnyPtr, AnyPtr, AnyInt, Imm(1)]);
const ATOMIC_TRANSFER: Signature = Signature(Void, &[AnyPtr, AnyPtr, AnyInt, Imm(32)]);
const FILL: Signature = Signature(Void, &[AnyPtr, Int(8), AnyInt, Imm(1)]);
const LIFETIME: Signature = Signature(Void, &[AnyPtr]);
const SIZED_LIFETIME: Signature = Signature(Void, &[Imm(64), AnyPtr]);
const OBJECT_SIZE: Signature = Signature(AnyInt, &[AnyPtr, Imm(1), Imm(1), Imm(1)]);
const DEBUG: Signature = Signature(Void, &[Md; 3]);

intrinsics! {
    // Integers.
    Abs "abs" 14 Speculatable [INT_WITH_FLAG];
    SMax "smax" 14 Speculatable [INT_BINARY];
    SMin "smin" 14 Speculatable [INT_BINARY];
    UMax "umax" 14 Speculatable [INT_BINARY];
    UMin "umin" 14 Speculatable [INT_BINARY];
    SCmp "scmp" 19 Speculatable [Signature(AnyInt, &[AnyInt, Same(1)])];
    UCmp "ucmp" 19 Speculatable [Signature(AnyInt, &[AnyInt, Same(1)])];
    BitReverse "bitreverse" 14 Speculatable [INT_UNARY];
    BSwap "bswap" 14 Speculatable [INT_UNARY];
    CtPop "ctpop" 14 Speculatable [INT_UNARY];
    Ctlz "ctlz" 14 Speculatable [INT_WITH_FLAG];
    Cttz "cttz" 14 Speculatable [INT_WITH_FLAG];
    Fshl "fshl" 14 Speculatable [Signature(AnyInt, &[T, T, T])];
    Fshr "fshr" 14 Speculatable [Signature(AnyInt, &[T, T, T])];
    ClMul "clmul" 22 Speculatable [INT_BINARY];
    SAddWithOverflow "sadd.with.overflow" 14 Speculatable [WITH_OVERFLOW];
    UAddWithOverflow "uadd.with.overflow" 14 Speculatable [WITH_OVERFLOW];
    SSubWithOverflow "ssub.with.overflow" 14 Speculatable [WITH_OVERFLOW];
    USubWithOverflow "usub.with.overflow" 14 Speculatable [WITH_OVERFLOW];
    SMulWithOverflow "smul.with.overflow" 14 Speculatable [WITH_OVERFLOW];
    UMulWithOverflow "umul.with.overflow" 14 Speculatable [WITH_OVERFLOW];
    SAddSat "sadd.sat" 14 Speculatable [INT_BINARY];
    UAddSat "uadd.sat" 14 Speculatable [INT_BINARY];
    SSubSat "ssub.sat" 14 Speculatable [INT_BINARY];
    USubSat "usub.sat" 14 Speculatable [INT_BINARY];
    SShlSat "sshl.sat" 14 Speculatable [INT_BINARY];
    UShlSat "ushl.sat" 14 Speculatable [INT_BINARY];
    SMulFix "smul.fix" 14 Speculatable [FIXED_POINT];
    SMulFixSat "smul.fix.sat" 14 Speculatable [FIXED_POINT];
    UMulFix "umul.fix" 14 Speculatable [FIXED_POINT];
    UMulFixSat "umul.fix.sat" 14 Speculatable [FIXED_POINT];
    SDivFix "sdiv.fix" 14 Pure [FIXED_POINT];
    SDivFixSat "sdiv.fix.sat" 14 Pure [FIXED_POINT];
    UDivFix "udiv.fix" 14 Pure [FIXED_POINT];
    UDivFixSat "udiv.fix.sat" 14 Pure [FIXED_POINT];

    // Floats.
    FAbs "fabs" 14 Speculatable [FLOAT_UNARY];
    Sqrt "sqrt" 14 Speculatable [FLOAT_UNARY];
    Floor "floor" 14 Speculatable [FLOAT_UNARY];
    Ceil "ceil" 14 Speculatable [FLOAT_UNARY];
    Trunc "trunc" 14 Speculatable [FLOAT_UNARY];
    Rint "rint" 14 Speculatable [FLOAT_UNARY];
    NearbyInt "nearbyint" 14 Speculatable [FLOAT_UNARY];
    Round "round" 14 Speculatable [FLOAT_UNARY];
    RoundEven "roundeven" 14 Speculatable [FLOAT_UNARY];
    Canonicalize "canonicalize" 14 Speculatable [FLOAT_UNARY];
    Sin "sin" 14 Speculatable [FLOAT_UNARY];
    Cos "cos" 14 Speculatable [FLOAT_UNARY];
    Exp "exp" 14 Speculatable [FLOAT_UNARY];
    Exp2 "exp2" 14 Speculatable [FLOAT_UNARY];
    Log "log" 14 Speculatable [FLOAT_UNARY];
    Log2 "log2" 14 Speculatable [FLOAT_UNARY];
    Log10 "log10" 14 Speculatable [FLOAT_UNARY];
    Exp10 "exp10" 18 Speculatable [FLOAT_UNARY];
    Tan "tan" 19 Speculatable [FLOAT_UNARY];
    ASin "asin" 19 Speculatable [FLOAT_UNARY];
    ACos "acos" 19 Speculatable [FLOAT_UNARY];
    ATan "atan" 19 Speculatable [FLOAT_UNARY];
    Sinh "sinh" 19 Speculatable [FLOAT_UNARY];
    Cosh "cosh" 19 Speculatable [FLOAT_UNARY];
    Tanh "tanh" 19 Speculatable [FLOAT_UNARY];
    CopySign "copysign" 14 Speculatable [FLOAT_BINARY];
    MinNum "minnum" 14 Speculatable [FLOAT_BINARY];
    MaxNum "maxnum" 14 Speculatable [FLOAT_BINARY];
    Minimum "minimum" 14 Speculatable [FLOAT_BINARY];
    Maximum "maximum" 14 Speculatable [FLOAT_BINARY];
    Pow "pow" 14 Speculatable [FLOAT_BINARY];
    MinimumNum "minimumnum" 20 Speculatable [FLOAT_BINARY];
    MaximumNum "maximumnum" 20 Speculatable [FLOAT_BINARY];
    ATan2 "atan2" 20 Speculatable [FLOAT_BINARY];
    Fma "fma" 14 Speculatable [Signature(AnyFloat, &[T, T, T])];
    FMulAdd "fmuladd" 14 Speculatable [Signature(AnyFloat, &[T, T, T])];
    PowI "powi" 14 Speculatable [FLOAT_AND_INT];
    Ldexp "ldexp" 17 Speculatable [FLOAT_AND_INT];
    Frexp "frexp" 17 Speculatable [Signature(Pair(&AnyFloat, &AnyInt), &[T])];
    SinCos "sincos" 20 Speculatable [Signature(Pair(&AnyFloat, &T), &[T])];
    SinCosPi "sincospi" 21 Speculatable [Signature(Pair(&AnyFloat, &T), &[T])];
    Modf "modf" 21 Speculatable [Signature(Pair(&AnyFloat, &T), &[T])];
    LRound "lround" 14 Speculatable [FLOAT_TO_INT];
    LLRound "llround" 14 Speculatable [FLOAT_TO_INT];
    LRint "lrint" 14 Speculatable [FLOAT_TO_INT];
    LLRint "llrint" 14 Speculatable [FLOAT_TO_INT];
    FpToSiSat "fptosi.sat" 14 Speculatable [FLOAT_TO_INT];
    FpToUiSat "fptoui.sat" 14 Speculatable [FLOAT_TO_INT];
    FpTruncRound "fptrunc.round" 15 Speculatable [Signature(AnyFloat, &[AnyFloat, Md])];
    ConvertToFp16 "convert.to.fp16" 14 Pure [Signature(Int(16), &[AnyFloat])];
    ConvertFromFp16 "convert.from.fp16" 14 Pure [Signature(AnyFloat, &[Int(16)])];
    IsFpClass "is.fpclass" 15 Speculatable [Signature(Mask(0), &[AnyFloat, Imm(32)])];
    ArithmeticFence "arithmetic.fence" 14 Speculatable [FLOAT_UNARY];

    // Vectors.
    ReduceAdd "vector.reduce.add" 14 Speculatable [INT_REDUCTION];
    ReduceMul "vector.reduce.mul" 14 Speculatable [INT_REDUCTION];
    ReduceAnd "vector.reduce.and" 14 Speculatable [INT_REDUCTION];
    ReduceOr "vector.reduce.or" 14 Speculatable [INT_REDUCTION];
    ReduceXor "vector.reduce.xor" 14 Speculatable [INT_REDUCTION];
    ReduceSMax "vector.reduce.smax" 14 Speculatable [INT_REDUCTION];
    ReduceSMin "vector.reduce.smin" 14 Speculatable [INT_REDUCTION];
    ReduceUMax "vector.reduce.umax" 14 Speculatable [INT_REDUCTION];
    ReduceUMin "vector.reduce.umin" 14 Speculatable [INT_REDUCTION];
    ReduceFAdd "vector.reduce.fadd" 14 Speculatable [ORDERED_REDUCTION];
    ReduceFMul "vector.reduce.fmul" 14 Speculatable [ORDERED_REDUCTION];
    ReduceFMax "vector.reduce.fmax" 14 Speculatable [FLOAT_REDUCTION];
    ReduceFMin "vector.reduce.fmin" 14 Speculatable [FLOAT_REDUCTION];
    ReduceFMaximum "vector.reduce.fmaximum" 17 Speculatable [FLOAT_REDUCTION];
    ReduceFMinimum "vector.reduce.fminimum" 17 Speculatable [FLOAT_REDUCTION];
    VectorReverse "vector.reverse" 19 Pure [Signature(AnyVector, &[T])];
    VectorExtract "vector.extract" 15 Speculatable [Signature(AnyVector, &[AnyVector, Imm(64)])];
    VectorInsert "vector.insert" 15 Speculatable [Signature(AnyVector, &[T, AnyVector, Imm(64)])];
    StepVector "stepvector" 20 Pure [Signature(AnyIntVector, &[])];
    ActiveLaneMask "get.active.lane.mask" 14 Pure [Signature(AnyIntVector, &[AnyInt, Same(1)])];
    VScale "vscale" 14 Speculatable [Signature(AnyInt, &[])];

    // Memory.
    MemCpy "memcpy" 14 Any [TRANSFER];
    MemCpyInline "memcpy.inline" 14 Any [TRANSFER];
    MemMove "memmove" 14 Any [TRANSFER];
    MemSet "memset" 14 Any [FILL];
    MemSetInline "memset.inline" 15 Any [FILL];
    MemCpyAtomic "memcpy.element.unordered.atomic" 14 Any [ATOMIC_TRANSFER];
    MemMoveAtomic "memmove.element.unordered.atomic" 14 Any [ATOMIC_TRANSFER];
    MemSetAtomic "memset.element.unordered.atomic" 14 Any [Signature(Void, &[AnyPtr, Int(8), AnyInt, Imm(32)])];
    MaskedLoad "masked.load" 14 Reads [
        Signature(AnyVector, &[AnyPtr, Mask(0), T]),
        Signature(AnyVector, &[AnyPtr, Imm(32), Mask(0), T])
    ];
    MaskedGather "masked.gather" 14 Reads [
        Signature(AnyVector, &[AnyPtrVector, Mask(0), T]),
        Signature(AnyVector, &[AnyPtrVector, Imm(32), Mask(0), T])
    ];
    MaskedStore "masked.store" 14 Any [
        Signature(Void, &[AnyVector, AnyPtr, Mask(0)]),
        Signature(Void, &[AnyVector, AnyPtr, Imm(32), Mask(0)])
    ];
    MaskedScatter "masked.scatter" 14 Any [
        Signature(Void, &[AnyVector, AnyPtrVector, Mask(0)]),
        Signature(Void, &[AnyVector, AnyPtrVector, Imm(32), Mask(0)])
    ];
    MaskedExpandLoad "masked.expandload" 14 Reads [Signature(AnyVector, &[Ptr, Mask(0), T])];
    MaskedCompressStore "masked.compressstore" 14 Any [Signature(Void, &[AnyVector, Ptr, Mask(0)])];
    LifetimeStart "lifetime.start" 14 Any [LIFETIME, SIZED_LIFETIME];
    LifetimeEnd "lifetime.end" 14 Any [LIFETIME, SIZED_LIFETIME];
    InvariantStart "invariant.start" 14 Any [Signature(Ptr, &[Imm(64), AnyPtr])];
    InvariantEnd "invariant.end" 14 Any [Signature(Void, &[Ptr, Imm(64), AnyPtr])];
    LaunderInvariantGroup "launder.invariant.group" 14 Any [Signature(AnyPtr, &[T])];
    StripInvariantGroup "strip.invariant.group" 14 Speculatable [Signature(AnyPtr, &[T])];
    PtrMask "ptrmask" 14 Speculatable [Signature(AnyPtrs, &[T, AnyInt])];
    ThreadLocalAddress "threadlocal.address" 16 Speculatable [Signature(AnyPtr, &[T])];
    ObjectSize "objectsize" 14 Speculatable [OBJECT_SIZE];
    Prefetch "prefetch" 14 Any [Signature(Void, &[AnyPtr, Imm(32), Imm(32), Imm(32)])];
    StackSave "stacksave" 14 Any [Signature(AnyPtr, &[])];
    StackRestore "stackrestore" 14 Any [Signature(Void, &[AnyPtr])];
    VaStart "va_start" 14 Any [Signature(Void, &[AnyPtr])];
    VaEnd "va_end" 14 Any [Signature(Void, &[AnyPtr])];
    VaCopy "va_copy" 14 Any [Signature(Void, &[AnyPtr, T])];

    // Hints and traps.
    Assume "assume" 14 Any [Signature(Void, &[Int(1)])];
    Expect "expect" 14 Pure [INT_BINARY];
    ExpectWithProbability "expect.with.probability" 14 Pure [Signature(AnyInt, &[T, T, Unchecked])];
    IsConstant "is.constant" 14 Pure [Signature(Int(1), &[Any])];
    SsaCopy "ssa.copy" 14 Pure [Signature(Any, &[T])];
    NoAliasScopeDecl "experimental.noalias.scope.decl" 14 Any [Signature(Void, &[Md])];
    DoNothing "donothing" 14 Pure [NULLARY];
    SideEffect "sideeffect" 14 Any [NULLARY];
    Trap "trap" 14 Any [NULLARY];
    DebugTrap "debugtrap" 14 Any [NULLARY];
    UbsanTrap "ubsantrap" 14 Any [Signature(Void, &[Imm(8)])];

    // Convergence control.
    ConvergenceEntry "experimental.convergence.entry" 17 Pure [Signature(Token, &[])];
    ConvergenceAnchor "experimental.convergence.anchor" 17 Pure [Signature(Token, &[])];
    ConvergenceLoop "experimental.convergence.loop" 17 Pure [Signature(Token, &[])];

    // Debug information. A call has no result, so only its effect keeps it in the program.
    DbgValue "dbg.value" 14 Any [DEBUG, Signature(Void, &[Md, Int(64), Md, Md])];
    DbgDeclare "dbg.declare" 14 Any [DEBUG];
    DbgAddr "dbg.addr" 14 Any [DEBUG];
    DbgAssign "dbg.assign" 16 Any [Signature(Void, &[Md; 6])];
    DbgLabel "dbg.label" 14 Any [Signature(Void, &[Md])];
}
