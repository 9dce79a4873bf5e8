//! Accesses of several elements at once: neighbouring loads and stores, block copies, masked accesses, temporaries.

use super::memory::{self, load_from, store_to};
use super::place::{self, Place, is_bytewise};
use super::{twin, vector};
use crate::Feature;
use crate::builder::{Builder, Known, i32_value};
use crate::constants::{self, by_lanes};
use lockstep_ir::intrinsics::Intrinsic::{self, *};
use lockstep_ir::{Attr, BinaryOp, Constant, Inst, Op, Type, Value};

/// Places for `count` values side by side, perhaps out of order.
fn neighbours(b: &mut Builder, ty: &Type, count: u32, write: bool) -> Vec<Place> {
    let stride = b.size_of(ty);
    let first = place::base(b, ty, stride * u64::from(count), write);
    let mut places: Vec<Place> = if first.open && b.tries(Feature::VariableIndex, 70) {
        // As `a[i]`, `a[i + 1]` and so on, where the sums may wrap before they are widened.
        let (index, signed) = (place::narrow_index(b), b.dice.chance(50));
        let start = b.dice.pick(&[0, 0, 0, -1, 1]);
        let at = |offset: i128| {
            let by = constants::int(&b.type_of(&index), start + offset).into();
            let sum = if start + offset == 0 { index.clone() } else { b.binary(BinaryOp::Add, index.clone(), by) };
            let wide = place::widen_index(b, sum, signed);
            let pointer = place::gep(b, ty.clone(), &first.pointer, vec![wide], false);
            let align = if offset == 0 { first.align } else { place::align_at(first.align, stride) };
            Place { pointer, align, ..first.clone() }
        };
        (0..count.into()).map(at).collect()
    } else {
        (0..count.into()).map(|index| place::element(b, &first, ty, index)).collect()
    };
    if b.dice.chance(25) {
        b.dice.shuffle(&mut places);
    }
    places
}

fn load_each(b: &mut Builder, ty: &Type, count: u32) -> Vec<Value> {
    let load = |b: &mut Builder, place: &Place| {
        if b.dice.chance(12) {
            b.statement(0);
        }
        load_from(b, place, ty)
    };
    neighbours(b, ty, count, false).iter().map(|place| load(b, place)).collect()
}

/// Loads neighbours, and gathers them in a vector or a wider integer or folds them.
pub fn adjacent_loads(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let count = ty.lanes().unwrap_or(b.dice.pick(&[2, 2, 3, 4]));
    (is_bytewise(ty) && (2..=4).contains(&count)).then_some(())?;
    if let &Type::Int(width) = ty
        && width.is_multiple_of(count * 8)
        && b.dice.chance(35)
    {
        let each = width / count;
        let pieces = load_each(b, &Type::Int(each), count).into_iter().zip(0..).map(|(piece, index)| {
            let wide = b.resize(piece, ty, false);
            if index == 0 { wide } else { b.binary(BinaryOp::Shl, wide, Constant::int(width, index * each).into()) }
        });
        return pieces.collect::<Vec<_>>().into_iter().reduce(|all, piece| b.binary(BinaryOp::Or, all, piece));
    }
    let loaded = load_each(b, ty.scalar(), count);
    let results = twin::for_each_input(b, loaded, ty.scalar(), b.dice.low(0..=size.min(2)));
    if ty.is_vector() { Some(vector::assemble(b, ty, results)) } else { vector::fold(b, results) }
}

/// Stores to neighbours the same expression of other neighbours, or one constant.
pub fn adjacent_stores(b: &mut Builder, size: u32) -> Option<()> {
    let [from, to] = [(); 2].map(|()| b.any_type().scalar().clone());
    (is_bytewise(&from) && is_bytewise(&to)).then_some(())?;
    let count = b.dice.pick(&[2, 2, 3, 4, 4]);
    let values = if b.dice.chance(20) {
        vec![b.constant(&to); count as usize]
    } else {
        let loaded = load_each(b, &from, count);
        twin::for_each_input(b, loaded, &to, size + b.dice.below(2))
    };
    for (place, value) in neighbours(b, &to, count, true).iter().zip(values) {
        store_to(b, place, value);
    }
    Some(())
}

fn with_alignments(mut inst: Inst, alignments: &[(usize, u64)]) -> Inst {
    if let Op::Call(call) = &mut inst.op {
        alignments.iter().for_each(|&(arg, align)| call.arg_attrs[arg] = [Attr::Align(align)].into_iter().collect());
    }
    inst
}

/// Sets the first `bytes` of `to`, or copies them from `from`.
pub fn fill(b: &mut Builder, to: &Place, from: Option<&Place>, bytes: u64) {
    block_operation(b, MemCpy, to, from, Constant::int(64, bytes).into());
}

fn block_operation(b: &mut Builder, copy: Intrinsic, to: &Place, from: Option<&Place>, length: Value) {
    let (intrinsic, source) = match from {
        Some(from) => (copy, from.pointer.clone()),
        None if b.dice.chance(50) => (MemSet, Constant::int(8, 0).into()),
        None => (MemSet, b.operand(&Type::Int(8), 0, 60)),
    };
    let args = vec![to.pointer.clone(), source, length, Constant::bool(b.tries(Feature::Volatile, 20)).into()];
    let alignments: Vec<_> = [(0, to.align)].into_iter().chain(from.map(|from| (1, from.align))).collect();
    if let Some(inst) = b.intrinsic_inst(intrinsic, &Type::Void, args) {
        b.pin(with_alignments(inst, &alignments));
    }
}

pub fn transfer(b: &mut Builder, _size: u32) -> Option<()> {
    let ty = Some(b.any_type()).filter(is_bytewise)?;
    let to = place::address(b, &ty, true);
    let from = b.dice.chance(70).then(|| place::address(b, &ty, false));
    let room = from.as_ref().map_or(to.room, |from| from.room.min(to.room));
    let some = u64::from(b.dice.between(1..=room as u32));
    let bytes = b.dice.pick(&[room, room, b.size_of(&ty), b.size_of(ty.scalar()), some]);
    let length = if b.tries(Feature::VariableIndex, 20) {
        let any = b.input(&Type::Int(64));
        b.pin_binary(BinaryOp::And, any, (1 << room.ilog2()) - 1)
    } else {
        Constant::int(b.dice.pick(&[32, 64]), bytes).into()
    };
    let apart = from.as_ref().is_some_and(|from| from.region.zip(to.region).is_some_and(|(one, other)| one != other));
    block_operation(b, if apart && b.dice.chance(80) { MemCpy } else { MemMove }, &to, from.as_ref(), length);
    Some(())
}

/// A masked load or gather if `passed` is what masked-off lanes get, else a masked store or scatter of it.
fn masked(b: &mut Builder, passed: Value, write: bool) -> Option<Value> {
    let ty = b.type_of(&passed);
    let place = place::address(b, &ty, write);
    let mask = b.operand(&ty.with_scalar(Type::BOOL), b.dice.below(2), 70);
    let scattered = b.dice.chance(35);
    let mut align = place.align;
    let pointer = if scattered {
        let (lanes, same) = (ty.lanes()?, b.dice.chance(25));
        let indices =
            by_lanes(&ty.with_scalar(Type::Int(32)), |_| Constant::int(32, if same { 0 } else { b.dice.below(lanes) }));
        align = place::align_at(align, b.size_of(ty.scalar()));
        place::gep(b, ty.scalar().clone(), &place.pointer, vec![indices.into()], true)
    } else {
        place.pointer
    };
    let intrinsic =
        [[MaskedLoad, MaskedGather], [MaskedStore, MaskedScatter]][usize::from(write)][usize::from(scattered)];
    let mut args = if write { vec![passed, pointer, mask] } else { vec![pointer, mask, passed] };
    let (at, as_attribute) = (usize::from(write), b.target.since(22));
    if !as_attribute {
        args.insert(at + 1, i32_value(align));
    }
    let inst = b.intrinsic_inst(intrinsic, if write { &Type::Void } else { &ty }, args)?;
    Some(b.pin(if as_attribute { with_alignments(inst, &[(at, align)]) } else { inst }))
}

pub fn masked_load(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    (ty.is_vector() && is_bytewise(ty)).then_some(())?;
    let otherwise = b.operand(ty, size.min(1), 40);
    masked(b, otherwise, false)
}

pub fn masked_store(b: &mut Builder, size: u32) -> Option<()> {
    let ty = Some(b.any_type()).filter(|ty| ty.is_vector() && is_bytewise(ty))?;
    let value = b.value(&ty, size);
    masked(b, value, true).map(drop)
}

/// A local variable between lifetime markers.
pub fn temporary(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    is_bytewise(ty).then_some(())?;
    let plan = place::plan(b, ty, b.size_of(ty));
    let place = place::allocate(b, plan);
    let mark = |b: &mut Builder, intrinsic| {
        let size = (!b.target.since(22)).then(|| Constant::int(64, place.room).into());
        let inst =
            b.intrinsic_inst(intrinsic, &Type::Void, size.into_iter().chain([place.pointer.clone()]).collect())?;
        Some(b.pin(inst))
    };
    mark(b, LifetimeStart)?;
    let outer_scope = b.scope.clone();
    memory::initialize(b, &place);
    b.scope.push(Known::Place(place.clone()));
    for _ in 0..size.min(2) {
        b.statement(1);
    }
    let value = load_from(b, &place, ty);
    mark(b, LifetimeEnd)?;
    // Nothing that leads to the variable may be used or repeated from here on.
    b.scope = outer_scope;
    Some(value)
}
