//! Carrying a value of one type into an expression of another.

use crate::Feature;
use crate::builder::{Builder, i32_value};
use crate::emit::{float, integer, vector};
use lockstep_ir::{CastOp, Inst, Op, Type, Value};
use std::cmp::Ordering::*;

impl Builder<'_> {
    /// A value of type `to` that depends on `value`. Both types are plain.
    pub fn convert(&mut self, value: Value, to: &Type) -> Value {
        let from = self.type_of(&value);
        if from == *to {
            return value;
        }
        let same_size = bit_size(&from).is_some() && bit_size(&from) == bit_size(to);
        if same_size && self.may_bitcast(&from, to) && self.dice.chance(70) {
            return self.cast(CastOp::BitCast, value, to);
        }
        if from.has_shape_of(to) {
            return self.convert_lanes(value, &from, to);
        }
        if let Some(lanes) = from.lanes() {
            let lane = i32_value(self.dice.below(lanes));
            let scalar = self.offer(Inst::new(Op::ExtractElement, from.scalar().clone(), [value, lane]));
            return self.convert(scalar, to);
        }
        let scalar = self.convert(value, to.scalar());
        vector::broadcast(self, scalar, to)
    }

    /// Bitcasts of masks count as arithmetic on `i1`, which SPIR-V lacks.
    pub fn may_bitcast(&self, from: &Type, to: &Type) -> bool {
        let of_mask = from.int_width() == Some(1) || to.int_width() == Some(1);
        !(of_mask && self.swarm.portable) || self.has(Feature::BoolArithmetic)
    }

    fn convert_lanes(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        let plainly = |b: &mut Self, op, value, to: &Type| b.offer(Inst::new(Op::Cast(op), to.clone(), [value]));
        let signed = self.dice.chance(50);
        match (from.scalar(), to.scalar()) {
            (Type::Int(_) | Type::Ptr(..), Type::Int(1)) => {
                let limit = self.constant(from);
                self.offer(self.compare_inst(Op::ICmp(integer::predicate(self.dice)), value, limit))
            }
            (Type::Float(_), Type::Int(1)) => {
                let limit = self.constant(from);
                self.offer(self.compare_inst(Op::FCmp(float::predicate(self.dice)), value, limit))
            }
            (Type::Int(_), Type::Int(_)) => self.resize(value, to, signed),
            (Type::Int(_), Type::Float(_)) => {
                plainly(self, if signed { CastOp::SiToFp } else { CastOp::UiToFp }, value, to)
            }
            (Type::Float(source), Type::Float(result)) => {
                plainly(self, float_cast(source.bits(), result.bits()), value, to)
            }
            (Type::Float(kind), _) => {
                let bits = plainly(self, CastOp::BitCast, value, &from.with_scalar(Type::Int(kind.bits())));
                self.convert(bits, to)
            }
            (Type::Ptr(space, _), _) => {
                let address = from.with_scalar(Type::Int(self.target.layout.pointer_bits(*space)));
                let address = plainly(self, CastOp::PtrToInt, value, &address);
                self.convert(address, to)
            }
            _ => {
                let base = self.input(to);
                self.offer(Inst::new(Op::GetElementPtr(Type::Int(8)), to.clone(), [base, value]))
            }
        }
    }

    /// Truncates or extends an integer, if need be.
    pub fn resize(&mut self, value: Value, to: &Type, signed: bool) -> Value {
        let op = match self.type_of(&value).int_width().cmp(&to.int_width()) {
            Equal => return value,
            Greater => CastOp::Trunc,
            Less if signed => CastOp::SExt,
            Less => CastOp::ZExt,
        };
        self.offer(Inst::new(Op::Cast(op), to.clone(), [value]))
    }
}

/// A random walk through the function's types, which ends at `ty`.
pub fn cast_chain(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    bit_size(ty.scalar()).filter(|&bits| bits > 1)?;
    let mut path = vec![ty.clone()];
    for _ in 0..b.dice.low(2..=3) {
        let last = path.last()?.scalar();
        let others = b.swarm.scalars.iter().filter(|other| *other != last && bit_size(other) > Some(1));
        path.push(ty.with_scalar(b.dice.any(others)?.clone()));
    }
    let source = b.value(&path.pop()?, size.saturating_sub(2));
    Some(path.iter().rev().fold(source, |value, to| {
        let from = b.type_of(&value);
        let by_sign = |signed, unsigned| b.dice.pick(&[signed, unsigned]);
        let op = match (from.scalar(), to.scalar()) {
            (Type::Float(source), Type::Float(result)) => float_cast(source.bits(), result.bits()),
            _ if bit_size(&from) == bit_size(to) && b.dice.chance(50) => CastOp::BitCast,
            (Type::Float(_), _) => by_sign(CastOp::FpToSi, CastOp::FpToUi),
            (_, Type::Float(_)) => by_sign(CastOp::SiToFp, CastOp::UiToFp),
            _ if from.int_width() > to.int_width() => CastOp::Trunc,
            _ => by_sign(CastOp::SExt, CastOp::ZExt),
        };
        b.cast(op, value, to)
    }))
}

/// The one cast that leads from a float of one size to a different float of another, or of the same.
pub fn float_cast(from_bits: u32, to_bits: u32) -> CastOp {
    match from_bits.cmp(&to_bits) {
        Less => CastOp::FpExt,
        Equal => CastOp::BitCast,
        Greater => CastOp::FpTrunc,
    }
}

/// The size of an integer, a float or a fixed vector of them.
pub fn bit_size(ty: &Type) -> Option<u32> {
    let scalar = ty.int_width().or(ty.float_kind().map(|kind| kind.bits()))?;
    scalar.checked_mul(ty.lanes().unwrap_or(1))
}
