//! The meaning of the SIMD intrinsics, as plain operations on masks.

use crate::constants::{int, is_all_ones};
use crate::editor::{Builder, Editor, Use};
use lockstep_ir::analysis::simdcf::simd_op;
use lockstep_ir::lane_ops::SimdOp;
use lockstep_ir::{BinaryOp, CastOp, Constant, InstId, IntPredicate, Type, Value};

/// Leaves no SIMD intrinsic in the function.
pub fn function(editor: &mut Editor) {
    let module = editor.module;
    if editor.function().instructions().any(|(_, inst)| simd_op(module, inst).is_some()) {
        editor.remove_unreachable();
    }
    for id in editor.reachable_insts() {
        let Some(op) = simd_op(module, &editor[id]) else { continue };
        let (ty, args) = (editor[id].ty.clone(), editor[id].args().to_vec());
        let value = match op {
            SimdOp::Goto | SimdOp::Join => {
                let fields = fields(editor, id, op);
                editor.before(id).structure(&ty, fields)
            }
            SimdOp::GetEm => args[0].clone(),
            SimdOp::SaveMask => editor.before(id).cast(CastOp::BitCast, args[0].clone(), ty),
            SimdOp::Unmask | SimdOp::Remask => editor.before(id).cast(CastOp::BitCast, args[1].clone(), ty),
        };
        editor.replace(id, value);
        editor.fire("lower");
    }
}

fn fields(editor: &mut Editor, call: InstId, op: SimdOp) -> Vec<Value> {
    let count = channels(editor, call);
    let mut fields = Vec::new();
    if op == SimdOp::Goto {
        fields.push(mask_after_goto(editor, call));
        let [em, rm, condition] = [0, 1, 2].map(|index| editor[call].operands[index].clone());
        let mut build = editor.before(call);
        let (low, fails) = (low_channels(&mut build, em, count), build.not(condition));
        let leaving = build.binary(BinaryOp::And, low, fails);
        fields.push(build.binary(BinaryOp::Or, rm, leaving));
    } else {
        let [em, rm] = [0, 1].map(|index| editor[call].operands[index].clone());
        let mut build = editor.before(call);
        let resumed = padded(&mut build, rm, &em, false);
        fields.push(build.binary(BinaryOp::Or, em, resumed));
    }
    fields.push(is_all_off(&mut editor.before(call), fields[0].clone(), count));
    fields
}

/// How many channels a goto or join acts on.
pub fn channels(editor: &Editor, call: InstId) -> u32 {
    editor.type_of(&editor[call].operands[1]).lanes().expect("a resume mask is a vector")
}

/// Fixes any choice in a goto's condition, which then is no poison either.
pub fn freeze_condition(editor: &mut Editor, goto: InstId) -> Value {
    let at = Use { user: goto, index: 2 };
    let condition = editor.operand(at).clone();
    let frozen = editor.before(goto).freeze(condition);
    editor.set_operand(at, frozen.clone());
    frozen
}

/// Computes, before a goto, the mask that it will give.
pub fn mask_after_goto(editor: &mut Editor, goto: InstId) -> Value {
    let (em, condition) = (editor[goto].operands[0].clone(), freeze_condition(editor, goto));
    let mut build = editor.before(goto);
    let stays = padded(&mut build, condition, &em, true);
    if is_all_ones(&em) { stays } else { build.binary(BinaryOp::And, em, stays) }
}

/// The scalar result that goes with a mask.
pub fn is_all_off(build: &mut Builder, mask: Value, count: u32) -> Value {
    let low = low_channels(build, mask, count);
    let bits = build.cast(CastOp::BitCast, low, Type::Int(count));
    build.compare_with(IntPredicate::Eq, bits, 0)
}

fn low_channels(build: &mut Builder, mask: Value, count: u32) -> Value {
    let ty = build.editor.type_of(&mask);
    if ty.lanes() == Some(count) {
        mask
    } else {
        build.shuffle(mask, Constant::poison(ty).into(), (0..count).map(Some))
    }
}

/// A narrow mask widened to the size of `model`, with the new channels on or off.
fn padded(build: &mut Builder, narrow: Value, model: &Value, on: bool) -> Value {
    let ty = build.editor.type_of(&narrow);
    match ty.lanes().zip(build.editor.type_of(model).lanes()) {
        Some((count, wanted)) if count < wanted => {
            build.shuffle(narrow, int(&ty, u8::from(on)), (0..wanted).map(|channel| Some(channel.min(count))))
        }
        _ => narrow,
    }
}
