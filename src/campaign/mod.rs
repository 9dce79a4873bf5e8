//! Campaigns: batches of functions through one or two toolchains, recorded in an output folder.
//!
//! A [`Campaign`] takes batches from any number of threads. It has each judged and triaged in a worker process, since
//! the solver may overrun or die, and enters the results in its [`Folder`]. `fuzz` feeds it from a [`plan::Plan`];
//! `patch` feeds it from a search of its own.

mod attempt;
pub mod corpus;
mod folder;
mod hits;
pub mod known;
pub mod pipelines;
pub mod plan;
mod protocol;
mod repeats;
pub mod summary;
mod supervisor;
pub mod worker;

pub use folder::{Folder, Results};
pub use protocol::{FINISHING_TIME, Judgement, TRIAGE_TIME};

use crate::compiler::{Compiler, Pipeline};
use crate::toolchain::Toolchain;
use anyhow::Result;
use lockstep_generators::{Case, Features};
use lockstep_ir::Module;
use protocol::{Filing, Request, Task};
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use summary::{BatchHead, Settings};
use supervisor::{Report, Supervisor};

/// The seed of a campaign's function at `index`. The first has the campaign's own seed, so the seed in a function's
/// name gives that function again. The stride keeps campaigns with different seeds apart.
pub fn function_seed(seed: u64, index: u64) -> u64 {
    seed.wrapping_add(index.wrapping_mul(0xD134_2543_DE82_EF95))
}

/// Functions for one run of each compiler.
pub struct Batch {
    pub number: u64,
    /// The profile or file that the functions came from.
    pub source: String,
    /// Verified.
    pub module: Module,
    /// The functions to judge. With none, only a failure of the whole module is reported.
    pub cases: Vec<Case>,
    /// Which of `cases` to judge now. It may reach past their end.
    pub range: Range<usize>,
    pub pipeline: Pipeline,
    /// In place of [`Settings::prove`].
    pub prove: Option<u8>,
    /// Whether to hand back the two toolchains' outputs for the functions on which they differ.
    pub keep_outputs: bool,
}

impl Batch {
    pub fn generated(number: u64, source: String, batch: lockstep_generators::Batch, pipeline: Pipeline) -> Self {
        let lockstep_generators::Batch { module, cases, .. } = batch;
        Self { number, source, module, cases, range: 0..usize::MAX, pipeline, prove: None, keep_outputs: false }
    }

    /// Every externally visible function of `module`.
    pub fn of_module(number: u64, source: String, module: Module, pipeline: Pipeline) -> Self {
        let names = crate::check::visible_names(&module).into_iter().zip(0..);
        let cases = names.map(|(name, seed)| Case { name, seed, features: Features::default() }).collect();
        Self { number, source, module, cases, range: 0..usize::MAX, pipeline, prove: None, keep_outputs: false }
    }
}

pub struct Campaign {
    out: PathBuf,
    settings: Settings,
    /// One, or the stock and the patched one. Each batch brings its pipeline.
    compilers: Vec<Compiler>,
    folder: Mutex<Folder>,
    idle: Mutex<Vec<Supervisor>>,
    deadline: Option<Instant>,
    /// The percentage of the time past which look-alikes of a finding are not triaged. That depends on the clock, so by
    /// default only a timed campaign has less than 100.
    pub triage_share: u8,
    /// Set by a signal or an error: drop the work in hand.
    stopped: Arc<AtomicBool>,
}

impl Campaign {
    /// Starts a campaign in `out`, or resumes the one that is there. `time` includes that of earlier runs.
    ///
    /// From here on, Ctrl-C and SIGTERM stop the campaign in place of the program.
    pub fn open(out: &Path, settings: Settings, compilers: Vec<Compiler>, time: Option<Duration>) -> Result<Self> {
        let toolchains: Vec<_> = compilers.iter().map(|compiler| &compiler.toolchain).collect();
        let folder = Folder::open(out, &settings, &toolchains)?;
        let stopped = Arc::new(AtomicBool::new(false));
        for signal in [libc::SIGINT, libc::SIGTERM] {
            signal_hook::flag::register(signal, stopped.clone())?;
        }
        let deadline = time.map(|time| Instant::now() + time.saturating_sub(folder.elapsed()));
        let (out, folder) = (std::path::absolute(out)?, Mutex::new(folder));
        let triage_share = if time.is_some() { 15 } else { 100 };
        Ok(Self { out, settings, compilers, folder, idle: Mutex::default(), deadline, triage_share, stopped })
    }

    /// Whether the time is up or the campaign was stopped, so that no batch should begin.
    pub fn is_over(&self) -> bool {
        self.is_stopped() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    pub fn folder(&self) -> MutexGuard<'_, Folder> {
        self.folder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Judges a batch, triages its findings and records it all. The result is in the order of the batch's cases, and
    /// ends early if the campaign does. After an error the campaign is stopped.
    pub fn run(&self, batch: &Batch) -> Result<Vec<Judgement>> {
        let started = Instant::now();
        let record = |report: Report| {
            let head = BatchHead {
                batch: batch.number,
                start: batch.range.start,
                end: batch.range.start + report.judgements.len(),
                seed: batch.cases.first().map_or(0, |case| case.seed),
                source: batch.source.clone(),
                passes: batch.pipeline.to_string(),
                seconds: folder::seconds(started.elapsed()),
                compile_seconds: folder::seconds(report.compiling),
                prove_seconds: folder::seconds(report.proving),
                triage_seconds: folder::seconds(report.triaging),
                ..BatchHead::default()
            };
            self.folder().record(head, &batch.cases, &report)?;
            Ok(report.judgements)
        };
        let time_left = self.deadline.map(|deadline| deadline.saturating_duration_since(started));
        let request = Request { filing: Some(Filing::Save(self.out.clone())), time_left, ..self.request(batch) };
        self.supervise(request).and_then(record).inspect_err(|_| self.stop())
    }

    /// Judges a batch, whatever the time, without triaging or recording anything.
    pub fn probe(&self, batch: &Batch) -> Result<Vec<Judgement>> {
        Ok(self.supervise(self.request(batch))?.judgements)
    }

    /// As [`Self::probe`], with the id that each finding would have.
    pub fn identify(&self, batch: &Batch) -> Result<Vec<Judgement>> {
        Ok(self.supervise(Request { filing: Some(Filing::Identify), ..self.request(batch) })?.judgements)
    }

    /// Writes the final state. Change the summary through [`Self::folder`] first.
    pub fn finish(self) -> Result<Results> {
        let complete = !self.is_stopped();
        self.folder.into_inner().unwrap_or_else(PoisonError::into_inner).close(complete)
    }

    fn request(&self, batch: &Batch) -> Request {
        let task = |case: &Case| Task { function: Some(case.name.to_string()), seed: case.seed };
        let mut tasks: Vec<_> = batch.cases.iter().map(task).collect();
        if tasks.is_empty() {
            tasks.push(Task { function: None, seed: 0 });
        }
        Request {
            module: batch.module.to_string(),
            range: batch.range.start..batch.range.end.min(tasks.len()),
            tasks,
            compilers: self.compilers.iter().map(|compiler| compiler.with_pipeline(batch.pipeline.clone())).collect(),
            oracle: self.settings.oracle.clone(),
            prove: batch.prove.unwrap_or(self.settings.prove),
            keep_outputs: batch.keep_outputs,
            triage_share: self.triage_share,
            ..Request::default()
        }
    }

    fn supervise(&self, request: Request) -> Result<Report> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut supervisor = idle().pop().unwrap_or_default();
        let report = supervisor.run(request, &self.stopped)?;
        idle().push(supervisor);
        Ok(report)
    }
}

impl Settings {
    /// The settings that follow from a command's compilers.
    pub fn new(command: &str, compilers: &[Compiler]) -> Self {
        let toolchains = compilers.iter().map(|compiler| &compiler.toolchain);
        Self {
            command: command.into(),
            llvm: toolchains.clone().map(|toolchain| toolchain.name.clone()).collect(),
            builds: toolchains.map(build_stamp).collect(),
            args: compilers.first().map(|compiler| compiler.args.clone()).unwrap_or_default(),
            prove: Self::PROVE,
            ..Self::default()
        }
    }

    /// The default of [`Self::prove`].
    pub const PROVE: u8 = 2;
}

fn build_stamp(toolchain: &Toolchain) -> String {
    let file = toolchain.program.as_ref().and_then(|program| program.metadata().ok());
    file.map(|file| format!("{} bytes, modified {}", file.len(), file.mtime())).unwrap_or_default()
}
