//! What passes must know before they drop or move an instruction.

use crate::constants::int_lanes;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::lane_ops::LaneOp;
use lockstep_ir::{Access, Attr, Attrs, BinaryOp, Flags, Function, Inst, Module, Op, Value};

/// How an instruction may access memory, with lane operations other than barriers as pure.
pub fn memory_access(module: &Module, inst: &Inst) -> Access {
    match module.lane_call(inst).map(|row| row.op) {
        Some(LaneOp::Barrier { .. } | LaneOp::Simd(_)) => Access::all(),
        Some(_) => Access::empty(),
        None => module.memory_access(inst),
    }
}

/// Whether an instruction can go once its result is unused.
pub fn is_removable(module: &Module, inst: &Inst) -> bool {
    match module.lane_call(inst) {
        Some(_) => memory_access(module, inst).is_empty(),
        None => !module.has_side_effects(inst),
    }
}

/// Whether a lane may never get past the instruction.
pub fn may_stop(module: &Module, inst: &Inst) -> bool {
    match inst.intrinsic() {
        Some(Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::UbsanTrap) => true,
        None if inst.call().is_some() && module.lane_call(inst).is_none() => {
            !(module.call_has(inst, "willreturn") && module.call_has(inst, "nounwind"))
        }
        _ => inst.flags.contains(Flags::VOLATILE),
    }
}

/// Whether the result may depend on which lanes execute the instruction together.
pub fn is_convergent(module: &Module, inst: &Inst) -> bool {
    match (module.lane_call(inst), inst.intrinsic()) {
        (Some(row), _) => row.op.is_convergent(),
        (_, Some(intrinsic)) if intrinsic.is_convergence_control() => true,
        // LLVM gives a target's intrinsic its attributes whatever the declaration says.
        (_, None) if inst.callee().is_some_and(|name| name.as_str().starts_with("llvm.")) => true,
        _ => module.call_has(inst, "convergent"),
    }
}

pub fn has_convergent_calls(module: &Module, function: &Function) -> bool {
    function.instructions().any(|(_, inst)| is_convergent(module, inst))
}

/// Whether the instruction is a convergence token that must stay the first convergent operation of its very block.
pub fn must_lead_block(inst: &Inst) -> bool {
    matches!(inst.intrinsic(), Some(Intrinsic::ConvergenceEntry | Intrinsic::ConvergenceLoop))
}

pub fn is_debug_call(inst: &Inst) -> bool {
    inst.intrinsic().is_some_and(Intrinsic::is_debug_info)
}

/// Whether an instruction has no effect and no UB on any operands. Convergence is a separate question.
pub fn is_speculatable(module: &Module, inst: &Inst) -> bool {
    match &inst.op {
        Op::Binary(op) => is_total(*op, &inst.operands[1]),
        Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze | Op::GetElementPtr(_) => true,
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::ExtractValue(_) | Op::InsertValue(_) => true,
        Op::Call(call) => {
            let total = match (module.lane_call(inst), inst.intrinsic()) {
                // A member mask must hold the lane, and OpenCL's functions have rules about who calls them.
                (Some(row), _) => row.member_mask.is_none() && (row.name.contains('.') || !row.op.is_convergent()),
                (_, Some(intrinsic)) => intrinsic.is_speculatable(),
                _ => module.call_has(inst, "speculatable"),
            };
            let demanding = |attr: &Attr| match attr {
                Attr::Word(word) => word == "noundef",
                _ => matches!(attr, Attr::Dereferenceable(_) | Attr::DereferenceableOrNull(_)),
            };
            total
                && call.bundles.is_empty()
                && is_removable(module, inst)
                && memory_access(module, inst).is_empty()
                && !value_attrs(module, inst).flat_map(Attrs::iter).any(demanding)
        }
        _ => false,
    }
}

/// Whether an operator with this right operand is defined for every left operand.
pub fn is_total(op: BinaryOp, right: &Value) -> bool {
    let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    if !signed && !matches!(op, BinaryOp::UDiv | BinaryOp::URem) {
        return true;
    }
    let width = right.as_const().and_then(|constant| constant.ty().int_width());
    width.zip(int_lanes(right)).is_some_and(|(width, lanes)| {
        lanes.iter().all(|lane| lane.count_ones() != 0 && !(signed && lane.count_ones() == u64::from(width)))
    })
}

/// The attributes on a call's arguments and result, at the call and on the callee.
pub fn value_attrs<'a>(module: &'a Module, inst: &'a Inst) -> impl Iterator<Item = &'a Attrs> {
    let at_call = inst.call().into_iter().flat_map(|call| call.arg_attrs.iter().chain([&call.result_attrs]));
    let on_callee = (module.callee(inst).into_iter())
        .flat_map(|callee| callee.params.iter().map(|param| &param.attrs).chain([&callee.result_attrs]));
    at_call.chain(on_callee)
}

/// The attributes that say how a function treats denormals.
pub const DENORMAL_MODES: [&str; 2] = ["denormal-fp-math", "denormal-fp-math-f32"];

/// Whether float operations round to nearest and keep denormals, so that an exact one changes no number.
pub fn has_default_float_mode(function: &Function) -> bool {
    let is_ieee = |mode: &str| mode.split(',').all(|part| matches!(part, "" | "ieee"));
    !function.attrs.has("strictfp") && DENORMAL_MODES.iter().all(|key| function.attrs.string(key).is_none_or(is_ieee))
}
