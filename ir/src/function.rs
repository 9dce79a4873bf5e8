use crate::{
    Attachment, Attrs, Constant, ConstantKind, FunctionType, GlobalProperties, Inst, Metadata, Name, Text, Type,
};
use cranelift_entity::{PrimaryMap, entity_impl};
use smol_str::SmolStr;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

/// An operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Param(u32),
    Inst(InstId),
    Const(Constant),
    Metadata(Arc<Metadata>),
    Asm(Arc<InlineAsm>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// `sideeffect`, `alignstack`, `inteldialect` and `unwind`, as present.
    pub keywords: Vec<SmolStr>,
    pub template: Text,
    pub constraints: Text,
}

/// A definition, or a declaration if it has no blocks.
///
/// Ids are stable: only the blocks in `order`, and the instructions that those list, are part of the function.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub properties: GlobalProperties,
    /// As spelled, such as `spir_kernel` or `cc 75`; none for the C convention.
    pub calling_convention: Option<SmolStr>,
    pub result: Type,
    pub result_attrs: Attrs,
    pub params: Vec<Param>,
    pub variadic: bool,
    pub attrs: Attrs,
    pub gc: Option<Text>,
    pub prefix: Option<Constant>,
    pub prologue: Option<Constant>,
    pub personality: Option<Constant>,
    pub metadata: Vec<Attachment>,
    pub insts: PrimaryMap<InstId, Inst>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The blocks as they are printed, entry first.
    pub order: Vec<BlockId>,
    /// The line it was read from; 0 if it was built in memory.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub ty: Type,
    pub attrs: Attrs,
    pub name: Option<Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub name: Option<Name>,
    pub insts: Vec<InstId>,
}

impl Value {
    pub fn as_const(&self) -> Option<&Constant> {
        if let Self::Const(constant) = self { Some(constant) } else { None }
    }

    pub fn as_inst(&self) -> Option<InstId> {
        if let Self::Inst(id) = self { Some(*id) } else { None }
    }

    pub fn as_global(&self) -> Option<&Name> {
        if let ConstantKind::Global(name) = self.as_const()?.kind() { Some(name) } else { None }
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        Self::Const(constant)
    }
}

impl From<InstId> for Value {
    fn from(id: InstId) -> Self {
        Self::Inst(id)
    }
}

impl Function {
    /// An external declaration without attributes.
    pub fn new(name: Name, result: Type, params: impl IntoIterator<Item = Type>) -> Self {
        Self {
            name,
            properties: GlobalProperties::default(),
            calling_convention: None,
            result,
            result_attrs: Attrs::default(),
            params: params.into_iter().map(|ty| Param { ty, attrs: Attrs::default(), name: None }).collect(),
            variadic: false,
            attrs: Attrs::default(),
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            metadata: Vec::new(),
            insts: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            order: Vec::new(),
            line: 0,
        }
    }

    pub fn is_declaration(&self) -> bool {
        self.order.is_empty()
    }

    /// Whether the calling convention is that of a GPU kernel.
    pub fn is_kernel(&self) -> bool {
        matches!(self.calling_convention.as_deref(), Some("spir_kernel" | "amdgpu_kernel" | "ptx_kernel"))
    }

    pub fn signature(&self) -> FunctionType {
        let params = self.params.iter().map(|param| param.ty.clone()).collect();
        FunctionType { result: self.result.clone(), params, variadic: self.variadic }
    }

    pub fn type_of(&self, value: &Value) -> Type {
        match value {
            Value::Param(index) => self.params[*index as usize].ty.clone(),
            Value::Inst(id) => self.insts[*id].ty.clone(),
            Value::Const(constant) => constant.ty().clone(),
            Value::Metadata(_) => Type::Metadata,
            Value::Asm(_) => Type::ptr(0),
        }
    }

    /// As [`Self::type_of`] without a copy; none for a parameter or instruction that does not exist.
    pub fn try_type_of<'a>(&'a self, value: &'a Value) -> Option<&'a Type> {
        match value {
            Value::Param(index) => Some(&self.params.get(*index as usize)?.ty),
            Value::Inst(id) => Some(&self.insts.get(*id)?.ty),
            Value::Const(constant) => Some(constant.ty()),
            Value::Metadata(_) => Some(&Type::Metadata),
            Value::Asm(_) => Some(&Type::Ptr(0, None)),
        }
    }

    /// Every instruction, in printed order.
    pub fn instructions(&self) -> impl Iterator<Item = (InstId, &Inst)> {
        self.order.iter().flat_map(|&block| &self.blocks[block].insts).map(|&id| (id, &self.insts[id]))
    }

    pub fn terminator(&self, block: BlockId) -> Option<&Inst> {
        self.blocks[block].insts.last().map(|&id| &self.insts[id]).filter(|inst| inst.is_terminator())
    }

    /// One entry for each edge, so a block may appear twice.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.terminator(block).map_or(&[], |inst| &inst.blocks)
    }
}
