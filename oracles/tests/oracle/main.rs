//! The oracle through its public interface.

mod display;
mod files;
mod modules;
mod operations;
mod support;
