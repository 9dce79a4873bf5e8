//! These tests live inside the crate, since only a test build holds the planted bugs.

mod campaigns;
mod cases;
mod judge;
mod long_chains;
mod pipelines;
