//! Copies of a set of blocks, for unrolling and inlining.

use crate::editor::Editor;
use lockstep_ir::{BlockId, EntityRef, Function, Inst, InstId, Name, Value};
use rustc_hash::FxHashMap;

/// Metadata that speaks of one loop, or of one execution of a scope, and would be false of a copy.
const NOT_COPIED: [&str; 4] = ["llvm.loop", "llvm.access.group", "alias.scope", "noalias"];

pub struct Template {
    blocks: Vec<(BlockId, Option<Name>, Vec<InstId>)>,
    insts: Vec<Inst>,
}

/// What the values and blocks of a template became. The default stands for the originals.
#[derive(Default)]
pub struct Stamp {
    insts: FxHashMap<InstId, InstId>,
    blocks: FxHashMap<BlockId, BlockId>,
}

impl Template {
    /// Takes blocks of the function under edit.
    pub fn of_blocks(editor: &Editor, blocks: &[BlockId]) -> Self {
        let blocks: Vec<_> = blocks
            .iter()
            .map(|&block| (block, editor.block_name(block), editor.insts(block).collect::<Vec<_>>()))
            .collect();
        let insts = blocks.iter().flat_map(|(_, _, ids)| ids).map(|&id| editor[id].clone()).collect();
        Self { blocks, insts }
    }

    pub fn of_function(function: &Function) -> Self {
        let block = |&id: &BlockId| (id, function.blocks[id].name.clone(), function.blocks[id].insts.clone());
        let insts = function.instructions().map(|(_, inst)| inst.clone()).collect();
        Self { blocks: function.order.iter().map(block).collect(), insts }
    }

    pub fn insts_mut(&mut self) -> &mut [Inst] {
        &mut self.insts
    }

    /// Adds a copy after the block `after`, which becomes the copy's last. Parameters become `args`, if given.
    pub fn stamp(&self, editor: &mut Editor, after: &mut BlockId, args: Option<&[Value]>) -> Stamp {
        let ids = self.blocks.iter().flat_map(|(_, _, ids)| ids.iter().copied());
        let insts = ids.zip((editor.next_id().index()..).map(InstId::new)).collect();
        let mut stamp = Stamp { insts, blocks: FxHashMap::default() };
        for (block, name, _) in &self.blocks {
            *after = editor.add_block(*after, name.clone());
            stamp.blocks.insert(*block, *after);
        }
        let homes = self.blocks.iter().flat_map(|(block, _, ids)| ids.iter().map(move |_| *block));
        for (block, mut inst) in homes.zip(self.insts.iter().cloned()) {
            inst.for_each_value_mut(|value| {
                *value = match (&*value, args) {
                    (Value::Param(index), Some(args)) => args[*index as usize].clone(),
                    _ => stamp.value(value),
                }
            });
            inst.blocks.iter_mut().for_each(|named| *named = stamp.block(*named));
            inst.metadata.retain(|attachment| !NOT_COPIED.contains(&attachment.kind.as_str()));
            editor.append(stamp.block(block), inst);
        }
        stamp
    }
}

impl Stamp {
    pub fn inst(&self, id: InstId) -> InstId {
        self.insts.get(&id).copied().unwrap_or(id)
    }

    pub fn value(&self, value: &Value) -> Value {
        value.as_inst().map_or_else(|| value.clone(), |id| self.inst(id).into())
    }

    pub fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}
