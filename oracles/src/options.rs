use lockstep_ir::LlvmVersion;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The whole budget of one function.
    pub timeout: Duration,
    /// A fixed loop bound, in place of one that grows until every block is covered.
    pub unroll: Option<u32>,
    /// A fixed lane count, in place of one that grows until every lane that a shuffle reads exists.
    pub lanes: Option<u32>,
    /// Whether arguments may be `undef` as well as poison.
    pub undef_inputs: bool,
    /// The edition of the LangRef to follow.
    pub semantics: LlvmVersion,
    /// Whether the compiler was told to vectorize every loop, which lets it reorder float operations as a loop hint does.
    pub forces_vectors: bool,
    pub effort: Effort,
}

/// How far the oracle goes once concrete runs have found no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// No further than proofs that need no search. The verdict does not depend on the machine's speed.
    Test,
    /// Until it has a proof or a witness, or the time is up.
    Prove,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(2),
            unroll: None,
            lanes: None,
            undef_inputs: false,
            semantics: LlvmVersion::LATEST,
            forces_vectors: false,
            effort: Effort::Prove,
        }
    }
}
