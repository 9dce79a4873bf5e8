//! Pointers as numbers, and the ways in which they escape.
//!
//! Most functions never look at an address, so objects get their places, and the rule that they do not overlap, only
//! once one does.

use super::memory::block::Block;
use super::{Machine, NO_BLOCK, Scalar};
use crate::Side;
use crate::scene::Region;
use crate::term::{FALSE, Source, Symbol, TRUE, Term};
use lockstep_ir::{Captured, Flags, IntPredicate};

/// The tag of a pointer that has been cast to another address space, where its address is unknown.
const CAST: u64 = 1 << 63;
/// The tag of a pointer that comes from a number or an unknown function.
pub const UNTRACED: u64 = 1 << 62;
/// The tag of a byte that the environment wrote, which may be part of a pointer.
pub const FOREIGN_BYTE: u64 = 1 << 61;
/// The tag of such a byte once `memcpy` has moved it.
pub const COPIED_BYTE: u64 = 1 << 60;
/// Flips at each cast, so that a pointer which has been there and back equals the original.
pub const OTHER_SPACE: u64 = 1 << 59;
pub const PARAMETER_TAGS: u32 = 59;

#[derive(Default)]
pub(super) struct Escapes {
    /// Private objects that hold pointers into others.
    held: Vec<(u32, u32)>,
    /// The private objects that any unknown function has been shown.
    shown: Vec<u32>,
    /// The private objects whose address has become a number.
    exposed: Vec<u32>,
    /// The other blocks whose address has, and each number that has become a pointer with its block.
    exposed_blocks: Vec<Term>,
    conversions: Vec<(Term, Term)>,
    /// The tags of the parameters that may have escaped.
    pub tags: u64,
    addresses_chosen: u64,
}

pub(super) struct Placed {
    block: Term,
    start: Term,
    size: Term,
    space: u32,
    /// The side of a stack object, and whether it shares its place with no other.
    stack: Option<(Side, bool)>,
}

impl Machine<'_, '_> {
    pub(super) fn has_tag(&self, tags: Term, wanted: u64) -> Term {
        self.stage.memory.has_tag(tags, wanted)
    }

    pub(super) fn with_tags(&self, pointer: Scalar, added: u64) -> Scalar {
        let tags = self.stage.memory.for_block(pointer.tags, |leaf| self.g.or(leaf, self.g.int(64, added)));
        Scalar { tags, ..pointer }
    }

    /// The address as a number of the space's width.
    pub(super) fn address(&mut self, space: u32, pointer: Scalar) -> Term {
        let g = self.g;
        let mut base = g.zero(64);
        for &(leaf, applies) in self.stage.memory.cases(pointer.block).iter() {
            if let Some(Block::Stack(index)) = self.stage.memory.known(leaf) {
                base = g.ite(applies, self.stack_address(index, leaf), base);
            }
        }
        let is_cast = self.has_tag(pointer.tags, CAST);
        if is_cast != FALSE {
            self.doubt_if(
                g.and_not(is_cast, pointer.poison),
                "the address of a pointer that was cast to another address space",
            );
            let name = self
                .stage
                .memory
                .for_block(pointer.block, |leaf| if self.stage.memory.is_stack(leaf) { NO_BLOCK } else { leaf });
            base = g.add(
                base,
                g.ite(
                    is_cast,
                    g.input(Symbol::int(Source::CastOffset), 64, &[g.int(32, space.into()), name]),
                    g.zero(64),
                ),
            );
        }
        g.resize(g.add(base, pointer.bits), self.layout.pointer_bits(space))
    }

    /// The n-th object whose address matters gets the same one on both sides. In a replay the source chooses its own.
    fn stack_address(&mut self, index: usize, block: Term) -> Term {
        let g = self.g;
        let object = &self.stage.memory.stack[index];
        if let Some(address) = object.address {
            return address;
        }
        let (bits, aligned) = (self.layout.pointer_bits(object.space), g.int(64, object.align.wrapping_neg()));
        // What is assumed of a place holds on every path, so it must not limit a size that is computed.
        let takes_room = g.and(object.exists, g.below(object.size, 1 << (bits.clamp(8, 64) - 8)));
        let size = if g.is_const(object.size) { object.size } else { g.ite(takes_room, object.size, g.zero(64)) };
        // A witness rests on no two objects sharing a place.
        let is_exclusive = !object.is_scoped && !object.is_on_heap && self.frames.len() == 1
            || self.is_replay() && self.side == Side::Target;
        let space = object.space;
        self.escapes.addresses_chosen += 1;
        let chosen = if self.chooses_placement() {
            self.unknown(bits)
        } else {
            g.input(Symbol::int(Source::StackAddress), bits, &[g.int(32, self.escapes.addresses_chosen)])
        };
        let start = g.and(g.resize_signed(chosen, 64), aligned);
        self.stage.memory.stack[index].address = Some(start);
        let is_allowed = if self.is_null_valid(space) { TRUE } else { g.not(g.is_zero(start)) };
        self.require_placement(
            g.all([is_allowed, g.not(g.add_overflows(start, size, false)), g.fits(g.add(start, size), bits, true)]),
            true,
        );
        // The source's objects have these addresses too, and may be kept apart where the target's are not.
        let is_at = |placed: &Placed, side, exclusive| placed.stack == Some((side, exclusive));
        let was_exclusive = self.stage.placed.iter().any(|old| old.start == start && is_at(old, Side::Source, true));
        let may_share = !is_exclusive && self.stage.placed.iter().any(|other| is_at(other, Side::Target, false));
        self.withhold_proof_if(g.bool(was_exclusive && may_share));
        self.place(Placed { block, start, size, space, stack: Some((self.side, is_exclusive)) });
        start
    }

    fn chooses_placement(&self) -> bool {
        self.is_replay() && self.side == Side::Source
    }

    fn require_placement(&mut self, condition: Term, concerns_stack: bool) {
        if concerns_stack && self.chooses_placement() {
            self.run.placement.push(condition)
        } else {
            self.stage.assume(condition)
        }
    }

    fn place(&mut self, new: Placed) {
        let g = self.g;
        if self.stage.placed.iter().any(|placed| placed.block == new.block) {
            return;
        }
        for index in 0..self.stage.placed.len() {
            let old = &self.stage.placed[index];
            // In a proof, the object behind a `noalias` parameter may be part of any other.
            let is_view = |placed: &Placed| {
                !self.is_replay() && matches!(self.stage.memory.known(placed.block), Some(Block::Parameter { .. }))
            };
            let must_be_apart = match (old.stack, new.stack) {
                (Some((side, _)), _) if side != self.side => false,
                (Some((_, old_is_exclusive)), Some((_, new_is_exclusive))) => old_is_exclusive || new_is_exclusive,
                (None, None) => !is_view(old) && !is_view(&new),
                _ => true,
            };
            if must_be_apart && old.space == new.space {
                let ends_before = |a: &Placed, b: &Placed| g.ule(g.add(a.start, a.size), b.start);
                let apart = g.any([g.eq(old.block, new.block), ends_before(old, &new), ends_before(&new, old)]);
                self.require_placement(apart, old.stack.is_some() || new.stack.is_some());
            }
        }
        self.stage.placed.push(new);
    }

    /// The address, for a use that can tell objects apart by it.
    fn placed_address(&mut self, space: u32, pointer: Scalar) -> Term {
        for &(block, _) in self.stage.memory.cases(pointer.block).iter() {
            let memory = &self.stage.memory;
            let is_void = block == NO_BLOCK || memory.known(block) == Some(Block::Null) && !self.is_null_valid(space);
            if !is_void && !memory.is_stack(block) && !self.g.has_variable(block) {
                self.place(Placed { block, start: memory.start(block), size: memory.size(block), space, stack: None });
            }
        }
        self.address(space, pointer)
    }

    pub(super) fn is_null(&mut self, space: u32, pointer: Scalar) -> Term {
        let memory = &self.stage.memory;
        let is_object = memory.is_stack(pointer.block) || matches!(memory.known(pointer.block), Some(Block::Global(_)));
        if is_object
            && !self.is_null_valid(space)
            && self.is_in_bounds(space, pointer) == TRUE
            && self.has_tag(pointer.tags, CAST) == FALSE
        {
            return FALSE;
        }
        self.g.is_zero(self.address(space, pointer))
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        space: u32,
        x: Scalar,
        y: Scalar,
    ) -> Scalar {
        use IntPredicate::*;
        let g = self.g;
        let (is_equality, null) = (matches!(predicate, Eq | Ne), self.null(space));
        if let Some(&other) =
            [(x, y), (y, x)].iter().find(|pair| pair.0 == null && is_equality && flags.is_empty()).map(|pair| &pair.1)
        {
            self.check_gained_capture(other, TRUE, Captured::ADDRESS_IS_NULL);
            return Scalar::new(g.xor(self.is_null(space, other), g.bool(predicate == Ne)), other.poison);
        }
        [x, y].into_iter().for_each(|pointer| self.check_gained_capture(pointer, TRUE, Captured::ADDRESS));
        let [x_is_cast, y_is_cast] = [x, y].map(|pointer| self.has_tag(pointer.tags, CAST));
        let has_same_base = x.block == y.block && x_is_cast == y_is_cast && flags.is_empty();
        let is_ordered_by_offset = matches!(predicate, Ult | Ule | Ugt | Uge)
            && [x, y].iter().all(|&pointer| self.is_in_bounds(space, pointer) == TRUE);
        let [a, b] = [x, y].map(|pointer| match has_same_base && (is_equality || is_ordered_by_offset) {
            true => pointer.with_bits(g.resize(pointer.bits, self.layout.pointer_bits(space))),
            false => pointer.with_bits(self.placed_address(space, pointer)),
        });
        self.compare_ints(predicate, flags, a, b)
    }

    /// `ptrtoint`, or without the provenance `ptrtoaddr`.
    pub(super) fn expose_address(&mut self, space: u32, pointer: Scalar, with_provenance: bool) -> Term {
        self.check_promised_capture(pointer, TRUE, super::calls::Capture::Address);
        self.check_gained_capture(pointer, TRUE, if with_provenance { Captured::all() } else { Captured::ADDRESS });
        let address = self.placed_address(space, pointer);
        if !with_provenance {
            return self.g.resize(address, self.layout.index_bits(space));
        }
        for &(leaf, _) in self.stage.memory.cases(pointer.block).iter() {
            match self.stage.memory.private_id(leaf) {
                Some(id) if !self.escapes.exposed.contains(&id) => self.escapes.exposed.push(id),
                None if leaf != NO_BLOCK && !self.escapes.exposed_blocks.contains(&leaf) => {
                    self.escapes.exposed_blocks.push(leaf);
                    self.escapes
                        .conversions
                        .clone()
                        .into_iter()
                        .for_each(|(address, owner)| self.assume_owner(address, owner, leaf));
                }
                _ => {}
            }
        }
        self.capture_indirectly(pointer);
        address
    }

    /// `inttoptr`: a pointer into whichever exposed object holds the address.
    pub(super) fn pointer_from_int(&mut self, space: u32, number: Scalar) -> Scalar {
        let g = self.g;
        let address = g.resize_signed(g.resize(number.bits, self.layout.pointer_bits(space)), 64);
        if g.small(address) == Some(0) {
            return self.null(space).poisoned_if(g, number.poison);
        }
        let symbol = Symbol { element: space as u16, ..Symbol::int(Source::Owner) };
        let owner = self.foreign_block(symbol, &[address], space, self.scene.target.region(space));
        self.stage.assume(g.implies(g.is_zero(address), self.stage.memory.is_null_block(owner)));
        self.escapes.conversions.push((address, owner));
        self.escapes.exposed_blocks.clone().into_iter().for_each(|leaf| self.assume_owner(address, owner, leaf));
        let mut pointer = Scalar { bits: address, poison: number.poison, block: owner, tags: g.int(64, UNTRACED) };
        let mut is_certain = self.holds_address(owner, address);
        let known =
            self.escapes.exposed.iter().chain(&self.run.captured).copied().collect::<std::collections::BTreeSet<_>>();
        for block in known.into_iter().map(|id| g.int(32, id.into())) {
            let offset = match self.stage.memory.known(block) {
                Some(Block::Stack(index)) => g.sub(address, self.stack_address(index, block)),
                _ => address,
            };
            let is_inside = self.holds_address(block, offset);
            pointer = Scalar::select(g, is_inside, Scalar { bits: offset, block, ..pointer }, pointer);
            is_certain = g.or(is_certain, is_inside);
        }
        // An address outside every object, or in an object that overlaps another, could be based on either.
        self.placed_address(space, pointer);
        let has_exposed = g.bool(!self.escapes.exposed.is_empty() || !self.escapes.exposed_blocks.is_empty());
        self.doubt_if(
            g.and_not(has_exposed, g.or(is_certain, number.poison)),
            "a pointer made from an address outside every object",
        );
        pointer
    }

    fn holds_address(&self, leaf: Term, offset: Term) -> Term {
        self.g.ult(self.g.sub(offset, self.stage.memory.start(leaf)), self.stage.memory.size(leaf))
    }

    fn assume_owner(&mut self, address: Term, owner: Term, exposed: Term) {
        let g = self.g;
        let region = |block| g.extract(block, super::block::NUMBER_BITS, super::block::REGION_BITS);
        let is_candidate = g.and(self.holds_address(exposed, address), g.eq(region(owner), region(exposed)));
        self.stage.assume(g.implies(is_candidate, g.eq(owner, exposed)));
    }

    /// A cast keeps the object and the offset. One to a narrower space is poison unless it can be undone.
    pub(super) fn cast_address_space(&mut self, from: u32, to: u32, pointer: Scalar) -> Scalar {
        let g = self.g;
        if self.scene.target.region(to) == Some(Region::Constant) {
            let memory = &self.stage.memory;
            let is_constant = memory.for_block(pointer.block, |leaf| memory.is_constant(leaf));
            self.doubt_if(g.not(is_constant), "a cast of writable memory to a constant address space");
        }
        let is_narrower = self.layout.pointer_bits(to) < self.layout.pointer_bits(from);
        let is_lost = if is_narrower { g.not(g.fits(pointer.bits, self.layout.pointer_bits(to), true)) } else { FALSE };
        self.doubt_if(is_lost, "a cast to an address space that cannot hold the pointer");
        if self.is_null_valid(from) != self.is_null_valid(to) {
            let memory = &self.stage.memory;
            let is_null = g.and_not(memory.for_block(pointer.block, |leaf| memory.is_null_block(leaf)), pointer.poison);
            self.doubt_if(is_null, "a cast of null between spaces of which only one has an object there");
        }
        let flip = |leaf| g.xor(leaf, g.int(64, OTHER_SPACE));
        let tags = self.stage.memory.for_block(pointer.tags, flip);
        self.with_tags(Scalar { tags, ..pointer }, CAST).poisoned_if(g, is_lost)
    }

    fn private_objects(&self, block: Term) -> Vec<u32> {
        let memory = &self.stage.memory;
        memory.cases(block).iter().filter_map(|case| memory.private_id(case.0)).collect()
    }

    /// Gives the pointer's object to the environment for good, and those that it holds pointers into.
    pub(super) fn capture(&mut self, pointer: Scalar) {
        self.note_escape(pointer);
        self.private_objects(pointer.block).into_iter().for_each(|id| self.capture_object(id));
    }

    fn note_escape(&mut self, pointer: Scalar) {
        for &(leaf, _) in self.stage.memory.cases(pointer.tags).iter() {
            self.escapes.tags |= self.g.small(leaf).unwrap_or(u64::MAX) & ((1 << PARAMETER_TAGS) - 1);
        }
    }

    fn capture_object(&mut self, id: u32) {
        if !self.run.captured.contains(&id) {
            self.run.captured.push(id);
            self.capture_contents(id);
        }
    }

    fn capture_contents(&mut self, container: u32) {
        if !self.is_replay() {
            let held: Vec<u32> =
                self.escapes.held.iter().filter(|pair| pair.0 == container).map(|pair| pair.1).collect();
            held.into_iter().for_each(|id| self.capture_object(id));
        }
    }

    /// An escape that a pass may remove. A replay's environment makes no use of those.
    pub(super) fn capture_indirectly(&mut self, pointer: Scalar) {
        self.note_escape(pointer);
        if !self.is_replay() {
            self.capture(pointer);
        }
    }

    /// The private objects that a call with these pointer arguments knows: first those given away for good.
    pub(super) fn show(&mut self, pointers: &[Scalar], with_captured: bool) -> Vec<(u32, bool)> {
        let lent: Vec<u32> = pointers.iter().flat_map(|pointer| self.private_objects(pointer.block)).collect();
        let is_released = |&id: &u32| {
            self.stage.memory.stack_object(self.g.int(32, id.into())).is_some_and(|object| object.is_released)
        };
        self.withhold_proof_if(self.g.bool(lent.iter().any(is_released)));
        lent.iter().for_each(|&id| self.capture_contents(id));
        let mut known: Vec<(u32, bool)> =
            self.run.captured.iter().filter(|_| with_captured).map(|&id| (id, true)).collect();
        for id in lent {
            if !known.iter().any(|entry| entry.0 == id) {
                known.push((id, false));
            }
        }
        self.escapes.shown.extend(
            known.iter().map(|entry| entry.0).filter(|id| !self.escapes.shown.contains(id)).collect::<Vec<_>>(),
        );
        known
    }

    pub(super) fn has_been_shown(&self, block: Term) -> bool {
        self.private_objects(block).iter().any(|id| self.escapes.shown.contains(id))
    }

    /// Whether the pointer is into the stack, and nothing else can know the object.
    pub(super) fn is_unshared(&self, pointer: Scalar) -> bool {
        self.stage.memory.cases(pointer.block).iter().all(|case| self.stage.memory.is_stack(case.0))
            && !self.is_captured(pointer)
    }

    pub(super) fn is_captured(&self, pointer: Scalar) -> bool {
        self.private_objects(pointer.block).iter().any(|id| self.run.captured.contains(id))
    }

    pub(super) fn note_stored(&mut self, mask: Term, place: Scalar, bytes: &[Scalar]) {
        let mut pointers: Vec<Scalar> =
            bytes.iter().filter(|byte| byte.block != NO_BLOCK).map(|byte| byte.with_bits(FALSE)).collect();
        pointers.dedup();
        for pointer in pointers {
            let memory = &self.stage.memory;
            let is_outside = memory.for_block(place.block, |leaf| self.g.bool(!memory.is_stack(leaf)));
            self.check_promised_capture(pointer, self.g.and(mask, is_outside), super::calls::Capture::Whole);
            self.check_gained_capture(pointer, mask, Captured::all());
            if self.is_unshared(place) {
                // A callee that is lent the object can load the pointer from it.
                if self.side == Side::Target && !self.is_replay() {
                    self.note_escape(pointer);
                }
                for container in self.private_objects(place.block) {
                    let held = self.private_objects(pointer.block).into_iter().map(|id| (container, id));
                    self.escapes.held.extend(held.filter(|pair| !self.escapes.held.contains(pair)).collect::<Vec<_>>());
                }
            } else {
                self.capture_indirectly(pointer);
            }
        }
    }

    pub(super) fn note_copied(&mut self, to: Scalar, from: Scalar) {
        let containers = self.private_objects(from.block);
        let held = self.escapes.held.iter().filter(|pair| containers.contains(&pair.0));
        let pointers: Vec<Scalar> =
            held.map(|pair| Scalar { block: self.g.int(32, pair.1.into()), ..Scalar::defined(FALSE) }).collect();
        self.note_stored(TRUE, to, &pointers);
    }
}
