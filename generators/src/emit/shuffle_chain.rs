//! Shuffles of one value from several constant lanes, each followed by much the same operations.

use super::wave_table::{Operation, Slot};
use super::{control, integer, twin, vector, wave};
use crate::Feature;
use crate::builder::{Builder, i32_value};
use crate::expression::values_of;
use lockstep_ir::{BinaryOp, Type, Value};

/// One operation of each chain.
struct Link {
    op: BinaryOp,
    /// None where each chain has an operand of its own.
    other: Option<Value>,
    other_first: bool,
}

pub fn chains(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let shuffle =
        wave::operation(b, Feature::LaneShuffle, |op| op.args.iter().any(|slot| matches!(slot, Slot::Lane(_))))?;
    let data = wave::slot_type(shuffle.result, &wave::data_type(ty));
    let mut results = Vec::new();
    if b.tries(Feature::CountedLoop, 100) {
        let recurring = std::mem::replace(&mut b.swarm.recurring, vec![Feature::LaneShuffle]);
        results.extend(b.produce(Feature::CountedLoop, &data, 1));
        b.swarm.recurring = recurring;
    }
    let source = shuffled_before(b, &data).unwrap_or_else(|| b.value(&data, size.min(1)));
    let mut links: Vec<Link> = (0..b.dice.between(1..=3)).map(|_| link(b, &data)).collect();
    // As in address arithmetic, a variable offset often comes first.
    if data.int_width().is_some() && b.dice.chance(35) {
        let op = b.dice.pick(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::Xor, BinaryOp::And, BinaryOp::Or]);
        links.insert(0, Link { op, other: Some(b.other_than(&source, &data)), other_first: b.dice.chance(25) });
    }
    for lane in 0..b.dice.between(2..=4) {
        let lane = if b.dice.chance(20) { 0 } else { lane };
        let chain = |b: &mut Builder| chain(b, shuffle, &source, lane, &links);
        results.push(if b.tries(Feature::Branch, 60) { on_one_side(b, &data, chain) } else { chain(b) });
    }
    let folded = vector::fold(b, results)?;
    Some(b.convert(folded, ty))
}

/// The operand of a shuffle that dominates this point.
fn shuffled_before(b: &Builder, data: &Type) -> Option<Value> {
    let calls = values_of(&b.scope, data).filter_map(|value| Some(&b.function.insts[value.as_inst()?]));
    let convergent = calls.filter(|inst| b.module.call_has(inst, "convergent"));
    b.dice.any(convergent.filter_map(|inst| inst.args().first().filter(|arg| b.type_of(arg) == *data))).cloned()
}

fn link(b: &mut Builder, data: &Type) -> Link {
    use BinaryOp::*;
    let op = match data.int_width() {
        None => b.dice.pick(&[FAdd, FSub, FMul, FDiv]),
        Some(_) if b.tries(Feature::Division, 25) => b.dice.pick(&[UDiv, SDiv, URem, SRem]),
        Some(_) => b.dice.pick(&[Add, Add, Sub, Mul, Mul, Shl, Shl, LShr, AShr, And, Or, Xor]),
    };
    let other = match (op, data.int_width()) {
        (Shl | LShr | AShr, Some(width)) if b.dice.chance(90) => Some(integer::shift_amount(b, data, width)),
        (UDiv | SDiv | URem | SRem, Some(width)) => Some(integer::divisor(b, data, width)),
        _ if b.dice.chance(55) => Some(b.constant(data)),
        _ => b.dice.chance(70).then(|| b.input(data)),
    };
    Link { op, other, other_first: b.dice.chance(15) }
}

fn chain(b: &mut Builder, shuffle: &Operation, source: &Value, lane: u32, links: &[Link]) -> Value {
    let data = b.type_of(source);
    let argument = |&slot: &Slot| match slot {
        Slot::Lane(scale) => i32_value(lane * scale),
        _ => wave::setting(b, slot, &data).unwrap_or_else(|| source.clone()),
    };
    let args = shuffle.args.iter().map(argument).collect();
    let inst = wave::call_inst(b, shuffle, &data, args);
    let shuffled = b.pin(inst);
    if b.tries(Feature::ExtraUse, 35) {
        super::call::observe(b, shuffled.clone());
    }
    let start = b.mark();
    let result = links.iter().fold(shuffled, |value, link| {
        let other = link.other.clone().unwrap_or_else(|| b.input(&data));
        if link.other_first { b.binary(link.op, other, value) } else { b.binary(link.op, value, other) }
    });
    if let Some(code) = b.emitted_since(start).filter(|_| b.tries(Feature::NearMiss, 15)) {
        twin::nudge(b, &code);
    }
    result
}

fn on_one_side(b: &mut Builder, ty: &Type, arm: impl FnOnce(&mut Builder) -> Value) -> Value {
    let (condition, otherwise) = (control::condition(b, 0), b.constant(ty));
    let join = b.open_join("join", vec![ty.clone()]);
    let (then, after) = (b.new_block("then"), b.link(join, vec![otherwise]));
    b.branch_on(condition, then, after);
    b.enter(then);
    let value = arm(b);
    b.jump_to(join, vec![value]);
    b.close_join().remove(0)
}
