use crate::{BlockId, Function, SecondaryMap, SmallVec};

/// The control-flow graph. [`Function::successors`] gives the edges in the other direction.
#[derive(Clone, Debug, Default)]
pub struct Cfg {
    predecessors: SecondaryMap<BlockId, SmallVec<BlockId, 4>>,
    reverse_post_order: Vec<BlockId>,
    positions: SecondaryMap<BlockId, Option<u32>>,
    /// The reachable blocks as the search first met them, each with the position here of the block it came from.
    pub(super) pre_order: Vec<(BlockId, usize)>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut cfg = Self::default();
        cfg.predecessors.resize(function.blocks.len());
        cfg.positions.resize(function.blocks.len());
        for &block in &function.order {
            for &successor in function.successors(block) {
                cfg.predecessors[successor].push(block);
            }
        }
        if let Some(&entry) = function.order.first() {
            cfg.search(function, entry);
        }
        cfg
    }

    /// One entry for each edge, including those from unreachable blocks.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// The reachable blocks, each before its successors except along edges that close a cycle.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.reverse_post_order
    }

    /// The block's index in [`Self::reverse_post_order`].
    pub fn position(&self, block: BlockId) -> Option<usize> {
        self.positions[block].map(|position| position as usize)
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.positions[block].is_some()
    }

    fn search(&mut self, function: &Function, entry: BlockId) {
        let mut stack = vec![(0, function.successors(entry).iter())];
        self.pre_order.push((entry, 0));
        self.positions[entry] = Some(0);
        while let Some((visit, successors)) = stack.last_mut() {
            // Going backwards puts the true side of a branch first in the final order.
            match successors.rfind(|&&block| self.positions[block].is_none()) {
                Some(&block) => {
                    self.positions[block] = Some(0);
                    self.pre_order.push((block, *visit));
                    stack.push((self.pre_order.len() - 1, function.successors(block).iter()));
                }
                None => {
                    self.reverse_post_order.push(self.pre_order[*visit].0);
                    stack.pop();
                }
            }
        }
        self.reverse_post_order.reverse();
        for (position, &block) in (0..).zip(&self.reverse_post_order) {
            self.positions[block] = Some(position);
        }
    }
}
