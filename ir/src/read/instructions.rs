use super::cursor::fail;
use super::{Parsed, Reader};
use crate::{
    Atomicity, Flags, FloatPredicate, FuncletOp, Inst, IntPredicate, MemoryAccess, Op, SmallVec, TailKind, Type, Value,
};

/// The operations that a constant expression has had in some version. Predicates, types and paths are yet to be read.
pub(super) fn value_op(word: &str) -> Option<Op> {
    Some(match word {
        "getelementptr" => Op::GetElementPtr(Type::Void),
        "icmp" => Op::ICmp(IntPredicate::Eq),
        "fcmp" => Op::FCmp(FloatPredicate::False),
        "select" => Op::Select,
        "fneg" => Op::FNeg,
        "extractelement" => Op::ExtractElement,
        "insertelement" => Op::InsertElement,
        "shufflevector" => Op::ShuffleVector,
        "extractvalue" => Op::ExtractValue(SmallVec::new()),
        "insertvalue" => Op::InsertValue(SmallVec::new()),
        _ => return word.parse().map(Op::Binary).or_else(|_| word.parse().map(Op::Cast)).ok(),
    })
}

pub(super) fn is_opcode(word: &str) -> bool {
    matches!(word, "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" | "freeze" | "phi" | "va_arg")
        || matches!(word, "alloca" | "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" | "landingpad")
        || matches!(word, "ret" | "br" | "switch" | "indirectbr" | "unreachable" | "resume")
        || value_op(word).is_some()
        || word.parse::<FuncletOp>().is_ok()
}

impl Reader<'_> {
    /// An instruction from its opcode up to its attachments.
    pub(super) fn instruction(&mut self) -> Parsed<Inst> {
        let (word, offset) = (self.word(), self.token.offset);
        let op = value_op(word);
        if op.is_none() && !is_opcode(word) {
            return self.expected("an instruction");
        }
        let tail = if op.is_none() { self.eat_keyword::<TailKind>() } else { None };
        if tail.is_some() && self.word() != "call" {
            return self.expected("`call`");
        }
        let word = self.advance().text;
        let is_atomic = matches!(word, "load" | "store") && self.eat_word("atomic");
        let mut inst = Inst { flags: self.flags(), ..Inst::new(Op::Unreachable, Type::Void, []) };
        match (op, word) {
            (Some(op), _) => self.computation(op, &mut inst, offset)?,
            (_, "call" | "invoke" | "callbr") => self.call(word, tail, &mut inst)?,
            (_, "alloca") => self.alloca(&mut inst)?,
            (_, "load" | "store" | "atomicrmw" | "cmpxchg" | "fence") => {
                self.memory_operation(word, is_atomic, &mut inst)?
            }
            (_, "freeze") => (inst.op, inst.ty) = (Op::Freeze, self.push_operand(&mut inst)?),
            (_, "phi") => self.phi(&mut inst)?,
            (_, "va_arg") => {
                self.push_operand(&mut inst)?;
                self.require(b',')?;
                (inst.op, inst.ty) = (Op::VaArg, self.ty()?);
            }
            (_, "landingpad") => self.landing_pad(&mut inst)?,
            _ => match word.parse() {
                Ok(op) => self.funclet(op, &mut inst)?,
                Err(_) => self.terminator(word, &mut inst)?,
            },
        }
        Ok(inst)
    }

    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = Flags::from_keyword(self.word()) {
            flags |= flag;
            self.advance();
        }
        flags
    }

    pub(super) fn predicate(&mut self, op: &mut Op) -> Parsed<()> {
        match op {
            Op::ICmp(predicate) => *predicate = self.keyword("an integer predicate such as `eq`")?,
            Op::FCmp(predicate) => *predicate = self.keyword("a float predicate such as `oeq`")?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn push_operand(&mut self, inst: &mut Inst) -> Parsed<Type> {
        let (ty, value) = self.operand()?;
        inst.operands.push(value);
        Ok(ty)
    }

    fn push_next_operand(&mut self, inst: &mut Inst) -> Parsed<Type> {
        self.require(b',')?;
        self.push_operand(inst)
    }

    fn computation(&mut self, mut op: Op, inst: &mut Inst, offset: u32) -> Parsed<()> {
        self.predicate(&mut op)?;
        if let Op::GetElementPtr(source) = &mut op {
            *source = self.ty()?;
            self.require(b',')?;
        }
        let first = self.push_operand(inst)?;
        inst.ty = match &mut op {
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.require(b',')?;
                inst.operands.push(self.value(&first)?);
                if matches!(op, Op::Binary(_)) { first } else { self.shaped_like(&first, Type::BOOL) }
            }
            Op::Cast(_) => {
                self.require_word("to")?;
                self.ty()?
            }
            Op::Select | Op::InsertElement | Op::ShuffleVector => {
                inst.operands.reserve_exact(2);
                let (second, third) = (self.push_next_operand(inst)?, self.push_next_operand(inst)?);
                match op {
                    Op::Select => second,
                    Op::InsertElement => first,
                    _ => self.shaped_like(&third, first.scalar().clone()),
                }
            }
            Op::ExtractElement => self.push_next_operand(inst).map(|_| first.scalar().clone())?,
            Op::InsertValue(path) => {
                self.push_next_operand(inst)?;
                self.path(path).map(|()| first)?
            }
            Op::ExtractValue(path) => {
                self.path(path)?;
                let member = self.module.member_at(&first, path).cloned();
                member.map_or_else(|| fail(offset, format!("{first} has no member at these indices")), Ok)?
            }
            Op::GetElementPtr(source) => self.element_pointer(source, first, inst, offset)?,
            _ => first,
        };
        inst.op = op;
        Ok(())
    }

    fn path(&mut self, path: &mut SmallVec<u32, 2>) -> Parsed<()> {
        while self.eat_operand_comma() {
            path.push(self.number()?);
        }
        Ok(())
    }

    fn element_pointer(&mut self, source: &Type, base: Type, inst: &mut Inst, offset: u32) -> Parsed<Type> {
        let Some(space) = base.address_space() else {
            return fail(offset, format!("`getelementptr` needs a pointer, not {base}"));
        };
        let mut shape = base;
        while self.eat_operand_comma() {
            let index = self.push_operand(inst)?;
            if index.is_vector() {
                shape = index;
            }
        }
        match self.module.indexed_type(source, inst.operands.iter().skip(2).map(Value::as_const)).cloned() {
            Some(pointee) => {
                let pointer = self.pointer_to(&pointee, space);
                Ok(self.shaped_like(&shape, pointer))
            }
            None => fail(offset, format!("{source} has no member at these indices")),
        }
    }

    fn phi(&mut self, inst: &mut Inst) -> Parsed<()> {
        (inst.op, inst.ty) = (Op::Phi, self.ty()?);
        let mut has_entry = self.at(b'[');
        while has_entry {
            self.require(b'[')?;
            inst.operands.push(self.value(&inst.ty)?);
            self.require(b',')?;
            inst.blocks.push(self.block_name()?);
            self.require(b']')?;
            has_entry = self.eat_operand_comma();
        }
        Ok(())
    }

    fn alloca(&mut self, inst: &mut Inst) -> Parsed<()> {
        let (allocated, mut align, mut space) = (self.ty()?, None, 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.number()?);
            } else if let Some(given) = self.address_space()? {
                space = given;
            } else {
                self.push_operand(inst)?;
            }
        }
        inst.ty = self.pointer_to(&allocated, space);
        inst.op = Op::Alloca { allocated: allocated.into(), align };
        Ok(())
    }

    fn memory_operation(&mut self, word: &str, is_atomic: bool, inst: &mut Inst) -> Parsed<()> {
        inst.op = match word {
            "load" => {
                inst.ty = self.ty()?;
                self.push_next_operand(inst)?;
                Op::Load(MemoryAccess { atomic: self.atomicity(is_atomic)?, align: self.alignment()? })
            }
            "store" => {
                self.push_operand(inst)?;
                self.push_next_operand(inst)?;
                Op::Store(MemoryAccess { atomic: self.atomicity(is_atomic)?, align: self.alignment()? })
            }
            "atomicrmw" => {
                let op = self.keyword("an atomic operation such as `add`")?;
                self.push_operand(inst)?;
                inst.ty = self.push_next_operand(inst)?;
                Op::AtomicRmw(op, MemoryAccess { atomic: self.atomicity(true)?, align: self.alignment()? })
            }
            "cmpxchg" => {
                self.push_operand(inst)?;
                inst.ty = Type::structure(vec![self.push_next_operand(inst)?, Type::BOOL]);
                self.push_next_operand(inst)?;
                let (atomic, on_failure) = (self.atomicity(true)?, self.keyword("the ordering on failure")?);
                Op::CmpXchg(MemoryAccess { atomic, align: self.alignment()? }, on_failure)
            }
            _ => Op::Fence(self.scope_and_ordering()?),
        };
        Ok(())
    }

    fn atomicity(&mut self, is_atomic: bool) -> Parsed<Option<Box<Atomicity>>> {
        is_atomic.then(|| self.scope_and_ordering().map(Box::new)).transpose()
    }

    fn scope_and_ordering(&mut self) -> Parsed<Atomicity> {
        let scope = self.eat_word("syncscope").then(|| self.parenthesized(Self::text)).transpose()?;
        Ok(Atomicity { scope, ordering: self.keyword("an ordering such as `seq_cst`")? })
    }

    fn alignment(&mut self) -> Parsed<Option<u64>> {
        if !self.eat_operand_comma() {
            return Ok(None);
        }
        self.require_word("align")?;
        self.number().map(Some)
    }

    fn terminator(&mut self, word: &str, inst: &mut Inst) -> Parsed<()> {
        inst.op = match word {
            "ret" => {
                let ty = self.ty()?;
                inst.operands.extend((ty != Type::Void).then(|| self.value(&ty)).transpose()?);
                Op::Ret
            }
            "br" if self.word() == "label" => self.push_label(inst).map(|()| Op::Br)?,
            "br" => {
                self.push_operand(inst)?;
                self.push_next_label(inst)?;
                self.push_next_label(inst).map(|()| Op::Br)?
            }
            "switch" => {
                self.push_operand(inst)?;
                self.push_next_label(inst)?;
                self.require(b'[')?;
                while !self.eat(b']') {
                    self.push_operand(inst)?;
                    self.push_next_label(inst)?;
                }
                Op::Switch
            }
            "indirectbr" => {
                self.push_operand(inst)?;
                self.require(b',')?;
                self.push_labels(inst).map(|()| Op::IndirectBr)?
            }
            "resume" => self.push_operand(inst).map(|_| Op::Resume)?,
            _ => Op::Unreachable,
        };
        Ok(())
    }

    pub(super) fn push_label(&mut self, inst: &mut Inst) -> Parsed<()> {
        self.label().map(|block| inst.blocks.push(block))
    }

    fn push_next_label(&mut self, inst: &mut Inst) -> Parsed<()> {
        self.require(b',')?;
        self.push_label(inst)
    }

    pub(super) fn push_labels(&mut self, inst: &mut Inst) -> Parsed<()> {
        self.require(b'[')?;
        self.each_until(b']', |reader| reader.push_label(inst))
    }
}
