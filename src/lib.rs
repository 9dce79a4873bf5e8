//! Toolchains, campaigns, patch builds, triage and reports.
