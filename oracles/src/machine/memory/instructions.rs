//! `alloca`, `load`, `store` and the atomic instructions, as one thread sees them.

use super::access::Request;
use super::{Content, Span, StackObject, State, block};
use crate::machine::control::Frame;
use crate::machine::operations::Operand;
use crate::machine::{Ending, Kind, Lowered, Machine, Scalar, Value};
use crate::term::{Behaviour, FALSE, Source, Symbol, TRUE, Term, ZERO_64};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Atomicity, BinaryOp, Flags, Inst, InstId, MemoryAccess, Op, Ordering, RmwOp, Type};

/// The place of an event, whose address space a pass may narrow.
fn place_in_any_space(pointer: Scalar) -> (Kind, Scalar) {
    (Kind::Pointer(0), Scalar { tags: ZERO_64, ..pointer })
}

impl<'a> Machine<'_, 'a> {
    pub(in crate::machine) fn memory_instruction(
        &mut self,
        frame: &Frame<'a>,
        id: InstId,
        operands: &[Operand],
    ) -> Lowered<Value> {
        let inst = &frame.function.insts[id];
        match &inst.op {
            Op::Alloca { allocated, align } => {
                let align = align.or(self.layout.preferred_align(self.module, allocated)).unwrap_or(1);
                let size = self.allocation_size(allocated, operands.first())?;
                Ok([self.allocate(
                    size,
                    align,
                    inst.ty.address_space().unwrap_or(0),
                    frame.structure.scoped_allocas.contains(&id),
                )]
                .into())
            }
            Op::Load(access) => self.load(inst, access, &operands[0]),
            Op::Store(access) => {
                let request = self.request(inst, access, &operands[1], &operands[0].ty)?;
                let pointer = self.check_access(request, true)?;
                let bytes = self.encode(&operands[0].ty, &operands[0].value)?;
                self.order(inst, access.atomic.as_deref(), Some(pointer), false)?;
                self.volatile(inst, pointer, &bytes, 0)?;
                self.write_bytes(TRUE, pointer, bytes, request.align);
                Ok(Value::new())
            }
            Op::AtomicRmw(op, access) => self.read_modify_write(inst, access, operands, |machine, old| {
                let new = machine.each_lane(
                    &[
                        Operand { ty: inst.ty.clone(), value: old.clone() },
                        Operand { ty: inst.ty.clone(), value: operands[1].value.clone() },
                    ],
                    |machine, x| machine.modify(*op, &inst.ty, x[0], x[1]),
                )?;
                Ok((TRUE, new, old))
            }),
            Op::CmpXchg(access, _) => self.read_modify_write(inst, access, operands, |machine, mut old| {
                let g = machine.g;
                let (found, expected) = (machine.redraw(old[0]), operands[1].value[0]);
                let is_equal = match operands[1].ty.address_space() {
                    Some(space) => {
                        machine.compare_pointers(lockstep_ir::IntPredicate::Eq, Flags::empty(), space, found, expected)
                    }
                    None => machine.compare_ints(lockstep_ir::IntPredicate::Eq, Flags::empty(), found, expected),
                };
                machine.doubt_if(is_equal.poison, "a compare-and-exchange of poison");
                let fails = if inst.flags.contains(Flags::WEAK) {
                    machine.choose(crate::machine::Topic::SpuriousFailure, &[is_equal.bits], 1)
                } else {
                    FALSE
                };
                let succeeds = machine.settled(is_equal.with_bits(g.and_not(is_equal.bits, fails)));
                old.push(succeeds);
                Ok((
                    g.or(succeeds.bits, succeeds.poison),
                    [operands[2].value[0].poisoned_if(g, succeeds.poison)].into(),
                    old,
                ))
            }),
            Op::Fence(atomicity) => self.order(inst, Some(atomicity), None, true).map(|()| Value::new()),
            _ => unreachable!("not a memory instruction"),
        }
    }

    fn allocation_size(&mut self, allocated: &Type, count: Option<&Operand>) -> Lowered<Term> {
        let g = self.g;
        let each = g.int(64, self.size_of(allocated)?);
        let Some(count) = count else { return Ok(each) };
        let count = g.resize(self.well_defined(count.value[0], "an alloca of poison or undef").bits, 64);
        let size = g.mul(each, count);
        // No real stack holds an object of half the address space.
        let limit = 1 << (self.layout.index_bits(self.layout.alloca_space).clamp(2, 64) - 2);
        let is_possible = g.and_not(g.below(size, limit), g.mul_overflows(each, count, false));
        self.undefined_if(g.not(is_possible), "an alloca that exhausts the stack");
        Ok(size)
    }

    pub(in crate::machine) fn allocate(&mut self, size: Term, align: u64, space: u32, is_scoped: bool) -> Scalar {
        let exists = self.guard();
        let stack = &mut self.stage.memory.stack;
        stack.push(StackObject {
            exists,
            size,
            align,
            space,
            is_scoped,
            is_on_heap: false,
            is_released: false,
            address: None,
        });
        Scalar {
            bits: ZERO_64,
            poison: FALSE,
            block: self.g.int(32, block::stack(stack.len() - 1).into()),
            tags: ZERO_64,
        }
    }

    /// Ends the stack objects from `first` on. What a later callee could find in one that has escaped is poison.
    pub(in crate::machine) fn release_objects(&mut self, first: usize) {
        for index in first..self.stage.memory.stack.len() {
            let object = &mut self.stage.memory.stack[index];
            let was_released = std::mem::replace(&mut object.is_released, !object.is_on_heap);
            let pointer = Scalar { block: self.g.int(32, block::stack(index).into()), ..Scalar::defined(ZERO_64) };
            if !was_released && !object.is_on_heap && self.frames.len() > 1 && self.is_captured(pointer) {
                for lane in self.active_lanes() {
                    self.lane = lane;
                    self.write(TRUE, pointer, &Content::Poison);
                }
            }
        }
    }

    fn request(&self, inst: &'a Inst, access: &MemoryAccess, pointer: &Operand, ty: &Type) -> Lowered<Request<'a>> {
        let size = self.stored_size(ty)?;
        let natural = if matches!(inst.op, Op::Load(_) | Op::Store(_)) {
            self.layout.abi_align(self.module, ty)
        } else {
            Some(u64::from(size).next_power_of_two())
        };
        let (space, align) = (pointer.ty.address_space().unwrap_or(0), access.align.or(natural).unwrap_or(1));
        Ok(Request {
            inst,
            space,
            pointer: pointer.value[0],
            size: self.g.int(64, size.into()),
            align,
            mask: self.g.bool(size > 0),
        })
    }

    fn load(&mut self, inst: &'a Inst, access: &MemoryAccess, pointer: &Operand) -> Lowered<Value> {
        let request = self.request(inst, access, pointer, &inst.ty)?;
        let (pointer, size) = (self.check_access(request, false)?, self.stored_size(&inst.ty)?);
        self.order(inst, access.atomic.as_deref(), Some(pointer), true)?;
        let bytes = match self.volatile(inst, pointer, &[], size)? {
            Some(bytes) => bytes,
            None => self.read_bytes(pointer, size, request.align),
        };
        if inst.attachment("invariant.load").is_some() {
            self.check_invariant(Self::span(pointer, size, request.align), &bytes);
        }
        if inst.attachment("amdgpu.noclobber").is_some() {
            self.withhold_proof_if(self.has_changed(Self::span(pointer, size, request.align), &bytes));
        }
        let value = self.decode(&inst.ty, &bytes)?;
        self.apply_value_metadata(inst, value)
    }

    /// Whether the place held other bytes when the function began.
    fn has_changed(&self, span: Span, bytes: &[Scalar]) -> Term {
        let (g, initial) = (self.g, self.stage.memory.read(State::INITIAL, span));
        g.any(
            initial
                .iter()
                .zip(bytes)
                .map(|(a, b)| g.or(g.xor(a.poison, b.poison), g.and_not(g.ne(a.bits, b.bits), a.poison))),
        )
    }

    fn check_invariant(&mut self, span: Span, bytes: &[Scalar]) {
        let (g, memory, changed) = (self.g, &self.stage.memory, self.has_changed(span, bytes));
        let on_stack = memory.for_block(span.block, |leaf| g.bool(memory.is_stack(leaf)));
        self.doubt_if(on_stack, "an invariant load from the stack");
        self.undefined_if(g.and_not(changed, on_stack), "an invariant load of memory that has changed");
    }

    /// `update` gives, from the old value: when to store, what to store, and the result.
    fn read_modify_write(
        &mut self,
        inst: &'a Inst,
        access: &MemoryAccess,
        operands: &[Operand],
        update: impl FnOnce(&mut Self, Value) -> Lowered<(Term, Value, Value)>,
    ) -> Lowered<Value> {
        let ty = &operands[1].ty;
        let request = self.request(inst, access, &operands[0], ty)?;
        let pointer = self.check_access(request, true)?;
        self.check_promised_access(pointer, TRUE, false);
        self.order(inst, access.atomic.as_deref(), Some(pointer), true)?;
        let mut given = Value::new();
        for operand in &operands[1..] {
            given.extend(self.encode(ty, &operand.value)?);
        }
        let old = match self.volatile(inst, pointer, &given, self.stored_size(ty)?)? {
            Some(bytes) => bytes,
            None => self.read_bytes(pointer, self.stored_size(ty)?, request.align),
        };
        let old = self.decode(ty, &old)?;
        let (stores, new, result) = update(self, old)?;
        let bytes = self.encode(ty, &new)?;
        self.write_bytes(stores, pointer, bytes, request.align);
        Ok(result)
    }

    fn modify(&mut self, op: RmwOp, ty: &Type, old: Scalar, given: Scalar) -> Lowered<Scalar> {
        let g = self.g;
        let (none, pair) = (Flags::empty(), [self.redraw(old), given]);
        let (a, b) = (pair[0].bits, given.bits);
        let float = |machine: &mut Self, intrinsic| {
            Ok(machine.float_intrinsic(intrinsic, none, machine.format(ty)?, &pair).unwrap_or(old))
        };
        let bits = match op {
            RmwOp::Xchg => return Ok(given),
            RmwOp::Fadd => return Ok(self.float_binary(BinaryOp::FAdd, none, self.format(ty)?, pair[0], given)),
            RmwOp::Fsub => return Ok(self.float_binary(BinaryOp::FSub, none, self.format(ty)?, pair[0], given)),
            RmwOp::Fmax => return float(self, Intrinsic::MaxNum),
            RmwOp::Fmin => return float(self, Intrinsic::MinNum),
            RmwOp::Fmaximum => return float(self, Intrinsic::Maximum),
            RmwOp::Fminimum => return float(self, Intrinsic::Minimum),
            RmwOp::Add => g.add(a, b),
            RmwOp::Sub => g.sub(a, b),
            RmwOp::And => g.and(a, b),
            RmwOp::Nand => g.not(g.and(a, b)),
            RmwOp::Or => g.or(a, b),
            RmwOp::Xor => g.xor(a, b),
            RmwOp::Max | RmwOp::Umax => g.max(a, b, op == RmwOp::Max),
            RmwOp::Min | RmwOp::Umin => g.min(a, b, op == RmwOp::Min),
            RmwOp::UincWrap => g.ite(g.ult(a, b), g.add_int(a, 1), g.zero(g.width(a))),
            RmwOp::UdecWrap => g.ite(g.or(g.is_zero(a), g.ult(b, a)), b, g.add(a, g.ones(g.width(a)))),
            RmwOp::UsubCond => g.ite(g.ult(a, b), a, g.sub(a, b)),
            RmwOp::UsubSat => g.ite(g.ult(a, b), g.zero(g.width(a)), g.sub(a, b)),
        };
        Ok(Scalar::new(bits, g.or(pair[0].poison, given.poison)))
    }

    /// Other threads see memory at a release and change it at an acquire. A proof must allow for that; a replay runs alone.
    fn order(
        &mut self,
        inst: &Inst,
        atomicity: Option<&Atomicity>,
        pointer: Option<Scalar>,
        reads: bool,
    ) -> Lowered<()> {
        let Some(atomicity) = atomicity.filter(|_| pointer.is_none_or(|pointer| !self.is_unshared(pointer))) else {
            return Ok(());
        };
        let (acquires, releases) = match atomicity.ordering {
            // The other lanes of a wave are threads that the model knows to be there.
            Ordering::Unordered | Ordering::Monotonic => (self.scene.is_wave && reads, self.scene.is_wave),
            Ordering::Acquire => (true, false),
            Ordering::Release => (false, true),
            Ordering::AcqRel | Ordering::SeqCst => (true, true),
        };
        let failure = if let Op::CmpXchg(_, ordering) = inst.op { ordering } else { Ordering::Monotonic };
        let acquires = acquires || failure != Ordering::Monotonic;
        let is_ordered =
            !matches!(atomicity.ordering, Ordering::Unordered | Ordering::Monotonic) || failure != Ordering::Monotonic;
        if atomicity.ordering != Ordering::Unordered {
            // A loop that waits for another thread makes progress, so its state must not repeat.
            self.thread().history.queries = self.g.add_int(self.thread().history.queries, 1);
        }
        let reaches_others = atomicity.scope.as_ref().is_none_or(|scope| scope.as_str() != "singlethread");
        self.check_promised_behaviour(Behaviour::Synchronizes, self.g.bool(is_ordered && reaches_others), false);
        if self.is_replay() || !(acquires || releases) {
            return Ok(());
        }
        let scope = atomicity.scope.as_ref().map_or("", |scope| scope.as_str());
        if is_ordered {
            self.check_gained_purity(reaches_others);
        }
        let place = pointer.map(place_in_any_space);
        self.synchronize(
            &format!("{} {failure} {scope}", atomicity.ordering),
            place.into_iter().collect(),
            acquires,
            releases,
        )
    }

    /// A volatile access is an event. A proof lets a device answer a load outside the stack; LLVM takes memory to hold the answer.
    fn volatile(&mut self, inst: &Inst, pointer: Scalar, stored: &[Scalar], loaded: u32) -> Lowered<Option<Value>> {
        if !inst.flags.contains(Flags::VOLATILE) {
            return Ok(None);
        }
        // SROA may split an object that only this function knows, so the place is no part of the event there.
        let place = (!self.is_unshared(pointer)).then_some(place_in_any_space(pointer));
        let stored = stored.iter().map(|&byte| (Kind::Int(8), byte));
        let name = match &inst.op {
            Op::Store(_) => format!("volatile store of {} bytes", stored.len()),
            Op::AtomicRmw(op, _) => format!("volatile {op} of {loaded} bytes"),
            Op::CmpXchg(..) => format!("volatile cmpxchg of {loaded} bytes"),
            _ => format!("volatile load of {loaded} bytes"),
        };
        let bytes = self.touch_device(&name, place.into_iter().chain(stored).collect(), loaded)?;
        let is_proof_of_device = place.is_some() && !self.is_replay();
        let is_store = matches!(inst.op, Op::Store(_));
        if is_proof_of_device {
            self.check_gains_at_device(is_store);
        }
        if is_proof_of_device && is_store {
            // Execution need not go on after a volatile store, so UB that follows does not undo it.
            let event = self.thread().history.events;
            let stops = self.g.input(Symbol::int(Source::Does(Behaviour::Hangs)), 1, &[event, self.g.zero(16)]);
            self.halt_if(stops, Ending::Never);
        }
        Ok(is_proof_of_device.then_some(bytes))
    }
}
