//! LLVM IR as plain data, for LLVM 14 to 22 and vendor forks.
//!
//! Types and constants are structural and globals are referred to by name, so a function can be cloned, compared or
//! moved to another module without a context. This crate does no I/O.

pub mod analysis;
mod attribute;
mod attribute_table;
mod constant;
mod edit;
mod effects;
mod extract;
mod function;
mod instruction;
pub mod intrinsics;
mod keywords;
pub mod lane_ops;
mod layout;
pub mod limits;
mod metadata;
mod module;
mod name;
mod print;
mod read;
mod rename;
mod types;
mod verify;
mod version;

pub use attribute::*;
pub use constant::*;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use function::*;
pub use instruction::*;
pub use layout::*;
pub use metadata::*;
pub use module::*;
pub use name::*;
pub use num_bigint::{BigInt, BigUint};
pub use print::*;
pub use read::*;
pub use smallvec::SmallVec;
pub use smol_str::SmolStr;
pub use thin_vec::ThinVec;
pub use types::*;
pub use verify::{VerifyError, verify, verify_function};
pub use version::*;
