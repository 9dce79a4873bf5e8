//! Making vectors scalars, or shorter.

use super::draft::Draft;
use super::{Edits, is_large};
use itertools::Itertools;
use lockstep_ir::{CastOp, Constant, ConstantKind, Function, FunctionType, Inst, Module, Op, Type, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// How many choices of the lanes to keep are tried.
const OFFSETS: u32 = 8;

#[derive(Clone, Copy)]
struct Narrowing {
    /// The length of the vectors that change; none for all of them.
    from: Option<u32>,
    /// Their new length; none to make them scalars.
    to: Option<u32>,
    /// The first lane that is kept.
    offset: u32,
}

pub fn narrow_vectors(_: &Module, function: &Function, edits: &mut Edits) {
    let types = function.params.iter().map(|param| &param.ty).chain(function.instructions().map(|(_, inst)| &inst.ty));
    let lengths: Vec<_> = types.filter_map(Type::lanes).sorted().dedup().collect();
    let Some(&longest) = lengths.last().filter(|_| !is_large(function)) else { return };
    let each = lengths.iter().flat_map(|&from| [None, Some(2), Some(4)].map(|to| (Some(from), to)));
    for (from, to) in [(None, None), (None, Some(2))].into_iter().chain(each) {
        let length = from.unwrap_or(longest);
        for offset in (0..length).step_by(to.unwrap_or(1) as usize).take(OFFSETS as usize) {
            if to.is_none_or(|to| to < length) {
                edits.add(move |draft| Narrowing { from, to, offset }.apply(draft));
            }
        }
    }
}

pub fn scalarize(draft: &mut Draft) -> Option<()> {
    Narrowing { from: None, to: None, offset: 0 }.apply(draft)
}

impl Narrowing {
    fn affects(self, ty: &Type) -> Option<u32> {
        ty.lanes().filter(|&lanes| self.from.is_none_or(|from| from == lanes))
    }

    fn ty(self, ty: &Type) -> Type {
        match ty {
            Type::Struct(structure) if !structure.packed => {
                Type::structure(structure.fields.iter().map(|field| self.ty(field)).collect())
            }
            _ if self.affects(ty).is_none() => ty.clone(),
            _ => self.to.map_or(ty.scalar().clone(), |lanes| Type::vector(lanes, ty.scalar().clone())),
        }
    }

    fn constant(self, constant: &Constant) -> Option<Constant> {
        let Some(lanes) = self.affects(constant.ty()) else { return Some(constant.clone()) };
        let mut kept = (0..self.to.unwrap_or(1)).map(|lane| constant.lane((self.offset + lane) % lanes));
        match (self.to, constant.kind()) {
            (None, _) => kept.next()?,
            (_, ConstantKind::Zero | ConstantKind::Poison | ConstantKind::Undef) => {
                Some(Constant::new(self.ty(constant.ty()), constant.kind().clone()))
            }
            _ => Some(Constant::new(self.ty(constant.ty()), ConstantKind::Aggregate(kept.collect::<Option<_>>()?))),
        }
    }

    /// The index, among the lanes that stay, of what was lane `index` of two vectors of `lanes` side by side.
    fn index(self, index: &Constant, lanes: u32) -> Constant {
        let (Some(at), Some(width)) = (index.as_u64(), index.ty().int_width()) else { return index.clone() };
        let (lanes, to) = (u64::from(lanes), u64::from(self.to.unwrap_or(1)));
        Constant::int(width, at / lanes * to + at % lanes % to)
    }

    fn apply(self, draft: &mut Draft) -> Option<()> {
        draft.free.then_some(())?;
        let before = draft.function.clone();
        let mut replacements = FxHashMap::default();
        for (id, old) in before.instructions() {
            let mut inst = Inst { ty: self.ty(&old.ty), ..old.clone() };
            for operand in &mut inst.operands {
                if let Value::Const(constant) = operand {
                    *constant = self.constant(constant)?;
                }
            }
            let types: Vec<_> = old.operands.iter().map(|operand| before.type_of(operand)).collect();
            match self.adapt(&mut inst, &types) {
                Some(value) => drop(replacements.insert(id, value)),
                None if inst.call().is_some() => self.redeclare(&mut inst, &mut draft.module)?,
                None => {}
            }
            draft.function.insts[id] = inst;
        }
        let function = &mut draft.function;
        function.params.iter_mut().for_each(|param| param.ty = self.ty(&param.ty));
        function.result = self.ty(&function.result);
        function.replace_uses(&replacements);
        function.retain_insts(|id, _| !replacements.contains_key(&id));
        Some(())
    }

    /// Mends an instruction that picks lanes, or gives the operand that it has come down to.
    fn adapt(self, inst: &mut Inst, old_types: &[Type]) -> Option<Value> {
        let is_reduction = inst.intrinsic().is_some_and(|intrinsic| intrinsic.name().contains(".reduce."));
        let vector = if is_reduction { inst.args().len().checked_sub(1)? } else { 0 };
        if inst.op == Op::Cast(CastOp::BitCast) && self.ty(&old_types[0]) == inst.ty {
            return Some(inst.operands[0].clone());
        }
        let lanes = self.affects(old_types.get(vector)?)?;
        match (&inst.op, self.to) {
            (Op::ExtractElement | Op::ShuffleVector, None) => return Some(inst.operands[0].clone()),
            (Op::InsertElement, None) => return Some(inst.operands[1].clone()),
            (_, None) if is_reduction => return Some(inst.operands[vector].clone()),
            (Op::ExtractElement | Op::InsertElement | Op::ShuffleVector, Some(_)) => {
                if let Some(Value::Const(indices)) = inst.operands.last_mut() {
                    *indices = match indices.kind() {
                        ConstantKind::Aggregate(mask) => {
                            let mask = mask.iter().map(|index| self.index(index, lanes)).collect();
                            Constant::new(indices.ty().clone(), ConstantKind::Aggregate(mask))
                        }
                        _ => self.index(indices, lanes),
                    };
                }
            }
            _ => {}
        }
        None
    }

    /// Points a call at the intrinsic for its new types. Other callees cannot change.
    fn redeclare(self, inst: &mut Inst, module: &mut Module) -> Option<()> {
        let old = inst.call()?.signature.clone();
        let params = old.params.iter().map(|ty| self.ty(ty)).collect();
        let signature = FunctionType { result: self.ty(&old.result), params, variadic: old.variadic };
        if signature != *old {
            let callee = module.declare_intrinsic(inst.intrinsic()?, inst.ty.clone(), signature.params.clone())?;
            *inst.operands.last_mut()? = Constant::global(callee.name.clone(), 0).into();
            let Op::Call(call) = &mut inst.op else { return None };
            call.signature = Arc::new(signature);
        }
        Some(())
    }
}
