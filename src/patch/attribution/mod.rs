//! Finds the patch of a stack that is responsible for a finding, by bisecting builds of the stack's first patches.

use super::Job;
use super::build::Builder;
use super::source::read_text;
use super::stack::Stack;
use crate::check::judge_module;
use crate::compiler::{Compiled, Compiler, failure_of};
use crate::finding::{self, Finding, Kind, Origin};
use crate::outcome::VerdictKind;
use crate::report::{folder, markdown};
use crate::toolchain::Toolchain;
use anyhow::{Context, Result};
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
    let compiler_at = |depth: usize| -> Result<Compiler> {
        let toolchain = Toolchain::at(&builder.build(&[depth])?[0].join("bin/opt"))?;
        let (pipeline, args) = (invocation.passes.parse()?, invocation.args.clone());
        Ok(Compiler { toolchain, pipeline, args, ..job.compiler.clone() })
    };
    let fails = |depth: usize| {
        let compiler = compiler_at(depth)?;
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
    if let Some(patch) = verdict_change(patches, finding.origin == Origin::Fixed, fails)? {
        return Ok(patch);
    }
    // Another bug may fail the other end too, or a proof may run out of time. The output still tells the builds apart.
    let text = module.to_string();
    let output = |depth: usize| {
        let compiler = compiler_at(depth)?;
        let finished = compiler.run(&text, compiler.limits(&text))?;
        Ok(failure_of(&finished).map_or(Ok(finished.stdout), |failure| Err(failure.kind)))
    };
    sole_change(patches, output)?.context("its input fails alike on both builds, and no one patch changes its output")
}

/// The index of a patch before which `fails` is as on the stock side, and after which it is not. None if the ends of
/// the stack do not differ so.
fn verdict_change(
    patches: usize,
    stock_fails: bool,
    mut fails: impl FnMut(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    if fails(0)? != stock_fails || fails(patches)? == stock_fails {
        return Ok(None);
    }
    bisect(patches, |depth| Ok(fails(depth)? == stock_fails)).map(Some)
}

/// The index of the patch that by itself turns the stock build's output into the whole stack's, if one does.
fn sole_change<T: PartialEq>(patches: usize, mut output: impl FnMut(usize) -> Result<T>) -> Result<Option<usize>> {
    let (stock, patched) = (output(0)?, output(patches)?);
    if stock == patched {
        return Ok(None);
    }
    let patch = bisect(patches, |depth| Ok(output(depth)? == stock))?;
    Ok((output(patch + 1)? == patched).then_some(patch))
}

/// A depth that is like stock while the next is not, given that the whole stack is not.
fn bisect(patches: usize, mut is_like_stock: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
    let (mut before, mut after) = (0, patches);
    while after - before > 1 {
        let middle = before.midpoint(after);
        *(if is_like_stock(middle)? { &mut before } else { &mut after }) = middle;
    }
    Ok(before)
}

#[cfg(test)]
mod tests {
    use super::{sole_change, verdict_change};

    #[test]
    fn finds_the_patch_that_breaks_or_fixes() {
        for culprit in 0..7 {
            assert_eq!(verdict_change(7, false, |depth| Ok(depth > culprit)).unwrap(), Some(culprit));
            assert_eq!(verdict_change(7, true, |depth| Ok(depth <= culprit)).unwrap(), Some(culprit));
        }
    }

    #[test]
    fn verdicts_that_agree_at_both_ends_blame_no_patch() {
        assert_eq!(verdict_change(4, false, |_| Ok(false)).unwrap(), None);
        assert_eq!(verdict_change(4, false, |_| Ok(true)).unwrap(), None);
    }

    #[test]
    fn output_blames_a_patch_only_if_it_makes_the_whole_difference() {
        let blamed = |outputs: &str| sole_change(outputs.len() - 1, |depth| Ok(outputs.as_bytes()[depth])).unwrap();
        assert_eq!(["abbbb", "aaabb", "aaaab"].map(blamed), [Some(0), Some(2), Some(3)]);
        assert_eq!(["aaaaa", "abbba", "abbcc"].map(blamed), [None; 3]);
    }
}
