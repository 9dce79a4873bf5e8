//! The `lockstep` binary, as its users run it.

mod back_ends;
mod campaign;
mod check;
mod compilers;
mod formats;
mod report;
mod resume;
mod sandbox;
mod tools;
mod triage;
