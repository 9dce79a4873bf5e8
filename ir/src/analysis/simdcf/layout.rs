//! The branches of gotos and joins, and whether blocks can be ordered so that the hardware can take them.
//!
//! A code generator splits an edge to a block with several predecessors. So a false edge to such a block falls
//! through to a jump, and a true edge may pass an empty block on its way to a join.

use super::{SimdFunction, flag_field};
use crate::intrinsics::Intrinsic;
use crate::lane_ops::SimdOp;
use crate::{BlockId, Inst, InstId, Op, SecondaryMap};

/// A branch on the scalar result of a goto or join.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub call: InstId,
    pub from: BlockId,
    /// Where it leads when no channel is on.
    pub target: BlockId,
    pub fall_through: BlockId,
}

pub fn jumps(simd: &SimdFunction) -> Vec<Jump> {
    let jump = |&from: &BlockId| {
        let branch = simd.function.terminator(from).filter(|inst| inst.op == Op::Br)?;
        let (call, field) = simd.field_of(branch.operands.first()?)?;
        let jump = Jump { call, from, target: branch.blocks[0], fall_through: branch.blocks[1] };
        (simd.op(call).and_then(flag_field) == Some(field)).then_some(jump)
    };
    simd.cfg.reverse_post_order().iter().filter_map(jump).collect()
}

/// Whether an instruction gives no code, and so may come before a join or after a goto.
pub fn is_filler(inst: &Inst) -> bool {
    inst.op == Op::Phi || inst.intrinsic().is_some_and(Intrinsic::is_debug_info)
}

/// The first instruction that gives code on the way from the start of a block, and whether it is a join.
pub fn landing(simd: &SimdFunction, mut block: BlockId) -> (InstId, bool) {
    loop {
        let insts = &simd.function.blocks[block].insts;
        let first = insts.iter().copied().find(|&id| !is_filler(&simd.function.insts[id]));
        let first = first.expect("a block ends in a terminator");
        match simd.function.insts[first].blocks[..] {
            [next] if simd.cfg.predecessors(block).len() == 1 => block = next,
            _ => return (first, simd.op(first) == Some(SimdOp::Join)),
        }
    }
}

/// A jump that cannot lead forward, along with the others, in any order of the blocks.
pub fn backward_jump(simd: &SimdFunction, jumps: &[Jump]) -> Option<Jump> {
    // Blocks that fall through to each other move as one run. A target is always the first of its run.
    let mut heads = SecondaryMap::<BlockId, Option<BlockId>>::new();
    let mut leaving = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    let mut arriving = SecondaryMap::<BlockId, u32>::new();
    let target = |jump: &Jump| simd.block_of(landing(simd, jump.target).0);
    for jump in jumps {
        let head = heads[jump.from].unwrap_or(jump.from);
        if simd.cfg.predecessors(jump.fall_through).len() == 1 {
            heads[jump.fall_through] = Some(head);
        }
        leaving[head].push(target(jump));
        arriving[target(jump)] += 1;
    }
    let mut ready: Vec<_> =
        simd.cfg.reverse_post_order().iter().copied().filter(|&block| arriving[block] == 0).collect();
    while let Some(head) = ready.pop() {
        for &next in &leaving[head] {
            arriving[next] -= 1;
            ready.extend((arriving[next] == 0).then_some(next));
        }
    }
    let unplaced = jumps.iter().copied().filter(|jump| arriving[target(jump)] > 0);
    unplaced.min_by_key(|jump| simd.cfg.position(target(jump)) > simd.cfg.position(jump.from))
}
