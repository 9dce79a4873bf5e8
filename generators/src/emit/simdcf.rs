//! GenX SIMD control flow: `if`, `if`/`else` and loops as regions between `goto` and `join`.
//!
//! The code is what a front end writes. With [`Feature::NearMiss`] it is what optimizations leave, which breaks the
//! rules of conformance: stale masks, masks used as data, and phis of whole results.

use super::integer;
use crate::Feature;
use crate::builder::Builder;
use crate::constants::{self, by_lanes};
use crate::dialect::Touches;
use crate::expression::values_of;
use lockstep_ir::{BinaryOp, CastOp, Constant, Inst, IntPredicate, Op, Type, Value};

const CHANNELS: u32 = 32;

/// The execution mask, and the vector that the enabled channels work on.
#[derive(Clone)]
struct Flow {
    mask: Value,
    data: Value,
}

/// The fields of a `goto`'s result.
struct Goto {
    mask: Value,
    resume: Value,
    none_left: Value,
}

fn mask_type(lanes: u32) -> Type {
    Type::vector(lanes, Type::BOOL)
}

pub fn regions(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let data_type = Type::vector(b.dice.pick(&[32, 32, 16, 16, 8]), Type::Int(8));
    let everyone = constants::int(&mask_type(CHANNELS), -1).into();
    let mask = if b.dice.chance(10) { b.new_input(&mask_type(CHANNELS)) } else { everyone };
    let flow = Flow { mask, data: b.input(&data_type) };
    let mut flow = construct(b, flow, size / 2);
    if b.dice.chance(25) {
        flow = construct(b, flow, 0);
    }
    let Flow { data, .. } = update(b, flow);
    super::call::observe(b, data.clone());
    Some(b.convert(data, ty))
}

fn width(b: &Builder, flow: &Flow) -> u32 {
    b.type_of(&flow.data).lanes().unwrap_or(CHANNELS)
}

fn no_channels(b: &Builder, flow: &Flow) -> Value {
    Constant::zero(mask_type(width(b, flow))).into()
}

fn construct(b: &mut Builder, flow: Flow, depth: u32) -> Flow {
    match b.dice.below(5) {
        0 | 1 => if_then(b, flow, depth),
        2 | 3 => if_else(b, flow, depth),
        _ => do_while(b, flow, depth),
    }
}

fn body(b: &mut Builder, flow: Flow, depth: u32) -> Flow {
    let flow = update(b, flow);
    if depth > 0 && b.dice.chance(60) { construct(b, flow, depth - 1) } else { flow }
}

/// Changes the data of the enabled channels.
fn update(b: &mut Builder, flow: Flow) -> Flow {
    let (ty, lanes) = (b.type_of(&flow.data), width(b, &flow));
    let earlier = b.dice.any(values_of(&b.scope, &mask_type(CHANNELS))).cloned();
    let mut mask = earlier.filter(|_| b.tries(Feature::NearMiss, 35)).unwrap_or_else(|| flow.mask.clone());
    if b.tries(Feature::NearMiss, 12) {
        let bits = b.pin(Inst::new(Op::Cast(CastOp::BitCast), Type::Int(CHANNELS), [mask.clone()]));
        super::call::observe(b, bits);
    }
    if lanes < CHANNELS {
        let leading = by_lanes(&Type::vector(lanes, Type::Int(32)), |lane| Constant::int(32, lane));
        let operands = [mask, Constant::poison(mask_type(CHANNELS)).into(), leading.into()];
        mask = b.pin(Inst::new(Op::ShuffleVector, mask_type(lanes), operands));
    }
    if b.tries(Feature::NearMiss, 15) {
        let other = condition(b, &flow);
        mask = b.pin(b.binary_inst(b.dice.pick(&[BinaryOp::And, BinaryOp::Xor]), mask, other));
    }
    let op = b.dice.pick(&[BinaryOp::Add, BinaryOp::Xor, BinaryOp::Sub]);
    let changed = b.pin_binary(op, flow.data.clone(), b.dice.between(1..=100).into());
    Flow { data: b.pin(Inst::new(Op::Select, ty, [mask, changed, flow.data])), ..flow }
}

fn condition(b: &mut Builder, flow: &Flow) -> Value {
    let lanes = width(b, flow);
    if b.dice.chance(30) {
        let limit = constants::int(&b.type_of(&flow.data), b.dice.between(1..=100).into()).into();
        return b.pin(b.compare_inst(Op::ICmp(integer::predicate(b.dice)), flow.data.clone(), limit));
    }
    let bits = b.new_input(&Type::Int(lanes));
    b.pin(Inst::new(Op::Cast(CastOp::BitCast), mask_type(lanes), [bits]))
}

fn call(b: &mut Builder, operation: &str, fields: Vec<Type>, args: Vec<Value>) -> Value {
    let lanes = b.type_of(&args[1]).lanes().unwrap_or(CHANNELS);
    let name = format!("llvm.genx.simdcf.{operation}.v{CHANNELS}i1.v{lanes}i1");
    let touches = if operation == "goto" { Touches::Nothing } else { Touches::All };
    let inst = b.external_call(&name, &Type::structure(fields), args, b.target.function_attrs(&["nounwind"], touches));
    b.pin(inst)
}

fn field(b: &mut Builder, result: &Value, index: u32) -> Value {
    let ty = b.module.member(&b.type_of(result), index.into()).cloned().unwrap_or(Type::BOOL);
    let inst = Inst::new(Op::ExtractValue([index].into()), ty, [result.clone()]);
    if index == 0 && b.tries(Feature::NearMiss, 10) {
        b.offer(inst.clone());
    }
    // Only execution masks are offered for stale uses.
    if index == 0 { b.offer(inst) } else { b.pin(inst) }
}

fn goto_call(b: &mut Builder, mask: &Value, resume: &Value, stays: Value) -> Value {
    let fields = vec![mask_type(CHANNELS), b.type_of(resume), Type::BOOL];
    call(b, "goto", fields, vec![mask.clone(), resume.clone(), stays])
}

fn fields(b: &mut Builder, result: &Value) -> Goto {
    Goto { mask: field(b, result, 0), resume: field(b, result, 1), none_left: field(b, result, 2) }
}

/// Turns off the channels for which a new condition fails.
fn goto(b: &mut Builder, flow: &Flow, resume: &Value) -> Goto {
    let emit = |b: &mut Builder| {
        let stays = condition(b, flow);
        goto_call(b, &flow.mask, resume, stays)
    };
    if !b.tries(Feature::NearMiss, 10) {
        let result = emit(b);
        return fields(b, &result);
    }
    let scalar = b.input(&Type::BOOL);
    let whole = Type::structure(vec![mask_type(CHANNELS), b.type_of(resume), Type::BOOL]);
    let merge = b.open_join("merge", vec![whole]);
    let blocks = [b.new_block("left"), b.new_block("right")];
    b.branch_on(scalar, blocks[0], blocks[1]);
    for block in blocks {
        b.enter(block);
        let result = emit(b);
        b.jump_to(merge, vec![result]);
    }
    let result = b.close_join().remove(0);
    fields(b, &result)
}

/// Opens the block of a `join`, which takes the mask, the data and a resume mask.
fn open_join(b: &mut Builder, flow: &Flow, label: &str) -> usize {
    b.open_join(label, vec![mask_type(CHANNELS), b.type_of(&flow.data), mask_type(width(b, flow))])
}

/// Goes to the join if no channel is left, and else on.
fn skip_if(b: &mut Builder, none_left: Value, join: usize, flow: &Flow, resume: &Value) {
    let target = b.link(join, vec![flow.mask.clone(), flow.data.clone(), resume.clone()]);
    let rest = b.new_block("some");
    b.branch_on(none_left, target, rest);
    b.enter(rest);
}

/// Continues in the block of a `join`. Gives the flow and the resume mask that arrive there.
fn arrive(b: &mut Builder) -> (Flow, Value) {
    let mut values = b.close_join();
    let (resume, data, mask) = (values.remove(2), values.remove(1), values.remove(0));
    (Flow { mask, data }, resume)
}

fn fall_into(b: &mut Builder, join: usize, flow: Flow, resume: &Value) -> (Flow, Value) {
    b.jump_to(join, vec![flow.mask, flow.data, resume.clone()]);
    arrive(b)
}

/// Turns the channels of `resume` back on. Also gives whether none is on.
fn join(b: &mut Builder, flow: Flow, resume: Value) -> (Flow, Value) {
    let result = call(b, "join", vec![mask_type(CHANNELS), Type::BOOL], vec![flow.mask, resume]);
    (Flow { mask: field(b, &result, 0), ..flow }, field(b, &result, 1))
}

/// One or two conditions that lead to the same join, each followed by its body.
fn if_then(b: &mut Builder, mut flow: Flow, depth: u32) -> Flow {
    let (end, mut resume) = (open_join(b, &flow, "endif"), no_channels(b, &flow));
    for round in 0..b.dice.low(1..=2) {
        let split = goto(b, &flow, &resume);
        (flow.mask, resume) = (split.mask, split.resume);
        if b.tries(Feature::NearMiss, 15) {
            flow = update(b, flow);
        }
        skip_if(b, split.none_left, end, &flow, &resume);
        flow = body(b, flow, if round == 0 { depth } else { 0 });
    }
    let (flow, resume) = fall_into(b, end, flow, &resume);
    join(b, flow, resume).0
}

fn if_else(b: &mut Builder, flow: Flow, depth: u32) -> Flow {
    let nobody = no_channels(b, &flow);
    let (end, otherwise) = (open_join(b, &flow, "endif"), open_join(b, &flow, "else"));
    let split = goto(b, &flow, &nobody);
    let flow = Flow { mask: split.mask, ..flow };
    skip_if(b, split.none_left, otherwise, &flow, &nobody);
    let flow = body(b, flow, depth);
    let parked = goto_call(b, &flow.mask, &nobody, nobody.clone());
    let parked = fields(b, &parked);
    let (flow, finished) = fall_into(b, otherwise, Flow { mask: parked.mask, ..flow }, &parked.resume);

    let (flow, none_left) = join(b, flow, split.resume);
    skip_if(b, none_left, end, &flow, &finished);
    let flow = body(b, flow, 0);
    let (flow, _) = fall_into(b, end, flow, &finished);
    join(b, flow, finished).0
}

/// Repeats the body for the channels that still pass a condition, a few times at most.
fn do_while(b: &mut Builder, flow: Flow, depth: u32) -> Flow {
    let (preheader, header, nobody) = (b.block, b.new_block("loop"), no_channels(b, &flow));
    b.pin(Inst::jump(header));
    b.enter(header);
    let phis = [flow.mask, flow.data, nobody.clone(), Constant::int(8, 0).into()]
        .map(|first| b.pin(Inst::phi(b.type_of(&first), [(first, preheader)])));
    let flow = body(b, Flow { mask: phis[0].clone(), data: phis[1].clone() }, depth);

    let round = b.pin_binary(BinaryOp::Add, phis[3].clone(), 1);
    let limit = Constant::int(8, b.dice.between(2..=3)).into();
    let again = b.pin(b.compare_inst(Op::ICmp(IntPredicate::Ult), round.clone(), limit));
    let stays = condition(b, &flow);
    let stays = b.pin(Inst::new(Op::Select, b.type_of(&nobody), [again, stays, nobody]));
    let result = goto_call(b, &flow.mask, &phis[2], stays);
    let split = fields(b, &result);
    let flow = Flow { mask: split.mask, ..flow };
    let (latch, exit) = (b.block, b.new_block("exit"));
    b.branch_on(split.none_left, exit, header);
    for (phi, next) in phis.iter().zip([&flow.mask, &flow.data, &split.resume, &round]) {
        b.add_incoming(phi, next.clone(), latch);
    }
    b.enter(exit);
    join(b, flow, split.resume).0
}
