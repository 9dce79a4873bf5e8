//! Bugs that the tests switch on, to show that a campaign catches each. Other builds hold no switch, so no bug.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    ShiftCrossesAnyAnchor,
    FlagsOfFirstChain,
    MaskCopyIsAlwaysZero,
    StaleMaskIsKept,
    HoistsConvergentCalls,
    SignedBoolIsZeroExtended,
    HalfIsBfloat,
    SelectIgnoresNans,
    TruncatesSharedVector,
    IgnoresEndianness,
    SwapsAtIllegalWidths,
    SwapDropsMask,
    LeavesStalePhiEntries,
    #[cfg(test)]
    LeavesRemainder,
    ByvalIsNotCast,
    ByvalIsNotCopied,
}

#[cfg(test)]
thread_local! {
    pub static PLANTED: std::cell::Cell<Option<Bug>> = const { std::cell::Cell::new(None) };
}

impl Bug {
    #[cfg(test)]
    pub fn is_planted(self) -> bool {
        PLANTED.get() == Some(self)
    }

    #[cfg(not(test))]
    pub const fn is_planted(self) -> bool {
        false
    }
}
