//! Whether a loop bound and a lane count are enough for a proof under them to mean something.

use super::Trial;
use super::lowering::Lowering;
use crate::machine::{Choices, Settings};
use crate::prover::{Claim, Outcome, Premises};
use crate::term::{FALSE, Term};
use crate::{Effort, Side};
use lockstep_ir::BlockId;
use lockstep_ir::analysis::Cfg;
use rustc_hash::FxHashSet;

/// The share of the remaining time that one question about bounds may take.
const QUESTION_SHARE: f32 = 0.25;

impl<'a> Trial<'_, 'a> {
    /// Whether the condition can hold under the premises; none if that is not known.
    pub(super) fn is_possible(&mut self, premises: &Premises, condition: Term) -> Option<bool> {
        let g = self.g;
        if condition == FALSE {
            return Some(false);
        } else if self.samples.ever_holds(g, g.all(premises.conjuncts().iter().copied().chain([condition]))) {
            return Some(true);
        } else if self.scene.options.effort == Effort::Test {
            return None;
        }
        let claim = Claim {
            goal: g.not(condition),
            premises: &[premises],
            is_shared: &|_| false,
            pickable: &FxHashSet::default(),
            twin: &|_| None,
        };
        match self.prover.prove(g, &claim, &self.samples.worlds[0], self.budget.share(QUESTION_SHARE)) {
            Outcome::Holds { .. } => Some(false),
            Outcome::Fails(world) => {
                self.samples.learn(world);
                Some(true)
            }
            Outcome::Unknown => None,
        }
    }

    /// Whether `swept` completes every run that `plain` does. A merge can keep a loop's exit test from folding, and the
    /// loop then ends at the bound.
    pub(super) fn runs_as_far(&mut self, swept: &Lowering, plain: &Lowering) -> bool {
        let is_cut_short = self.g.and_not(swept.exceeded(), plain.exceeded());
        (&swept.source.cut_loops, &swept.target.cut_loops) == (&plain.source.cut_loops, &plain.target.cut_loops)
            || self.is_possible(&Premises::of(self.g, swept.defined()), is_cut_short) == Some(false)
    }

    /// The lanes that this lowering shows to be needed.
    pub(super) fn lanes_needed(&mut self, lowering: &Lowering) -> u32 {
        let (lanes, runs) = (lowering.stage.settings.lanes, [&lowering.source, &lowering.target]);
        let assumptions = Premises::of(self.g, lowering.stage.assumptions.iter().copied());
        let mut reads = runs.iter().flat_map(|run| run.reads_present_lane.values());
        let reads_only_absent_lanes = reads.any(|&is_present| self.is_possible(&assumptions, is_present) != Some(true));
        let needed = runs
            .iter()
            .map(|run| run.lanes_needed)
            .chain([lanes + u32::from(reads_only_absent_lanes)])
            .max()
            .unwrap_or(lanes);
        needed.next_power_of_two().min(runs[0].widest_wave.min(runs[1].widest_wave)).max(lanes)
    }

    /// Whether every block that can run at all, on either side, lies on a path that both sides complete.
    pub(super) fn covers_all_blocks(&mut self, lowering: &Lowering<'a>) -> bool {
        let completes = Premises::of(self.g, [lowering.completes()]);
        let mut seen_dead = std::mem::take(&mut self.dead_blocks);
        let mut overview = None;
        let mut is_covered = true;
        'sides: for (side, run) in [(Side::Source, &lowering.source), (Side::Target, &lowering.target)] {
            for function in &self.scene.program(side).reach.functions {
                for &block in Cfg::new(function).reverse_post_order() {
                    let key = (function.name.as_str(), block);
                    let reached = run.reached.get(&key).copied().unwrap_or(FALSE);
                    if seen_dead.contains(&(side, key)) || self.is_possible(&completes, reached) == Some(true) {
                        continue;
                    } else if self.is_dead(&mut overview, lowering.stage.settings, side, key) {
                        seen_dead.insert((side, key));
                    } else {
                        is_covered = false;
                        break 'sides;
                    }
                }
            }
        }
        self.dead_blocks = seen_dead;
        is_covered
    }

    /// Whether no defined run reaches the block, however long.
    fn is_dead(
        &mut self,
        overview: &mut Option<Lowering<'a>>,
        settings: Settings,
        side: Side,
        block: (&'a str, BlockId),
    ) -> bool {
        if overview.is_none() && self.scene.options.effort == Effort::Prove {
            *overview = Lowering::new(
                self.g,
                self.scene,
                Settings { abstracts_loops: true, ..settings },
                Choices::default(),
                None,
            )
            .ok();
        }
        let Some(overview) = overview else { return false };
        let run = if side == Side::Source { &overview.source } else { &overview.target };
        // If the target is UB where the source is defined, the proof fails in any case.
        let defined = Premises::of(self.g, overview.defined().chain([self.g.not(run.is_undefined(self.g))]));
        self.is_possible(&defined, run.reached.get(&block).copied().unwrap_or(FALSE)) == Some(false)
    }
}
