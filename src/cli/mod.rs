//! The command line: a file for each subcommand.

mod check;
mod completions;
mod doctor;
mod fuzz;
mod generate;
mod opt;
pub mod options;
mod patch;
mod report;
pub mod results;
mod run;
mod triage;

use anyhow::Result;
use clap::{Parser, Subcommand};
use serde::Serialize;
use std::io::{self, Write};

/// Finds miscompiles in GPU compilers built on LLVM.
#[derive(Parser)]
#[command(name = "lockstep", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str = "\
Exit status: 0 all is well; 1 a finding; 2 bad usage, bad input or a fault of ours; 3 no finding, but no answer either.";

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Opt(opt::Args),
    Run(run::Args),
    Gen(generate::Args),
    Patch(patch::Args),
    Triage(triage::Args),
    Report(report::Args),
    Fuzz(fuzz::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    /// What a campaign runs in its worker processes
    #[command(hide = true)]
    Worker,
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    Finding = 1,
    /// Bad usage, bad input or a fault of ours.
    Error = 2,
    /// No finding, but no answer either.
    Undecided = 3,
}

pub fn main() -> Status {
    let result = match Cli::parse().command {
        Command::Check(args) => args.run(),
        Command::Opt(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Gen(args) => args.run(),
        Command::Patch(args) => args.run(),
        Command::Triage(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Fuzz(args) => args.run(),
        Command::Doctor(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Worker => crate::campaign::worker::serve().map(|()| Status::Ok),
    };
    result.unwrap_or_else(|error| report(&error))
}

/// Tells the user of an error, unless it is that they stopped reading.
pub fn report(error: &anyhow::Error) -> Status {
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        let _ = writeln!(io::stderr(), "lockstep: error: {error:#}");
    }
    Status::Error
}

/// Writes to standard output. Unlike `print!`, it does not panic when that is closed or full.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write!(out, "{text}")?;
    Ok(out.flush()?)
}

/// Writes one line of JSON to standard output.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string(value)? + "\n")
}
