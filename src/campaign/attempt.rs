//! A batch and its functions, as one of a campaign's compilers leaves them.

use super::protocol::Request;
use crate::check::{self, Part};
use crate::compiler::{Compiled, Compiler};
use crate::outcome::{Outcome, VerdictKind};
use crate::triage::Hit;
use anyhow::Result;
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Effort, Options, Oracle, Verdict};
use lockstep_passes::RuleCounts;
use std::collections::HashMap;
use std::time::Duration;

/// How many hangs are narrowed to their function in one batch.
const MAX_HANGS: usize = 2;

/// What one compiler made of the batch.
pub struct Side<'a> {
    compiler: &'a Compiler,
    options: Options,
    parts: Vec<Part<'a>>,
    part_of: HashMap<Name, usize>,
}

/// What one compiler made of one function.
pub struct Attempt<'a> {
    side: &'a Side<'a>,
    pub part: &'a Part<'a>,
    pub name: Option<&'a Name>,
    pub outcome: Outcome,
}

impl<'a> Side<'a> {
    pub fn compile(compiler: &'a Compiler, module: &'a Module, names: &[Name], request: &Request) -> Result<Self> {
        let parts = check::compile_apart(compiler, module, names, MAX_HANGS)?;
        let indexed = parts.iter().enumerate();
        let part_of = indexed.flat_map(|(index, part)| part.functions.iter().map(move |name| (name.clone(), index)));
        let mut options = request.oracle.options_for(compiler);
        // Only the campaign's own proofs get the short budget. Tests and triage must not depend on the machine's load.
        options.timeout = options.timeout.max(Options::default().timeout);
        Ok(Self { compiler, options, part_of: part_of.collect(), parts })
    }

    pub fn part(&self, name: Option<&Name>) -> Option<&Part<'a>> {
        self.parts.get(name.map_or(Some(0), |name| self.part_of.get(name).copied())?)
    }

    pub fn rules(&self) -> RuleCounts {
        let mut all = RuleCounts::default();
        for part in &self.parts {
            if let Compiled::Module(_, rules) = &part.compiled {
                all.merge(rules);
            }
        }
        all
    }
}

impl<'a> Attempt<'a> {
    pub fn test(side: &'a Side<'a>, part: &'a Part<'a>, name: Option<&'a Name>, oracle: &mut Oracle) -> Option<Self> {
        let outcome = match name {
            Some(name) => part.judge(name, oracle, &Options { effort: Effort::Test, ..side.options.clone() })?,
            None => part.failure().cloned().map_or(Outcome::Judged(Verdict::Unchanged), Outcome::Failed),
        };
        Some(Self { side, part, name, outcome })
    }

    pub fn prove(&mut self, timeout: Duration, oracle: &mut Oracle) {
        let options = Options { timeout, effort: Effort::Prove, ..self.side.options.clone() };
        let outcome = self.name.and_then(|name| self.part.judge(name, oracle, &options));
        if let Some(outcome) = outcome.filter(|outcome| outcome.kind() != VerdictKind::Unsupported) {
            self.outcome = outcome;
        }
    }

    /// Whether this is a finding, given what the other toolchain did.
    pub fn fails_beside(&self, other: &Self) -> bool {
        let kind = self.outcome.kind();
        kind.is_finding() || (kind == VerdictKind::Refused && other.part.failure().is_none())
    }

    pub fn hit(&self, control: Option<&Self>) -> Hit<'a> {
        Hit {
            compiler: self.side.compiler,
            module: &self.part.source,
            function: self.name,
            options: &self.side.options,
            failure: self.part.failure(),
            control: control.map(|control| control.side.compiler),
        }
    }
}
