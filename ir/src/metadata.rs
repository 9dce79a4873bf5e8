use crate::{Text, Value};
use smol_str::SmolStr;
use std::sync::Arc;

/// The number of a node, as in `!7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MdId(pub u32);

/// A metadata operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    /// A node of [`crate::Module::metadata`].
    Ref(MdId),
    /// A node written in place.
    Node(Arc<MdNode>),
    String(Text),
    Value(Value),
    /// A field of a specialized node that is no metadata: a number, a string, an enumerator or flags, as spelled.
    Literal(SmolStr),
}

impl Metadata {
    /// The value of an integer constant that fits in 64 bits.
    pub fn as_u64(&self) -> Option<u64> {
        if let Self::Value(value) = self { value.as_const()?.as_u64() } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MdNode {
    pub distinct: bool,
    /// `DILocation` and the like; none for a tuple, and empty for a field that is a list in braces.
    pub kind: Option<SmolStr>,
    pub operands: Vec<Metadata>,
    /// The field name of each operand; empty where operands are positional.
    pub labels: Vec<SmolStr>,
}

/// `!kind !node` on an instruction, function or variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: SmolStr,
    pub node: Metadata,
}

/// `#dbg_value(...)` and the like.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DebugRecord {
    pub kind: SmolStr,
    pub operands: Vec<Metadata>,
}
