//! Output folders that are written in one go: those of `report` and `triage`.

use crate::campaign::summary::{BATCHES_FILE, BatchRow, FORMAT, SUMMARY_FILE, Settings, Summary};
use crate::finding::{self, Finding};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;

/// Marks `out` as a folder of `command`, unless it holds other results. Gives what an earlier run of it left.
pub fn claim(out: &Path, command: &str) -> Result<Summary> {
    if out.join(SUMMARY_FILE).exists() {
        let earlier = Summary::load(out)?;
        let owner = &earlier.settings.command;
        ensure!(owner == command, "{} holds the results of `lockstep {owner}`; choose another --out", out.display());
        return Ok(earlier);
    }
    let taken = [BATCHES_FILE, "findings", "findings.csv"].iter().any(|name| out.join(name).exists());
    ensure!(!taken, "{} holds results without a {SUMMARY_FILE}; choose another --out", out.display());
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let settings = Settings { command: command.into(), ..Settings::default() };
    let empty = Summary { format: FORMAT, settings, ..Summary::default() };
    write_tables(out, &empty, &[])?;
    Ok(empty)
}

/// Writes the summary and both tables. The folders of the summary's findings must be there.
pub fn write_tables(out: &Path, summary: &Summary, rows: &[BatchRow]) -> Result<()> {
    let rows = rows.iter().map(BatchRow::line).collect::<Result<Vec<_>>>()?;
    write(out, BATCHES_FILE, [BatchRow::header()?.into_bytes(), rows.concat()].concat())?;
    let findings = summary.findings.keys().map(|id| Finding::load(&finding::folder(out, id)));
    let findings: Vec<_> = findings.collect::<Result<_>>()?;
    finding::write_csv(out, findings.iter().zip(summary.findings.values().copied()))?;
    write(out, SUMMARY_FILE, serde_json::to_string_pretty(summary)? + "\n")
}

/// Replaces a file, wholly or not at all.
pub fn write(out: &Path, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
    let (draft, path) = (out.join(format!(".{name}")), out.join(name));
    let written = fs::write(&draft, contents).and_then(|()| fs::rename(&draft, &path));
    written.with_context(|| format!("cannot write {}", path.display()))
}
