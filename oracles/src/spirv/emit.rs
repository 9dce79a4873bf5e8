//! Appends instructions to a function that is being built.

use super::problem::{Lifted, ill_formed};
use lockstep_ir::intrinsics::{Intrinsic, mangle_type};
use lockstep_ir::{
    Attr, Attrs, BigInt, BinaryOp, BlockId, CastOp, Constant, Flags, FloatPredicate, Function, Inst, IntPredicate,
    MemoryAccess, Module, Name, Op, Type, Value,
};
use std::collections::BTreeSet;

/// What an undefined result becomes. See the parent module for why there are two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Poison,
    AnyValue,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub fn of(signed: bool) -> Self {
        if signed { Self::Signed } else { Self::Unsigned }
    }

    pub fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Self::Signed { signed } else { unsigned }
    }
}

pub(super) struct Emitter<'m> {
    /// Receives the declarations that the function needs.
    pub module: &'m mut Module,
    pub function: Function,
    pub block: BlockId,
    pub reading: Reading,
    pub pointer_bits: u32,
    /// The number of the SPIR-V instruction, which stands in for a line.
    pub line: u32,
    /// The operations that were given LLVM's result where SPIR-V allows others too.
    pub assumed: BTreeSet<String>,
}

impl<'m> Emitter<'m> {
    /// Starts the entry block of a function that has none.
    pub fn new(module: &'m mut Module, mut function: Function, reading: Reading, pointer_bits: u32) -> Self {
        let block = function.add_block(None);
        Self { module, function, block, reading, pointer_bits, line: 0, assumed: BTreeSet::new() }
    }

    pub fn type_of(&self, value: &Value) -> Type {
        self.function.type_of(value)
    }

    pub fn push(&mut self, inst: Inst) -> Value {
        self.function.append(self.block, Inst { line: self.line, ..inst }).into()
    }

    pub fn op<const N: usize>(&mut self, op: Op, ty: &Type, operands: [&Value; N]) -> Value {
        self.push(Inst::new(op, ty.clone(), operands.map(Value::clone)))
    }

    /// Adds flags to the instruction that gave this value.
    pub fn flag(&mut self, value: Value, flags: Flags) -> Value {
        if let Value::Inst(id) = value {
            self.function.insts[id].flags |= flags;
        }
        value
    }

    /// A value that is poison exactly where SPIR-V leaves it undefined, in the reading at hand.
    pub fn open(&mut self, value: Value) -> Value {
        let ty = self.type_of(&value);
        if self.reading == Reading::Poison || ty == Type::Void { value } else { self.op(Op::Freeze, &ty, [&value]) }
    }

    pub fn undefined_if(&mut self, condition: &Value, otherwise: &Value) -> Value {
        let poison = Constant::poison(self.type_of(otherwise)).into();
        let result = self.select(condition, &poison, otherwise);
        self.open(result)
    }

    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Value {
        self.op(Op::Binary(op), &self.type_of(left), [left, right])
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: &Value, right: &Value) -> Value {
        self.op(Op::ICmp(predicate), &self.type_of(left).with_scalar(Type::BOOL), [left, right])
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: &Value, right: &Value) -> Value {
        self.op(Op::FCmp(predicate), &self.type_of(left).with_scalar(Type::BOOL), [left, right])
    }

    /// Compares an integer with zero.
    pub fn test(&mut self, predicate: IntPredicate, value: &Value) -> Value {
        self.icmp(predicate, value, &Constant::zero(self.type_of(value)).into())
    }

    pub fn select(&mut self, condition: &Value, if_true: &Value, if_false: &Value) -> Value {
        self.op(Op::Select, &self.type_of(if_true), [condition, if_true, if_false])
    }

    pub fn cast(&mut self, cast: CastOp, value: &Value, ty: &Type) -> Value {
        if self.type_of(value) == *ty { value.clone() } else { self.op(Op::Cast(cast), ty, [value]) }
    }

    /// Truncates or extends an integer, or each lane of one.
    pub fn resize(&mut self, value: &Value, sign: Sign, bits: u32) -> Lifted<Value> {
        let ty = self.type_of(value);
        let cast = if width(&ty)? > bits { CastOp::Trunc } else { sign.pick(CastOp::SExt, CastOp::ZExt) };
        Ok(self.cast(cast, value, &ty.with_scalar(Type::Int(bits))))
    }

    /// Rounds or extends a float, or each lane of one.
    pub fn convert_float(&mut self, value: &Value, ty: &Type) -> Lifted<Value> {
        let from = self.type_of(value);
        let (old, new) = from.float_kind().zip(ty.float_kind()).ok_or_else(|| ill_formed("a float is needed"))?;
        if old != new && old.bits() == new.bits() {
            // Between half and bfloat LLVM has no cast, and float holds both exactly.
            let wide = self.cast(CastOp::FpExt, value, &from.with_scalar(Type::Float(lockstep_ir::FloatKind::Float)));
            return Ok(self.cast(CastOp::FpTrunc, &wide, ty));
        }
        Ok(self.cast(if old.bits() > new.bits() { CastOp::FpTrunc } else { CastOp::FpExt }, value, ty))
    }

    /// The bits of a float as an integer; an integer itself.
    pub fn bits(&mut self, value: &Value) -> Value {
        let ty = self.type_of(value);
        match ty.float_kind() {
            Some(kind) => self.cast(CastOp::BitCast, value, &ty.with_scalar(Type::Int(kind.bits()))),
            None => value.clone(),
        }
    }

    /// A scalar in each lane of a vector shaped like `shape`; any other value as it is.
    pub fn splat(&mut self, value: &Value, shape: &Type) -> Value {
        let element = self.type_of(value);
        let (Some(lanes), None) = (shape.lanes(), element.lanes()) else { return value.clone() };
        let ty = Type::vector(lanes, element);
        let poison = Constant::poison(ty.clone()).into();
        let first = self.op(Op::InsertElement, &ty, [&poison, value, &index(0)]);
        self.op(Op::ShuffleVector, &ty, [&first, &poison, &Constant::zero(Type::vector(lanes, Type::Int(32))).into()])
    }

    pub fn load(&mut self, pointer: &Value, ty: &Type, align: Option<u64>) -> Value {
        let loaded = self.op(Op::Load(MemoryAccess { align, atomic: None }), ty, [pointer]);
        self.open(loaded)
    }

    pub fn store(&mut self, value: &Value, pointer: &Value, align: Option<u64>) -> Value {
        self.op(Op::Store(MemoryAccess { align, atomic: None }), &Type::Void, [value, pointer])
    }

    pub fn intrinsic<const N: usize>(&mut self, intrinsic: Intrinsic, ty: &Type, args: [&Value; N]) -> Lifted<Value> {
        let params = args.iter().map(|arg| self.type_of(arg)).collect();
        let callee = (self.module.declare_intrinsic(intrinsic, ty.clone(), params))
            .ok_or_else(|| ill_formed("the operands have the wrong types"))?;
        let call = Inst::call_to(callee, args.map(Value::clone));
        Ok(self.push(call))
    }

    /// Calls a function that is declared, if need be, with these keyword attributes.
    pub fn call(&mut self, name: &str, ty: &Type, args: &[Value], attrs: &[&str]) -> Value {
        let params: Vec<_> = args.iter().map(|arg| self.type_of(arg)).collect();
        let callee = self.module.declare(Name::new(name), ty.clone(), params);
        if callee.attrs.is_empty() {
            callee.attrs = attrs.iter().map(|&word| Attr::Word(word.into())).collect::<Attrs>();
        }
        let call = Inst::call_to(callee, args.iter().cloned());
        self.push(call)
    }

    /// The types of some arguments, as a suffix that keeps overloads apart.
    pub fn overload(&self, args: &[Value]) -> String {
        args.iter().map(|arg| format!(".{}", mangle_type(&self.type_of(arg)))).collect()
    }

    pub fn assume_exact(&mut self, operation: impl Into<String>) {
        self.assumed.insert(operation.into());
    }
}

/// The width of an integer or of its lanes. In SPIR-V a boolean is no integer.
pub(super) fn width(ty: &Type) -> Lifted<u32> {
    ty.int_width().filter(|&bits| bits > 1).ok_or_else(|| ill_formed("an integer is needed"))
}

/// An integer in each lane of this type.
pub(super) fn int(ty: &Type, value: impl Into<BigInt>) -> Lifted<Value> {
    Ok(Constant::splat(ty, Constant::int(width(ty)?, value)).into())
}

pub(super) fn index(position: u32) -> Value {
    Constant::int(32, position).into()
}

/// Exactly `N` operands.
pub(super) fn exactly<const N: usize>(operands: &[Value]) -> Lifted<&[Value; N]> {
    operands.try_into().map_err(|_| ill_formed("the number of operands is wrong"))
}
