//! Runs the passes that usually come next on output that a patch changed and got right.
//!
//! A patch to one pass can hand the later ones code that they have never seen. That is how it exposes their bugs.

use super::Worker;
use super::examine::{Input, Source};
use crate::compiler::Pipeline;
use anyhow::Result;
use lockstep_ir::Name;
use std::time::{Duration, Instant};

/// What LLVM's own pipelines run after most passes. `opt` takes it after passes of any level but loops.
const CLEAN_UP: &str = "function(early-cse,simplifycfg,instcombine)";
/// The most of the search's time that this gets.
const SHARE: f64 = 0.1;
/// Mutants stop at this share, which keeps the rest for functions that are new.
const MUTANT_SHARE: f64 = 0.05;
/// Many batches with a few functions each reach more kinds of code than a few whole ones.
const MOST_GENERATED: usize = 6;
const MOST_MUTANTS: usize = 3;

impl Worker<'_> {
    /// Judges those of the functions on which the builds still differ after the clean-up.
    pub(super) fn follow_up(&mut self, input: &Input, names: &[Name]) -> Result<()> {
        let spent = self.search.state().following_up;
        let names = &names[..names.len().min(allowance(input.source, spent, self.search.worked()))];
        let is_wanted = !names.is_empty() && self.is_worth_following(input.pipeline);
        let Some(pipeline) = with_clean_up(input.pipeline).filter(|_| is_wanted) else { return Ok(()) };
        let (started, module) = (Instant::now(), input.module.extract(names));
        let trial = self.runner.trial(&pipeline, &module.to_string())?;
        if trial.differs() {
            let outputs = trial.outputs();
            // Where a build failed, any of them may be the cause.
            let may_differ = |name: &&Name| outputs.as_ref().is_none_or(|outputs| outputs.differ_on(name));
            let differing = module.extract(names.iter().filter(may_differ));
            self.judge(&Input { pipeline: &pipeline, ..*input }, differing)?;
        }
        self.search.state().following_up += started.elapsed();
        Ok(())
    }

    /// After a pass that the patches break, later ones mostly fail on the same wrong step.
    fn is_worth_following(&self, pipeline: &Pipeline) -> bool {
        !self.search.is_over()
            && !self.search.pipeline_is_fixed
            && !self.search.state().ration.has_seen_broken(pipeline)
    }
}

/// How many functions of one batch to follow, once this has had `spent` of the time `worked`.
fn allowance(source: Source, spent: Duration, worked: Duration) -> usize {
    let (share, most) = match source {
        Source::OwnTest | Source::TreeTest => (SHARE, usize::MAX),
        Source::Generator => (SHARE, MOST_GENERATED),
        Source::Mutator => (MUTANT_SHARE, MOST_MUTANTS),
    };
    if spent < worked.mul_f64(share) { most } else { 0 }
}

/// None where nothing can follow the pipeline, or it has later passes of its own.
fn with_clean_up(pipeline: &Pipeline) -> Option<Pipeline> {
    let is_complete = pipeline.is_back_end() || pipeline.passes.is_empty() || pipeline.passes.contains("default<");
    (!is_complete).then(|| Pipeline { passes: format!("{},{CLEAN_UP}", pipeline.passes), ..pipeline.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::Compiler;
    use crate::toolchain::Toolchain;

    #[test]
    fn opt_takes_the_clean_up_after_passes_of_each_level() {
        for passes in ["globalopt", "inline", "loop-unroll -unroll-count=2", "loop-mssa(licm)"] {
            let longer = with_clean_up(&passes.parse().unwrap()).unwrap();
            assert_eq!(longer.flags.len(), passes.matches(' ').count());
            for version in ["16", "22"] {
                let compiler = Compiler::new(Toolchain::find(version).unwrap(), longer.clone());
                assert_eq!(compiler.refusal_of_nothing().unwrap(), None, "{longer}");
            }
        }
    }

    #[test]
    fn mutants_leave_time_for_new_functions() {
        let after = |seconds| {
            [Source::TreeTest, Source::Generator, Source::Mutator]
                .map(|source| allowance(source, Duration::from_secs(seconds), Duration::from_secs(100)) > 0)
        };
        assert_eq!(after(1), [true, true, true]);
        assert_eq!(after(8), [true, true, false]);
        assert_eq!(after(11), [false, false, false]);
    }

    #[test]
    fn whole_pipelines_and_back_ends_get_none() {
        for passes in ["default<O2>", "-O2", "llc -O0"] {
            assert_eq!(with_clean_up(&passes.parse().unwrap()), None);
        }
    }
}
