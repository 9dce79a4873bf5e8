//! Markdown for bug trackers and pull requests. Whatever comes from a user or a compiler is set as code.

use super::grouped;
use super::merge::Merged;
use crate::finding::{Finding, Kind, Origin};
use itertools::Itertools;

/// More lines of IR than this are left to the finding's folder.
const LISTING_LINES: usize = 200;

/// A longer table would not fit the page of a CI run.
const TABLE_ROWS: usize = 100;

/// A summary of campaigns.
pub fn summary(merged: &Merged) -> String {
    let mut parts = vec!["# Lockstep report".to_owned(), merged.headline()];
    parts.extend(merged.notes.iter().map(|(note, subject)| format!("> {note}: {}", code(subject))));
    if !merged.entries.is_empty() {
        let rows = merged.entries.iter().take(TABLE_ROWS).map(|entry| {
            let Finding { id, cause, .. } = &entry.finding;
            let pass = cell(cause.pass.as_deref().unwrap_or("unknown"));
            let (pattern, hits) = (cell(&cause.pattern), grouped(entry.hits));
            format!("| {} | {pass} | {pattern} | {} | {hits} | {} |", cause.verdict, entry.state(), cell(id))
        });
        let head = "| Verdict | Pass | Pattern | State | Hits | Folder |\n|---|---|---|---|--:|---|";
        parts.extend(["## Findings".into(), format!("{head}\n{}", { rows }.join("\n"))]);
        let more = merged.entries.len().saturating_sub(TABLE_ROWS);
        parts.extend((more > 0).then(|| format!("`findings.csv` has {more} more.")));
    }
    let counts = merged.summary.verdicts.iter().filter(|&(_, count)| count > 0);
    let rows = counts.map(|(kind, count)| format!("| {kind} | {} |", grouped(count))).join("\n");
    parts.extend(["## Verdicts".into(), format!("| Verdict | Functions |\n|---|--:|\n{rows}")]);
    parts.join("\n\n") + "\n"
}

/// A report of one finding, with its reduced input and output.
pub fn finding(finding: &Finding, source: &str, target: Option<&str>) -> String {
    let Finding { cause, found_with, .. } = finding;
    let what = match cause.verdict {
        Kind::Miscompile => "Miscompile",
        Kind::InvalidIr => "Invalid output",
        Kind::Crash => "Crash",
        Kind::Hang => "Hang",
        Kind::Refused => "Refusal",
    };
    let pass = cause.pass.as_deref().map_or("a pass that could not be named".into(), code);
    let class = finding.pass_class.as_deref().map(|class| format!(" ({})", code(class))).unwrap_or_default();
    let mut parts = vec![format!("# {what} in {pass}{class}")];

    let mut facts = vec![
        format!("Pattern: {}", code(&cause.pattern)),
        format!("Found with: toolchain {}, pipeline {}", code(&found_with.llvm), code(&found_with.passes)),
        format!("Reduced: {}", finding.reduction()),
    ];
    facts.extend((finding.origin != Origin::Existing).then(|| format!("Origin: {}", finding.origin)));
    facts.extend(finding.patch.as_deref().map(|patch| format!("Patch: {}", code(patch))));
    facts.extend(finding.versions_by_status().map(|(status, versions)| format!("LLVM {}: {status}", text(&versions))));
    parts.push(facts.iter().map(|fact| format!("- {fact}")).join("\n"));

    parts.extend(["## Input (`src.ll`)".into(), listing(source), fence("sh", &finding.compiler_command)]);
    parts.extend(target.into_iter().flat_map(|target| ["## Output".into(), listing(target)]));
    parts.extend(finding.witness.iter().flat_map(|witness| ["## Witness".into(), fence("text", &witness.to_string())]));
    parts.extend(finding.message.iter().flat_map(|message| ["## Message".into(), fence("text", message)]));
    parts.extend(["## Check with Lockstep".into(), fence("sh", &finding.command)]);
    parts.join("\n\n") + "\n"
}

fn listing(ir: &str) -> String {
    let shown = fence("llvm", &ir.trim().lines().take(LISTING_LINES).join("\n"));
    match ir.trim().lines().count().saturating_sub(LISTING_LINES) {
        0 => shown,
        more => format!("{shown}\n\nThe file has {more} more lines."),
    }
}

/// A code block that `content` cannot close.
pub fn fence(language: &str, content: &str) -> String {
    let fence = "`".repeat(longest_backticks(content).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", content.trim_end())
}

/// Inline code that `content` cannot close.
pub fn code(content: &str) -> String {
    let content = content.replace(char::is_control, " ");
    let ticks = "`".repeat(longest_backticks(&content) + 1);
    let pad = if content.is_empty() || content.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{content}{pad}{ticks}")
}

/// As [`code`], for a cell of a table.
pub fn cell(content: &str) -> String {
    code(content).replace('|', "\\|")
}

/// Plain words as they are, and anything else as code.
fn text(content: &str) -> String {
    let plain = content.chars().all(|c| c.is_alphanumeric() || ", ".contains(c));
    if plain { content.into() } else { code(content) }
}

fn longest_backticks(content: &str) -> usize {
    content.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
