use super::{Status, print};
use crate::toolchain::Toolchain;
use crate::{INTERNAL_ERROR, input};
use anyhow::{Context, Result};
use lockstep_passes::{Pipeline, RuleCounts};
use std::path::PathBuf;

/// Run Rust passes on a module and print it; with none, read, verify and print
#[derive(clap::Args)]
pub struct Args {
    /// Text or bitcode; `-` for standard input
    file: PathBuf,
    /// Rust passes, separated by commas
    #[arg(long, value_name = "P")]
    passes: Option<Pipeline>,
    /// Show how often each rule fired, on standard error
    #[arg(long)]
    stats: bool,
    /// The toolchain whose llvm-dis reads bitcode [default: the newest]
    #[arg(long, value_name = "T")]
    llvm: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let toolchain = self.llvm.as_deref().map(Toolchain::find).transpose()?;
        let mut module = input::load(&self.file, toolchain.as_ref())?;
        let mut rules = RuleCounts::default();
        if let Some(pipeline) = &self.passes {
            pipeline.run(&mut module, &mut rules);
            lockstep_ir::verify(&module).with_context(|| format!("{INTERNAL_ERROR} the passes left ill-formed IR"))?;
        }
        print(&module)?;
        if self.stats {
            rules.iter().for_each(|(rule, count)| eprintln!("{count:>8} {rule}"));
        }
        // Freeing a large module piece by piece takes a good part of the whole run.
        std::mem::forget(module);
        Ok(Status::Ok)
    }
}
