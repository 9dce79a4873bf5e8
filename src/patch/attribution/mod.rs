//! Lays each finding on the patch of a stack that is responsible, by trying builds of the stack's first patches.

mod bisect;

use super::Job;
use super::build::Builder;
use super::search::SavedHit;
use super::source::read_text;
use super::stack::Stack;
use crate::campaign::{Campaign, FINISHING_TIME, TRIAGE_TIME};
use crate::check::judge_module;
use crate::compiler::{Compiled, Compiler, Pipeline, printed};
use crate::finding::{self, Finding, Kind, Origin};
use crate::outcome::{FailureKind, VerdictKind};
use crate::report::{folder, markdown};
use crate::toolchain::Toolchain;
use crate::triage::{Dossier, Hit, Triage};
use anyhow::{Context, Result};
use lockstep_oracles::{Options, Oracle};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

pub struct Attribution<'a> {
    job: &'a Job,
    stack: &'a Stack,
    builder: &'a Builder<'a>,
    options: Options,
    oracle: Oracle,
    /// By depth.
    toolchains: BTreeMap<usize, Toolchain>,
}

impl<'a> Attribution<'a> {
    pub fn new(job: &'a Job, stack: &'a Stack, builder: &'a Builder) -> Self {
        let options = job.oracle.options(Some(&job.compiler.toolchain));
        Self { job, stack, builder, options, oracle: Oracle::default(), toolchains: BTreeMap::new() }
    }

    /// Names the patch in each finding of `out` that is a patch's doing. A finding groups hits by their bug, so those of
    /// `hits` that are another patch's doing get a finding of their own. Returns a note for what it could not place.
    pub fn run(mut self, campaign: &Campaign, out: &Path, hits: &[SavedHit]) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let mut findings = finding::load_all(out)?;
        findings.retain(|finding| finding.origin != Origin::Existing);
        for finding in findings.iter_mut().filter(|finding| finding.patch.is_none()) {
            let folder = finding::folder(out, &finding.id);
            let read = |file: &str| read_text(&folder.join(file));
            match self.responsible(finding, read) {
                Ok(patch) => finding.patch = Some(self.stack.patches[patch].name.clone()),
                Err(error) => notes.push(format!("{} could not be laid on one patch: {error}", finding.id)),
            }
            let report =
                markdown::finding(finding, &read("src.ll").unwrap_or_default(), read("tgt.ll").ok().as_deref());
            folder::write(&folder, "report.md", report)?;
            folder::write(&folder, "finding.json", serde_json::to_string_pretty(&finding)? + "\n")?;
        }
        for hit in hits.iter().take_while(|_| !campaign.is_stopped()) {
            match self.split_off(hit, &findings) {
                Ok(None) => {}
                Ok(Some(dossier)) => {
                    dossier.write(out)?;
                    campaign.folder().move_hit(&hit.finding, &dossier.finding.id);
                    findings.push(dossier.finding);
                }
                Err(error) => notes.push(format!("A hit of {} could not be laid on one patch: {error}", hit.finding)),
            }
        }
        notes.dedup();
        Ok(notes)
    }

    /// A finding for `hit`, if its patch is none that `findings` name for the same bug.
    fn split_off(&mut self, hit: &SavedHit, findings: &[Finding]) -> Result<Option<Dossier>> {
        // Hits that triage could not lay on a pass are grouped by too little to be told apart.
        let first = findings.iter().find(|finding| finding.id == hit.finding && finding.cause.pass.is_some());
        let Some(first) = first else { return Ok(None) };
        let alike = findings.iter().filter(|finding| (&finding.cause, finding.origin) == (&first.cause, first.origin));
        let position = |name: &String| self.stack.patches.iter().position(|patch| patch.name == *name);
        let named: Vec<usize> = alike.filter_map(|finding| position(finding.patch.as_ref()?)).collect();
        let text = hit.module.to_string();
        for &patch in &named {
            if self.output(patch, &hit.pipeline, &text)? != self.output(patch + 1, &hit.pipeline, &text)? {
                return Ok(None);
            }
        }
        let Some(mut dossier) = self.triage(hit, first)? else { return Ok(None) };
        let read = |file: &str| dossier.files.get(file).cloned().with_context(|| format!("it has no {file}"));
        let patch = self.responsible(&dossier.finding, read)?;
        dossier.finding.id = format!("{}-patch-{}", first.id, patch + 1);
        dossier.finding.patch = Some(self.stack.patches[patch].name.clone());
        Ok((!named.contains(&patch)).then_some(dossier))
    }

    /// None unless `hit` shows the bug of `first` again.
    fn triage(&mut self, hit: &SavedHit, first: &Finding) -> Result<Option<Dossier>> {
        let (stock, patched) =
            (self.compiler(0, &hit.pipeline)?, self.compiler(self.stack.patches.len(), &hit.pipeline)?);
        let (compiler, control) = if first.origin == Origin::Fixed { (&stock, &patched) } else { (&patched, &stock) };
        let hit = Hit {
            compiler,
            module: &hit.module,
            function: Some(&hit.function),
            options: &self.options,
            failure: None,
            control: Some(control),
        };
        let triage = Triage::grouping();
        let diagnosis = triage.diagnose(&mut self.oracle, &hit, TRIAGE_TIME)?;
        let diagnosis = diagnosis.filter(|diagnosis| diagnosis.cause == first.cause);
        diagnosis
            .map(|diagnosis| triage.document(&mut self.oracle, diagnosis, first.origin, FINISHING_TIME))
            .transpose()
    }

    /// The index of the patch. `read` gives a file of the finding's folder.
    fn responsible(&mut self, finding: &Finding, read: impl Fn(&str) -> Result<String>) -> Result<usize> {
        let patches = self.stack.patches.len();
        if patches == 1 {
            return Ok(0);
        }
        // Every build fails on the reduced input of an exposed bug. The patch matters only on the way there.
        let (text, invocation) = match finding.origin {
            Origin::Exposed => (read("original.ll")?, &finding.found_with),
            _ => (read("src.ll")?, &finding.reproduce_with),
        };
        let (module, pipeline) = (crate::input::parse(text.as_bytes())?, invocation.passes.parse()?);
        let fails = |depth: usize| {
            let compiler = Compiler { args: invocation.args.clone(), ..self.compiler(depth, &pipeline)? };
            let is_wanted = |kind: VerdictKind| kind.to_string() == finding.cause.verdict.to_string();
            if let (Compiled::Failed(failure), true) =
                (compiler.compile(&module)?, finding.cause.verdict != Kind::Miscompile)
            {
                return Ok(is_wanted(failure.kind.into()));
            }
            let outcomes = judge_module(&compiler, &module, &mut self.oracle, &self.options)?;
            Ok(outcomes.iter().any(|(_, outcome)| is_wanted(outcome.kind())))
        };
        if let Some(patch) = bisect::verdict_change(patches, finding.origin == Origin::Fixed, fails)? {
            return Ok(patch);
        }
        // Another bug may fail the other end too, or a proof may run out of time. The output still tells the builds apart.
        bisect::sole_change(patches, |depth| self.output(depth, &pipeline, &text))?
            .context("its input fails alike on both builds, and no one patch changes its output")
    }

    /// The build of the first `depth` patches.
    fn compiler(&mut self, depth: usize, pipeline: &Pipeline) -> Result<Compiler> {
        let toolchain = match self.toolchains.entry(depth) {
            Entry::Occupied(built) => built.get().clone(),
            Entry::Vacant(place) => {
                place.insert(Toolchain::at(&self.builder.build(&[depth])?[0].join("bin/opt"))?).clone()
            }
        };
        Ok(Compiler { toolchain, ..self.job.compiler.with_pipeline(pipeline.clone()) })
    }

    fn output(&mut self, depth: usize, pipeline: &Pipeline, text: &str) -> Result<Result<Vec<u8>, FailureKind>> {
        let compiler = self.compiler(depth, pipeline)?;
        Ok(printed(compiler.run(text, compiler.limits(text))?))
    }
}
