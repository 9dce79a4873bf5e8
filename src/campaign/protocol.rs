//! What a campaign and its worker processes say to each other, as lines of JSON.

use super::repeats::Seen;
use crate::cli::options::OracleArgs;
use crate::compiler::Compiler;
use crate::outcome::VerdictKind;
use lockstep_passes::RuleCounts;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// The default budget of one proof. Most that succeed at all do so at once.
pub const PROOF_TIME: Duration = Duration::from_millis(40);

/// The budget for finding a hit's cause. It is a safety net: results are the same while it is not reached.
pub const TRIAGE_TIME: Duration = Duration::from_secs(60);

/// The budget for a reduction that the cause did not need. `lockstep triage` can take the reproducer further.
pub const FINISHING_TIME: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
pub struct Request {
    pub module: String,
    pub tasks: Vec<Task>,
    /// The tasks to do. The worker answers each with [`Message::Judged`], in order.
    pub range: Range<usize>,
    pub compilers: Vec<Compiler>,
    pub oracle: OracleArgs,
    pub prove: u8,
    pub keep_outputs: bool,
    /// None leaves failures at their verdict.
    pub filing: Option<Filing>,
    /// The percentage of the time past which look-alikes of a finding are not triaged.
    pub triage_share: u8,
    /// After this, the worker may leave tasks undone.
    pub time_left: Option<Duration>,
    /// The stages to leave out for the first task, on which they have killed a worker.
    pub avoid: Vec<Stage>,
    /// For a new worker, what the one before it had triaged.
    pub seen: Vec<Seen>,
}

/// What becomes of a function that fails.
#[derive(Serialize, Deserialize)]
pub enum Filing {
    /// It is triaged as far as its finding's id.
    Identify,
    /// Its finding is saved in this output folder.
    Save(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    /// None for a module without visible functions.
    pub function: Option<String>,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Compiling,
    Testing,
    Proving,
    Triaging,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Compiled(RuleCounts),
    /// Testing needs no announcement: it follows `Compiled` and `Judged`.
    Begins(Stage),
    Judged(Judgement),
    /// All that the worker has triaged, after a batch that added to it.
    Learned(Vec<Seen>),
    Done,
    /// Something outside the worker is wrong, such as a full disk.
    Error(String),
}

/// What became of one function of a batch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgement {
    /// With two toolchains, the patched side's. None if the function was not judged.
    pub verdict: Option<VerdictKind>,
    pub stock_verdict: Option<VerdictKind>,
    /// Whether two toolchains made different things of it.
    pub differs: bool,
    /// The stock and the patched output, if they differ and the batch asked for them.
    pub outputs: Option<[String; 2]>,
    /// The ids of the findings that it hit.
    pub findings: Vec<String>,
    /// Whether it was put down to a finding by its looks, without triage.
    pub presumed: bool,
    /// Why it is unsupported or refused.
    pub reason: Option<String>,
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)?;
    to.flush()
}
