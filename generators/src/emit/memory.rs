//! Single loads, stores and atomic operations.

use super::place::{self, Place, is_bytewise};
use crate::Feature;
use crate::builder::Builder;
use crate::dialect::{attachment, text, tuple};
use lockstep_ir::intrinsics::mangle_type;
use lockstep_ir::{
    Atomicity, Constant, Flags, FloatKind, Inst, MemoryAccess, Metadata, Op, Ordering, RmwOp, Type, Value,
};

/// Whether to keep a value of this type in memory as it is.
fn is_storable(b: &Builder, ty: &Type) -> bool {
    is_bytewise(ty) || !b.swarm.portable && (ty.int_width() != Some(1) || b.dice.chance(15))
}

fn access(b: &Builder, place: &Place, ty: &Type) -> MemoryAccess {
    let natural = b.size_of(ty.scalar()).next_power_of_two();
    let claimed = b.dice.pick(&[natural, natural, natural, place.align, place.align, 1]);
    MemoryAccess { align: Some(claimed.min(place.align)), atomic: None }
}

/// Sometimes makes a load or a store volatile or atomic, and says what it cannot alias.
fn qualify(b: &mut Builder, mut inst: Inst, place: &Place, ty: &Type, strongest: Ordering) -> Inst {
    inst.flags.set(Flags::VOLATILE, b.tries(Feature::Volatile, 30));
    if let Op::Load(access) | Op::Store(access) = &mut inst.op
        && fits_atomically(b, place, ty)
        && b.tries(Feature::Atomic, 35)
    {
        let ordering = b.dice.pick(&[Ordering::Unordered, Ordering::Monotonic, strongest, Ordering::SeqCst]);
        *access = atomic_access(b, ty, ordering);
    }
    if let Some(region) = place.region.filter(|_| b.tries(Feature::AliasMetadata, 80)) {
        inst.metadata.push(attachment("tbaa", type_tag(&place.element)));
        if b.dice.chance(35) {
            let scope = |side: u32| tuple([tuple([text(&format!("side{side}")), tuple([text("sides")])])]);
            inst.metadata
                .extend([attachment("alias.scope", scope(region % 2)), attachment("noalias", scope(1 - region % 2))]);
        }
    }
    inst
}

/// Every access of a region has the tag of the region's elements, so only aliasing parameters can break the promise.
fn type_tag(element: &Type) -> Metadata {
    let zero = || Metadata::Value(Constant::int(64, 0).into());
    let any = tuple([text("omnipotent char"), tuple([text("Simple C/C++ TBAA")]), zero()]);
    let node =
        if *element == Type::Int(8) { any } else { tuple([text(&mangle_type(element).to_string()), any, zero()]) };
    tuple([node.clone(), node, zero()])
}

fn fits_atomically(b: &Builder, place: &Place, ty: &Type) -> bool {
    is_bytewise(ty) && !ty.is_vector() && place.align >= b.size_of(ty)
}

fn atomic_access(b: &Builder, ty: &Type, ordering: Ordering) -> MemoryAccess {
    MemoryAccess { align: Some(b.size_of(ty)), atomic: Some(Box::new(Atomicity { ordering, scope: None })) }
}

pub fn load_from(b: &mut Builder, place: &Place, ty: &Type) -> Value {
    let inst = Inst::new(Op::Load(access(b, place, ty)), ty.clone(), [place.pointer.clone()]);
    let mut inst = qualify(b, inst, place, ty, Ordering::Acquire);
    if b.tries(Feature::LoadMetadata, 55) {
        inst.metadata.extend(match b.dice.below(4) {
            0 => Some(attachment("noundef", tuple([]))),
            1 if !place.writable => Some(attachment("invariant.load", tuple([]))),
            _ if ty.address_space().is_some() && !ty.is_vector() => Some(attachment("nonnull", tuple([]))),
            _ => b.range_metadata(ty).map(|range| attachment("range", range)),
        });
    }
    b.offer(inst)
}

pub fn store_to(b: &mut Builder, place: &Place, value: Value) {
    let ty = b.type_of(&value);
    let inst = Inst::new(Op::Store(access(b, place, &ty)), Type::Void, [value, place.pointer.clone()]);
    let inst = qualify(b, inst, place, &ty, Ordering::Release);
    b.offer(inst);
}

pub fn load(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    is_storable(b, ty).then_some(())?;
    // What was just stored, or something near it, is what memory optimizations look for.
    for _ in 0..size.min(b.dice.low(0..=2)) {
        b.statement(b.dice.low(0..=1));
    }
    let place = place::address(b, ty, false);
    Some(load_from(b, &place, ty))
}

pub fn store(b: &mut Builder, size: u32) -> Option<()> {
    let value = b.operand(&b.any_type(), size, 30);
    store_anywhere(b, value);
    Some(())
}

fn store_anywhere(b: &mut Builder, value: Value) {
    let value = make_storable(b, value);
    let place = place::address(b, &b.type_of(&value), true);
    store_to(b, &place, value);
}

fn make_storable(b: &mut Builder, value: Value) -> Value {
    let ty = b.type_of(&value);
    if is_storable(b, &ty) { value } else { b.resize(value, &ty.with_scalar(Type::Int(8)), b.dice.chance(30)) }
}

/// A region behind a new parameter, which is how kernels take and give data.
fn buffer(b: &mut Builder, ty: &Type, writable: bool) -> Place {
    let plan = Place { writable, ..place::plan(b, ty, b.size_of(ty)) };
    let space = place::parameter_space(b, writable);
    place::parameter(b, plan, space)
}

/// Stores a value where the caller sees it.
pub fn output(b: &mut Builder, value: Value) {
    let value = make_storable(b, value);
    let place = buffer(b, &b.type_of(&value), true);
    store_to(b, &place, value);
}

/// A value that differs between the threads of a kernel, whose parameters do not.
pub fn kernel_input(b: &mut Builder, ty: &Type) -> Value {
    let stored = if is_bytewise(ty) { ty.clone() } else { ty.with_scalar(Type::Int(8)) };
    let loaded = match b.dice.recent(crate::expression::values_of(&b.scope, &stored)).cloned() {
        Some(earlier) if b.dice.chance(55) => earlier,
        _ => {
            let place = buffer(b, &stored, b.dice.chance(40));
            load_from(b, &place, &stored)
        }
    };
    b.convert(loaded, ty)
}

/// Fills a new region, since loading what nothing has stored gives `undef`.
pub fn initialize(b: &mut Builder, place: &Place) {
    if b.tries(Feature::Undef, 40) {
        return;
    }
    let count = place.room / b.size_of(&place.element);
    let as_vector = Type::vector(count as u32, place.element.clone());
    if is_bytewise(&place.element) && count > 1 {
        if b.swarm.allows(&as_vector) && b.size_of(&as_vector) == place.room && b.tries(Feature::Vectors, 60) {
            let value = b.input(&as_vector);
            return store_to(b, place, value);
        }
        if count > 4 || b.dice.chance(if b.has(Feature::MemIntrinsic) { 70 } else { 25 }) {
            let source = (b.has(Feature::MemIntrinsic) && b.dice.chance(60)).then(|| {
                let space = place::parameter_space(b, true);
                place::parameter(b, Place { region: place.region.map(|region| region + 1), ..place.clone() }, space)
            });
            return super::memory_block::fill(b, place, source.as_ref(), place.room);
        }
    }
    for index in 0..count {
        let value = if b.dice.chance(60) { b.input(&place.element) } else { b.constant(&place.element) };
        let at = place::element(b, place, &place.element, index.into());
        store_to(b, &at, value);
    }
}

pub fn read_modify_write(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use RmwOp::*;
    let ops: &[(RmwOp, u32)] = match ty {
        Type::Int(32 | 64) if b.swarm.portable => &[(Xchg, 14), (Add, 14), (And, 14), (Max, 14), (Umin, 14)],
        _ if b.swarm.portable => return None,
        Type::Float(FloatKind::Float | FloatKind::Double) => {
            &[(Xchg, 14), (Fadd, 14), (Fsub, 14), (Fmax, 15), (Fmin, 15)]
        }
        Type::Int(8 | 16 | 32 | 64) => &[
            (Xchg, 14),
            (Add, 14),
            (Sub, 14),
            (And, 14),
            (Nand, 14),
            (Or, 14),
            (Xor, 14),
            (Max, 14),
            (Min, 14),
            (Umax, 14),
            (Umin, 14),
            (UincWrap, 16),
            (UdecWrap, 16),
            (UsubSat, 20),
        ],
        _ => return None,
    };
    let op = b.dice.any(ops.iter().filter(|(_, since)| b.target.since(*since)))?.0;
    let place = Some(place::address(b, ty, true)).filter(|place| fits_atomically(b, place, ty))?;
    let operand = b.operand(ty, size.min(1), 60);
    let access = atomic_access(b, ty, b.dice.pick(&[Ordering::Monotonic, Ordering::AcqRel, Ordering::SeqCst]));
    if ty.int_width().is_none() || b.dice.chance(75) {
        return Some(b.offer(Inst::new(Op::AtomicRmw(op, access), ty.clone(), [place.pointer, operand])));
    }
    let operands = [place.pointer, b.leaf(ty), operand];
    let pair = Type::structure(vec![ty.clone(), Type::BOOL]);
    let pair = b.pin(Inst::new(Op::CmpXchg(access, Ordering::Monotonic), pair, operands));
    b.offer(Inst::new(Op::ExtractValue([1].into()), Type::BOOL, [pair.clone()]));
    Some(b.offer(Inst::new(Op::ExtractValue([0].into()), ty.clone(), [pair])))
}

pub fn fence(b: &mut Builder, _size: u32) -> Option<()> {
    let ordering = b.dice.pick(&[Ordering::Acquire, Ordering::Release, Ordering::SeqCst]);
    b.pin(Inst::new(Op::Fence(Atomicity { ordering, scope: None }), Type::Void, []));
    Some(())
}
