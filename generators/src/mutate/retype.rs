//! Changing a type throughout a function: another width, another float format, or vectors in place of scalars.

use super::edit::is_supported;
use crate::builder::Builder;
use crate::constants::{self, bits_of, by_lanes, float_value, low_mask, scalars_of, signed};
use crate::convert::{bit_size, float_cast};
use crate::dialect::Touches;
use crate::emit::call::{Unknown, call_unknown};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Attrs, CastOp, Constant, ConstantKind, FloatKind, Function, Inst, InstId, Op, Type, Value};

enum Change {
    Scalar { from: Type, to: Type },
    Vectorize(u32),
}

/// Stands in for a function that only takes a value, and whose declaration has the old type.
const USER: Unknown = Unknown("retyped", &[], Touches::All);

pub fn whole_function(b: &mut Builder, id: InstId) -> Option<()> {
    let inst = &b.function.insts[id];
    let types = inst.operands.iter().map(|operand| b.type_of(operand)).chain([inst.ty.clone()]);
    let from = b.dice.any(types.filter(|ty| is_supported(ty) && ty.int_width() != Some(1)))?.scalar().clone();
    let formats = [FloatKind::Half, FloatKind::Half, FloatKind::BFloat, FloatKind::Float, FloatKind::Double];
    let to = match from {
        Type::Int(_) => Type::Int(b.dice.pick(&[1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 24, 32, 33, 64, 65, 128])),
        _ => Type::Float(b.dice.pick(&formats)),
    };
    let change = if b.dice.chance(30) { Change::Vectorize(b.dice.between(2..=4)) } else { Change::Scalar { from, to } };
    if matches!(&change, Change::Scalar { from, to } if from == to) {
        return None;
    }
    let original = b.function.clone();
    let done = apply(b, &change, &original);
    if done.is_none() {
        b.function = original;
    }
    b.everywhere = b
        .function
        .params
        .iter()
        .zip(0..)
        .map(|(param, index)| crate::builder::Known::Value(Value::Param(index), param.ty.clone()))
        .collect();
    done
}

fn apply(b: &mut Builder, change: &Change, original: &Function) -> Option<()> {
    let retype_slot = |ty: &mut Type, attrs: &mut Attrs| {
        let new = change.ty(ty)?;
        if new != *ty {
            (*ty, *attrs) =
                (new, attrs.iter().filter(|attr| **attr == crate::dialect::word("noundef")).cloned().collect());
        }
        Some(())
    };
    retype_slot(&mut b.function.result, &mut b.function.result_attrs)?;
    b.function.params.iter_mut().try_for_each(|param| retype_slot(&mut param.ty, &mut param.attrs))?;
    for (id, inst) in original.instructions() {
        b.function.insts[id].ty = change.ty(&inst.ty)?;
    }
    for (id, inst) in original.instructions() {
        b.function.insts[id] = retyped(b, change, original, inst)?;
    }
    Some(())
}

fn retyped(b: &mut Builder, change: &Change, original: &Function, old: &Inst) -> Option<Inst> {
    let mut new = Inst { ty: change.ty(&old.ty)?, ..old.clone() };
    let fixed = fixed_operands(old);
    let mut touched = new.ty != old.ty;
    for (_, operand) in new.operands.iter_mut().enumerate().filter(|(index, _)| !fixed.contains(index)) {
        let ty = original.type_of(operand);
        if change.ty(&ty)? != ty {
            touched = true;
            if let Value::Const(constant) = operand {
                *constant = change.constant(constant)?;
            }
        }
    }
    if !touched {
        return Some(new);
    }
    new.metadata.retain(|attachment| matches!(attachment.kind.as_str(), "llvm.loop" | "prof"));
    let vectorized = matches!(change, Change::Vectorize(_));
    match &old.op {
        Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze | Op::Phi | Op::Ret => {}
        Op::ExtractValue(_) | Op::InsertValue(_) | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => {}
        Op::Load(access) | Op::Store(access) if access.atomic.is_none() && !vectorized => {}
        Op::GetElementPtr(_) if !vectorized => {}
        Op::Cast(op) => {
            new.op = Op::Cast(cast_between(*op, &b.type_of(&new.operands[0]), &new.ty)?);
            new.flags &= b.target.legal_flags(&new);
        }
        Op::Call(_) if old.bundles().next().is_none() => {
            let args = new.args().to_vec();
            let call = match old.intrinsic() {
                Some(Intrinsic::BSwap) if !new.ty.int_width()?.is_multiple_of(16) => return None,
                Some(Intrinsic::SCmp | Intrinsic::UCmp) if new.ty.int_width()? < 2 => return None,
                Some(intrinsic) if is_lanewise(intrinsic) => b.intrinsic_inst(intrinsic, &new.ty, args)?,
                None if new.ty == Type::Void && is_plain_declaration(b, old) => {
                    call_unknown(b, &USER, &Type::Void, args)
                }
                _ => return None,
            };
            new = Inst { flags: new.flags, name: new.name, ..call };
        }
        _ => return None,
    }
    Some(new)
}

/// Whether it takes any type of its kind, with no rule beyond its signature.
fn is_lanewise(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    (Abs..=UShlSat).contains(&intrinsic)
        || (FAbs..=FMulAdd).contains(&intrinsic)
        || (ReduceAdd..=ReduceFMinimum).contains(&intrinsic)
        || matches!(intrinsic, FpToSiSat | FpToUiSat | IsFpClass)
}

fn is_plain_declaration(b: &Builder, call: &Inst) -> bool {
    let callee =
        b.module.callee(call).filter(|callee| callee.is_declaration() && !callee.name.as_str().starts_with("llvm."));
    callee.is_some()
        && !b.module.call_has(call, "convergent")
        && call.args().iter().all(|arg| is_supported(&b.type_of(arg)))
}

/// The constant operands whose type the operation dictates, or does not care about.
fn fixed_operands(inst: &Inst) -> Vec<usize> {
    let constants =
        |from: usize| (from..inst.operands.len()).filter(|&index| inst.operands[index].as_const().is_some()).collect();
    match &inst.op {
        Op::ExtractElement | Op::GetElementPtr(_) => constants(1),
        Op::InsertElement | Op::ShuffleVector => constants(2),
        Op::Alloca { .. } => constants(0),
        Op::Call(call) => {
            let immediates =
                inst.intrinsic().into_iter().flat_map(|intrinsic| intrinsic.immediate_args(&call.signature));
            immediates.chain([inst.operands.len() - 1]).collect()
        }
        _ => Vec::new(),
    }
}

/// The cast of the same kind as `op` that suits the new types.
fn cast_between(op: CastOp, from: &Type, to: &Type) -> Option<CastOp> {
    use CastOp::*;
    match op {
        Trunc | ZExt | SExt if from.int_width() > to.int_width() => Some(Trunc),
        Trunc | ZExt | SExt => (from != to).then_some(if op == SExt { SExt } else { ZExt }),
        FpTrunc | FpExt => Some(float_cast(bit_size(from)?, bit_size(to)?)),
        BitCast => (bit_size(from)? == bit_size(to)?).then_some(BitCast),
        _ => Some(op),
    }
}

impl Change {
    /// None for a type that the change cannot be carried through.
    fn ty(&self, ty: &Type) -> Option<Type> {
        match (self, ty) {
            (_, Type::Void) => Some(Type::Void),
            (_, Type::Struct(structure)) if !structure.packed => {
                Some(Type::structure(structure.fields.iter().map(|field| self.ty(field)).collect::<Option<_>>()?))
            }
            (
                _,
                Type::Struct(_) | Type::Array(..) | Type::Named(_) | Type::ScalableVector(..) | Type::Ptr(_, Some(_)),
            ) => None,
            (Self::Scalar { from, to }, _) => {
                Some(if ty.scalar() == from { ty.with_scalar(to.clone()) } else { ty.clone() })
            }
            (Self::Vectorize(lanes), _) => {
                (is_supported(ty) && !ty.is_vector()).then(|| Type::vector(*lanes, ty.clone()))
            }
        }
    }

    fn constant(&self, constant: &Constant) -> Option<Constant> {
        let ty = self.ty(constant.ty())?;
        if matches!(constant.kind(), ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Zero) {
            return Some(Constant::new(ty, constant.kind().clone()));
        }
        let scalars =
            scalars_of(constant)?.iter().map(|scalar| convert(scalar, ty.scalar())).collect::<Option<Vec<_>>>()?;
        Some(by_lanes(&ty, |lane| scalars[lane as usize % scalars.len()].clone()))
    }
}

/// The constant of type `to` that plays the same part: a limit stays a limit, and a count of bits stays one.
fn convert(scalar: &Constant, to: &Type) -> Option<Constant> {
    match (scalar.kind(), scalar.ty(), to) {
        (ConstantKind::Undef | ConstantKind::Poison, ..) => Some(Constant::new(to.clone(), scalar.kind().clone())),
        (ConstantKind::Int(_), &Type::Int(old), &Type::Int(new)) => {
            let landmarks = |width: u32| [1 << (width - 1), low_mask(width) >> 1, width.into(), u128::from(width - 1)];
            let bits = bits_of(scalar)?;
            Some(match landmarks(old).iter().position(|&landmark| landmark == bits).filter(|_| old >= 8) {
                Some(index) => Constant::int(new, landmarks(new)[index]),
                None => Constant::int(new, signed(bits, old)),
            })
        }
        _ => float_value(scalar).map(|value| constants::float(to, value)),
    }
}
