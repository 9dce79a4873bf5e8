//! What must hold for the target's run to refine the source's, wherever the source is defined.

use crate::Side;
use crate::machine::{
    Access, Cause, Ending, Event, Kind, LaneRun, Mode, NO_BLOCK, Refinement, Run, Scalar, Sight, Span, Stage, Value,
    View,
};
use crate::term::{FALSE, Graph, TRUE, Term};
use rustc_hash::FxHashSet;

/// With more events than this, the n-th of one side is compared only with the n-th of the other if their callees agree.
const MOST_CROSSED_EVENTS: usize = 6;
/// Longer stores are checked for races as a whole.
const MOST_RACING_BYTES: u64 = 64;

pub struct Obligation {
    pub about: About,
    pub lane: usize,
    pub premise: Term,
    pub holds: Refinement,
    /// The values that are compared.
    pub source: Value,
    pub target: Value,
}

#[derive(Clone, Copy)]
pub enum About {
    Undefined(Cause),
    Ending,
    Result,
    EventCount,
    /// The callee or the group of an event, by its place in the source's run.
    Call(usize),
    Argument(usize),
    /// Bytes when the function ends, or at the source's event.
    Memory(Span, Option<usize>),
    /// That the target writes nothing that the source does not, where another lane may.
    Footprint,
}

impl Obligation {
    pub fn certainly_holds(&self, g: &Graph) -> Term {
        g.implies(self.premise, self.holds.certain)
    }

    pub fn possibly_holds(&self, g: &Graph) -> Term {
        g.implies(self.premise, self.holds.possible)
    }

    /// Where a callee may or may not have been given the same thing, so that nothing after it can be compared.
    pub fn derails(&self, g: &Graph) -> Term {
        match self.about {
            About::Call(_) | About::Argument(_) => {
                g.and(self.premise, g.and_not(self.holds.possible, self.holds.certain))
            }
            _ => FALSE,
        }
    }
}

/// `is_contested` names the bytes, by block and offset, that no one lane decides. None if there are too many.
pub fn obligations(
    stage: &mut Stage,
    source: &Run,
    target: &Run,
    is_contested: &dyn Fn(Term, Term) -> bool,
) -> Option<Vec<Obligation>> {
    let g = stage.g;
    let mut list = List { g, stage, obligations: Vec::new(), lane: 0, is_contested };
    let in_source: FxHashSet<Term> = source.undefined.iter().map(|cause| cause.condition).collect();
    for &cause in &target.undefined {
        list.lane = cause.lane;
        if !in_source.contains(&cause.condition) {
            list.require(About::Undefined(cause), cause.guard, g.not(cause.trigger));
        }
    }
    if target.is_surely_undefined {
        return Some(list.obligations);
    }
    for (lane, (ours, theirs)) in
        source.lanes.iter().zip(&target.lanes).enumerate().filter(|(_, (ours, _))| ours.enters != FALSE)
    {
        list.lane = lane;
        let completes = g.and_not(ours.enters, target.exceeded);
        list.events(ours, theirs, g.not(target.exceeded));
        list.compare_numbers(About::EventCount, completes, ours.history.events, theirs.history.events);
        list.compare_numbers(About::Ending, completes, ours.ending, theirs.ending);
        let views = [(ours, source), (theirs, target)].map(|(lane, run)| View::of_caller(lane, &run.captured));
        let ends_as = |ending: Ending| g.and(completes, g.eq(ours.ending, ending.term(g)));
        let is_undef = theirs.result.iter().any(|scalar| scalar.has_undef(g));
        for (results, their_results) in [(&ours.result, &theirs.result), (&ours.result_again, &theirs.result_again)]
            .into_iter()
            .take(1 + usize::from(is_undef))
        {
            for ((&kind, &ours), &theirs) in source.result_kinds.iter().zip(results).zip(their_results) {
                list.compare(About::Result, ends_as(Ending::Returns), Some(kind), ours, theirs, [&views[0], &views[1]]);
            }
        }
        list.same_objects(About::Result, ends_as(Ending::Returns), [&views[0], &views[1]]);
        let first = list.obligations.len();
        list.memory(None, g.and_not(completes, ends_as(Ending::Never)), [ours, theirs], [&views[0], &views[1]]);
        // Attributes that are not modelled let a store go that only a handler would see.
        list.obligations[first..].iter_mut().for_each(|obligation| {
            obligation.holds.possible = g.or(obligation.holds.possible, ends_as(Ending::Unwinds))
        });
    }
    list.footprints(source, target);
    for &cause in &target.unchecked {
        list.lane = cause.lane;
        let holds = Refinement { certain: g.not(cause.trigger), possible: TRUE };
        list.push(About::Undefined(cause), cause.guard, holds, &[], &[]);
    }
    list.stage.has_room().then_some(list.obligations)
}

struct List<'l, 'a> {
    g: &'a Graph,
    stage: &'l mut Stage<'a>,
    obligations: Vec<Obligation>,
    lane: usize,
    is_contested: &'l dyn Fn(Term, Term) -> bool,
}

impl List<'_, '_> {
    fn push(&mut self, about: About, premise: Term, holds: Refinement, source: &[Scalar], target: &[Scalar]) {
        if premise != FALSE && holds.certain != TRUE {
            self.obligations.push(Obligation {
                about,
                lane: self.lane,
                premise,
                holds,
                source: source.into(),
                target: target.into(),
            });
        }
    }

    fn require(&mut self, about: About, premise: Term, holds: Term) {
        self.push(about, premise, Refinement { certain: holds, possible: holds }, &[], &[]);
    }

    fn compare_numbers(&mut self, about: About, premise: Term, source: Term, target: Term) {
        let holds = self.g.eq(source, target);
        self.push(
            about,
            premise,
            Refinement { certain: holds, possible: holds },
            &[Scalar::defined(source)],
            &[Scalar::defined(target)],
        );
    }

    fn compare(
        &mut self,
        about: About,
        premise: Term,
        kind: Option<Kind>,
        source: Scalar,
        target: Scalar,
        views: [&View; 2],
    ) {
        let holds = self.stage.memory.refines(kind, source, target, views);
        self.push(about, premise, holds, &[source], &[target]);
    }

    fn events(&mut self, ours: &LaneRun, theirs: &LaneRun, completes: Term) {
        let g = self.g;
        let is_parallel = ours.events.len() == theirs.events.len()
            && ours.events.iter().zip(&theirs.events).all(|(a, b)| a.call.matches_in_form(&b.call));
        let is_symbolic = ours.events.iter().any(|event| !g.is_const(event.guard));
        if is_parallel && is_symbolic && ours.events.len() > MOST_CROSSED_EVENTS {
            // It is enough that each event happens exactly when its counterpart does.
            for (position, (event, their_event)) in ours.events.iter().zip(&theirs.events).enumerate() {
                self.require(About::Call(position), completes, g.eq(event.guard, their_event.guard));
                self.event_pair(position, g.and(completes, event.guard), [event, their_event], [ours, theirs]);
            }
            return;
        }
        // An event that the other side makes on the same path and at the same place can coincide with no other.
        let places =
            |lane: &LaneRun| lane.events.iter().map(|event| (event.guard, event.index)).collect::<FxHashSet<_>>();
        let common: FxHashSet<(Term, Term)> = &places(ours) & &places(theirs);
        for (position, event) in ours.events.iter().enumerate() {
            for their_event in &theirs.events {
                let [place, their_place] = [event, their_event].map(|event| (event.guard, event.index));
                let is_taken = place != their_place && (common.contains(&place) || common.contains(&their_place));
                let coincide = if is_taken { FALSE } else { g.eq(event.index, their_event.index) };
                if coincide != FALSE && self.stage.has_room() {
                    self.event_pair(
                        position,
                        g.all([coincide, completes, event.guard, their_event.guard]),
                        [event, their_event],
                        [ours, theirs],
                    );
                }
            }
        }
    }

    fn event_pair(&mut self, first: usize, premise: Term, [ours, theirs]: [&Event; 2], lanes: [&LaneRun; 2]) {
        let g = self.g;
        if premise == FALSE {
            return;
        } else if !ours.call.matches_in_form(&theirs.call) {
            // A pass may call a function by name once it has compared a pointer with it.
            let may_be_same = g.bool(ours.call.is_indirect() != theirs.call.is_indirect());
            return self.push(
                About::Call(first),
                premise,
                Refinement { certain: FALSE, possible: may_be_same },
                &[],
                &[],
            );
        }
        let (about, views) = (About::Argument(first), [&ours.call.view, &theirs.call.view]);
        self.compare_numbers(About::Call(first), premise, ours.call.group, theirs.call.group);
        for (position, (input, their_input)) in ours.call.inputs.iter().zip(&theirs.call.inputs).enumerate() {
            let mut holds = self.stage.memory.refines(Some(input.kind), input.scalar, their_input.scalar, views);
            if input.is_forgotten {
                let memory = &self.stage.memory;
                holds.possible = g.or(
                    holds.possible,
                    memory.for_block(their_input.scalar.block, |leaf| g.bool(memory.is_stack(leaf))),
                );
            }
            self.push(about, premise, holds, &[input.scalar], &[their_input.scalar]);
            if theirs.repeated[position].has_undef(g) {
                self.compare(
                    about,
                    premise,
                    Some(input.kind),
                    ours.repeated[position],
                    theirs.repeated[position],
                    views,
                );
            }
        }
        self.same_objects(about, premise, views);
        self.memory(Some(first), premise, lanes, views);
    }

    fn same_objects(&mut self, about: About, premise: Term, views: [&View; 2]) {
        let certain = self.stage.memory.shows_same_objects(views);
        self.push(about, premise, Refinement { certain, possible: TRUE }, &[], &[]);
    }

    fn memory(&mut self, event: Option<usize>, premise: Term, lanes: [&LaneRun; 2], views: [&View; 2]) {
        let g = self.g;
        if premise == FALSE {
            return;
        }
        let [ours, theirs] = [0, 1].map(|side| Sight { view: views[side], writes: &lanes[side].writes });
        for difference in self.stage.memory.differences(ours, theirs) {
            let premise = g.and(premise, difference.condition);
            if difference.is_probe && self.stage.settings.mode == Mode::Proof {
                // One choice must serve every offset, so a proof does without. A witness must still exclude each.
                let drawn_once = g.variables(
                    &difference.source.iter().flat_map(|byte| byte.terms()).chain([premise]).collect::<Vec<_>>(),
                );
                self.stage.choices.close(g, &drawn_once);
            }
            let is_undef = difference.target.iter().any(|byte| byte.has_undef(g));
            for _ in 0..=usize::from(is_undef) {
                let (source, target) =
                    (self.observed(Side::Source, &difference.source), self.observed(Side::Target, &difference.target));
                self.bytes(event, premise, difference.span, &source, &target, views);
            }
        }
    }

    /// Bytes as one look at them finds them.
    fn observed(&mut self, side: Side, bytes: &[Scalar]) -> Value {
        let g = self.g;
        let terms: Vec<Term> = bytes.iter().flat_map(|byte| byte.terms()).collect();
        g.redraw_undef(&terms, |old| self.stage.choices.own(side, g.undef(g.width(old))))
            .chunks(4)
            .map(Scalar::from_terms)
            .collect()
    }

    /// Compares runs of bytes as words, which are the values that were stored.
    fn bytes(
        &mut self,
        event: Option<usize>,
        premise: Term,
        span: Span,
        source: &[Scalar],
        target: &[Scalar],
        views: [&View; 2],
    ) {
        let g = self.g;
        let is_compared = |&index: &usize| {
            (source[index] != target[index] || source[index].block != NO_BLOCK)
                && !(self.is_contested)(span.block, g.add_int(span.offset, index as u64))
        };
        let compared: Vec<usize> = (0..source.len()).filter(is_compared).collect();
        let is_alike = |bytes: &[Scalar], a: usize, b: usize| bytes[a].with_bits(FALSE) == bytes[b].with_bits(FALSE);
        let word = span.align.clamp(4, 8) as usize;
        for run in
            compared.chunk_by(|&a, &b| a + 1 == b && b % word != 0 && is_alike(source, a, b) && is_alike(target, a, b))
        {
            let range = run[0]..run[0] + run.len();
            let joined = |bytes: &[Scalar]| {
                bytes[run[0]].with_bits(g.concat_all(bytes[range.clone()].iter().map(|byte| byte.bits)))
            };
            let span = Span { offset: g.add_int(span.offset, run[0] as u64), size: run.len() as u32, ..span };
            self.compare(About::Memory(span, event), premise, None, joined(source), joined(target), views);
        }
    }

    /// Each lane is compared alone, so a store that only rewrites a byte would go unseen. Another lane's could be lost to it.
    fn footprints(&mut self, source: &Run, target: &Run) {
        let g = self.g;
        for write in target.accesses.iter().filter(|access| access.is_write) {
            self.lane = write.lane;
            let own: Vec<&Access> =
                source.accesses.iter().filter(|access| access.is_write && access.lane == write.lane).collect();
            let place = |access: &Access| {
                (access.condition, access.pointer.block, access.pointer.bits, access.size, access.interval)
            };
            if own.iter().any(|other| place(other) == place(write)) {
                continue;
            }
            let pieces: Vec<(Term, Term)> = match g.small(write.size).filter(|&size| size <= MOST_RACING_BYTES) {
                Some(size) => (0..size).map(|byte| (g.add_int(write.pointer.bits, byte), g.int(64, 1))).collect(),
                None => vec![(write.pointer.bits, write.size)],
            };
            let is_covered = |&(offset, size): &(Term, Term)| {
                g.any(own.iter().map(|other| {
                    let is_inside = g.and(
                        g.ule(size, other.size),
                        g.ule(g.sub(offset, other.pointer.bits), g.sub(other.size, size)),
                    );
                    g.all([
                        is_inside,
                        g.eq(other.pointer.block, write.pointer.block),
                        g.eq(other.interval, write.interval),
                        other.condition,
                    ])
                }))
            };
            let on_stack =
                self.stage.memory.for_block(write.pointer.block, |leaf| g.bool(self.stage.memory.is_stack(leaf)));
            let certain = g.or(on_stack, g.all(pieces.iter().map(is_covered)));
            self.push(
                About::Footprint,
                g.and_not(write.condition, source.exceeded),
                Refinement { certain, possible: TRUE },
                &[],
                &[],
            );
        }
    }
}
