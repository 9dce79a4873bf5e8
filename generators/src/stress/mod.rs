//! Programs at the edge of what a compiler accepts, to compare two builds by their refusals, crashes and hangs.

pub mod debug_info;

use crate::builder::{Builder, i32_value};
use crate::dialect::{Touches, word};
use crate::emit::call::{Unknown, call_unknown};
use crate::emit::{control, place};
use lockstep_ir::intrinsics::mangle_type;
use lockstep_ir::{
    Attr, BinaryOp, Constant, Inst, IntPredicate, MemoryAccess, Name, Op, StructType, TargetType, Text, Type, Value,
};
use std::sync::Arc;

const CONSUMER: Unknown = Unknown("consume", &["nounwind"], Touches::All);

fn load(b: &mut Builder, ty: &Type, pointer: &Value, align: u64) -> Value {
    b.pin(Inst::new(Op::Load(MemoryAccess { align: Some(align), atomic: None }), ty.clone(), [pointer.clone()]))
}

fn store(b: &mut Builder, value: Value, pointer: &Value, align: u64) {
    b.pin(Inst::new(
        Op::Store(MemoryAccess { align: Some(align), atomic: None }),
        Type::Void,
        [value, pointer.clone()],
    ));
}

fn alloca(b: &mut Builder, allocated: Type, align: u64) -> Value {
    let inst = Inst::new(
        Op::Alloca { allocated: allocated.into(), align: Some(align) },
        Type::ptr(b.target.layout.alloca_space),
        [],
    );
    b.in_prologue(|b| b.pin(inst))
}

/// Tens of thousands of blocks, and then a loop whose loads and stores can leave it. An analysis that recurses along
/// the control flow runs out of stack.
pub fn deep_cfg(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let unaliased = || [word("noalias"), Attr::Dereferenceable(16)].into_iter().collect();
    let [source, total] = [(); 2].map(|()| b.add_param(Type::ptr(0), unaliased()));
    let condition = b.new_input(&Type::BOOL);
    let first = b.input(ty);
    store(b, first, &total, 1);
    let branching = b.dice.pick(&[0, 0, 1, 50]);
    let blocks = b.dice.pick(&[30_000, 40_000, 60_000, 100_000]);
    while b.function.order.len() < blocks {
        if b.dice.chance(branching) {
            control::conditionally(b, condition.clone(), |_| {});
        } else {
            let next = b.new_block("next");
            b.pin(Inst::jump(next));
            b.enter(next);
        }
    }

    let (preheader, header, exit) = (b.block, b.new_block("loop"), b.new_block("exit"));
    b.pin(Inst::jump(header));
    b.enter(header);
    let round = b.pin(Inst::phi(Type::Int(32), [(i32_value(0), preheader)]));
    let loaded = vec![load(b, ty, &source, 1), load(b, ty, &total, 1)];
    let value = b.value_from(loaded, ty, size);
    store(b, value.clone(), &total, 1);
    let next = b.pin_binary(BinaryOp::Add, round.clone(), 1);
    b.add_incoming(&round, next.clone(), b.block);
    let again = b.pin(b.compare_inst(Op::ICmp(IntPredicate::Ult), next, i32_value(b.dice.between(2..=4))));
    b.branch_on(again, header, exit);
    b.enter(exit);
    Some(value)
}

/// An alignment of up to 2^32 on a variable, a parameter or an argument. LLVM before 19 refuses more than 2^14 on
/// `byval`.
pub fn large_align(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let align = 1u64 << if b.dice.chance(60) { b.dice.between(12..=17) } else { b.dice.between(8..=32) };
    let value = b.value(ty, size);
    let by_value = [Attr::Typed("byval".into(), ty.clone()), Attr::Align(align)];
    let site = b.dice.below(6);
    let pointer = match site {
        0 => place::add_variable(b, ty.clone(), b.target.layout.globals_space, align, None).0,
        1 => b.add_param(Type::ptr(0), [Attr::Align(align)].into_iter().collect()),
        2 | 3 => b.add_param(Type::ptr(b.target.layout.alloca_space), by_value.iter().cloned().collect()),
        _ => alloca(b, ty.clone(), align),
    };
    store(b, value, &pointer, align);
    let mut inst = call_unknown(b, &CONSUMER, &Type::Void, vec![pointer.clone()]);
    if let (5, Op::Call(call)) = (site, &mut inst.op) {
        call.arg_attrs[0] = by_value.into_iter().collect();
    }
    b.pin(inst);
    Some(load(b, ty, &pointer, align))
}

/// An intrinsic that only a vendor's fork knows, and whose result is a named or packed struct.
pub fn named_struct(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let (packed, count) = (b.dice.chance(25), b.dice.between(2..=4));
    let label = format!("{}{count}.{}", if packed { "packed" } else { "tuple" }, mangle_type(ty));
    let body = Type::Struct(Arc::new(StructType { fields: vec![ty.clone(); count as usize], packed }));
    let name = Name::new(format!("struct.{label}"));
    b.module.types.insert(name.clone(), Some(body));
    let (operation, touches) =
        b.dice.pick(&[("genx.GenISA.split", Touches::Nothing), ("genx.read", Touches::ReadsAll)]);
    let (left, right) = b.operands(ty, size);
    let attrs = b.target.function_attrs(&["nounwind", "willreturn"], touches);
    let inst = b.external_call(&format!("llvm.{operation}.{label}"), &Type::Named(name), vec![left, right], attrs);
    let result = b.pin(inst);
    let [first, last] =
        [0, count - 1].map(|index| b.offer(Inst::new(Op::ExtractValue([index].into()), ty.clone(), [result.clone()])));
    Some(b.combine(first, last))
}

/// Handles that pass through memory, selects and calls. LLVM has target extension types from 16 on, before which
/// handles are pointers, and refuses vectors of them before 21.
pub fn target_types(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let in_vector = b.dice.chance(50);
    let name = if in_vector { "llvm.test.vectorelement" } else { b.dice.pick(&["spirv.Event", "spirv.Sampler"]) };
    let handle = match b.target.since(16) {
        true => Type::Target(Arc::new(TargetType { name: Text::new(name), types: Vec::new(), integers: Vec::new() })),
        false => Type::ptr(1),
    };
    let carried = if in_vector { Type::vector(b.dice.pick(&[2, 4]), handle.clone()) } else { handle.clone() };
    let [mut value, other] = [(); 2].map(|()| b.new_input(&carried));
    for _ in 0..=size {
        let lane = i32_value(b.dice.below(carried.lanes().unwrap_or(1)));
        let inst = match b.dice.below(if in_vector { 5 } else { 3 }) {
            0 => Inst::new(Op::Select, carried.clone(), [b.input(&Type::BOOL), value, other.clone()]),
            1 => Inst::new(Op::Freeze, carried.clone(), [value]),
            2 => {
                let slot = alloca(b, carried.clone(), 8);
                store(b, value, &slot, 8);
                value = load(b, &carried, &slot, 8);
                continue;
            }
            3 => {
                let moved = b.pin(Inst::new(Op::ExtractElement, handle.clone(), [other.clone(), lane]));
                Inst::new(Op::InsertElement, carried.clone(), [value, moved, Constant::int(32, 0).into()])
            }
            _ => {
                let lanes = carried.lanes()?;
                let mask = crate::emit::vector::shuffle_mask(b, lanes, lanes, 2);
                Inst::new(Op::ShuffleVector, carried.clone(), [value, other.clone(), mask])
            }
        };
        value = b.pin(inst);
    }
    let inst = call_unknown(b, &CONSUMER, ty, vec![value]);
    Some(b.offer(inst))
}
