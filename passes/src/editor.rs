//! A function under edit. Inserting, moving, erasing and replacing an instruction cost about constant time.

mod builder;
mod sequence;

pub use builder::Builder;

use lockstep_ir::analysis::{Cfg, Dominators, LoopId, Loops};
use lockstep_ir::{
    Block, BlockId, DataLayout, Function, Inst, InstId, Module, Name, Op, SecondaryMap, SmallVec, Type, Value,
};
use rustc_hash::FxHashMap;
use sequence::Sequence;
use std::ops::Index;

pub struct Editor<'m> {
    /// The module as it was before this function's edits.
    pub module: &'m Module,
    pub layout: &'m DataLayout,
    /// Its lists of blocks and instructions lag behind until [`Self::function`] is called.
    function: Function,
    sequence: Sequence,
    next_block: SecondaryMap<BlockId, Option<BlockId>>,
    /// Every use, along with some that have ended.
    uses: SecondaryMap<InstId, SmallVec<Use, 2>>,
    use_counts: SecondaryMap<InstId, u32>,
    /// What debug information should mention in place of an erased instruction.
    replacements: FxHashMap<InstId, Value>,
    declarations: FxHashMap<Name, Function>,
    fired: Vec<&'static str>,
    name_counts: FxHashMap<&'static str, u32>,
}

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub user: InstId,
    pub index: usize,
}

/// The analyses of control flow. They hold until an edge changes.
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

/// The result of editing one function.
pub struct Edit {
    pub function: Function,
    pub declarations: Vec<Function>,
    /// The name of a rule for each time that it fired. Without any, the function is unchanged.
    pub fired: Vec<&'static str>,
}

impl<'m> Editor<'m> {
    /// Starts on a copy of a definition.
    pub fn new(module: &'m Module, layout: &'m DataLayout, function: &Function) -> Self {
        let mut editor = Self {
            module,
            layout,
            function: function.clone(),
            sequence: Sequence::default(),
            next_block: SecondaryMap::new(),
            uses: SecondaryMap::new(),
            use_counts: SecondaryMap::new(),
            replacements: FxHashMap::default(),
            declarations: FxHashMap::default(),
            fired: Vec::new(),
            name_counts: FxHashMap::default(),
        };
        editor.index_function();
        editor
    }

    pub fn finish(mut self) -> Edit {
        self.function();
        self.function.replace_uses(&self.replacements);
        let mut declarations: Vec<_> = self.declarations.into_values().collect();
        declarations.sort_by(|left, right| left.name.cmp(&right.name));
        Edit { function: self.function, declarations, fired: self.fired }
    }

    /// Counts a rule. Every change must be counted under some rule, or it may be lost.
    pub fn fire(&mut self, rule: &'static str) {
        self.fired.push(rule);
    }

    /// The function as it now stands, in linear time.
    pub fn function(&mut self) -> &Function {
        self.function.order = self.blocks();
        for &block in &self.function.order {
            self.function.blocks[block].insts = self.sequence.iter(block).collect();
        }
        &self.function
    }

    /// The function's name, parameters and attributes. Its body may be out of date.
    pub fn header(&self) -> &Function {
        &self.function
    }

    pub fn flow(&mut self) -> Flow {
        let cfg = Cfg::new(self.function());
        let dominators = Dominators::new(&cfg);
        Flow { loops: Loops::new(&cfg, &dominators), cfg, dominators }
    }

    pub fn type_of(&self, value: &Value) -> Type {
        self.function.type_of(value)
    }

    /// The instruction that gives a value, if one does.
    pub fn definition(&self, value: &Value) -> Option<(InstId, &Inst)> {
        value.as_inst().map(|id| (id, &self[id]))
    }

    pub fn entry(&self) -> BlockId {
        self.function.order[0]
    }

    /// The blocks in printed order.
    pub fn blocks(&self) -> Vec<BlockId> {
        std::iter::successors(Some(self.entry()), |&block| self.next_block[block]).collect()
    }

    pub fn block_name(&self, block: BlockId) -> Option<Name> {
        self.function.blocks[block].name.clone()
    }

    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self.sequence.iter(block)
    }

    /// The instructions of the reachable blocks, each after the operands that are not a phi's.
    pub fn reachable_insts(&mut self) -> Vec<InstId> {
        let cfg = Cfg::new(self.function());
        cfg.reverse_post_order().iter().flat_map(|&block| self.insts(block)).collect()
    }

    pub fn phis(&self, block: BlockId) -> Vec<InstId> {
        self.insts(block).take_while(|&id| self[id].op == Op::Phi).collect()
    }

    pub fn first_after_phis(&self, block: BlockId) -> InstId {
        self.insts(block).find(|&id| self[id].op != Op::Phi).expect("a block ends in a terminator")
    }

    pub fn terminator(&self, block: BlockId) -> InstId {
        self.sequence.last(block).expect("a block ends in a terminator")
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self[self.terminator(block)].blocks
    }

    /// The instruction after one that is no terminator.
    pub fn next(&self, id: InstId) -> InstId {
        self.sequence.next(id).expect("a block ends in a terminator")
    }

    pub fn is_present(&self, id: InstId) -> bool {
        self.sequence.block(id).is_some()
    }

    pub fn block_of(&self, id: InstId) -> BlockId {
        self.sequence.block(id).expect("the instruction has not been erased")
    }

    /// A key that orders the instructions of one block, until the next insertion.
    pub fn rank(&self, id: InstId) -> u64 {
        self.sequence.rank(id)
    }

    pub fn use_count(&self, id: InstId) -> u32 {
        self.use_counts[id]
    }

    pub fn uses(&self, id: InstId) -> Vec<Use> {
        let holds = |at: &Use| self.is_present(at.user) && self[at.user].operands.get(at.index) == Some(&id.into());
        let mut uses: Vec<_> = self.uses[id].iter().copied().filter(holds).collect();
        uses.sort_unstable();
        uses.dedup();
        uses
    }

    /// Each operand of an instruction.
    pub fn operand_uses(&self, user: InstId) -> impl Iterator<Item = Use> + use<> {
        (0..self[user].operands.len()).map(move |index| Use { user, index })
    }

    pub fn operand(&self, at: Use) -> &Value {
        &self[at.user].operands[at.index]
    }

    pub fn only_use(&self, id: InstId) -> Option<Use> {
        (self.use_count(id) == 1).then(|| self.uses(id)[0])
    }

    /// Where an operand is read: for a phi, at the end of the block that it comes from.
    pub fn block_of_use(&self, at: Use) -> BlockId {
        if self[at.user].op == Op::Phi { self[at.user].blocks[at.index] } else { self.block_of(at.user) }
    }

    /// Adds an instruction before another, whose source location it takes unless it has one.
    pub fn insert(&mut self, before: InstId, mut inst: Inst) -> InstId {
        if inst.attachment("dbg").is_none() {
            inst.metadata.extend(self[before].metadata.iter().find(|attachment| attachment.kind == "dbg").cloned());
        }
        let id = self.create(inst);
        self.sequence.insert(id, self.block_of(before), Some(before));
        id
    }

    pub fn append(&mut self, block: BlockId, inst: Inst) -> InstId {
        let id = self.create(inst);
        self.sequence.insert(id, block, None);
        id
    }

    /// `stem`, then `stem1` and so on, as LLVM numbers the values that its passes add.
    pub fn new_name(&mut self, stem: &'static str) -> Name {
        let count = self.name_counts.entry(stem).and_modify(|count| *count += 1).or_default();
        Name::new(if *count == 0 { stem.into() } else { format!("{stem}{count}") })
    }

    /// The id that the next new instruction will get. Those after it follow in order.
    pub fn next_id(&self) -> InstId {
        self.function.insts.next_key()
    }

    pub fn add_phi(&mut self, block: BlockId, phi: Inst) -> InstId {
        let id = self.create(phi);
        let first = self.insts(block).next();
        self.sequence.insert(id, block, first);
        id
    }

    /// Builds instructions before `place`.
    pub fn before(&mut self, place: InstId) -> Builder<'_, 'm> {
        Builder::new(self, place)
    }

    pub fn move_before(&mut self, id: InstId, before: InstId) {
        self.unlink(id);
        self.sequence.insert(id, self.block_of(before), Some(before));
    }

    /// Moves `first` and all that follows it to the end of another block. Phis are left to [`Self::rename_edges`].
    pub fn move_rest(&mut self, first: InstId, to: BlockId) {
        let mut next = Some(first);
        while let Some(id) = next {
            next = self.sequence.next(id);
            self.sequence.remove(id);
            self.sequence.insert(id, to, None);
        }
    }

    pub fn set_operand(&mut self, at: Use, value: Value) {
        self.add_use(at, &value);
        if let Value::Inst(old) = std::mem::replace(&mut self.function.insts[at.user].operands[at.index], value) {
            self.use_counts[old] -= 1;
        }
    }

    pub fn add_incoming(&mut self, phi: InstId, value: Value, from: BlockId) {
        self.add_use(Use { user: phi, index: self[phi].operands.len() }, &value);
        self.function.insts[phi].operands.push(value);
        self.function.insts[phi].blocks.push(from);
    }

    /// Changes an instruction in any way, in time linear in its operands.
    pub fn update(&mut self, id: InstId, change: impl FnOnce(&mut Inst)) {
        self.drop_uses(id);
        change(&mut self.function.insts[id]);
        self.add_uses(id);
    }

    /// Erases an instruction and gives its uses to `value`, which inherits the name if it has none.
    pub fn replace(&mut self, id: InstId, value: Value) {
        self.uses(id).into_iter().for_each(|at| self.set_operand(at, value.clone()));
        if let Some(heir) = value.as_inst().filter(|&heir| heir > id && self[heir].name.is_none()) {
            self.function.insts[heir].name = self[id].name.clone();
        }
        self.replacements.insert(id, value);
        self.erase(id);
    }

    /// As [`Self::replace`], and also erases whatever only that instruction needed.
    pub fn replace_and_prune(&mut self, id: InstId, value: Value) {
        self.replace(id, value);
        self.prune(self[id].operands.iter().filter_map(Value::as_inst).collect());
    }

    /// Erases those of the candidates that are unused and have no effect, then their operands likewise.
    pub fn prune(&mut self, mut candidates: Vec<InstId>) {
        while let Some(id) = candidates.pop() {
            if self.is_present(id) && self.use_count(id) == 0 && crate::effects::is_removable(self.module, &self[id]) {
                self.erase(id);
                candidates.extend(self[id].operands.iter().filter_map(Value::as_inst));
            }
        }
    }

    pub fn erase(&mut self, id: InstId) {
        self.drop_uses(id);
        self.unlink(id);
    }

    /// Adds an empty block, to be printed right after another.
    pub fn add_block(&mut self, after: BlockId, name: Option<Name>) -> BlockId {
        let block = self.function.blocks.push(Block { name, insts: Vec::new() });
        self.next_block[block] = self.next_block[after].replace(block);
        block
    }

    /// Moves `first` and all that follows it to a new block, and jumps there. Phis are left to [`Self::rename_edges`].
    pub fn split_before(&mut self, first: InstId, stem: &'static str) -> BlockId {
        let (block, name) = (self.block_of(first), self.new_name(stem));
        let rest = self.add_block(block, Some(name));
        self.insert(first, Inst::jump(rest));
        self.move_rest(first, rest);
        rest
    }

    /// Makes each edge from `from` to `old` lead to `new`. Phis are left to the caller.
    pub fn redirect(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        let terminator = self.terminator(from);
        self.function.insts[terminator].blocks.iter_mut().filter(|to| **to == old).for_each(|to| *to = new);
    }

    /// Turns the two-way branch that ends a block into a jump. Phis are left to [`Self::remove_unreachable`].
    pub fn take_side(&mut self, block: BlockId, side: usize) {
        self.update(self.terminator(block), |branch| {
            branch.operands.clear();
            branch.blocks.remove(1 - side);
            branch.metadata.retain(|attachment| attachment.kind != "prof");
        });
    }

    /// Tells every phi, in one walk, that the edges from each key now start from its value.
    pub fn rename_edges(&mut self, renamed: &FxHashMap<BlockId, BlockId>) {
        for phi in self.blocks().into_iter().flat_map(|block| self.phis(block)).collect::<Vec<_>>() {
            for from in &mut self.function.insts[phi].blocks {
                *from = renamed.get(from).copied().unwrap_or(*from);
            }
        }
    }

    /// Removes unreachable blocks and the phi entries of edges that are gone. Says whether there were any.
    pub fn remove_unreachable(&mut self) -> bool {
        self.function();
        let changed = self.function.remove_unreachable_blocks();
        if changed {
            self.index_function();
        }
        changed
    }

    fn index_function(&mut self) {
        self.sequence = Sequence::default();
        self.next_block.clear();
        self.uses.clear();
        self.use_counts.clear();
        let order = self.function.order.clone();
        order.array_windows().for_each(|&[block, next]| self.next_block[block] = Some(next));
        for block in order {
            for id in std::mem::take(&mut self.function.blocks[block].insts) {
                self.sequence.insert(id, block, None);
                self.add_uses(id);
            }
        }
    }

    fn create(&mut self, inst: Inst) -> InstId {
        let id = self.function.insts.push(inst);
        self.add_uses(id);
        id
    }

    /// Takes an instruction out of its block, leaving its debug records where they were.
    fn unlink(&mut self, id: InstId) {
        if let Some(next) = self.sequence.next(id).filter(|_| !self[id].debug_records.is_empty()) {
            let mut records = std::mem::take(&mut self.function.insts[id].debug_records);
            records.append(&mut self.function.insts[next].debug_records);
            self.function.insts[next].debug_records = records;
        }
        self.sequence.remove(id);
    }

    fn add_use(&mut self, at: Use, value: &Value) {
        if let Value::Inst(used) = *value {
            self.uses[used].push(at);
            self.use_counts[used] += 1;
        }
    }

    fn add_uses(&mut self, user: InstId) {
        for at in self.operand_uses(user) {
            if let Some(used) = self.operand(at).as_inst() {
                self.add_use(at, &used.into());
            }
        }
    }

    fn drop_uses(&mut self, user: InstId) {
        for used in self.function.insts[user].operands.iter().filter_map(Value::as_inst) {
            self.use_counts[used] -= 1;
        }
    }
}

impl Flow {
    /// The first block after a loop on the dominator path to `block`, which a block of the loop must dominate.
    pub fn gate(&self, id: LoopId, block: BlockId) -> BlockId {
        let header = self.loops[id].header;
        self.dominators
            .climb(block, |above| self.dominators.dominates(header, above) && !self.loops.contains(id, above))
    }
}

impl Index<InstId> for Editor<'_> {
    type Output = Inst;

    fn index(&self, id: InstId) -> &Inst {
        &self.function.insts[id]
    }
}
