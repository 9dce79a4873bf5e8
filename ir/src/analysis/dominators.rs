use super::Cfg;
use crate::{BlockId, SecondaryMap, SmallVec};
use std::ops::Range;

/// The dominator tree of the reachable blocks.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    nodes: SecondaryMap<BlockId, Node>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    parent: Option<BlockId>,
    /// A farther ancestor and its distance, spaced so that any ancestor is a logarithmic number of steps away.
    skip: Option<(BlockId, u32)>,
    children: SmallVec<BlockId, 4>,
    /// The numbers of the subtree's blocks in a pre-order walk; empty if the block is unreachable.
    subtree: Range<u32>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let mut nodes = SecondaryMap::<BlockId, Node>::new();
        for (&(block, _), parent) in cfg.pre_order.iter().zip(lengauer_tarjan(cfg)).skip(1) {
            nodes[block].parent = Some(cfg.pre_order[parent].0);
        }
        let mut sizes = SecondaryMap::with_default(1);
        for &block in cfg.reverse_post_order().iter().rev() {
            if let Some(parent) = nodes[block].parent {
                sizes[parent] += sizes[block];
            }
        }
        for &block in cfg.reverse_post_order() {
            let mut start = 0;
            if let Some(parent) = nodes[block].parent {
                let sibling = nodes[parent].children.last();
                start = sibling.map_or(nodes[parent].subtree.start + 1, |&sibling| nodes[sibling].subtree.end);
                nodes[parent].children.push(block);
                nodes[block].skip = match nodes[parent].skip.map(|(above, distance)| (distance, nodes[above].skip)) {
                    Some((near, Some((top, far)))) if near == far => Some((top, near + far + 1)),
                    _ => Some((parent, 1)),
                };
            }
            nodes[block].subtree = start..start + sizes[block];
        }
        Self { nodes }
    }

    /// The immediate dominator; none for the entry and for unreachable blocks.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent
    }

    /// The blocks that `block` immediately dominates, in reverse post-order.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.nodes[block].children
    }

    /// Whether every path from the entry to `block` passes `dominator`, in constant time.
    ///
    /// So a block dominates itself, and every block dominates an unreachable one.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let subtree = &self.nodes[block].subtree;
        subtree.is_empty() || self.nodes[dominator].subtree.contains(&subtree.start)
    }

    /// The block's number in a pre-order walk of the tree.
    pub fn pre_order(&self, block: BlockId) -> u32 {
        self.nodes[block].subtree.start
    }

    /// Climbs from `block` while `accept` holds, which must hold up to some ancestor and for none above it.
    pub fn climb(&self, mut block: BlockId, accept: impl Fn(BlockId) -> bool) -> BlockId {
        loop {
            let Node { parent, skip, .. } = self.nodes[block];
            match skip.map(|(above, _)| above).into_iter().chain(parent).find(|&above| accept(above)) {
                Some(above) => block = above,
                None => return block,
            }
        }
    }

    /// The nearest block that dominates two reachable blocks.
    pub fn common(&self, first: BlockId, second: BlockId) -> BlockId {
        if self.dominates(first, second) {
            return first;
        }
        let below = self.climb(first, |above| !self.dominates(above, second));
        self.immediate(below).unwrap_or(below)
    }
}

/// The immediate dominator of each block, both given as positions in the search's pre-order.
fn lengauer_tarjan(cfg: &Cfg) -> Vec<usize> {
    let count = cfg.pre_order.len();
    let mut numbers = SecondaryMap::new();
    for (number, &(block, _)) in cfg.pre_order.iter().enumerate() {
        numbers[block] = Some(number);
    }
    let mut forest = Forest {
        vertices: (0..count).map(|vertex| Vertex { ancestor: None, least: vertex, semi: vertex }).collect(),
        path: Vec::new(),
    };
    let mut buckets = vec![SmallVec::<usize, 2>::new(); count];
    let mut dominators = vec![0; count];
    for (vertex, &(block, parent)) in cfg.pre_order.iter().enumerate().skip(1).rev() {
        for predecessor in cfg.predecessors(block).iter().filter_map(|&block| numbers[block]) {
            let least = forest.least_on_path(predecessor);
            forest.vertices[vertex].semi = forest.vertices[vertex].semi.min(forest.vertices[least].semi);
        }
        buckets[forest.vertices[vertex].semi].push(vertex);
        forest.vertices[vertex].ancestor = Some(parent);
        for waiting in std::mem::take(&mut buckets[parent]) {
            let least = forest.least_on_path(waiting);
            dominators[waiting] = if forest.vertices[least].semi < parent { least } else { parent };
        }
    }
    for vertex in 1..count {
        if dominators[vertex] != forest.vertices[vertex].semi {
            dominators[vertex] = dominators[dominators[vertex]];
        }
    }
    dominators
}

struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
struct Vertex {
    ancestor: Option<usize>,
    least: usize,
    semi: usize,
}

impl Forest {
    /// The vertex with the least semidominator between `start` and its root. Shortens the path as it goes.
    fn least_on_path(&mut self, start: usize) -> usize {
        let vertices = &mut self.vertices;
        let mut vertex = start;
        while let Some(above) = vertices[vertex].ancestor.filter(|&above| vertices[above].ancestor.is_some()) {
            self.path.push((vertex, above));
            vertex = above;
        }
        for (vertex, above) in self.path.drain(..).rev() {
            let Vertex { ancestor, least, .. } = vertices[above];
            if vertices[least].semi < vertices[vertices[vertex].least].semi {
                vertices[vertex].least = least;
            }
            vertices[vertex].ancestor = ancestor;
        }
        vertices[start].least
    }
}
