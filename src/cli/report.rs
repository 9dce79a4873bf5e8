use super::{Status, print};
use crate::report::Merged;
use anyhow::Result;
use std::path::PathBuf;

/// Merge campaigns; write HTML, Markdown, JUnit and CSV
#[derive(clap::Args)]
pub struct Args {
    /// Output folders of fuzz, patch, triage or report
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where to write [default: DIR itself if there is only one, else results/report]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let merged = Merged::load(&self.folders)?;
        let only = self.folders.first().filter(|_| self.folders.len() == 1);
        let out = self.out.as_ref().or(only).cloned().unwrap_or("results/report".into());
        if only.is_none_or(|only| only.canonicalize().ok() != out.canonicalize().ok()) {
            merged.write_folder(&out)?;
        }
        merged.write_pages(&out)?;

        let mut lines = vec![merged.headline()];
        lines.extend(merged.notes.iter().map(|(note, subject)| format!("{note}: {subject}")));
        let entries = merged.entries.iter();
        lines.extend(
            entries.map(|entry| format!("{:>8}  {:<10}  {}", entry.hits, entry.state(), entry.finding.title())),
        );
        print(format_args!("{}\nThe report is {}\n", lines.join("\n"), out.join("report.html").display()))?;
        Ok(if merged.entries.iter().any(|entry| entry.fails()) {
            Status::Finding
        } else if merged.campaigns.iter().all(|campaign| campaign.judged_any()) {
            Status::Ok
        } else {
            Status::Undecided
        })
    }
}
