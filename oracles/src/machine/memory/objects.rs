//! What is known of the object behind a block: its bounds, its region, and whether it may be written.

use super::block::{self, Block};
use super::{Cases, Memory};
use crate::machine::Mode;
use crate::scene::{Global, Region};
use crate::term::{FALSE, Op, Source, Symbol, TRUE, Term};

const UNSIZED_ARRAY: u64 = 1 << 15;

pub struct StackObject {
    /// The path on which it is allocated.
    pub exists: Term,
    pub size: Term,
    pub align: u64,
    pub space: u32,
    /// Whether lifetime markers say when it is alive.
    pub is_scoped: bool,
    pub is_on_heap: bool,
    /// Whether its function has returned.
    pub is_released: bool,
    /// Chosen only once something depends on it.
    pub address: Option<Term>,
}

impl Memory<'_> {
    pub fn cases(&self, block: Term) -> Cases {
        let g = self.g;
        let node = g.node(block);
        if node.op != Op::Ite {
            return [(block, TRUE)].into();
        } else if let Some(known) = self.cases.borrow().get(&block) {
            return known.clone();
        }
        let [condition, then, otherwise] = [0, 1, 2].map(|index| node.operands()[index]);
        let (then, otherwise) = (self.cases(then), self.cases(otherwise));
        let when = |cases: &Cases, leaf: Term| cases.iter().find(|case| case.0 == leaf).map_or(FALSE, |case| case.1);
        let leaves = then.iter().chain(otherwise.iter().filter(|case| when(&then, case.0) == FALSE));
        let cases = leaves.map(|&(leaf, _)| (leaf, g.ite(condition, when(&then, leaf), when(&otherwise, leaf))));
        let cases: Cases = cases.collect();
        self.cases.borrow_mut().insert(block, cases.clone());
        cases
    }

    /// A property of whichever block the term is.
    pub fn for_block(&self, block: Term, mut property: impl FnMut(Term) -> Term) -> Term {
        let cases = self.cases(block);
        let mut cases = cases.iter().map(|&(leaf, applies)| (applies, property(leaf))).rev();
        let last = cases.next().map_or(FALSE, |(_, value)| value);
        cases.fold(last, |rest, (applies, value)| self.g.ite(applies, value, rest))
    }

    pub fn has_tag(&self, tags: Term, wanted: u64) -> Term {
        let g = self.g;
        if wanted == 0 { FALSE } else { self.for_block(tags, |leaf| g.not(g.is_zero(g.and(leaf, g.int(64, wanted))))) }
    }

    /// Which block a case is; none if it is one that the environment chooses.
    pub fn known(&self, leaf: Term) -> Option<Block> {
        self.g.small(leaf).map(|id| Block::of(id as u32))
    }

    pub fn private_id(&self, leaf: Term) -> Option<u32> {
        self.g.small(leaf).map(|id| id as u32).filter(|&id| block::is_private(id))
    }

    pub fn stack_object(&self, leaf: Term) -> Option<&StackObject> {
        if let Some(Block::Stack(index)) = self.known(leaf) { self.stack.get(index) } else { None }
    }

    pub fn is_stack(&self, leaf: Term) -> bool {
        self.stack_object(leaf).is_some()
    }

    pub fn global_block(&self, index: usize) -> Term {
        self.g.int(32, block::global(self.scene.target.region(self.scene.globals[index].space), index).into())
    }

    /// A property that a global has by its definition, and any other block by `otherwise`.
    pub(super) fn by_definition(
        &self,
        leaf: Term,
        otherwise: Term,
        property: impl Fn(&Global) -> Option<Term>,
    ) -> Term {
        let candidates = match self.known(leaf) {
            None => 0..self.scene.globals.len(),
            Some(Block::Global(index)) if index < self.scene.globals.len() => index..index + 1,
            Some(_) => 0..0,
        };
        candidates.fold(otherwise, |rest, index| match property(&self.scene.globals[index]) {
            Some(value) => self.g.ite(self.g.eq(leaf, self.global_block(index)), value, rest),
            None => rest,
        })
    }

    pub fn is_null_block(&self, leaf: Term) -> Term {
        match self.private_id(leaf) {
            Some(_) => FALSE,
            None => self.g.below(self.g.resize(leaf, block::NUMBER_BITS), block::FIRST_GLOBAL.into()),
        }
    }

    pub fn is_in_region(&self, leaf: Term, region: Region) -> Term {
        self.g.equals(self.g.extract(leaf, block::NUMBER_BITS, block::REGION_BITS + 1), region as u64)
    }

    /// The offset at which the object starts.
    pub fn start(&self, leaf: Term) -> Term {
        let g = self.g;
        if self.is_stack(leaf) {
            return g.zero(64);
        }
        let start = g.ite(self.is_null_block(leaf), g.zero(64), g.input(Symbol::int(Source::BlockStart), 64, &[leaf]));
        self.by_definition(leaf, start, |global| Some(g.and(start, g.int(64, global.align.wrapping_neg()))))
    }

    pub fn size(&self, leaf: Term) -> Term {
        let g = self.g;
        // A declared array of no length stands for one of unknown length, and LLVM takes any index to be inside it.
        let least_size = |global: &Global| {
            if global.least_size == 0 && self.mode == Mode::Replay { UNSIZED_ARRAY } else { global.least_size }
        };
        let any = || g.resize(g.input(Symbol::int(Source::BlockSize), 63, &[leaf]), 64);
        match (self.stack_object(leaf), self.known(leaf)) {
            (Some(object), _) => object.size,
            (_, Some(Block::Parameter { position, .. })) => {
                self.copied_parameters.get(&position).map_or_else(any, |&size| g.int(64, size))
            }
            _ => self.by_definition(leaf, any(), |global| {
                Some(
                    global
                        .size
                        .map_or_else(|| g.max(any(), g.int(64, least_size(global)), false), |size| g.int(64, size)),
                )
            }),
        }
    }

    pub fn may_be_on_heap(&self, leaf: Term) -> Term {
        match self.known(leaf) {
            Some(Block::Stack(_)) => self.g.bool(self.stack_object(leaf).is_some_and(|object| object.is_on_heap)),
            Some(Block::Parameter { position, .. }) if self.copied_parameters.contains_key(&position) => FALSE,
            _ => self.by_definition(
                leaf,
                self.g.not(self.g.or(self.is_null_block(leaf), self.is_read_only(leaf))),
                |_| Some(FALSE),
            ),
        }
    }

    /// Whether LLVM can see that the object never changes.
    pub fn is_constant(&self, leaf: Term) -> Term {
        self.by_definition(leaf, self.is_in_region(leaf, Region::Constant), |global| {
            global.is_read_only.then_some(TRUE)
        })
    }

    /// An object that the caller owns may be read-only too.
    pub fn is_read_only(&self, leaf: Term) -> Term {
        let g = self.g;
        match self.known(leaf) {
            Some(Block::Stack(_)) => FALSE,
            Some(Block::Parameter { position, .. }) if self.copied_parameters.contains_key(&position) => FALSE,
            _ => {
                let by_caller = g.input(Symbol::int(Source::BlockIsReadOnly), 1, &[leaf]);
                g.or(self.is_constant(leaf), self.by_definition(leaf, by_caller, |_| Some(FALSE)))
            }
        }
    }
}
