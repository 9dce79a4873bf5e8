//! Which calls mean the same once inlined.

use crate::editor::Editor;
use crate::effects::{DENORMAL_MODES, has_convergent_calls, value_attrs};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{Function, Inst, InstId, Module, Op, TailKind};

/// Attributes that change what a function's instructions mean, so caller and callee must agree on them.
const MODE_WORDS: [&str; 2] = ["strictfp", "null_pointer_is_valid"];
const MODE_STRINGS: [&str; 5] =
    ["target-features", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math", "unsafe-fp-math"];
/// Intrinsics whose meaning is tied to the frame that they run in.
const FRAME_INTRINSICS: [&str; 5] =
    ["llvm.returnaddress", "llvm.addressofreturnaddress", "llvm.frameaddress", "llvm.localescape", "llvm.stackrestore"];

/// A callee whose body can be copied into a given caller.
#[derive(Clone, Copy)]
pub struct Body {
    pub size: usize,
    has_tokens: bool,
    is_convergent: bool,
}

impl Body {
    pub fn of(module: &Module, caller: &Function, callee: &Function) -> Option<Self> {
        let same_modes = MODE_WORDS.iter().all(|word| caller.attrs.has(word) == callee.attrs.has(word))
            && MODE_STRINGS
                .iter()
                .chain(&DENORMAL_MODES)
                .all(|key| caller.attrs.string(key) == callee.attrs.string(key));
        let is_final = !callee.is_declaration() && !callee.properties.linkage.is_interposable();
        let is_ordinary = !(callee.variadic || callee.is_kernel() || callee.attrs.has("naked"))
            && callee.gc.is_none()
            && callee.prologue.is_none();
        let can_move = |(position, &block)| {
            callee.blocks[block].insts.iter().all(|&id| can_copy(module, &callee.insts[id], position == 0))
        };
        (same_modes && is_final && is_ordinary && callee.name != caller.name && crate::driver::has_plain_edges(callee))
            .then_some(())
            .filter(|()| callee.order.iter().enumerate().all(can_move))
            .map(|()| Self {
                size: super::size(callee),
                has_tokens: has_tokens(callee),
                is_convergent: has_convergent_calls(module, callee),
            })
    }

    pub fn fits(self, editor: &Editor, id: InstId, callee: &Function, caller_has_tokens: bool) -> bool {
        let inst = &editor[id];
        let Op::Call(call) = &inst.op else { return false };
        let is_special = |attrs: &lockstep_ir::Attrs| {
            attrs.has("swifterror") || attrs.type_of("inalloca").or(attrs.type_of("preallocated")).is_some()
        };
        // A function's convergent calls either all carry tokens or none does.
        let tokens_agree = match self.has_tokens {
            true => !call.bundles.is_empty(),
            false => !(self.is_convergent && caller_has_tokens),
        };
        call.signature.matches(&callee.signature())
            && call.calling_convention == callee.calling_convention
            && call.tail != Some(TailKind::MustTail)
            && call.bundles.iter().all(|(tag, _)| tag.as_str() == "convergencectrl")
            && tokens_agree
            && !editor.module.call_has(inst, "noinline")
            && !value_attrs(editor.module, inst).any(is_special)
    }
}

pub fn has_tokens(function: &Function) -> bool {
    function.instructions().any(|(_, inst)| inst.intrinsic().is_some_and(Intrinsic::is_convergence_control))
}

pub fn is_fixed_alloca(inst: &Inst) -> bool {
    matches!(inst.op, Op::Alloca { .. }) && inst.operands.iter().all(|count| count.as_const().is_some())
}

fn can_copy(module: &Module, inst: &Inst, in_entry: bool) -> bool {
    match &inst.op {
        // Any other alloca would not be freed on return.
        Op::Alloca { .. } => in_entry && is_fixed_alloca(inst),
        Op::Call(call) => {
            call.tail != Some(TailKind::MustTail)
                && !["noduplicate", "returns_twice"].iter().any(|word| module.call_has(inst, word))
                && !inst
                    .callee()
                    .is_some_and(|name| FRAME_INTRINSICS.iter().any(|frame| name.as_str().starts_with(frame)))
        }
        _ => true,
    }
}
