//! The instructions of exception handling.

use super::{Parsed, Reader};
use crate::{FuncletOp, Inst, Op, Type};

impl Reader<'_> {
    pub(super) fn landing_pad(&mut self, inst: &mut Inst) -> Parsed<()> {
        inst.ty = self.ty()?;
        inst.op = Op::LandingPad { cleanup: self.eat_word("cleanup") };
        while self.eat_word("catch") || self.eat_word("filter") {
            self.push_operand(inst)?;
        }
        Ok(())
    }

    pub(super) fn funclet(&mut self, mut op: FuncletOp, inst: &mut Inst) -> Parsed<()> {
        self.require_word(if op.is_pad() { "within" } else { "from" })?;
        inst.operands.push(self.value(&Type::Token)?);
        match &mut op {
            FuncletOp::CatchSwitch { to_caller } => {
                self.push_labels(inst)?;
                *to_caller = self.unwind_target(inst)?;
            }
            FuncletOp::CatchPad | FuncletOp::CleanupPad => {
                self.require(b'[')?;
                self.each_until(b']', |reader| reader.push_operand(inst).map(drop))?;
            }
            FuncletOp::CatchRet => self.require_word("to").and_then(|()| self.push_label(inst))?,
            FuncletOp::CleanupRet => _ = self.unwind_target(inst)?,
        }
        (inst.op, inst.ty) = (Op::Funclet(op), if op.is_pad() { Type::Token } else { Type::Void });
        Ok(())
    }

    /// Says whether the target is the caller.
    fn unwind_target(&mut self, inst: &mut Inst) -> Parsed<bool> {
        self.require_word("unwind")?;
        let to_caller = self.eat_word("to");
        if to_caller { self.require_word("caller") } else { self.push_label(inst) }.map(|()| to_caller)
    }
}
