//! The OpenCL.std extended instructions.
//!
//! An instruction with an error bound becomes LLVM's intrinsic of the same name. That is one of the results that a
//! device may give, so a difference found with it is real, while a proof states the assumption.

use super::emit::{Emitter, Sign, exactly, int, width};
use super::problem::{Lifted, ill_formed, unsupported};
use lockstep_ir::BinaryOp::*;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{CastOp, Constant, Flags, FloatKind, FloatPredicate, IntPredicate, Op, Type, Value};
use rspirv::spirv::OpenclStd100Op as Cl;

/// Starts the name of each function that stands for an instruction without a counterpart in LLVM.
pub(super) const OPAQUE_PREFIX: &str = "spirv.opencl.";

/// How many words at the end of the instruction are literals.
pub(super) fn trailing_literals(op: Cl) -> usize {
    use Cl::*;
    usize::from(matches!(op, vloadn | vload_halfn | vloada_halfn | vstore_half_r | vstore_halfn_r | vstorea_halfn_r))
}

impl Emitter<'_> {
    pub fn opencl(&mut self, op: Cl, ty: &Type, args: &[Value]) -> Lifted<Value> {
        use Cl::*;
        let name = format!("{op:?}");
        if let Some((intrinsic, exact)) = same_intrinsic(op) {
            if !exact {
                self.assume_exact(name);
            }
            if ty.int_width() == Some(1) {
                return Err(ill_formed("an integer is needed"));
            }
            return match args {
                [x] if matches!(op, s_abs | clz | ctz) => {
                    self.intrinsic(intrinsic, ty, [x, &Constant::bool(false).into()])
                }
                [x] => self.intrinsic(intrinsic, ty, [x]),
                [x, y] if op == rotate => self.intrinsic(intrinsic, ty, [x, x, y]),
                [x, y] => self.intrinsic(intrinsic, ty, [x, y]),
                _ => self.intrinsic(intrinsic, ty, exactly::<3>(args)?.each_ref()),
            };
        }
        if let Some(precise) = precise_form(op) {
            let result = match precise {
                Some(precise) => self.opencl(precise, ty, args)?,
                None => exactly(args).map(|[x, y]| self.binary(FDiv, x, y))?,
            };
            self.assume_exact(name);
            return Ok(self.flag(result, Flags::AFN));
        }
        match op {
            vloadn | vload_half | vload_halfn | vloada_halfn => {
                let [offset, pointer] = exactly(args)?;
                let (stored, address, align) = self.vector_slot(op, ty, offset, pointer)?;
                let loaded = self.load(&address, &stored, align);
                if stored == *ty { Ok(loaded) } else { self.convert_float(&loaded, ty) }
            }
            vstoren | vstore_half | vstore_halfn | vstorea_halfn => {
                let [data, offset, pointer] = exactly(args)?;
                let (stored, address, align) = self.vector_slot(op, &self.type_of(data), offset, pointer)?;
                let data = if op == vstoren { data.clone() } else { self.convert_float(data, &stored)? };
                Ok(self.store(&data, &address, align))
            }
            frexp | modf => self.with_second_result(op, ty, exactly(args)?),
            bitselect => {
                let [clear, set, mask] = exactly(args)?.each_ref().map(|arg| self.bits(arg));
                let blended = self.blend(&clear, &set, &mask);
                Ok(self.cast(CastOp::BitCast, &blended, ty))
            }
            select => {
                let [if_false, if_true, test] = exactly(args)?;
                let condition = self.test(if ty.is_vector() { IntPredicate::Slt } else { IntPredicate::Ne }, test);
                Ok(self.select(&condition, if_true, if_false))
            }
            fmod => exactly(args).map(|[x, y]| self.binary(FRem, x, y)),
            pown if !ty.is_vector() => {
                self.assume_exact(name);
                self.intrinsic(Intrinsic::PowI, ty, exactly::<2>(args)?.each_ref())
            }
            fmin_common | fmax_common => {
                self.assume_exact(name);
                self.opencl(if op == fmin_common { fmin } else { fmax }, ty, args)
            }
            fclamp => {
                let [x, low, high] = exactly(args)?;
                let raised = self.opencl(fmax, ty, &[x.clone(), low.clone()])?;
                let clamped = self.opencl(fmin, ty, &[raised, high.clone()])?;
                let reversed = self.fcmp(FloatPredicate::Ogt, low, high);
                Ok(self.undefined_if(&reversed, &clamped))
            }
            _ if name.starts_with("s_") || name.starts_with("u_") => {
                self.opencl_integer(op, Sign::of(name.starts_with('s')), ty, args)
            }
            shuffle | shuffle2 | printf | prefetch | vstore_half_r | vstore_halfn_r | vstorea_halfn_r => {
                Err(by_name(op))
            }
            _ if args.iter().any(|arg| self.type_of(arg).address_space().is_some()) => Err(by_name(op)),
            _ => Ok(self.opaque(&name, ty, args)),
        }
    }

    /// A function of which only this is known: equal arguments give equal results.
    pub fn opaque(&mut self, name: &str, ty: &Type, args: &[Value]) -> Value {
        self.assume_exact(name);
        let callee = format!("{OPAQUE_PREFIX}{name}{}", self.overload(args));
        let result = self.call(&callee, ty, args, &["nounwind", "willreturn", "readnone", "speculatable"]);
        if ty.float_kind().is_some() { self.flag(result, Flags::AFN) } else { result }
    }

    fn opencl_integer(&mut self, op: Cl, signedness: Sign, ty: &Type, args: &[Value]) -> Lifted<Value> {
        use Cl::*;
        let bits = width(ty)?;
        let (min, max) = signedness.pick((Intrinsic::SMin, Intrinsic::SMax), (Intrinsic::UMin, Intrinsic::UMax));
        match (op, args) {
            (u_abs, [x]) => Ok(x.clone()),
            (s_abs_diff | u_abs_diff, [x, y]) => {
                let (larger, smaller) = (self.intrinsic(max, ty, [x, y])?, self.intrinsic(min, ty, [x, y])?);
                Ok(self.binary(Sub, &larger, &smaller))
            }
            (s_clamp | u_clamp, [x, low, high]) => {
                let raised = self.intrinsic(max, ty, [x, low])?;
                let clamped = self.intrinsic(min, ty, [&raised, high])?;
                let reversed = self.icmp(signedness.pick(IntPredicate::Sgt, IntPredicate::Ugt), low, high);
                Ok(self.undefined_if(&reversed, &clamped))
            }
            (s_hadd | u_hadd | s_rhadd | u_rhadd, [x, y]) => {
                let (x, y) = (self.resize(x, signedness, 2 * bits)?, self.resize(y, signedness, 2 * bits)?);
                let wide = self.type_of(&x);
                let sum = self.binary(Add, &x, &y);
                let sum = self.binary(Add, &sum, &int(&wide, u8::from(matches!(op, s_rhadd | u_rhadd)))?);
                let half = self.binary(LShr, &sum, &int(&wide, 1)?);
                self.resize(&half, signedness, bits)
            }
            (s_mul_hi | u_mul_hi, [x, y]) => self.multiply_high(signedness, x, y),
            (s_mad_hi | u_mad_hi, [x, y, z]) => {
                self.multiply_high(signedness, x, y).map(|high| self.binary(Add, &high, z))
            }
            (s_mad_sat | u_mad_sat, _) => {
                let [x, y, z] = exactly(args)?.each_ref().map(|arg| self.resize(arg, signedness, 2 * bits));
                let product = self.binary(Mul, &x?, &y?);
                let sum = self.binary(Add, &product, &z?);
                self.saturate(&sum, signedness, signedness, bits)
            }
            (s_upsample | u_upsample, [high, low]) => {
                let (high, low) = (self.resize(high, signedness, bits)?, self.resize(low, Sign::Unsigned, bits)?);
                let high = self.binary(Shl, &high, &int(ty, bits / 2)?);
                Ok(self.binary(Or, &high, &low))
            }
            (s_mul24 | u_mul24, [x, y]) | (s_mad24 | u_mad24, [x, y, _]) => {
                self.assume_exact(format!("{op:?}"));
                let product = self.binary(Mul, x, y);
                Ok(args.get(2).map_or(product.clone(), |addend| self.binary(Add, &product, addend)))
            }
            _ => Err(ill_formed("the number of operands is wrong")),
        }
    }

    /// The type in memory, the address and the alignment of a `vload` or `vstore` of this type.
    fn vector_slot(
        &mut self,
        op: Cl,
        ty: &Type,
        offset: &Value,
        pointer: &Value,
    ) -> Lifted<(Type, Value, Option<u64>)> {
        let plain = matches!(op, Cl::vloadn | Cl::vstoren);
        let stored = if plain { ty.clone() } else { ty.with_scalar(Type::Float(FloatKind::Half)) };
        let element_bits = stored.float_kind().map_or_else(|| width(&stored), |kind| Ok(kind.bits()))?;
        let (element_bytes, lanes) = (u64::from(element_bits.div_ceil(8)), u64::from(ty.lanes().unwrap_or(1)));
        let (stride, align) = match op {
            Cl::vloada_halfn | Cl::vstorea_halfn => {
                (lanes.next_power_of_two(), lanes.next_power_of_two() * element_bytes)
            }
            _ => (lanes, element_bytes),
        };
        let step = Op::GetElementPtr(Type::array(stride, stored.scalar().clone()));
        let address = self.op(step, &self.type_of(pointer), [pointer, offset]);
        Ok((stored, address, Some(align)))
    }

    /// `frexp` and `modf`, which store a second result through a pointer.
    fn with_second_result(&mut self, op: Cl, ty: &Type, [x, pointer]: &[Value; 2]) -> Lifted<Value> {
        let (intrinsic, second) = match op {
            Cl::frexp => (Intrinsic::Frexp, ty.with_scalar(Type::Int(32))),
            _ => (Intrinsic::Modf, ty.clone()),
        };
        let both = self.intrinsic(intrinsic, &Type::structure(vec![ty.clone(), second]), [x])?;
        let second = self.member(&both, 1)?;
        self.store(&second, pointer, None);
        self.member(&both, 0)
    }
}

fn by_name(op: Cl) -> super::problem::Problem {
    unsupported(format_args!("the OpenCL.std instruction {op:?}"))
}

/// The intrinsic that computes the same, and whether SPIR-V allows no other result.
fn same_intrinsic(op: Cl) -> Option<(Intrinsic, bool)> {
    use Intrinsic::*;
    let exact = match op {
        Cl::s_abs => Abs,
        Cl::s_min => SMin,
        Cl::s_max => SMax,
        Cl::u_min => UMin,
        Cl::u_max => UMax,
        Cl::s_add_sat => SAddSat,
        Cl::u_add_sat => UAddSat,
        Cl::s_sub_sat => SSubSat,
        Cl::u_sub_sat => USubSat,
        Cl::clz => Ctlz,
        Cl::ctz => Cttz,
        Cl::popcount => CtPop,
        Cl::rotate => Fshl,
        Cl::fabs => FAbs,
        Cl::copysign => CopySign,
        Cl::floor => Floor,
        Cl::ceil => Ceil,
        Cl::trunc => Trunc,
        Cl::rint => Rint,
        Cl::round => Round,
        Cl::fma => Fma,
        Cl::mad => FMulAdd,
        Cl::ldexp => Ldexp,
        _ => return nearly_same_intrinsic(op).map(|intrinsic| (intrinsic, false)),
    };
    Some((exact, true))
}

fn nearly_same_intrinsic(op: Cl) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match op {
        // These two may differ in the sign of a zero and on signalling NaNs.
        Cl::fmin => MinNum,
        Cl::fmax => MaxNum,
        Cl::sqrt => Sqrt,
        Cl::sin => Sin,
        Cl::cos => Cos,
        Cl::tan => Tan,
        Cl::asin => ASin,
        Cl::acos => ACos,
        Cl::atan => ATan,
        Cl::atan2 => ATan2,
        Cl::sinh => Sinh,
        Cl::cosh => Cosh,
        Cl::tanh => Tanh,
        Cl::exp => Exp,
        Cl::exp2 => Exp2,
        Cl::exp10 => Exp10,
        Cl::log => Log,
        Cl::log2 => Log2,
        Cl::log10 => Log10,
        Cl::pow => Pow,
        _ => return None,
    })
}

/// For a fast form, the instruction that it approximates; none stands for division.
fn precise_form(op: Cl) -> Option<Option<Cl>> {
    use Cl::*;
    Some(Some(match op {
        native_divide | half_divide => return Some(None),
        native_sqrt | half_sqrt => sqrt,
        native_sin | half_sin => sin,
        native_cos | half_cos => cos,
        native_tan | half_tan => tan,
        native_exp | half_exp => exp,
        native_exp2 | half_exp2 => exp2,
        native_exp10 | half_exp10 => exp10,
        native_log | half_log => log,
        native_log2 | half_log2 => log2,
        native_log10 | half_log10 => log10,
        _ => return None,
    }))
}
