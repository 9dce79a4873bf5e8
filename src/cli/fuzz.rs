use super::options::{CompilerArgs, Jobs, OracleArgs, duration, profile};
use super::{Status, results};
use crate::campaign::Campaign;
use crate::campaign::corpus::Corpus;
use crate::campaign::known::KnownFindings;
use crate::campaign::plan::{Plan, Shard, Slot};
use crate::campaign::summary::{SUMMARY_FILE, Settings, Summary};
use crate::compiler::Pipeline;
use crate::parallel;
use crate::report::Merged;
use crate::toolchain::Toolchain;
use anyhow::{Result, anyhow, ensure};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};
use lockstep_generators::Profile;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

/// Where each batch draws a pipeline, smaller ones meet more of them.
const VARIED_BATCH_SIZE: u64 = 200;
const BATCH_SIZE: u64 = 500;
/// A back end fails on many functions, and each failure costs another run on the rest of its batch.
const BACK_END_BATCH_SIZE: u64 = 24;

/// Run a campaign: generate functions, compile them, judge them and triage what fails
#[derive(clap::Args)]
pub struct Args {
    /// A major version, an install prefix, an opt-like program, or `rust`. Of two, the first is stock, the second patched
    #[arg(long, value_name = "T", required = true)]
    llvm: Vec<String>,
    /// The family of programs
    #[arg(long, value_name = "NAME", default_value_t, value_parser = profile())]
    profile: Profile,
    /// How long to run, earlier runs in the same folder included [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with = "count")]
    time: Option<Duration>,
    /// How many functions to judge, in all shards together
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Different seeds share no function
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    jobs: Jobs,
    /// Run the I-th of N parts, counted from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The output folder; an unfinished campaign in it resumes [default: one in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also mutate the .ll and .bc files in this folder
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    /// Findings listed in this file do not fail the campaign
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Add this campaign's findings to that file
    #[arg(long, requires = "known")]
    update_known: bool,
    /// The percentage of functions that go to the solver if testing leaves them open [default: 2]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(..=100))]
    prove: Option<u8>,
    /// The percentage of the time past which repeats of a finding are not triaged [default: 15; with --count, 100]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(..=100))]
    triage_share: Option<u8>,
    /// How many functions one run of the compiler gets [default: 200; with --passes 500; for a back end 24]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=5000))]
    batch_size: Option<u64>,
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
        // A campaign that resumes keeps its tuning, whatever the defaults have become.
        let resumed = self.out.as_deref().and_then(|out| Summary::load(out).ok()).map(|summary| summary.settings);
        let resumed = resumed.filter(|settings| settings.batch_size > 0);
        let plan = self.plan(self.batch_size.or(resumed.as_ref().map(|settings| settings.batch_size)))?;
        let settings = Settings {
            passes: self.compiler.passes.as_ref().map(Pipeline::to_string),
            target: plan.target,
            profile: Some(plan.profile.to_string()),
            seed: self.seed,
            shard: self.shard.map(|shard| shard.to_string()),
            batch_size: plan.batch_size,
            corpus: plan.corpus.as_ref().map(|corpus| corpus.digest.clone()),
            prove: self.prove.or(resumed.map(|settings| settings.prove)).unwrap_or(Settings::PROVE),
            oracle: self.oracle.clone(),
            ..Settings::new("fuzz", &plan.compilers)
        };
        self.known.iter().filter(|_| self.update_known).try_for_each(|path| KnownFindings::create(path))?;
        let mut known = self.known.as_deref().map(KnownFindings::load).transpose()?;
        let out = self.out.clone().map_or_else(|| default_folder(&settings), Ok)?;
        let time = self.time.or(self.count.is_none().then_some(Duration::from_secs(60)));
        let mut campaign = Campaign::open(&out, settings, plan.compilers.clone(), time)?;
        campaign.triage_share = self.triage_share.unwrap_or(campaign.triage_share);

        let earlier = campaign.folder().summary.functions;
        if earlier > 0 {
            eprintln!("Resuming {} after {earlier} functions.", out.display());
        }
        let mut outcome = drive(&campaign, &plan, self.jobs.count(), time);
        if let Some(known) = &mut known {
            outcome = outcome.and_then(|()| self.apply_known(known, &campaign, &out));
        }
        let finished = campaign.finish();
        let finished = outcome.and(finished)?;
        if earlier > 0 && finished.summary.functions == earlier && finished.summary.complete {
            eprintln!("Nothing was left to do. To go on, give a larger --time or --count, or another --out.");
        }
        Merged::load(std::slice::from_ref(&out))?.write_pages(&out)?;
        results::show(&out, &finished, self.json)?;
        Ok(results::status(&finished))
    }

    fn plan(&self, batch_size: Option<u64>) -> Result<Plan> {
        ensure!(self.llvm.len() <= 2, "give --llvm once, or twice for a stock and a patched toolchain");
        let toolchains = self.llvm.iter().map(|name| Toolchain::find(name)).collect::<Result<Vec<_>>>()?;
        let pipeline = self.compiler.pipeline();
        let usual_size = match &pipeline {
            None => VARIED_BATCH_SIZE,
            Some(pipeline) if pipeline.is_back_end() => BACK_END_BATCH_SIZE,
            Some(_) => BATCH_SIZE,
        };
        let mixed = toolchains.iter().any(Toolchain::is_rust) && !toolchains.iter().all(Toolchain::is_rust);
        ensure!(!mixed || pipeline.is_some(), "to compare `rust` with LLVM, give --passes that both have");
        let corpus = (!self.corpus.is_empty())
            .then(|| Corpus::load(&self.corpus, &toolchains[0], self.jobs.count()))
            .transpose()?;
        let compilers: Vec<_> = toolchains.into_iter().map(|toolchain| self.compiler.compiler(toolchain)).collect();
        let plan = Plan {
            seed: self.seed,
            count: self.count,
            batch_size: batch_size.unwrap_or(usual_size),
            shard: self.shard.unwrap_or(Shard::WHOLE),
            profile: self.profile,
            pipeline,
            target: self.compiler.target,
            compilers,
            corpus,
        };
        plan.compilers.iter().try_for_each(|compiler| compiler.check_usage())?;
        Ok(plan)
    }

    fn apply_known(&self, known: &mut KnownFindings, campaign: &Campaign, out: &std::path::Path) -> Result<()> {
        let findings = crate::finding::load_all(out)?;
        let gone = known.retry(campaign)?;
        if self.update_known {
            eprintln!("Added {} findings to the known ones.", known.add(out, &findings)?);
        }
        let ids: HashSet<_> = findings.into_iter().map(|finding| finding.id).collect();
        for id in known.untestable().filter(|&id| !ids.contains(id)) {
            eprintln!("Known, not met this time, and without a source to try: {id}");
        }
        let summary = &mut campaign.folder().summary;
        (summary.known, summary.gone) = (ids.into_iter().filter(|id| known.contains(id)).collect(), gone);
        Ok(())
    }
}

/// A folder named for the settings, so that the same command resumes it. Once that is complete, the next of its kind.
pub(super) fn default_folder(settings: &Settings) -> Result<PathBuf> {
    let digest = Sha256::digest(serde_json::to_vec(settings)?);
    let Settings { command, seed, .. } = settings;
    let name = format!("results/{command}-seed{seed}-{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2]);
    let mut candidates = (1..).map(|n: u64| PathBuf::from(if n == 1 { name.clone() } else { format!("{name}-{n}") }));
    let is_open = |out: &PathBuf| !out.join(SUMMARY_FILE).exists() || Summary::load(out).is_ok_and(|old| !old.complete);
    Ok(candidates.find(is_open).unwrap_or_default())
}

/// Runs the plan's batches on `jobs` threads until they or the time run out.
fn drive(campaign: &Campaign, plan: &Plan, jobs: usize, time: Option<Duration>) -> Result<()> {
    let mut progress = Progress::new(campaign, plan, time)?;
    let slots = Mutex::new(plan.slots());
    let next = || slots.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| !campaign.is_over());
    let run = |slot: Slot| {
        let done = campaign.folder().resumed(slot.number);
        if done < slot.wanted { campaign.run(&plan.fill(slot, done)?).map(drop) } else { Ok(()) }
    };
    std::thread::scope(|scope| {
        let (ended, ends) = mpsc::channel();
        for ended in std::iter::repeat_n(ended, jobs) {
            let job = move || {
                let work = std::panic::AssertUnwindSafe(|| std::iter::from_fn(next).try_for_each(run));
                let result =
                    std::panic::catch_unwind(work).unwrap_or_else(|_| Err(anyhow!("a batch could not be made")));
                ended.send(result.inspect_err(|_| campaign.stop()))
            };
            parallel::deep_thread().spawn_scoped(scope, job).inspect_err(|_| campaign.stop())?;
        }
        let mut outcome = Ok(());
        loop {
            match ends.recv_timeout(Duration::from_millis(200)) {
                Ok(result) => outcome = outcome.and(result),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
            progress.update(campaign);
        }
        progress.bar.finish_and_clear();
        outcome
    })
}

/// A bar on a terminal, and a line for each new finding anywhere.
struct Progress {
    bar: ProgressBar,
    timed: bool,
    told: HashSet<String>,
}

impl Progress {
    fn new(campaign: &Campaign, plan: &Plan, time: Option<Duration>) -> Result<Self> {
        let length = time.map_or(plan.count.unwrap_or_default() / plan.shard.count, |time| time.as_millis() as u64);
        let bar =
            ProgressBar::new(length).with_style(ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")?);
        Ok(Self { bar, timed: time.is_some(), told: campaign.folder().findings().keys().cloned().collect() })
    }

    fn update(&mut self, campaign: &Campaign) {
        let folder = campaign.folder();
        let (functions, elapsed, findings) = (folder.summary.functions, folder.elapsed(), folder.findings().len());
        let new = folder.findings().iter().filter(|(id, _)| self.told.insert((*id).clone()));
        let new: String = new.map(|(id, _)| format!("{:>6.1}s  found {id}\n", elapsed.as_secs_f64())).collect();
        drop(folder);
        if !new.is_empty() {
            // The campaign goes on even if nobody reads this.
            let _ = self.bar.suspend(|| std::io::stderr().write_all(new.as_bytes()));
        }
        self.bar.set_position(if self.timed { elapsed.as_millis() as u64 } else { functions });
        let rate = functions as f64 / elapsed.as_secs_f64();
        self.bar.set_message(format!("{functions} functions, {rate:.0} a second, {findings} findings"));
    }
}
