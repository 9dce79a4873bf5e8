//! Toolchains, campaigns, patch builds, triage and reports.

pub mod backend;
pub mod campaign;
pub mod check;
pub mod cli;
pub mod compiler;
pub mod finding;
pub mod input;
pub mod outcome;
pub mod parallel;
pub mod patch;
pub mod process;
pub mod report;
pub mod toolchain;
pub mod triage;

use std::any::Any;

/// How a message begins that reports a fault of ours.
pub const INTERNAL_ERROR: &str = "internal error:";

pub fn panic_message(payload: &dyn Any) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
