//! The names of the things that a function's environment decides.

use super::float::Format;

/// Means the same in every graph of one pair, so that a solver's model can drive the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub source: Source,
    pub part: Part,
    /// The position of a scalar in its vector or aggregate.
    pub element: u16,
}

/// The comment on each variant lists the operands that it is a function of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Lane.
    Argument(u16),
    /// Lane. Whether it enters the function.
    Enters,
    /// Lane, the call's argument. A thread id or the like, by its place in the scene's names.
    Id {
        name: u16,
        uniform: bool,
    },
    WaveSize,
    DenormalMode,
    /// Writer (zero for the caller), block, offset. One byte.
    Memory,
    /// Block.
    BlockStart,
    /// Block.
    BlockSize,
    /// Block.
    BlockIsReadOnly,
    /// Address. The block that an integer points into.
    Owner,
    /// Slot. The address of a stack object.
    StackAddress,
    /// Address space, block. What a cast adds to an address.
    CastOffset,
    /// Which location. An offset at which to compare two memories.
    Probe,
    /// The value stored. What a store leaves in the rest of its last byte.
    ExtraBits,
    LaneId,
    /// Size.
    AllocationFails,
    /// A digest so far, one more value. Folds any number of operands into one.
    Digest,
    /// Call.
    Result,
    /// Call, argument position.
    Does(Behaviour),
    /// A digest of a function's name and operands. A float result whose precision is left open.
    Approximation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Int,
    Float(Format),
    IsPoison,
    IsUndef,
    /// Which block a pointer is based on.
    Block,
    /// A pointer's address; its last operand is the block.
    Address,
    /// Which of the objects that the function has given away a pointer is based on; zero for none.
    Slot,
}

/// Something that an unknown function may do, unless an attribute rules it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Behaviour {
    #[strum(to_string = "reads through an argument")]
    ReadsArgument,
    #[strum(to_string = "writes through an argument")]
    WritesArgument,
    #[strum(to_string = "keeps an argument")]
    CapturesArgument,
    #[strum(to_string = "reads memory")]
    ReadsOther,
    #[strum(to_string = "writes memory")]
    WritesOther,
    #[strum(to_string = "reads its own state")]
    ReadsInaccessible,
    #[strum(to_string = "writes its own state")]
    WritesInaccessible,
    #[strum(to_string = "frees memory")]
    Frees,
    #[strum(to_string = "synchronizes")]
    Synchronizes,
    #[strum(to_string = "unwinds")]
    Unwinds,
    #[strum(to_string = "never returns")]
    Hangs,
    #[strum(to_string = "is undefined for its arguments")]
    IsUndefined,
}

impl Symbol {
    pub fn int(source: Source) -> Self {
        Self { source, part: Part::Int, element: 0 }
    }

    pub fn part(self, part: Part) -> Self {
        Self { part, ..self }
    }
}
