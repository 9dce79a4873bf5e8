use super::Editor;
use crate::constants::is_literal;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{
    BigInt, BinaryOp, CastOp, Constant, ConstantKind, Function, FunctionType, Inst, InstId, IntPredicate, Name, Op,
    Type, Value,
};
use std::cmp::Ordering;

/// Adds instructions, in order, before one place.
pub struct Builder<'e, 'm> {
    pub editor: &'e mut Editor<'m>,
    place: InstId,
}

impl<'e, 'm> Builder<'e, 'm> {
    pub(super) fn new(editor: &'e mut Editor<'m>, place: InstId) -> Self {
        Self { editor, place }
    }

    pub fn add(&mut self, inst: Inst) -> Value {
        self.editor.insert(self.place, inst).into()
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.add(Inst::new(Op::Binary(op), self.editor.type_of(&left), [left, right]))
    }

    /// An integer operation whose right operand is a number, the same in every lane.
    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: impl Into<BigInt>) -> Value {
        let right = crate::constants::int(&self.editor.type_of(&left), right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_with(BinaryOp::Xor, value, -1)
    }

    /// Compares an integer with a number.
    pub fn compare_with(&mut self, predicate: IntPredicate, left: Value, right: impl Into<BigInt>) -> Value {
        let ty = self.editor.type_of(&left);
        let right = crate::constants::int(&ty, right);
        self.add(Inst::new(Op::ICmp(predicate), ty.with_scalar(Type::BOOL), [left, right]))
    }

    /// A cast, or the value itself if it has the type already.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.editor.type_of(&value) == to { value } else { self.add(Inst::new(Op::Cast(op), to, [value])) }
    }

    /// Truncates an integer, or widens it with `extension`.
    pub fn resize(&mut self, value: Value, to: Type, extension: CastOp) -> Value {
        match self.editor.type_of(&value).int_width().cmp(&to.int_width()) {
            Ordering::Greater => self.cast(CastOp::Trunc, value, to),
            _ => self.cast(extension, value, to),
        }
    }

    /// The value with any choice that it holds fixed, so that it can be used twice.
    pub fn freeze(&mut self, value: Value) -> Value {
        let fixed = match &value {
            Value::Const(constant) => is_literal(constant),
            Value::Param(index) => self.editor.header().params[*index as usize].attrs.has("noundef"),
            _ => self.editor.definition(&value).is_some_and(|(_, inst)| inst.op == Op::Freeze),
        };
        if fixed { value } else { self.add(Inst::new(Op::Freeze, self.editor.type_of(&value), [value])) }
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let element = self.editor.type_of(&vector).scalar().clone();
        self.add(Inst::new(Op::ExtractElement, element, [vector, Constant::int(32, lane).into()]))
    }

    /// A vector of type `ty` whose lanes `lane` builds.
    pub fn vector(&mut self, ty: &Type, mut lane: impl FnMut(&mut Self, u32) -> Value) -> Value {
        (0..ty.lanes().unwrap_or(0)).fold(Constant::poison(ty.clone()).into(), |vector, index| {
            let element = lane(self, index);
            self.add(Inst::new(Op::InsertElement, ty.clone(), [vector, element, Constant::int(32, index).into()]))
        })
    }

    /// A struct of type `ty` with these fields.
    pub fn structure(&mut self, ty: &Type, fields: impl IntoIterator<Item = Value>) -> Value {
        (0..).zip(fields).fold(Constant::poison(ty.clone()).into(), |whole, (index, field)| {
            self.add(Inst::new(Op::InsertValue([index].into()), ty.clone(), [whole, field]))
        })
    }

    /// A shuffle in which a lane without an index is poison.
    pub fn shuffle(&mut self, first: Value, second: Value, lanes: impl IntoIterator<Item = Option<u32>>) -> Value {
        let index = |lane: Option<u32>| lane.map_or(Constant::poison(Type::Int(32)), |lane| Constant::int(32, lane));
        let mask: Vec<_> = lanes.into_iter().map(index).collect();
        let ty = Type::vector(mask.len() as u32, self.editor.type_of(&first).scalar().clone());
        let mask = Constant::new(ty.with_scalar(Type::Int(32)), ConstantKind::Aggregate(mask));
        self.add(Inst::new(Op::ShuffleVector, ty, [first, second, mask.into()]))
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, result: Type, args: Vec<Value>) -> Value {
        let params = args.iter().map(|arg| self.editor.type_of(arg)).collect();
        let signature = FunctionType { result, params, variadic: false };
        let name = intrinsic.mangled(&signature).expect("passes call intrinsics with valid signatures");
        self.call(name, signature.result, args)
    }

    /// Calls a function, which is declared if the module lacks it.
    pub fn call(&mut self, name: Name, result: Type, args: Vec<Value>) -> Value {
        let params: Vec<_> = args.iter().map(|arg| self.editor.type_of(arg)).collect();
        let callee = self.editor.module.functions.get(&name).unwrap_or_else(|| {
            self.editor.declarations.entry(name.clone()).or_insert_with(|| Function::new(name, result, params))
        });
        let call = Inst::call_to(callee, args);
        self.add(call)
    }
}
