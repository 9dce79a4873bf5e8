//! Dispatches instructions, and holds those that only move scalars around.

use super::control::Frame;
use super::{Lowered, Machine, Scalar, Value};
use lockstep_ir::{self as ir, BinaryOp, ConstantKind, Flags, InstId, Op, Type};
use smallvec::SmallVec;

/// From this version on, an undefined lane of a shuffle's mask gives poison rather than `undef`.
const POISON_SHUFFLE_LANES_SINCE: u32 = 17;

pub(super) struct Operand {
    pub ty: Type,
    pub value: Value,
}

pub(super) type Operands = SmallVec<Operand, 3>;

impl<'a> Machine<'_, 'a> {
    /// Executes, for the current lane, an instruction that is no call, phi or terminator.
    pub(super) fn execute(&mut self, frame: &Frame<'a>, id: InstId) -> Lowered<Value> {
        let inst = &frame.function.insts[id];
        self.check_attachments(inst)?;
        let mut operands = Operands::new();
        for (position, operand) in inst.operands.iter().enumerate() {
            // One operand that is only passed on can keep its `undef`s, which the next use draws.
            let is_moved = match inst.op {
                Op::ExtractValue(_) | Op::InsertValue(_) | Op::ExtractElement | Op::InsertElement => position == 0,
                Op::ShuffleVector => position != 1,
                Op::Select => position == 1 && !inst.flags.intersects(Flags::FAST),
                _ => false,
            };
            let value = if is_moved { self.held(frame, operand)? } else { self.used(frame, operand)? };
            operands.push(Operand { ty: frame.function.type_of(operand), value });
        }
        match &inst.op {
            Op::Alloca { .. } | Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => {
                self.memory_instruction(frame, id, &operands)
            }
            Op::ShuffleVector => self.shuffle(&inst.ty, &operands, inst.operands[2].as_const()),
            op => self.operate(op, self.flags_of(inst), &inst.ty, &operands),
        }
    }

    /// The operations that constant expressions have too.
    pub(super) fn operate(&mut self, op: &Op, flags: Flags, ty: &Type, operands: &[Operand]) -> Lowered<Value> {
        use BinaryOp::{FAdd, FDiv, FMul, FRem, FSub};
        let g = self.g;
        match op {
            Op::Binary(op @ (FAdd | FSub | FMul | FDiv | FRem)) => {
                let format = self.format(ty)?;
                self.each_lane(operands, |machine, x| Ok(machine.float_binary(*op, flags, format, x[0], x[1])))
            }
            Op::Binary(op) => self.each_lane(operands, |machine, x| Ok(machine.int_binary(*op, flags, x[0], x[1]))),
            Op::FNeg => {
                let format = self.format(ty)?;
                self.each_lane(operands, |machine, x| Ok(machine.sign_operation(flags, format, x, |x| g.fneg(x[0]))))
            }
            Op::Cast(cast) => self.cast(*cast, flags, &operands[0], ty),
            Op::ICmp(predicate) => self.each_lane(operands, |machine, x| match operands[0].ty.address_space() {
                Some(space) => Ok(machine.compare_pointers(*predicate, flags, space, x[0], x[1])),
                None => Ok(machine.compare_ints(*predicate, flags, x[0], x[1])),
            }),
            Op::FCmp(predicate) => {
                let format = self.format(&operands[0].ty)?;
                self.each_lane(operands, |machine, x| Ok(machine.compare_floats(*predicate, flags, format, x[0], x[1])))
            }
            Op::Select => {
                let [condition, then, otherwise] = [0, 1, 2].map(|position| &operands[position].value);
                let pick = |(lane, (&then, &otherwise))| {
                    let condition: Scalar = condition[if condition.len() == 1 { 0 } else { lane }];
                    Scalar::select(g, condition.bits, then, otherwise).poisoned_if(g, condition.poison)
                };
                self.apply_fast_math(flags, ty, then.iter().zip(otherwise).enumerate().map(pick).collect())
            }
            Op::Freeze => Ok(self.freeze(&self.kinds(ty)?, operands[0].value.clone())),
            Op::ExtractElement => {
                let (vector, index) = (&operands[0].value, operands[1].value[0]);
                let mut picked = vector[0];
                for (lane, &element) in vector.iter().enumerate().skip(1) {
                    picked = Scalar::select(g, g.equals(index.bits, lane as u64), element, picked);
                }
                Ok([picked.poisoned_if(g, self.is_outside(index, vector.len()))].into())
            }
            Op::InsertElement => {
                let (vector, element, index) = (&operands[0].value, operands[1].value[0], operands[2].value[0]);
                let is_outside = self.is_outside(index, vector.len());
                let lane = |(lane, &old)| {
                    Scalar::select(g, g.equals(index.bits, lane), element, old).poisoned_if(g, is_outside)
                };
                Ok((0..).zip(vector).map(lane).collect())
            }
            Op::ExtractValue(indices) => Ok(operands[0].value[self.member_range(&operands[0].ty, indices)?].into()),
            Op::InsertValue(indices) => {
                let mut aggregate = operands[0].value.clone();
                aggregate[self.member_range(ty, indices)?].copy_from_slice(&operands[1].value);
                Ok(aggregate)
            }
            Op::GetElementPtr(element) => {
                let space = ty.address_space().unwrap_or(0);
                self.each_lane(operands, |machine, x| machine.element_pointer(element, flags, space, x[0], &x[1..]))
            }
            Op::ShuffleVector => self.unsupported("a constant shufflevector"),
            Op::VaArg => self.unsupported("va_arg"),
            _ => self.unsupported("exception handling"),
        }
    }

    /// Applies an operation lane by lane. A scalar beside vectors stands for all lanes.
    pub(super) fn each_lane(
        &mut self,
        operands: &[Operand],
        mut apply: impl FnMut(&mut Self, &[Scalar]) -> Lowered<Scalar>,
    ) -> Lowered<Value> {
        let lanes = operands.iter().map(|operand| operand.value.len()).max().unwrap_or(0);
        let mut result = Value::with_capacity(lanes);
        for lane in 0..lanes {
            let scalar =
                |operand: &Operand| operand.value.get(lane).copied().unwrap_or_else(|| self.redraw(operand.value[0]));
            let scalars: SmallVec<Scalar, 3> = operands.iter().map(scalar).collect();
            result.push(apply(self, &scalars)?);
        }
        Ok(result)
    }

    fn is_outside(&self, index: Scalar, lanes: usize) -> crate::term::Term {
        self.g.or(index.poison, self.g.not(self.g.below(index.bits, lanes as u64)))
    }

    fn shuffle(&mut self, ty: &Type, operands: &[Operand], mask: Option<&ir::Constant>) -> Lowered<Value> {
        let kinds = self.kinds(ty)?;
        let (first, second) = (&operands[0].value, &operands[1].value);
        let mut result = Value::with_capacity(kinds.len());
        let mut undefs_taken = rustc_hash::FxHashSet::default();
        for (lane, &kind) in (0..).zip(&kinds) {
            let Some(index) = mask.and_then(|mask| mask.lane(lane)) else {
                return self.unsupported("this shuffle mask");
            };
            let picked = index.as_u64().and_then(|index| first.iter().chain(second).nth(index as usize));
            result.push(match (picked, index.kind()) {
                (Some(&scalar), _) if scalar.has_undef(self.g) && !undefs_taken.insert(index.as_u64()) => {
                    self.redraw(scalar)
                }
                (Some(&scalar), _) => scalar,
                (None, ConstantKind::Undef | ConstantKind::Poison)
                    if self.scene.version() < POISON_SHUFFLE_LANES_SINCE =>
                {
                    self.undef(kind)
                }
                (None, _) => self.poison(kind),
            });
        }
        Ok(result)
    }

    /// Where a member's scalars lie among its aggregate's.
    fn member_range(&self, aggregate: &Type, indices: &[u32]) -> Lowered<std::ops::Range<usize>> {
        let (mut ty, mut start) = (aggregate, 0);
        for &index in indices {
            let Some(member) = self.module.member(ty, index.into()) else { return self.unsupported("this index") };
            start += match self.module.resolve(ty) {
                Type::Struct(structure) => {
                    let earlier = structure.fields[..index as usize].iter();
                    earlier.map(|field| Ok(self.kinds(field)?.len())).sum::<Lowered<usize>>()?
                }
                _ => self.kinds(member)?.len() * index as usize,
            };
            ty = member;
        }
        Ok(start..start + self.kinds(ty)?.len())
    }
}
