//! What each version of LLVM can read, and how it spells it.

use crate::target::Target;
use lockstep_ir::{
    Access, Attachment, Attr, Attrs, BinaryOp, Captured, CastOp, Flags, Inst, MdNode, MemoryEffects, Metadata, Op, Text,
};
use std::sync::Arc;

/// The memory that a function may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touches {
    Nothing,
    ReadsAll,
    Arguments,
    Inaccessible,
    All,
}

impl Target {
    /// The flags that `inst` may carry, other than those of memory accesses.
    pub fn legal_flags(&self, inst: &Inst) -> Flags {
        use BinaryOp::*;
        let since = |major, flags| if self.since(major) { flags } else { Flags::empty() };
        let wrap = Flags::NUW | Flags::NSW;
        match &inst.op {
            Op::Binary(Add | Sub | Mul | Shl) => wrap,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => since(18, Flags::DISJOINT),
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::Cast(CastOp::ZExt) => since(18, Flags::NNEG),
            Op::Cast(CastOp::UiToFp) => since(19, Flags::NNEG),
            Op::Cast(CastOp::Trunc) => since(19, wrap),
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => since(20, Flags::FAST),
            Op::ICmp(_) => since(20, Flags::SAMESIGN),
            Op::GetElementPtr(_) => Flags::INBOUNDS | since(19, Flags::NUW | Flags::NUSW),
            Op::Select | Op::Phi | Op::Call(_) if inst.ty.float_kind().is_some() => Flags::FAST,
            _ => Flags::empty(),
        }
    }

    /// These keywords, and the attribute that limits memory accesses.
    pub fn function_attrs(&self, words: &[&str], touches: Touches) -> Attrs {
        let none = MemoryEffects::everywhere(Access::empty());
        let limit = match touches {
            Touches::Nothing => Some(("readnone", none)),
            Touches::ReadsAll => Some(("readonly", MemoryEffects::everywhere(Access::READ))),
            Touches::Arguments => Some(("argmemonly", MemoryEffects { arguments: Access::all(), ..none })),
            Touches::Inaccessible => {
                Some(("inaccessiblememonly", MemoryEffects { inaccessible: Access::all(), ..none }))
            }
            Touches::All => None,
        };
        let limit = limit.map(|(old, effects)| if self.since(16) { Attr::Memory(effects) } else { word(old) });
        words.iter().copied().map(word).chain(limit).collect()
    }

    pub fn no_capture(&self) -> Attr {
        let none = Captured::empty();
        if self.since(21) { Attr::Captures { other: none, returned: none } } else { word("nocapture") }
    }
}

pub fn word(keyword: &str) -> Attr {
    Attr::Word(keyword.into())
}

pub fn text(contents: &str) -> Metadata {
    Metadata::String(Text::new(contents))
}

/// A tuple written in place, so that it needs no number in its module.
pub fn tuple(operands: impl IntoIterator<Item = Metadata>) -> Metadata {
    let operands = operands.into_iter().collect();
    Metadata::Node(Arc::new(MdNode { distinct: false, kind: None, operands, labels: Vec::new() }))
}

pub fn attachment(kind: &str, node: Metadata) -> Attachment {
    Attachment { kind: kind.into(), node }
}
