//! Validates patches to LLVM: applies them in memory, relinks a stock and a patched compiler, searches for inputs on
//! which the two differ, and has a campaign judge those.

mod apply;
mod attribution;
mod build;
mod cache;
mod coverage;
mod diff;
pub mod lit;
mod pipelines;
mod search;
mod source;
mod stack;
mod summary;
mod tool;
mod uncounted;

pub use summary::Validation;

use crate::campaign::summary::Settings;
use crate::campaign::{Campaign, Results};
use crate::cli::options::OracleArgs;
use crate::compiler::{Compiler, Pipeline};
use crate::toolchain::Toolchain;
use anyhow::{Context, Result};
use attribution::Attribution;
use build::{Builder, Installation};
use cache::Cache;
use coverage::Probes;
use search::{Builds, Plan, Progress, TreeTests};
use source::Tree;
use stack::Stack;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use summary::PatchCoverage;

/// The summary for a pull request, in the output folder.
pub const SUMMARY_FILE: &str = "summary.md";

/// How long the search takes by default. A single patch gets twice this, unless it introduces a bug.
const TIME_PER_PATCH: Duration = Duration::from_secs(30);
/// When the default search of a single patch ends if it has introduced a bug. Its author has an answer by then.
const TIME_ONCE_FAILED: Duration = Duration::from_secs(15);

/// More than a campaign's share, since few functions are judged at all.
const PROVE: u8 = 5;

/// What to validate, and how.
pub struct Job {
    pub patches: Vec<PathBuf>,
    /// The installed toolchain, with the arguments and limits of every run.
    pub compiler: Compiler,
    /// In place of those that the touched files suggest.
    pub pipeline: Option<Pipeline>,
    pub source: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    pub reverse: bool,
    pub tree_tests: bool,
    pub oracle: OracleArgs,
    /// None for [`TIME_PER_PATCH`].
    pub time: Option<Duration>,
    pub seed: u64,
    pub jobs: usize,
}

pub struct Validated {
    pub out: PathBuf,
    pub results: Results,
    pub validation: Validation,
}

/// `choose_out` names the output folder, once the builds have settled the campaign's settings.
pub fn validate(job: &Job, choose_out: impl FnOnce(&Settings) -> Result<PathBuf>) -> Result<Validated> {
    let started = Instant::now();
    let patches = stack::read_patches(&job.patches)?;
    let toolchain = &job.compiler.toolchain;
    let bin = toolchain.bin_folder().context("`patch` builds LLVM, so --llvm must name an installation of it")?;
    job.compiler.check_usage()?;
    let installation = Installation::at(&bin, toolchain.major)?;
    let cache = Cache::open(job.cache.as_deref())?;
    let tree = match &job.source {
        Some(folder) => Tree::open(folder, &installation.version)?,
        None => Tree::fetch(&installation.version, &bin.join("llvm-config"), &cache)?,
    };
    let stack = Stack::apply(&tree, patches, job.reverse)?;
    stack.notes.iter().for_each(|note| eprintln!("{note}"));

    let with_llc =
        job.pipeline.as_ref().map_or_else(|| stack.touched_files().any(build::is_back_end), Pipeline::is_back_end);
    let builder = Builder::new(&installation, &tree, &stack, &cache, with_llc, job.jobs)?;
    let builds = builds(job, &stack, &builder.build(&[0, stack.patches.len()])?, with_llc)?;
    let plan = plan(job, &tree, &stack, &installation);
    let build_seconds = started.elapsed().as_secs_f64();

    let settings = Settings {
        passes: job.pipeline.as_ref().map(Pipeline::to_string),
        corpus: Some(cache::key(
            stack.tests.iter().map(|test| test.text.as_str()).chain(job.tree_tests.then_some("tree")),
        )),
        seed: job.seed,
        prove: PROVE,
        oracle: job.oracle.clone(),
        // A build's path holds a digest of all that went into it, and stays the same if it is linked again.
        builds: Vec::new(),
        ..Settings::new("patch", &builds.compilers)
    };
    let out = choose_out(&settings)?;
    let time = job.time.unwrap_or(TIME_PER_PATCH * stack.patches.len().max(2) as u32);
    let campaign = Campaign::open(&out, settings, builds.compilers.to_vec(), Some(time))?;
    let earlier: Validation = serde_json::from_value(campaign.folder().summary.extra.clone()).unwrap_or_default();
    let mut searched = search::run(plan, earlier.progress, &builds, &campaign)?;

    let mut notes = stack.notes.clone();
    if !campaign.is_stopped() {
        let mut attribution = Attribution::new(job, &stack, &builder);
        notes.extend(attribution.place_findings(&campaign, &out, &searched.hits)?);
        for patch in (0..stack.patches.len()).filter(|&patch| builds.code_lines[patch].is_empty()) {
            match uncounted::is_reached(patch, &tree, &stack, &searched, &mut attribution) {
                Ok(is_reached) => searched.progress.reached_without_lines.extend(is_reached.then_some(patch)),
                Err(error) => {
                    notes.push(format!("{} could not be tried by itself: {error}", stack.patches[patch].name))
                }
            }
        }
    }
    let progress = searched.progress;
    let patches = coverage_by_patch(&stack, &builds, &progress);
    let Installation { version: llvm, assertions, .. } = installation.clone();
    let validation = Validation { llvm, reverse: job.reverse, assertions, build_seconds, patches, progress, notes };
    campaign.folder().summary.extra = serde_json::to_value(&validation)?;
    let results = campaign.finish()?;
    crate::report::folder::write(&out, SUMMARY_FILE, validation.markdown(&results, &out))?;
    Ok(Validated { out, results, validation })
}

/// `prefixes` holds the stock and the patched build.
fn builds(job: &Job, stack: &Stack, prefixes: &[PathBuf], has_llc: bool) -> Result<Builds> {
    let programs = |name: &str| [0, 1].map(|side| prefixes[side].join("bin").join(name));
    let probes = |name: &str| Probes::of_both(programs(name).each_ref().map(PathBuf::as_path), stack);
    let compiler = |opt: &Path| Toolchain::at(opt).map(|toolchain| Compiler { toolchain, ..job.compiler.clone() });
    let [stock, patched] = programs("opt");
    let opt_probes = probes("opt")?;
    let llc_probes: [Probes; 2] = if has_llc { probes("llc")? } else { Default::default() };
    let code: BTreeSet<usize> = opt_probes.iter().chain(&llc_probes).flat_map(Probes::code_lines).collect();
    let mut code_lines: Vec<Vec<usize>> = vec![Vec::new(); stack.patches.len()];
    for line in code {
        code_lines[stack.changed_lines[line].patch].push(line);
    }
    Ok(Builds { compilers: [compiler(&stock)?, compiler(&patched)?], opt_probes, llc_probes, has_llc, code_lines })
}

fn plan(job: &Job, tree: &Tree, stack: &Stack, installation: &Installation) -> Plan {
    let back_ends = pipelines::back_ends(stack, &installation.targets);
    let patches = 0..stack.patches.len();
    let pipelines = match &job.pipeline {
        Some(pipeline) => vec![vec![(pipeline.clone(), 1.0)]; patches.len()],
        None => {
            let for_llc = pipelines::for_llc(&back_ends, &job.compiler.args);
            let mut pipelines = pipelines::for_opt(tree, stack);
            for patch in patches.clone().filter(|&patch| stack.files_of(patch).into_iter().any(build::is_back_end)) {
                pipelines[patch].extend_from_slice(&for_llc);
            }
            pipelines
        }
    };
    let tree_tests =
        if job.tree_tests { TreeTests::rank(tree, stack, &pipelines, &back_ends) } else { TreeTests::default() };
    Plan {
        pipelines,
        pipeline_is_fixed: job.pipeline.is_some(),
        own_tests: stack.tests.clone(),
        tree_tests,
        whole_test_files: job.tree_tests,
        named_features: patches.map(|patch| search::named_features(stack, patch)).collect(),
        time_once_failed: (job.time.is_none() && stack.patches.len() == 1).then_some(TIME_ONCE_FAILED),
        seed: job.seed,
        jobs: job.jobs,
    }
}

fn coverage_by_patch(stack: &Stack, builds: &Builds, progress: &Progress) -> Vec<PatchCoverage> {
    let lines = |patch: usize, ran: bool| {
        let lines = builds.code_lines[patch].iter().filter(|line| progress.lines_run.contains(line) == ran);
        lines.map(|&line| stack.changed_lines[line].clone()).collect()
    };
    let coverage = |(index, patch): (usize, &stack::Patch)| PatchCoverage {
        name: patch.name.clone(),
        lines_run: lines(index, true),
        lines_not_run: lines(index, false),
    };
    stack.patches.iter().enumerate().map(coverage).collect()
}
