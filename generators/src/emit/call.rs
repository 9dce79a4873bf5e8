//! Calls of functions that are only declared, and of functions that are generated for the call.

use super::memory;
use super::place::{self, Place};
use crate::builder::{Builder, Known, Role};
use crate::dialect::{Touches, word};
use crate::recipe::CONVERGENT;
use crate::target::SHARED_SPACE;
use crate::{Feature, program};
use lockstep_ir::intrinsics::mangle_type;
use lockstep_ir::{Attr, Function, Inst, Linkage, Name, Op, Param, TailKind, Type, Value};
use std::fmt::Write;

/// A kind of unknown function: its name before the types, its keywords, and what it touches.
pub struct Unknown(pub &'static str, pub &'static [&'static str], pub Touches);

const OBSERVER: Unknown = Unknown("observe", &["nounwind", "willreturn"], Touches::Inaccessible);
const OPAQUE: Unknown = Unknown("opaque", &[], Touches::All);
const MAY_NOT_RETURN: Unknown = Unknown("wait", &["nounwind"], Touches::Nothing);
const ON_ARGUMENTS: Unknown = Unknown("update", &["nounwind", "willreturn"], Touches::Arguments);
const PURE: Unknown = Unknown("pure", &["nounwind", "willreturn"], Touches::Nothing);
const SPECULATABLE: Unknown = Unknown("total", &["nounwind", "willreturn", "speculatable"], Touches::Nothing);
const READER: Unknown = Unknown("peek", &["nounwind", "willreturn"], Touches::ReadsAll);

/// The callee is named for its kind and signature, so that cases agree on its declaration.
pub fn call_unknown(b: &mut Builder, kind: &Unknown, result: &Type, args: Vec<Value>) -> Inst {
    let mut name = kind.0.to_owned();
    for ty in [result.clone()].into_iter().chain(args.iter().map(|arg| b.type_of(arg))) {
        _ = write!(name, ".{}", mangle_type(&ty));
    }
    b.external_call(&name.replace(".isVoid", ".void"), result, args, b.target.function_attrs(kind.1, kind.2))
}

/// Gives the value a use that no compiler may remove.
pub fn observe(b: &mut Builder, value: Value) {
    if b.role == Role::Kernel || b.swarm.portable {
        return memory::output(b, value);
    }
    let inst = call_unknown(b, &OBSERVER, &Type::Void, vec![value]);
    b.pin(inst);
}

fn arguments(b: &mut Builder, kind: &Unknown, size: u32) -> Vec<Value> {
    let mut args = vec![b.operand(&b.any_type(), size, 15)];
    if kind.2 != Touches::Nothing
        && b.has(Feature::Store)
        && b.dice.chance(if kind.2 == Touches::Arguments { 100 } else { 50 })
    {
        args.push(place::address(b, &b.any_type(), true).pointer);
    }
    args
}

pub fn unknown(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let kind = b.dice.pick(&[&PURE, &PURE, &SPECULATABLE, &READER, &OPAQUE, &MAY_NOT_RETURN]);
    let args = arguments(b, kind, size.min(2));
    let mut inst = call_unknown(b, kind, ty, args);
    b.promise_result(&mut inst);
    Some(b.offer(inst))
}

pub fn unknown_effect(b: &mut Builder, size: u32) -> Option<()> {
    let on_memory = if b.has(Feature::Store) { &ON_ARGUMENTS } else { &OPAQUE };
    let kind = b.dice.pick(&[&OPAQUE, &OPAQUE, &OBSERVER, &OBSERVER, &MAY_NOT_RETURN, on_memory]);
    let args = arguments(b, kind, size);
    let inst = call_unknown(b, kind, &Type::Void, args);
    b.offer(inst);
    Some(())
}

/// Generates a function with a result of this type. Gives its name, and the memory that its parameters must lead to.
fn define(b: &mut Builder, ty: &Type, size: u32) -> (Name, Vec<Place>) {
    let mut swarm = b.swarm.clone();
    // Globals would be shared between lanes, and the callee cannot know the tags of its caller's regions.
    swarm.forbid(&[Feature::DefinedCall, Feature::Global, Feature::AliasMetadata, Feature::Barrier, Feature::ThreadId]);
    if b.token.is_some() {
        swarm.forbid(CONVERGENT);
    }
    swarm.lead = Some(Feature::Load).filter(|&load| swarm.has(load) && b.dice.chance(70));
    let name = b.unused_name("callee");
    let mut inner = Builder::new(b.module, b.target, b.dice, swarm, Function::new(name.clone(), ty.clone(), []));
    inner.role = Role::Callee;
    program::body(&mut inner, ty, size);
    let needs = inner.everywhere.iter().filter_map(|known| match known {
        Known::Place(place) => Some(place.clone()),
        _ => None,
    });
    let needs = needs.collect();
    let (mut callee, features) = program::finish(inner);
    callee.properties.linkage = b.dice.pick(&[Linkage::Internal, Linkage::Internal, Linkage::Private]);
    if let Some(inlining) = b.dice.pick(&[None, None, Some("alwaysinline"), Some("alwaysinline"), Some("noinline")]) {
        callee.attrs = callee.attrs.with(word(inlining));
    }
    b.module.add_function(callee);
    b.features = b.features.union(features);
    (name, needs)
}

/// A pointer that keeps the promises of a callee's parameter.
fn pointer_argument(b: &mut Builder, param: &Param, need: &Place) -> Value {
    let space = param.ty.address_space().unwrap_or(0);
    let (stack, generic) = (b.target.layout.alloca_space, b.target.generic_space());
    let suits = |place: &Place| {
        let reachable =
            b.space_of(place) == space || Some(space) == generic && b.space_of(place) != b.target.constant_space();
        reachable
            && place.writable
            && place.element == need.element
            && place.room >= need.room
            && place.align >= need.align
    };
    let old = b.known().filter_map(|known| match known {
        Known::Place(place) if !param.attrs.has("noalias") && suits(place) => Some(place.clone()),
        _ => None,
    });
    // A size that keeps each lane's slice aligned.
    let plan = Place { room: need.room.next_multiple_of(need.align), region: None, ..need.clone() };
    let place = match b.dice.any(old).filter(|_| b.dice.chance(70)) {
        Some(place) => place,
        None if space == stack && b.dice.chance(70) => place::local(b, Place { writable: true, ..plan }),
        None if b.role == Role::Kernel && (space == stack || Some(space) == generic) => {
            place::local(b, Place { writable: true, ..plan })
        }
        None => {
            let home = if Some(space) == generic && b.tries(Feature::AddressSpace, 50) { SHARED_SPACE } else { space };
            let swarm = b.swarm.clone();
            b.swarm.forbid(&[Feature::Byval]);
            let place = place::parameter(b, plan, home);
            b.swarm = swarm;
            place
        }
    };
    place::cast_to(b, place, space).pointer
}

fn call_defined(b: &mut Builder, name: &Name, needs: &[Place]) -> Value {
    let params = b.module.functions[name].params.clone();
    let argument = |(param, index): (&Param, u32)| match needs.iter().find(|need| need.pointer == Value::Param(index)) {
        Some(need) => pointer_argument(b, param, need),
        // A constant could break what the parameter promises.
        None => b.operand(&param.ty, b.dice.low(0..=1), if param.attrs.is_empty() { 35 } else { 0 }),
    };
    let args: Vec<Value> = params.iter().zip(0..).map(argument).collect();
    let mut inst = Inst::call_to(&b.module.functions[name], args);
    if let Op::Call(call) = &mut inst.op {
        for (attrs, param) in call.arg_attrs.iter_mut().zip(&params) {
            *attrs =
                param.attrs.iter().filter(|attr| matches!(attr, Attr::Typed(..) | Attr::Align(_))).cloned().collect();
        }
        let passes_pointer = params.iter().any(|param| param.ty.address_space().is_some());
        call.tail = (!passes_pointer && b.dice.chance(20)).then_some(TailKind::Tail);
    }
    b.control_convergence(&mut inst);
    b.promise_result(&mut inst);
    b.offer(inst)
}

pub fn defined(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let (name, needs) = define(b, ty, size.max(2));
    if b.dice.chance(75) {
        b.swarm.forbid(&[Feature::DefinedCall]);
    }
    let mut result = call_defined(b, &name, &needs);
    if b.dice.chance(20) {
        let again = call_defined(b, &name, &needs);
        result = b.combine(result, again);
    }
    // Shows whether the callee wrote to the caller's memory or to a copy.
    if let Some(need) = b.dice.any(&needs).filter(|_| b.dice.chance(60)) {
        let after = b.produce(Feature::Load, &need.element, 0);
        result = b.using(after.into_iter().collect(), ty, |_| result);
    }
    Some(result)
}
