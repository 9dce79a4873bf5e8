//! What a campaign prints at its end, and its exit status.

use super::{Status, print, print_json};
use crate::campaign::Results;
use crate::campaign::summary::Summary;
use crate::finding::{self, Finding, Origin};
use anyhow::Result;
use serde_json::json;
use std::fmt::Write;
use std::fs;
use std::path::Path;

/// Whether a finding fails the campaign.
fn counts(summary: &Summary, finding: &Finding) -> bool {
    let by_patch = matches!(finding.origin, Origin::Introduced | Origin::Exposed);
    (by_patch || summary.settings.llvm.len() < 2) && !summary.known.contains(&finding.id)
}

pub fn status(Results { summary, findings }: &Results) -> Status {
    if findings.iter().any(|(finding, _)| counts(summary, finding)) {
        Status::Finding
    } else if !summary.judged_anything() || !summary.complete {
        Status::Undecided
    } else {
        Status::Ok
    }
}

pub fn show(out: &Path, results: &Results, json: bool) -> Result<()> {
    let Results { summary, findings } = results;
    if !json {
        return print(example(out, results)? + &overview(out, results)?);
    }
    eprint!("{}", overview(out, results)?);
    findings.iter().try_for_each(|(finding, hits)| {
        let mut line = json!(finding);
        line["file"] = finding::folder(out, &finding.id).join("original.ll").to_string_lossy().into();
        (line["hits"], line["known"]) = ((*hits).into(), summary.known.contains(&finding.id).into());
        print_json(&line)
    })
}

/// The smallest of the miscompiles that fail the campaign, in full.
fn example(out: &Path, Results { summary, findings }: &Results) -> Result<String> {
    let miscompiles = findings.iter().filter_map(|(finding, _)| Some((finding, finding.witness.as_ref()?)));
    let failing = miscompiles.filter(|(finding, _)| counts(summary, finding));
    let mut text = String::new();
    if let Some((finding, witness)) = failing.min_by_key(|(finding, _)| finding.instructions) {
        writeln!(text, "{}", finding.title())?;
        for (title, file) in [("source", "src.ll"), ("target", "tgt.ll")] {
            let module = fs::read_to_string(finding::folder(out, &finding.id).join(file)).unwrap_or_default();
            writeln!(text, "\n; {title}\n{}", module.trim())?;
        }
        writeln!(text, "\n{}\n", witness.to_string().trim_end())?;
    }
    Ok(text)
}

fn overview(out: &Path, Results { summary, findings }: &Results) -> Result<String> {
    let Summary { functions, seconds, verdicts, .. } = summary;
    let mut text = format!("{functions} functions in {seconds:.1} s: {verdicts}\n");
    if let Some(stock) = &summary.stock_verdicts {
        writeln!(text, "Stock: {stock}\nThe two toolchains differ on {} functions.", summary.differing)?;
    }
    if let Some((reason, count)) = summary.reasons.iter().max_by_key(|&(_, count)| count) {
        writeln!(text, "Most often unsupported or refused ({count}): {reason}")?;
    }
    if summary.skipped > 0 {
        writeln!(text, "{} functions were left out of batches in which too many hung.", summary.skipped)?;
    }
    if summary.oracle_faults > 0 {
        writeln!(text, "The oracle overran or died {} times, and was restarted.", summary.oracle_faults)?;
    }
    if !summary.rules.is_empty() {
        writeln!(text, "Rules fired:")?;
        summary.rules.iter().try_for_each(|(rule, count)| writeln!(text, "{count:>8}  {rule}"))?;
    }
    if !findings.is_empty() {
        writeln!(text, "Findings, with their hits:")?;
    }
    for (finding, hits) in findings {
        let known = if summary.known.contains(&finding.id) { " (known)" } else { "" };
        writeln!(text, "{hits:>8}  {}{known}: {:.100}", finding.id, finding.cause.pattern)?;
    }
    if summary.presumed > 0 {
        writeln!(
            text,
            "{} of those hits were counted by their likeness to a finding, without triage.",
            summary.presumed
        )?;
    }
    summary.gone.iter().try_for_each(|id| writeln!(text, "Known, and no longer reproduces: {id}"))?;
    let state =
        if summary.complete { "Results are" } else { "Stopped early; the same command resumes. Results so far are" };
    writeln!(text, "{state} in {}", out.display())?;
    Ok(text)
}
