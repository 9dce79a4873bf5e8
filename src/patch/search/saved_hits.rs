//! Keeps some hits of each finding, since in a stack they may be the doing of different patches.

use crate::compiler::Pipeline;
use lockstep_ir::{Module, Name};

/// Different patches mostly show in different pipelines, so no one pipeline fills a finding's places.
const PER_PIPELINE: usize = 24;
const PER_FINDING: usize = 72;

pub struct SavedHit {
    /// The id of the finding that it was counted towards.
    pub finding: String,
    pub pipeline: Pipeline,
    pub module: Module,
    pub function: Name,
}

/// Adds the hit to `saved` if its finding has room for it.
pub fn save(saved: &mut Vec<SavedHit>, finding: &str, pipeline: &Pipeline, module: &Module, function: &Name) {
    let of_finding = || saved.iter().filter(|hit| hit.finding == finding);
    let of_pipeline = of_finding().filter(|hit| hit.pipeline == *pipeline).count();
    if of_pipeline == 0 || of_pipeline < PER_PIPELINE && of_finding().count() < PER_FINDING {
        let (pipeline, module) = (pipeline.clone(), module.extract([function]));
        saved.push(SavedHit { finding: finding.into(), pipeline, module, function: function.clone() });
    }
}
