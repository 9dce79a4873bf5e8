//! The builds of a stack's first patches, each linked when it is first asked for.

use super::scan::Depths;
use crate::check::judge_module;
use crate::compiler::{Compiled, Compiler, Pipeline, printed};
use crate::finding::Kind;
use crate::outcome::{FailureKind, VerdictKind};
use crate::patch::Job;
use crate::patch::build::Builder;
use crate::toolchain::Toolchain;
use anyhow::Result;
use lockstep_ir::Module;
use lockstep_oracles::Oracle;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

type Output = Result<Vec<u8>, FailureKind>;

pub struct PartialBuilds<'a> {
    job: &'a Job,
    builder: &'a Builder<'a>,
    /// By depth.
    toolchains: BTreeMap<usize, Toolchain>,
}

/// An input, and the failure that it is to show.
pub struct Reproducer<'r, 'a> {
    pub builds: &'r mut PartialBuilds<'a>,
    pub oracle: &'r mut Oracle,
    pub module: Module,
    pub pipeline: Pipeline,
    pub verdict: Kind,
}

impl<'a> PartialBuilds<'a> {
    pub fn new(job: &'a Job, builder: &'a Builder) -> Self {
        Self { job, builder, toolchains: BTreeMap::new() }
    }

    /// The build of the first `depth` patches.
    pub fn compiler(&mut self, depth: usize, pipeline: &Pipeline) -> Result<Compiler> {
        let toolchain = match self.toolchains.entry(depth) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(place) => place.insert(Toolchain::at(&self.builder.build(&[depth])?[0].join("bin/opt"))?),
        };
        Ok(Compiler { toolchain: toolchain.clone(), ..self.job.compiler.with_pipeline(pipeline.clone()) })
    }

    /// Whether the builds just before and after the patch at this index differ on `module`.
    pub fn is_changed_by(&mut self, patch: usize, pipeline: &Pipeline, module: &Module) -> Result<bool> {
        Ok(self.output(patch, pipeline, module)? != self.output(patch + 1, pipeline, module)?)
    }

    fn output(&mut self, depth: usize, pipeline: &Pipeline, module: &Module) -> Result<Output> {
        let (compiler, text) = (self.compiler(depth, pipeline)?, module.to_string());
        Ok(printed(compiler.run(&text, compiler.limits(&text))?))
    }
}

impl Depths for Reproducer<'_, '_> {
    type Output = Output;

    fn output(&mut self, depth: usize) -> Result<Output> {
        self.builds.output(depth, &self.pipeline, &self.module)
    }

    fn fails(&mut self, depth: usize) -> Result<Option<bool>> {
        let compiler = self.builds.compiler(depth, &self.pipeline)?;
        let is_wanted = |kind: VerdictKind| kind.to_string() == self.verdict.to_string();
        if let (Compiled::Failed(failure), true) = (compiler.compile(&self.module)?, self.verdict != Kind::Miscompile) {
            return Ok(is_wanted(failure.kind.into()).then_some(true));
        }
        let options = self.builds.job.oracle.options_for(&compiler);
        let outcomes = judge_module(&compiler, &self.module, self.oracle, &options)?;
        let kinds = || outcomes.iter().map(|(_, outcome)| outcome.kind());
        let hides = |kind: VerdictKind| match kind {
            VerdictKind::Miscompile => false,
            VerdictKind::Unsupported => self.verdict == Kind::Miscompile,
            kind => kind.is_finding() || kind == VerdictKind::Refused,
        };
        let fails = kinds().any(is_wanted);
        Ok((fails || !kinds().any(hides)).then_some(fails))
    }
}
