//! What an instruction may do besides giving its result.

use crate::intrinsics::Effect;
use crate::lane_ops::LaneCall;
use crate::{Access, Flags, Function, Inst, Module, Op, Ordering};

impl Module {
    /// The function that a direct call names.
    pub fn callee(&self, inst: &Inst) -> Option<&Function> {
        self.functions.get(inst.callee()?)
    }

    /// Whether a call, or the function that it names, has this keyword attribute.
    pub fn call_has(&self, inst: &Inst, word: &str) -> bool {
        inst.call().is_some_and(|call| call.attrs.has(word))
            || self.callee(inst).is_some_and(|callee| callee.attrs.has(word))
    }

    /// The lane operation or id that a call names, unless the module gives that name a body of its own.
    pub fn lane_call(&self, inst: &Inst) -> Option<LaneCall> {
        let row = LaneCall::from_name(inst.callee()?.as_str())?;
        (row.arity == inst.args().len() && self.callee(inst).is_none_or(Function::is_declaration)).then_some(row)
    }

    /// How an instruction may access memory. An ordered or volatile access counts as both reading and writing.
    pub fn memory_access(&self, inst: &Inst) -> Access {
        match &inst.op {
            Op::Load(access) | Op::Store(access)
                if inst.flags.contains(Flags::VOLATILE)
                    || access.atomic.as_ref().is_some_and(|atomic| atomic.ordering != Ordering::Unordered) =>
            {
                Access::all()
            }
            Op::Load(_) => Access::READ,
            Op::Store(_) => Access::WRITE,
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) | Op::VaArg | Op::Funclet(_) => Access::all(),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                // Other bundles may access memory whatever the callee promises.
                let plain = call.bundles.iter().all(|(tag, _)| tag.as_str() == "convergencectrl");
                let mut effects = call.attrs.memory_effects();
                if let Some(callee) = self.callee(inst).filter(|_| plain) {
                    effects = effects.intersection(callee.attrs.memory_effects());
                }
                match inst.intrinsic().filter(|_| plain).map(|intrinsic| intrinsic.effect()) {
                    Some(Effect::Speculatable | Effect::Pure) => Access::empty(),
                    Some(Effect::Reads) => effects.any() & Access::READ,
                    Some(Effect::Any) | None => effects.any(),
                }
            }
            _ => Access::empty(),
        }
    }

    /// Whether an instruction must stay although its result is unused: it may write memory, not return, or pass
    /// control elsewhere. Undefined behaviour is no side effect, since removing it is allowed.
    pub fn has_side_effects(&self, inst: &Inst) -> bool {
        if self.memory_access(inst).contains(Access::WRITE) {
            return true;
        }
        match inst.op {
            Op::Call(_) => match inst.intrinsic() {
                Some(intrinsic) => intrinsic.effect() == Effect::Any,
                None => !(self.call_has(inst, "nounwind") && self.call_has(inst, "willreturn")),
            },
            Op::LandingPad { .. } => true,
            _ => inst.is_terminator(),
        }
    }
}
