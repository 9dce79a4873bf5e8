use crate::{Attachment, Attrs, BlockId, DebugRecord, FunctionType, Metadata, Name, Text, Type, Value};
use smallvec::SmallVec;
use smol_str::SmolStr;
use std::sync::Arc;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use thin_vec::ThinVec;

/// An instruction. Every value it uses is in `operands` and every block it names is in `blocks`, in the order that
/// each [`Op`] documents, so code that walks or rewrites them need not know the operation.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    /// The result's type; `Void` if there is none.
    pub ty: Type,
    pub flags: Flags,
    pub operands: SmallVec<Value, 2>,
    pub blocks: ThinVec<BlockId>,
    /// None for a result that the printer numbers. The printer also makes equal names distinct.
    pub name: Option<Name>,
    pub metadata: ThinVec<Attachment>,
    /// The debug records that precede the instruction.
    pub debug_records: ThinVec<DebugRecord>,
    /// The line it was read from; 0 if it was built in memory.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// Condition, true value, false value.
    Select,
    Freeze,
    /// `operands[i]` arrives from `blocks[i]`.
    Phi,
    /// Vector, index.
    ExtractElement,
    /// Vector, element, index.
    InsertElement,
    /// Two vectors and the constant mask.
    ShuffleVector,
    ExtractValue(SmallVec<u32, 2>),
    /// Aggregate, member.
    InsertValue(SmallVec<u32, 2>),
    /// The element count, if given.
    Alloca {
        /// Boxed, since this variant would otherwise set the size of every instruction.
        allocated: Box<Type>,
        align: Option<u64>,
    },
    /// Pointer.
    Load(MemoryAccess),
    /// Value, pointer.
    Store(MemoryAccess),
    /// Pointer, indices. The type is the source element type.
    GetElementPtr(Type),
    /// Pointer, value.
    AtomicRmw(RmwOp, MemoryAccess),
    /// Pointer, expected value, new value. The ordering is the one on failure.
    CmpXchg(MemoryAccess, Ordering),
    Fence(Atomicity),
    /// Arguments, the operands of each bundle, and last the callee.
    Call(Box<Call>),
    /// The value, if any.
    Ret,
    /// No operand and one block, or a condition and its true and false blocks.
    Br,
    /// The value and the default block first; after them `operands[i]` leads to `blocks[i]`.
    Switch,
    Unreachable,
    /// As `Call`, with the normal and unwind blocks.
    Invoke(Box<Call>),
    /// As `Call`, with the fall-through block and then the indirect ones.
    CallBr(Box<Call>),
    IndirectBr,
    Resume,
    /// A clause for each operand: a filter if its type is an array, else a catch.
    LandingPad {
        cleanup: bool,
    },
    VaArg,
    /// The token of the enclosing or finished pad, and then a pad's arguments.
    Funclet(FuncletOp),
}

/// The instructions of Windows exception handling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FuncletOp {
    /// The handlers, and last the unwind block unless it unwinds to the caller.
    CatchSwitch {
        to_caller: bool,
    },
    CatchPad,
    CleanupPad,
    CatchRet,
    /// The unwind block, unless it unwinds to the caller.
    CleanupRet,
}

impl FuncletOp {
    /// Whether it starts a block that exceptions reach, and gives a token.
    pub fn is_pad(self) -> bool {
        !matches!(self, Self::CatchRet | Self::CleanupRet)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        const VOLATILE = 1 << 15;
        const WEAK = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        /// All fast-math flags.
        const FAST = 0x7f << 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

/// As in LLVM, bits 0 to 3 of the discriminant accept equal, greater, less and unordered operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum RmwOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmax,
    Fmin,
    Fmaximum,
    Fminimum,
    UincWrap,
    UdecWrap,
    UsubCond,
    UsubSat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    pub ordering: Ordering,
    pub scope: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// None where the text leaves it to the data layout.
    pub align: Option<u64>,
    pub atomic: Option<Box<Atomicity>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub signature: Arc<FunctionType>,
    pub tail: Option<TailKind>,
    /// As spelled, such as `spir_func` or `cc 75`; none for the C convention.
    pub calling_convention: Option<SmolStr>,
    pub attrs: Attrs,
    pub result_attrs: Attrs,
    /// One entry for each argument.
    pub arg_attrs: Vec<Attrs>,
    /// The tag of each operand bundle and the number of its operands.
    pub bundles: Vec<(Text, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Display)]
#[strum(serialize_all = "lowercase")]
pub enum TailKind {
    Tail,
    MustTail,
    NoTail,
}

impl Inst {
    /// An unnamed instruction without flags or blocks.
    pub fn new(op: Op, ty: Type, operands: impl IntoIterator<Item = Value>) -> Self {
        Self {
            op,
            ty,
            flags: Flags::empty(),
            operands: operands.into_iter().collect(),
            blocks: ThinVec::new(),
            name: None,
            metadata: ThinVec::new(),
            debug_records: ThinVec::new(),
            line: 0,
        }
    }

    pub fn is_terminator(&self) -> bool {
        use Op::*;
        match self.op {
            Funclet(op) => !matches!(op, FuncletOp::CatchPad | FuncletOp::CleanupPad),
            _ => matches!(self.op, Ret | Br | Switch | Unreachable | Invoke(_) | CallBr(_) | IndirectBr | Resume),
        }
    }

    pub fn attachment(&self, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|attachment| attachment.kind == kind).map(|attachment| &attachment.node)
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => Some(call),
            _ => None,
        }
    }

    /// A call's arguments; empty for other instructions.
    pub fn args(&self) -> &[Value] {
        &self.operands[..self.call().map_or(0, |call| call.arg_attrs.len())]
    }

    /// Whether this is a call with as many operands as its arguments, bundles and callee need.
    pub(crate) fn has_call_operands(&self) -> bool {
        self.call().is_some_and(|call| {
            let bundled: usize = call.bundles.iter().map(|&(_, count)| count as usize).sum();
            self.operands.len() == call.arg_attrs.len() + bundled + 1
        })
    }

    /// The function that a direct call names.
    pub fn callee(&self) -> Option<&Name> {
        self.call().and(self.operands.last())?.as_global()
    }

    /// A call's operand bundles.
    pub fn bundles(&self) -> impl Iterator<Item = (&Text, &[Value])> {
        let mut rest = &self.operands[self.args().len()..];
        self.call().into_iter().flat_map(|call| &call.bundles).map(move |(tag, count)| {
            let operands;
            (operands, rest) = rest.split_at(*count as usize);
            (tag, operands)
        })
    }
}
