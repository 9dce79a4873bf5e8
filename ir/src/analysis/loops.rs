use super::{Cfg, Dominators};
use crate::{BlockId, PrimaryMap, SecondaryMap};
use cranelift_entity::entity_impl;
use std::ops::{Index, Range};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

/// The forest of natural loops. Index it with a [`LoopId`].
#[derive(Clone, Debug, Default)]
pub struct Loops {
    /// Inner loops come before the loops that contain them.
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
    /// Each block that is in a loop, after its position in reverse post-order. The blocks of a loop are adjacent.
    members: Vec<(usize, BlockId)>,
    irreducible: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// The blocks of the loop that branch to its header.
    pub latches: Vec<BlockId>,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    members: Range<usize>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut forest = Self::default();
        let mut outer = SecondaryMap::new();
        for &header in cfg.reverse_post_order().iter().rev() {
            let retreating =
                cfg.predecessors(header).iter().filter(|&&from| cfg.position(from) >= cfg.position(header));
            let (mut latches, side_entries): (Vec<_>, Vec<_>) =
                retreating.partition(|&&from| dominators.dominates(header, from));
            forest.irreducible |= !side_entries.is_empty();
            latches.dedup();
            if !latches.is_empty() {
                let id = forest.loops.push(Loop { header, latches, parent: None, depth: 1, members: 0..0 });
                forest.claim_blocks(id, cfg, &mut outer);
            }
        }
        forest.arrange(cfg);
        forest
    }

    /// Every loop, in the reverse post-order of the headers, so outer before inner.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (LoopId, &Loop)> {
        self.loops.iter().rev()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self[id].header == block)
    }

    /// Whether the block is in the loop or in one nested in it, in constant time.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost[block].is_some_and(|inner| self[id].members.contains(&self[inner].members.start))
    }

    /// The loops that contain `from` but not `to`, from the inside out.
    pub fn left_between(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[from], |&id| self[id].parent).take_while(move |&id| !self.contains(id, to))
    }

    /// The blocks of the loop and of those nested in it, in reverse post-order, so header first.
    pub fn blocks(&self, id: LoopId) -> Vec<BlockId> {
        let mut members = self.members[self[id].members.clone()].to_vec();
        members.sort_unstable();
        members.into_iter().map(|(_, block)| block).collect()
    }

    /// Whether every reachable cycle has one entry, and so lies in a natural loop.
    pub fn is_reducible(&self) -> bool {
        !self.irreducible
    }

    /// Walks back from the latches to the header. `outer` is a union-find forest over the loops found so far.
    fn claim_blocks(&mut self, id: LoopId, cfg: &Cfg, outer: &mut SecondaryMap<LoopId, Option<LoopId>>) {
        self.innermost[self.loops[id].header] = Some(id);
        let mut pending = self.loops[id].latches.clone();
        while let Some(mut block) = pending.pop() {
            if let Some(mut inner) = self.innermost[block] {
                while let Some(next) = outer[inner].replace(id) {
                    inner = next;
                }
                outer[id] = None;
                if inner == id {
                    continue;
                }
                self.loops[inner].parent = Some(id);
                block = self.loops[inner].header;
            } else {
                self.innermost[block] = Some(id);
            }
            pending.extend(cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)));
        }
    }

    fn arrange(&mut self, cfg: &Cfg) {
        let mut sizes = SecondaryMap::<LoopId, usize>::new();
        for id in cfg.reverse_post_order().iter().filter_map(|&block| self.innermost[block]) {
            sizes[id] += 1;
        }
        for (id, inner) in &self.loops {
            if let Some(parent) = inner.parent {
                sizes[parent] += sizes[id];
            }
        }
        // A header precedes the rest of its loop, and reserves room for all of it.
        let mut free = SecondaryMap::<LoopId, usize>::new();
        for (position, &block) in cfg.reverse_post_order().iter().enumerate() {
            let Some(id) = self.innermost[block] else { continue };
            if self.loops[id].header == block {
                if let Some(parent) = self.loops[id].parent {
                    self.loops[id].depth = self.loops[parent].depth + 1;
                    free[id] = free[parent];
                    free[parent] += sizes[id];
                } else {
                    free[id] = self.members.len();
                    self.members.resize(free[id] + sizes[id], (position, block));
                }
                self.loops[id].members = free[id]..free[id] + sizes[id];
            }
            self.members[free[id]] = (position, block);
            free[id] += 1;
        }
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
