//! Lays each finding on the patch of a stack that is responsible, by trying builds of the stack's first patches.

mod builds;
mod scan;

use super::Job;
use super::build::Builder;
use super::search::SavedHit;
use super::source::read_text;
use super::stack::Stack;
use crate::campaign::{Campaign, FINISHING_TIME, TRIAGE_TIME};
use crate::compiler::Pipeline;
use crate::finding::{self, Finding, Origin};
use crate::report::{folder, markdown};
use crate::triage::{Dossier, Hit, Triage};
use anyhow::{Context, Result};
use builds::{PartialBuilds, Reproducer};
use lockstep_ir::Module;
use lockstep_oracles::Oracle;
use std::path::Path;

pub struct Attribution<'a> {
    job: &'a Job,
    stack: &'a Stack,
    builds: PartialBuilds<'a>,
    oracle: Oracle,
}

impl<'a> Attribution<'a> {
    pub fn new(job: &'a Job, stack: &'a Stack, builder: &'a Builder) -> Self {
        Self { job, stack, builds: PartialBuilds::new(job, builder), oracle: Oracle::default() }
    }

    /// Whether the patch at this index changes the output for one of `inputs`.
    pub fn has_effect<'i>(
        &mut self,
        patch: usize,
        inputs: impl Iterator<Item = (&'i Pipeline, &'i Module)>,
    ) -> Result<bool> {
        for (pipeline, module) in inputs {
            if self.builds.is_changed_by(patch, pipeline, module)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Names the patch in each finding of `out` that is a patch's doing. A finding groups hits by their bug, so those of
    /// `hits` that are another patch's doing get a finding of their own. Returns a note for what it could not place.
    pub fn place_findings(&mut self, campaign: &Campaign, out: &Path, hits: &[SavedHit]) -> Result<Vec<String>> {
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
        for &patch in &named {
            if self.builds.is_changed_by(patch, &hit.pipeline, &hit.module)? {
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
            (self.builds.compiler(0, &hit.pipeline)?, self.builds.compiler(self.stack.patches.len(), &hit.pipeline)?);
        let (compiler, control) = if first.origin == Origin::Fixed { (&stock, &patched) } else { (&patched, &stock) };
        let hit = Hit {
            compiler,
            module: &hit.module,
            function: Some(&hit.function),
            options: &self.job.oracle.options_for(compiler),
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
        let mut reproducer = Reproducer {
            builds: &mut self.builds,
            oracle: &mut self.oracle,
            module: crate::input::parse(text.as_bytes())?,
            pipeline: invocation.passes.parse()?,
            verdict: finding.cause.verdict,
        };
        scan::responsible(patches, finding.origin == Origin::Fixed, &mut reproducer)?
            .context("its input fails alike on both builds, and no one patch changes its output")
    }
}
