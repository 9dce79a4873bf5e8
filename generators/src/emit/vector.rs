//! Operations that move data between lanes and fields.

use super::twin;
use crate::Feature;
use crate::builder::{Builder, i32_value};
use crate::constants::by_lanes;
use crate::convert::bit_size;
use lockstep_ir::intrinsics::Intrinsic::{self, *};
use lockstep_ir::{CastOp, Constant, Inst, Op, Type, Value};

/// One of the function's vector types with these elements.
fn vector_of(b: &Builder, element: &Type) -> Option<(Type, u32)> {
    let lanes = *b.dice.any(&b.swarm.lanes).filter(|_| !element.is_vector())?;
    Some((Type::vector(lanes, element.clone()), lanes))
}

fn lane_index(b: &mut Builder, lanes: u32) -> Value {
    if b.dice.chance(88) {
        return Constant::int(b.dice.pick(&[32, 64]), b.dice.below(lanes)).into();
    }
    let index = b.input(&b.int_like(&Type::BOOL));
    if b.dice.chance(60) { b.pin_binary(lockstep_ir::BinaryOp::And, index, i128::from(lanes) - 1) } else { index }
}

pub fn extract_lane(b: &mut Builder, vector: &Value, index: Value) -> Value {
    b.offer(Inst::new(Op::ExtractElement, b.type_of(vector).scalar().clone(), [vector.clone(), index]))
}

fn insert_lane(b: &mut Builder, vector: Value, element: Value, index: Value) -> Value {
    b.offer(Inst::new(Op::InsertElement, b.type_of(&vector), [vector, element, index]))
}

/// A vector of these elements. Later code gets only the whole, since the steps on the way have holes.
pub fn assemble(b: &mut Builder, ty: &Type, elements: Vec<Value>) -> Value {
    let (mut vector, last) = (Value::from(b.hole(ty)), elements.len() - 1);
    for (lane, element) in elements.into_iter().enumerate() {
        let inst = Inst::new(Op::InsertElement, ty.clone(), [vector, element, i32_value(lane as u32)]);
        vector = if lane == last { b.offer(inst) } else { b.pin(inst) };
    }
    vector
}

pub fn extract(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let (vector_type, lanes) = vector_of(b, ty)?;
    let vector = b.value(&vector_type, size);
    let index = lane_index(b, lanes);
    Some(extract_lane(b, &vector, index))
}

pub fn insert(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let lanes = ty.lanes()?;
    let [for_vector, for_element] = b.dice.split(size);
    let holed = for_vector == 0 && b.tries(Feature::Poison, 40);
    let vector = if holed { b.hole(ty).into() } else { b.operand(ty, for_vector, 30) };
    let element = b.operand(ty.scalar(), for_element, if vector.as_const().is_some() { 0 } else { 25 });
    let index = lane_index(b, lanes);
    Some(insert_lane(b, vector, element, index))
}

/// A mask for a result of `lanes` lanes, from `sources` vectors of `width` lanes each.
pub fn shuffle_mask(b: &mut Builder, lanes: u32, width: u32, sources: u32) -> Value {
    let (dice, total) = (b.dice, width * sources);
    let (pattern, start) = (dice.below(9), dice.below(total));
    // Before LLVM 17 a hole in a mask gives `undef`, not poison.
    let holes = lanes > 1 && b.tries(if b.target.since(17) { Feature::Poison } else { Feature::Undef }, 60);
    let kept = dice.below(lanes);
    by_lanes(&Type::vector(lanes, Type::Int(32)), |lane| {
        let source = match pattern {
            _ if holes && lane != kept && dice.chance(30) => return Constant::poison(Type::Int(32)),
            0 => lane,
            1 => lanes - 1 - lane,
            2 => start,
            3 => start + lane,
            4 => lane + width * dice.below(2),
            5 => lane / 2 + width * (lane % 2),
            6 => lane * 2 + start % 2,
            _ => dice.below(total),
        };
        Constant::int(32, source % total)
    })
    .into()
}

pub fn shuffle(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let lanes = ty.lanes()?;
    let other = b.dice.any(&b.swarm.lanes).map_or(lanes, |&other| other);
    let width = b.dice.pick(&[lanes, lanes, lanes, lanes, other, other, lanes * 2, lanes / 2]);
    let source = Some(Type::vector(width, ty.scalar().clone())).filter(|source| b.swarm.allows(source))?;
    let unary = b.dice.chance(45);
    let (first, second) =
        if unary { (b.value(&source, size), b.hole(&source).into()) } else { b.operands(&source, size) };
    let mask = shuffle_mask(b, lanes, width, if unary { 1 } else { 2 });
    Some(b.offer(Inst::new(Op::ShuffleVector, ty.clone(), [first, second, mask])))
}

pub fn broadcast(b: &mut Builder, scalar: Value, ty: &Type) -> Value {
    let first = b.pin(Inst::new(Op::InsertElement, ty.clone(), [b.hole(ty).into(), scalar, i32_value(0)]));
    let mask = Constant::zero(ty.with_scalar(Type::Int(32)));
    b.offer(Inst::new(Op::ShuffleVector, ty.clone(), [first, b.hole(ty).into(), mask.into()]))
}

pub fn splat(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    ty.lanes()?;
    let scalar = b.value(ty.scalar(), size);
    Some(broadcast(b, scalar, ty))
}

pub const INT_REDUCTIONS: &[Intrinsic] =
    &[ReduceAnd, ReduceOr, ReduceXor, ReduceAdd, ReduceMul, ReduceSMax, ReduceSMin, ReduceUMax, ReduceUMin];

pub fn reduction(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let (vector_type, _) = vector_of(b, ty)?;
    let choices = match ty {
        Type::Int(_) if super::integer::numeric_width(b, ty).is_some() => INT_REDUCTIONS,
        Type::Int(_) => &INT_REDUCTIONS[..3],
        Type::Float(_) => &[ReduceFAdd, ReduceFMul, ReduceFMax, ReduceFMin, ReduceFMaximum, ReduceFMinimum],
        _ => return None,
    };
    let intrinsic = b.pick_intrinsic(choices);
    let start = matches!(intrinsic, ReduceFAdd | ReduceFMul).then(|| b.operand(ty, 0, 60));
    let vector = b.value(&vector_type, size);
    b.intrinsic(intrinsic, ty, start.into_iter().chain([vector]).collect())
}

pub fn bitcast(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let bits = bit_size(ty)?;
    let regroups = !b.swarm.lanes.is_empty();
    let with_element = |element: &Type| match bit_size(element).filter(|&each| bits.is_multiple_of(each))? {
        each if each == bits => Some(element.clone()),
        each if regroups || Some(bits / each) == ty.lanes() => Some(Type::vector(bits / each, element.clone())),
        _ => None,
    };
    let lane_bits = bits / ty.lanes().unwrap_or(1);
    let derived = [bits, lane_bits, lane_bits * 2, lane_bits / 2].map(Type::Int);
    let derived = derived.iter().filter(|element| bit_size(element) > Some(1));
    let sources = b.swarm.scalars.iter().chain(&b.swarm.scalars).chain(derived).filter_map(with_element);
    let from = b.dice.any(sources.filter(|from| from != ty && b.swarm.allows(from) && b.may_bitcast(from, ty)))?;
    let source = b.value(&from, size);
    Some(b.cast(CastOp::BitCast, source, ty))
}

pub fn unpack(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let lanes = b.dice.pick(&[2, 2, 2, 4]);
    let packed = Some(Type::Int(bit_size(ty.scalar())? * lanes)).filter(|packed| b.swarm.allows(packed))?;
    (ty.lanes() <= Some(4)).then_some(())?;
    let word = b.value(&packed, size.min(1));
    let fields = b.cast(CastOp::BitCast, word, &Type::vector(lanes, ty.scalar().clone()));
    let count = ty.lanes().unwrap_or(b.dice.pick(&[1, 1, 1, 2]));
    let mut taken: Vec<Value> = (0..count).map(|_| extract_lane(b, &fields, i32_value(b.dice.below(lanes)))).collect();
    match count {
        _ if ty.is_vector() => Some(assemble(b, ty, taken)),
        1 => taken.pop(),
        _ => fold(b, taken),
    }
}

/// Takes vectors apart, runs the same scalar code on each lane, and gathers or folds the results.
pub fn lane_chain(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let lanes = ty.lanes().or(vector_of(b, ty).map(|found| found.1)).filter(|lanes| (2..=4).contains(lanes))?;
    let element = ty.scalar();
    let source_type = Type::vector(lanes, element.clone());
    let [for_sources, for_lane] = b.dice.split(size.min(3));
    let sources = [b.value(&source_type, for_sources), b.leaf(&source_type)];
    let mut order: Vec<u32> = (0..lanes).collect();
    if b.dice.chance(30) {
        b.dice.shuffle(&mut order);
    }
    let mixed = b.dice.chance(30);
    let mut inputs = Vec::new();
    for lane in order {
        inputs.push(extract_lane(b, &sources[usize::from(mixed && b.dice.chance(50))], i32_value(lane)));
    }
    let results = twin::for_each_input(b, inputs, element, for_lane);
    if ty.is_vector() { Some(assemble(b, ty, results)) } else { fold(b, results) }
}

/// Joins the values with one operation, as a reduction written out does.
pub fn fold(b: &mut Builder, values: Vec<Value>) -> Option<Value> {
    let mut values = values.into_iter();
    let (first, second) = (values.next()?, values.next()?);
    let ty = b.type_of(&first);
    if ty.int_width() == Some(1) && b.dice.chance(50) {
        let both = b.dice.chance(50);
        return Some(
            [second]
                .into_iter()
                .chain(values)
                .fold(first, |all, next| super::integer::short_circuit(b, both, all, next)),
        );
    }
    let start = b.combine(first, second);
    let op = start.as_inst().map(|id| b.function.insts[id].op.clone());
    Some(values.fold(start, |all, next| match op {
        Some(Op::Binary(op)) => b.binary(op, all, next),
        _ => b.combine(all, next),
    }))
}

/// Puts values in a struct or an array, which may go through a select or a freeze, and takes one out.
pub fn aggregate(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    let wanted = b.dice.below(2);
    let is_array = b.dice.chance(35);
    let fields = [0, 1].map(|index| if is_array || index == wanted { ty.clone() } else { b.any_type() });
    let whole = if is_array { Type::array(2, ty.clone()) } else { Type::structure(fields.to_vec()) };
    let build = |b: &mut Builder, size| {
        let mut built = Value::from(Constant::poison(whole.clone()));
        for (index, size) in b.dice.split::<2>(size).into_iter().enumerate() {
            let member = b.operand(&fields[index], size, 20);
            built = b.offer(Inst::new(Op::InsertValue([index as u32].into()), whole.clone(), [built, member]));
        }
        built
    };
    let mut built = build(b, size);
    if b.dice.chance(45) {
        let (other, condition) = (build(b, 0), b.leaf(&Type::BOOL));
        built = b.offer(Inst::new(Op::Select, whole.clone(), [condition, built, other]));
    } else if b.tries(Feature::Freeze, 50) {
        built = b.offer(Inst::new(Op::Freeze, whole.clone(), [built]));
    }
    Some(b.offer(Inst::new(Op::ExtractValue([wanted].into()), ty.clone(), [built])))
}
