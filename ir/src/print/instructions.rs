use super::Printer;
use super::names::{Local, LocalNames};
use crate::{
    Atomicity, BlockId, Call, Flags, FuncletOp, Inst, InstId, MemoryAccess, Op, SmolStr, TailKind, Type, Value,
};

impl Printer<'_> {
    pub(super) fn local(&mut self, local: &Local) -> &mut Self {
        match local {
            Local::Absent => self.put("<removed>"),
            Local::Number(number) => self.number(*number),
            Local::Own(name) => self.put(name.as_str()),
            Local::Renamed(name) => self.put(name.as_str()),
        }
    }

    pub(super) fn block_name(&mut self, names: &LocalNames, block: BlockId) {
        self.put("%").local(&names.blocks[block]);
    }

    pub(super) fn value(&mut self, names: Option<&LocalNames>, value: &Value) {
        let local = match value {
            Value::Const(constant) => return self.constant(constant),
            Value::Metadata(metadata) => return self.metadata(names, metadata),
            Value::Asm(asm) => {
                asm.keywords.iter().fold(self.put("asm "), |printer, keyword| printer.put(keyword).put(" "));
                self.quoted(&asm.template).put(", ").quoted(&asm.constraints);
                return;
            }
            Value::Param(index) => names.and_then(|names| names.params.get(*index as usize)),
            Value::Inst(id) => names.map(|names| &names.insts[*id]),
        };
        self.put("%").local(local.unwrap_or(&Local::Absent));
    }

    /// A type and a value.
    pub(super) fn operand(&mut self, names: &LocalNames, value: &Value) {
        self.type_of(names, value).put(" ").value(Some(names), value);
    }

    pub(super) fn type_of(&mut self, names: &LocalNames, value: &Value) -> &mut Self {
        match names.function.try_type_of(value) {
            Some(ty) => self.then_ty(ty),
            None => self.put("<removed>"),
        }
    }

    fn operands(&mut self, names: &LocalNames, values: &[Value]) -> &mut Self {
        self.list(values, |printer, value| printer.operand(names, value))
    }

    fn label(&mut self, names: &LocalNames, block: BlockId) {
        self.put("label ").block_name(names, block);
    }

    fn labels(&mut self, names: &LocalNames, blocks: &[BlockId]) -> &mut Self {
        self.list(blocks, |printer, &block| printer.label(names, block))
    }

    /// The keywords up to the first type.
    pub(super) fn opcode(&mut self, op: &Op, flags: Flags) {
        self.put(op.keyword());
        if let Op::Load(MemoryAccess { atomic: Some(_), .. }) | Op::Store(MemoryAccess { atomic: Some(_), .. }) = op {
            self.put(" atomic");
        }
        flags.keywords().for_each(|keyword| _ = self.put(" ").put(keyword));
        match op {
            Op::ICmp(predicate) => self.put(" ").put(predicate.into()),
            Op::FCmp(predicate) => self.put(" ").put(predicate.into()),
            Op::AtomicRmw(operation, _) => self.put(" ").display(operation),
            _ => self,
        };
    }

    /// What follows the operands.
    pub(super) fn op_suffix(&mut self, op: &Op, ty: &Type) -> &mut Self {
        match op {
            Op::Cast(_) => self.put(" to ").then_ty(ty),
            Op::VaArg => self.put(", ").then_ty(ty),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                path.iter().fold(self, |printer, &index| printer.put(", ").number(index))
            }
            Op::Alloca { align, .. } => match self.alignment(*align) {
                printer if matches!(ty, Type::Ptr(0, _)) => printer,
                printer => printer.put(",").address_space(ty.address_space().unwrap_or(0)),
            },
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => {
                access.atomic.iter().for_each(|atomic| _ = self.atomicity(atomic));
                if let Op::CmpXchg(_, on_failure) = op {
                    self.put(" ").display(on_failure);
                }
                self.alignment(access.align)
            }
            _ => self,
        }
    }

    fn alignment(&mut self, align: Option<u64>) -> &mut Self {
        align.into_iter().fold(self, |printer, align| printer.put(", align ").number(align))
    }

    fn atomicity(&mut self, atomicity: &Atomicity) -> &mut Self {
        if let Some(scope) = &atomicity.scope {
            self.put(" syncscope(").quoted(scope).put(")");
        }
        self.put(" ").display(atomicity.ordering)
    }

    pub(super) fn calling_convention(&mut self, convention: &Option<SmolStr>) -> &mut Self {
        convention.iter().fold(self, |printer, convention| printer.put(" ").put(convention))
    }

    pub(super) fn inst(&mut self, names: &LocalNames, id: InstId) {
        let inst = &names.function.insts[id];
        if inst.ty != Type::Void {
            self.put("%").local(&names.insts[id]).put(" = ");
        }
        if let Some(tail) = inst.call().and_then(|call| call.tail) {
            self.display(tail).put(" ");
        }
        self.opcode(&inst.op, inst.flags);
        self.inst_operands(names, inst).op_suffix(&inst.op, &inst.ty).attachments(&inst.metadata, ", ");
    }

    fn inst_operands(&mut self, names: &LocalNames, inst: &Inst) -> &mut Self {
        match (&inst.op, &inst.operands[..], &inst.blocks[..]) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), [left, right], _) => {
                self.put(" ").operand(names, left);
                self.put(", ").value(Some(names), right);
                self
            }
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), ..) => self.call(names, inst, call),
            (Op::Phi, values, blocks) => {
                self.put(" ").then_ty(&inst.ty).put(if values.is_empty() { "" } else { " " });
                self.list(values.iter().zip(blocks), |printer, (value, &block)| {
                    printer.put("[ ").value(Some(names), value);
                    printer.put(", ").block_name(names, block);
                    printer.put(" ]");
                })
            }
            (Op::Alloca { allocated, .. }, [], _) => self.put(" ").then_ty(allocated),
            (Op::Alloca { allocated, .. }, count, _) => {
                self.put(" ").then_ty(allocated).put(", ").operands(names, count)
            }
            (Op::GetElementPtr(ty), values, _) => self.put(" ").then_ty(ty).put(", ").operands(names, values),
            (Op::Load(_), values, _) => self.put(" ").then_ty(&inst.ty).put(", ").operands(names, values),
            (Op::Fence(atomicity), ..) => self.atomicity(atomicity),
            (Op::Unreachable, ..) => self,
            (Op::Ret, [], _) => self.put(" void"),
            (Op::Br, [], blocks) => self.put(" ").labels(names, blocks),
            (Op::Br, values, blocks) => self.put(" ").operands(names, values).put(", ").labels(names, blocks),
            (Op::IndirectBr, values, blocks) => {
                self.put(" ").operands(names, values).put(", [").labels(names, blocks).put("]")
            }
            (Op::Switch, values, blocks) => {
                for (position, (value, &block)) in values.iter().zip(blocks).enumerate() {
                    self.put(if position == 0 { " " } else { "    " }).operand(names, value);
                    self.put(", ").label(names, block);
                    self.put(if position == 0 { " [\n" } else { "\n" });
                }
                self.put("  ]")
            }
            (Op::LandingPad { cleanup }, clauses, _) => {
                self.put(" ").then_ty(&inst.ty).put(if *cleanup { " cleanup" } else { "" });
                for clause in clauses {
                    let is_filter = matches!(names.function.try_type_of(clause), Some(Type::Array(..)));
                    self.put(if is_filter { " filter " } else { " catch " }).operand(names, clause);
                }
                self
            }
            (Op::Funclet(op), [token, args @ ..], blocks) => self.funclet(names, *op, token, args, blocks),
            (_, values, _) => self.put(" ").operands(names, values),
        }
    }

    fn funclet(
        &mut self,
        names: &LocalNames,
        op: FuncletOp,
        token: &Value,
        args: &[Value],
        blocks: &[BlockId],
    ) -> &mut Self {
        self.put(if op.is_pad() { " within " } else { " from " }).value(Some(names), token);
        let unwind = match op {
            FuncletOp::CatchPad | FuncletOp::CleanupPad => return self.put(" [").operands(names, args).put("]"),
            FuncletOp::CatchRet => return self.put(" to ").labels(names, blocks),
            FuncletOp::CleanupRet => blocks,
            FuncletOp::CatchSwitch { to_caller } => {
                let (handlers, unwind) = blocks.split_at(blocks.len().saturating_sub(usize::from(!to_caller)));
                self.put(" [").labels(names, handlers).put("]");
                unwind
            }
        };
        self.put(if unwind.is_empty() { " unwind to caller" } else { " unwind " }).labels(names, unwind)
    }

    fn call(&mut self, names: &LocalNames, inst: &Inst, call: &Call) -> &mut Self {
        let Some((callee, rest)) = inst.operands.split_last() else { return self };
        self.calling_convention(&call.calling_convention).attrs(&call.result_attrs);
        let space = names.function.try_type_of(callee).and_then(Type::address_space).unwrap_or(0);
        if (space != 0 || self.program_space != 0) && !matches!(callee, Value::Asm(_)) {
            self.address_space(space);
        }
        match call.signature.variadic {
            true => self.put(" ").ty(&Type::Function(call.signature.clone())),
            false => self.put(" ").ty(&call.signature.result),
        }
        self.put(" ").value(Some(names), callee);
        self.put("(").list(rest.iter().zip(&call.arg_attrs), |printer, (arg, attrs)| {
            printer.type_of(names, arg).attrs(attrs).put(" ").value(Some(names), arg);
        });
        let forwards_varargs = call.tail == Some(TailKind::MustTail) && names.function.variadic;
        self.close_parameters(forwards_varargs, call.arg_attrs.len()).attrs_or_group(&call.attrs);
        if !call.bundles.is_empty() && inst.has_call_operands() {
            self.put(" [ ").list(inst.bundles(), |printer, (tag, values)| {
                _ = printer.quoted(tag).put("(").operands(names, values).put(")")
            });
            self.put(" ]");
        }
        match (&inst.op, &inst.blocks[..]) {
            (Op::Invoke(_), [normal, unwind @ ..]) => {
                self.put(" to ").labels(names, &[*normal]).put(" unwind ").labels(names, unwind)
            }
            (Op::CallBr(_), [normal, others @ ..]) => {
                self.put(" to ").labels(names, &[*normal]).put(" [").labels(names, others).put("]")
            }
            _ => self,
        }
    }
}
