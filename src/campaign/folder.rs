//! A campaign's output folder.
//!
//! `summary.json` is replaced in one step, and only what it counts has happened: rows of `batches.csv` are written
//! before it, and any that it does not count are cut off and done again on resuming. A finding's folder appears in one
//! step before either. So a kill or a full disk at any moment loses no finding and counts nothing twice.

use super::summary::{BATCHES_FILE, BatchHead, BatchRow, FORMAT, SUMMARY_FILE, Settings, Summary};
use super::supervisor::Report;
use crate::finding::{self, Finding};
use crate::outcome::VerdictKind;
use crate::toolchain::Toolchain;
use crate::triage::Dossier;
use anyhow::{Context, Result, bail, ensure};
use lockstep_generators::Case;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const SAVE_EVERY: Duration = Duration::from_secs(1);

/// How many different reasons the summary counts.
const MAX_REASONS: usize = 100;

pub struct Folder {
    path: PathBuf,
    pub summary: Summary,
    findings: BTreeMap<String, Finding>,
    /// How many functions of each batch earlier runs have judged.
    resumed: HashMap<u64, usize>,
    batches: File,
    /// The length of `batches.csv` when the summary was last saved, and the rows since.
    saved_bytes: u64,
    unsaved: Vec<u8>,
    saved_at: Instant,
    earlier: Duration,
    opened: Instant,
    _lock: File,
}

/// A campaign as its folder holds it.
pub struct Results {
    pub summary: Summary,
    /// Each with its number of hits, in order of id.
    pub findings: Vec<(Finding, u64)>,
}

impl Folder {
    /// Takes `path` for a campaign with these settings, new or resumed. A folder that is refused stays untouched.
    pub fn open(path: &Path, settings: &Settings, toolchains: &[&Toolchain]) -> Result<Self> {
        previous(path, settings)?;
        fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))?;
        let lock = lock(path)?;
        let cannot_write = || format!("cannot write to {}", path.display());
        let summary = match previous(path, settings)? {
            Some(summary) => summary,
            None => {
                let summary = Summary {
                    format: FORMAT,
                    settings: settings.clone(),
                    tools: tools(toolchains),
                    ..Summary::default()
                };
                save_summary(path, &summary).with_context(cannot_write)?;
                summary
            }
        };
        let table = path.join(BATCHES_FILE);
        if summary.batches == 0 {
            fs::write(&table, BatchRow::header()?).with_context(cannot_write)?;
        }
        let mut resumed = HashMap::new();
        for row in summary.rows(path)? {
            let BatchHead { batch, end, .. } = row?.head;
            resumed.insert(batch, end);
        }
        remove_drafts(path);
        let findings = finding::load_all(path)?.into_iter().map(|finding| (finding.id.clone(), finding)).collect();
        let mut folder = Self {
            path: path.into(),
            findings,
            resumed,
            saved_bytes: length_of_rows(&table, summary.batches)?,
            batches: File::options().write(true).open(&table).with_context(cannot_write)?,
            unsaved: Vec::new(),
            saved_at: Instant::now(),
            earlier: Duration::try_from_secs_f64(summary.seconds)?,
            opened: Instant::now(),
            summary: Summary { complete: false, ..summary },
            _lock: lock,
        };
        folder.save()?;
        Ok(folder)
    }

    /// The campaign's time so far, over all its runs.
    pub fn elapsed(&self) -> Duration {
        self.earlier + self.opened.elapsed()
    }

    /// How many of a batch's functions earlier runs have judged.
    pub fn resumed(&self, batch: u64) -> usize {
        self.resumed.get(&batch).copied().unwrap_or_default()
    }

    pub fn findings(&self) -> &BTreeMap<String, Finding> {
        &self.findings
    }

    pub(super) fn record(&mut self, head: BatchHead, cases: &[Case], report: &Report) -> Result<()> {
        if report.judgements.is_empty() {
            return Ok(());
        }
        let ids: Vec<_> = report.judgements.iter().flat_map(|judgement| judgement.findings.clone()).collect();
        let mut row = BatchRow { head, ..BatchRow::default() };
        report.judgements.iter().filter_map(|judgement| judgement.verdict).for_each(|kind| row.verdicts.add(kind, 1));
        let start = row.head.start;
        // This alone can fail, so it comes before anything is counted.
        self.add_row(row, &ids)?;

        let summary = &mut self.summary;
        summary.oracle_faults += report.faults;
        if start == 0 {
            summary.rules.merge(&report.rules);
        }
        for (index, judgement) in report.judgements.iter().enumerate() {
            let Some(verdict) = judgement.verdict else {
                summary.skipped += 1;
                continue;
            };
            summary.presumed += u64::from(judgement.presumed);
            summary.differing += u64::from(judgement.differs);
            if let Some(stock) = judgement.stock_verdict {
                summary.stock_verdicts.get_or_insert_default().add(stock, 1);
            }
            let has_room =
                |reason: &&String| summary.reasons.len() < MAX_REASONS || summary.reasons.contains_key(*reason);
            if let Some(reason) = judgement.reason.as_ref().filter(has_room) {
                *summary.reasons.entry(reason.clone()).or_default() += 1;
            }
            for feature in cases.get(start + index).iter().flat_map(|case| case.features.iter()) {
                let count = summary.features.entry(feature.to_string()).or_default();
                count.generated += 1;
                count.changed += u64::from(!matches!(verdict, VerdictKind::Unchanged | VerdictKind::Refused));
            }
        }
        if self.saved_at.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    /// Counts a row's verdicts, and a hit for each of `findings`, whose folders must exist. Fills in the row's
    /// `functions` and `finished`.
    pub fn add_row(&mut self, mut row: BatchRow, findings: &[String]) -> Result<()> {
        for id in findings {
            if !self.findings.contains_key(id) {
                self.findings.insert(id.clone(), Finding::load(&finding::folder(&self.path, id))?);
            }
        }
        (row.head.functions, row.head.finished) = (row.verdicts.total(), seconds(self.elapsed()));
        self.unsaved.extend(row.line()?);
        self.summary.batches += 1;
        self.summary.functions += row.head.functions;
        self.summary.verdicts.merge(&row.verdicts);
        findings.iter().for_each(|id| *self.summary.findings.entry(id.clone()).or_default() += 1);
        Ok(())
    }

    /// Counts one hit of the finding `from` towards `to`.
    pub fn move_hit(&mut self, from: &str, to: &str) {
        if let Some(hits) = self.summary.findings.get_mut(from).filter(|hits| **hits > 1) {
            *hits -= 1;
        }
        *self.summary.findings.entry(to.into()).or_default() += 1;
    }

    pub fn close(mut self, complete: bool) -> Result<Results> {
        // A worker that was stopped may have saved a finding without having told of it.
        self.findings.extend(finding::load_all(&self.path)?.into_iter().map(|finding| (finding.id.clone(), finding)));
        self.summary.complete = complete;
        self.save()?;
        let findings = self.hits().map(|(finding, hits)| (finding.clone(), hits)).collect();
        Ok(Results { summary: self.summary, findings })
    }

    /// A finding whose hit is not counted yet still had one.
    fn hits(&self) -> impl Iterator<Item = (&Finding, u64)> {
        self.findings.iter().map(|(id, finding)| (finding, self.summary.findings.get(id).copied().unwrap_or(1)))
    }

    fn save(&mut self) -> Result<()> {
        self.summary.seconds = seconds(self.elapsed());
        let length = self.saved_bytes + self.unsaved.len() as u64;
        let write = || -> Result<()> {
            self.batches.write_all_at(&self.unsaved, self.saved_bytes)?;
            self.batches.set_len(length)?;
            self.batches.sync_data()?;
            save_summary(&self.path, &self.summary)?;
            finding::write_csv(&self.path, self.hits())
        };
        write().with_context(|| {
            format!("cannot write to {}; once it can be, the same command resumes", self.path.display())
        })?;
        (self.saved_bytes, self.saved_at) = (length, Instant::now());
        self.unsaved.clear();
        Ok(())
    }
}

/// Seconds, to the millisecond.
pub(super) fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// The summary of the campaign in `path`, if there is one. Fails unless it is the campaign that `settings` describe.
fn previous(path: &Path, settings: &Settings) -> Result<Option<Summary>> {
    let advice = "choose another folder with --out";
    if !path.join(SUMMARY_FILE).exists() {
        let taken = [BATCHES_FILE, "findings.csv", "findings"].into_iter().find(|name| path.join(name).exists());
        return match taken {
            Some(name) => bail!("{} holds {name} but no {SUMMARY_FILE}; {advice}", path.display()),
            None => Ok(None),
        };
    }
    let summary = Summary::load(path)?;
    let (theirs, ours) = (serde_json::to_value(&summary.settings)?, serde_json::to_value(settings)?);
    let keys =
        ["command", "llvm"].into_iter().chain(ours.as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
    if let Some(key) = keys.into_iter().find(|key| theirs[key] != ours[key]) {
        bail!("{} holds another campaign: its `{key}` is {}, not {}; {advice}", path.display(), theirs[key], ours[key]);
    }
    Ok(Some(summary))
}

fn lock(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path.join(".lock"));
    let file = file.with_context(|| format!("cannot write to {}", path.display()))?;
    // A campaign that was killed just now may take a moment to let go.
    for _ in 0..20 {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(25)),
            Err(TryLockError::Error(error)) => bail!("cannot lock {}: {error}", path.display()),
        }
    }
    bail!("{} is in use by a running campaign", path.display())
}

/// Saves a finding unless another worker has.
pub(super) fn save_finding(path: &Path, dossier: &Dossier) -> Result<()> {
    let turn = File::create(path.join(".findings.lock")).and_then(|file| file.lock().map(|()| file));
    let _turn = turn.with_context(|| format!("cannot write to {}", path.display()))?;
    if !finding::folder(path, &dossier.finding.id).exists() {
        dossier.write(path)?;
    }
    Ok(())
}

/// Clears away the findings that a killed run had half written.
fn remove_drafts(path: &Path) {
    let entries = fs::read_dir(path.join("findings")).into_iter().flatten().flatten();
    for draft in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".draft")) {
        let _ = fs::remove_dir_all(draft.path());
    }
}

fn save_summary(path: &Path, summary: &Summary) -> Result<()> {
    let draft = path.join(".summary.json");
    let mut file = File::create(&draft)?;
    file.write_all((serde_json::to_string_pretty(summary)? + "\n").as_bytes())?;
    file.sync_data()?;
    Ok(fs::rename(draft, path.join(SUMMARY_FILE))?)
}

/// The bytes that the header and the first `rows` rows take.
fn length_of_rows(table: &Path, rows: u64) -> Result<u64> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(table)?;
    let mut record = csv::ByteRecord::new();
    for _ in 0..=rows {
        ensure!(reader.read_byte_record(&mut record)?, "{} has lost some of its {rows} rows", table.display());
    }
    Ok(reader.position().byte())
}

fn tools(toolchains: &[&Toolchain]) -> BTreeMap<String, String> {
    let roles = if toolchains.len() > 1 { &["stock", "patched"][..] } else { &["compiler"] };
    let compilers = roles.iter().zip(toolchains).map(|(&role, toolchain)| (role, toolchain.description.clone()));
    let own = [("lockstep", env!("CARGO_PKG_VERSION").into()), ("solver", lockstep_oracles::solver_version())];
    own.into_iter().chain(compilers).map(|(tool, version)| (tool.into(), version)).collect()
}
