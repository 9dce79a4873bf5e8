//! What one register holds at each point, found in time that depends only on where it does not hold its first value.

use super::{Point, SimdFunction};
use crate::{BlockId, InstId};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// What it holds on entry to the function.
    Initial,
    /// What this instruction last wrote.
    From(InstId),
    /// It depends on the path.
    Mixed,
}

pub struct Register {
    writes: FxHashMap<BlockId, Vec<(usize, Held)>>,
    /// What it holds on entry to a block, where that is not the initial value.
    on_entry: FxHashMap<BlockId, Held>,
}

impl Register {
    pub fn new(simd: &SimdFunction, all_writes: impl IntoIterator<Item = (InstId, Held)>) -> Self {
        let mut register = Self { writes: FxHashMap::default(), on_entry: FxHashMap::default() };
        for (writer, held) in all_writes {
            let (block, position) = simd.point(writer);
            register.writes.entry(block).or_default().push((position, held));
        }
        register.writes.values_mut().for_each(|writes| writes.sort_unstable_by_key(|&(position, _)| position));
        register.spread(simd, register.writes.keys().copied().collect());

        // The first value has not been spread, so it meets the others only now.
        let brings_initial = |&from: &BlockId| simd.cfg.is_reachable(from) && register.on_exit(from) == Held::Initial;
        let mixed: Vec<_> = (register.on_entry.keys().copied())
            .filter(|&block| simd.cfg.predecessors(block).iter().any(brings_initial))
            .collect();
        register.on_entry.extend(mixed.iter().map(|&block| (block, Held::Mixed)));
        register.spread(simd, mixed);
        register
    }

    /// What it holds just before a point.
    pub fn before(&self, (block, position): Point) -> Held {
        let writes = self.writes.get(&block).map_or(&[][..], Vec::as_slice);
        match writes[..writes.partition_point(|&(at, _)| at < position)].last() {
            Some(&(_, held)) => held,
            None => self.on_entry.get(&block).copied().unwrap_or(Held::Initial),
        }
    }

    fn on_exit(&self, block: BlockId) -> Held {
        self.before((block, usize::MAX))
    }

    fn spread(&mut self, simd: &SimdFunction, mut pending: Vec<BlockId>) {
        while let Some(block) = pending.pop() {
            let held = self.on_exit(block);
            for &next in simd.function.successors(block).iter().filter(|_| held != Held::Initial) {
                let met =
                    self.on_entry.get(&next).map_or(held, |&other| if other == held { held } else { Held::Mixed });
                if self.on_entry.insert(next, met) != Some(met) {
                    pending.push(next);
                }
            }
        }
    }
}
