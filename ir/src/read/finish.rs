//! What can be settled only when the whole module has been read.

use super::cursor::fail;
use super::{Parsed, Reader, upgrade};
use crate::{Attr, Attrs, BlockId, Constant, ConstantKind, InstId, MdId, Module, Name, NameMap, Op, SmallVec};
use rustc_hash::{FxHashMap, FxHashSet};

/// References that may precede their definitions, each with its offset in the text.
#[derive(Default)]
pub(super) struct Pending {
    pub types: NameMap<u32>,
    pub comdats: Vec<(Name, u32)>,
    pub nodes: Vec<(MdId, u32)>,
    pub references: Vec<(Constant, u32)>,
    pub next_global: u32,
    /// The block of each number in each function, in ascending order.
    pub numbered_blocks: Vec<((usize, u32), BlockId)>,
    pub groups: FxHashMap<u32, Attrs>,
    pub group_uses: Vec<(Holder, u32)>,
    pub shared_attrs: FxHashMap<SmallVec<Attr, 4>, Attrs>,
}

/// What an attribute group is attached to, by its position in the module.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Variable(usize),
    Function(usize),
    Call(usize, InstId),
}

impl Reader<'_> {
    pub(super) fn finish(mut self) -> Parsed<Module> {
        let (module, pending) = (&self.module, &self.pending);
        if let Some((name, &offset)) = pending.types.iter().find(|(name, _)| !module.types.contains_key(*name)) {
            return fail(offset, format!("the type %{name} is not defined"));
        }
        if let Some((name, offset)) = pending.comdats.iter().find(|(name, _)| !module.comdats.contains_key(name)) {
            return fail(*offset, format!("the comdat ${name} is not defined"));
        }
        if let Some(&(id, offset)) = pending.nodes.iter().find(|(id, _)| !module.metadata.contains_key(id)) {
            return fail(offset, format!("!{} is not defined", id.0));
        }
        self.apply_groups();
        self.resolve_references()?;
        upgrade::upgrade_intrinsics(&mut self.module);
        Ok(self.module)
    }

    /// Like LLVM, this ignores a group that is not defined.
    fn apply_groups(&mut self) {
        for &(holder, group) in &self.pending.group_uses {
            let Some(group) = self.pending.groups.get(&group) else { continue };
            let attrs = match holder {
                Holder::Variable(index) => &mut self.module.variables[index].attrs,
                Holder::Function(index) => &mut self.module.functions[index].attrs,
                Holder::Call(index, id) => match &mut self.module.functions[index].insts[id].op {
                    Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => &mut call.attrs,
                    _ => continue,
                },
            };
            *attrs = if attrs.is_empty() { group.clone() } else { attrs.iter().chain(group.iter()).cloned().collect() };
        }
        for function in self.module.functions.values_mut() {
            if let Some(align) = function.attrs.align() {
                function.properties.align = Some(align);
                function.attrs =
                    function.attrs.iter().filter(|attr| !matches!(attr, Attr::Align(_))).cloned().collect();
            }
        }
    }

    fn resolve_references(&mut self) -> Parsed<()> {
        let mut undeclared = FxHashSet::default();
        for (constant, offset) in &self.pending.references {
            let Some(name) = constant.symbol() else { continue };
            if self.module.global(name).is_none() {
                if !name.is_intrinsic() {
                    return fail(*offset, format!("@{name} is not defined"));
                }
                undeclared.insert(name);
            } else if let ConstantKind::BlockAddress(_, label) = constant.kind() {
                // A numbered block keeps its number as a name, so that the address still finds it.
                let key = self.module.functions.get_index_of(name).zip(label.number());
                let blocks = &self.pending.numbered_blocks;
                if let Some(found) = key.and_then(|key| blocks.binary_search_by_key(&key, |&(key, _)| key).ok()) {
                    let ((function, _), block) = blocks[found];
                    self.module.functions[function].blocks[block].name = Some(label.clone());
                }
            }
        }
        if !undeclared.is_empty() {
            upgrade::declare_intrinsics(&mut self.module, &undeclared, self.layout.program_space);
        }
        Ok(())
    }
}
