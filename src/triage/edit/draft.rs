//! A case while one of its functions is being edited.

use crate::triage::case::Case;
use lockstep_ir::analysis::{Cfg, Dominators};
use lockstep_ir::{
    Attr, Attrs, Block, BlockId, Constant, Function, InstId, Module, Name, Op, Param, PrimaryMap, SecondaryMap, Type,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

pub struct Draft<'a> {
    pub module: Module,
    pub roots: Vec<Name>,
    /// Stands in for its namesake in `module`.
    pub function: Function,
    /// Whether the function's name and signature may change.
    pub free: bool,
    /// Whether the triple and the data layout must stay, as a back end needs them.
    pub keep_target: bool,
    before: &'a Function,
}

impl<'a> Draft<'a> {
    pub fn new(case: &Case, function: &'a Function, free: bool, keep_target: bool) -> Self {
        let mut module = case.module.clone();
        let placeholder = Function::new(function.name.clone(), Type::Void, []);
        let own = std::mem::replace(&mut module.functions[&function.name], placeholder);
        Self { module, roots: case.roots.clone(), function: own, free, keep_target, before: function }
    }

    /// A value about which nothing is known: a new argument, or zero if the signature is fixed.
    pub fn fresh(&mut self, ty: &Type) -> Option<Value> {
        if matches!(ty, Type::Void | Type::Token | Type::Label | Type::Metadata) {
            None
        } else if self.free {
            self.function.params.push(Param { ty: ty.clone(), attrs: Attrs::default(), name: None });
            Some(Value::Param(self.function.params.len() as u32 - 1))
        } else {
            ty.address_space().is_none().then(|| Constant::zero(ty.clone()).into())
        }
    }

    /// Changes the result's type, and makes every `ret` give `value`.
    pub fn return_instead(&mut self, value: Option<Value>) -> Option<()> {
        self.free.then_some(())?;
        let function = &mut self.function;
        function.result = value.as_ref().map_or(Type::Void, |value| function.type_of(value));
        function.result_attrs = Attrs::default();
        for param in &mut function.params {
            param.attrs = without(&param.attrs, |attr| matches!(attr, Attr::Word(word) if word == "returned"));
        }
        if value.is_some() {
            // A kernel returns nothing.
            function.calling_convention.take_if(|convention| convention.ends_with("kernel"));
        }
        for inst in function.insts.values_mut().filter(|inst| inst.op == Op::Ret) {
            inst.operands = value.iter().cloned().collect();
        }
        Some(())
    }

    /// Mends the function and gives it its canonical names. The result has not been verified.
    pub fn finish(mut self) -> Option<Case> {
        let old_name = self.function.name.clone();
        if !self.function.is_declaration() {
            self.function.remove_unreachable_blocks();
            self.drop_orphans();
            self.replace_missing_values()?;
            self.renumber();
        }
        if self.free && self.roots == [old_name.clone()] && self.module.global(&Name::new("f")).is_none() {
            self.module.functions.shift_remove(&old_name);
            self.function.name = Name::new("f");
            self.roots = vec![Name::new("f")];
        }
        // The order of declarations is of no account, and LLVM gives its own intrinsics their attributes.
        self.module.add_function(self.function);
        self.module.functions.sort_by(|a, f, b, g| (f.is_declaration(), a).cmp(&(g.is_declaration(), b)));
        for function in self.module.functions.values_mut().filter(|function| function.is_declaration()) {
            let known = lockstep_ir::intrinsics::Intrinsic::from_name(function.name.as_str());
            if known.is_some_and(|intrinsic| intrinsic.is_speculatable()) {
                function.attrs = Attrs::default();
            }
        }
        Some(Case::new(&self.module, self.roots))
    }

    /// Removes what the edit left unused. What was unused before stays, since a failure may depend on it.
    fn drop_orphans(&mut self) {
        let uses = self.before.use_counts();
        let was_unused = |id: InstId| self.before.insts.is_valid(id) && uses[id] == 0;
        let live = live_instructions(&self.module, &self.function, was_unused);
        self.function.retain_insts(|id, _| live.contains(&id));
    }

    /// Gives each phi an entry for each edge, and each use a value that dominates it.
    fn replace_missing_values(&mut self) -> Option<()> {
        let cfg = Cfg::new(&self.function);
        let dominators = Dominators::new(&cfg);
        let homes = self.function.inst_blocks();
        let mut stand_ins = FxHashMap::<InstId, Value>::default();
        for block in self.function.order.clone() {
            let mut earlier = FxHashSet::default();
            for id in self.function.blocks[block].insts.clone() {
                if self.function.insts[id].op == Op::Phi {
                    self.complete_phi(id, cfg.predecessors(block))?;
                }
                for index in 0..self.function.insts[id].operands.len() {
                    let inst = &self.function.insts[id];
                    let Some(used) = inst.operands[index].as_inst() else { continue };
                    let available = homes[used].is_some_and(|home| match inst.op {
                        Op::Phi => dominators.dominates(home, inst.blocks[index]),
                        _ if home == block => earlier.contains(&used),
                        _ => dominators.dominates(home, block),
                    });
                    if !available {
                        if let Entry::Vacant(entry) = stand_ins.entry(used) {
                            entry.insert(self.fresh(&self.function.insts[used].ty.clone())?);
                        }
                        self.function.insts[id].operands[index] = stand_ins[&used].clone();
                    }
                }
                earlier.insert(id);
            }
        }
        Some(())
    }

    fn complete_phi(&mut self, id: InstId, predecessors: &[BlockId]) -> Option<()> {
        let phi = &self.function.insts[id];
        if phi.blocks.len() == predecessors.len() {
            return Some(());
        }
        let ty = phi.ty.clone();
        let mut known: FxHashMap<_, _> = phi.blocks.iter().copied().zip(phi.operands.iter().cloned()).collect();
        for &from in predecessors {
            if let Entry::Vacant(entry) = known.entry(from) {
                entry.insert(self.fresh(&ty)?);
            }
        }
        let phi = &mut self.function.insts[id];
        (phi.operands, phi.blocks) = predecessors.iter().map(|from| (known[from].clone(), *from)).unzip();
        Some(())
    }

    /// Rebuilds the function without what was removed, with arguments in the order of their first use.
    fn renumber(&mut self) {
        let function = &mut self.function;
        let (mut insts, mut blocks) = (PrimaryMap::new(), PrimaryMap::new());
        let (mut new_inst, mut new_block) = (SecondaryMap::new(), SecondaryMap::new());
        let mut values = 0;
        for (number, &old) in function.order.iter().enumerate() {
            let name = Some(Name::new(if number == 0 { "entry".into() } else { format!("bb{number}") }));
            let mut block = Block { name, insts: Vec::new() };
            for &id in &function.blocks[old].insts {
                let mut inst = function.insts[id].clone();
                values += usize::from(inst.ty != Type::Void);
                inst.name = (inst.ty != Type::Void).then(|| Name::new(format!("v{values}")));
                block.insts.push(insts.push(inst));
                new_inst[id] = block.insts.last().copied();
            }
            new_block[old] = Some(blocks.push(block));
        }
        let mut params = indexmap::IndexSet::<u32>::new();
        if !self.free {
            params.extend(0..function.params.len() as u32);
        }
        for inst in insts.values_mut() {
            inst.blocks.iter_mut().for_each(|block| *block = new_block[*block].unwrap_or(*block));
            inst.for_each_value_mut(|value| match *value {
                Value::Param(index) => *value = Value::Param(params.insert_full(index).0 as u32),
                // Only debug information can still mention an instruction that is gone.
                Value::Inst(id) => {
                    *value = new_inst[id].map_or(Constant::undef(function.insts[id].ty.clone()).into(), Value::Inst);
                }
                _ => {}
            });
        }
        let renamed = |(number, &old): (usize, &u32)| Param {
            name: Some(Name::new(format!("a{number}"))),
            ..function.params[old as usize].clone()
        };
        function.params = params.iter().enumerate().map(renamed).collect();
        (function.order, function.insts, function.blocks) = (blocks.keys().collect(), insts, blocks);
    }
}

/// The instructions that have side effects or that `pinned` names, and those that they use.
pub fn live_instructions(module: &Module, function: &Function, pinned: impl Fn(InstId) -> bool) -> FxHashSet<InstId> {
    let present = function.inst_blocks();
    let needed = function.instructions().filter(|&(id, inst)| pinned(id) || module.has_side_effects(inst));
    let mut pending: Vec<_> = needed.map(|(id, _)| id).collect();
    let mut live: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(id) = pending.pop() {
        let used = function.insts[id].operands.iter().filter_map(Value::as_inst);
        pending.extend(used.filter(|&used| present[used].is_some() && live.insert(used)));
    }
    live
}

pub fn without(attrs: &Attrs, mut unwanted: impl FnMut(&Attr) -> bool) -> Attrs {
    attrs.iter().filter(|attr| !unwanted(attr)).cloned().collect()
}
