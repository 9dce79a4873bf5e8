//! Options that several subcommands share.

use crate::backend::Target;
use crate::compiler::{Compiler, Pipeline, reordering};
use crate::toolchain::Toolchain;
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use lockstep_generators::Profile;
use lockstep_ir::LlvmVersion;
use lockstep_oracles::Options;
use std::num::NonZeroUsize;
use std::time::Duration;
use strum::VariantNames;

pub const TOOLCHAIN_HELP: &str = "A major version of LLVM, an install prefix, an opt-like program, or `rust`";

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Compiler")]
pub struct CompilerArgs {
    /// The pipeline, with any flags for opt after it: 'default<O2>', 'loop-unroll -unroll-count=2'
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    pub passes: Option<Pipeline>,
    /// Validate this back end, in place of passes
    #[arg(long, value_name = "NAME", conflicts_with = "passes")]
    pub target: Option<Target>,
    /// One more argument for the compiler, such as -load-pass-plugin=...
    #[arg(long = "arg", value_name = "X", allow_hyphen_values = true)]
    pub args: Vec<String>,
    /// The time after which the compiler has hung; it gets as much again for each 256 kB of input
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    pub compile_timeout: Duration,
    /// The compiler's address space in MB, plus 100 times its input; 0 for no limit, as sanitizers need
    #[arg(long, value_name = "MB", default_value_t = (Compiler::MEMORY >> 20) as u32)]
    pub compile_memory: u32,
}

impl CompilerArgs {
    /// The pipeline that the user chose, if any.
    pub fn pipeline(&self) -> Option<Pipeline> {
        self.passes.clone().or(self.target.map(|target| target.pipeline(&self.args)))
    }

    /// With an empty pipeline if the user chose none.
    pub fn compiler(&self, toolchain: Toolchain) -> Compiler {
        Compiler {
            args: self.args.clone(),
            timeout: self.compile_timeout,
            memory: (self.compile_memory > 0).then(|| u64::from(self.compile_memory) << 20),
            ..Compiler::new(toolchain, self.pipeline().unwrap_or_default())
        }
    }
}

#[derive(clap::Args, Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[command(next_help_heading = "Oracle")]
#[serde(default)]
pub struct OracleArgs {
    /// The whole budget of one function [default: 2s; in campaigns 40ms]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// A fixed loop bound, in place of one that grows until every block is covered
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=65536))]
    pub unroll: Option<u32>,
    /// A fixed number of lanes in a wave
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    pub lanes: Option<u32>,
    /// Let arguments be undef as well as poison
    #[arg(long)]
    pub undef_inputs: bool,
    /// The version of LLVM whose LangRef holds [default: the toolchain's, or 22]
    #[arg(long, value_name = "VERSION", value_parser = known_version())]
    pub semantics: Option<u32>,
}

impl OracleArgs {
    pub fn options(&self, toolchain: Option<&Toolchain>) -> Options {
        let defaults = Options::default();
        Options {
            timeout: self.timeout.unwrap_or(defaults.timeout),
            unroll: self.unroll,
            lanes: self.lanes,
            undef_inputs: self.undef_inputs,
            semantics: self
                .semantics
                .map(LlvmVersion)
                .or(toolchain.map(Toolchain::version))
                .unwrap_or(defaults.semantics),
            ..defaults
        }
    }

    /// For judging what `compiler` makes.
    pub fn options_for(&self, compiler: &Compiler) -> Options {
        let forces_vectors = reordering::is_licensed(&[&compiler.args[..], &compiler.pipeline.flags].concat());
        Options { forces_vectors, ..self.options(Some(&compiler.toolchain)) }
    }
}

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Jobs {
    /// How many cores to use [default: all]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn count(self) -> usize {
        self.jobs.map_or_else(crate::parallel::all_cores, usize::from)
    }
}

/// Reads `500ms`, `2s`, `1.5h` and the like. A bare number is in seconds.
pub fn duration(text: &str) -> Result<Duration> {
    let time = text
        .parse()
        .map_or_else(|_| humantime::parse_duration(text), |n: f64| humantime::parse_duration(&format!("{n}s")))?;
    ensure!(!time.is_zero() && time.as_secs() <= 366 * 24 * 3600, "the time must be above zero and at most a year");
    Ok(time)
}

pub fn profile() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::VARIANTS).try_map(|name| name.parse::<Profile>())
}

fn known_version() -> impl TypedValueParser<Value = u32> {
    value_parser!(u32).range(i64::from(LlvmVersion::OLDEST.0)..=i64::from(LlvmVersion::LATEST.0))
}
