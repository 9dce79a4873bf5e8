//! Findings as they are saved: `findings/ID/finding.json` and `findings.csv`.

use anyhow::{Context, Result};
use itertools::Itertools;
use lockstep_oracles::Witness;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The version of `finding.json` that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// The verdicts that are findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Miscompile,
    InvalidIr,
    Crash,
    Hang,
    /// One of two toolchains rejects what the other accepts.
    Refused,
}

/// How a finding relates to a patch. With one toolchain, every finding is `Existing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    Introduced,
    /// Stock fails too on the guilty pass's own input: the patch only led there.
    Exposed,
    Fixed,
    Existing,
}

/// What hits of one bug have in common. It depends on the hit alone, so shards agree on it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cause {
    pub verdict: Kind,
    /// The guilty pass as pipelines spell it, without options; none if no pass could be shown guilty.
    pub pass: Option<String>,
    /// The operations of the normalised reproducer, or the crash's message and frames.
    pub pattern: String,
}

impl Cause {
    /// The name of the finding's folder, such as `instcombine-miscompile-1f0c93ab`.
    pub fn id(&self, origin: Origin) -> String {
        let pass = self.pass.as_deref().unwrap_or("unknown");
        let digest = Sha256::digest(format!("{}\n{pass}\n{}", self.verdict, self.pattern));
        let hash = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        let words: Vec<_> = pass.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let id = format!("{:.40}-{}-{hash:08x}", words.join("-").to_lowercase(), self.verdict);
        if origin == Origin::Existing { id } else { format!("{id}-{origin}") }
    }
}

/// A way to run a compiler, in the words of the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Invocation {
    pub llvm: String,
    pub passes: String,
    pub args: Vec<String>,
}

/// What an installed version of LLVM does with the reduced input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[strum(serialize = "affected")]
    Affected,
    #[strum(serialize = "not affected")]
    Unaffected,
    #[strum(serialize = "fails in another way")]
    FailsOtherwise,
    #[strum(serialize = "refuses the input or the pipeline")]
    Refused,
    #[strum(serialize = "undecided")]
    Undecided,
}

/// The contents of `finding.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub format: u32,
    pub id: String,
    #[serde(flatten)]
    pub cause: Cause,
    /// The guilty pass as LLVM's logs name it, such as `InstCombinePass`.
    pub pass_class: Option<String>,
    pub origin: Origin,
    /// The patch of a stack that is responsible.
    pub patch: Option<String>,
    /// The function of `original.ll` that failed.
    pub function: Option<String>,
    /// What fails on `original.ll`.
    pub found_with: Invocation,
    /// What fails on `src.ll`: the guilty pass alone, where that is enough.
    pub reproduce_with: Invocation,
    /// A shell command that shows the failure when run in the finding's folder.
    pub command: String,
    /// The same run of the compiler, without Lockstep.
    pub compiler_command: String,
    /// The inputs on which `tgt.ll` goes wrong.
    pub witness: Option<Witness>,
    /// What the compiler or the verifier said.
    pub message: Option<String>,
    /// By major version of LLVM.
    pub versions: BTreeMap<String, Status>,
    pub original_instructions: usize,
    pub instructions: usize,
    /// False if the time ran out while the reproducer was still shrinking.
    pub fully_reduced: bool,
}

/// The folder of one finding in the output folder `out`.
pub fn folder(out: &Path, id: &str) -> PathBuf {
    out.join("findings").join(id)
}

impl Finding {
    pub fn load(folder: &Path) -> Result<Self> {
        crate::input::load_json(&folder.join("finding.json"), FORMAT)
    }

    /// One line that tells findings apart.
    pub fn title(&self) -> String {
        let Cause { verdict, pass, pattern } = &self.cause;
        format!("{verdict} in {}: {pattern}", pass.as_deref().unwrap_or("an unknown pass"))
    }

    /// As in `116 instructions to 3`.
    pub fn reduction(&self) -> String {
        let unfinished = if self.fully_reduced { "" } else { ", unfinished" };
        format!("{} instructions to {}{unfinished}", self.original_instructions, self.instructions)
    }

    /// Each status with its versions, as in `14, 15`.
    pub fn versions_by_status(&self) -> impl Iterator<Item = (Status, String)> {
        let groups = self.versions.iter().map(|(version, &status)| (status, version)).into_group_map();
        groups.into_iter().map(|(status, versions)| (status, versions.iter().join(", "))).sorted()
    }
}

/// Every finding in the output folder `out`, by id.
pub fn load_all(out: &Path) -> Result<Vec<Finding>> {
    let root = out.join("findings");
    let mut findings = Vec::new();
    if root.exists() {
        for entry in fs::read_dir(&root).with_context(|| format!("cannot read {}", root.display()))? {
            let entry = entry?;
            // A folder that is still being written is hidden.
            if entry.path().is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
                findings.push(Finding::load(&entry.path())?);
            }
        }
    }
    findings.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(findings)
}

/// Replaces `out/findings.csv` with a row for each finding and its number of hits.
pub fn write_csv<'a>(out: &Path, rows: impl IntoIterator<Item = (&'a Finding, u64)>) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["id", "verdict", "pass", "origin", "hits", "instructions", "pattern", "patch", "command"])?;
    for (finding, hits) in rows {
        let cells = [
            finding.id.as_str(),
            &finding.cause.verdict.to_string(),
            finding.cause.pass.as_deref().unwrap_or_default(),
            &finding.origin.to_string(),
            &hits.to_string(),
            &finding.instructions.to_string(),
            &finding.cause.pattern,
            finding.patch.as_deref().unwrap_or_default(),
            &finding.command,
        ];
        table.write_record(cells.map(|cell| spreadsheet_text(cell).into_owned()))?;
    }
    let (path, draft) = (out.join("findings.csv"), out.join(".findings.csv"));
    fs::write(&draft, table.into_inner()?)
        .and_then(|()| fs::rename(&draft, &path))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The hits of each finding in `out/findings.csv`.
pub fn read_hits(out: &Path) -> Result<BTreeMap<String, u64>> {
    #[derive(Deserialize)]
    struct Row {
        id: String,
        hits: u64,
    }
    let path = out.join("findings.csv");
    csv::Reader::from_path(&path)
        .and_then(|mut table| table.deserialize().map(|row| row.map(|Row { id, hits }| (id, hits))).collect())
        .with_context(|| format!("cannot read {}", path.display()))
}

/// A CSV cell that a spreadsheet will not take for a formula.
pub fn spreadsheet_text(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}").into() } else { cell.into() }
}
