//! What the search has learned about one patch.
//!
//! Each patch of a stack learns for itself and gets its own share of the time. Otherwise the one that changes most
//! output would get all of it.

use super::arms::Arms;
use super::state::Activity;
use crate::compiler::Pipeline;
use crate::patch::pipelines::Prior;
use lockstep_generators::{Bias, Feature, Features};
use std::collections::BTreeMap;

/// How much likelier a feature becomes if every generated seed has it.
const STRONGEST_BIAS: f32 = 4.0;

pub struct Focus {
    pub arms: Arms,
    /// The seconds that each activity has had on this patch's behalf.
    pub spent: BTreeMap<Activity, f64>,
    named_features: Vec<Feature>,
    seed_features: BTreeMap<Feature, f32>,
    generated_seeds: f32,
}

impl Focus {
    pub fn new(pipelines: Vec<(Pipeline, Prior)>, named_features: Vec<Feature>) -> Self {
        let (spent, seed_features) = Default::default();
        Self {
            arms: Arms::new(pipelines).seeking(&named_features),
            spent,
            named_features,
            seed_features,
            generated_seeds: 0.0,
        }
    }

    /// Records the features of a generated function that became a seed.
    pub fn favour(&mut self, features: Features) {
        self.generated_seeds += 1.0;
        features.iter().for_each(|feature| *self.seed_features.entry(feature).or_default() += 1.0);
    }

    /// Favours the features of the seeds so far, and those that the patch names.
    pub fn bias(&self) -> Bias {
        let mut bias = Bias::default();
        for (&feature, count) in &self.seed_features {
            bias.set(feature, 1.0 + (STRONGEST_BIAS - 1.0) * count / (self.generated_seeds + 1.0));
        }
        self.named_features.iter().for_each(|&feature| bias.set(feature, STRONGEST_BIAS));
        bias
    }
}
