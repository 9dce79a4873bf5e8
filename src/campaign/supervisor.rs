//! Keeps a worker process going, and gets a batch past the function that kills or stalls it.

use super::protocol::{self, Judgement, Message, PROOF_TIME, Request, Stage, TRIAGE_TIME};
use super::repeats::Seen;
use crate::check::ORACLE_FAULT;
use crate::outcome::VerdictKind;
use crate::process::Process;
use anyhow::{Context, Result, bail, ensure};
use lockstep_passes::RuleCounts;
use std::io::{BufRead, BufReader, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often a silent worker is looked at.
const TICK: Duration = Duration::from_millis(50);

/// A worker is replaced between batches once it holds this many bytes, which keeps caches and leaks from adding up.
const RETIRING_MEMORY: u64 = 200 << 20;

/// A worker is killed once it holds this many bytes more than its input explains.
const FATAL_MEMORY: u64 = 400 << 20;

/// The same during triage, whose proofs get far more time than a campaign's.
const FATAL_TRIAGE_MEMORY: u64 = 800 << 20;

#[derive(Default)]
pub struct Supervisor {
    worker: Option<Worker>,
    seen: Vec<Seen>,
}

#[derive(Default)]
pub struct Report {
    pub judgements: Vec<Judgement>,
    pub rules: RuleCounts,
    /// How many workers were lost.
    pub faults: u64,
    pub compiling: Duration,
    pub proving: Duration,
    pub triaging: Duration,
}

struct Worker {
    process: Process,
    line: BufReader<UnixStream>,
}

impl Supervisor {
    /// Returns what is judged by the time `stopped` is set.
    pub fn run(&mut self, mut request: Request, stopped: &AtomicBool) -> Result<Report> {
        let (started, first, time_left) = (Instant::now(), request.range.start, request.time_left);
        let mut report = Report::default();
        let mut last_loss = None;
        while !request.range.is_empty() {
            if self.worker.is_none() {
                request.seen = self.seen.clone();
            }
            let mut worker = self.worker.take().map_or_else(Worker::start, Ok)?;
            let Some(stage) = worker.serve(&request, &mut report, &mut self.seen, stopped)? else {
                self.worker = Some(worker).filter(|worker| worker.memory() < RETIRING_MEMORY);
                break;
            };
            if stopped.load(Ordering::Relaxed) {
                break;
            }
            report.faults += 1;
            let task = first + report.judgements.len();
            if task != request.range.start {
                request.avoid.clear();
            }
            // The first loss may have come from outside or from earlier work, so only the second changes anything.
            let again = last_loss.replace((task, stage)) == Some((task, stage));
            let lost = |count| {
                let reason = Some(format!("{ORACLE_FAULT}: it overran or died"));
                std::iter::repeat_n(
                    Judgement { verdict: Some(VerdictKind::Unsupported), reason, ..Judgement::default() },
                    count,
                )
            };
            match stage {
                Stage::Compiling if runs_passes_in_process(&request) => {
                    request.compilers.iter_mut().for_each(|compiler| compiler.isolated = true);
                    last_loss = None;
                }
                _ if !again => {}
                Stage::Compiling => report.judgements.extend(lost(request.range.end - task)),
                Stage::Proving | Stage::Triaging if !request.avoid.contains(&stage) => request.avoid.push(stage),
                _ => {
                    report.judgements.extend(lost(1));
                    request.avoid.clear();
                }
            }
            request.range.start = first + report.judgements.len();
            request.time_left = time_left.map(|left| left.saturating_sub(started.elapsed()));
        }
        Ok(report)
    }
}

fn runs_passes_in_process(request: &Request) -> bool {
    request.compilers.iter().any(|compiler| compiler.toolchain.is_rust() && !compiler.isolated)
}

/// How long a stage may take before the worker is given up. Each has deadlines of its own, well within these.
fn allowance(request: &Request, stage: Stage) -> Duration {
    let run = request.compilers.iter().map(|compiler| compiler.limits(&request.module).time).max().unwrap_or_default();
    let proof = request.oracle.timeout.unwrap_or(PROOF_TIME);
    match stage {
        Stage::Compiling if runs_passes_in_process(request) => run * 4,
        Stage::Compiling => run * (20 + request.tasks.len() as u32),
        Stage::Testing => proof * 4 + Duration::from_secs(20),
        Stage::Proving => proof * 4 + Duration::from_secs(3),
        Stage::Triaging => TRIAGE_TIME * 3 + run * 20,
    }
}

impl Worker {
    fn start() -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TICK))?;
        ours.set_write_timeout(Some(Duration::from_secs(30)))?;
        // This stays our own program even if an upgrade replaces the file during the night.
        let mut command = Command::new("/proc/self/exe");
        command.arg0("lockstep").arg("worker").stderr(Stdio::null());
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
        Ok(Self { process: Process::spawn(&mut command)?, line: BufReader::new(ours) })
    }

    /// None if the worker saw the request through, or else the stage in which it was lost.
    fn serve(
        &mut self,
        request: &Request,
        report: &mut Report,
        seen: &mut Vec<Seen>,
        stopped: &AtomicBool,
    ) -> Result<Option<Stage>> {
        let mut stage = Stage::Compiling;
        if protocol::send(self.line.get_mut(), request).is_err() {
            return Ok(Some(stage));
        }
        loop {
            let began = Instant::now();
            let memory = if stage == Stage::Triaging { FATAL_TRIAGE_MEMORY } else { FATAL_MEMORY };
            let memory = memory + 100 * request.module.len() as u64;
            let message = self.receive(allowance(request, stage), memory, stopped)?;
            match stage {
                Stage::Compiling => report.compiling += began.elapsed(),
                Stage::Proving => report.proving += began.elapsed(),
                Stage::Triaging => report.triaging += began.elapsed(),
                Stage::Testing => {}
            }
            stage = match message {
                None => return Ok(Some(stage)),
                Some(Message::Done) => return Ok(None),
                Some(Message::Error(error)) => bail!(error),
                Some(Message::Begins(stage)) => stage,
                Some(Message::Learned(all)) => {
                    *seen = all;
                    stage
                }
                Some(Message::Compiled(rules)) => {
                    report.rules = rules;
                    Stage::Testing
                }
                Some(Message::Judged(judgement)) => {
                    report.judgements.push(judgement);
                    Stage::Testing
                }
            };
        }
    }

    /// None if the worker died or went past a limit, or if the campaign stopped.
    fn receive(&mut self, time: Duration, memory: u64, stopped: &AtomicBool) -> Result<Option<Message>> {
        let mut line = Vec::new();
        // Counting ticks, not the clock, lets a suspended campaign go on where it was.
        for _ in 0..=time.as_millis() / TICK.as_millis() {
            if stopped.load(Ordering::Relaxed) {
                break;
            }
            match self.line.read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => {
                    return serde_json::from_slice(&line).map(Some).context("a worker's message is garbled");
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock && self.memory() <= memory => {}
                _ => break,
            }
        }
        let status = self.process.child.try_wait()?;
        ensure!(status.and_then(|status| status.code()) != Some(127), "a worker process cannot load its libraries");
        Ok(None)
    }

    /// Resident bytes.
    fn memory(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or_default() << 10
    }
}
