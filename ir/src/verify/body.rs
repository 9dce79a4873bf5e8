//! The shape of blocks, the edges between them, and dominance.

use super::operations::{self, Operand, pointer, same};
use super::types::is_value_type;
use super::{Check, Verifier, convergence};
use crate::analysis::{Cfg, Dominators};
use crate::{BlockId, ConstantKind, FuncletOp, Function, Inst, InstId, Op, SecondaryMap, SmallVec, Type, Value};
use rustc_hash::FxHashSet;

/// The block of each instruction and its position there.
pub(super) type Places = SecondaryMap<InstId, Option<(BlockId, u32)>>;

/// A failure and the instruction at fault.
pub(super) type Located = Result<(), (InstId, String)>;

/// Checks what must hold before a function can be walked or printed.
pub(super) fn places(function: &Function) -> Check<Places> {
    let mut places = Places::with_capacity(function.insts.len());
    let mut listed = SecondaryMap::<BlockId, bool>::with_capacity(function.blocks.len());
    for &block in &function.order {
        require!(
            function.blocks.is_valid(block) && !std::mem::replace(&mut listed[block], true),
            "{block} is unknown or listed twice"
        );
        require!(!function.blocks[block].insts.is_empty(), "{block} is empty");
        for (position, &id) in (0..).zip(&function.blocks[block].insts) {
            require!(
                function.insts.is_valid(id) && places[id].replace((block, position)).is_none(),
                "{id} is unknown or listed twice"
            );
        }
    }
    match function.instructions().flat_map(|(_, inst)| &inst.blocks).find(|&&block| !listed[block]) {
        Some(block) => Err(format!("an instruction names {block}, which is not in the function")),
        None => Ok(places),
    }
}

impl Verifier<'_> {
    pub(super) fn body(&mut self, function: &Function, places: &Places) -> Located {
        let mut has_tokens = false;
        for &block in &function.order {
            let insts = &function.blocks[block].insts;
            let phis = function.phis(block).len();
            for (position, &id) in insts.iter().enumerate() {
                let inst = &function.insts[id];
                let placed = placement(inst, position, phis, position + 1 == insts.len());
                placed.and_then(|()| self.inst(function, inst, places)).map_err(|message| (id, message))?;
                has_tokens |= inst.ty == Type::Token || inst.call().is_some_and(|call| !call.bundles.is_empty());
            }
        }
        let cfg = Cfg::new(function);
        let flow = Flow { function, places, dominators: Dominators::new(&cfg), cfg };
        for &block in &function.order {
            for &id in &function.blocks[block].insts {
                flow.inst(block, id).map_err(|message| (id, message))?;
            }
        }
        if has_tokens { convergence::check(self.module, &flow) } else { Ok(()) }
    }

    fn inst(&mut self, function: &Function, inst: &Inst, places: &Places) -> Check {
        require!(inst.ty == Type::Void || is_value_type(&inst.ty), "a result cannot have type {}", inst.ty);
        self.ty(&inst.ty)?;
        let mut operands = SmallVec::<Operand, 8>::new();
        for (position, value) in inst.operands.iter().enumerate() {
            let ty = function.try_type_of(value).ok_or("an operand does not exist")?;
            match value {
                Value::Const(constant) => self.constant(constant)?,
                Value::Inst(id) => {
                    require!(places[*id].is_some() && *ty != Type::Void, "an operand has been removed or has no value")
                }
                Value::Param(_) => require!(is_value_type(ty), "an operand cannot have type {ty}"),
                Value::Metadata(metadata) => {
                    require!(inst.call().is_some(), "only a call can take metadata");
                    self.metadata(metadata, Some(function))?;
                }
                Value::Asm(_) => require!(
                    inst.call().is_some() && position + 1 == inst.operands.len(),
                    "inline assembly can only be called"
                ),
            }
            operands.push((ty, value.as_const()));
        }
        let has_blocks = match (&inst.op, inst.blocks.len()) {
            (Op::Phi | Op::Switch, count) => count == operands.len(),
            (Op::Br, count) => count == operands.len() + 1,
            (Op::Invoke(_), count) => count == 2,
            (Op::CallBr(_) | Op::Funclet(FuncletOp::CatchSwitch { .. }), count) => count > 0,
            (Op::Funclet(FuncletOp::CatchRet), count) => count == 1,
            (Op::Funclet(FuncletOp::CleanupRet), count) => count <= 1,
            (op, count) => count == 0 || *op == Op::IndirectBr,
        };
        require!(has_blocks, "this `{}` names the wrong number of blocks", inst.op.keyword());
        match inst.call() {
            Some(call) => self.call(inst, call, &operands)?,
            None if matches!(inst.op, Op::Funclet(_)) => {
                require!(matches!(operands[..], [(Type::Token, _), ..]), "the first operand must be a token");
            }
            None if inst.is_terminator() => terminator(function, inst, &operands)?,
            None => self.operation(&inst.op, &inst.ty, &operands)?,
        }
        let handles_exceptions = matches!(inst.op, Op::LandingPad { .. } | Op::Resume | Op::Funclet(_));
        require!(!handles_exceptions || function.personality.is_some(), "the function needs a personality");
        if !inst.flags.is_empty() {
            operations::flags(&inst.op, inst.flags, &inst.ty)?;
        }
        self.inst_metadata(function, inst)
    }
}

fn placement(inst: &Inst, position: usize, phis: usize, is_last: bool) -> Check {
    require!(inst.is_terminator() == is_last, "a block must have one terminator, at its end");
    match inst.op {
        Op::Phi => require!(position < phis, "phis must come first in their block"),
        Op::LandingPad { .. } => require!(position == phis, "a landing pad must come first after the phis"),
        _ => {}
    }
    Ok(())
}

fn terminator(function: &Function, inst: &Inst, operands: &[Operand]) -> Check {
    same(&inst.ty, &Type::Void, "a terminator")?;
    match (&inst.op, operands) {
        (Op::Ret, []) => same(&Type::Void, &function.result, "the returned value"),
        (Op::Ret, [(value, _)]) => same(value, &function.result, "the returned value"),
        (Op::Br | Op::Unreachable, []) | (Op::Resume, [_]) => Ok(()),
        (Op::Br, [(condition, _)]) => same(condition, &Type::BOOL, "the condition"),
        (Op::IndirectBr, [(address, _)]) => pointer(address),
        (Op::Switch, [(value, _), cases @ ..]) => {
            require!(matches!(value, Type::Int(_)), "a switch needs an integer, not {value}");
            let mut seen = FxHashSet::default();
            cases.iter().try_for_each(|&(ty, case)| {
                let case = case
                    .filter(|case| matches!(case.kind(), ConstantKind::Int(_)))
                    .ok_or("a case must be an integer literal")?;
                require!(seen.insert(case), "the case {case} is repeated");
                same(ty, value, "a case")
            })
        }
        _ => Err(format!("this `{}` has the wrong operands", inst.op.keyword())),
    }
}

/// A function whose instructions are each well formed, with its analyses.
pub(super) struct Flow<'a> {
    pub function: &'a Function,
    pub places: &'a Places,
    pub cfg: Cfg,
    pub dominators: Dominators,
}

impl Flow<'_> {
    fn inst(&self, block: BlockId, id: InstId) -> Check {
        let inst = &self.function.insts[id];
        if inst.op == Op::Phi {
            self.phi_edges(block, inst)?;
        } else {
            require!(!inst.blocks.contains(&self.function.order[0]), "nothing can branch to the entry block");
        }
        for (position, used) in
            inst.operands.iter().enumerate().filter_map(|(position, value)| Some((position, value.as_inst()?)))
        {
            let is_available = match inst.op {
                Op::Phi => self.reaches_edge(used, inst.blocks[position], block),
                _ => self.reaches_place(used, block, self.places[id].map_or(0, |(_, position)| position)),
            };
            require!(is_available, "operand {} does not dominate its use", position + 1);
        }
        Ok(())
    }

    fn phi_edges(&self, block: BlockId, phi: &Inst) -> Check {
        let mut entries: SmallVec<_, 8> = phi.blocks.iter().copied().zip(&phi.operands).collect();
        let mut edges = SmallVec::<BlockId, 8>::from(self.cfg.predecessors(block));
        entries.sort_unstable_by_key(|&(from, _)| from);
        edges.sort_unstable();
        require!(entries.iter().map(|(from, _)| from).eq(&edges), "a phi needs one entry for each edge into its block");
        // Two spellings of an aggregate or an expression can be one constant.
        let is_compound = |value: &Value| value.as_const().is_some_and(|constant| !constant.parts().is_empty());
        let agree = |pair: &[(BlockId, &Value)]| {
            pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1 || pair.iter().any(|entry| is_compound(entry.1))
        };
        require!(entries.windows(2).all(agree), "a phi has different values for one block");
        Ok(())
    }

    fn reaches_edge(&self, value: InstId, from: BlockId, to: BlockId) -> bool {
        let inst = &self.function.insts[value];
        let is_normal_edge = || self.places[value].is_some_and(|(home, _)| home == from) && inst.blocks[0] == to;
        matches!(inst.op, Op::Invoke(_)) && is_normal_edge() || self.reaches_place(value, from, u32::MAX)
    }

    fn reaches_place(&self, value: InstId, block: BlockId, position: u32) -> bool {
        let (Some((home, defined_at)), inst) = (self.places[value], &self.function.insts[value]) else { return false };
        match inst.op {
            _ if !self.cfg.is_reachable(block) => true,
            // The result exists only once the call has returned normally.
            Op::Invoke(_) => {
                let normal = inst.blocks[0];
                let mut entries =
                    self.cfg.predecessors(normal).iter().filter(|&&from| !self.dominators.dominates(normal, from));
                self.dominators.dominates(normal, block) && entries.next() == Some(&home) && entries.next().is_none()
            }
            _ if home == block => defined_at < position,
            _ => self.dominators.dominates(home, block),
        }
    }
}
