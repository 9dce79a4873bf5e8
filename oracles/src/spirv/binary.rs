//! Splits a SPIR-V binary into instructions.
//!
//! `rspirv` supplies the decoder and the grammar. Its own parser is not used: it panics on some truncated modules,
//! and rejects integer widths and specialization operations that `llc` emits.

use super::annotations::Annotations;
use super::problem::{Lifted, ill_formed};
use lockstep_ir::Name;
use rspirv::binary::Decoder;
use rspirv::grammar::{self, INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{AddressingModel, MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

pub(super) type Id = u32;

/// The largest module that is read.
pub const MAX_MODULE_BYTES: usize = 64 << 20;

const HEADER_WORDS: usize = 5;

static GRAMMAR: LazyLock<FxHashMap<u32, &grammar::Instruction>> =
    LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|entry| (entry.opcode as u32, entry)).collect());

/// Why some bytes are no SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed SPIR-V: {0}")]
pub struct Malformed(String);

/// A module whose words form instructions, and whose instructions form functions. It may still be invalid.
#[derive(Debug)]
pub struct Binary {
    /// The instructions outside functions.
    pub(super) preamble: Vec<Instruction>,
    pub(super) functions: Vec<Definition>,
    pub(super) addressing: AddressingModel,
    /// The first opcode that the grammar lacks.
    pub(super) unknown_opcode: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Definition {
    pub header: Instruction,
    pub params: Vec<Instruction>,
    /// Empty for an import.
    pub body: Vec<Instruction>,
}

#[derive(Debug)]
pub(super) struct Instruction {
    pub op: Op,
    /// The result's type; 0 if there is none.
    pub ty: Id,
    /// The result; 0 if there is none.
    pub id: Id,
    pub operands: Vec<u32>,
    /// Counted from 1, as in the messages of `spirv-val`.
    pub number: u32,
}

impl Binary {
    /// Whether the bytes start as a SPIR-V module does, in either byte order.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let words = words(bytes)?;
        let (header, mut rest) =
            words.split_at_checked(HEADER_WORDS).ok_or(Malformed("it ends inside its header".into()))?;
        let mut sections = Sections { bound: header[3], ..Sections::default() };
        let mut number = 0;
        while let Some(&first) = rest.first() {
            number += 1;
            let at = |what: &str| Malformed(format!("instruction {number} {what}"));
            let (own, after) =
                rest.split_at_checked((first >> 16) as usize).ok_or_else(|| at("runs past the end of the file"))?;
            let operands = own.get(1..).ok_or_else(|| at("has a length of zero"))?;
            sections.add(first & 0xffff, operands, number).map_err(at)?;
            rest = after;
        }
        sections.finish().map_err(Malformed)
    }

    /// The width of an address; none under logical addressing.
    pub fn pointer_bits(&self) -> Option<u32> {
        match self.addressing {
            AddressingModel::Physical32 => Some(32),
            AddressingModel::Physical64 => Some(64),
            _ => None,
        }
    }

    /// The function that holds the instruction of this number.
    pub fn function_at(&self, number: u32) -> Option<Name> {
        let holder = self.functions.iter().rfind(|function| function.header.number <= number)?;
        Annotations::of(self).ok()?.symbols.remove(&holder.header.id)
    }

    /// The extensions that the module declares.
    pub fn extensions(&self) -> impl Iterator<Item = String> {
        let declarations = self.preamble.iter().filter(|inst| inst.op == Op::Extension);
        declarations.map(|inst| String::from_utf8_lossy(&string(&inst.operands)).into_owned())
    }
}

fn words(bytes: &[u8]) -> Result<Vec<u32>, Malformed> {
    if !Binary::has_magic(bytes) {
        return Err(Malformed("it does not start with the magic number (assemble text with spirv-as first)".into()));
    }
    if bytes.len() > MAX_MODULE_BYTES {
        return Err(Malformed(format!("it is larger than the limit of {} MiB", MAX_MODULE_BYTES >> 20)));
    }
    let mut words = Decoder::new(bytes)
        .words(bytes.len().div_ceil(4))
        .map_err(|_| Malformed(format!("its {} bytes are no whole number of words", bytes.len())))?;
    if words[0] != MAGIC_NUMBER {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    Ok(words)
}

#[derive(Default)]
struct Sections {
    bound: Id,
    defined: FxHashSet<Id>,
    preamble: Vec<Instruction>,
    functions: Vec<Definition>,
    open: Option<Definition>,
    unknown_opcode: Option<u32>,
}

impl Sections {
    fn add(&mut self, opcode: u32, mut operands: &[u32], number: u32) -> Result<(), &'static str> {
        let Some(entry) = GRAMMAR.get(&opcode) else {
            self.unknown_opcode.get_or_insert(opcode);
            return Ok(());
        };
        let mut take = |kind| {
            if !entry.operands.iter().any(|operand| operand.kind == kind) {
                return Ok(0);
            }
            let id = *operands.split_off_first().ok_or("lacks its result")?;
            if (1..self.bound).contains(&id) { Ok(id) } else { Err("has an id outside the module's bound") }
        };
        let (ty, id) = (take(OperandKind::IdResultType)?, take(OperandKind::IdResult)?);
        if id != 0 && !self.defined.insert(id) {
            return Err("defines an id for the second time");
        }
        let inst = Instruction { op: entry.opcode, ty, id, operands: operands.to_vec(), number };
        match (inst.op, &mut self.open) {
            (Op::Nop | Op::Line | Op::NoLine, _) => {}
            (Op::Function, None) => self.open = Some(Definition { header: inst, params: Vec::new(), body: Vec::new() }),
            (Op::Function, Some(_)) => return Err("starts a function inside another"),
            (Op::FunctionEnd | Op::FunctionParameter | Op::Label, None) => return Err("belongs inside a function"),
            (Op::FunctionEnd, Some(_)) => self.functions.extend(self.open.take()),
            (Op::FunctionParameter, Some(function)) => function.params.push(inst),
            (_, Some(function)) => function.body.push(inst),
            (_, None) => self.preamble.push(inst),
        }
        Ok(())
    }

    fn finish(self) -> Result<Binary, String> {
        let Self { preamble, functions, unknown_opcode, .. } = self;
        if self.open.is_some() {
            return Err("it ends inside a function".into());
        }
        let model = preamble.iter().find(|inst| inst.op == Op::MemoryModel);
        let addressing = model.and_then(|inst| AddressingModel::from_u32(*inst.operands.first()?));
        let addressing = addressing.ok_or("it has no valid OpMemoryModel")?;
        // These refer forwards, so they give away a file that was cut between two instructions.
        for inst in preamble.iter().filter(|_| unknown_opcode.is_none()) {
            let target = match inst.op {
                Op::Name | Op::Decorate => inst.operands.first(),
                Op::EntryPoint => inst.operands.get(1),
                _ => continue,
            };
            if !target.is_some_and(|id| self.defined.contains(id)) {
                return Err(format!("instruction {} refers to an id that is never defined", inst.number));
            }
        }
        Ok(Binary { preamble, functions, addressing, unknown_opcode })
    }
}

impl Instruction {
    pub fn word(&self, index: usize) -> Lifted<u32> {
        self.operands.get(index).copied().ok_or_else(|| ill_formed("an operand is missing"))
    }

    /// The operands from this one on.
    pub fn rest(&self, index: usize) -> &[u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    pub fn takes_only_ids(&self) -> bool {
        let is_id = |kind| matches!(kind, OperandKind::IdResultType | OperandKind::IdResult | OperandKind::IdRef);
        GRAMMAR.get(&(self.op as u32)).is_some_and(|entry| entry.operands.iter().all(|operand| is_id(operand.kind)))
    }

    pub fn name(&self) -> String {
        format!("Op{:?}", self.op)
    }
}

/// The literal string at the start of these words. LLVM's names need not be UTF-8.
pub(super) fn string(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect()
}
