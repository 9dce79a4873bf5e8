//! The intrinsics that work on memory: copies, fills, masked accesses and lifetime markers.

use super::access::Request;
use super::{Content, block};
use crate::machine::addresses::{COPIED_BYTE, FOREIGN_BYTE};
use crate::machine::control::Frame;
use crate::machine::operations::Operand;
use crate::machine::structure::marked_alloca;
use crate::machine::{Kind, Lowered, Machine, Scalar, Value};
use crate::term::{FALSE, TRUE, Term, ZERO_64};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{ConstantKind, Inst, Type};

/// A copy or fill of at most this many bytes becomes a plain store.
const LONGEST_EXPANDED: u64 = 256;

impl<'a> Machine<'_, 'a> {
    pub(in crate::machine) fn memory_intrinsic(
        &mut self,
        frame: &Frame<'a>,
        intrinsic: Intrinsic,
        inst: &'a Inst,
        args: &[Operand],
    ) -> Lowered<Value> {
        use Intrinsic::*;
        match intrinsic {
            LifetimeStart | LifetimeEnd => self.mark_lifetime(frame, inst, args, intrinsic == LifetimeStart)?,
            MaskedLoad | MaskedGather => return self.masked(inst, &inst.ty, args, None),
            MaskedStore | MaskedScatter => return self.masked(inst, &args[0].ty, &args[1..], Some(&args[0].value)),
            _ if args.len() == 4 => self.transfer(intrinsic, inst, args)?,
            _ => return self.unsupported(format!("this form of {}", intrinsic.name())),
        }
        Ok(Value::new())
    }

    fn argument_align(inst: &Inst, position: usize) -> Option<u64> {
        inst.call()?.arg_attrs[position].align()
    }

    /// Holds an access through the argument at `position` to that argument's attributes.
    fn check_stated_access(&mut self, inst: &Inst, position: usize, is_write: bool, happens: Term) {
        let denials = ["readnone", if is_write { "readonly" } else { "writeonly" }];
        let is_denied = inst.call().is_some_and(|call| denials.iter().any(|word| call.arg_attrs[position].has(word)));
        self.undefined_if(self.g.and(happens, self.g.bool(is_denied)), "an access that its attributes forbid");
    }

    fn transfer(&mut self, intrinsic: Intrinsic, inst: &'a Inst, args: &[Operand]) -> Lowered<()> {
        let g = self.g;
        let length = self.well_defined(args[2].value[0], "a length that is poison or undef").bits;
        self.undefined_if(g.not(g.fits(length, 64, false)), "an access outside its object");
        let length = g.resize(length, 64);
        let mask = g.not(g.is_zero(length));
        let request = |position: usize| Request {
            inst,
            space: args[position].ty.address_space().unwrap_or(0),
            pointer: args[position].value[0],
            size: length,
            align: Self::argument_align(inst, position).unwrap_or(1),
            mask,
        };
        let is_fill = matches!(intrinsic, Intrinsic::MemSet | Intrinsic::MemSetInline);
        let from = if is_fill { None } else { Some(self.check_access(request(1), false)?) };
        let to = self.check_access(request(0), true)?;
        for (pointer, given) in [Some(to), from].into_iter().flatten().zip(args) {
            self.check_tail_access(self.is_tail_call(Some(inst)), pointer, mask);
            // Older versions let passes assume that the pointers are valid even then.
            self.doubt_if(g.and_not(given.value[0].poison, mask), "an empty transfer through poison");
        }
        self.check_stated_access(inst, 0, true, mask);
        self.check_stated_access(inst, 1, false, mask);
        self.doubt_if(args[3].value[0].bits, "a volatile memcpy or memset");
        if args[3].value[0].bits == TRUE && !self.is_replay() {
            // Passes split volatile transfers, so only a proof insists on them. The event lacks the bytes that move.
            self.withhold_proof_if(TRUE);
            self.touch_device(
                intrinsic.name(),
                vec![(Kind::Pointer(request(0).space), to), (Kind::Int(64), Scalar::defined(length))],
                0,
            )?;
        }
        if let Some(from) = from.filter(|_| intrinsic != Intrinsic::MemMove) {
            let distance = g.sub(to.bits, from.bits);
            let overlaps =
                g.and_not(g.or(g.ult(distance, length), g.ult(g.neg(distance), length)), g.is_zero(distance));
            self.undefined_if(g.and(g.eq(to.block, from.block), overlaps), "a memcpy between overlapping places");
        }
        match (g.small(length).filter(|&length| length <= LONGEST_EXPANDED), from) {
            (Some(0), _) => {}
            (Some(length), None) => {
                let bytes = (0..length).map(|_| self.redraw(args[1].value[0])).collect();
                self.write_bytes(TRUE, to, bytes, request(0).align);
            }
            (Some(length), Some(from)) => {
                let bytes = self.read_bytes(from, length as u32, request(1).align);
                let mut bytes = self.redrawn(bytes);
                for byte in &mut bytes {
                    byte.tags =
                        g.ite(self.has_tag(byte.tags, FOREIGN_BYTE), g.int(64, FOREIGN_BYTE | COPIED_BYTE), byte.tags);
                }
                self.write_bytes(TRUE, to, bytes, request(0).align);
            }
            (None, None) => self.write(TRUE, to, &Content::Fill { byte: args[1].value[0], length }),
            (None, Some(from)) => self.copy(to, from, length),
        }
        Ok(())
    }

    pub(in crate::machine) fn copy(&mut self, to: Scalar, from: Scalar, length: Term) {
        self.note_copied(to, from);
        let state = self.thread().history.memory;
        self.write(TRUE, to, &Content::Copy { state, block: from.block, offset: from.bits, length });
    }

    /// Copies the object of a `byval` argument to a new one. A stated alignment holds of both.
    pub(in crate::machine) fn copy_argument(
        &mut self,
        inst: &'a Inst,
        space: u32,
        pointer: Scalar,
        ty: &Type,
        stated_align: Option<u64>,
        is_read: bool,
    ) -> Lowered<Scalar> {
        let size = self.size_of(ty)?;
        let (length, align) =
            (self.g.int(64, size), stated_align.or(self.layout.abi_align(self.module, ty)).unwrap_or(1));
        let request = Request {
            inst,
            space,
            pointer,
            size: length,
            align: stated_align.unwrap_or(1),
            mask: self.g.bool(size > 0),
        };
        // Whether a copy that the callee may not read counts as a read is unsettled, so no verdict rests on it.
        let is_read = is_read || (self.side == crate::Side::Target) != self.is_replay();
        let from = if is_read { self.check_access(request, false)? } else { self.check_place(request) };
        let copy = self.allocate(length, align, space, false);
        if size <= LONGEST_EXPANDED {
            let bytes = self.read_bytes(from, size as u32, stated_align.unwrap_or(1));
            self.write_bytes(TRUE, copy, bytes, align);
        } else {
            self.copy(copy, from, length);
        }
        Ok(copy)
    }

    /// `args` are the pointer or pointers, the alignment before LLVM 22, the mask, and a load's default.
    fn masked(&mut self, inst: &'a Inst, ty: &Type, args: &[Operand], stored: Option<&Value>) -> Lowered<Value> {
        let g = self.g;
        let element = ty.scalar();
        let size = self.stored_size(element)?;
        if self.layout.size_bits(self.module, element) != Some(u64::from(size) * 8) {
            return self.unsupported(format!("a masked access of {ty}"));
        }
        let (pointers, is_gather) = (&args[0], args[0].ty.is_vector());
        let has_align = args.len() + usize::from(stored.is_some()) == 4;
        let stated = if has_align {
            g.small(args[1].value[0].bits)
        } else {
            Self::argument_align(inst, stored.is_some().into())
        };
        let align = match stated {
            Some(0) => self.layout.abi_align(self.module, element).unwrap_or(1),
            stated => stated.unwrap_or(1),
        };
        let mut result = Value::new();
        for (lane, &enabled) in args[1 + usize::from(has_align)].value.iter().enumerate() {
            // What a poison mask does is unsettled. Here the lane may be accessed, and what it moves is poison.
            self.doubt_if(enabled.poison, "a masked access under a poison mask");
            let enabled = self.settled(enabled);
            let distance = if is_gather { 0 } else { lane as u64 * u64::from(size) };
            let pointer = pointers.value[if is_gather { lane } else { 0 }];
            let request = Request {
                inst,
                space: pointers.ty.address_space().unwrap_or(0),
                pointer: pointer.with_bits(g.add_int(pointer.bits, distance)),
                size: g.int(64, size.into()),
                align: align.min(1 << distance.trailing_zeros().min(32)),
                mask: g.or(enabled.bits, enabled.poison),
            };
            let default = args.last().filter(|_| stored.is_none()).map(|defaults| defaults.value[lane]);
            if request.mask == FALSE {
                result.extend(default);
                continue;
            }
            if !is_gather && self.reads_strictly() {
                // Whether any lane holds the whole vector to its alignment is unsettled.
                let is_misaligned = g.not(self.is_aligned(pointer, align));
                self.undefined_if(g.and(request.mask, is_misaligned), "a misaligned access");
            }
            self.check_stated_access(inst, stored.is_some().into(), stored.is_some(), request.mask);
            let pointer = self.check_access(request, stored.is_some())?;
            if let Some(default) = default {
                let bytes = self.read_bytes(pointer, size, request.align);
                // Lanes of a gather may read one `undef`, and each is a use of it.
                let bytes = if is_gather { self.redrawn(bytes) } else { bytes };
                let loaded = self.decode(element, &bytes)?[0];
                result.push(Scalar::select(g, enabled.bits, loaded, default).poisoned_if(g, enabled.poison));
            } else if let Some(stored) = stored {
                let bytes = self.encode(element, &[stored[lane].poisoned_if(g, enabled.poison)])?;
                self.write_bytes(request.mask, pointer, bytes, request.align);
            }
        }
        Ok(result)
    }

    fn mark_lifetime(&mut self, frame: &Frame<'a>, inst: &Inst, args: &[Operand], starts: bool) -> Lowered<()> {
        let g = self.g;
        let (operand, pointer) = (&inst.args()[args.len() - 1], args[args.len() - 1].value[0]);
        if operand
            .as_const()
            .is_some_and(|constant| matches!(constant.kind(), ConstantKind::Poison | ConstantKind::Undef))
        {
            return Ok(());
        }
        let (Some(_), Some(id)) = (marked_alloca(frame.function, operand), self.stage.memory.private_id(pointer.block))
        else {
            return self.unsupported("a lifetime marker on something other than an alloca");
        };
        self.write(TRUE, pointer, &if starts { Content::Undef } else { Content::Poison });
        let flag = Scalar { bits: ZERO_64, block: g.int(32, block::liveness(id).into()), ..pointer };
        let content = Content::Bytes { bytes: [Scalar::defined(g.int(8, starts.into()))].into(), align: 1 };
        let state = self.thread().history.memory;
        self.thread().history.memory = self.stage.memory.write(state, TRUE, flag, &content);
        Ok(())
    }
}
