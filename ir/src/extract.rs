//! Cutting a part out of a module.

use crate::{
    Attachment, Attr, Attrs, Constant, Function, Inst, MdId, MdNode, Metadata, Module, Name, NameMap, Op, Type, Value,
};
use rustc_hash::FxHashSet;

impl Module {
    /// A module of the named globals and all that they refer to, in their present order. Unknown names are ignored.
    ///
    /// An entry of named metadata stays unless it mentions a global that is left out. Apart from reading those
    /// entries, the time taken is proportional to the result.
    pub fn extract<'a>(&'a self, names: impl IntoIterator<Item = &'a Name>) -> Module {
        let mut closure = Closure::new(self);
        names.into_iter().for_each(|name| closure.add(Item::Global(name)));
        closure.complete();

        let mut named_metadata = Vec::new();
        for (name, entries) in &self.named_metadata {
            let mut kept = Vec::new();
            for entry in entries {
                let needed = match entry {
                    Metadata::Ref(id) if name == "llvm.dbg.cu" => closure.seen.contains(&Item::Node(*id)),
                    _ => closure.has_globals_of(entry),
                };
                if needed {
                    closure.metadata(entry);
                    closure.complete();
                    kept.push(entry.clone());
                }
            }
            if !kept.is_empty() {
                named_metadata.push((name.clone(), kept));
            }
        }

        let (mut globals, mut types, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
        for item in closure.seen {
            match item {
                Item::Global(name) => globals.push(name),
                Item::Type(name) => types.push(name),
                Item::Node(id) => nodes.extend(self.metadata.get(&id).map(|node| (id, node.clone()))),
            }
        }
        let comdats: Vec<_> = globals.iter().filter_map(|name| self.global(name)?.comdat.as_ref()).collect();
        Module {
            source_filename: self.source_filename.clone(),
            data_layout: self.data_layout.clone(),
            triple: self.triple.clone(),
            inline_asm: self.inline_asm.clone(),
            types: select(&self.types, &types),
            comdats: select(&self.comdats, &comdats),
            variables: select(&self.variables, &globals),
            aliases: select(&self.aliases, &globals),
            functions: select(&self.functions, &globals),
            named_metadata,
            metadata: nodes.into_iter().collect(),
        }
    }
}

fn select<T: Clone>(all: &NameMap<T>, names: &[&Name]) -> NameMap<T> {
    let mut found: Vec<_> = names.iter().filter_map(|&name| all.get_full(name)).collect();
    found.sort_unstable_by_key(|&(position, ..)| position);
    found.into_iter().map(|(_, name, value)| (name.clone(), value.clone())).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item<'a> {
    Global(&'a Name),
    Type(&'a Name),
    Node(MdId),
}

/// A set of items that grows until it holds all that they refer to.
struct Closure<'a> {
    module: &'a Module,
    seen: FxHashSet<Item<'a>>,
    pending: Vec<Item<'a>>,
}

impl<'a> Closure<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, seen: FxHashSet::default(), pending: Vec::new() }
    }

    fn add(&mut self, item: Item<'a>) {
        if self.seen.insert(item) {
            self.pending.push(item);
        }
    }

    fn complete(&mut self) {
        while let Some(item) = self.pending.pop() {
            self.expand(item);
        }
    }

    fn has_globals_of(&self, metadata: &'a Metadata) -> bool {
        let mut trial = Self::new(self.module);
        trial.metadata(metadata);
        while let Some(item) = trial.pending.pop() {
            match item {
                _ if self.seen.contains(&item) => {}
                Item::Global(_) => return false,
                Item::Type(_) => {}
                Item::Node(_) => trial.expand(item),
            }
        }
        true
    }

    fn expand(&mut self, item: Item<'a>) {
        let module = self.module;
        match item {
            Item::Type(name) => module.types.get(name).into_iter().flatten().for_each(|body| self.ty(body)),
            Item::Node(id) => module.metadata.get(&id).into_iter().for_each(|node| self.node(node)),
            Item::Global(name) => {
                if let Some(function) = module.functions.get(name) {
                    self.function(function);
                } else if let Some(variable) = module.variables.get(name) {
                    self.ty(&variable.ty);
                    variable.initializer.iter().for_each(|value| self.constant(value));
                    self.attachments(&variable.metadata);
                } else if let Some(alias) = module.aliases.get(name) {
                    self.ty(&alias.ty);
                    self.constant(&alias.target);
                    self.attachments(&alias.metadata);
                }
            }
        }
    }

    fn function(&mut self, function: &'a Function) {
        self.ty(&function.result);
        for param in &function.params {
            self.ty(&param.ty);
            self.attrs(&param.attrs);
        }
        for constant in [&function.prefix, &function.prologue, &function.personality].into_iter().flatten() {
            self.constant(constant);
        }
        self.attachments(&function.metadata);
        function.instructions().for_each(|(_, inst)| self.inst(inst));
    }

    fn inst(&mut self, inst: &'a Inst) {
        self.ty(&inst.ty);
        self.op(&inst.op);
        inst.operands.iter().for_each(|operand| self.value(operand));
        self.attachments(&inst.metadata);
        inst.debug_records.iter().flat_map(|record| &record.operands).for_each(|operand| self.metadata(operand));
    }

    fn op(&mut self, op: &'a Op) {
        match op {
            Op::Alloca { allocated, .. } => self.ty(allocated),
            Op::GetElementPtr(ty) => self.ty(ty),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                call.arg_attrs.iter().chain([&call.attrs]).for_each(|attrs| self.attrs(attrs));
            }
            _ => {}
        }
    }

    fn attrs(&mut self, attrs: &'a Attrs) {
        for attr in attrs.iter() {
            if let Attr::Typed(_, ty) = attr {
                self.ty(ty);
            }
        }
    }

    fn ty(&mut self, ty: &'a Type) {
        match ty {
            Type::Named(name) => self.add(Item::Type(name)),
            _ => ty.parts().for_each(|part| self.ty(part)),
        }
    }

    fn value(&mut self, value: &'a Value) {
        match value {
            Value::Const(constant) => self.constant(constant),
            Value::Metadata(metadata) => self.metadata(metadata),
            _ => {}
        }
    }

    fn constant(&mut self, constant: &'a Constant) {
        self.ty(constant.ty());
        if let Some(name) = constant.symbol() {
            self.add(Item::Global(name));
        } else if let crate::ConstantKind::Expr(expr) = constant.kind() {
            self.op(&expr.op);
        }
        constant.parts().iter().for_each(|part| self.constant(part));
    }

    fn attachments(&mut self, attachments: &'a [Attachment]) {
        attachments.iter().for_each(|attachment| self.metadata(&attachment.node));
    }

    fn metadata(&mut self, metadata: &'a Metadata) {
        match metadata {
            Metadata::Ref(id) => self.add(Item::Node(*id)),
            Metadata::Node(node) => self.node(node),
            Metadata::Value(value) => self.value(value),
            _ => {}
        }
    }

    fn node(&mut self, node: &'a MdNode) {
        node.operands.iter().for_each(|operand| self.metadata(operand));
    }
}
