//! The functions worth mutating: those on which the two builds differ, and a few for each goal near a changed line.

use super::trial::{Builds, GoalId};
use crate::compiler::Pipeline;
use lockstep_ir::Module;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many seeds a goal on a changed line keeps. Goals further away keep fewer.
const SEEDS_PER_GOAL: f64 = 12.0;
const CLOSE: f64 = 0.5;
const SEEDS_PER_FAMILY: usize = 12;
/// How often a batch gives a seed to a goal that has enough, so that the seeds go on changing.
const RENEWAL: f64 = 0.15;

/// One function, and the pipeline in which it matters.
#[derive(Debug)]
pub struct Seed {
    pub module: Module,
    pub pipeline: Pipeline,
    /// The test or the profile that it descends from.
    pub family: String,
}

#[derive(Debug, Default)]
pub struct Seeds {
    goals: BTreeMap<GoalId, GoalRecord>,
    /// By family, so that one prolific family does not crowd out the others.
    differing: BTreeMap<String, Vec<Arc<Seed>>>,
}

#[derive(Debug)]
struct GoalRecord {
    patch: usize,
    closeness: f64,
    /// The batches that reached it.
    hits: f64,
    /// The searches for a seed, which fail when it takes several functions to get there.
    searches: usize,
    seeds: Vec<Arc<Seed>>,
}

impl GoalRecord {
    /// A goal that few batches reach lies at the edge of what the search can do.
    fn weight(&self) -> f64 {
        self.closeness.powi(2) / self.hits.sqrt()
    }

    /// When time is short, only a close goal with no seed at all is worth a search.
    fn lacks_seeds(&self, has_time: bool) -> bool {
        let wanted = if has_time { self.capacity() } else { usize::from(self.closeness >= CLOSE) };
        self.seeds.len().max(self.searches / 2) < wanted
    }

    fn capacity(&self) -> usize {
        (SEEDS_PER_GOAL * self.closeness.powi(2)).ceil() as usize
    }
}

impl Seeds {
    pub fn is_empty(&self) -> bool {
        self.differing.is_empty() && self.goals.values().all(|goal| goal.seeds.is_empty())
    }

    /// Counts a batch's goals. Returns for each patch, from 0 to 1, how close and how rare the best of them is.
    pub fn count(&mut self, reached: impl Iterator<Item = GoalId>, builds: &Builds) -> Vec<f64> {
        let mut best = vec![0.0; builds.code_lines.len()];
        for id in reached {
            let goal = &builds.probes(id.back_end, id.side).goals[id.index];
            let new =
                GoalRecord { patch: goal.patch, closeness: goal.closeness, hits: 0.0, searches: 0, seeds: Vec::new() };
            let record = self.goals.entry(id).or_insert(new);
            record.hits += 1.0;
            best[goal.patch] = record.weight().max(best[goal.patch]);
        }
        best
    }

    pub fn lacks_any(&self, mut reached: impl Iterator<Item = GoalId>, has_time: bool) -> bool {
        reached.any(|id| self.goals.get(&id).is_some_and(|goal| goal.lacks_seeds(has_time)))
    }

    /// The goal, among those that a batch reached, for which finding the function is most worth the runs.
    pub fn wanted(
        &mut self,
        reached: impl Iterator<Item = GoalId>,
        has_time: bool,
        rng: &mut impl Rng,
    ) -> Option<GoalId> {
        let reached: Vec<(GoalId, &GoalRecord)> = reached.filter_map(|id| Some((id, self.goals.get(&id)?))).collect();
        let need = |goal: &GoalRecord| goal.weight() / (1 + goal.seeds.len()) as f64;
        let lacking = reached.iter().filter(|(_, goal)| goal.lacks_seeds(has_time));
        let id = match lacking.max_by(|a, b| need(a.1).total_cmp(&need(b.1))) {
            Some((id, _)) => *id,
            None if has_time && rng.random_bool(RENEWAL) => {
                reached.choose_weighted(rng, |(_, goal)| goal.weight()).ok()?.0
            }
            None => return None,
        };
        self.goals.get_mut(&id)?.searches += 1;
        Some(id)
    }

    /// Keeps `seed` for the goal that it was found for, and for any other that it reaches and that has room.
    pub fn keep_reaching(
        &mut self,
        seed: Seed,
        sought: GoalId,
        reached: impl Iterator<Item = GoalId>,
        rng: &mut impl Rng,
    ) {
        let seed = Arc::new(seed);
        for id in reached {
            if let Some(goal) =
                self.goals.get_mut(&id).filter(|goal| id == sought || goal.seeds.len() < goal.capacity())
            {
                let capacity = goal.capacity();
                keep(&mut goal.seeds, capacity, seed.clone(), rng);
            }
        }
    }

    pub fn keep_differing(&mut self, seed: Seed, rng: &mut impl Rng) {
        keep(self.differing.entry(seed.family.clone()).or_default(), SEEDS_PER_FAMILY, Arc::new(seed), rng);
    }

    pub fn differing(&self) -> Vec<Arc<Seed>> {
        self.differing.values().flatten().cloned().collect()
    }

    /// A seed for one of the patch's goals, or one on which the builds differ.
    pub fn choose(&self, patch: usize, rng: &mut impl Rng) -> Option<Arc<Seed>> {
        let goals: Vec<_> = self.goals.values().filter(|goal| goal.patch == patch && !goal.seeds.is_empty()).collect();
        let for_goal = goals.choose_weighted(rng, |goal| goal.weight()).ok();
        let pools = [for_goal.map(|goal| &goal.seeds), self.differing.values().choose(rng)];
        pools.into_iter().flatten().choose(rng)?.choose(rng).cloned()
    }
}

/// The number of instructions.
pub fn size(module: &Module) -> usize {
    module.functions.values().map(|function| function.instructions().count()).sum()
}

fn keep(pool: &mut Vec<Arc<Seed>>, capacity: usize, seed: Arc<Seed>, rng: &mut impl Rng) {
    if pool.len() >= capacity {
        // Mutants grow. Dropping the larger of two keeps the seeds small, where each edit is likelier to matter.
        let dropped = (0..pool.len()).sample(rng, 2).into_iter().max_by_key(|&index| size(&pool[index].module));
        pool.swap_remove(dropped.unwrap_or(0));
    }
    pool.push(seed);
}
