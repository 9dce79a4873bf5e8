//! Learns which generator profile and which pipeline lead to the changed lines.
//!
//! There are about a thousand pairs and time for a few hundred batches, so a pair that has not run yet is valued by
//! what its pipeline and its profile did in other pairs.

use crate::campaign::pipelines::profiles_for;
use crate::compiler::Pipeline;
use crate::patch::pipelines::Prior;
use lockstep_generators::{Feature, Profile};
use rand::Rng;
use rand::seq::IndexedRandom;
use std::collections::HashMap;
use strum::VariantArray;

/// Tests teach new pipelines. Past this many, each would get too few runs to judge it by.
const MAX_LEARNED: usize = 24;
/// The reward from which a pipeline counts as getting to the change.
pub const REACHES: f64 = 0.1;
const PROFILE_PRIOR: Prior = 1.0;
/// What a profile gains if no other generates a feature that the patch names.
const SOLE_SOURCE_BONUS: Prior = 3.0;
/// The factor on a pair whose profile is not one of those known to give its pass work.
const UNUSUAL_PAIR: f64 = 0.4;

#[derive(Debug, Default)]
pub struct Arms {
    pipelines: Vec<(Pipeline, Record)>,
    learned: usize,
    profiles: HashMap<Profile, Record>,
    pairs: HashMap<(usize, Profile), Record>,
    /// How often each pair with a stress profile was chosen, and all of them together.
    stressed: HashMap<(usize, Profile), u32>,
    stress_turns: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Record {
    prior: Prior,
    runs: f64,
    total: f64,
    best: f64,
}

impl Record {
    fn add(&mut self, reward: f64) {
        *self = Self { runs: self.runs + 1.0, total: self.total + reward, best: self.best.max(reward), ..*self };
    }

    /// One good run shows what is possible, however many others were not.
    fn value(&self) -> f64 {
        self.best.max(self.prior / (1.0 + self.runs / 2.0))
    }
}

impl Arms {
    pub fn new(priors: Vec<(Pipeline, Prior)>) -> Self {
        let pipelines = priors.into_iter().map(|(pipeline, prior)| (pipeline, Record { prior, ..Record::default() }));
        Self { pipelines: pipelines.collect(), ..Self::default() }
    }

    /// Starts with the profiles that are most apt to generate these features.
    pub fn seeking(mut self, features: &[Feature]) -> Self {
        for &profile in Profile::VARIANTS {
            let share = features.iter().map(|&feature| profile.share_of(feature)).fold(0.0, f32::max);
            let prior = PROFILE_PRIOR + SOLE_SOURCE_BONUS * f64::from(share);
            self.profiles.insert(profile, Record { prior, ..Record::default() });
        }
        self
    }

    /// None if no pipeline suits any of the profiles.
    pub fn choose(&self, profiles: &[Profile], rng: &mut impl Rng) -> Option<(Pipeline, Profile)> {
        let pairs = (0..self.pipelines.len()).flat_map(|index| profiles.iter().map(move |&profile| (index, profile)));
        let pairs: Vec<_> = pairs.filter(|&(index, profile)| suits(&self.pipelines[index].0, profile)).collect();
        let usual: Vec<_> = self.pipelines.iter().map(|(pipeline, _)| profiles_for(pipeline)).collect();
        let weight = |pair: &(usize, Profile)| {
            let profile = self.profiles.get(&pair.1).map_or(PROFILE_PRIOR, Record::value).max(0.1);
            let profile = match &usual[pair.0] {
                // It may have done badly only because its other pipelines lacked an option.
                usual if usual.contains(&pair.1) => profile.max(PROFILE_PRIOR),
                usual if usual.is_empty() || pair.1 == Profile::Default => profile,
                _ => profile * UNUSUAL_PAIR,
            };
            let own = self.pairs.get(pair).copied().unwrap_or_default();
            ((own.total + self.pipelines[pair.0].1.value() * profile) / (own.runs + 1.0)).powi(2)
        };
        let &(index, profile) = pairs.choose_weighted(rng, weight).ok()?;
        Some((self.pipelines[index].0.clone(), profile))
    }

    /// The stress profiles take turns, as coverage does not lead to what they look for. Their runs are dear and much
    /// alike, so each goes down the pipelines from the best, and seldom repeats one.
    pub fn choose_stress(&mut self) -> Option<(Pipeline, Profile)> {
        let profile = Profile::STRESS[self.stress_turns % Profile::STRESS.len()];
        self.stress_turns += 1;
        let promise = |index: usize| {
            let record = &self.pipelines[index].1;
            (record.best + 0.1 * record.value()) / f64::from(1 + 3 * self.stressed.get(&(index, profile)).unwrap_or(&0))
        };
        let index = (0..self.pipelines.len()).max_by(|&a, &b| promise(a).total_cmp(&promise(b)))?;
        *self.stressed.entry((index, profile)).or_default() += 1;
        Some((self.pipelines[index].0.clone(), profile))
    }

    /// A pipeline for a module that has none of its own.
    pub fn choose_pipeline(&self, rng: &mut impl Rng) -> Option<Pipeline> {
        let (pipeline, _) = self.pipelines.choose_weighted(rng, |(_, record)| record.value().powi(3)).ok()?;
        Some(pipeline.clone())
    }

    pub fn reward_pair(&mut self, pipeline: &Pipeline, profile: Profile, reward: f64) {
        if let Some(index) = self.position(pipeline) {
            self.pipelines[index].1.add(reward);
            // A pipeline that never gets to the change says nothing about the profile.
            if self.pipelines[index].1.best >= REACHES {
                self.profiles
                    .entry(profile)
                    .or_insert(Record { prior: PROFILE_PRIOR, ..Record::default() })
                    .add(reward);
            }
            self.pairs.entry((index, profile)).or_default().add(reward);
        }
    }

    /// Records that a test came this close to the changed lines with `pipeline`, which may be a new one.
    pub fn learn(&mut self, pipeline: &Pipeline, reward: f64) {
        // Flags mostly set up one test's situation, unless they name the passes.
        let bare = Pipeline::new(&pipeline.passes);
        let pipeline = if pipeline.passes.is_empty() || pipeline.is_back_end() { pipeline } else { &bare };
        match self.position(pipeline) {
            Some(index) => self.pipelines[index].1.best = self.pipelines[index].1.best.max(reward),
            None if self.learned < MAX_LEARNED => {
                self.learned += 1;
                self.pipelines.push((pipeline.clone(), Record { best: reward, ..Record::default() }));
            }
            None => {}
        }
    }

    fn position(&self, pipeline: &Pipeline) -> Option<usize> {
        self.pipelines.iter().position(|(known, _)| known == pipeline)
    }
}

/// The SPIR-V back end refuses whole batches of anything but its own profile.
fn suits(pipeline: &Pipeline, profile: Profile) -> bool {
    let is_spirv = pipeline.is_back_end() && pipeline.flags.iter().any(|flag| flag.contains("spirv"));
    !is_spirv || profile == Profile::Spirv
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    #[test]
    fn starts_with_the_profile_that_has_a_named_feature() {
        let calls = |features: &[Feature]| {
            let arms = Arms::new(vec![(Pipeline::new("p"), 1.0)]).seeking(features);
            let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
            (0..200).filter(|_| arms.choose(Profile::MIXED, &mut rng).unwrap().1 == Profile::Calls).count()
        };
        assert!(calls(&[Feature::Byval]) > 3 * calls(&[]));
    }

    #[test]
    fn finds_the_one_pair_that_pays_despite_its_prior() {
        let priors = (0..20).map(|index| (Pipeline::new(format!("p{index}")), if index == 7 { 0.3 } else { 0.7 }));
        let (mut arms, mut rng) = (Arms::new(priors.collect()), rand_pcg::Pcg64::seed_from_u64(1));
        let mut late_hits = 0;
        for round in 0..400 {
            let (pipeline, profile) = arms.choose(Profile::MIXED, &mut rng).unwrap();
            let reward = match (pipeline.passes.as_str(), profile) {
                ("p7", Profile::Loop) => 1.0,
                ("p7", _) => 0.2,
                _ => 0.0,
            };
            arms.reward_pair(&pipeline, profile, reward);
            late_hits += usize::from(round >= 300 && reward == 1.0);
        }
        // Blind choice would hit it less than once.
        assert!(late_hits > 30, "{late_hits}");
    }
}
