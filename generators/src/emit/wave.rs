//! Convergent calls, thread ids, barriers and convergence tokens.

use super::call::{Unknown, call_unknown};
use super::memory::{load_from, store_to};
use super::place::{self, Place};
use super::wave_table::{Operation, Slot};
use crate::Feature;
use crate::builder::{Builder, Known, i32_value, set_token};
use crate::dialect::{Touches, word};
use crate::target::{Family, SHARED_SPACE};
use lockstep_ir::intrinsics::{Intrinsic, mangle_type};
use lockstep_ir::{Atomicity, BinaryOp, CastOp, Constant, FloatKind, Inst, Op, Ordering, Text, Type, Value};

const I32: Type = Type::Int(32);
const PURE: Unknown = Unknown("wave.pure", &["convergent", "nounwind", "willreturn"], Touches::Nothing);
const READER: Unknown = Unknown("wave.peek", &["convergent", "nounwind", "willreturn"], Touches::ReadsAll);
const EFFECT: Unknown = Unknown("wave.effect", &["convergent", "nounwind"], Touches::All);

/// The most lanes of any wave.
const WAVE_LIMIT: u64 = 64;

/// One of the vendor's operations of this kind. Every vendor has one of each.
pub fn operation(b: &Builder, feature: Feature, wanted: impl Fn(&Operation) -> bool) -> Option<&'static Operation> {
    let available = |op: &&Operation| op.feature == feature && op.versions.contains(&b.target.version.0) && wanted(op);
    b.dice.any(b.swarm.vendor.operations().iter().filter(available))
}

/// The type that a lane operation moves in place of `ty`.
pub fn data_type(ty: &Type) -> Type {
    match ty {
        Type::Int(16 | 32 | 64) | Type::Float(FloatKind::Half | FloatKind::Float) => ty.clone(),
        _ => I32,
    }
}

pub fn slot_type(slot: Slot, data: &Type) -> Type {
    match slot {
        Slot::Void => Type::Void,
        Slot::Int(width) | Slot::OneOf(width, _) => Type::Int(width),
        Slot::Float => Type::Float(FloatKind::Float),
        Slot::Data => data.clone(),
        Slot::Mask => Type::vector(4, I32),
        Slot::Lane(_) => I32,
        Slot::Combiner => Type::Int(8),
    }
}

/// An argument that selects lanes or a mode; none for one that carries data.
pub fn setting(b: &mut Builder, slot: Slot, data: &Type) -> Option<Value> {
    Some(match slot {
        Slot::OneOf(width, values) => Constant::int(width, b.dice.pick(values)).into(),
        Slot::Combiner => {
            Constant::int(8, if data.int_width().is_some() { b.dice.below(9) } else { b.dice.between(9..=12) }).into()
        }
        Slot::Lane(scale) if b.dice.chance(65) => i32_value(b.dice.below(4) * scale),
        Slot::Lane(scale) => {
            let any = b.input(&I32);
            b.pin_binary(BinaryOp::And, any, (3 * scale).into())
        }
        _ => return None,
    })
}

pub fn call_inst(b: &mut Builder, op: &Operation, data: &Type, args: Vec<Value>) -> Inst {
    let words: &[&str] = match op.feature {
        Feature::ThreadId => &["nounwind", "willreturn"],
        _ if op.touches == Touches::Nothing => &["convergent", "nounwind", "willreturn"],
        _ => &["convergent", "nounwind"],
    };
    let name = op.name.replace('*', &mangle_type(data).to_string());
    b.external_call(&name, &slot_type(op.result, data), args, b.target.function_attrs(words, op.touches))
}

fn call(b: &mut Builder, op: &Operation, data: &Type, size: u32) -> Value {
    let argument = |&slot: &Slot| {
        setting(b, slot, data).unwrap_or_else(|| match slot_type(slot, data) {
            Type::BOOL if b.dice.chance(30) => Constant::bool(true).into(),
            ty => b.operand(&ty, size, 12),
        })
    };
    let args = op.args.iter().map(argument).collect();
    let inst = call_inst(b, op, data, args);
    // A change to a mode or a lane number would leave what the oracle models.
    let value = b.pin(inst);
    let ty = b.type_of(&value);
    if ty != Type::Void {
        b.scope.push(Known::Value(value.clone(), ty));
    }
    value
}

fn across_lanes(b: &mut Builder, feature: Feature, ty: &Type, size: u32) -> Option<Value> {
    let op = operation(b, feature, |_| true)?;
    let mut value = call(b, op, &data_type(ty), size.min(2));
    if matches!(op.result, Slot::Mask) {
        value = super::vector::extract_lane(b, &value, i32_value(0));
    }
    Some(b.convert(value, ty))
}

pub fn ballot(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    across_lanes(b, Feature::Ballot, ty, size)
}

pub fn shuffle(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    across_lanes(b, Feature::LaneShuffle, ty, size)
}

pub fn reduce(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    across_lanes(b, Feature::WaveReduce, ty, size)
}

/// A value that the lanes of a group agree on.
pub fn uniform_value(b: &mut Builder, ty: &Type) -> Option<Value> {
    let op = operation(b, Feature::Ballot, |op| matches!(op.result, Slot::Int(32 | 64)))?;
    let value = call(b, op, &I32, 0);
    Some(b.convert(value, ty))
}

pub fn unknown(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let args = vec![b.operand(ty, size.min(2), 25)];
    let inst = call_unknown(b, b.dice.pick(&[&PURE, &PURE, &PURE, &READER, &EFFECT]), ty, args);
    Some(b.offer(inst))
}

pub fn unknown_effect(b: &mut Builder, size: u32) -> Option<()> {
    let args = vec![b.operand(&b.any_type(), size, 40)];
    let inst = call_unknown(b, &EFFECT, &Type::Void, args);
    b.offer(inst);
    Some(())
}

/// An `i32` that no two lanes share.
pub fn thread_id(b: &mut Builder) -> Value {
    if let Some(Known::ThreadId(id)) = b.everywhere.iter().find(|known| matches!(known, Known::ThreadId(_))) {
        return id.clone();
    }
    b.features.insert(Feature::ThreadId);
    let op = operation(b, Feature::ThreadId, |_| true).expect("every vendor has thread ids");
    let id = b.in_prologue(|b| {
        let args = op.args.iter().filter_map(|&slot| setting(b, slot, &I32)).collect();
        let inst = call_inst(b, op, &I32, args);
        let (width, id) = (inst.ty.int_width(), b.pin(inst));
        match width {
            Some(32) => id,
            _ => b.pin(Inst::new(Op::Cast(if width > Some(32) { CastOp::Trunc } else { CastOp::ZExt }), I32, [id])),
        }
    });
    b.everywhere.push(Known::ThreadId(id.clone()));
    id
}

pub fn thread_id_value(b: &mut Builder, ty: &Type, _size: u32) -> Option<Value> {
    ty.int_width()?;
    let id = thread_id(b);
    Some(b.convert(id, ty))
}

pub fn barrier(b: &mut Builder, _size: u32) -> Option<()> {
    let op = operation(b, Feature::Barrier, |_| true)?;
    // AMD's barrier orders no memory by itself.
    let fence = |b: &mut Builder, ordering| {
        if op.name.contains("amdgcn") {
            b.pin(Inst::new(Op::Fence(Atomicity { ordering, scope: Some(Text::new("workgroup")) }), Type::Void, []));
        }
    };
    fence(b, Ordering::Release);
    call(b, op, &I32, 0);
    fence(b, Ordering::Acquire);
    Some(())
}

/// Passes a value to another thread through shared memory.
pub fn exchange(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let element = data_type(ty);
    let value = b.value(&element, size.min(2));
    let (unit, space) = (b.size_of(&element), if b.target.family == Family::Other { 0 } else { SHARED_SPACE });
    let (tile, _) = place::add_variable(b, Type::array(WAVE_LIMIT, element.clone()), space, unit, None);
    let slot = |b: &mut Builder, index| Place {
        pointer: place::gep(b, element.clone(), &tile, vec![index], true),
        element: element.clone(),
        room: unit,
        align: unit,
        writable: true,
        open: false,
        region: None,
    };
    let id = thread_id(b);
    let own = b.pin_binary(BinaryOp::And, id, i128::from(WAVE_LIMIT - 1));
    let mine = slot(b, own.clone());
    store_to(b, &mine, value);
    barrier(b, 0)?;
    let (op, by) = b.dice.pick(&[
        (BinaryOp::Xor, 1),
        (BinaryOp::Xor, 2),
        (BinaryOp::And, -2),
        (BinaryOp::Or, 1),
        (BinaryOp::Or, 0),
    ]);
    let other = if by == 0 { own } else { b.pin_binary(op, own, by) };
    let theirs = slot(b, other);
    let scope = b.scope.clone();
    let received = load_from(b, &theirs, &element);
    // A repeat of the load after the next store would race with it.
    b.scope = scope;
    if !b.joins.is_empty() || b.dice.chance(30) {
        barrier(b, 0)?;
        if b.dice.chance(50) {
            store_to(b, &mine, received.clone());
        }
    }
    Some(b.convert(received, ty))
}

/// Starts a function that ties its convergent calls to tokens, if it drew that.
pub fn open_convergence_region(b: &mut Builder) {
    if Intrinsic::ConvergenceEntry.since() <= b.target.version && b.tries(Feature::ConvergenceTokens, 100) {
        b.function.attrs = b.function.attrs.with(word("convergent"));
        b.token = b.in_prologue(|b| {
            b.intrinsic_inst(Intrinsic::ConvergenceEntry, &Type::Token, Vec::new()).map(|inst| b.pin(inst))
        });
    }
}

/// In a loop's header, makes the token of one iteration the current one.
pub fn open_iteration(b: &mut Builder) {
    if let Some(outer) = b.token.clone()
        && let Some(mut inst) = b.intrinsic_inst(Intrinsic::ConvergenceLoop, &Type::Token, Vec::new())
    {
        set_token(&mut inst, outer);
        b.token = Some(b.pin(inst));
    }
}
