//! Blocks and local names.
//!
//! A value or block gets its id where it is first mentioned, so a forward reference needs no later repair.

use super::cursor::fail;
use super::finish::Holder;
use super::lexer::{Kind, Token};
use super::{Parsed, Reader};
use crate::{Block, BlockId, EntityRef, Function, InlineAsm, Inst, InstId, Name, Op, SmallVec, ThinVec, Type, Value};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

/// The function being read. Its buffers serve one function after another.
#[derive(Default)]
pub(super) struct Body<'a> {
    is_open: bool,
    locals: FxHashMap<Key<'a>, Local>,
    next_number: u32,
    undefined: usize,
    params: Vec<Type>,
    insts: Vec<Inst>,
    blocks: Vec<Block>,
    /// The attribute groups of the call just read.
    pub groups: SmallVec<u32, 2>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u32),
    Bare(&'a str),
    Quoted(Name),
}

#[derive(Clone, Copy)]
struct Local {
    target: Target,
    /// Where it was first used, while it has no definition.
    awaited_at: Option<u32>,
}

#[derive(Clone, Copy)]
enum Target {
    Param(u32),
    Inst(InstId),
    Block(BlockId),
}

impl<'a> Key<'a> {
    fn of(token: Token<'a>) -> Self {
        match token.text.as_bytes()[0] {
            b'0'..=b'9' => token.text.parse().map_or_else(|_| Self::Quoted(token.name()), Self::Number),
            b'"' => {
                let (name, inner) = (token.name(), token.text.trim_matches('"'));
                if name.as_str() == inner { Self::Bare(inner) } else { Self::Quoted(name) }
            }
            _ => Self::Bare(token.text),
        }
    }

    fn name(&self) -> Option<Name> {
        match self {
            Self::Number(_) => None,
            Self::Bare(text) => Some(Name::spelled(text)),
            Self::Quoted(name) => Some(name.clone()),
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "%{number}"),
            Self::Bare(text) => write!(f, "%{text}"),
            Self::Quoted(name) => write!(f, "%{name}"),
        }
    }
}

impl Body<'_> {
    pub fn clear(&mut self) {
        // Clearing takes as long as the table is large, so one huge function must not slow all the others.
        self.locals.shrink_to(4 * self.locals.len() + 64);
        self.locals.clear();
        self.params.clear();
        (self.is_open, self.next_number) = (false, 0);
    }

    fn add_inst(insts: &mut Vec<Inst>, inst: Inst) -> InstId {
        insts.push(inst);
        InstId::new(insts.len() - 1)
    }

    fn add_block(blocks: &mut Vec<Block>) -> BlockId {
        blocks.push(Block::default());
        BlockId::new(blocks.len() - 1)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn function_body(&mut self, function: &mut Function) -> Parsed<()> {
        self.require(b'{')?;
        self.body.is_open = true;
        while function.order.is_empty() || !self.eat(b'}') {
            if self.word() == "uselistorder" {
                self.skip_use_list_order()?;
            } else {
                function.order.push(self.block()?);
            }
        }
        if self.body.undefined > 0 {
            let awaited = self.body.locals.iter().filter_map(|(key, local)| Some((local.awaited_at?, key)));
            if let Some((offset, key)) = awaited.min_by_key(|&(offset, _)| offset) {
                return fail(offset, format!("{key} is not defined"));
            }
        }
        function.insts = take_exact(&mut self.body.insts).into();
        function.blocks = take_exact(&mut self.body.blocks).into();
        Ok(())
    }

    pub(super) fn define_param(&mut self, token: Option<Token<'a>>, ty: &Type) -> Parsed<Option<Name>> {
        let (key, offset) = self.definition_key(token)?;
        let local = Local { target: Target::Param(self.body.params.len() as u32), awaited_at: None };
        self.body.params.push(ty.clone());
        match self.body.locals.insert(key.clone(), local) {
            None => Ok(key.name()),
            Some(_) => fail(offset, format!("{key} is defined twice")),
        }
    }

    /// `label %name`.
    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        self.require_word("label")?;
        self.block_name()
    }

    pub(super) fn block_name(&mut self) -> Parsed<BlockId> {
        let token = self.expect(Kind::Local)?;
        match self.mention(token, |body| Target::Block(Body::add_block(&mut body.blocks)))? {
            Target::Block(block) => Ok(block),
            _ => fail(token.offset, format!("%{} is a value, but is used as a block", token.text)),
        }
    }

    /// A type and a value.
    pub(super) fn operand(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.ty()?;
        let value = self.value(&ty)?;
        Ok((ty, value))
    }

    pub(super) fn value(&mut self, ty: &Type) -> Parsed<Value> {
        if *ty == Type::Metadata {
            return Ok(Value::Metadata(Arc::new(self.metadata()?)));
        }
        match self.eat_kind(Kind::Local) {
            Some(token) => self.local_value(token, ty),
            None if self.eat_word("asm") => self.inline_asm(),
            None => self.constant(ty).map(Value::Const),
        }
    }

    pub(super) fn local_value(&mut self, token: Token<'a>, ty: &Type) -> Parsed<Value> {
        let placeholder = || Inst::new(Op::Unreachable, ty.clone(), []);
        let (value, actual) =
            match self.mention(token, |body| Target::Inst(Body::add_inst(&mut body.insts, placeholder())))? {
                Target::Param(index) => (Value::Param(index), &self.body.params[index as usize]),
                Target::Inst(id) => (Value::Inst(id), &self.body.insts[id.index()].ty),
                Target::Block(_) => {
                    return fail(token.offset, format!("%{} is a block, but is used as a value", token.text));
                }
            };
        self.agree(actual, ty, token.offset, || format!("%{}", token.text))?;
        Ok(value)
    }

    fn inline_asm(&mut self) -> Parsed<Value> {
        let keywords = std::iter::from_fn(|| self.eat_kind(Kind::Word)).map(|word| word.text.into()).collect();
        let template = self.text()?;
        self.require(b',')?;
        Ok(Value::Asm(Arc::new(InlineAsm { keywords, template, constraints: self.text()? })))
    }

    fn mention(&mut self, token: Token<'a>, create: impl FnOnce(&mut Body<'a>) -> Target) -> Parsed<Target> {
        let key = Key::of(token);
        if !self.body.is_open {
            return fail(token.offset, format!("{key} is used outside a function"));
        }
        if let Some(local) = self.body.locals.get(&key) {
            return Ok(local.target);
        }
        let target = create(&mut self.body);
        self.body.locals.insert(key, Local { target, awaited_at: Some(token.offset) });
        self.body.undefined += 1;
        Ok(target)
    }

    /// The key of a definition, which is the next number if it has no name, and where to report a problem with it.
    fn definition_key(&mut self, token: Option<Token<'a>>) -> Parsed<(Key<'a>, u32)> {
        let (offset, next) = (token.unwrap_or(self.token).offset, self.body.next_number);
        let key = token.filter(|token| token.text != "\"\"").map_or(Key::Number(next), Key::of);
        if let Key::Number(number) = key {
            if number < next {
                return fail(offset, format!("%{number} is out of order; the next free number is {next}"));
            }
            self.body.next_number = number.saturating_add(1);
        }
        Ok((key, offset))
    }

    /// Defines a name as `fresh`, unless it has been mentioned: then gives what it stands for and where that was.
    fn define(&mut self, key: &Key<'a>, offset: u32, fresh: Target) -> Parsed<Option<(Target, u32)>> {
        match self.body.locals.entry(key.clone()) {
            Entry::Vacant(entry) => {
                entry.insert(Local { target: fresh, awaited_at: None });
                Ok(None)
            }
            Entry::Occupied(mut entry) => {
                let Some(used_at) = entry.get_mut().awaited_at.take() else {
                    return fail(offset, format!("{key} is defined twice"));
                };
                self.body.undefined -= 1;
                Ok(Some((entry.get().target, used_at)))
            }
        }
    }

    fn block(&mut self) -> Parsed<BlockId> {
        let label = self.eat_kind(Kind::Label);
        let (key, offset) = self.definition_key(label)?;
        let block = match self.define(&key, offset, Target::Block(BlockId::new(self.body.blocks.len())))? {
            None => Body::add_block(&mut self.body.blocks),
            Some((Target::Block(block), _)) => block,
            Some((_, used_at)) => return fail(used_at, format!("{key} is a block, but is used as a value")),
        };
        if let Key::Number(number) = key {
            self.pending.numbered_blocks.push(((self.module.functions.len(), number), block));
        }
        let mut insts = Vec::new();
        while !insts.last().is_some_and(|id: &InstId| self.body.insts[id.index()].is_terminator()) {
            if self.token.kind == Kind::Label || self.at(b'}') {
                return self.expected(&format!("a terminator such as `br` or `ret` to end the block {key}"));
            }
            insts.push(self.statement()?);
        }
        self.body.blocks[block.index()] = Block { name: key.name(), insts };
        Ok(block)
    }

    fn statement(&mut self) -> Parsed<InstId> {
        let mut debug_records = ThinVec::new();
        while self.token.kind == Kind::Hash {
            debug_records.push(self.debug_record()?);
        }
        let start = self.token;
        let result = self.eat_kind(Kind::Local);
        if result.is_some() {
            self.require(b'=')?;
        }
        let mut inst = self.instruction()?;
        while self.eat(b',') {
            inst.metadata.reserve_exact(inst.metadata.len().max(1));
            inst.metadata.push(self.attachment()?);
        }
        debug_records.shrink_to_fit();
        (inst.debug_records, inst.line) = (debug_records, start.line);

        let mut id = InstId::new(self.body.insts.len());
        if inst.ty != Type::Void {
            let (key, offset) = self.definition_key(result)?;
            match self.define(&key, offset, Target::Inst(id))? {
                None => {}
                Some((Target::Inst(awaited), used_at)) => {
                    self.agree(&inst.ty, &self.body.insts[awaited.index()].ty, used_at, || key.to_string())?;
                    id = awaited;
                }
                Some((_, used_at)) => return fail(used_at, format!("{key} is a value, but is used as a block")),
            }
            inst.name = key.name();
        } else if result.is_some() {
            return fail(start.offset, "this instruction has no result to name");
        }
        match self.body.insts.get_mut(id.index()) {
            Some(placeholder) => *placeholder = inst,
            None => self.body.insts.push(inst),
        }
        if !self.body.groups.is_empty() {
            let groups = std::mem::take(&mut self.body.groups);
            self.await_groups(Holder::Call(self.module.functions.len(), id), groups);
        }
        Ok(id)
    }
}

/// The buffer's items, without spare capacity. A small buffer stays for reuse; a large one is not copied.
fn take_exact<T>(buffer: &mut Vec<T>) -> Vec<T> {
    let mut items = Vec::new();
    if buffer.len() > 4096 {
        items = std::mem::take(buffer);
        items.shrink_to_fit();
    } else {
        items.reserve_exact(buffer.len());
        items.append(buffer);
    }
    items
}
