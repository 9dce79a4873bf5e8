//! What makes one access to memory UB, and the reads and writes themselves.

use super::block::Block;
use super::{Content, Location, Span};
use crate::Side;
use crate::machine::{Lowered, Machine, Scalar, Value};
use crate::scene::Region;
use crate::term::{FALSE, TRUE, Term};
use lockstep_ir::Inst;

/// An access that a lane makes.
#[derive(Clone, Copy)]
pub struct Access {
    pub lane: usize,
    /// The path condition and the mask together.
    pub condition: Term,
    pub pointer: Scalar,
    pub size: Term,
    pub is_write: bool,
    /// The number of events before it. Accesses on two sides of a barrier do not race.
    pub interval: Term,
}

/// An access that is about to be made.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub inst: &'a Inst,
    pub space: u32,
    pub pointer: Scalar,
    pub size: Term,
    pub align: u64,
    /// Where it does not hold, nothing happens.
    pub mask: Term,
}

/// Reads and writes take account of alignment up to this.
const USEFUL_ALIGNMENT: u64 = 1 << 12;

impl Access {
    pub fn overlaps(&self, g: &crate::term::Graph, other: &Self) -> Term {
        let same_block = g.eq(self.pointer.block, other.pointer.block);
        if same_block == FALSE {
            return FALSE;
        }
        let starts_within = |a: &Self, b: &Self| g.ult(g.sub(a.pointer.bits, b.pointer.bits), b.size);
        g.and(same_block, g.or(starts_within(self, other), starts_within(other, self)))
    }
}

impl<'a> Machine<'_, 'a> {
    /// Records what would make the place unfit for any access, and gives its pointer without poison or `undef`.
    pub(super) fn check_place(&mut self, request: Request<'a>) -> Scalar {
        let g = self.g;
        let Request { space, size, align, mask, .. } = request;
        let ill_defined = self.is_ill_defined(request.pointer);
        let pointer = Scalar { poison: FALSE, ..self.settled(request.pointer) };
        let (is_inside, is_aligned) = (self.is_dereferenceable(space, pointer, size), self.is_aligned(pointer, align));
        self.undefined_if(g.and(mask, ill_defined), "an access through poison or undef");
        self.undefined_if(g.and_not(mask, is_inside), "an access outside its object");
        self.undefined_if(g.and_not(mask, is_aligned), "a misaligned access");
        let is_freed = self.is_freed(pointer.block);
        self.undefined_if(g.and(mask, is_freed), "an access to a freed object");
        self.check_region(space, pointer, mask);
        pointer
    }

    /// Private blocks carry no region, so a target may reach one only through its own space or one that the source uses.
    fn check_region(&mut self, space: u32, pointer: Scalar, mask: Term) {
        let Some(region) = self.scene.target.region(space).filter(|_| self.scene.target.is_gpu()) else { return };
        for &(leaf, applies) in self.stage.memory.cases(pointer.block).iter() {
            let is_foreign = match self.stage.memory.known(leaf) {
                Some(Block::Stack(index)) => region != Region::Private && self.stage.memory.stack[index].space != space,
                Some(Block::Parameter { position, .. }) if self.side == Side::Source => {
                    self.stage.parameter_regions.insert((position, region));
                    false
                }
                Some(Block::Parameter { position, .. }) => {
                    let own = self.scene.program(Side::Source).function.params[position].ty.address_space();
                    own.and_then(|own| self.scene.target.argument_region(own)) != Some(region)
                        && !self.stage.parameter_regions.contains(&(position, region))
                }
                _ => false,
            };
            self.withhold_proof_if(self.g.all([self.g.bool(is_foreign), applies, mask]));
        }
    }

    /// The same for all that would make this access UB.
    pub(super) fn check_access(&mut self, request: Request<'a>, is_write: bool) -> Lowered<Scalar> {
        let g = self.g;
        let (Request { inst, size, mask, .. }, pointer) = (request, self.check_place(request));
        if is_write {
            let state = self.thread().history.memory;
            let memory = &self.stage.memory;
            let is_frozen =
                memory.for_block(pointer.block, |leaf| g.or(memory.is_dead(state, leaf), memory.is_read_only(leaf)));
            self.undefined_if(g.and(mask, is_frozen), "a store to a constant or dead object");
        }
        let interval = self.thread().history.events;
        let access =
            Access { lane: self.lane, condition: g.and(self.guard(), mask), pointer, size, is_write, interval };
        // LLVM does not count a read of constant memory as an access.
        if is_write || self.scene.target.region(request.space) != Some(Region::Constant) {
            self.check_promised_access(pointer, mask, is_write);
        }
        self.check_initialization(&access, mask);
        self.check_aliasing(inst, access, mask)?;
        let memory = &self.stage.memory;
        if self.scene.is_wave && !memory.cases(pointer.block).iter().all(|case| memory.is_stack(case.0)) {
            self.run.accesses.push(access);
        }
        Ok(pointer)
    }

    pub(in crate::machine) fn read_bytes(&mut self, pointer: Scalar, size: u32, align: u64) -> Value {
        let state = self.thread().history.memory;
        self.stage.memory.read(state, Self::span(pointer, size, align))
    }

    pub(super) fn span(pointer: Scalar, size: u32, align: u64) -> Span {
        Span { block: pointer.block, offset: pointer.bits, size, align: align.min(USEFUL_ALIGNMENT) as u32 }
    }

    pub(in crate::machine) fn write_bytes(&mut self, mask: Term, pointer: Scalar, bytes: Value, align: u64) {
        self.note_stored(mask, pointer, &bytes);
        self.write(mask, pointer, &Content::Bytes { bytes, align: align.min(USEFUL_ALIGNMENT) as u32 });
    }

    pub(super) fn write(&mut self, mask: Term, pointer: Scalar, content: &Content) {
        let g = self.g;
        if mask == FALSE {
            return;
        }
        let (length, align) = match content {
            Content::Bytes { bytes, align } => (Some(g.int(64, bytes.len() as u64)), *align),
            Content::Fill { length, .. } | Content::Copy { length, .. } => (Some(*length), 1),
            Content::Undef | Content::Poison => (None, 1),
        };
        let state = self.thread().history.memory;
        self.thread().history.memory = self.stage.memory.write(state, mask, pointer, content);
        // Clearing an object matters only where an unknown function may have filled it.
        if length.is_some() || self.has_been_shown(pointer.block) {
            self.log_write(mask, pointer, length, align);
        }
    }

    pub(in crate::machine) fn log_write(&mut self, mask: Term, pointer: Scalar, length: Option<Term>, align: u32) {
        let g = self.g;
        let happens = if mask == TRUE { self.guard() } else { g.and(self.guard(), mask) };
        for &(block, applies) in self.stage.memory.cases(pointer.block).iter() {
            let location = Location {
                condition: g.and(happens, applies),
                block,
                offset: pointer.bits,
                length,
                align,
                seen_at: usize::MAX,
            };
            self.run.lanes[self.lane].writes.push(location);
        }
    }
}
