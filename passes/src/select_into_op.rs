//! Turns `select c, (op x, y), x` into `op x, (select c, y, identity)`.
//!
//! On the side where the select gave `x` untouched, `x` now passes through the operator. For floats that is sound only
//! if it changes nothing: `x` must not be a NaN, whose bits an operator may change; the identity of `fadd` must be -0;
//! denormals must not be flushed; and the operator may keep only the fast-math flags that the select has too.
//! Divisions of integers stay, since a poison condition would make them UB.

use crate::constants::{int, precision, splat};
use crate::editor::Editor;
use crate::effects::has_default_float_mode;
use crate::planted::Bug;
use lockstep_ir::{Attr, BinaryOp, CastOp, Constant, ConstantKind, Flags, Inst, InstId, Op, Type, Value};

pub fn run(editor: &mut Editor) {
    for id in editor.reachable_insts() {
        if editor[id].op == Op::Select && !matches!(editor[id].ty, Type::ScalableVector(..)) {
            fold(editor, id, 1).or_else(|| fold(editor, id, 2));
        }
    }
}

/// Tries the operator that is operand `arm` of the select.
fn fold(editor: &mut Editor, id: InstId, arm: usize) -> Option<()> {
    let select = &editor[id];
    let (_, operator) = editor.definition(&select.operands[arm]).filter(|&(op, _)| editor.use_count(op) == 1)?;
    let Op::Binary(op) = operator.op else { return None };
    let kept = &select.operands[3 - arm];
    let varying = match &operator.operands[..] {
        [left, _] if left == kept => 1,
        [_, right] if right == kept && is_commutative(op) => 0,
        _ => return None,
    };
    let is_float = select.ty.float_kind().is_some();
    let flags = if is_float {
        let no_nan = select.flags.contains(Flags::NNAN) || is_never_nan(editor, kept);
        (has_default_float_mode(editor.header()) && (no_nan || Bug::SelectIgnoresNans.is_planted()))
            .then(|| operator.flags & select.flags & (Flags::NNAN | Flags::NINF | Flags::NSZ))?
    } else if op == BinaryOp::Mul && select.ty.int_width() == Some(1) {
        // In one bit the identity is -1, whose square overflows.
        operator.flags - Flags::NSW
    } else {
        operator.flags
    };

    let mut choice = Inst::new(Op::Select, select.ty.clone(), select.operands.clone());
    choice.operands[arm] = operator.operands[varying].clone();
    choice.operands[3 - arm] = identity(op, &select.ty)?;
    let mut folded = Inst { flags, ..Inst::new(Op::Binary(op), select.ty.clone(), operator.operands.clone()) };
    folded.operands[varying] = editor.insert(id, choice).into();
    let folded = editor.insert(id, folded);
    editor.replace_and_prune(id, folded.into());
    editor.fire(if is_float { "float" } else { "integer" });
    Some(())
}

pub fn is_commutative(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul)
}

/// The right operand with which the operator gives its left one.
fn identity(op: BinaryOp, ty: &Type) -> Option<Value> {
    use BinaryOp::*;
    let float = |bits| splat(ty, Constant::new(ty.scalar().clone(), ConstantKind::Float(bits)));
    let format = || ty.float_kind().and_then(|kind| Some((kind.bits(), precision(kind)?)));
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr => Some(int(ty, 0)),
        Mul => Some(int(ty, 1)),
        And => Some(int(ty, -1)),
        FAdd => format().map(|(bits, _)| float(1 << (bits - 1))),
        FSub => format().map(|_| float(0)),
        FMul | FDiv => format().map(|(bits, precision)| float(((1 << (bits - precision - 1)) - 1) << (precision - 1))),
        UDiv | SDiv | URem | SRem | FRem => None,
    }
}

fn is_never_nan(editor: &Editor, value: &Value) -> bool {
    const BOTH_NAN_CLASSES: u16 = 0b11;
    match value {
        Value::Param(index) => (editor.header().params[*index as usize].attrs.iter())
            .any(|attr| matches!(attr, Attr::NoFpClass(classes) if classes & BOTH_NAN_CLASSES == BOTH_NAN_CLASSES)),
        Value::Inst(id) => {
            editor[*id].flags.contains(Flags::NNAN)
                || matches!(editor[*id].op, Op::Cast(CastOp::UiToFp | CastOp::SiToFp))
        }
        _ => false,
    }
}
