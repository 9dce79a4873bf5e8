//! GPU transformations on LLVM IR. Each pass takes a verified module, and leaves it valid and in its dialect.

mod bit_idioms;
mod cast_pairs;
mod cleanup;
mod constants;
mod driver;
mod editor;
mod effects;
mod extract_to_trunc;
mod inline;
mod legalize_bool;
mod licm;
mod lower_switch;
mod pipeline;
mod planted;
mod range;
mod rule_counts;
mod select_into_op;
mod shuffle_sink;
mod simdcf;
mod target;
mod template;
mod unroll;

pub use pipeline::{Pass, Pipeline, PipelineError, Step};
pub use rule_counts::RuleCounts;

#[cfg(test)]
mod tests;
