//! Conversion instructions.

use super::emit::{Emitter, Sign, int, width};
use super::problem::{Lifted, ill_formed, unsupported, unsupported_kind};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BigInt, CastOp, FloatKind, Type, Value};
use rspirv::spirv::{FPRoundingMode, Op};

/// The decorations of a conversion.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    pub saturated: bool,
    pub rounding: Option<u32>,
}

pub(super) fn is_conversion(op: Op) -> bool {
    use Op::*;
    matches!(op, ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert)
        || matches!(op, SatConvertSToU | SatConvertUToS | ConvertFToBF16INTEL | ConvertBF16ToFINTEL | Bitcast)
        || matches!(op, ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr)
}

impl Emitter<'_> {
    pub fn convert(&mut self, op: Op, ty: &Type, x: &Value, manner: Manner) -> Lifted<Value> {
        if matches!(op, Op::ConvertFToS | Op::ConvertFToU) {
            return self.float_to_int(Sign::of(op == Op::ConvertFToS), ty, x, manner);
        }
        if let Some(mode) = manner.rounding.filter(|&mode| mode != FPRoundingMode::RTE as u32) {
            return Err(unsupported_kind("rounding mode", FPRoundingMode::from_u32(mode), mode));
        }
        let from = self.type_of(x);
        let bfloat = ty.with_scalar(Type::Float(FloatKind::BFloat));
        match op {
            Op::SConvert if manner.saturated => self.saturate(x, Sign::Signed, Sign::Signed, width(ty)?),
            Op::UConvert if manner.saturated => self.saturate(x, Sign::Unsigned, Sign::Unsigned, width(ty)?),
            Op::SatConvertSToU => self.saturate(x, Sign::Signed, Sign::Unsigned, width(ty)?),
            Op::SatConvertUToS => self.saturate(x, Sign::Unsigned, Sign::Signed, width(ty)?),
            Op::SConvert | Op::UConvert => self.resize(x, Sign::of(op == Op::SConvert), width(ty)?),
            Op::ConvertSToF => width(&from).map(|_| self.cast(CastOp::SiToFp, x, ty)),
            Op::ConvertUToF => width(&from).map(|_| self.cast(CastOp::UiToFp, x, ty)),
            Op::FConvert => self.convert_float(x, ty),
            Op::ConvertFToBF16INTEL => self.convert_float(x, &bfloat).map(|rounded| self.bits(&rounded)),
            Op::ConvertBF16ToFINTEL => {
                let narrow = self.cast(CastOp::BitCast, x, &bfloat);
                self.convert_float(&narrow, ty)
            }
            Op::ConvertPtrToU => Ok(self.cast(CastOp::PtrToInt, x, ty)),
            Op::ConvertUToPtr => Ok(self.cast(CastOp::IntToPtr, x, ty)),
            Op::PtrCastToGeneric | Op::GenericCastToPtr => Ok(self.cast(CastOp::AddrSpaceCast, x, ty)),
            Op::Bitcast => self.bitcast(x, &from, ty),
            _ => Err(unsupported(format_args!("Op{op:?}"))),
        }
    }

    fn float_to_int(&mut self, sign: Sign, ty: &Type, x: &Value, manner: Manner) -> Lifted<Value> {
        width(ty)?;
        let mut round = |intrinsic| self.intrinsic(intrinsic, &self.type_of(x), [x]);
        let whole = match manner.rounding.map(FPRoundingMode::from_u32) {
            None | Some(Some(FPRoundingMode::RTZ)) => x.clone(),
            Some(Some(FPRoundingMode::RTE)) => round(Intrinsic::RoundEven)?,
            Some(Some(FPRoundingMode::RTP)) => round(Intrinsic::Ceil)?,
            Some(Some(FPRoundingMode::RTN)) => round(Intrinsic::Floor)?,
            Some(None) => return Err(ill_formed("an unknown rounding mode")),
        };
        if manner.saturated {
            return self.intrinsic(sign.pick(Intrinsic::FpToSiSat, Intrinsic::FpToUiSat), ty, [&whole]);
        }
        let converted = self.cast(sign.pick(CastOp::FpToSi, CastOp::FpToUi), &whole, ty);
        Ok(self.open(converted))
    }

    /// The nearest integer of this width and sign.
    pub fn saturate(&mut self, x: &Value, from: Sign, to: Sign, bits: u32) -> Lifted<Value> {
        let wide = self.resize(x, from, 2 * bits.max(width(&self.type_of(x))?))?;
        let ty = self.type_of(&wide);
        let beyond = BigInt::from(1) << to.pick(bits - 1, bits);
        let raised = self.intrinsic(Intrinsic::SMax, &ty, [&wide, &int(&ty, to.pick(-&beyond, 0.into()))?])?;
        let clamped = self.intrinsic(Intrinsic::SMin, &ty, [&raised, &int(&ty, beyond - 1)?])?;
        self.resize(&clamped, to, bits)
    }

    fn bitcast(&mut self, x: &Value, from: &Type, to: &Type) -> Lifted<Value> {
        let address = Type::Int(self.pointer_bits);
        Ok(match (from, to) {
            _ if *from.scalar() == Type::BOOL || *to.scalar() == Type::BOOL => {
                return Err(ill_formed("a boolean has no bits"));
            }
            (Type::Ptr(..), Type::Int(_) | Type::Vector(..)) => {
                let number = self.cast(CastOp::PtrToInt, x, &address);
                self.cast(CastOp::BitCast, &number, to)
            }
            (Type::Int(_) | Type::Vector(..), Type::Ptr(..)) => {
                let number = self.cast(CastOp::BitCast, x, &address);
                self.cast(CastOp::IntToPtr, &number, to)
            }
            _ => self.cast(CastOp::BitCast, x, to),
        })
    }
}
