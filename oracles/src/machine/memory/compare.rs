//! When one side's values and memory refine the other's.

use super::block::{self, Block};
use super::{Location, Memory, Span, State};
use crate::machine::addresses::{COPIED_BYTE, FOREIGN_BYTE, OTHER_SPACE};
use crate::machine::{Kind, LaneRun, Mode, NO_BLOCK, Scalar, Value};
use crate::scene::Contents;
use crate::term::{FALSE, Source, Symbol, TRUE, Term};
use rustc_hash::FxHashSet;

/// A longer write is compared at one arbitrary offset in place of each.
const LONGEST_LISTED_WRITE: u64 = 256;

/// The part of a state that a callee or the caller can read.
#[derive(Clone)]
pub struct View {
    pub state: State,
    /// How many of the lane's writes came before.
    pub writes: usize,
    /// How many events came before, at which writes have been compared already.
    pub events: usize,
    pub observer: Observer,
    /// The blocks that it reads through its arguments.
    pub arguments: Vec<Term>,
    /// The private objects that it knows, in the order that names them on both sides, and whether it has them for good.
    pub private: Vec<(u32, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Observer {
    Caller,
    Barrier,
    Callee,
    /// A callee that reads nothing but what its arguments point to.
    LimitedCallee,
}

/// A view with the writes of its lane.
#[derive(Clone, Copy)]
pub struct Sight<'v> {
    pub view: &'v View,
    pub writes: &'v [Location],
}

/// Bytes that the two sides may hold differently.
pub struct Difference {
    pub condition: Term,
    pub span: Span,
    pub source: Value,
    pub target: Value,
    /// Whether the span stands for any offset, so that no choice may depend on it.
    pub is_probe: bool,
}

/// A proof needs `certain`; a witness must violate `possible`. In between LLVM's rules are unsettled.
#[derive(Clone, Copy)]
pub struct Refinement {
    pub certain: Term,
    pub possible: Term,
}

impl View {
    pub fn of_caller(lane: &LaneRun, captured: &[u32]) -> Self {
        let (state, writes, events) = (lane.history.memory, lane.writes.len(), lane.events.len());
        Self {
            state,
            writes,
            events,
            observer: Observer::Caller,
            arguments: Vec::new(),
            private: captured.iter().map(|&id| (id, true)).collect(),
        }
    }

    fn slot(&self, id: u32) -> Option<usize> {
        self.private.iter().position(|entry| entry.0 == id)
    }
}

impl Memory<'_> {
    /// The places that either side has written and that the source's observer reads.
    pub fn differences(&self, source: Sight, target: Sight) -> Vec<Difference> {
        let g = self.g;
        let views = [source.view, target.view];
        let mut seen = FxHashSet::default();
        let mut differences = Vec::new();
        for (side, sight) in [source, target].into_iter().enumerate() {
            for location in
                sight.writes[..sight.view.writes].iter().filter(|location| location.seen_at >= sight.view.events)
            {
                let is_stack = self.is_stack(location.block);
                if !is_stack && source.view.state.shared == target.view.state.shared {
                    continue;
                }
                let Some(blocks) = self.counterparts(location.block, views, side) else { continue };
                let is_seen = self.sees(source.view, blocks[0]);
                let condition = g.and(location.condition, is_seen);
                if condition == FALSE {
                    continue;
                }
                for (span, within, is_probe) in self.spans(location) {
                    let condition = g.and(condition, within);
                    if !seen.insert((blocks, span.offset, span.size, condition)) {
                        continue;
                    }
                    let [source, target] =
                        [0, 1].map(|side| self.read(views[side].state, Span { block: blocks[side], ..span }));
                    if source != target || source.iter().any(|byte| byte.has_undef(g) || byte.block != NO_BLOCK) {
                        differences.push(Difference {
                            condition,
                            span: Span { block: blocks[0], ..span },
                            source,
                            target,
                            is_probe,
                        });
                    }
                }
            }
        }
        differences
    }

    /// The source's and the target's name for a block that one of them has written.
    fn counterparts(&self, leaf: Term, views: [&View; 2], side: usize) -> Option<[Term; 2]> {
        if !self.is_stack(leaf) {
            return Some([leaf; 2]);
        }
        let slot = views[side].slot(self.private_id(leaf)?)?;
        let [source, target] = views.map(|view| view.private.get(slot).map(|entry| self.g.int(32, entry.0.into())));
        Some([source?, target?]).filter(|blocks| blocks.iter().all(|&block| self.is_stack(block)))
    }

    fn sees(&self, view: &View, leaf: Term) -> Term {
        let g = self.g;
        let without_argument = match (view.observer, self.known(leaf)) {
            (Observer::LimitedCallee, _) => FALSE,
            (Observer::Caller, Some(Block::Stack(_))) => self.may_be_on_heap(leaf),
            (Observer::Caller, Some(Block::Parameter { position, .. })) => {
                g.bool(!self.copied_parameters.contains_key(&position))
            }
            (_, Some(Block::Stack(_) | Block::Parameter { .. })) => {
                g.bool(self.private_id(leaf).is_some_and(|id| view.private.contains(&(id, true))))
            }
            (observer, _) => self.is_reachable_by_calls(leaf, observer != Observer::Callee),
        };
        let is_ever_read =
            self.by_definition(leaf, TRUE, |global| matches!(global.contents, Contents::NeverRead).then_some(FALSE));
        g.and(is_ever_read, g.or(without_argument, g.any(view.arguments.iter().map(|&block| g.eq(block, leaf)))))
    }

    fn spans(&self, location: &Location) -> Vec<(Span, Term, bool)> {
        let g = self.g;
        let &Location { block, offset, length, align, .. } = location;
        let known = length.and_then(|length| g.small(length));
        let listed = known.map(|length| Span { block, offset, size: length.min(LONGEST_LISTED_WRITE) as u32, align });
        let mut spans: Vec<_> = listed.map(|span| (span, TRUE, false)).into_iter().collect();
        if known.is_none_or(|length| length > LONGEST_LISTED_WRITE) {
            let probe = g.input(Symbol::int(Source::Probe), 64, &[]);
            let (first, length) = length.map_or((self.start(block), self.size(block)), |length| (offset, length));
            spans.push((Span { block, offset: g.add(first, probe), size: 1, align: 1 }, g.ult(probe, length), true));
        }
        spans
    }

    /// Whether `target` is a value that `source` allows. A byte of memory has no kind.
    pub fn refines(&self, kind: Option<Kind>, source: Scalar, target: Scalar, views: [&View; 2]) -> Refinement {
        let g = self.g;
        let same_bits = g.eq(source.bits, target.bits);
        let (mut certain, mut possible) = (same_bits, same_bits);
        if source.block != NO_BLOCK || target.block != NO_BLOCK {
            let same_block =
                g.eq(self.public_name(source.block, views[0], 0), self.public_name(target.block, views[1], 1));
            let holds = |block: Term, test: &dyn Fn(Term) -> Term| self.for_block(block, test);
            let on_stack = |block: Term| holds(block, &|leaf| g.bool(self.is_stack(leaf)));
            // A pointer without provenance allows any with its address; null allows none with provenance to be lost.
            let has_none = holds(source.block, &|leaf| g.bool(leaf == NO_BLOCK));
            let is_null = if kind.is_some() {
                g.is_zero(source.bits)
            } else {
                holds(source.block, &|leaf| self.is_null_block(leaf))
            };
            let is_plain = g.and_not(g.or(has_none, is_null), g.or(on_stack(source.block), on_stack(target.block)));
            certain = g.and(same_bits, g.or(same_block, is_plain));
            // Compilers copy pointers as integers, merge equal constants, and lay out the stack as they like.
            let is_constant = |block: Term| holds(block, &|leaf| self.is_constant(leaf));
            let is_any = g.and(on_stack(target.block), g.bool(g.has_variable(source.block)));
            let is_unsettled = g.or(
                g.any([
                    on_stack(source.block),
                    is_any,
                    g.and(same_bits, holds(source.block, &|leaf| self.is_null_block(leaf))),
                ]),
                g.all([g.not(same_block), is_constant(source.block), is_constant(target.block)]),
            );
            possible = g.or(if kind.is_some() { certain } else { same_bits }, is_unsettled);
            if self.mode == Mode::Replay {
                let both_on_stack = g.and(on_stack(source.block), on_stack(target.block));
                certain = g.or(certain, g.and(both_on_stack, same_bits));
            } else {
                certain = g
                    .and(certain, g.eq(self.has_tag(source.tags, OTHER_SPACE), self.has_tag(target.tags, OTHER_SPACE)));
            }
        }
        if kind.is_none() {
            // A byte that is copied as a number loses any provenance that it had.
            let keeps_provenance = g.or(self.has_tag(target.tags, FOREIGN_BYTE), g.ne(target.block, NO_BLOCK));
            certain = g.and(certain, g.implies(self.has_tag(source.tags, COPIED_BYTE), keeps_provenance));
        }
        let allowed = |matches: Term| g.or(source.poison, g.and_not(matches, target.poison));
        Refinement { certain: allowed(certain), possible: allowed(possible) }
    }

    /// A block's name in terms that both sides share. Stack objects that the observer does not know match nothing.
    pub fn public_name(&self, block: Term, view: &View, side: usize) -> Term {
        self.for_block(block, |leaf| match self.private_id(leaf).filter(|_| self.is_stack(leaf)) {
            Some(id) => self.g.int(32, view.slot(id).map_or(block::liveness(block::stack(side)), block::stack).into()),
            None => leaf,
        })
    }

    /// Whether every object that the source shows has a counterpart as large, as aligned and as long-lived.
    pub fn shows_same_objects(&self, [source, target]: [&View; 2]) -> Term {
        let g = self.g;
        g.all(source.private.iter().zip(&target.private).filter_map(|(ours, theirs)| {
            let blocks = [ours.0, theirs.0].map(|id| g.int(32, id.into()));
            let (ours, theirs) = (self.stack_object(blocks[0])?, self.stack_object(blocks[1])?);
            let is_visible = ours.is_on_heap || source.observer != Observer::Caller;
            is_visible.then(|| {
                g.all([
                    g.ule(ours.size, theirs.size),
                    g.bool(ours.align <= theirs.align && (theirs.is_on_heap || !ours.is_on_heap)),
                    g.implies(self.is_dead(target.state, blocks[1]), self.is_dead(source.state, blocks[0])),
                ])
            })
        }))
    }
}
