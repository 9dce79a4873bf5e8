//! Variables, addresses, loads, stores and copies.

use super::binary::{Id, Instruction};
use super::emit::{Sign, index, width};
use super::function::Body;
use super::problem::{Lifted, ill_formed, unsupported};
use super::scope::member_type;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{self as ir, Attr, BinaryOp, CastOp, Constant, DataLayout, Flags, Inst, Type, Value};
use rspirv::spirv::{Decoration, MemoryAccess, Op};

/// One set of memory operands.
#[derive(Clone, Copy, Default)]
struct Access {
    align: Option<u64>,
    flags: Flags,
}

impl Access {
    /// Reads one set, if any is left.
    fn take(words: &mut &[u32]) -> Lifted<Option<Self>> {
        let Some(&mask) = words.split_off_first() else { return Ok(None) };
        let mask = MemoryAccess::from_bits_retain(mask);
        let other = mask - (MemoryAccess::VOLATILE | MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL);
        if !other.is_empty() {
            return Err(unsupported(format_args!("the operand {other:?}")));
        }
        let align =
            mask.contains(MemoryAccess::ALIGNED).then(|| alignment(words.split_off_first().copied().unwrap_or(0)));
        let flags = if mask.contains(MemoryAccess::VOLATILE) { Flags::VOLATILE } else { Flags::empty() };
        Ok(Some(Self { align: align.transpose()?, flags }))
    }

    fn of(mut words: &[u32]) -> Lifted<Self> {
        Ok(Self::take(&mut words)?.unwrap_or_default())
    }

    fn plain(self) -> ir::MemoryAccess {
        ir::MemoryAccess { align: self.align, atomic: None }
    }
}

pub(super) fn alignment(bytes: u32) -> Lifted<u64> {
    if bytes.is_power_of_two() { Ok(bytes.into()) } else { Err(ill_formed("an alignment is no power of two")) }
}

/// The `getelementptr` for any of the four access chains.
pub(super) fn access_chain(op: Op, pointee: Type, base: Value, mut steps: Vec<Value>, ty: Type) -> Lifted<Inst> {
    if matches!(op, Op::AccessChain | Op::InBoundsAccessChain) {
        steps.insert(0, index(0));
    }
    let mut reached = &pointee;
    for step in steps.iter_mut().skip(1) {
        let mut position = 0;
        if let Type::Struct(_) = reached {
            // LLVM takes only `i32` here.
            let field = step.as_const().and_then(Constant::as_u64).and_then(|field| u32::try_from(field).ok());
            position = field.ok_or_else(|| ill_formed("the index of a member is no constant"))?;
            *step = index(position);
        }
        reached = member_type(reached, position.into()).ok_or_else(|| ill_formed("an access chain leaves its type"))?;
    }
    let in_bounds = matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
    let flags = if in_bounds { Flags::INBOUNDS } else { Flags::empty() };
    Ok(Inst { flags, ..Inst::new(ir::Op::GetElementPtr(pointee), ty, [base].into_iter().chain(steps)) })
}

impl Body<'_, '_> {
    pub fn variable(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let align = self.scope.annotations.literal(inst.id, Decoration::Alignment).map(alignment).transpose()?;
        let slot = self.out.op(ir::Op::Alloca { allocated: self.scope.pointee(inst.ty)?.into(), align }, ty, []);
        if let Some(&initializer) = inst.operands.get(1) {
            let value = self.value(initializer)?;
            self.out.store(&value, &slot, align);
        }
        Ok(slot)
    }

    pub fn address(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let (base, pointee) = self.pointer(inst.word(0)?)?;
        let gep = access_chain(inst.op, pointee, base, self.values(inst.rest(1))?, ty.clone())?;
        let may_be_undefined = !gep.flags.is_empty();
        let address = self.out.push(gep);
        Ok(if may_be_undefined { self.out.open(address) } else { address })
    }

    pub fn load(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let (pointer, access) = (self.value(inst.word(0)?)?, Access::of(inst.rest(1))?);
        let loaded = self.out.op(ir::Op::Load(access.plain()), ty, [&pointer]);
        let loaded = self.out.flag(loaded, access.flags);
        Ok(self.out.open(loaded))
    }

    pub fn store(&mut self, inst: &Instruction) -> Lifted<()> {
        let (pointer, value) = (self.value(inst.word(0)?)?, self.value(inst.word(1)?)?);
        let access = Access::of(inst.rest(2))?;
        let store = self.out.store(&value, &pointer, access.align);
        self.out.flag(store, access.flags);
        Ok(())
    }

    /// The specification is silent on overlap, and producers use these instructions for `llvm.memmove` too.
    pub fn copy(&mut self, inst: &Instruction) -> Lifted<()> {
        let (target, source) = (self.value(inst.word(0)?)?, self.value(inst.word(1)?)?);
        let (size, mut operands) = match inst.op {
            Op::CopyMemorySized => (self.value(inst.word(2)?)?, inst.rest(3)),
            _ => (Constant::int(self.out.pointer_bits, self.pointee_size(inst.word(0)?)?).into(), inst.rest(2)),
        };
        let written = Access::take(&mut operands)?.unwrap_or_default();
        let read = Access::take(&mut operands)?.unwrap_or(written);
        let volatile = Constant::bool(!(written.flags | read.flags).is_empty()).into();
        self.out.assume_exact(inst.name());
        let copy = self.out.intrinsic(Intrinsic::MemMove, &Type::Void, [&target, &source, &size, &volatile])?;
        if let Some(ir::Op::Call(call)) = copy.as_inst().map(|id| &mut self.out.function.insts[id].op) {
            for (attrs, access) in call.arg_attrs.iter_mut().zip([written, read]) {
                *attrs = access.align.map(Attr::Align).into_iter().collect();
            }
        }
        Ok(())
    }

    pub fn pointer_difference(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let address = Type::Int(self.out.pointer_bits);
        let (to, from) = (self.value(inst.word(0)?)?, self.value(inst.word(1)?)?);
        let [to, from] = [to, from].map(|pointer| self.out.cast(CastOp::PtrToInt, &pointer, &address));
        let bytes = self.out.binary(BinaryOp::Sub, &to, &from);
        let stride = Constant::int(self.out.pointer_bits, self.pointee_size(inst.word(0)?)?);
        let elements = self.out.binary(BinaryOp::SDiv, &bytes, &stride.into());
        self.out.resize(&elements, Sign::Signed, width(ty)?)
    }

    pub fn lifetime(&mut self, inst: &Instruction) -> Lifted<()> {
        let pointer = self.value(inst.word(0)?)?;
        let whole = match pointer.as_inst().map(|id| &self.out.function.insts[id].op) {
            Some(ir::Op::Alloca { allocated, .. }) => {
                inst.word(1)? == 0 || self.size(allocated)? <= inst.word(1)?.into()
            }
            _ => false,
        };
        if !whole {
            return Err(unsupported(format_args!("{} of other than a whole variable", inst.name())));
        }
        let marker = if inst.op == Op::LifetimeStart { Intrinsic::LifetimeStart } else { Intrinsic::LifetimeEnd };
        self.out.intrinsic(marker, &Type::Void, [&pointer]).map(drop)
    }

    fn pointee_size(&mut self, pointer: Id) -> Lifted<u64> {
        let (_, pointee) = self.pointer(pointer)?;
        self.size(&pointee)
    }

    pub fn size(&self, ty: &Type) -> Lifted<u64> {
        let size = DataLayout::of(self.out.module).ok().and_then(|layout| layout.alloc_size(self.out.module, ty));
        size.ok_or_else(|| ill_formed("a type in memory has no size"))
    }
}
