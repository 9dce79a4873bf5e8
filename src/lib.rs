//! Toolchains, campaigns, patch builds, triage and reports.

pub mod finding;
