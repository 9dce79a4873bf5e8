//! LLVM's own intrinsics, for one lane.

use super::control::Frame;
use super::operations::Operand;
use super::value::any_poison;
use super::{Kind, Lowered, Machine, Scalar, Value};
use crate::term::{FALSE, TRUE};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, Flags, Inst};

/// In a mask of `llvm.is.fpclass`.
const SIGNALLING_NAN: u64 = 1;

impl<'a> Machine<'_, 'a> {
    pub(super) fn intrinsic(
        &mut self,
        frame: &Frame<'a>,
        intrinsic: Intrinsic,
        inst: &'a Inst,
        args: &[Operand],
    ) -> Lowered<Value> {
        use Intrinsic::*;
        let g = self.g;
        let flags = self.flags_of(inst);
        let width = inst.ty.int_width().unwrap_or(0);
        let unknown = |machine: &Self| machine.unsupported(intrinsic.name());
        match intrinsic {
            DoNothing | Prefetch => Ok(Value::new()),
            Expect | ExpectWithProbability | SsaCopy => Ok(args[0].value.clone()),
            Assume => self.assume(frame, inst, args[0].value[0]).map(|()| Value::new()),
            NoAliasScopeDecl => {
                self.declare_scopes(&inst.operands[0]);
                Ok(Value::new())
            }
            MemCpy | MemCpyInline | MemMove | MemSet | MemSetInline | MaskedLoad | MaskedGather | MaskedStore
            | MaskedScatter | LifetimeStart | LifetimeEnd => self.memory_intrinsic(frame, intrinsic, inst, args),
            PtrMask => self.each_lane(args, |machine, x| {
                Ok(machine.mask_pointer(inst.ty.address_space().unwrap_or(0), x[0], x[1]))
            }),
            SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow | SMulWithOverflow
            | UMulWithOverflow => {
                let (mut results, mut overflows) = (Value::new(), Value::new());
                for (x, y) in args[0].value.iter().zip(&args[1].value) {
                    let Some((wrapped, overflow, _)) = self.overflowing(intrinsic, x.bits, y.bits) else {
                        return unknown(self);
                    };
                    results.push(Scalar::new(wrapped, g.or(x.poison, y.poison)));
                    overflows.push(Scalar::new(overflow, g.or(x.poison, y.poison)));
                }
                Ok(results.into_iter().chain(overflows).collect())
            }
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin | ReduceUMax
            | ReduceUMin | ReduceFAdd | ReduceFMul | ReduceFMax | ReduceFMin | ReduceFMaximum | ReduceFMinimum => {
                self.reduce(intrinsic, flags, inst, args)
            }
            IsFpClass => {
                let (format, classes) = (self.format(&args[0].ty)?, g.small(args[1].value[0].bits).unwrap_or(0));
                self.each_lane(&args[..1], |machine, x| {
                    Ok(x[0].with_bits(machine.is_in_class(format, x[0].bits, classes)))
                })
            }
            FpToSiSat | FpToUiSat => {
                let (format, signed) = (self.format(&args[0].ty)?, intrinsic == FpToSiSat);
                let lowest = if signed { g.sign_mask(width) } else { g.zero(width) };
                self.each_lane(args, |_, x| {
                    let (whole, fits) = g.float_to_int(format, x[0].bits, width, signed);
                    let limit = g.ite(g.numeric_sign(format, x[0].bits), lowest, g.not(lowest));
                    Ok(x[0].with_bits(g.ite(fits, whole, g.ite(g.is_nan(format, x[0].bits), g.zero(width), limit))))
                })
            }
            PowI | Ldexp => {
                let format = self.format(&inst.ty)?;
                self.each_lane(args, |machine, x| Ok(machine.scaled_float(intrinsic, flags, format, x[0], x[1])))
            }
            VectorReverse => Ok(args[0].value.iter().rev().copied().collect()),
            StepVector => {
                Ok((0..self.kinds(&inst.ty)?.len() as u64).map(|lane| Scalar::defined(g.int(width, lane))).collect())
            }
            VectorExtract | VectorInsert => {
                let start = args.last().and_then(|index| g.small(index.value[0].bits)).unwrap_or(u64::MAX) as usize;
                let length = if intrinsic == VectorInsert { args[1].value.len() } else { self.kinds(&inst.ty)?.len() };
                let mut vector = args[0].value.clone();
                let Some(part) = vector.get_mut(start..start.saturating_add(length)) else { return unknown(self) };
                if intrinsic == VectorExtract {
                    return Ok((&*part).into());
                }
                part.copy_from_slice(&args[1].value);
                Ok(vector)
            }
            _ if args.is_empty() || args.iter().any(|arg| arg.value.is_empty()) => unknown(self),
            _ if inst.ty.float_kind().is_some() => {
                let format = self.format(&inst.ty)?;
                self.each_lane(args, |machine, x| {
                    machine
                        .float_intrinsic(intrinsic, flags, format, x)
                        .map_or_else(|| machine.unsupported(intrinsic.name()), Ok)
                })
            }
            _ => self.each_lane(args, |machine, x| {
                machine.int_intrinsic(intrinsic, width, x).map_or_else(|| machine.unsupported(intrinsic.name()), Ok)
            }),
        }
    }

    fn reduce(&mut self, intrinsic: Intrinsic, flags: Flags, inst: &Inst, args: &[Operand]) -> Lowered<Value> {
        use Intrinsic::*;
        let g = self.g;
        let format = inst.ty.float_kind().map(|_| self.format(&inst.ty)).transpose()?;
        let elements: Value = args.iter().flat_map(|arg| &arg.value).copied().collect();
        let mut total = elements[0];
        if let (ReduceFMax | ReduceFMin, Some(format)) = (intrinsic, format) {
            let signals = g.any(elements.iter().map(|element| self.is_in_class(format, element.bits, SIGNALLING_NAN)));
            self.doubt_if(signals, "the order in which a reduction meets a signalling NaN");
        }
        // The extremum of one element still obeys the flags, and may quiet a NaN.
        let rest = if elements.len() == 1 && format.is_some() { &elements[..] } else { &elements[1..] };
        for &element in rest {
            let pair = [total, element];
            let mut binary = |op| match format {
                Some(format) => Some(self.float_binary(op, flags, format, total, element)),
                None => Some(self.int_binary(op, Flags::empty(), total, element)),
            };
            let next = match (intrinsic, format) {
                (ReduceAdd, _) => binary(BinaryOp::Add),
                (ReduceMul, _) => binary(BinaryOp::Mul),
                (ReduceAnd, _) => binary(BinaryOp::And),
                (ReduceOr, _) => binary(BinaryOp::Or),
                (ReduceXor, _) => binary(BinaryOp::Xor),
                (ReduceFAdd, _) => binary(BinaryOp::FAdd),
                (ReduceFMul, _) => binary(BinaryOp::FMul),
                (ReduceSMax, _) => self.int_intrinsic(SMax, 0, &pair),
                (ReduceSMin, _) => self.int_intrinsic(SMin, 0, &pair),
                (ReduceUMax, _) => self.int_intrinsic(UMax, 0, &pair),
                (ReduceUMin, _) => self.int_intrinsic(UMin, 0, &pair),
                (ReduceFMax, Some(format)) => self.float_intrinsic(MaxNum, flags, format, &pair),
                (ReduceFMin, Some(format)) => self.float_intrinsic(MinNum, flags, format, &pair),
                (ReduceFMaximum, Some(format)) => self.float_intrinsic(Maximum, flags, format, &pair),
                (ReduceFMinimum, Some(format)) => self.float_intrinsic(Minimum, flags, format, &pair),
                _ => None,
            };
            let Some(next) = next else { return self.unsupported(intrinsic.name()) };
            total = next;
        }
        Ok([total.poisoned_if(g, any_poison(g, &elements))].into())
    }

    fn assume(&mut self, frame: &Frame<'a>, inst: &'a Inst, condition: Scalar) -> Lowered<()> {
        let g = self.g;
        let mut holds = self.well_defined(condition, "an assumption of poison or undef").bits;
        for (tag, operands) in inst.bundles() {
            let mut scalars = Value::new();
            for operand in operands {
                scalars.extend(self.used(frame, operand)?);
            }
            let kind = operands.first().map(|first| self.kinds(&frame.function.type_of(first))).transpose()?;
            let promise = match (tag.as_str(), kind.as_deref(), &scalars[..]) {
                ("ignore" | "cold", ..) => continue,
                ("noundef", ..) => TRUE,
                ("nonnull", Some(&[Kind::Pointer(space)]), &[pointer]) => g.not(self.is_null(space, pointer)),
                ("dereferenceable", Some(&[Kind::Pointer(space)]), &[pointer, size]) => {
                    let size = g.resize(size.bits, 64);
                    g.or(g.is_zero(size), self.is_dereferenceable(space, pointer, size))
                }
                ("align", Some([Kind::Pointer(_)]), [pointer, align, offset @ ..]) => match g.small(align.bits) {
                    Some(align) if align.is_power_of_two() => {
                        let offset = offset.first().map_or(g.zero(64), |offset| g.resize(offset.bits, 64));
                        self.is_aligned(pointer.with_bits(g.sub(pointer.bits, offset)), align)
                    }
                    _ => return self.unsupported("an assumed alignment that is no constant power of two"),
                },
                _ => return self.unsupported(format!("the assumption \"{}\"", tag.as_str())),
            };
            let ill_defined = scalars.iter().fold(FALSE, |any, &scalar| g.or(any, self.is_ill_defined(scalar)));
            holds = g.and(holds, g.and_not(promise, ill_defined));
        }
        self.undefined_if(g.not(holds), "an assumption that does not hold");
        Ok(())
    }
}
