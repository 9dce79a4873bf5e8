//! Loops. Each has a variable that brings it to an end, mostly within a few iterations, and values that it carries.

use super::control::{jump_if, recurring_value, region};
use super::place::{self, Place};
use crate::Feature;
use crate::builder::{Builder, Known, i32_value};
use crate::constants::{self, bits_of, float_value, low_mask, signed};
use crate::dialect::{attachment, text, tuple};
use lockstep_ir::IntPredicate::{self, *};
use lockstep_ir::{
    BinaryOp, Constant, Flags, FloatKind, FloatPredicate, Inst, MdId, MdNode, Metadata, Module, Op, Type, Value,
};

/// The variable that ends a loop. The first operand of each instruction is a stand-in for it.
struct Induction {
    start: Value,
    advance: Inst,
    /// Applied in turn; the last gives whether to go on.
    test: Vec<Inst>,
    /// The loop ends only if the test sees the start too.
    tests_start: bool,
    meaning: Meaning,
}

enum Meaning {
    Number,
    /// It stays between 0 and this.
    Index(u64),
    Pointer(Place),
}

impl Induction {
    fn new(b: &Builder, start: Value, advance: (BinaryOp, Value), test: (Op, Value)) -> Self {
        let test = vec![b.compare_inst(test.0, start.clone(), test.1)];
        let advance = b.binary_inst(advance.0, start.clone(), advance.1);
        Self { start, advance, test, tests_start: false, meaning: Meaning::Number }
    }

    fn goes_on(&self, b: &mut Builder, at: &Value) -> Value {
        self.test.iter().fold(at.clone(), |value, step| apply(b, step, value))
    }
}

fn apply(b: &mut Builder, template: &Inst, to: Value) -> Value {
    let mut inst = template.clone();
    inst.operands[0] = to;
    b.pin(inst)
}

pub fn counted(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    b.may_nest().then_some(())?;
    let width = b.dice.any(b.swarm.widths.iter().copied().filter(|width| (6..=64).contains(width))).unwrap_or(32);
    let mut induction = match b.dice.below(10) {
        0..=3 => constant_trips(b, width),
        4..=7 => bounded_trips(b, width),
        _ if b.swarm.is_convergent() => bounded_trips(b, width),
        _ => any_trips(b),
    };
    if let Some(test) = induction.test.last_mut().filter(|_| induction.start.as_const().is_none()) {
        test.flags = b.draw_flags(test);
    }
    build(b, induction, ty, size)
}

fn constant_trips(b: &mut Builder, width: u32) -> Induction {
    let ty = Type::Int(width);
    let trips = i128::from(if b.dice.chance(80) { b.dice.between(1..=5) } else { b.dice.between(6..=18) });
    let step = b.dice.pick(&[1, 1, 1, 1, 2, 3, 4, -1, -1, -2]);
    let any = signed(bits_of(&b.constants.scalar(b.dice, &ty)).unwrap_or(0), width);
    let first = b.dice.pick(&[(-step * trips).max(0), (-step * trips).max(0), any, any - step * trips]);
    let first = signed(first as u128, width);
    // One step more than is run, since either the variable or its successor may be tested.
    let last = first + step * (trips + 1);
    let fits_signed = signed(last as u128, width) == last;
    let unsigned_last = (first as u128 & low_mask(width)) as i128 + step * (trips + 1);
    let fits_unsigned = (0..=low_mask(width) as i128).contains(&unsigned_last);

    let (strict, loose) = if step > 0 { ([Slt, Ult], [Sle, Ule]) } else { ([Sgt, Ugt], [Sge, Uge]) };
    let orders = [fits_signed, fits_unsigned].into_iter().enumerate().filter(|(_, fits)| *fits);
    let end = first + step * trips;
    let tests =
        orders.flat_map(|(sign, _)| [(strict[sign], end), (strict[sign], end), (loose[sign], end - step.signum())]);
    let (predicate, bound) = b.dice.any(tests.chain([(Ne, end)])).unwrap_or((Ne, end));
    let [start, by, bound] = [first, step, bound].map(|number| Value::from(constants::int(&ty, number)));
    let mut induction = Induction::new(b, start, (BinaryOp::Add, by), (Op::ICmp(predicate), bound));
    induction.advance.flags.set(Flags::NSW, fits_signed && b.dice.chance(50));
    induction.advance.flags.set(Flags::NUW, fits_unsigned && step > 0 && b.dice.chance(50));
    if fits_signed && first.min(end) >= 0 && first.max(end) < 64 {
        induction.meaning = Meaning::Index(first.max(end) as u64);
    }
    induction
}

/// Counts up to, or down from, a small number that depends on the input.
fn bounded_trips(b: &mut Builder, width: u32) -> Induction {
    let ty = Type::Int(width);
    let most = b.dice.pick(&[1, 3, 3, 3, 3, 7, 7, 11, 15]);
    let uniform = (b.swarm.is_convergent() && b.dice.chance(25)).then(|| super::wave::uniform_value(b, &ty)).flatten();
    let count = uniform.unwrap_or_else(|| b.input(&ty));
    let count = match most {
        11 => b.pin_binary(BinaryOp::URem, count, most + 1),
        _ => b.pin_binary(BinaryOp::And, count, most),
    };
    let number = |value| Value::from(constants::int(&ty, value));
    let (start, step, bound, predicates) = match b.dice.chance(75) {
        true => (number(0), 1, count, [Ult, Slt, Ne]),
        false => (count, -1, number(0), [Sgt, Sgt, Ne]),
    };
    let predicate = b.dice.pick(&predicates);
    let mut induction = Induction::new(b, start, (BinaryOp::Add, number(step)), (Op::ICmp(predicate), bound));
    induction.advance.flags.set(Flags::NSW, b.dice.chance(50));
    induction.advance.flags.set(Flags::NUW, step > 0 && b.dice.chance(50));
    Induction { tests_start: predicate == Ne, meaning: Meaning::Index(most as u64), ..induction }
}

/// Any start, step and bound, in a type so narrow that the loop is short if it ends at all.
fn any_trips(b: &mut Builder) -> Induction {
    let ty = Type::Int(b.dice.any(b.swarm.widths.iter().copied().filter(|width| (4..=8).contains(width))).unwrap_or(8));
    let start = b.operand(&ty, 0, 40);
    let bound =
        if start.as_const().is_some() || b.dice.chance(50) { b.other_than(&start, &ty) } else { b.constant(&ty) };
    let step = b.dice.pick(&[1, 1, 1, -1, -1, 2, 3, 4, -3, 5]);
    let predicates: &[IntPredicate] = if step > 0 { &[Ult, Slt, Ule, Sle, Ne] } else { &[Ugt, Sgt, Uge, Sge, Ne] };
    let by = if b.dice.chance(12) { b.input(&ty) } else { constants::int(&ty, step).into() };
    let mut induction =
        Induction::new(b, start.clone(), (BinaryOp::Add, by), (Op::ICmp(b.dice.pick(predicates)), bound));
    induction.advance.flags =
        b.draw_flags(&induction.advance).difference(if step < 0 { Flags::NUW } else { Flags::empty() });
    if b.dice.chance(35) {
        let offset = b.operand(&ty, 0, 70);
        let mut shifted = b.binary_inst(b.dice.pick(&[BinaryOp::Add, BinaryOp::Add, BinaryOp::Sub]), start, offset);
        shifted.flags = b.draw_flags(&shifted);
        induction.test.insert(0, shifted);
    }
    induction
}

pub fn float_counted(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use FloatPredicate::*;
    b.may_nest().then_some(())?;
    let kind = b.dice.any(b.swarm.floats.iter().copied()).unwrap_or(FloatKind::Float);
    let counter = Type::Float(kind);
    let step: f64 = b.dice.pick(&[1.0, 1.0, 2.0, 3.0, 5.0, 0.5, -1.0, -3.0]);
    let rounded = |value| float_value(&constants::float(&counter, value)).unwrap_or(f64::NAN);
    let trips = b.dice.between(1..=6);
    let end_from = |first: f64| (0..trips).fold(first, |value, _| rounded(value + step));
    // Any constant will do for a start, unless rounding would keep the counter from getting past the end.
    let any = float_value(&b.constants.scalar(b.dice, &counter))?;
    let moves = |&first: &f64| first.is_finite() && rounded(end_from(first) + step) != end_from(first);
    let first = Some(any).filter(moves).unwrap_or(0.0);
    let end = end_from(first);
    let predicate = b.dice.pick(if step > 0.0 { &[Olt, Ole, Ult, Ule] } else { &[Ogt, Oge, Ugt, Uge] });
    let [start, by, bound] = [first, step, end].map(|number| Value::from(constants::float(&counter, number)));
    let induction = Induction::new(b, start, (BinaryOp::FAdd, by), (Op::FCmp(predicate), bound));
    build(b, induction, ty, size)
}

/// Shifts or divides a value until it is zero.
pub fn search(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    use BinaryOp::*;
    b.may_nest().then_some(())?;
    let number =
        Type::Int(b.dice.any(b.swarm.widths.iter().copied().filter(|width| (4..=32).contains(width))).unwrap_or(8));
    let start = b.input(&number);
    let (op, by) = b.dice.pick(&[(LShr, 1), (LShr, 1), (LShr, 2), (Shl, 1), (Shl, 3), (UDiv, 3), (SDiv, 2)]);
    let (predicate, bound) = b.dice.pick(&[(Ne, 0), (Ne, 0), (Ugt, 1), (Sgt, 0)]);
    let [by, bound] = [by, bound].map(|value| Value::from(constants::int(&number, value)));
    let induction = Induction::new(b, start, (op, by), (Op::ICmp(predicate), bound));
    build(b, induction, ty, size)
}

/// Steps a pointer through an array.
pub fn pointer_walk(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    (b.may_nest() && place::is_bytewise(ty)).then_some(())?;
    let (trips, stride) = (b.dice.between(1..=4), b.size_of(ty));
    let array = place::base(b, ty, stride * u64::from(trips + 1), true);
    let end = place::element(b, &array, ty, i128::from(trips));
    let mut advance =
        Inst::new(Op::GetElementPtr(ty.clone()), b.type_of(&array.pointer), [end.pointer.clone(), i32_value(1)]);
    advance.flags.set(Flags::INBOUNDS, b.dice.chance(60));
    let test = vec![b.compare_inst(Op::ICmp(b.dice.pick(&[Ne, Ult])), array.pointer.clone(), end.pointer)];
    let cursor = Place { room: stride, align: place::align_at(array.align, stride), open: false, ..array.clone() };
    let induction =
        Induction { start: array.pointer, advance, test, tests_start: false, meaning: Meaning::Pointer(cursor) };
    build(b, induction, ty, size)
}

fn build(b: &mut Builder, induction: Induction, ty: &Type, size: u32) -> Option<Value> {
    let types: Vec<Type> = [ty.clone()].into_iter().chain(b.dice.chance(25).then(|| b.any_type())).collect();
    let initial: Vec<Value> = types.iter().map(|ty| b.operand(ty, 0, 55)).collect();
    let (outer_scope, outer_token) = (b.scope.clone(), b.token.clone());
    let (outer_values, exit) = (outer_scope.len(), b.open_join("exit", types.clone()));
    let (preheader, header) = (b.block, b.new_block("loop"));
    let tests_first = b.dice.chance(30);
    let guarded = !tests_first && induction.start.as_const().is_some() && b.dice.chance(20);
    if guarded {
        let (enters, skip) = (induction.goes_on(b, &induction.start), b.link(exit, initial.clone()));
        b.branch_on(enters, header, skip);
    } else {
        b.pin(Inst::jump(header));
    }

    b.enter(header);
    let phi = |b: &Builder, first: &Value| Inst::phi(b.type_of(first), [(first.clone(), preheader)]);
    let carried: Vec<Value> = initial.iter().map(|first| b.offer(phi(b, first))).collect();
    let variable = b.pin(phi(b, &induction.start));
    super::wave::open_iteration(b);
    if tests_first {
        let (goes_on, done, body) =
            (induction.goes_on(b, &variable), b.link(exit, carried.clone()), b.new_block("body"));
        b.branch_on(goes_on, body, done);
        b.enter(body);
    }
    let mut seeds = introduce(b, &induction.meaning, &variable, ty);
    if b.tries(Feature::Invariant, 80) {
        seeds.push(invariant(b, outer_scope, size.min(2)));
    }
    let updated = body(b, &carried, seeds, &variable, exit, size);

    let next = apply(b, &induction.advance, variable.clone());
    for (phi, value) in carried.iter().chain([&variable]).zip(updated.iter().chain([&next])) {
        b.add_incoming(phi, value.clone(), b.block);
    }
    if tests_first {
        b.pin(Inst::jump(header));
    } else {
        let sees_next = guarded || !induction.tests_start && b.dice.chance(80);
        let goes_on = induction.goes_on(b, if sees_next { &next } else { &variable });
        let done = b.link(exit, if b.dice.chance(80) { updated } else { carried });
        b.branch_on(goes_on, header, done);
    }
    hint(b);
    b.token = outer_token;
    let mut results = b.close_join();
    // Whatever every way out of the loop has computed may be used after it too.
    let inside = b.scope.iter().skip(outer_values).filter_map(|known| match known {
        Known::Value(value, _) if !results.contains(value) => Some(value.clone()),
        _ => None,
    });
    let also = b.dice.any(inside).filter(|_| b.dice.chance(30));
    results.extend(also);
    Some(b.value_from(results, ty, 0))
}

/// Lets the body use the loop's variable, and gives values made from it that the body must use.
fn introduce(b: &mut Builder, meaning: &Meaning, variable: &Value, ty: &Type) -> Vec<Value> {
    if let Meaning::Pointer(place) = meaning {
        let place = Place { pointer: variable.clone(), ..place.clone() };
        b.scope.push(Known::Place(place.clone()));
        return vec![super::memory::load_from(b, &place, ty)];
    }
    b.scope.push(Known::Value(variable.clone(), b.type_of(variable)));
    if let Meaning::Index(most) = meaning {
        b.scope.push(Known::Counter(variable.clone(), *most));
    }
    b.dice.chance(55).then(|| variable.clone()).into_iter().collect()
}

/// Code inside the loop that uses only what was there before it.
fn invariant(b: &mut Builder, outer_scope: Vec<Known>, size: u32) -> Value {
    let inner_scope = std::mem::replace(&mut b.scope, outer_scope);
    let value = recurring_value(b, b.dice.low(0..=size.min(1))).unwrap_or_else(|| b.value(&b.any_type(), size.max(1)));
    b.scope = inner_scope;
    b.scope.push(Known::Value(value.clone(), b.type_of(&value)));
    value
}

/// Gives the next value of each carried one. The body may break or continue on the way.
fn body(
    b: &mut Builder,
    carried: &[Value],
    mut seeds: Vec<Value>,
    variable: &Value,
    exit: usize,
    size: u32,
) -> Vec<Value> {
    let types: Vec<Type> = carried.iter().map(|value| b.type_of(value)).collect();
    let latch = b.tries(Feature::Jump, 35).then(|| b.open_join("latch", types.clone()));
    let leave_early = |b: &mut Builder, values: &[Value], percent| {
        if b.tries(Feature::Jump, percent) {
            let tested = b.dice.pick(&[variable, variable, &values[0]]).clone();
            let condition = b.value_from(vec![tested], &Type::BOOL, 1);
            jump_if(b, condition, latch.unwrap_or(exit), values.to_vec());
        }
    };
    leave_early(b, carried, if latch.is_some() { 100 } else { 35 });
    let mut updated = Vec::new();
    for (value, ty) in carried.iter().zip(&types) {
        // A value that is only overwritten leaves the loop as the last iteration's.
        if seeds.is_empty() || b.dice.chance(80) {
            seeds.push(value.clone());
        }
        updated.push(match updated.is_empty() {
            true => region(b, std::mem::take(&mut seeds), ty, size.max(1)),
            // It trails another value by one iteration.
            false if b.dice.chance(35) => b.convert(b.dice.pick(&[variable, &carried[0]]).clone(), ty),
            false => region(b, std::mem::take(&mut seeds), ty, 1),
        });
    }
    let Some(latch) = latch else {
        leave_early(b, &updated, 35);
        return updated;
    };
    b.jump_to(latch, updated);
    b.close_join()
}

/// Sometimes asks for the loop that the current block's terminator closes to be unrolled or vectorized.
fn hint(b: &mut Builder) {
    if !b.tries(Feature::Hints, 80) {
        return;
    }
    let count = Metadata::Value(i32_value(b.dice.pick(&[2, 2, 3, 4])));
    let yes = Metadata::Value(Constant::bool(true).into());
    let hints = match b.dice.below(6) {
        0 | 1 => vec![tuple([text("llvm.loop.unroll.count"), count])],
        2 => vec![tuple([text(b.dice.pick(&["llvm.loop.unroll.enable", "llvm.loop.unroll.disable"]))])],
        3 => vec![tuple([text("llvm.loop.mustprogress")])],
        _ => vec![
            tuple([text("llvm.loop.vectorize.width"), Metadata::Value(i32_value(2))]),
            tuple([text("llvm.loop.vectorize.enable"), yes]),
        ],
    };
    let id = next_node(b.module);
    let operands = [Metadata::Ref(id)].into_iter().chain(hints).collect();
    b.module.metadata.insert(id, MdNode { distinct: true, kind: None, operands, labels: Vec::new() });
    if let Some(&terminator) = b.function.blocks[b.block].insts.last() {
        b.function.insts[terminator].metadata.push(attachment("llvm.loop", Metadata::Ref(id)));
    }
}

/// The first number after those of the module's metadata nodes.
pub fn next_node(module: &Module) -> MdId {
    MdId(module.metadata.last_key_value().map_or(0, |(id, _)| id.0 + 1))
}
