//! The order of instructions in blocks: linked lists, with ranks that compare two positions in constant time.

use lockstep_ir::{BlockId, InstId, SecondaryMap};

/// The room left after an instruction that is appended.
const SPACING: u64 = 1 << 32;

#[derive(Default)]
pub struct Sequence {
    links: SecondaryMap<InstId, Link>,
    first: SecondaryMap<BlockId, Option<InstId>>,
    last: SecondaryMap<BlockId, Option<InstId>>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    block: Option<BlockId>,
    previous: Option<InstId>,
    next: Option<InstId>,
    rank: u64,
}

impl Sequence {
    pub fn iter(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.first[block], |&id| self.next(id))
    }

    pub fn last(&self, block: BlockId) -> Option<InstId> {
        self.last[block]
    }

    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.links[id].next
    }

    pub fn block(&self, id: InstId) -> Option<BlockId> {
        self.links[id].block
    }

    pub fn rank(&self, id: InstId) -> u64 {
        self.links[id].rank
    }

    /// Puts an instruction before `next`, or at the end of the block.
    pub fn insert(&mut self, id: InstId, block: BlockId, next: Option<InstId>) {
        let previous = next.map_or(self.last[block], |next| self.links[next].previous);
        self.links[id] = Link { block: Some(block), previous, next, rank: 0 };
        self.join(block, previous, Some(id));
        self.join(block, Some(id), next);
        self.rank_from(id, previous.map_or(0, |previous| self.rank(previous)));
    }

    pub fn remove(&mut self, id: InstId) {
        if let Link { block: Some(block), previous, next, .. } = std::mem::take(&mut self.links[id]) {
            self.join(block, previous, next);
        }
    }

    fn join(&mut self, block: BlockId, left: Option<InstId>, right: Option<InstId>) {
        *left.map_or(&mut self.first[block], |left| &mut self.links[left].next) = right;
        *right.map_or(&mut self.last[block], |right| &mut self.links[right].previous) = left;
    }

    /// Spreads out the shortest run from `first` that has room to spare, as in Dietz and Sleator's order maintenance.
    fn rank_from(&mut self, first: InstId, floor: u64) {
        let (mut count, mut end) = (1, self.next(first));
        while let Some(id) = end.filter(|&id| self.rank(id) - floor <= count * count) {
            (count, end) = (count + 1, self.next(id));
        }
        let step = end.map_or(SPACING, |end| (self.rank(end) - floor) / (count + 1));
        let mut id = first;
        for position in 1..=count {
            self.links[id].rank = floor + position * step;
            id = self.next(id).unwrap_or(id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lockstep_ir::EntityRef;

    #[test]
    fn ranks_follow_the_order_however_crowded_one_place_gets() {
        let (mut sequence, block) = (Sequence::default(), BlockId::new(0));
        let mut expected = Vec::new();
        for number in 0..3000 {
            let position = [0, expected.len() / 2, expected.len().saturating_sub(1)][number % 3];
            sequence.insert(InstId::new(number), block, expected.get(position).copied());
            expected.insert(position, InstId::new(number));
        }
        assert_eq!(sequence.iter(block).collect::<Vec<_>>(), expected);
        assert!(expected.array_windows().all(|&[a, b]| sequence.rank(a) < sequence.rank(b)));
    }
}
