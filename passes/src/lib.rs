//! GPU transformations on LLVM IR. Each pass takes a verified module, and leaves it valid and in its dialect.

mod pipeline;
mod rule_counts;

pub use pipeline::{Pass, Pipeline, PipelineError, Step};
pub use rule_counts::RuleCounts;
