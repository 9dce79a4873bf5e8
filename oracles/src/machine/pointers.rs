//! Pointers as places: where they come from, their arithmetic, and what they may access.

use super::addresses::UNTRACED;
use super::memory::block;
use super::{Kind, Lowered, Machine, Scalar};
use crate::scene::Region;
use crate::term::{FALSE, Part, Symbol, TRUE, Term, ZERO_64};
use lockstep_ir::{Flags, Type};

impl Machine<'_, '_> {
    pub(super) fn null(&self, space: u32) -> Scalar {
        Scalar {
            block: self.g.int(32, block::null(self.scene.target.region(space), space).into()),
            ..Scalar::defined(ZERO_64)
        }
    }

    pub(super) fn is_null_valid(&self, space: u32) -> bool {
        space != 0
            || self
                .frames
                .last()
                .map_or(self.scene.program(self.side).function, |promises| promises.function)
                .attrs
                .has("null_pointer_is_valid")
    }

    pub(super) fn global_pointer(&mut self, index: usize) -> Scalar {
        let block = self.stage.memory.global_block(index);
        self.assume_well_formed(block, self.scene.globals[index].space);
        Scalar { block, ..Scalar::defined(self.stage.memory.start(block)) }
    }

    /// A block that the environment picks, in this region if one is given.
    pub(super) fn foreign_block(
        &mut self,
        symbol: Symbol,
        operands: &[Term],
        space: u32,
        region: Option<Region>,
    ) -> Term {
        let g = self.g;
        let block = match region {
            Some(region) => g.concat(
                g.int(block::REGION_BITS + 1, region as u64),
                g.input(symbol.part(Part::Block), block::NUMBER_BITS, operands),
            ),
            None => g.resize(g.input(symbol.part(Part::Block), block::NUMBER_BITS + block::REGION_BITS, operands), 32),
        };
        self.assume_well_formed(block, space);
        if self.is_replay() {
            // LLVM may know that the environment has never had an internal global's address.
            for (index, _) in self.scene.globals.values().enumerate().filter(|(_, global)| global.is_local) {
                self.stage.assume(g.ne(block, self.stage.memory.global_block(index)));
            }
        }
        let is_null = self.stage.memory.is_null_block(block);
        self.stage.assume(g.implies(is_null, g.eq(block, self.null(space).block)));
        block
    }

    /// A pointer into `block` at an address that the environment picks, inside the object or not.
    pub(super) fn foreign_pointer(&mut self, symbol: Symbol, operand: Term, space: u32, block: Term) -> Scalar {
        let g = self.g;
        let address = g.input(symbol.part(Part::Address), self.layout.pointer_bits(space), &[operand, block]);
        if self.stage.memory.private_id(block).is_none() {
            self.stage.assume(g.implies(g.is_zero(address), self.stage.memory.is_null_block(block)));
            return Scalar { block, ..Scalar::defined(g.resize_signed(address, 64)) };
        }
        Scalar {
            block: g.ite(g.is_zero(address), self.null(space).block, block),
            ..Scalar::defined(g.resize_signed(address, 64))
        }
    }

    /// A pointer that an unknown function returns, perhaps into an object that it was given.
    pub(super) fn returned_pointer(&mut self, symbol: Symbol, call: Term, space: u32, known: &[(u32, bool)]) -> Scalar {
        let g = self.g;
        let block = self.foreign_block(symbol, &[call], space, self.scene.target.region(space));
        let mut pointer = self.foreign_pointer(symbol, call, space, block);
        let slot = g.input(symbol.part(Part::Slot), 16, &[call]);
        for (number, &(id, _)) in (1..).zip(known).filter(|(_, entry)| entry.1) {
            let block = g.int(32, id.into());
            // Near offsets cover a small object, and give samples a chance to hit it.
            let is_small =
                self.is_replay() || g.small(self.stage.memory.size(block)).is_some_and(|size| size < 1 << 14);
            let offset = g.resize_signed(g.input(symbol, if is_small { 16 } else { 64 }, &[call]), 64);
            let inside = Scalar { block, ..Scalar::defined(g.add(self.stage.memory.start(block), offset)) };
            pointer = Scalar::select(g, g.equals(slot, number), inside, pointer);
        }
        Scalar { tags: g.int(64, UNTRACED), ..pointer }
    }

    /// No object wraps around its address space or covers half of it, and few start at zero.
    pub(super) fn assume_well_formed(&mut self, leaf: Term, space: u32) {
        let (g, memory) = (self.g, &self.stage.memory);
        let (start, size, bits) = (memory.start(leaf), memory.size(leaf), self.layout.index_bits(space));
        // Where null is an address, an object may have it: the first variable in workgroup memory does.
        let is_named = matches!(memory.known(leaf), Some(block::Block::Global(_) | block::Block::Parameter { .. }));
        let may_be_at_zero = g.or(memory.is_null_block(leaf), g.bool(is_named && space != 0 && !self.is_replay()));
        let mut facts = vec![g.or(may_be_at_zero, g.not(g.is_zero(start))), g.not(g.add_overflows(start, size, false))];
        if bits < 64 {
            facts.extend([
                g.fits(start, bits, true),
                g.fits(g.add(start, size), bits, true),
                g.below(size, 1 << (bits - 1)),
            ]);
        }
        facts.into_iter().for_each(|fact| self.stage.assume(fact));
    }

    /// Whether `size` bytes from the pointer lie in its object; for no bytes, whether it points in or just past it.
    fn is_within(&self, space: u32, pointer: Scalar, size: Term) -> Term {
        let (g, memory) = (self.g, &self.stage.memory);
        memory.for_block(pointer.block, |leaf| {
            let (position, limit) = (g.sub(pointer.bits, memory.start(leaf)), memory.size(leaf));
            let fits = g.and(g.ule(size, limit), g.ule(position, g.sub(limit, size)));
            let only_null = || g.and(g.is_zero(size), g.is_zero(pointer.bits));
            if self.is_null_valid(space) { fits } else { g.ite(memory.is_null_block(leaf), only_null(), fits) }
        })
    }

    pub(super) fn is_dereferenceable(&self, space: u32, pointer: Scalar, size: Term) -> Term {
        let (g, memory) = (self.g, &self.stage.memory);
        let region = self.scene.target.region(space).filter(|_| self.scene.target.is_gpu());
        let is_present = memory.for_block(pointer.block, |leaf| match (memory.stack_object(leaf), region) {
            (Some(object), _) => g.bool(!object.is_released),
            _ if leaf == super::NO_BLOCK => FALSE,
            (None, Some(region)) if memory.private_id(leaf).is_none() => {
                let is_constant =
                    if region == Region::Global { memory.is_in_region(leaf, Region::Constant) } else { FALSE };
                g.or(memory.is_in_region(leaf, region), is_constant)
            }
            _ => TRUE,
        });
        g.and(is_present, self.is_within(space, pointer, size))
    }

    pub(super) fn is_in_bounds(&self, space: u32, pointer: Scalar) -> Term {
        self.is_within(space, pointer, ZERO_64)
    }

    pub(super) fn is_aligned(&self, pointer: Scalar, align: u64) -> Term {
        let (g, memory) = (self.g, &self.stage.memory);
        if align <= 1 {
            return TRUE;
        }
        let is_multiple = |address| g.is_zero(g.low_bits(address, align.ilog2()));
        memory.for_block(pointer.block, |leaf| match memory.stack_object(leaf) {
            // Unless the function has looked at the address, some placement of the object makes this misaligned.
            Some(object) if object.align < align => {
                object.address.map_or(FALSE, |base| is_multiple(g.add(base, pointer.bits)))
            }
            _ => is_multiple(pointer.bits),
        })
    }

    /// The pointer moved by an offset of the index width. Higher bits of its address stay as they are.
    pub(super) fn advanced(&self, space: u32, pointer: Scalar, offset: Term) -> Scalar {
        let g = self.g;
        let (index_bits, bits) = (g.width(offset), self.layout.pointer_bits(space));
        let low = g.add(g.resize(pointer.bits, index_bits), offset);
        let address =
            if index_bits < bits { g.concat(g.extract(pointer.bits, index_bits, bits - index_bits), low) } else { low };
        pointer.with_bits(g.resize_signed(address, 64))
    }

    pub(super) fn element_pointer(
        &mut self,
        element: &Type,
        flags: Flags,
        space: u32,
        base: Scalar,
        indices: &[Scalar],
    ) -> Lowered<Scalar> {
        let g = self.g;
        let width = self.layout.index_bits(space);
        let is_inbounds = flags.contains(Flags::INBOUNDS);
        let checks = [(true, flags.intersects(Flags::INBOUNDS | Flags::NUSW)), (false, flags.contains(Flags::NUW))];
        let signs = || checks.into_iter().filter(|check| check.1).map(|check| check.0);
        let (mut pointer, mut ty, mut total) = (base, element, g.zero(width));
        let (mut poison, mut leaves_object, mut has_offset) = (base.poison, FALSE, false);
        for (position, index) in indices.iter().enumerate() {
            let offset = match self.module.resolve(ty) {
                Type::Struct(structure) if position > 0 => {
                    let field = g.small(index.bits).unwrap_or(u64::MAX) as usize;
                    let (Some(next), Some(offset)) =
                        (structure.fields.get(field), self.layout.field_offset(self.module, structure, field))
                    else {
                        return self.unsupported("this struct index");
                    };
                    ty = next;
                    g.int(width, offset)
                }
                outer => {
                    if let (Type::Array(_, inner) | Type::Vector(_, inner), 1..) = (outer, position) {
                        ty = inner;
                    }
                    // The elements of a vector lie without padding.
                    let stride = if position > 0 && outer.is_vector() {
                        self.stored_size(ty)?.into()
                    } else {
                        self.size_of(ty)?
                    };
                    let (count, stride) = (g.resize_signed(index.bits, width), g.int(width, stride));
                    let wraps =
                        |signed| g.or(g.not(g.fits(index.bits, width, signed)), g.mul_overflows(count, stride, signed));
                    poison = g.or(poison, g.any(signs().map(wraps)));
                    g.mul(count, stride)
                }
            };
            poison = g.any([poison, index.poison, g.any(signs().map(|signed| g.add_overflows(total, offset, signed)))]);
            total = g.add(total, offset);
            has_offset |= g.small(offset) != Some(0);
            if g.small(offset) == Some(0) {
                continue;
            } else if is_inbounds {
                // Inside an object nothing wraps, so the sum can stay wide, where equal bases cancel.
                pointer = pointer.with_bits(g.add(pointer.bits, g.resize_signed(offset, 64)));
                // The bounds of a place that the source reaches in other steps should be the source's terms too.
                let mut swept = [Scalar { poison, ..pointer }].into();
                self.sweep(&[Kind::Pointer(space)], &mut swept);
                (pointer.bits, poison) = (swept[0].bits, swept[0].poison);
                leaves_object = g.or(leaves_object, g.not(self.is_in_bounds(space, pointer)));
                poison = g.or(poison, if checks[1].1 { g.sign(offset) } else { FALSE });
            } else {
                for signed in signs() {
                    let address = g.resize(self.address(space, pointer), width);
                    let carries = g.add_overflows(address, offset, false);
                    let wraps =
                        if signed { g.and_not(g.xor(carries, g.sign(offset)), g.is_zero(offset)) } else { carries };
                    poison = g.or(poison, wraps);
                }
                pointer = self.advanced(space, pointer, offset);
            }
        }
        if is_inbounds {
            let moves = g.any(indices.iter().map(|index| g.not(g.is_zero(index.bits))));
            // LLVM drops indices into empty types, which move nothing.
            let moves = if has_offset { moves } else { FALSE };
            poison = g.or(poison, g.and(moves, g.or(leaves_object, g.not(self.is_in_bounds(space, base)))));
        }
        Ok(Scalar { poison, ..pointer })
    }

    pub(super) fn mask_pointer(&mut self, space: u32, pointer: Scalar, mask: Scalar) -> Scalar {
        let g = self.g;
        let width = self.layout.index_bits(space);
        let mask_bits = g.resize(mask.bits, width);
        let cleared = g.not(mask_bits);
        let memory = &self.stage.memory;
        let keeps_base = |leaf| {
            memory
                .stack_object(leaf)
                .is_none_or(|object| g.small(cleared).is_some_and(|cleared| cleared < object.align))
        };
        let masked = if memory.cases(pointer.block).iter().all(|case| keeps_base(case.0))
            && width == self.layout.pointer_bits(space)
        {
            pointer.with_bits(g.resize_signed(g.and(g.resize(pointer.bits, width), mask_bits), 64))
        } else {
            let address = g.resize(self.address(space, pointer), width);
            self.advanced(space, pointer, g.neg(g.and(address, cleared)))
        };
        masked.poisoned_if(g, mask.poison)
    }
}
