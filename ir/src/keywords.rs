//! How operations, flags and attributes are spelled.

use crate::{Attr, Flags, Op};

/// In the order that LLVM prints them.
const FLAG_KEYWORDS: [(&str, Flags); 20] = [
    ("inbounds", Flags::INBOUNDS),
    ("nusw", Flags::NUSW),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("weak", Flags::WEAK),
    ("volatile", Flags::VOLATILE),
    ("inalloca", Flags::INALLOCA),
    ("swifterror", Flags::SWIFTERROR),
];

impl Flags {
    pub fn from_keyword(word: &str) -> Option<Self> {
        FLAG_KEYWORDS.iter().find(|&&(keyword, _)| keyword == word).map(|&(_, flag)| flag)
    }

    /// The keywords that spell these flags.
    pub fn keywords(mut self) -> impl Iterator<Item = &'static str> {
        if self.contains(Self::INBOUNDS) {
            // It is implied, and LLVM 18 and earlier do not know it.
            self.remove(Self::NUSW);
        }
        let candidates = if self.is_empty() { &[] } else { &FLAG_KEYWORDS[..] };
        candidates.iter().filter_map(move |&(keyword, flag)| {
            self = self.contains(flag).then(|| self - flag)?;
            Some(keyword)
        })
    }
}

impl Op {
    /// The opcode, such as `add` or `getelementptr`.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Binary(op) => op.into(),
            Self::Cast(op) => op.into(),
            Self::Funclet(op) => op.into(),
            Self::FNeg => "fneg",
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::GetElementPtr(_) => "getelementptr",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::CmpXchg(..) => "cmpxchg",
            Self::Fence(_) => "fence",
            Self::Call(_) => "call",
            Self::Ret => "ret",
            Self::Br => "br",
            Self::Switch => "switch",
            Self::Unreachable => "unreachable",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::IndirectBr => "indirectbr",
            Self::Resume => "resume",
            Self::LandingPad { .. } => "landingpad",
            Self::VaArg => "va_arg",
        }
    }
}

impl Attr {
    /// The keyword that it starts with; none for a string attribute.
    pub fn keyword(&self) -> Option<&str> {
        Some(match self {
            Self::Word(word) | Self::Typed(word, _) | Self::Other(word, _) => word,
            Self::Align(_) => "align",
            Self::Dereferenceable(_) => "dereferenceable",
            Self::DereferenceableOrNull(_) => "dereferenceable_or_null",
            Self::Range { .. } => "range",
            Self::NoFpClass(_) => "nofpclass",
            Self::Memory(_) => "memory",
            Self::Captures { .. } => "captures",
            Self::Initializes(_) => "initializes",
            Self::String(..) => return None,
        })
    }
}
