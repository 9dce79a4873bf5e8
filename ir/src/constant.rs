use crate::{Flags, Name, Op, SmolStr, Type};
use num_bigint::{BigInt, BigUint};
use std::sync::Arc;

/// A typed constant. Cloning shares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant(Arc<(Type, ConstantKind)>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// A scalar integer's bits.
    Int(BigUint),
    /// A scalar float's bits, in its own format.
    Float(u128),
    /// `zeroinitializer`, `null` or `none`. Scalar integers and floats use their own variants.
    Zero,
    Undef,
    Poison,
    /// The elements of a vector, array or struct.
    Aggregate(Vec<Constant>),
    /// `splat (...)`, which LLVM reads from version 18 on.
    Splat(Constant),
    /// `c"..."`.
    Bytes(Vec<u8>),
    /// The address of a variable, function or alias.
    Global(Name),
    Expr(ConstantExpr),
    /// `blockaddress(@function, %block)`.
    BlockAddress(Name, Name),
    DsoLocalEquivalent(Name),
    NoCfi(Name),
    PtrAuth(Vec<Constant>),
}

/// An instruction's operation applied to constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Vec<Constant>,
    pub in_range: Option<InRange>,
}

/// The `inrange` of a constant `getelementptr`, which limits what its result may access.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InRange {
    /// Up to LLVM 18: the position of the marked operand.
    Operand(usize),
    /// From LLVM 19 on: two offsets from the result, as spelled.
    Bytes(SmolStr),
}

impl Constant {
    pub fn new(ty: Type, kind: ConstantKind) -> Self {
        Self(Arc::new((ty, kind)))
    }

    /// `value` wrapped to `width` bits.
    pub fn int(width: u32, value: impl Into<BigInt>) -> Self {
        let value = value.into();
        let is_wrapped = value >= BigInt::ZERO && value.bits() <= width.into();
        let wrapped = if is_wrapped { value } else { value & ((BigInt::from(1) << width) - 1u8) };
        Self::new(Type::Int(width), ConstantKind::Int(wrapped.into_parts().1))
    }

    pub fn bool(value: bool) -> Self {
        Self::int(1, u8::from(value))
    }

    pub fn zero(ty: Type) -> Self {
        match ty {
            Type::Int(width) => Self::int(width, 0),
            Type::Float(_) => Self::new(ty, ConstantKind::Float(0)),
            _ => Self::new(ty, ConstantKind::Zero),
        }
    }

    pub fn poison(ty: Type) -> Self {
        Self::new(ty, ConstantKind::Poison)
    }

    pub fn undef(ty: Type) -> Self {
        Self::new(ty, ConstantKind::Undef)
    }

    /// `scalar` in every lane of `ty`, in a form that every version reads; `scalar` itself if `ty` is no vector.
    pub fn splat(ty: &Type, scalar: Constant) -> Self {
        match ty.lanes() {
            Some(lanes) => Self::new(ty.clone(), ConstantKind::Aggregate(vec![scalar; lanes as usize])),
            None => scalar,
        }
    }

    pub fn ty(&self) -> &Type {
        &self.0.0
    }

    pub fn kind(&self) -> &ConstantKind {
        &self.0.1
    }

    /// The constants written inside this one.
    pub fn parts(&self) -> &[Constant] {
        match self.kind() {
            ConstantKind::Aggregate(parts) | ConstantKind::PtrAuth(parts) => parts,
            ConstantKind::Splat(scalar) => std::slice::from_ref(scalar),
            ConstantKind::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    /// The global that this constant itself names, in any of the forms that can.
    pub fn symbol(&self) -> Option<&Name> {
        use ConstantKind::*;
        match self.kind() {
            Global(name) | BlockAddress(name, _) | DsoLocalEquivalent(name) | NoCfi(name) => Some(name),
            _ => None,
        }
    }

    /// The unsigned value of a scalar integer that fits.
    pub fn as_u64(&self) -> Option<u64> {
        match self.kind() {
            ConstantKind::Int(bits) => bits.try_into().ok(),
            _ => None,
        }
    }

    /// The value that every lane of a vector has, or a scalar itself.
    pub fn splat_value(&self) -> Option<Constant> {
        match self.ty().is_vector() {
            true => self.lane(0).filter(|first| self.parts().iter().all(|lane| lane == first)),
            false => Some(self.clone()),
        }
    }

    /// One lane of a vector constant, unless it is an expression.
    pub fn lane(&self, index: u32) -> Option<Constant> {
        let element = self.ty().scalar().clone();
        match self.kind() {
            ConstantKind::Aggregate(elements) => elements.get(index as usize).cloned(),
            ConstantKind::Splat(scalar) => Some(scalar.clone()),
            ConstantKind::Zero => Some(Self::zero(element)),
            ConstantKind::Undef => Some(Self::undef(element)),
            ConstantKind::Poison => Some(Self::poison(element)),
            _ => None,
        }
    }
}
