//! One module through the stock and the patched build, with what it reached in each.

use super::outputs::Outputs;
use crate::compiler::{Compiler, Pipeline, printed};
use crate::outcome::FailureKind;
use crate::patch::coverage::{COUNTERS_VARIABLE, Probes, Reach};
use crate::patch::stack::Side;
use crate::process::Limits;
use anyhow::Result;
use std::fs;
use std::path::PathBuf;

/// The stock and the patched build. Each pair in this module is in that order.
pub struct Builds {
    /// Their pipelines are replaced for each run.
    pub compilers: [Compiler; 2],
    pub opt_probes: [Probes; 2],
    pub llc_probes: [Probes; 2],
    pub has_llc: bool,
    /// For each patch, its changed lines that are code, as sorted indices into the stack's.
    pub code_lines: Vec<Vec<usize>>,
}

/// One goal of one program on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GoalId {
    pub back_end: bool,
    pub side: Side,
    pub index: usize,
}

#[derive(Debug)]
pub struct Run {
    pub output: Result<Vec<u8>, FailureKind>,
    pub reach: Reach,
}

#[derive(Debug)]
pub struct Trial {
    pub back_end: bool,
    /// Left out when the patched side called no changed function, so that stock would do just the same.
    pub stock: Option<Run>,
    pub patched: Run,
}

/// Runs the builds for one thread.
pub struct Runner<'a> {
    pub builds: &'a Builds,
    pub counters_file: PathBuf,
}

impl Builds {
    pub fn probes(&self, back_end: bool, side: Side) -> &Probes {
        &(if back_end { &self.llc_probes } else { &self.opt_probes })[side as usize]
    }
}

impl Runner<'_> {
    pub fn run(&self, side: Side, pipeline: &Pipeline, text: &str) -> Result<Run> {
        let mut compiler = self.builds.compilers[side as usize].with_pipeline(pipeline.clone());
        compiler.env.push((COUNTERS_VARIABLE.into(), self.counters_file.display().to_string()));
        fs::write(&self.counters_file, [])?;
        // A slow pass on a huge function must not take the whole search. If only one side runs out, the campaign tries
        // again with the full limit.
        let limits = compiler.limits(text);
        let finished = compiler.run(text, Limits { time: limits.time.min(compiler.timeout), ..limits })?;
        let reach = self.builds.probes(pipeline.is_back_end(), side).reach(&fs::read(&self.counters_file)?);
        Ok(Run { output: printed(finished), reach })
    }

    pub fn trial(&self, pipeline: &Pipeline, text: &str) -> Result<Trial> {
        let back_end = pipeline.is_back_end();
        let patched = self.run(Side::Patched, pipeline, text)?;
        let may_differ = patched.reach.entered
            || patched.output.is_err()
            || self.builds.probes(back_end, Side::Patched).has_blind_spot;
        let stock = may_differ.then(|| self.run(Side::Stock, pipeline, text)).transpose()?;
        Ok(Trial { back_end, stock, patched })
    }
}

impl Trial {
    pub fn runs(&self) -> impl Iterator<Item = (Side, &Run)> {
        self.stock.iter().map(|run| (Side::Stock, run)).chain([(Side::Patched, &self.patched)])
    }

    pub fn goals(&self) -> impl Iterator<Item = GoalId> {
        let back_end = self.back_end;
        self.runs()
            .flat_map(move |(side, run)| run.reach.goals.iter().map(move |&index| GoalId { back_end, side, index }))
    }

    pub fn differs(&self) -> bool {
        self.stock.as_ref().is_some_and(|stock| stock.output != self.patched.output)
    }

    /// Whether both builds gave up on the module, which hides what they make of its other functions.
    pub fn fails_alike(&self) -> bool {
        let is_by_a_function = match self.patched.output {
            Err(FailureKind::Crash | FailureKind::Hang) => true,
            // Otherwise it is the pipeline or the text that they refuse.
            Err(FailureKind::Refused) => self.patched.reach.entered,
            _ => false,
        };
        is_by_a_function && !self.differs()
    }

    pub fn ran_changed_lines(&self) -> bool {
        self.runs().any(|(_, run)| !run.reach.lines.is_empty())
    }

    /// The share of these sorted changed lines that ran.
    pub fn share_of(&self, lines: &[usize]) -> f64 {
        let run = self.runs().flat_map(|(_, run)| &run.reach.lines).filter(|&line| lines.binary_search(line).is_ok());
        run.count() as f64 / lines.len().max(1) as f64
    }

    /// What both builds of `opt` printed, if both succeeded.
    pub fn outputs(&self) -> Option<Outputs<'_>> {
        let [stock, patched] =
            [self.stock.as_ref()?, &self.patched].map(|run| str::from_utf8(run.output.as_ref().ok()?).ok());
        (!self.back_end).then_some([stock?, patched?]).map(Outputs::new)
    }
}
