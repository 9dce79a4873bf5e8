//! Accesses of different lanes to one byte between two barriers, in a replay.
//!
//! A load of what another lane stores gives poison, and so do unequal stores. The machine keeps each lane's memory
//! apart, so a run in which the source races like that is no witness, and a byte that two lanes write is not compared.

use super::obligations::{About, Obligation};
use crate::machine::{Observer, Run, Span, Stage};
use crate::term::{FALSE, Graph, TRUE, Term};
use rustc_hash::FxHashMap;

const LONGEST_TRACKED_ACCESS: u64 = 1 << 12;

/// A block and an offset.
type Byte = (u64, u64);

#[derive(Default)]
pub struct Races {
    pub source_reads_racily: bool,
    /// The lanes, as bits, that write each byte in the source and in the target.
    writers: FxHashMap<Byte, [u64; 2]>,
}

impl Races {
    pub fn of(g: &Graph, source: &Run, target: &Run) -> Self {
        let mut races = Self::default();
        let mut users: FxHashMap<(Byte, usize), [u64; 2]> = FxHashMap::default();
        for (side, run) in [source, target].into_iter().enumerate() {
            for access in run.accesses.iter().filter(|access| access.condition != FALSE) {
                let [block, offset, size, interval] =
                    [access.pointer.block, access.pointer.bits, access.size, access.interval].map(|term| g.small(term));
                let (Some(block), Some(offset), Some(size @ ..=LONGEST_TRACKED_ACCESS), Some(interval)) =
                    (block, offset, size, interval)
                else {
                    races.source_reads_racily = true;
                    return races;
                };
                let earlier = run.lanes[access.lane].events.iter().take(interval as usize);
                let barriers = earlier.filter(|event| event.call.view.observer == Observer::Barrier).count();
                for byte in (0..size).map(|index| (block, offset.wrapping_add(index))) {
                    if access.is_write {
                        races.writers.entry(byte).or_default()[side] |= 1 << access.lane;
                    }
                    if side == 0 {
                        users.entry((byte, barriers)).or_default()[usize::from(access.is_write)] |= 1 << access.lane;
                    }
                }
            }
        }
        races.source_reads_racily = users
            .values()
            .any(|&[readers, writers]| readers != 0 && writers != 0 && (readers | writers).count_ones() > 1);
        races
    }

    pub fn is_contested(&self, g: &Graph, block: Term, offset: Term) -> bool {
        let writers = g.small(block).zip(g.small(offset)).and_then(|byte| self.writers.get(&byte));
        writers.is_some_and(|[source, target]| (source | target).count_ones() > 1)
    }

    /// Where one lane of the source writes a byte, every lane of the target that writes it must leave the same.
    pub fn introduced(&self, stage: &Stage, source: &Run, target: &Run) -> Vec<Obligation> {
        let g = stage.g;
        if source.lanes.iter().chain(&target.lanes).any(|lane| !lane.events.is_empty()) || target.exceeded != FALSE {
            return Vec::new();
        }
        let mut bytes: Vec<_> =
            self.writers.iter().filter(|(_, [ours, theirs])| ours.count_ones() == 1 && theirs & !ours != 0).collect();
        bytes.sort_unstable();
        let mut obligations = Vec::new();
        for (&(block, offset), &[ours, theirs]) in bytes {
            let span = Span { block: g.int(32, block), offset: g.int(64, offset), size: 1, align: 1 };
            let byte = |run: &Run, lane: usize| stage.memory.read(run.lanes[lane].history.memory, span)[0];
            let expected = byte(source, ours.trailing_zeros() as usize);
            for lane in (0..target.lanes.len()).filter(|lane| theirs >> lane & 1 != 0 && !expected.has_undef(g)) {
                let found = byte(target, lane);
                let possible = g.or(expected.poison, g.and_not(g.eq(expected.bits, found.bits), found.poison));
                let holds = crate::machine::Refinement { certain: possible, possible };
                obligations.push(Obligation {
                    about: About::Memory(span, None),
                    lane,
                    premise: TRUE,
                    holds,
                    source: [expected][..].into(),
                    target: [found][..].into(),
                });
            }
        }
        obligations
    }
}
