//! Forms of intrinsics that LLVM still reads, and rewrites as it does so.

use crate::intrinsics::{Intrinsic, mangle_type};
use crate::verify::{Position, placement};
use crate::{
    Attr, Attrs, Call, Constant, ConstantKind, Function, FunctionType, Inst, InstId, Module, Name, NameMap, Op, Type,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// From LLVM 19 on an intrinsic needs no declaration, and from 21 on its name needs no type suffixes.
pub(super) fn declare_intrinsics(module: &mut Module, undeclared: &FxHashSet<&Name>, program_space: u32) {
    let mut declarations = NameMap::<Function>::default();
    for inst in module.functions.values_mut().flat_map(|function| function.insts.values_mut()) {
        let Some((call, written)) = inst.call().zip(inst.callee().filter(|name| undeclared.contains(name))) else {
            continue;
        };
        let known = Intrinsic::from_name(written.as_str()).filter(|intrinsic| intrinsic.name() == written.as_str());
        let mut name = known.and_then(|intrinsic| intrinsic.mangled(&call.signature)).unwrap_or(written.clone());
        if declarations.get(&name).is_some_and(|earlier| earlier.signature() != *call.signature) {
            // Any distinct name will do, since LLVM mangles it afresh.
            name = Name::new(format!("{name}.{}", mangle_type(&Type::Function(call.signature.clone()))));
        }
        declarations
            .entry(name.clone())
            .or_insert_with(|| Function { line: inst.line, ..declaration(&name, &call.signature) });
        if let Some(callee) = inst.operands.last_mut() {
            *callee = Constant::global(name, program_space).into();
        }
    }
    declarations.sort_keys();
    for (name, declaration) in declarations {
        module.functions.entry(name).or_insert(declaration);
    }
}

/// Brings the declarations of intrinsics up to date, and the calls to them.
pub(super) fn upgrade_intrinsics(module: &mut Module) {
    let mut upgrades = FxHashMap::default();
    for index in 0..module.functions.len() {
        let function = &mut module.functions[index];
        if !function.is_declaration() || !function.name.is_intrinsic() {
            continue;
        }
        drop_misplaced_attrs(function);
        let (name, old) = (function.name.clone(), function.signature());
        if let Some((change, new)) =
            Intrinsic::from_name(name.as_str()).and_then(|intrinsic| modernize(module, intrinsic, &old))
        {
            let function = &mut module.functions[index];
            *function = Function { line: function.line, ..declaration(&name, &new) };
            upgrades.insert(name, Upgrade { change, old, new: Arc::new(new) });
        }
    }
    if !upgrades.is_empty() {
        module.functions.values_mut().for_each(|function| upgrade_calls(function, &upgrades));
    }
}

fn declaration(name: &Name, signature: &FunctionType) -> Function {
    Function {
        variadic: signature.variadic,
        ..Function::new(name.clone(), signature.result.clone(), signature.params.clone())
    }
}

/// LLVM replaces the attributes of an intrinsic with its own, so it never notices that they are wrong.
fn drop_misplaced_attrs(function: &mut Function) {
    let retain = |attrs: &mut Attrs, position: Position| {
        let fits = |attr: &Attr| attr.keyword().is_none_or(|word| placement(word, position).is_ok());
        if !attrs.iter().all(fits) {
            *attrs = attrs.iter().filter(|attr| fits(attr)).cloned().collect();
        }
    };
    retain(&mut function.result_attrs, Position::Result(&function.result));
    function.params.iter_mut().for_each(|param| retain(&mut param.attrs, Position::Parameter(&param.ty)));
}

struct Upgrade {
    change: Change,
    old: FunctionType,
    new: Arc<FunctionType>,
}

#[derive(Clone, Copy)]
enum Change {
    /// Flags have been added at the end, and false keeps the old meaning.
    AddedFlags,
    /// The alignment was an argument, and is now an attribute of this many pointers.
    Alignment(usize),
    /// The result was a named struct.
    LiteralResult,
}

const ALIGNMENT_POSITION: usize = 3;

fn modernize(module: &Module, intrinsic: Intrinsic, old: &FunctionType) -> Option<(Change, FunctionType)> {
    use Intrinsic::*;
    let mut new = old.clone();
    let change = match (intrinsic, old.params.len()) {
        (Ctlz | Cttz, 1) | (ObjectSize, 2 | 3) => {
            new.params.resize(if intrinsic == ObjectSize { 4 } else { 2 }, Type::BOOL);
            Change::AddedFlags
        }
        (MemCpy | MemMove | MemSet, 5) => {
            new.params.remove(ALIGNMENT_POSITION);
            Change::Alignment(if intrinsic == MemSet { 1 } else { 2 })
        }
        _ if !intrinsic.accepts(old) => {
            new.result = module.resolve(&old.result).clone();
            Change::LiteralResult
        }
        _ => return None,
    };
    intrinsic.accepts(&new).then_some((change, new))
}

fn upgrade_calls(function: &mut Function, upgrades: &FxHashMap<Name, Upgrade>) {
    for block in function.blocks.values_mut() {
        for id in std::mem::take(&mut block.insts) {
            let inst = &mut function.insts[id];
            let upgrade = inst.callee().and_then(|name| upgrades.get(name));
            match (upgrade, &mut inst.op) {
                (Some(upgrade), Op::Call(call))
                    if *call.signature == upgrade.old && call.arg_attrs.len() == upgrade.old.params.len() =>
                {
                    call.signature = upgrade.new.clone();
                    match upgrade.change {
                        Change::AddedFlags => {
                            let added = upgrade.new.params.len() - call.arg_attrs.len();
                            let end = call.arg_attrs.len();
                            inst.operands.splice(end..end, vec![Constant::bool(false).into(); added]);
                            call.arg_attrs.resize(upgrade.new.params.len(), Attrs::default());
                        }
                        Change::Alignment(pointers) => {
                            align_pointers(call, pointers, &inst.operands.remove(ALIGNMENT_POSITION))
                        }
                        Change::LiteralResult => {
                            block.insts.extend(repack(&mut function.insts, id, &upgrade.new.result))
                        }
                    }
                }
                _ => {}
            }
            block.insts.push(id);
        }
    }
}

fn align_pointers(call: &mut Call, pointers: usize, align: &Value) {
    call.arg_attrs.remove(ALIGNMENT_POSITION);
    if let Some(align) = align.as_const().and_then(Constant::as_u64).filter(|&align| align > 0) {
        call.arg_attrs[..pointers].iter_mut().for_each(|attrs| *attrs = attrs.with(Attr::Align(align)));
    }
}

/// Makes the call give a literal pair, and `id` the named pair built from it. Gives the instructions to put before `id`.
fn repack(insts: &mut crate::PrimaryMap<InstId, Inst>, id: InstId, pair: &Type) -> Vec<InstId> {
    let original = insts[id].clone();
    let mut added = vec![insts.push(Inst { ty: pair.clone(), name: None, ..original.clone() })];
    let mut named = Value::Const(Constant::new(original.ty.clone(), ConstantKind::Poison));
    for (index, field) in (0..).zip(pair.parts()) {
        let step = |op, ty: &Type, operands: &[Value]| Inst {
            line: original.line,
            ..Inst::new(op, ty.clone(), operands.to_vec())
        };
        let member = insts.push(step(Op::ExtractValue([index][..].into()), field, &[added[0].into()]));
        let inserted = insts.push(step(Op::InsertValue([index][..].into()), &original.ty, &[named, member.into()]));
        added.extend([member, inserted]);
        named = inserted.into();
    }
    if let Some(last) = added.pop() {
        insts[id] = Inst { name: original.name, ..insts[last].clone() };
    }
    added
}
