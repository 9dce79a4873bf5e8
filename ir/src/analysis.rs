//! Facts about a function, kept in side tables.
//!
//! None of these recurses on the size of a function, and each takes nearly linear time.

mod call_order;
mod cfg;
mod dominators;
mod loops;
pub mod simdcf;
mod uniformity;

pub use call_order::callees_first;
pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, LoopId, Loops};
pub use uniformity::Uniformity;
