//! Runs the passes that usually come next on output that a patch changed and got right.
//!
//! A patch to one pass can hand the later ones code that they have never seen. That is how it exposes their bugs.

use super::Worker;
use super::examine::Input;
use crate::compiler::Pipeline;
use anyhow::Result;
use lockstep_ir::Name;
use std::time::Instant;

/// What LLVM's own pipelines run after most passes. `opt` takes it after passes of any level but loops.
const CLEAN_UP: &str = "function(early-cse,simplifycfg,instcombine)";
/// The most of the search's time that this gets.
const SHARE: f64 = 0.1;

impl Worker<'_> {
    /// Judges those of the functions on which the builds still differ after the clean-up.
    pub(super) fn follow_up(&mut self, input: &Input, names: &[Name]) -> Result<()> {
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
        let state = self.search.state();
        let has_time = !self.search.is_over() && state.following_up < self.search.worked().mul_f64(SHARE);
        has_time && !self.search.pipeline_is_fixed && !state.ration.has_seen_broken(pipeline)
    }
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
    fn whole_pipelines_and_back_ends_get_none() {
        for passes in ["default<O2>", "-O2", "llc -O0"] {
            assert_eq!(with_clean_up(&passes.parse().unwrap()), None);
        }
    }
}
