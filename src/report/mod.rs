//! Reports of findings and campaigns: CSV, JUnit, Markdown and one HTML page.

mod chart;
mod diff;
pub mod folder;
pub mod markdown;
mod merge;
mod page;

pub use merge::Merged;

use crate::finding;
use anyhow::{Context, Result, ensure};
use folder::write;
use std::fs;
use std::path::Path;

impl Merged {
    /// Writes `report.html`, `report.md` and `junit.xml`.
    pub fn write_pages(&self, out: &Path) -> Result<()> {
        write(out, "report.html", page::render("report.html", self)?)?;
        write(out, "junit.xml", page::render("junit.xml", self)?)?;
        write(out, "report.md", markdown::summary(self))
    }

    /// Makes `out` an output folder of the sums, in place of an earlier merge.
    pub fn write_folder(&self, out: &Path) -> Result<()> {
        let is_out =
            |folder: &Path| folder.canonicalize().is_ok_and(|real| out.canonicalize().is_ok_and(|out| out == real));
        let is_input = self.campaigns.iter().any(|input| is_out(&input.folder));
        ensure!(!is_input, "{} is one of the folders to merge; choose another --out", out.display());
        let earlier = folder::claim(out, merge::MERGED)?;
        // Only what that merge wrote: its summary names the folders.
        for entry in fs::read_dir(out.join("findings")).into_iter().flatten().flatten() {
            if earlier.findings.contains_key(&*entry.file_name().to_string_lossy()) {
                fs::remove_dir_all(entry.path())
                    .with_context(|| format!("cannot remove {}", entry.path().display()))?;
            }
        }
        for entry in &self.entries {
            let copy = finding::folder(out, &entry.finding.id);
            copy_files(&entry.folder, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
        }
        folder::write_tables(out, &self.summary, &self.batches)
    }
}

fn copy_files(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// As in `12,345`.
fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

fn duration(seconds: f64) -> String {
    match seconds {
        0.0 => "0".into(),
        ..10.0 => format!("{seconds:.1} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
