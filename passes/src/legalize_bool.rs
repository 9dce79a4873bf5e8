//! Removes the operations on `i1` that SPIR-V lacks, where a boolean is no integer.
//!
//! What stays is `and`, `or`, `xor`, equality, `select`, moving lanes about, and the extensions and truncations that a
//! back end turns into selects and comparisons. A vector is split into lanes. Arithmetic, ordered comparisons, minima
//! and maxima are done in `i32`; the rarer intrinsics, whose meaning depends on the width, become logic.

use crate::editor::{Builder, Editor};
use crate::planted::Bug;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, Constant, Inst, InstId, IntPredicate, Op, Type, Value};

const WIDE: Type = Type::Int(32);

pub fn run(editor: &mut Editor) {
    for id in editor.blocks().into_iter().flat_map(|block| editor.insts(block)).collect::<Vec<_>>() {
        let Some(form) = classify(editor, &editor[id]) else { continue };
        if form == Form::Switch {
            widen_switch(editor, id);
        } else {
            let inst = editor[id].clone();
            let legal = legalize(&mut editor.before(id), &inst, form);
            // Only unreachable code can define a value by itself.
            editor.replace(id, if legal == id.into() { Constant::poison(inst.ty).into() } else { legal });
        }
        editor.fire(match form {
            Form::Widened(_) | Form::ToInt | Form::Switch => "widen",
            Form::Logic(_) | Form::Overflow(_) => "logic",
            Form::Reduction(_) => "reduction",
            Form::Bitcast => "bitcast",
        });
    }
}

/// How an illegal operation is rewritten.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The same operation on operands extended in this way.
    Widened(CastOp),
    /// A conversion from a float, which goes by way of `i32`.
    ToInt,
    Switch,
    Logic(Intrinsic),
    Overflow(Intrinsic),
    Reduction(BinaryOp),
    Bitcast,
}

/// None for an operation that is legal.
pub fn classify(editor: &Editor, inst: &Inst) -> Option<Form> {
    use {BinaryOp::*, Intrinsic::*};
    let from = editor.type_of(inst.operands.first()?);
    let is_bool = |ty: &Type| ty.int_width() == Some(1) && !matches!(ty, Type::ScalableVector(..));
    let zero = Form::Widened(CastOp::ZExt);
    let sign = if Bug::SignedBoolIsZeroExtended.is_planted() { zero } else { Form::Widened(CastOp::SExt) };
    Some(match inst.op {
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) if is_bool(&inst.ty) => Form::ToInt,
        Op::Cast(CastOp::BitCast) if from != inst.ty && (is_bool(&from) || is_bool(&inst.ty)) => Form::Bitcast,
        _ if !is_bool(&from) => return None,
        Op::Binary(Add | Sub | Mul | UDiv | URem | Shl | LShr | AShr) | Op::Cast(CastOp::UiToFp) => zero,
        Op::Binary(SDiv | SRem) | Op::Cast(CastOp::SiToFp) => sign,
        Op::ICmp(IntPredicate::Ugt | IntPredicate::Uge | IntPredicate::Ult | IntPredicate::Ule) => zero,
        Op::ICmp(IntPredicate::Sgt | IntPredicate::Sge | IntPredicate::Slt | IntPredicate::Sle) => sign,
        Op::Switch => Form::Switch,
        Op::Call(_) => match inst.intrinsic()? {
            UMin | UMax | UCmp => zero,
            SMin | SMax | SCmp => sign,
            logic @ (Abs | BitReverse | CtPop | Ctlz | Cttz | Fshl | Fshr | ClMul) => Form::Logic(logic),
            logic @ (SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat) => Form::Logic(logic),
            checked @ (SAddWithOverflow | UAddWithOverflow | SSubWithOverflow) => Form::Overflow(checked),
            checked @ (USubWithOverflow | SMulWithOverflow | UMulWithOverflow) => Form::Overflow(checked),
            ReduceAdd | ReduceXor => Form::Reduction(Xor),
            ReduceMul | ReduceUMin | ReduceSMax => Form::Reduction(And),
            ReduceUMax | ReduceSMin => Form::Reduction(Or),
            _ => return None,
        },
        _ => return None,
    })
}

fn legalize(build: &mut Builder, inst: &Inst, form: Form) -> Value {
    let operands = if inst.call().is_some() { inst.args() } else { &inst.operands };
    match form {
        Form::Logic(intrinsic) => logic(build, intrinsic, operands),
        Form::Overflow(intrinsic) => overflow(build, intrinsic, inst),
        Form::Reduction(op) => {
            let lanes = lanes_of(build, &operands[0]);
            lanes.into_iter().reduce(|so_far, lane| build.binary(op, so_far, lane)).expect("a vector has a lane")
        }
        Form::Bitcast => bitcast(build, operands[0].clone(), &inst.ty),
        _ if inst.ty.is_vector() => {
            build.editor.fire("scalarize");
            build.vector(&inst.ty, |build, lane| {
                let scalars = operands.iter().map(|vector| build.extract_lane(vector.clone(), lane)).collect();
                widen(build, inst, form, scalars)
            })
        }
        _ => widen(build, inst, form, operands.to_vec()),
    }
}

/// One lane of the operation, without its flags.
fn widen(build: &mut Builder, inst: &Inst, form: Form, mut operands: Vec<Value>) -> Value {
    if let Form::Widened(extension) = form {
        operands = operands.into_iter().map(|operand| build.cast(extension, operand, WIDE)).collect();
    }
    let result = inst.ty.scalar().clone();
    let wide = if result == Type::BOOL && !matches!(inst.op, Op::ICmp(_)) { WIDE } else { result.clone() };
    let value = match inst.intrinsic() {
        Some(intrinsic) => build.intrinsic(intrinsic, wide, operands),
        None => build.add(Inst::new(inst.op.clone(), wide, operands)),
    };
    build.cast(CastOp::Trunc, value, result)
}

fn logic(build: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Value {
    let first = args[0].clone();
    match intrinsic {
        Intrinsic::Ctlz | Intrinsic::Cttz => build.not(first),
        Intrinsic::Fshr => args[1].clone(),
        Intrinsic::ClMul => build.binary(BinaryOp::And, first, args[1].clone()),
        Intrinsic::SAddSat | Intrinsic::UAddSat => build.binary(BinaryOp::Or, first, args[1].clone()),
        Intrinsic::SSubSat | Intrinsic::USubSat => {
            let keeps = build.not(args[1].clone());
            build.binary(BinaryOp::And, first, keeps)
        }
        _ => first,
    }
}

fn overflow(build: &mut Builder, intrinsic: Intrinsic, inst: &Inst) -> Value {
    use Intrinsic::*;
    let [left, right] = [0, 1].map(|index| build.freeze(inst.operands[index].clone()));
    let op = if matches!(intrinsic, SMulWithOverflow | UMulWithOverflow) { BinaryOp::And } else { BinaryOp::Xor };
    let result = build.binary(op, left.clone(), right.clone());
    let overflows = match intrinsic {
        UMulWithOverflow => Constant::zero(build.editor.type_of(&left)).into(),
        SSubWithOverflow | USubWithOverflow => build.binary(BinaryOp::And, result.clone(), right),
        _ => build.binary(BinaryOp::And, left, right),
    };
    build.structure(&inst.ty, [result, overflows])
}

fn lanes_of(build: &mut Builder, value: &Value) -> Vec<Value> {
    match build.editor.type_of(value).lanes() {
        Some(count) => (0..count).map(|lane| build.extract_lane(value.clone(), lane)).collect(),
        None => vec![value.clone()],
    }
}

/// Packs booleans into an integer, or unpacks them, a bit at a time.
fn bitcast(build: &mut Builder, value: Value, to: &Type) -> Value {
    let from = build.editor.type_of(&value);
    let packs = from.int_width() == Some(1);
    let count = if packs { &from } else { to }.lanes().unwrap_or(1);
    let big_endian = build.editor.layout.big_endian;
    let position = |lane| if big_endian { count - 1 - lane } else { lane };
    if count == 1 {
        let bit = lanes_of(build, &value).remove(0);
        return if to.is_vector() { build.vector(to, |_, _| bit.clone()) } else { bit };
    }
    // By way of one integer, a poison lane would spoil the others, and an `undef` would be read many times.
    let value = if packs && !to.is_vector() { value } else { build.freeze(value) };
    if packs {
        let mut packed = Constant::int(count, 0).into();
        for (lane, bit) in (0..).zip(lanes_of(build, &value)) {
            let wide = build.cast(CastOp::ZExt, bit, Type::Int(count));
            let placed = build.binary_with(BinaryOp::Shl, wide, position(lane));
            packed = build.binary(BinaryOp::Or, packed, placed);
        }
        return build.cast(CastOp::BitCast, packed, to.clone());
    }
    let packed = build.cast(CastOp::BitCast, value, Type::Int(count));
    build.vector(to, |build, lane| {
        let shifted = build.binary_with(BinaryOp::LShr, packed.clone(), position(lane));
        build.cast(CastOp::Trunc, shifted, Type::BOOL)
    })
}

fn widen_switch(editor: &mut Editor, id: InstId) {
    let condition = editor[id].operands[0].clone();
    let wide = editor.before(id).cast(CastOp::ZExt, condition, WIDE);
    editor.update(id, |switch| {
        for case in &mut switch.operands[1..] {
            *case = Constant::int(32, case.as_const().and_then(Constant::as_u64).unwrap_or_default()).into();
        }
        switch.operands[0] = wide;
    });
}
