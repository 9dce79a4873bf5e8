//! Renaming a global wherever it is mentioned.

use crate::{Constant, ConstantKind, Metadata, Module, Name, NameMap, Value};
use std::sync::Arc;

impl Module {
    /// Gives a function, variable or alias another name, which must be free. It keeps its position.
    pub fn rename_global(&mut self, old: &Name, new: Name) {
        let renaming = Renaming { old, new: &new };
        renaming.key(&mut self.variables);
        renaming.key(&mut self.aliases);
        renaming.key(&mut self.functions);
        for variable in self.variables.values_mut() {
            variable.initializer.iter_mut().for_each(|constant| renaming.constant(constant));
            variable.metadata.iter_mut().for_each(|attachment| renaming.metadata(&mut attachment.node));
        }
        for alias in self.aliases.values_mut() {
            renaming.constant(&mut alias.target);
            alias.metadata.iter_mut().for_each(|attachment| renaming.metadata(&mut attachment.node));
        }
        for (name, function) in &mut self.functions {
            function.name = name.clone();
            let data = [&mut function.prefix, &mut function.prologue, &mut function.personality];
            data.into_iter().flatten().for_each(|constant| renaming.constant(constant));
            function.metadata.iter_mut().for_each(|attachment| renaming.metadata(&mut attachment.node));
            for inst in function.insts.values_mut() {
                inst.for_each_value_mut(|value| renaming.value(value));
                inst.metadata.iter_mut().for_each(|attachment| renaming.metadata(&mut attachment.node));
            }
        }
        self.metadata.values_mut().flat_map(|node| &mut node.operands).for_each(|operand| renaming.metadata(operand));
    }
}

struct Renaming<'a> {
    old: &'a Name,
    new: &'a Name,
}

impl Renaming<'_> {
    fn key<T>(&self, map: &mut NameMap<T>) {
        if let Some((position, _, value)) = map.shift_remove_full(self.old) {
            map.shift_insert(position, self.new.clone(), value);
        }
    }

    fn metadata(&self, metadata: &mut Metadata) {
        match metadata {
            Metadata::Value(value) => self.value(value),
            Metadata::Node(node) => Arc::make_mut(node).operands.iter_mut().for_each(|operand| self.metadata(operand)),
            _ => {}
        }
    }

    fn value(&self, value: &mut Value) {
        if let Value::Const(constant) = value {
            self.constant(constant);
        }
    }

    fn is_in(&self, constant: &Constant) -> bool {
        constant.symbol() == Some(self.old) || constant.parts().iter().any(|part| self.is_in(part))
    }

    fn constant(&self, constant: &mut Constant) {
        use ConstantKind::*;
        if !self.is_in(constant) {
            return;
        }
        let mut kind = constant.kind().clone();
        match &mut kind {
            Global(name) | BlockAddress(name, _) | DsoLocalEquivalent(name) | NoCfi(name) => *name = self.new.clone(),
            Aggregate(parts) | PtrAuth(parts) => parts.iter_mut().for_each(|part| self.constant(part)),
            Expr(expr) => expr.operands.iter_mut().for_each(|part| self.constant(part)),
            Splat(scalar) => self.constant(scalar),
            Int(_) | Float(_) | Zero | Undef | Poison | Bytes(_) => {}
        }
        *constant = Constant::new(constant.ty().clone(), kind);
    }
}
