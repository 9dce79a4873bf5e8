//! Atomic instructions and memory barriers.

use super::binary::{Id, Instruction};
use super::emit::int;
use super::function::Body;
use super::problem::{Lifted, unsupported, unsupported_kind};
use lockstep_ir::{self as ir, Atomicity, Flags, MemoryAccess, Ordering, RmwOp, Text, Type, Value};
use rspirv::spirv::{MemorySemantics, Op, Scope};

impl Body<'_, '_> {
    /// An instruction whose name starts with `OpAtomic`.
    pub fn atomic(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let (pointer, pointee) = self.pointer(inst.word(0)?)?;
        let (atomicity, flags) = self.atomicity(inst.word(1)?, inst.word(2)?)?;
        let access = MemoryAccess { align: Some(self.size(&pointee)?), atomic: Some(Box::new(atomicity)) };
        let result = match inst.op {
            Op::AtomicLoad => self.out.op(ir::Op::Load(access), ty, [&pointer]),
            Op::AtomicStore => {
                let value = self.value(inst.word(3)?)?;
                self.out.op(ir::Op::Store(access), ty, [&value, &pointer])
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let (on_failure, _) = self.atomicity(inst.word(1)?, inst.word(3)?)?;
                let (new, expected) = (self.value(inst.word(4)?)?, self.value(inst.word(5)?)?);
                let pair = Type::structure(vec![ty.clone(), Type::BOOL]);
                let both =
                    self.out.op(ir::Op::CmpXchg(access, on_failure.ordering), &pair, [&pointer, &expected, &new]);
                let both = self.out.flag(both, flags);
                return self.out.member(&both, 0).map(|old| self.out.open(old));
            }
            _ => {
                let update = update(inst.op).ok_or_else(|| unsupported(inst.name()))?;
                let operand = match inst.op {
                    Op::AtomicIIncrement | Op::AtomicIDecrement => int(ty, 1)?,
                    _ => self.value(inst.word(3)?)?,
                };
                self.out.op(ir::Op::AtomicRmw(update, access), ty, [&pointer, &operand])
            }
        };
        let result = self.out.flag(result, flags);
        Ok(self.out.open(result))
    }

    pub fn memory_barrier(&mut self, inst: &Instruction) -> Lifted<()> {
        let (atomicity, _) = self.atomicity(inst.word(0)?, inst.word(1)?)?;
        if atomicity.ordering != Ordering::Monotonic {
            self.out.op(ir::Op::Fence(atomicity), &Type::Void, []);
        }
        Ok(())
    }

    fn atomicity(&self, scope: Id, semantics: Id) -> Lifted<(Atomicity, Flags)> {
        let (scope, semantics) = (self.scope.integer(scope)? as u32, self.scope.integer(semantics)? as u32);
        let scope = match Scope::from_u32(scope) {
            Some(Scope::CrossDevice) => None,
            Some(Scope::Device) => Some("device"),
            Some(Scope::Workgroup) => Some("workgroup"),
            Some(Scope::Subgroup) => Some("subgroup"),
            Some(Scope::Invocation) => Some("singlethread"),
            other => return Err(unsupported_kind("scope", other, scope)),
        };
        let semantics = MemorySemantics::from_bits_retain(semantics);
        let orderings = [
            (MemorySemantics::SEQUENTIALLY_CONSISTENT, Ordering::SeqCst),
            (MemorySemantics::ACQUIRE_RELEASE, Ordering::AcqRel),
            (MemorySemantics::ACQUIRE, Ordering::Acquire),
            (MemorySemantics::RELEASE, Ordering::Release),
        ];
        let ordering =
            orderings.iter().find(|(bit, _)| semantics.contains(*bit)).map_or(Ordering::Monotonic, |row| row.1);
        let flags = if semantics.contains(MemorySemantics::VOLATILE) { Flags::VOLATILE } else { Flags::empty() };
        Ok((Atomicity { ordering, scope: scope.map(Text::new) }, flags))
    }
}

fn update(op: Op) -> Option<RmwOp> {
    Some(match op {
        Op::AtomicExchange => RmwOp::Xchg,
        Op::AtomicIAdd | Op::AtomicIIncrement => RmwOp::Add,
        Op::AtomicISub | Op::AtomicIDecrement => RmwOp::Sub,
        Op::AtomicSMin => RmwOp::Min,
        Op::AtomicUMin => RmwOp::Umin,
        Op::AtomicSMax => RmwOp::Max,
        Op::AtomicUMax => RmwOp::Umax,
        Op::AtomicAnd => RmwOp::And,
        Op::AtomicOr => RmwOp::Or,
        Op::AtomicXor => RmwOp::Xor,
        Op::AtomicFAddEXT => RmwOp::Fadd,
        Op::AtomicFMinEXT => RmwOp::Fmin,
        Op::AtomicFMaxEXT => RmwOp::Fmax,
        _ => return None,
    })
}
