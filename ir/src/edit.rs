//! Building and rewriting functions.

use crate::analysis::Cfg;
use crate::intrinsics::Intrinsic;
use crate::{
    Attrs, Block, BlockId, Call, Constant, ConstantKind, Function, FunctionType, Inst, InstId, Metadata, Module, Name,
    Op, SecondaryMap, Type, Value,
};
use rustc_hash::FxHashMap;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

impl Constant {
    /// The address of a global, as an opaque pointer.
    pub fn global(name: Name, address_space: u32) -> Self {
        Self::new(Type::ptr(address_space), ConstantKind::Global(name))
    }
}

impl Inst {
    pub fn jump(target: BlockId) -> Self {
        Self { blocks: [target].into_iter().collect(), ..Self::new(Op::Br, Type::Void, []) }
    }

    pub fn branch(condition: Value, if_true: BlockId, if_false: BlockId) -> Self {
        Self { blocks: [if_true, if_false].into(), ..Self::new(Op::Br, Type::Void, [condition]) }
    }

    pub fn ret(value: Option<Value>) -> Self {
        Self::new(Op::Ret, Type::Void, value)
    }

    pub fn phi(ty: Type, incoming: impl IntoIterator<Item = (Value, BlockId)>) -> Self {
        let (operands, blocks) = incoming.into_iter().unzip();
        Self { operands, blocks, ..Self::new(Op::Phi, ty, []) }
    }

    /// A direct call in the callee's calling convention, without attributes of its own.
    pub fn call_to(callee: &Function, args: impl IntoIterator<Item = Value>) -> Self {
        let mut inst = Self::new(Op::Unreachable, callee.result.clone(), args);
        inst.op = Op::Call(Box::new(Call {
            signature: Arc::new(callee.signature()),
            tail: None,
            calling_convention: callee.calling_convention.clone(),
            attrs: Attrs::default(),
            result_attrs: Attrs::default(),
            arg_attrs: vec![Attrs::default(); inst.operands.len()],
            bundles: Vec::new(),
        }));
        inst.operands.push(Constant::global(callee.name.clone(), callee.properties.address_space.unwrap_or(0)).into());
        inst
    }

    /// Keeps the entries of a phi whose block passes the test.
    pub fn retain_incoming(&mut self, mut keep: impl FnMut(BlockId) -> bool) {
        let entries = std::mem::take(&mut self.operands).into_iter().zip(std::mem::take(&mut self.blocks));
        (self.operands, self.blocks) = entries.filter(|&(_, block)| keep(block)).unzip();
    }

    /// Visits each operand, and each value that debug information mentions.
    pub fn for_each_value_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        for operand in &mut self.operands {
            match operand {
                Value::Metadata(metadata) => visit_wrapped(Arc::make_mut(metadata), &mut visit),
                _ => visit(operand),
            }
        }
        for metadata in self.debug_records.iter_mut().flat_map(|record| &mut record.operands) {
            visit_wrapped(metadata, &mut visit);
        }
    }
}

fn visit_wrapped(metadata: &mut Metadata, visit: &mut impl FnMut(&mut Value)) {
    match metadata {
        Metadata::Value(value) => visit(value),
        Metadata::Node(node) => Arc::make_mut(node).operands.iter_mut().for_each(|inner| visit_wrapped(inner, visit)),
        _ => {}
    }
}

impl Function {
    /// Adds an empty block at the end.
    pub fn add_block(&mut self, name: Option<Name>) -> BlockId {
        let block = self.blocks.push(Block { name, insts: Vec::new() });
        self.order.push(block);
        block
    }

    pub fn append(&mut self, block: BlockId, inst: Inst) -> InstId {
        self.insert(block, self.blocks[block].insts.len(), inst)
    }

    pub fn insert(&mut self, block: BlockId, position: usize, inst: Inst) -> InstId {
        let id = self.insts.push(inst);
        self.blocks[block].insts.insert(position, id);
        id
    }

    /// The phis at the start of a block.
    pub fn phis(&self, block: BlockId) -> &[InstId] {
        let insts = &self.blocks[block].insts;
        &insts[..insts.iter().take_while(|&&id| self.insts[id].op == Op::Phi).count()]
    }

    /// The block of each instruction; none for one that has been removed.
    pub fn inst_blocks(&self) -> SecondaryMap<InstId, Option<BlockId>> {
        let mut blocks = SecondaryMap::with_capacity(self.insts.len());
        for &block in &self.order {
            for &id in &self.blocks[block].insts {
                blocks[id] = Some(block);
            }
        }
        blocks
    }

    /// How many operands each instruction is. Debug information does not count.
    pub fn use_counts(&self) -> SecondaryMap<InstId, u32> {
        let mut counts = SecondaryMap::with_capacity(self.insts.len());
        for used in self.instructions().flat_map(|(_, inst)| &inst.operands).filter_map(Value::as_inst) {
            counts[used] += 1;
        }
        counts
    }

    /// Replaces each use of a value for which `replacement` gives another, in one walk.
    pub fn map_values(&mut self, mut replacement: impl FnMut(&Value) -> Option<Value>) {
        for &id in self.order.iter().flat_map(|&block| &self.blocks[block].insts) {
            self.insts[id].for_each_value_mut(|value| {
                if let Some(new) = replacement(value) {
                    *value = new;
                }
            });
        }
    }

    /// Replaces the uses of many instructions in one walk. A replacement may itself be replaced.
    pub fn replace_uses<S: BuildHasher>(&mut self, replacements: &HashMap<InstId, Value, S>) {
        let mut settled = FxHashMap::<InstId, Value>::default();
        self.map_values(|used| {
            let mut chain = Vec::new();
            let mut value = used.clone();
            while let Some((&id, next)) = value.as_inst().and_then(|id| replacements.get_key_value(&id)) {
                if let Some(last) = settled.get(&id) {
                    value = last.clone();
                    break;
                }
                // Marking the link now also ends a cycle, which unreachable code can hold.
                settled.insert(id, value);
                chain.push(id);
                value = next.clone();
            }
            settled.extend(chain.into_iter().map(|id| (id, value.clone())));
            (value != *used).then_some(value)
        });
    }

    /// Removes the instructions that fail the test. Debug information that mentions one is printed as `undef`.
    pub fn retain_insts(&mut self, mut keep: impl FnMut(InstId, &Inst) -> bool) {
        for &block in &self.order {
            self.blocks[block].insts.retain(|&id| keep(id, &self.insts[id]));
        }
    }

    /// Removes unreachable blocks, and phi entries for edges that no longer exist. Says whether anything changed.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let cfg = Cfg::new(self);
        let count = self.order.len();
        self.order.retain(|&block| cfg.is_reachable(block));
        let mut changed = self.order.len() < count;
        let mut edges = SecondaryMap::<BlockId, u32>::new();
        for &block in &self.order {
            for id in self.phis(block).to_vec() {
                let live = || cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
                live().for_each(|&from| edges[from] += 1);
                self.insts[id].retain_incoming(|from| {
                    let exists = edges[from] > 0;
                    edges[from] -= u32::from(exists);
                    changed |= !exists;
                    exists
                });
                live().for_each(|&from| edges[from] = 0);
            }
        }
        changed
    }
}

impl Module {
    /// Adds a function, in place of any of the same name.
    pub fn add_function(&mut self, function: Function) {
        self.functions.insert(function.name.clone(), function);
    }

    /// The function of this name, which is declared with this signature if the module lacks it.
    pub fn declare(&mut self, name: Name, result: Type, params: impl IntoIterator<Item = Type>) -> &mut Function {
        self.functions.entry(name).or_insert_with_key(|name| Function::new(name.clone(), result, params))
    }

    /// Declares an intrinsic under its full name; none if no version has it with this signature.
    pub fn declare_intrinsic(&mut self, intrinsic: Intrinsic, result: Type, params: Vec<Type>) -> Option<&Function> {
        let signature = FunctionType { result, params, variadic: false };
        Some(self.declare(intrinsic.mangled(&signature)?, signature.result, signature.params))
    }
}
