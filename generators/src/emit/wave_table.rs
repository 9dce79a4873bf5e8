//! How each vendor spells the operations across the lanes of a wave.

use crate::Feature::{self, Ballot, Barrier, LaneShuffle, ThreadId, WaveReduce};
use crate::Profile;
use crate::dialect::Touches::{self, All, Inaccessible, Nothing};
use crate::dice::Dice;
use crate::target::{Family, Target};
use Slot::*;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Intel,
    Amd,
    Nvidia,
    Spirv,
    OpenCl,
}

/// A result or an argument.
#[derive(Clone, Copy)]
pub enum Slot {
    Void,
    /// Any integer of this width.
    Int(u32),
    Float,
    /// The integer or float type that the name is overloaded on.
    Data,
    /// Four `i32`.
    Mask,
    /// One of these integers, of this width.
    OneOf(u32, &'static [i32]),
    /// A lane number times this, which may differ between lanes.
    Lane(u32),
    /// GenISA's code for a way to combine `Data`.
    Combiner,
}

pub struct Operation {
    pub feature: Feature,
    /// `*` stands for the suffix of the `Data` type.
    pub name: &'static str,
    pub result: Slot,
    pub args: &'static [Slot],
    pub touches: Touches,
    pub versions: RangeInclusive<u32>,
}

const fn op(feature: Feature, name: &'static str, result: Slot, args: &'static [Slot], touches: Touches) -> Operation {
    Operation { feature, name, result, args, touches, versions: 0..=u32::MAX }
}

impl Operation {
    const fn since(self, major: u32) -> Self {
        Self { versions: major..=u32::MAX, ..self }
    }

    const fn until(self, major: u32) -> Self {
        Self { versions: 0..=major, ..self }
    }
}

const BOOL: Slot = Int(1);
const I32: Slot = Int(32);
const ZERO: Slot = OneOf(32, &[0]);
const TRUE: Slot = OneOf(1, &[1]);
/// Low numbers keep down the lanes that the oracle must model.
const FIXED_LANE: Slot = OneOf(32, &[0, 0, 1, 2, 3]);
const DISTANCE: Slot = OneOf(32, &[1, 1, 2]);
const EVERY_LANE: Slot = OneOf(32, &[-1]);
const LAST_LANE: Slot = OneOf(32, &[31]);

const INTEL: &[Operation] = &[
    op(Ballot, "llvm.genx.GenISA.WaveBallot", I32, &[BOOL, ZERO], Inaccessible),
    op(LaneShuffle, "llvm.genx.GenISA.WaveShuffleIndex.*", Data, &[Data, Lane(1), ZERO], Nothing),
    op(LaneShuffle, "llvm.genx.GenISA.WaveBroadcast.*", Data, &[Data, FIXED_LANE, ZERO], Nothing),
    op(LaneShuffle, "llvm.genx.GenISA.simdShuffleXor.*", Data, &[Data, DISTANCE], Nothing),
    op(WaveReduce, "llvm.genx.GenISA.WaveAll.*", Data, &[Data, Combiner, TRUE, ZERO], Inaccessible),
    op(
        WaveReduce,
        "llvm.genx.GenISA.WavePrefix.*",
        Data,
        &[Data, Combiner, OneOf(1, &[0, 1]), TRUE, ZERO],
        Inaccessible,
    ),
    op(WaveReduce, "llvm.genx.GenISA.WaveClustered.*", Data, &[Data, Combiner, OneOf(32, &[2, 4]), ZERO], Inaccessible),
    op(Barrier, "llvm.genx.GenISA.threadgroupbarrier", Void, &[], All),
    op(ThreadId, "llvm.genx.GenISA.simdLaneId", Int(16), &[], Nothing),
];

const AMD: &[Operation] = &[
    op(Ballot, "llvm.amdgcn.ballot.i64", Int(64), &[BOOL], Nothing),
    op(LaneShuffle, "llvm.amdgcn.readfirstlane", I32, &[I32], Nothing).until(18),
    op(LaneShuffle, "llvm.amdgcn.readfirstlane.*", Data, &[Data], Nothing).since(19),
    op(LaneShuffle, "llvm.amdgcn.readlane", I32, &[I32, FIXED_LANE], Nothing).until(18),
    op(LaneShuffle, "llvm.amdgcn.readlane.*", Data, &[Data, FIXED_LANE], Nothing).since(19),
    op(LaneShuffle, "llvm.amdgcn.ds.bpermute", I32, &[Lane(4), I32], Nothing),
    op(WaveReduce, "llvm.amdgcn.wave.reduce.umin.i32", I32, &[I32, ZERO], Nothing),
    op(WaveReduce, "llvm.amdgcn.wave.reduce.umax.i32", I32, &[I32, ZERO], Nothing),
    op(WaveReduce, "llvm.amdgcn.wave.reduce.add.i32", I32, &[I32, ZERO], Nothing),
    op(WaveReduce, "llvm.amdgcn.wave.reduce.xor.i32", I32, &[I32, ZERO], Nothing),
    op(Barrier, "llvm.amdgcn.s.barrier", Void, &[], All),
    op(ThreadId, "llvm.amdgcn.workitem.id.x", I32, &[], Nothing),
];

const NVIDIA: &[Operation] = &[
    op(Ballot, "llvm.nvvm.vote.ballot.sync", I32, &[EVERY_LANE, BOOL], Inaccessible),
    op(Ballot, "llvm.nvvm.vote.any.sync", BOOL, &[EVERY_LANE, BOOL], Inaccessible),
    op(Ballot, "llvm.nvvm.activemask", I32, &[], Inaccessible).since(19),
    op(LaneShuffle, "llvm.nvvm.shfl.sync.idx.i32", I32, &[EVERY_LANE, I32, Lane(1), LAST_LANE], Inaccessible),
    op(LaneShuffle, "llvm.nvvm.shfl.sync.up.i32", I32, &[EVERY_LANE, I32, DISTANCE, ZERO], Inaccessible),
    op(LaneShuffle, "llvm.nvvm.shfl.sync.down.i32", I32, &[EVERY_LANE, I32, DISTANCE, LAST_LANE], Inaccessible),
    op(LaneShuffle, "llvm.nvvm.shfl.sync.bfly.i32", I32, &[EVERY_LANE, I32, DISTANCE, LAST_LANE], Inaccessible),
    op(LaneShuffle, "llvm.nvvm.shfl.sync.bfly.f32", Float, &[EVERY_LANE, Float, DISTANCE, LAST_LANE], Inaccessible),
    op(WaveReduce, "llvm.nvvm.vote.all.sync", BOOL, &[EVERY_LANE, BOOL], Inaccessible),
    op(WaveReduce, "llvm.nvvm.vote.uni.sync", BOOL, &[EVERY_LANE, BOOL], Inaccessible),
    op(Barrier, "llvm.nvvm.barrier0", Void, &[], All).until(20),
    op(Barrier, "llvm.nvvm.barrier.cta.sync.aligned.all", Void, &[ZERO], All).since(21),
    op(ThreadId, "llvm.nvvm.read.ptx.sreg.tid.x", I32, &[], Nothing),
    op(ThreadId, "llvm.nvvm.read.ptx.sreg.laneid", I32, &[], Nothing),
];

const SPIRV: &[Operation] = &[
    op(Ballot, "llvm.spv.wave.any", BOOL, &[BOOL], Nothing),
    op(Ballot, "llvm.spv.wave.all", BOOL, &[BOOL], Nothing),
    op(Ballot, "llvm.spv.wave.active.countbits", I32, &[BOOL], Nothing),
    op(Ballot, "llvm.spv.wave.ballot", Mask, &[BOOL], Nothing),
    op(Ballot, "llvm.spv.wave.is.first.lane", BOOL, &[], Inaccessible),
    op(LaneShuffle, "llvm.spv.wave.readlane.*", Data, &[Data, Lane(1)], Nothing),
    op(WaveReduce, "llvm.spv.wave.reduce.sum.*", Data, &[Data], Nothing),
    op(WaveReduce, "llvm.spv.wave.reduce.max.*", Data, &[Data], Nothing),
    op(WaveReduce, "llvm.spv.wave.reduce.umin.i32", I32, &[I32], Nothing),
    op(Barrier, "_Z7barrierj", Void, &[OneOf(32, &[1, 3])], All),
    op(ThreadId, "_Z13get_global_idj", Int(64), &[ZERO], Nothing),
];

const OPENCL: &[Operation] = &[
    op(Ballot, "_Z16sub_group_balloti", Mask, &[I32], All),
    op(Ballot, "_Z25sub_group_non_uniform_anyi", I32, &[I32], All),
    op(LaneShuffle, "_Z17sub_group_shuffleij", I32, &[I32, Lane(1)], All),
    op(LaneShuffle, "_Z21sub_group_shuffle_xorij", I32, &[I32, DISTANCE], All),
    op(LaneShuffle, "_Z19sub_group_broadcastij", I32, &[I32, FIXED_LANE], All),
    op(WaveReduce, "_Z20sub_group_reduce_addi", I32, &[I32], All),
    op(WaveReduce, "_Z32sub_group_non_uniform_reduce_maxj", I32, &[I32], All),
    op(WaveReduce, "_Z28sub_group_scan_exclusive_addi", I32, &[I32], All),
    op(Barrier, "_Z7barrierj", Void, &[OneOf(32, &[1, 3])], All),
    op(ThreadId, "_Z13get_global_idj", Int(64), &[ZERO], Nothing),
];

impl Vendor {
    pub fn draw(profile: Profile, target: &Target, dice: &Dice) -> Self {
        use Vendor::*;
        dice.pick(match target.family {
            _ if profile == Profile::Spirv => &[Spirv],
            Family::Amd => &[Amd],
            Family::Nvidia => &[Nvidia],
            Family::Spirv => &[Spirv, OpenCl],
            _ if profile == Profile::ShuffleChain => &[Intel],
            Family::Spir => &[Intel, Intel, OpenCl],
            Family::Other => &[Intel, Amd, Nvidia, Spirv],
        })
    }

    pub fn operations(self) -> &'static [Operation] {
        match self {
            Self::Intel => INTEL,
            Self::Amd => AMD,
            Self::Nvidia => NVIDIA,
            Self::Spirv => SPIRV,
            Self::OpenCl => OPENCL,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lockstep_ir::lane_ops::LaneCall;

    #[test]
    fn the_oracle_knows_every_operation() {
        for operation in [INTEL, AMD, NVIDIA, SPIRV, OPENCL].into_iter().flatten() {
            let row = LaneCall::from_name(&operation.name.replace('*', "i32"));
            let found = row.map(|row| (row.arity, row.op.is_convergent()));
            assert_eq!(found, Some((operation.args.len(), operation.feature != ThreadId)), "{}", operation.name);
        }
    }
}
