//! What a validation found, as Markdown for a pull request and as lines for a terminal.

use super::search::{Progress, Sample};
use super::stack::{ChangedLine, Side};
use crate::campaign::Results;
use crate::finding::{self, Finding, Origin};
use crate::report::markdown::{cell, code, fence};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// These keep the summary within the size of a comment on a pull request.
const MOST_ROWS: usize = 40;
const MOST_REPRODUCERS: usize = 4;
const MOST_LISTED_LINES: usize = 40;

/// The `extra` of a validation's `summary.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Validation {
    pub llvm: String,
    pub reverse: bool,
    pub assertions: bool,
    pub build_seconds: f64,
    pub patches: Vec<PatchCoverage>,
    #[serde(flatten)]
    pub progress: Progress,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatchCoverage {
    pub name: String,
    /// The changed lines that are code inside a function.
    pub lines_run: Vec<ChangedLine>,
    pub lines_not_run: Vec<ChangedLine>,
}

impl Validation {
    /// Why a run without findings still does not vouch for the patches.
    pub fn lack_of_answer(&self, Results { summary, .. }: &Results) -> Option<&'static str> {
        let changed_output = self.progress.differing > 0;
        let reached = |(index, patch): (usize, &PatchCoverage)| {
            !patch.lines_run.is_empty() || self.progress.reached_without_lines.contains(&index)
        };
        let reasons = [
            (!summary.complete, "the search was stopped"),
            (!self.patches.iter().enumerate().any(reached), "the changed lines never ran"),
            (!self.patches.iter().enumerate().all(reached), "the changed lines of some patches never ran"),
            (changed_output && self.progress.differing_judged == 0, "output changed, but none of it could be judged"),
            (self.progress.own_tests_cut_short, "the time ran out during the patches' own tests"),
            (
                self.progress.changed_own_tests.values().any(|is_judged| !is_judged),
                "a patch's own test changed, but none of that could be judged",
            ),
        ];
        reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
    }

    pub fn headline(&self, results: &Results) -> String {
        let count = |origin| results.findings.iter().filter(|(finding, _)| finding.origin == origin).count();
        let [introduced, exposed, fixed] = [Origin::Introduced, Origin::Exposed, Origin::Fixed].map(count);
        let counts = format!("{introduced} introduced, {exposed} exposed, {fixed} fixed");
        let run: usize = self.patches.iter().map(|patch| patch.lines_run.len()).sum();
        let not_run: usize = self.patches.iter().map(|patch| patch.lines_not_run.len()).sum();
        let lines = format!("{run} of {} changed lines ran", run + not_run);
        match (self.lack_of_answer(results), self.progress.differing) {
            _ if introduced + exposed > 0 => format!("Failed: {counts}."),
            (Some(reason), _) => format!("No answer: {reason} ({counts})."),
            (None, 0) => format!("Passed: {lines}, and the output stayed the same ({counts})."),
            (None, differing) => format!("Passed: {lines}, and the output changed in {differing} cases ({counts})."),
        }
    }

    /// The same facts as the head of the Markdown.
    pub fn text(&self, results: &Results) -> String {
        let mut lines = vec![self.effort()];
        lines.extend(self.patches.iter().map(|patch| {
            let findings = of_patch(results, patch).map(|finding| format!("\n    {}", finding.id));
            format!("{}: {} changed lines ran{}", patch.name, share_run(patch), findings.format(""))
        }));
        lines.push(self.headline(results));
        lines.join("\n") + "\n"
    }

    pub fn markdown(&self, results: &Results, out: &Path) -> String {
        let what = if self.reverse { "undoing patches in" } else { "patches to" };
        let mut parts =
            vec![format!("# Lockstep: {what} LLVM {}", self.llvm), format!("**{}**", self.headline(results))];
        let rows = self.patches.iter().map(|patch| {
            let count = |origin| of_patch(results, patch).filter(|finding| finding.origin == origin).count();
            let counts = [Origin::Introduced, Origin::Exposed, Origin::Fixed].map(count);
            format!("| {} | {} | {} |", cell(&patch.name), share_run(patch), counts.iter().join(" | "))
        });
        parts.push(table("| Patch | Changed lines run | Introduced | Exposed | Fixed |\n|---|--:|--:|--:|--:|", rows));
        parts.extend(findings(results, out));

        let missed = self.patches.iter().flat_map(|patch| &patch.lines_not_run).map(|line| {
            let sign = if line.side == Side::Stock { '-' } else { '+' };
            format!("{sign} {}:{}: {}", line.file, line.line, line.text.trim())
        });
        if let Some(missed) = Some(missed.collect::<Vec<_>>().join("\n")).filter(|missed| !missed.is_empty()) {
            parts.extend(["## Changed lines that never ran".into(), listing("diff", &missed)]);
        }
        if !self.progress.samples.is_empty() {
            parts.push("## Changed output with nothing wrong found".into());
            parts.extend(self.progress.samples.iter().map(sample));
        }
        parts.extend(["## What ran".into(), self.facts(results).iter().map(|fact| format!("- {fact}")).join("\n")]);
        parts.join("\n\n") + "\n"
    }

    fn effort(&self) -> String {
        let Progress { own_tests, tree_tests, tree_tests_left, generated, mutants, .. } = self.progress;
        let in_tree = tree_tests + tree_tests_left as u64;
        format!(
            "Ran {own_tests} of the patches' tests, {tree_tests} of the tree's {in_tree}, {generated} generated functions and {mutants} mutants."
        )
    }

    fn facts(&self, results: &Results) -> Vec<String> {
        let Progress { pipelines, reaching_tests, unread_tests, unjudged_tests, repeated_hits, .. } = &self.progress;
        let times =
            format!("The build took {:.0} s and the search {:.0} s.", self.build_seconds, results.summary.seconds);
        let mut facts = vec![format!("{} {times}", self.effort())];
        let busiest = pipelines.iter().sorted_by_key(|(_, runs)| std::cmp::Reverse(**runs)).map(|(passes, _)| passes);
        facts.extend(some_of("Pipelines that ran changed lines", busiest));
        facts.extend(some_of("Tests that ran changed lines", reaching_tests.iter()));
        facts.extend(some_of("Tests whose output changed, but which Lockstep cannot read", unread_tests.iter()));
        facts.extend(some_of("Tests with changed output that could not be judged", unjudged_tests.iter()));
        let verdicts = &results.summary.verdicts;
        facts.extend((verdicts.total() > 0).then(|| format!("Verdicts on the patched side: {verdicts}.")));
        facts.extend(
            (*repeated_hits > 0)
                .then(|| format!("{repeated_hits} more functions failed in ways already seen, and were not triaged.")),
        );
        facts.extend((!self.assertions).then(|| "Assertions were off, as in the toolchain's libraries.".into()));
        facts.extend(self.notes.iter().take(MOST_ROWS).map(|note| code(note)));
        facts
    }
}

fn of_patch<'a>(results: &'a Results, patch: &'a PatchCoverage) -> impl Iterator<Item = &'a Finding> {
    results.findings.iter().map(|(finding, _)| finding).filter(|finding| finding.patch.as_ref() == Some(&patch.name))
}

fn share_run(patch: &PatchCoverage) -> String {
    format!("{} of {}", patch.lines_run.len(), patch.lines_run.len() + patch.lines_not_run.len())
}

fn findings(results: &Results, out: &Path) -> Vec<String> {
    let ordered = results.findings.iter().sorted_by_key(|(finding, _)| (finding.origin, finding.instructions));
    let rows = ordered.clone().map(|(Finding { origin, cause, patch, id, .. }, hits)| {
        let [pass, patch] = [&cause.pass, patch].map(|name| name.as_deref().map(cell).unwrap_or_default());
        format!("| {origin} | {} | {pass} | {patch} | {hits} | {} |", cause.verdict, cell(id))
    });
    let head = "| Origin | Verdict | Pass | Patch | Hits | Folder in `findings/` |\n|---|---|---|---|--:|---|";
    let mut parts = if results.findings.is_empty() { vec![] } else { vec!["## Findings".into(), table(head, rows)] };
    let by_patches = ordered.map(|(finding, _)| finding).filter(|finding| finding.origin != Origin::Existing);
    for finding in by_patches.unique_by(|finding| (finding.origin, &finding.patch)).take(MOST_REPRODUCERS) {
        let side = if finding.origin == Origin::Fixed { "stock" } else { "patched" };
        let file = |name: &str| std::fs::read_to_string(finding::folder(out, &finding.id).join(name)).ok();
        let passes = code(&finding.reproduce_with.passes);
        parts.push(format!("### {}", code(&finding.id)));
        parts.extend(file("src.ll").map(|text| listing("llvm", &text)));
        parts.push(format!("On the {side} side, {passes} gives:"));
        parts.extend(file("tgt.ll").map(|text| listing("llvm", &text)));
        let evidence = finding.witness.as_ref().map(ToString::to_string).or(finding.message.clone());
        parts.extend(evidence.map(|text| listing("text", &text)));
    }
    parts
}

fn sample(Sample { source, passes, verdict, input, stock, patched }: &Sample) -> String {
    let changes = similar::TextDiff::from_lines(stock, patched);
    let changes = changes.iter_all_changes().map(|change| format!("{}{}", change.tag(), change.value())).join("");
    let (input, changes) = (listing("llvm", input), listing("diff", &changes));
    format!(
        "From {}, through {}: {verdict}.\n\n{input}\n\nStock against patched:\n\n{changes}",
        code(source),
        code(passes)
    )
}

fn table(head: &str, rows: impl ExactSizeIterator<Item = String>) -> String {
    let more = rows.len().saturating_sub(MOST_ROWS);
    let table = format!("{head}\n{}", rows.take(MOST_ROWS).join("\n"));
    if more > 0 { format!("{table}\n\nAnd {more} more.") } else { table }
}

fn listing(language: &str, text: &str) -> String {
    let lines = || text.trim_matches('\n').lines();
    let shown = fence(language, &lines().take(MOST_LISTED_LINES).map(|line| format!("{line:.200}")).join("\n"));
    match lines().count().saturating_sub(MOST_LISTED_LINES) {
        0 => shown,
        more => format!("{shown}\n\nAnd {more} more lines."),
    }
}

fn some_of<'a>(title: &str, names: impl ExactSizeIterator<Item = &'a String>) -> Option<String> {
    const SHOWN: usize = 5;
    let count = names.len();
    let more = if count > SHOWN { format!(" and {} more", count - SHOWN) } else { String::new() };
    (count > 0).then(|| format!("{title}: {}{more}.", names.take(SHOWN).map(|name| code(name)).join(", ")))
}
