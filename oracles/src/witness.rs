use serde::{Deserialize, Serialize};

/// Inputs on which the interpreter showed the target doing what the source cannot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    pub kind: Mismatch,
    /// The lanes that enter the function, which head the columns of each row; empty without convergent operations.
    pub lanes: Vec<u32>,
    /// The arguments, then what the run read from memory and from unknown functions.
    pub inputs: Vec<Row>,
    /// The first values that differ, the groups of convergent calls, and the results or bytes that differ.
    pub differences: Vec<Row>,
}

/// The way in which the target fails to refine the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mismatch {
    UndefinedBehaviour,
    /// A result is poison where the source's is not.
    Poison,
    Value,
    Memory,
    /// Calls, barriers or volatile accesses differ.
    Effects,
}

/// A labelled line of a witness or trace: a cell for each lane, or one cell that holds for all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub label: String,
    pub cells: Vec<String>,
}
