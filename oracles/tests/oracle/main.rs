//! The oracle through its public interface.

mod display;
mod files;
mod operations;
mod support;
