//! Gives calls without effects the same identity whenever they are given the same things.

use super::limits::Limits;
use crate::Side;
use crate::machine::memory::{Observer, Sight};
use crate::machine::{Input, Machine, NO_BLOCK, Observation};
use crate::term::{FALSE, TRUE, Term};
use lockstep_ir::Access;

pub struct Query {
    side: Side,
    lane: usize,
    guard: Term,
    call: Observation,
    epoch: Term,
    identity: Term,
}

impl Machine<'_, '_> {
    pub(super) fn identify_query(&mut self, call: Observation, truth: &Limits) -> Term {
        let g = self.g;
        let history = self.thread().history;
        let reads = truth.memory.any().contains(Access::READ);
        let epoch = match (reads, self.is_replay()) {
            (false, _) => g.zero(64),
            (true, false) => history.epoch,
            (true, true) => {
                let half = |access: Access| if access.contains(Access::READ) { 0xffff_ffff } else { 0 };
                g.and(history.epoch, g.int(64, half(truth.hidden()) << 32 | half(truth.memory.other)))
            }
        };
        if self.side == Side::Source {
            // A target may pass anything in place of poison, and no one function of the arguments need explain both.
            self.doubt_if(
                g.any(call.inputs.iter().map(|input| input.scalar.poison)),
                "poison passed to a function without effects",
            );
        }
        if self.side == Side::Target && truth.memory.arguments.contains(Access::WRITE) {
            let on_stack = |input: &Input| self.stage.memory.is_stack(input.scalar.block);
            let is_redirected = self
                .stage
                .queries
                .iter()
                .filter(|old| old.side == Side::Source && old.call.matches_in_form(&call))
                .any(|old| old.call.inputs.iter().zip(&call.inputs).any(|(old, new)| on_stack(old) && !on_stack(new)));
            self.doubt_if(g.bool(is_redirected), "a call that writes its result in place of a temporary");
        }
        let mut identity = self.own_identity(&call, reads);
        let query = Query { side: self.side, lane: self.lane, guard: self.guard(), call, epoch, identity };
        let is_candidate = |earlier: &&Query| earlier.lane == query.lane && earlier.call.matches_in_form(&query.call);
        // The last to apply wins: an equal call before one that is merely refined, and the earliest of either.
        for must_be_equal in [false, true] {
            for earlier in self.stage.queries.iter().rev().filter(is_candidate) {
                let may_be_refined = earlier.side != query.side
                    && !self.is_replay()
                    && earlier.call.inputs.iter().any(|input| input.scalar.poison != FALSE);
                if if must_be_equal { reads } else { may_be_refined } {
                    identity = g.ite(self.repeats(&query, earlier, must_be_equal, reads), earlier.identity, identity);
                }
            }
        }
        self.stage.queries.push(Query { identity, ..query });
        self.thread().history.queries = g.add_int(history.queries, reads.into());
        identity
    }

    /// A function of the arguments. If the callee reads memory, it is also one that no other call has.
    fn own_identity(&mut self, call: &Observation, reads: bool) -> Term {
        let g = self.g;
        let count = self.thread().history.queries;
        let occasion = [g.int(8, self.side as u64), g.int(8, self.lane as u64), count].into_iter().filter(|_| reads);
        let inputs = call.inputs.iter().flat_map(|input| {
            let scalar = input.scalar;
            let memory = &self.stage.memory;
            // No witness rests on a callee telling two pointers with one address apart.
            let known = |leaf| if self.is_replay() && !memory.is_stack(leaf) { NO_BLOCK } else { leaf };
            let block = (scalar.block != NO_BLOCK)
                .then(|| memory.public_name(memory.for_block(scalar.block, known), &call.view, self.side as usize));
            let visible = |term: Term| g.ite(scalar.poison, g.zero(g.width(term)), term);
            [scalar.poison, visible(scalar.bits)].into_iter().chain(block.map(visible))
        });
        self.digest(g.int(64, self.scene.number_of(&call.name) as u64), inputs.chain([call.group]).chain(occasion))
    }

    /// Where `later` is given what `earlier` was, or something that refines it.
    fn repeats(&self, later: &Query, earlier: &Query, must_be_equal: bool, reads: bool) -> Term {
        let (g, memory) = (self.g, &self.stage.memory);
        let views = [&earlier.call.view, &later.call.view];
        let pick = |refinement: crate::machine::Refinement| {
            if self.is_replay() { refinement.possible } else { refinement.certain }
        };
        let mut same = g.and(g.eq(earlier.call.group, later.call.group), g.eq(earlier.epoch, later.epoch));
        for (old, new) in earlier.call.inputs.iter().zip(&later.call.inputs) {
            let is_as_defined = if must_be_equal { g.eq(old.scalar.poison, new.scalar.poison) } else { TRUE };
            same = g.all([same, is_as_defined, pick(memory.refines(Some(old.kind), old.scalar, new.scalar, views))]);
        }
        if !self.is_replay() {
            same = g.and(same, memory.shows_same_objects(views));
        }
        if !reads || same == FALSE {
            return same;
        }
        let writes = |query: &Query| {
            &self.source.filter(|_| query.side == Side::Source).unwrap_or(&self.run).lanes[query.lane].writes[..]
        };
        let sights = [earlier, later].map(|query| Sight { view: &query.call.view, writes: writes(query) });
        for difference in memory.differences(sights[0], sights[1]) {
            let bytes = difference.source.iter().zip(&difference.target);
            let agree = bytes.map(|(&old, &new)| match old.has_undef(g) || new.has_undef(g) {
                true => g.bool(self.is_replay() || old == new),
                // Within one side, bytes that were poison and no longer are make another call.
                false if earlier.side == later.side && !self.is_replay() => {
                    g.and(g.eq(old.poison, new.poison), pick(memory.refines(None, old, new, views)))
                }
                false => pick(memory.refines(None, old, new, views)),
            });
            // One probe cannot show that all bytes agree.
            let agree = if difference.is_probe && !self.is_replay() { return FALSE } else { g.all(agree) };
            same = g.and(same, g.implies(difference.condition, agree));
        }
        let sees_as_much = earlier.call.view.observer == later.call.view.observer
            || earlier.call.view.observer != Observer::LimitedCallee;
        g.all([same, g.bool(sees_as_much), if earlier.guard == later.guard { TRUE } else { earlier.guard }])
    }
}

impl Observation {
    pub fn is_indirect(&self) -> bool {
        self.name == super::unknown::INDIRECT
    }

    /// Whether the two are calls of one function with arguments of the same kinds.
    pub fn matches_in_form(&self, other: &Self) -> bool {
        self.name == other.name
            && self.inputs.iter().map(|input| input.kind).eq(other.inputs.iter().map(|input| input.kind))
    }
}
