//! The operand types, result type and flags of each operation, for instructions and constant expressions alike.

use super::types::{holds_floats, is_value_type};
use super::{Check, Verifier};
use crate::{BinaryOp, CastOp, Constant, ConstantKind, Flags, MemoryAccess, Op, Ordering, RmwOp, Type};

/// An operand's type, and its value if it is a constant.
pub(super) type Operand<'a> = (&'a Type, Option<&'a Constant>);

pub(super) fn same(actual: &Type, expected: &Type, what: &str) -> Check {
    require!(actual.matches(expected), "{what} has type {actual}, not {expected}");
    Ok(())
}

pub(super) fn alignment(align: Option<u64>) -> Check {
    require!(
        align.is_none_or(|align| align.is_power_of_two() && align <= 1 << 32),
        "an alignment must be a power of two up to 2^32"
    );
    Ok(())
}

pub(super) fn pointer(ty: &Type) -> Check {
    require!(matches!(ty, Type::Ptr(..)), "a pointer is needed, not {ty}");
    Ok(())
}

fn integer(ty: &Type) -> Check {
    require!(matches!(ty, Type::Int(_)), "an integer is needed, not {ty}");
    Ok(())
}

fn vector(ty: &Type) -> Check {
    require!(ty.is_vector(), "a vector is needed, not {ty}");
    Ok(())
}

fn numeric(ty: &Type, is_float: bool) -> Check {
    match is_float {
        true => require!(ty.float_kind().is_some(), "the operands must be floats, not {ty}"),
        false => require!(ty.int_width().is_some(), "the operands must be integers, not {ty}"),
    }
    Ok(())
}

fn is_mask_for(mask: &Type, shape: &Type) -> bool {
    mask.int_width() == Some(1) && mask.has_shape_of(shape)
}

impl Op {
    /// The flags that some version allows on this operation when it gives a result of type `ty`.
    pub fn allowed_flags(&self, ty: &Type) -> Flags {
        use BinaryOp::*;
        match self {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => Flags::FAST,
            Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
            Op::Select | Op::Phi | Op::Call(_) if holds_floats(ty) => Flags::FAST,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::GetElementPtr(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE,
            Op::CmpXchg(..) => Flags::VOLATILE | Flags::WEAK,
            Op::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
            _ => Flags::empty(),
        }
    }
}

pub(super) fn flags(op: &Op, flags: Flags, ty: &Type) -> Check {
    match (flags - op.allowed_flags(ty)).keywords().next() {
        Some(flag) => Err(format!("`{flag}` is not allowed on this `{}`", op.keyword())),
        None => Ok(()),
    }
}

impl Verifier<'_> {
    /// Any operation other than a call or a terminator.
    pub(super) fn operation(&mut self, op: &Op, ty: &Type, operands: &[Operand]) -> Check {
        use BinaryOp::{FAdd, FDiv, FMul, FRem, FSub};
        let result = |expected: &Type| same(ty, expected, "the result");
        match (op, operands) {
            (Op::Binary(binary), [(left, _), (right, _)]) => {
                numeric(left, matches!(binary, FAdd | FSub | FMul | FDiv | FRem))?;
                same(right, left, "the second operand").and(result(left))
            }
            (Op::FNeg, [(value, _)]) => numeric(value, true).and(result(value)),
            (Op::Freeze, [(value, _)]) => result(value),
            (Op::Cast(cast), [(from, _)]) => {
                require!(self.casts(*cast, from, ty), "`{cast}` cannot convert {from} to {ty}");
                Ok(())
            }
            (Op::ICmp(_) | Op::FCmp(_), [(left, _), (right, _)]) => {
                if left.address_space().is_none() || matches!(op, Op::FCmp(_)) {
                    numeric(left, matches!(op, Op::FCmp(_)))?;
                }
                require!(is_mask_for(ty, left), "comparing {left} does not give {ty}");
                same(right, left, "the second operand")
            }
            (Op::Select, [(condition, _), (left, _), (right, _)]) => {
                require!(**condition == Type::BOOL || is_mask_for(condition, left), "{condition} cannot select {left}");
                require!(*ty != Type::Token, "a token cannot be selected");
                same(right, left, "the false value").and(result(left))
            }
            (Op::Phi, _) => {
                require!(is_value_type(ty) && *ty != Type::Token, "a phi cannot have type {ty}");
                operands.iter().try_for_each(|(value, _)| same(value, ty, "an incoming value"))
            }
            (Op::ExtractElement, [(from, _), (index, _)]) => {
                vector(from).and(integer(index)).and(result(from.scalar()))
            }
            (Op::InsertElement, [(into, _), (element, _), (index, _)]) => {
                vector(into).and(integer(index)).and(same(element, into.scalar(), "the element")).and(result(into))
            }
            (Op::ShuffleVector, [(left, _), (right, _), (_, mask)]) => {
                vector(left).and(same(right, left, "the second vector"))?;
                let mask = mask.filter(|mask| is_shuffle_mask(mask, left));
                let mask = mask.ok_or("the mask must be a constant vector of i32 whose lanes are in range")?;
                require!(ty.has_shape_of(mask.ty()), "the result must be as long as the mask");
                same(ty.scalar(), left.scalar(), "an element of the result")
            }
            (Op::ExtractValue(path), [(from, _)]) => result(self.member(from, path)?),
            (Op::InsertValue(path), [(into, _), (member, _)]) => {
                same(member, self.member(into, path)?, "the member").and(result(into))
            }
            (Op::GetElementPtr(source), [(base, _), indices @ ..]) => self.element_pointer(source, base, indices, ty),
            (Op::Alloca { allocated, align }, [] | [_]) => {
                operands.iter().try_for_each(|(count, _)| integer(count))?;
                self.sized(allocated).and(alignment(*align)).and(pointer(ty))
            }
            (Op::Load(access), [(address, _)]) => {
                self.access(access, ty, address, &[Ordering::Release, Ordering::AcqRel])
            }
            (Op::Store(access), [(value, _), (address, _)]) => {
                self.access(access, value, address, &[Ordering::Acquire, Ordering::AcqRel]).and(result(&Type::Void))
            }
            (Op::AtomicRmw(operation, access @ MemoryAccess { atomic: Some(_), .. }), [(address, _), (value, _)]) => {
                use RmwOp::*;
                match operation {
                    Xchg => require!(!value.is_vector(), "a vector cannot be exchanged"),
                    Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum => numeric(value, true)?,
                    _ => integer(value)?,
                }
                self.access(access, value, address, &[Ordering::Unordered]).and(result(value))
            }
            (
                Op::CmpXchg(access @ MemoryAccess { atomic: Some(_), .. }, on_failure),
                [(address, _), (old, _), (new, _)],
            ) => {
                use Ordering::*;
                require!(
                    matches!(on_failure, Monotonic | Acquire | SeqCst),
                    "a failed exchange cannot be `{on_failure}`"
                );
                pointer(old).or_else(|_| integer(old)).and(same(new, old, "the new value"))?;
                self.access(access, old, address, &[Unordered])
                    .and(result(&Type::structure(vec![(*old).clone(), Type::BOOL])))
            }
            (Op::Fence(atomicity), []) => {
                let ordering = atomicity.ordering;
                require!(
                    !matches!(ordering, Ordering::Unordered | Ordering::Monotonic),
                    "a fence cannot be `{ordering}`"
                );
                result(&Type::Void)
            }
            (Op::LandingPad { .. }, _) | (Op::VaArg, [_]) => Ok(()),
            _ => Err(format!("this `{}` has the wrong operands", op.keyword())),
        }
    }

    fn member<'t>(&'t self, aggregate: &'t Type, path: &[u32]) -> Check<&'t Type> {
        let member = self.module.member_at(aggregate, path).filter(|_| !path.is_empty());
        member.ok_or_else(|| format!("{aggregate} has no member at these indices"))
    }

    fn casts(&self, cast: CastOp, from: &Type, to: &Type) -> bool {
        use Type::{Float, Int, Ptr};
        let converts = match (cast, from.scalar(), to.scalar()) {
            (CastOp::BitCast, Ptr(old, _), Ptr(new, _)) => {
                let is_single = |ty: &Type| matches!(ty, Ptr(..) | Type::Vector(1, _));
                return old == new && (from.has_shape_of(to) || is_single(from) && is_single(to));
            }
            (CastOp::BitCast, ..) => return bit_size(from).is_some() && bit_size(from) == bit_size(to),
            (CastOp::Trunc, Int(old), Int(new)) => old > new,
            (CastOp::ZExt | CastOp::SExt, Int(old), Int(new)) => old < new,
            (CastOp::FpTrunc, Float(old), Float(new)) => old.bits() > new.bits(),
            (CastOp::FpExt, Float(old), Float(new)) => old.bits() < new.bits(),
            (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
            | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_)) => true,
            (CastOp::PtrToInt, Ptr(..), Int(_)) | (CastOp::IntToPtr, Int(_), Ptr(..)) => true,
            // Without a stated layout, `opt` takes the widths from the target.
            (CastOp::PtrToAddr, Ptr(space, _), Int(width)) => {
                self.module.data_layout.is_none() || self.layout.index_bits(*space) == *width
            }
            (CastOp::AddrSpaceCast, Ptr(old, _), Ptr(new, _)) => old != new,
            _ => false,
        };
        converts && from.has_shape_of(to)
    }

    fn element_pointer(&mut self, source: &Type, base: &Type, indices: &[Operand], ty: &Type) -> Check {
        if indices.is_empty() {
            self.ty(source)?
        } else {
            self.sized(source)?
        }
        require!(base.address_space().is_some(), "a pointer is needed, not {base}");
        indices.iter().try_for_each(|(index, _)| numeric(index, false))?;
        let operands = || indices.iter().map(|&(index, _)| index).chain([base]);
        let shape = operands().find(|operand| operand.is_vector()).unwrap_or(base);
        require!(
            operands().all(|operand| !operand.is_vector() || operand.has_shape_of(shape)),
            "the vectors differ in length"
        );
        require!(
            ty.has_shape_of(shape) && ty.address_space() == base.address_space(),
            "the result cannot have type {ty}"
        );
        let member = self.module.indexed_type(source, indices.iter().skip(1).map(|&(_, constant)| constant));
        require!(member.is_some(), "{source} has no member at these indices");
        Ok(())
    }

    fn access(&mut self, access: &MemoryAccess, value: &Type, address: &Type, forbidden: &[Ordering]) -> Check {
        self.sized(value).and(pointer(address)).and(alignment(access.align))?;
        if let Some(atomic) = &access.atomic {
            require!(!forbidden.contains(&atomic.ordering), "this access cannot be `{}`", atomic.ordering);
            let is_whole = |(bits, scalable): (u64, bool)| bits >= 8 && bits.is_power_of_two() && !scalable;
            require!(
                value.address_space().is_some() || bit_size(value).is_some_and(is_whole),
                "{value} cannot be accessed atomically"
            );
        }
        Ok(())
    }
}

/// The size that a `bitcast` must keep, and whether it is scalable. LLVM counts a target type as empty.
fn bit_size(ty: &Type) -> Option<(u64, bool)> {
    match ty {
        Type::Int(width) => Some(((*width).into(), false)),
        Type::Float(kind) => Some((kind.bits().into(), false)),
        Type::Vector(lanes, element) => Some((bit_size(element)?.0 * u64::from(*lanes), false)),
        Type::ScalableVector(lanes, element) => Some((bit_size(element)?.0 * u64::from(*lanes), true)),
        Type::X86Mmx => Some((64, false)),
        Type::X86Amx => Some((8192, false)),
        Type::Target(_) | Type::Token => Some((0, false)),
        _ => None,
    }
}

fn is_shuffle_mask(mask: &Constant, operand: &Type) -> bool {
    let count = operand.lanes().map_or(1, |lanes| 2 * u64::from(lanes));
    let in_range = |lane: &Constant| match lane.kind() {
        ConstantKind::Undef | ConstantKind::Poison => true,
        _ => lane.as_u64().is_some_and(|index| index < count),
    };
    let is_same_kind = std::mem::discriminant(mask.ty()) == std::mem::discriminant(operand);
    let is_literal = !matches!(mask.kind(), ConstantKind::Expr(_));
    is_same_kind && is_literal && mask.ty().int_width() == Some(32) && mask.parts().iter().all(in_range)
}
