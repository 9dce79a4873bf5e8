//! Takes a pass through the functions of a module.

use crate::editor::{Edit, Editor};
use lockstep_ir::analysis::callees_first;
use lockstep_ir::{Constant, ConstantKind, DataLayout, Function, Module, Name, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Driver<'m> {
    pub module: &'m mut Module,
    layout: DataLayout,
    /// How often each rule fired in the edits that were applied.
    pub fired: FxHashMap<&'static str, u64>,
}

impl<'m> Driver<'m> {
    pub fn new(module: &'m mut Module) -> Self {
        let layout = DataLayout::of(module).expect("a verified module has a valid data layout");
        Self { module, layout, fired: FxHashMap::default() }
    }

    /// Edits each function in turn.
    pub fn each(&mut self, mut pass: impl FnMut(&mut Editor)) {
        for name in self.functions() {
            let mut editor = self.editor(&self.module.functions[&name]);
            pass(&mut editor);
            self.apply(editor.finish());
        }
    }

    /// The definitions that passes edit, callees first.
    pub fn functions(&self) -> Vec<Name> {
        let pinned = with_block_addresses(self.module);
        (callees_first(self.module, self.module.functions.values()).into_iter())
            .filter(|function| has_plain_edges(function) && !pinned.contains(&function.name))
            .map(|function| function.name.clone())
            .collect()
    }

    pub fn editor(&self, function: &Function) -> Editor<'_> {
        Editor::new(self.module, &self.layout, function)
    }

    pub fn apply(&mut self, edit: Edit) {
        if !edit.fired.is_empty() {
            self.module.add_function(edit.function);
            edit.declarations.into_iter().for_each(|declaration| self.module.add_function(declaration));
        }
        edit.fired.into_iter().for_each(|rule| *self.fired.entry(rule).or_default() += 1);
    }
}

/// Whether the function is free of exceptions and indirect branches, which GPUs lack and whose edges cannot be split.
pub fn has_plain_edges(function: &Function) -> bool {
    !(function.instructions()).any(|(_, inst)| {
        matches!(inst.op, Op::Invoke(_) | Op::CallBr(_) | Op::IndirectBr | Op::Resume | Op::LandingPad { .. })
    })
}

/// The functions in which some block has its address taken, so must stay as it is.
fn with_block_addresses(module: &Module) -> FxHashSet<&Name> {
    let operands = module.functions.values().flat_map(Function::instructions).flat_map(|(_, inst)| &inst.operands);
    let initializers = module.variables.values().filter_map(|variable| variable.initializer.as_ref());
    let mut pending: Vec<&Constant> = operands.filter_map(Value::as_const).chain(initializers).collect();
    let mut functions = FxHashSet::default();
    while let Some(constant) = pending.pop() {
        if let ConstantKind::BlockAddress(function, _) = constant.kind() {
            functions.insert(function);
        }
        pending.extend(constant.parts());
    }
    functions
}
