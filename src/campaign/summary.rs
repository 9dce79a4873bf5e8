//! The contents of `summary.json` and `batches.csv`. Later releases must read what this one writes, so a new field
//! needs a default.

use crate::cli::options::OracleArgs;
use crate::outcome::{VerdictCounts, VerdictKind};
use anyhow::{Context, Result};
use lockstep_passes::RuleCounts;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The version of the output folder that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

pub const SUMMARY_FILE: &str = "summary.json";
pub const BATCHES_FILE: &str = "batches.csv";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub format: u32,
    pub settings: Settings,
    /// The versions of `lockstep`, the `solver`, and the `compiler` or the `stock` and `patched` ones.
    pub tools: BTreeMap<String, String>,
    /// Whether the last run reached its time or count.
    pub complete: bool,
    /// Wall time, over all the runs that it took.
    pub seconds: f64,
    /// The rows of `batches.csv` that count. Any after them were written by a run that was then killed.
    pub batches: u64,
    pub functions: u64,
    /// With two toolchains, the patched side's.
    pub verdicts: VerdictCounts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock_verdicts: Option<VerdictCounts>,
    /// The functions of which two toolchains made different things.
    pub differing: u64,
    /// The functions left unjudged in batches where too many hung.
    pub skipped: u64,
    /// How often the solver or the oracle overran or died.
    pub oracle_faults: u64,
    /// The hits of each finding, by id.
    pub findings: BTreeMap<String, u64>,
    /// The functions among those hits that were put down to a finding by their looks, without triage.
    pub presumed: u64,
    /// The findings that the known-findings file lists.
    pub known: BTreeSet<String>,
    /// The entries of that file that no longer reproduce.
    pub gone: BTreeSet<String>,
    pub features: BTreeMap<String, FeatureCount>,
    /// How often each rule of the Rust passes fired.
    pub rules: RuleCounts,
    /// Why functions were unsupported or refused.
    pub reasons: BTreeMap<String, u64>,
    /// What the command adds.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub extra: serde_json::Value,
}

/// What makes a campaign the one it is. A folder resumes only with equal settings; time, count and jobs may change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `fuzz`, `patch` or `triage`.
    pub command: String,
    /// One toolchain, or the stock and the patched one.
    pub llvm: Vec<String>,
    /// The size and time stamp of each toolchain's program, which tell a rebuilt compiler from the old one.
    pub builds: Vec<String>,
    /// None where the pipeline varies.
    pub passes: Option<String>,
    pub target: Option<crate::backend::Target>,
    pub args: Vec<String>,
    pub profile: Option<String>,
    pub seed: u64,
    /// `I/N`, with `I` from 0.
    pub shard: Option<String>,
    pub batch_size: u64,
    /// A digest of the files that are mutated.
    pub corpus: Option<String>,
    /// The percentage of functions that go to the solver if testing leaves them open.
    pub prove: u8,
    pub oracle: OracleArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeatureCount {
    /// The functions that held the feature.
    pub generated: u64,
    /// Those of them that the compiler changed.
    pub changed: u64,
}

/// A row of `batches.csv`. A batch that was interrupted and resumed has a row for each stretch of its functions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BatchRow {
    pub head: BatchHead,
    /// A column for each verdict.
    pub verdicts: VerdictCounts,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BatchHead {
    pub batch: u64,
    /// The row covers the batch's functions from `start` up to, but not including, `end`.
    pub start: usize,
    pub end: usize,
    /// The seed of the batch's first function.
    pub seed: u64,
    /// The profile or file that the functions came from.
    pub source: String,
    pub passes: String,
    pub functions: u64,
    /// Seconds from the start of the campaign.
    pub finished: f64,
    pub seconds: f64,
    /// The parts of `seconds` spent compiling, proving and triaging. The rest went into testing.
    pub compile_seconds: f64,
    pub prove_seconds: f64,
    pub triage_seconds: f64,
}

impl Summary {
    pub fn judged_anything(&self) -> bool {
        // Machine code is `unsupported` once it has passed the only check that there is for it.
        let machine_code = self.settings.target.is_some_and(|target| !target.is_spirv());
        self.verdicts.count(|kind| kind != VerdictKind::Refused && (machine_code || kind != VerdictKind::Unsupported))
            > 0
    }

    /// Reads `out/summary.json`.
    pub fn load(out: &Path) -> Result<Self> {
        crate::input::load_json(&out.join(SUMMARY_FILE), FORMAT)
    }

    /// The rows of `out/batches.csv` that this summary counts, one at a time.
    pub fn rows(&self, out: &Path) -> Result<impl Iterator<Item = Result<BatchRow>> + use<>> {
        let path = out.join(BATCHES_FILE);
        let context = move || format!("cannot read {}", path.display());
        let mut table = csv::Reader::from_path(out.join(BATCHES_FILE)).with_context(&context)?;
        let header = table.headers().with_context(&context)?.clone();
        let records = table.into_records().take(self.batches as usize);
        Ok(records.map(move |record| BatchRow::read(&header, &record?)).map(move |row| row.with_context(&context)))
    }
}

impl BatchRow {
    fn read(header: &csv::StringRecord, record: &csv::StringRecord) -> Result<Self> {
        let mut row = Self { head: record.deserialize(Some(header))?, ..Self::default() };
        for (name, cell) in header.iter().zip(record) {
            if let Ok(kind) = name.parse() {
                row.verdicts.add(kind, cell.parse()?);
            }
        }
        Ok(row)
    }

    /// The first line of `batches.csv`.
    pub fn header() -> Result<String> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.serialize(BatchHead::default())?;
        let text = String::from_utf8(table.into_inner()?)?;
        let verdicts: String = VerdictKind::ALL.iter().map(|kind| format!(",{kind}")).collect();
        Ok(format!("{}{verdicts}\n", text.lines().next().unwrap_or_default()))
    }

    pub fn line(&self) -> Result<Vec<u8>> {
        let text = |cell: &str| crate::finding::spreadsheet_text(cell).into_owned();
        let head = BatchHead { source: text(&self.head.source), passes: text(&self.head.passes), ..self.head.clone() };
        let counts: Vec<_> = VerdictKind::ALL.iter().map(|&kind| self.verdicts.get(kind)).collect();
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        table.serialize((head, counts))?;
        Ok(table.into_inner()?)
    }
}
