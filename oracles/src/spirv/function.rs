//! The body of a function: its values, its control flow, and which module lifts each instruction.

use super::binary::{Definition, Id, Instruction};
use super::conversion::{Manner, is_conversion};
use super::emit::{Emitter, Reading, exactly};
use super::opencl::trailing_literals;
use super::problem::{Lifted, ill_formed, unsupported, unsupported_kind};
use super::scope::{Entry, Scope, number};
use lockstep_ir::analysis::Cfg;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{self as ir, BlockId, Constant, Flags, Inst, InstId, Type, Value};
use rspirv::spirv::{BuiltIn, Decoration, FPFastMathMode, Op, OpenclStd100Op};
use rustc_hash::FxHashMap;

const DECORATIONS: &[Decoration] = &[
    Decoration::NoSignedWrap,
    Decoration::NoUnsignedWrap,
    Decoration::FPFastMathMode,
    Decoration::FPRoundingMode,
    Decoration::SaturatedConversion,
    Decoration::Alignment,
];

pub(super) struct Body<'a, 'm> {
    pub scope: &'a Scope<'a>,
    pub out: Emitter<'m>,
    locals: FxHashMap<Id, Local>,
    labels: FxHashMap<Id, BlockId>,
    /// Their operands may be defined later, so they are filled in last.
    phis: Vec<(&'a Instruction, InstId, BlockId)>,
}

#[derive(Clone)]
enum Local {
    /// With the id of its type.
    Value(Value, Id),
    /// The address of a built-in variable, with the variable's pointer type, or of one of its components.
    BuiltIn(BuiltIn, Id, Option<u32>),
}

impl<'a, 'm> Body<'a, 'm> {
    pub fn lift(scope: &'a Scope<'a>, definition: &'a Definition, out: Emitter<'m>) -> Lifted<Emitter<'m>> {
        let params = (0..).zip(&definition.params);
        let locals =
            params.map(|(position, param)| (param.id, Local::Value(Value::Param(position), param.ty))).collect();
        let mut this = Self { scope, out, locals, labels: FxHashMap::default(), phis: Vec::new() };
        for label in definition.body.iter().filter(|inst| inst.op == Op::Label) {
            let block = if this.labels.is_empty() { this.out.block } else { this.out.function.add_block(None) };
            this.labels.insert(label.id, block);
        }
        for inst in &definition.body {
            this.out.line = inst.number;
            this.instruction(inst).map_err(|problem| problem.at(inst.number))?;
        }
        let cfg = Cfg::new(&this.out.function);
        for (inst, phi, block) in std::mem::take(&mut this.phis) {
            this.fill_phi(inst, phi, cfg.predecessors(block)).map_err(|problem| problem.at(inst.number))?;
        }
        Ok(this.out)
    }

    pub fn value(&mut self, id: Id) -> Lifted<Value> {
        let (value, _) = self.typed(id)?;
        // Each use of `OpUndef` may see other bits.
        Ok(if self.is_undefined(id, &value) { self.out.open(value) } else { value })
    }

    pub fn values(&mut self, ids: &[Id]) -> Lifted<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// A pointer and the type that it points to.
    pub fn pointer(&mut self, id: Id) -> Lifted<(Value, Type)> {
        Ok((self.value(id)?, self.scope.pointee(self.typed(id)?.1)?))
    }

    fn typed(&self, id: Id) -> Lifted<(Value, Id)> {
        match self.locals.get(&id) {
            Some(Local::Value(value, ty)) => Ok((value.clone(), *ty)),
            Some(Local::BuiltIn(kind, ..)) => Err(unsupported(format_args!("the address of the built-in {kind:?}"))),
            None => self.scope.constant(id).map(|(constant, ty)| (constant.into(), ty)),
        }
    }

    fn is_undefined(&self, id: Id, value: &Value) -> bool {
        self.scope.is_partly_undefined(id)
            || value.as_const().is_some_and(|known| *known.kind() == self.scope.undefined)
    }

    fn label(&self, id: Id) -> Lifted<BlockId> {
        self.labels.get(&id).copied().ok_or_else(|| ill_formed(format_args!("%{id} is no block of this function")))
    }

    fn instruction(&mut self, inst: &'a Instruction) -> Lifted<()> {
        if inst.op == Op::Label {
            self.out.block = self.label(inst.id)?;
            return Ok(());
        }
        if inst.id == 0 {
            return self.statement(inst);
        }
        if self.is_without_meaning(inst) || self.follow_built_in(inst)? {
            return Ok(());
        }
        if self.scope.annotations.has(inst.id, Decoration::LinkageAttributes) {
            return Err(unsupported("a global variable in the Function storage class"));
        }
        self.scope.annotations.expect_only(inst.id, DECORATIONS)?;
        let ty = if inst.ty == 0 { return Err(unsupported(inst.name())) } else { self.scope.ty(inst.ty)? };
        let first_new = self.out.function.insts.next_key();
        let mut result = self.expression(inst, &ty)?;
        if self.out.type_of(&result) != ty {
            return Err(ill_formed(format_args!("the result of {} has the wrong type", inst.name())));
        }
        if let Some(id) = result.as_inst().filter(|&id| id >= first_new && ty != Type::Void) {
            self.out.function.insts[id].name = self.scope.annotations.debug_names.get(&inst.id).cloned();
            result = self.apply_promises(inst, id);
        }
        if ty != Type::Void {
            self.locals.insert(inst.id, Local::Value(result, inst.ty));
        }
        Ok(())
    }

    /// Debug information and the like.
    fn is_without_meaning(&self, inst: &Instruction) -> bool {
        let set = inst.operands.first().filter(|_| inst.op == Op::ExtInst).map(|&set| self.scope.entry(set));
        matches!(set, Some(Ok(Entry::Import(name))) if name.starts_with("NonSemantic.") || name.contains("DebugInfo"))
    }

    /// Handles an instruction that reads a built-in variable or takes an address inside one.
    fn follow_built_in(&mut self, inst: &Instruction) -> Lifted<bool> {
        use Op::*;
        let steps = match inst.op {
            Load | Bitcast | CopyObject | PtrCastToGeneric => &[],
            AccessChain | InBoundsAccessChain => inst.rest(1),
            PtrAccessChain | InBoundsPtrAccessChain if self.scope.integer(inst.word(1)?) == Ok(0) => inst.rest(2),
            _ => return Ok(false),
        };
        let (kind, pointer_type, component) = match (self.locals.get(&inst.word(0)?), self.scope.entry(inst.word(0)?)) {
            (Some(&Local::BuiltIn(kind, ty, component)), _) => (kind, ty, component),
            (_, Ok(&Entry::BuiltIn(kind, ty))) => (kind, ty, None),
            _ => return Ok(false),
        };
        let local = match (steps, component) {
            _ if inst.op == Load => {
                let (whole, ty) = (self.scope.pointee(pointer_type)?, self.scope.ty(inst.ty)?);
                let component = component.or((whole != ty).then_some(0));
                let contents = self.out.built_in(kind, &whole)?;
                let read = self.out.extract(contents, component.as_slice())?;
                if self.out.type_of(&read) != ty {
                    return Err(unsupported(format_args!("reading the built-in {kind:?} as another type")));
                }
                Local::Value(read, inst.ty)
            }
            ([], _) => Local::BuiltIn(kind, pointer_type, component),
            (&[step], None) => Local::BuiltIn(kind, pointer_type, Some(self.scope.integer(step)? as u32)),
            _ => return Ok(false),
        };
        self.locals.insert(inst.id, local);
        Ok(true)
    }

    /// An instruction with a result.
    fn expression(&mut self, inst: &'a Instruction, ty: &Type) -> Lifted<Value> {
        match inst.op {
            Op::Undef => Ok(Constant::new(ty.clone(), self.scope.undefined.clone()).into()),
            Op::Phi => {
                let phi = self.out.function.append(self.out.block, Inst::phi(ty.clone(), []));
                self.phis.push((inst, phi, self.out.block));
                Ok(phi.into())
            }
            Op::FunctionCall => self.call(inst),
            Op::ExtInst => self.extended(inst, ty),
            Op::Variable => self.variable(inst, ty),
            Op::Load => self.load(inst, ty),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.address(inst, ty)
            }
            Op::PtrDiff => self.pointer_difference(inst, ty),
            Op::CompositeConstruct => self.values(inst.rest(0)).and_then(|parts| self.out.construct(ty, &parts)),
            Op::CompositeExtract => self.value(inst.word(0)?).and_then(|whole| self.out.extract(whole, inst.rest(1))),
            Op::CompositeInsert => {
                let (object, whole) = (self.value(inst.word(0)?)?, self.value(inst.word(1)?)?);
                self.out.insert(&whole, inst.rest(2), object)
            }
            Op::VectorShuffle => {
                let (first, second) = (self.value(inst.word(0)?)?, self.value(inst.word(1)?)?);
                self.out.shuffle(&first, &second, inst.rest(2))
            }
            op if is_conversion(op) => {
                let manner = Manner {
                    saturated: self.scope.annotations.has(inst.id, Decoration::SaturatedConversion),
                    rounding: self.scope.annotations.literal(inst.id, Decoration::FPRoundingMode),
                };
                self.value(inst.word(0)?).and_then(|operand| self.out.convert(op, ty, &operand, manner))
            }
            _ if self.scope.annotations.has(inst.id, Decoration::FPRoundingMode) => {
                Err(unsupported(format_args!("{} with a rounding mode", inst.name())))
            }
            op => match inst.name() {
                name if name.starts_with("OpAtomic") => self.atomic(inst, ty),
                name if name.starts_with("OpGroup") || name.starts_with("OpSubgroup") => self.group_operation(inst, ty),
                name if !inst.takes_only_ids() => Err(unsupported(name)),
                _ => self.values(inst.rest(0)).and_then(|args| self.out.compute(op, ty, &args)),
            },
        }
    }

    /// An instruction without a result.
    fn statement(&mut self, inst: &Instruction) -> Lifted<()> {
        let terminator = match inst.op {
            Op::LoopMerge | Op::SelectionMerge | Op::LoopControlINTEL => return Ok(()),
            Op::Store => return self.store(inst),
            Op::CopyMemory | Op::CopyMemorySized => return self.copy(inst),
            Op::LifetimeStart | Op::LifetimeStop => return self.lifetime(inst),
            Op::AtomicStore => return self.atomic(inst, &Type::Void).map(drop),
            Op::MemoryBarrier => return self.memory_barrier(inst),
            Op::ControlBarrier => return self.control_barrier(inst),
            Op::AssumeTrueKHR => {
                let args = self.values(inst.rest(0))?;
                return self.out.intrinsic(Intrinsic::Assume, &Type::Void, exactly::<1>(&args)?.each_ref()).map(drop);
            }
            Op::Return => Inst::ret(None),
            Op::ReturnValue => Inst::ret(Some(self.value(inst.word(0)?)?)),
            Op::Unreachable => Inst::new(ir::Op::Unreachable, Type::Void, []),
            Op::Branch => Inst::jump(self.label(inst.word(0)?)?),
            Op::BranchConditional => {
                Inst::branch(self.value(inst.word(0)?)?, self.label(inst.word(1)?)?, self.label(inst.word(2)?)?)
            }
            Op::Switch => self.switch(inst)?,
            _ => return Err(unsupported(inst.name())),
        };
        self.out.push(terminator);
        Ok(())
    }

    fn switch(&mut self, inst: &Instruction) -> Lifted<Inst> {
        let selector = self.value(inst.word(0)?)?;
        let ty = self.out.type_of(&selector);
        let mut switch = Inst::new(ir::Op::Switch, Type::Void, [selector]);
        switch.blocks.push(self.label(inst.word(1)?)?);
        for case in inst.rest(2).chunks(super::emit::width(&ty)?.div_ceil(32) as usize + 1) {
            let (literal, label) = case.split_at(case.len() - 1);
            switch.operands.push(number(&ty, literal)?.into());
            switch.blocks.push(self.label(label[0])?);
        }
        Ok(switch)
    }

    /// SPIR-V has an entry for each parent block, and LLVM one for each edge.
    fn fill_phi(&mut self, inst: &Instruction, phi: InstId, edges: &[BlockId]) -> Lifted<()> {
        let mut incoming = FxHashMap::default();
        for &[id, parent] in inst.operands.as_chunks().0 {
            let ((mut value, ty), parent) = (self.typed(id)?, self.label(parent)?);
            if self.out.reading == Reading::AnyValue && self.is_undefined(id, &value) {
                let before_terminator = self.out.function.blocks[parent].insts.len().saturating_sub(1);
                let freeze = Inst::new(ir::Op::Freeze, self.scope.ty(ty)?, [value]);
                value = self.out.function.insert(parent, before_terminator, freeze).into();
            }
            incoming.insert(parent, value);
        }
        for parent in edges {
            let value = incoming.get(parent).ok_or_else(|| ill_formed("OpPhi lacks a parent block"))?;
            let phi = &mut self.out.function.insts[phi];
            phi.operands.push(value.clone());
            phi.blocks.push(*parent);
        }
        Ok(())
    }

    fn call(&mut self, inst: &Instruction) -> Lifted<Value> {
        let args = self.values(inst.rest(1))?;
        let (callee, _) = self.scope.constant(inst.word(0)?)?;
        let callee = Value::from(callee).as_global().and_then(|name| self.out.module.functions.get(name));
        let callee = callee.ok_or_else(|| ill_formed("the callee is no function"))?;
        let mut call = Inst::call_to(callee, args);
        if let ir::Op::Call(site) = &mut call.op {
            site.arg_attrs.iter_mut().zip(&callee.params).for_each(|(attrs, param)| *attrs = param.attrs.clone());
        }
        let result = self.out.push(call);
        Ok(self.out.open(result))
    }

    fn extended(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let Entry::Import(set) = self.scope.entry(inst.word(0)?)? else { return Err(ill_formed("no instruction set")) };
        if set != "OpenCL.std" {
            return Err(unsupported(format_args!("the instruction set {set}")));
        }
        let number = inst.word(1)?;
        let op = OpenclStd100Op::from_u32(number)
            .ok_or_else(|| unsupported_kind::<Op>("OpenCL.std instruction", None, number))?;
        let ids = inst.rest(2);
        let args = self.values(&ids[..ids.len().saturating_sub(trailing_literals(op))])?;
        self.out.opencl(op, ty, &args)
    }

    /// Turns the decorations that promise something of the operands into flags.
    fn apply_promises(&mut self, inst: &Instruction, id: InstId) -> Value {
        use ir::BinaryOp::{Add, Mul, Shl, Sub};
        let annotations = &self.scope.annotations;
        let insts = &mut self.out.function.insts;
        // The flags belong on the operation, not on the `freeze` that may follow it.
        let frozen = insts[id].operands.first().and_then(Value::as_inst).filter(|_| insts[id].op == ir::Op::Freeze);
        let operation = &mut insts[frozen.unwrap_or(id)];
        let mut flags = Flags::empty();
        match operation.op {
            ir::Op::Binary(Add | Sub | Mul | Shl) => {
                flags.set(Flags::NSW, annotations.has(inst.id, Decoration::NoSignedWrap));
                flags.set(Flags::NUW, annotations.has(inst.id, Decoration::NoUnsignedWrap));
            }
            ir::Op::Binary(_) | ir::Op::FNeg | ir::Op::Call(_) if operation.ty.float_kind().is_some() => {
                flags = annotations.literal(inst.id, Decoration::FPFastMathMode).map_or(flags, fast_math_flags);
            }
            ir::Op::FCmp(_) => {
                flags = annotations.literal(inst.id, Decoration::FPFastMathMode).map_or(flags, fast_math_flags)
            }
            _ => {}
        }
        operation.flags |= flags;
        let may_be_poison = flags.intersects(Flags::NSW | Flags::NUW | Flags::NNAN | Flags::NINF);
        if may_be_poison && frozen.is_none() { self.out.open(id.into()) } else { id.into() }
    }
}

fn fast_math_flags(mode: u32) -> Flags {
    let meanings = [
        (FPFastMathMode::NOT_NAN, Flags::NNAN),
        (FPFastMathMode::NOT_INF, Flags::NINF),
        (FPFastMathMode::NSZ, Flags::NSZ),
        (FPFastMathMode::ALLOW_RECIP, Flags::ARCP),
        (FPFastMathMode::FAST, Flags::FAST),
        (FPFastMathMode::ALLOW_CONTRACT, Flags::CONTRACT),
        (FPFastMathMode::ALLOW_REASSOC | FPFastMathMode::ALLOW_TRANSFORM, Flags::REASSOC),
    ];
    meanings.into_iter().filter(|(bits, _)| mode & bits.bits() != 0).map(|(_, flags)| flags).collect()
}
