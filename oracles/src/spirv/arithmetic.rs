//! Arithmetic, bit, logical and relational instructions.

use super::emit::{Emitter, Sign, exactly, index, int, width};
use super::problem::{Lifted, ill_formed, unsupported};
use lockstep_ir::BinaryOp::*;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, Constant, FloatPredicate, IntPredicate, Type, Value};
use rspirv::spirv::Op;

/// Masks of `llvm.is.fpclass`.
const NAN: u32 = 0x3;
const INFINITE: u32 = 0x204;
const NORMAL: u32 = 0x108;
const FINITE: u32 = 0x1f8;

impl Emitter<'_> {
    /// Lifts an instruction whose operands are all values and whose result depends on nothing else.
    pub fn compute(&mut self, op: Op, ty: &Type, args: &[Value]) -> Lifted<Value> {
        match args {
            [x] => self.unary(op, ty, x),
            [x, y] => self.with_two(op, ty, x, y),
            _ => match op {
                Op::Select => exactly(args).map(|[condition, x, y]| self.select(condition, x, y)),
                Op::VectorInsertDynamic => {
                    let inserted = self.op(lockstep_ir::Op::InsertElement, ty, exactly::<3>(args)?.each_ref());
                    Ok(self.at_lane(inserted, ty, &args[2]))
                }
                Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => self.bit_field(op, ty, args),
                _ => Err(unsupported(format_args!("Op{op:?}"))),
            },
        }
    }

    fn unary(&mut self, op: Op, ty: &Type, x: &Value) -> Lifted<Value> {
        let mut class = |mask| self.intrinsic(Intrinsic::IsFpClass, ty, [x, &index(mask)]);
        match op {
            Op::IsNan => class(NAN),
            Op::IsInf => class(INFINITE),
            Op::IsNormal => class(NORMAL),
            Op::IsFinite => class(FINITE),
            Op::SignBitSet => {
                let bits = self.bits(x);
                Ok(self.test(IntPredicate::Slt, &bits))
            }
            Op::CopyObject => Ok(x.clone()),
            Op::ArithmeticFenceEXT => self.intrinsic(Intrinsic::ArithmeticFence, ty, [x]),
            Op::SNegate => Ok(self.binary(Sub, &int(ty, 0)?, x)),
            Op::FNegate => Ok(self.op(lockstep_ir::Op::FNeg, ty, [x])),
            Op::Not => Ok(self.binary(Xor, x, &int(ty, -1)?)),
            Op::LogicalNot => Ok(self.binary(Xor, x, &Constant::splat(ty, Constant::bool(true)).into())),
            Op::Any => self.intrinsic(Intrinsic::ReduceOr, &Type::BOOL, [x]),
            Op::All => self.intrinsic(Intrinsic::ReduceAnd, &Type::BOOL, [x]),
            Op::BitReverse => width(ty).and_then(|_| self.intrinsic(Intrinsic::BitReverse, ty, [x])),
            Op::BitCount => {
                let count = self.intrinsic(Intrinsic::CtPop, &self.type_of(x), [x])?;
                self.resize(&count, Sign::Unsigned, width(ty)?)
            }
            _ => Err(unsupported(format_args!("Op{op:?}"))),
        }
    }

    fn with_two(&mut self, op: Op, ty: &Type, x: &Value, y: &Value) -> Lifted<Value> {
        if let Some(same) = integer_operation(op) {
            return width(ty).map(|_| self.binary(same, x, y));
        }
        if let Some(predicate) = integer_predicate(op) {
            return width(&self.type_of(x)).map(|_| self.icmp(predicate, x, y));
        }
        if let Some(predicate) = float_predicate(op) {
            return Ok(self.fcmp(predicate, x, y));
        }
        if matches!(op, Op::FRem | Op::FMod)
            || (op == Op::FDiv && ty.float_kind().is_some_and(|kind| kind.bits() == 32))
        {
            self.assume_exact(format!("Op{op:?}"));
        }
        Ok(match op {
            Op::FAdd => self.binary(FAdd, x, y),
            Op::FSub => self.binary(FSub, x, y),
            Op::FMul => self.binary(FMul, x, y),
            Op::FDiv => self.binary(FDiv, x, y),
            Op::FRem => self.binary(FRem, x, y),
            Op::FMod => self.modulo(FRem, FAdd, x, y),
            Op::SMod => width(ty).map(|_| self.modulo(SRem, Add, x, y))?,
            Op::VectorTimesScalar => {
                let factor = self.splat(y, ty);
                self.binary(FMul, x, &factor)
            }
            Op::Dot => self.opaque("dot", ty, &[x.clone(), y.clone()]),
            Op::LogicalAnd | Op::LogicalOr | Op::LogicalEqual | Op::LogicalNotEqual
                if *self.type_of(x).scalar() != Type::BOOL =>
            {
                return Err(ill_formed("a boolean is needed"));
            }
            Op::LogicalAnd => self.binary(And, x, y),
            Op::LogicalOr => self.binary(Or, x, y),
            Op::LogicalEqual | Op::PtrEqual => self.icmp(IntPredicate::Eq, x, y),
            Op::LogicalNotEqual | Op::PtrNotEqual => self.icmp(IntPredicate::Ne, x, y),
            Op::ShiftLeftLogical => self.shift(Shl, x, y)?,
            Op::ShiftRightLogical => self.shift(LShr, x, y)?,
            Op::ShiftRightArithmetic => self.shift(AShr, x, y)?,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.double_word(op, ty, x, y)?,
            Op::VectorExtractDynamic => {
                let lane = self.op(lockstep_ir::Op::ExtractElement, ty, [x, y]);
                self.at_lane(lane, &self.type_of(x), y)
            }
            Op::ExpectKHR => x.clone(),
            _ => return Err(unsupported(format_args!("Op{op:?}"))),
        })
    }

    /// The result of an access to one lane, which is undefined if the vector lacks that lane.
    fn at_lane(&mut self, result: Value, vector: &Type, lane: &Value) -> Value {
        if is_below(lane, vector.lanes().unwrap_or(0)) { result } else { self.open(result) }
    }

    fn shift(&mut self, op: BinaryOp, base: &Value, amount: &Value) -> Lifted<Value> {
        let (bits, amount_type) = (width(&self.type_of(base))?, self.type_of(amount));
        let in_range = is_below(amount, bits);
        let mut amount = amount.clone();
        if width(&amount_type)? > bits {
            // Truncation must not bring a large amount back into range.
            amount = self.intrinsic(Intrinsic::UMin, &amount_type, [&amount, &int(&amount_type, bits)?])?;
        }
        let amount = self.resize(&amount, Sign::Unsigned, bits)?;
        let shifted = self.binary(op, base, &amount);
        Ok(if in_range { shifted } else { self.open(shifted) })
    }

    /// The remainder that has the divisor's sign.
    fn modulo(&mut self, rem: BinaryOp, add: BinaryOp, x: &Value, y: &Value) -> Value {
        let remainder = self.binary(rem, x, y);
        let nonzero = match rem {
            FRem => self.fcmp(FloatPredicate::One, &remainder, &Constant::zero(self.type_of(x)).into()),
            _ => self.test(IntPredicate::Ne, &remainder),
        };
        let (left, right) = (self.bits(&remainder), self.bits(y));
        let signs = self.binary(Xor, &left, &right);
        let opposite = self.test(IntPredicate::Slt, &signs);
        let wrong = self.binary(And, &nonzero, &opposite);
        let corrected = self.binary(add, &remainder, y);
        self.select(&wrong, &corrected, &remainder)
    }

    /// An operation whose result is a low word and a high one.
    fn double_word(&mut self, op: Op, ty: &Type, x: &Value, y: &Value) -> Lifted<Value> {
        let word = self.type_of(x);
        let words = if matches!(op, Op::IAddCarry | Op::ISubBorrow) {
            let intrinsic = if op == Op::IAddCarry { Intrinsic::UAddWithOverflow } else { Intrinsic::USubWithOverflow };
            let pair = Type::structure(vec![word.clone(), word.with_scalar(Type::BOOL)]);
            let both = self.intrinsic(intrinsic, &pair, [x, y])?;
            let carry = self.member(&both, 1)?;
            [self.member(&both, 0)?, self.cast(CastOp::ZExt, &carry, &word)]
        } else {
            [self.binary(Mul, x, y), self.multiply_high(Sign::of(op == Op::SMulExtended), x, y)?]
        };
        self.construct(ty, &words)
    }

    pub fn multiply_high(&mut self, sign: Sign, x: &Value, y: &Value) -> Lifted<Value> {
        let bits = width(&self.type_of(x))?;
        let (x, y) = (self.resize(x, sign, 2 * bits)?, self.resize(y, sign, 2 * bits)?);
        let product = self.binary(Mul, &x, &y);
        let high = self.binary(LShr, &product, &int(&self.type_of(&x), bits)?);
        self.resize(&high, sign, bits)
    }

    /// Works at a width at which no shift below overflows while the field lies inside the base.
    fn bit_field(&mut self, op: Op, ty: &Type, args: &[Value]) -> Lifted<Value> {
        let bits = width(ty)?;
        let wide_bits = args.iter().try_fold(bits, |most, arg| width(&self.type_of(arg)).map(|own| most.max(own)))? * 2;
        let wide = ty.with_scalar(Type::Int(wide_bits));
        let mut widened = Vec::new();
        for arg in args {
            let arg = self.resize(arg, Sign::Unsigned, wide_bits)?;
            widened.push(self.splat(&arg, ty));
        }
        let [base, inserted @ .., offset, count] = &widened[..] else {
            return Err(ill_formed("an operand is missing"));
        };
        let one = int(&wide, 1)?;
        let beyond = self.binary(Shl, &one, count);
        let mask = self.binary(Sub, &beyond, &one);
        let result = if op == Op::BitFieldInsert {
            let [inserted] = exactly(inserted)?;
            let (field, mask) = (self.binary(Shl, inserted, offset), self.binary(Shl, &mask, offset));
            self.blend(base, &field, &mask)
        } else {
            let lowered = self.binary(LShr, base, offset);
            let field = self.binary(And, &lowered, &mask);
            let sign = if op == Op::BitFieldSExtract { self.binary(LShr, &beyond, &one) } else { int(&wide, 0)? };
            let flipped = self.binary(Xor, &field, &sign);
            self.binary(Sub, &flipped, &sign)
        };
        let end = self.binary(Add, offset, count);
        let outside = self.icmp(IntPredicate::Ugt, &end, &int(&wide, bits)?);
        let result = self.resize(&result, Sign::Unsigned, bits)?;
        Ok(self.undefined_if(&outside, &result))
    }

    /// The bits of `set` where the mask has ones, and those of `clear` elsewhere.
    pub fn blend(&mut self, clear: &Value, set: &Value, mask: &Value) -> Value {
        let difference = self.binary(Xor, clear, set);
        let changed = self.binary(And, &difference, mask);
        self.binary(Xor, clear, &changed)
    }
}

/// Whether the value is a constant, and below the limit in every lane.
fn is_below(value: &Value, limit: u32) -> bool {
    let below = |scalar: &Constant| scalar.as_u64().is_some_and(|number| number < u64::from(limit));
    value.as_const().is_some_and(|constant| match constant.ty().lanes() {
        Some(lanes) => (0..lanes).all(|lane| constant.lane(lane).as_ref().is_some_and(below)),
        None => below(constant),
    })
}

fn integer_operation(op: Op) -> Option<BinaryOp> {
    Some(match op {
        Op::IAdd => Add,
        Op::ISub => Sub,
        Op::IMul => Mul,
        Op::UDiv => UDiv,
        Op::SDiv => SDiv,
        Op::UMod => URem,
        Op::SRem => SRem,
        Op::BitwiseAnd => And,
        Op::BitwiseOr => Or,
        Op::BitwiseXor => Xor,
        _ => return None,
    })
}

fn integer_predicate(op: Op) -> Option<IntPredicate> {
    use IntPredicate::*;
    Some(match op {
        Op::IEqual => Eq,
        Op::INotEqual => Ne,
        Op::UGreaterThan => Ugt,
        Op::UGreaterThanEqual => Uge,
        Op::ULessThan => Ult,
        Op::ULessThanEqual => Ule,
        Op::SGreaterThan => Sgt,
        Op::SGreaterThanEqual => Sge,
        Op::SLessThan => Slt,
        Op::SLessThanEqual => Sle,
        _ => return None,
    })
}

fn float_predicate(op: Op) -> Option<FloatPredicate> {
    use FloatPredicate::*;
    Some(match op {
        Op::FOrdEqual => Oeq,
        Op::FOrdNotEqual | Op::LessOrGreater => One,
        Op::FOrdGreaterThan => Ogt,
        Op::FOrdGreaterThanEqual => Oge,
        Op::FOrdLessThan => Olt,
        Op::FOrdLessThanEqual => Ole,
        Op::FUnordEqual => Ueq,
        Op::FUnordNotEqual => Une,
        Op::FUnordGreaterThan => Ugt,
        Op::FUnordGreaterThanEqual => Uge,
        Op::FUnordLessThan => Ult,
        Op::FUnordLessThanEqual => Ule,
        Op::Ordered => Ord,
        Op::Unordered => Uno,
        _ => return None,
    })
}
