use std::fmt;

/// A major version of LLVM, which selects a dialect of the text and an edition of the LangRef.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LlvmVersion(pub u32);

impl LlvmVersion {
    pub const OLDEST: Self = Self(14);
    pub const LATEST: Self = Self(22);
}

impl fmt::Display for LlvmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
