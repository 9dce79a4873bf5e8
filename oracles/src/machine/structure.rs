//! The order in which a function's blocks run.

use lockstep_ir::analysis::{Cfg, Dominators, LoopId, Loops};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BlockId, CastOp, Function, InstId, Op, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

pub type Structures<'a> = FxHashMap<&'a str, Rc<Structure>>;

pub struct Structure {
    pub dominators: Dominators,
    pub loops: Loops,
    /// For the function and for each loop, its own blocks and the headers of the loops directly in it, in an order in
    /// which every edge but a back edge goes forward.
    members: FxHashMap<Option<LoopId>, Vec<BlockId>>,
    /// The values of each loop that are used after it, with their blocks.
    live_out: FxHashMap<LoopId, Vec<(InstId, BlockId)>>,
    /// The allocas that are dead until a `lifetime.start`.
    pub scoped_allocas: FxHashSet<InstId>,
}

impl Structure {
    pub fn of(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut members: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &block in cfg.reverse_post_order() {
            members.entry(loops.innermost(block)).or_default().push(block);
            if let Some(headed) = loops.headed_by(block) {
                members.entry(loops[headed].parent).or_default().push(block);
            }
        }
        let live_out = if loops.is_empty() { FxHashMap::default() } else { live_out(function, &cfg, &loops) };
        let starts = function.instructions().filter(|(_, inst)| inst.intrinsic() == Some(Intrinsic::LifetimeStart));
        let scoped_allocas = starts.filter_map(|(_, start)| marked_alloca(function, start.args().last()?)).collect();
        Self { dominators, loops, members, live_out, scoped_allocas }
    }

    pub fn members(&self, scope: Option<LoopId>) -> &[BlockId] {
        &self.members[&scope]
    }

    pub fn live_out(&self, id: LoopId) -> &[(InstId, BlockId)] {
        self.live_out.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The loops that an edge leaves, innermost first.
    pub fn exited(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.loops.innermost(from), |&id| self.loops[id].parent)
            .take_while(move |&id| !self.loops.contains(id, to))
    }
}

fn live_out(function: &Function, cfg: &Cfg, loops: &Loops) -> FxHashMap<LoopId, Vec<(InstId, BlockId)>> {
    let homes: SecondaryMap<InstId, Option<BlockId>> = function.inst_blocks();
    let mut live_out: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for &block in cfg.reverse_post_order() {
        for inst in function.blocks[block].insts.iter().map(|&id| &function.insts[id]) {
            for (position, operand) in inst.operands.iter().enumerate() {
                let Some((id, home)) = operand.as_inst().and_then(|id| Some((id, homes[id]?))) else { continue };
                let user = if inst.op == Op::Phi { inst.blocks[position] } else { block };
                let around = std::iter::successors(loops.innermost(home), |&id| loops[id].parent);
                for left in
                    around.take_while(|&around| !loops.contains(around, user)).filter(|&left| seen.insert((left, id)))
                {
                    live_out.entry(left).or_default().push((id, home));
                }
            }
        }
    }
    live_out
}

/// The alloca whose first byte a lifetime marker plainly names.
pub fn marked_alloca(function: &Function, pointer: &Value) -> Option<InstId> {
    let mut id = pointer.as_inst()?;
    // Unreachable code may define a value by itself.
    for _ in 0..function.insts.len() {
        let inst = &function.insts[id];
        let is_zero = |index: &Value| index.as_const().and_then(|index| index.as_u64()) == Some(0);
        match inst.op {
            Op::Alloca { .. } => return Some(id),
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {}
            Op::GetElementPtr(_) if inst.operands[1..].iter().all(is_zero) => {}
            _ => return None,
        }
        id = inst.operands[0].as_inst()?;
    }
    None
}
