use super::options::{CompilerArgs, Jobs, OracleArgs, duration};
use super::{Status, fuzz, print, results};
use crate::compiler::reordering;
use crate::patch::{self, Job, Validated};
use crate::toolchain::Toolchain;
use anyhow::Result;
use std::path::PathBuf;
use std::time::Duration;

/// Build LLVM with patches, and find what they break and what they fix
#[derive(clap::Args)]
pub struct Args {
    /// Diffs, or folders of them, in the order in which they apply
    #[arg(value_name = "PATCH", required = true)]
    patches: Vec<PathBuf>,
    /// A major version of LLVM or an install prefix, with its headers and static libraries
    #[arg(long, value_name = "T")]
    llvm: String,
    /// The toolchain's source tree, which is only read [default: fetched once]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// Undo patches that the source already holds; the undone build is the patched side
    #[arg(long)]
    reverse: bool,
    /// Leave out the source tree's tests
    #[arg(long)]
    no_tree_tests: bool,
    /// How long to search after the build, earlier runs in the same folder included [default: 30s a patch; 15s to 60s for a single one]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// The start of the search's random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    jobs: Jobs,
    /// The output folder [default: one in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where sources and builds are kept [default: lockstep in $XDG_CACHE_HOME or ~/.cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiler: CompilerArgs,
    #[command(flatten)]
    oracle: OracleArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let (mut compiler, pipeline) = (self.compiler.compiler(Toolchain::find(&self.llvm)?), self.compiler.pipeline());
        let flags = compiler.args.iter().chain(pipeline.iter().flat_map(|pipeline| &pipeline.flags));
        compiler.args.extend(reordering::revocation(&flags.cloned().collect::<Vec<_>>()));
        let job = Job {
            patches: self.patches,
            compiler,
            pipeline,
            source: self.source,
            cache: self.cache,
            reverse: self.reverse,
            tree_tests: !self.no_tree_tests,
            oracle: self.oracle,
            time: self.time,
            seed: self.seed,
            jobs: self.jobs.count(),
        };
        let Validated { out, results, validation } =
            patch::validate(&job, |settings| self.out.map_or_else(|| fuzz::default_folder(settings), Ok))?;
        results::show(&out, &results, self.json)?;
        let text = format!("\n{}", validation.text(&results));
        if self.json {
            eprint!("{text}")
        } else {
            print(text)?
        }
        Ok(match results::status(&results) {
            Status::Finding => Status::Finding,
            _ if validation.lack_of_answer(&results).is_some() => Status::Undecided,
            _ => Status::Ok,
        })
    }
}
