//! Finds the patch of a stack that is responsible for a finding, by bisecting builds of the stack's first patches.

use super::Job;
use super::build::Builder;
use super::source::read_text;
use super::stack::Stack;
use crate::check::judge_module;
use crate::compiler::{Compiled, Compiler};
use crate::finding::{self, Finding, Kind, Origin};
use crate::outcome::VerdictKind;
use crate::report::{folder, markdown};
use crate::toolchain::Toolchain;
use anyhow::Result;
use lockstep_oracles::Oracle;
use std::path::Path;

/// Names the patch in each finding of `out` that is a patch's doing. Returns a note for each that it could not place.
pub fn attribute(job: &Job, stack: &Stack, builder: &Builder, out: &Path) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for mut finding in finding::load_all(out)? {
        if finding.origin == Origin::Existing || finding.patch.is_some() {
            continue;
        }
        let folder = finding::folder(out, &finding.id);
        match responsible(job, builder, stack.patches.len(), &finding, &folder) {
            Ok(index) => finding.patch = Some(stack.patches[index].name.clone()),
            Err(error) => notes.push(format!("{} could not be laid on one patch: {error}", finding.id)),
        }
        let [source, target] = ["src.ll", "tgt.ll"].map(|name| read_text(&folder.join(name)).ok());
        folder::write(
            &folder,
            "report.md",
            markdown::finding(&finding, &source.unwrap_or_default(), target.as_deref()),
        )?;
        folder::write(&folder, "finding.json", serde_json::to_string_pretty(&finding)? + "\n")?;
    }
    Ok(notes)
}

fn responsible(job: &Job, builder: &Builder, patches: usize, finding: &Finding, folder: &Path) -> Result<usize> {
    if patches == 1 {
        return Ok(0);
    }
    // Every build fails on the reduced input of an exposed bug. The patch matters only on the way there.
    let (file, invocation) = match finding.origin {
        Origin::Exposed => ("original.ll", &finding.found_with),
        _ => ("src.ll", &finding.reproduce_with),
    };
    let module = crate::input::load(&folder.join(file), None)?;
    let options = job.oracle.options(Some(&job.compiler.toolchain));
    let mut oracle = Oracle::default();
    let fails = |depth: usize| {
        let toolchain = Toolchain::at(&builder.build(&[depth])?[0].join("bin/opt"))?;
        let (pipeline, args) = (invocation.passes.parse()?, invocation.args.clone());
        let compiler = Compiler { toolchain, pipeline, args, ..job.compiler.clone() };
        let is_wanted = |kind: VerdictKind| kind.to_string() == finding.cause.verdict.to_string();
        if let (Compiled::Failed(failure), true) =
            (compiler.compile(&module)?, finding.cause.verdict != Kind::Miscompile)
        {
            return Ok(is_wanted(failure.kind.into()));
        }
        Ok(judge_module(&compiler, &module, &mut oracle, &options)?
            .iter()
            .any(|(_, outcome)| is_wanted(outcome.kind())))
    };
    bisect(patches, finding.origin == Origin::Fixed, fails)
}

/// The index of a patch before which `fails` is as on the stock side, and after which it is not.
fn bisect(patches: usize, stock_fails: bool, mut fails: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
    let (mut before, mut after) = (0, patches);
    anyhow::ensure!(
        fails(before)? == stock_fails && fails(after)? != stock_fails,
        "its input does not tell the stock build from the patched one"
    );
    while after - before > 1 {
        let middle = before.midpoint(after);
        *(if fails(middle)? == stock_fails { &mut before } else { &mut after }) = middle;
    }
    Ok(before)
}

#[cfg(test)]
mod tests {
    use super::bisect;

    #[test]
    fn finds_the_patch_that_breaks_or_fixes() {
        for culprit in 0..7 {
            assert_eq!(bisect(7, false, |depth| Ok(depth > culprit)).unwrap(), culprit);
            assert_eq!(bisect(7, true, |depth| Ok(depth <= culprit)).unwrap(), culprit);
        }
    }

    #[test]
    fn blames_no_patch_for_what_does_not_reproduce() {
        assert!(bisect(4, false, |_| Ok(false)).is_err());
        assert!(bisect(4, false, |_| Ok(true)).is_err());
    }
}
