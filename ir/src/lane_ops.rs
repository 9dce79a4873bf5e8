//! Every vendor's lane operations and thread ids, mapped onto a few core operations.
//!
//! A row says where a call keeps its operands and how it names lanes; the oracle gives each core operation its
//! meaning. Positions are argument indices.

/// What a call does across the lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneOp {
    /// The first argument as another lane holds it; for [`SourceLane::Ptx`] and [`SourceLane::ByteAddress`], the second.
    Shuffle(SourceLane),
    /// The set of lanes in which the predicate holds, as bits; without a predicate, the group itself.
    Ballot {
        predicate: Option<usize>,
    },
    /// The number of lanes in which the first argument holds.
    CountTrue,
    /// Combines one argument over some lanes of the group.
    Reduce {
        value: usize,
        combine: Combine,
        over: Over,
    },
    /// Whether the executing lane is the lowest of its group.
    IsFirst,
    /// Orders memory among the threads of a workgroup. An aligned barrier is UB unless every lane reaches it together.
    Barrier {
        aligned: bool,
    },
    /// The second argument plus the number of lower lanes whose bit is set in the first, which starts at this lane.
    CountLowerBits {
        first_lane: u32,
    },
    LaneId,
    WaveSize,
    /// A number that is fixed for the thread and the call's arguments.
    Id(IdKind),
    /// GenX SIMD control flow, in which one thread holds the channels in vectors.
    Simd(SimdOp),
}

/// Which lane a shuffle reads. The index is the second argument unless stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceLane {
    Index,
    /// An index that must be the same in the whole group.
    UniformIndex,
    /// As `UniformIndex`, modulo the wave size.
    WrappedUniformIndex,
    /// Four times the lane, modulo the wave size, in the first argument.
    ByteAddress,
    Xor,
    Up,
    Down,
    /// The lane that is the third argument further on, in the first two arguments laid end to end.
    DownIntoNext,
    First,
    /// `shfl.sync` with its member mask, value, offset and clamp.
    Ptx(PtxShuffle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PtxShuffle {
    Index,
    Up,
    Down,
    Butterfly,
}

/// How a reduction combines two values. The operand's type decides between the integer and the float form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Add,
    /// Zero minus the sum.
    Sub,
    Mul,
    UMin,
    UMax,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// Whether any integer is not zero, as 0 or 1.
    Any,
    /// Whether no integer is zero, as 0 or 1.
    All,
    AllEqual,
    /// Named by a GenISA operation code in the second argument.
    GenIsaCode,
}

/// The lanes of the group that contribute to a lane's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Over {
    Group,
    Lower,
    LowerOrSelf,
    /// The aligned cluster whose size is this argument.
    Cluster(usize),
    /// The lower lanes whose predicate holds, and the lane itself if the other argument says so.
    Prefix {
        inclusive: usize,
        predicate: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdKind {
    /// Whether all lanes of a wave get the same number.
    pub uniform: bool,
    /// The half-open range that the hardware guarantees, and that LLVM relies on.
    pub range: Option<(u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SimdOp {
    Goto,
    Join,
    GetEm,
    SaveMask,
    Unmask,
    Remask,
}

/// One row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneCall {
    /// The name without type suffixes or Itanium mangling.
    pub name: &'static str,
    pub op: LaneOp,
    /// The number of arguments.
    pub arity: usize,
    /// The argument that lists the participating lanes.
    pub member_mask: Option<usize>,
    /// Arguments that select a mode, each with the only value that is modelled.
    pub fixed: &'static [(usize, u64)],
}

impl LaneOp {
    /// Whether the result depends on which lanes execute the call together.
    pub fn is_convergent(self) -> bool {
        !matches!(self, Self::CountLowerBits { .. } | Self::LaneId | Self::WaveSize | Self::Id(_) | Self::Simd(_))
    }
}

impl Combine {
    /// The operation that a GenISA code names, and whether it is on floats.
    pub fn from_genisa_code(code: u64) -> Option<(Self, bool)> {
        use Combine::*;
        let by_code = [Add, Mul, UMin, UMax, Min, Max, Or, Xor, And, Add, Mul, Min, Max];
        by_code.get(usize::try_from(code).ok()?).map(|&combine| (combine, code >= 9))
    }
}

impl LaneCall {
    /// The row for a callee's name, if it is a lane operation or an id.
    pub fn from_name(callee: &str) -> Option<Self> {
        if let Some((name, parameters)) = demangle(callee) {
            let row = OPENCL.iter().find(|row| row.name == name)?;
            return Some(if is_unsigned(parameters) { row.unsigned() } else { *row });
        }
        let rest = callee.strip_prefix("llvm.")?;
        let names = |row: &&Self| rest.strip_prefix(row.name).is_some_and(is_type_suffix);
        [INTEL, AMD, NVIDIA, SPIRV].into_iter().flatten().filter(names).max_by_key(|row| row.name.len()).copied()
    }

    fn unsigned(mut self) -> Self {
        if let LaneOp::Reduce { combine, .. } = &mut self.op {
            *combine = match *combine {
                Combine::Min => Combine::UMin,
                Combine::Max => Combine::UMax,
                other => other,
            };
        }
        self
    }

    const fn fixing(self, fixed: &'static [(usize, u64)]) -> Self {
        Self { fixed, ..self }
    }

    const fn masked(self, position: usize) -> Self {
        Self { member_mask: Some(position), ..self }
    }
}

/// Splits `_Z7barrierj` into `barrier` and `j`.
pub fn demangle(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

/// Whether the first of these parameters is an unsigned integer, or a vector of them.
pub fn is_unsigned(mangled_parameters: &str) -> bool {
    let element = mangled_parameters.strip_prefix("Dv").and_then(|vector| vector.split_once('_'));
    element.map_or(mangled_parameters, |(_, element)| element).starts_with(['h', 't', 'j', 'm'])
}

/// Whether the text is empty or only overloads such as `.i32.v4f16`, and so names no other intrinsic.
fn is_type_suffix(suffix: &str) -> bool {
    let is_type = |part: &str| {
        part.trim_start_matches('b')
            .strip_prefix(['i', 'f', 'v', 'p'])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    suffix.is_empty() || suffix.strip_prefix('.').is_some_and(|types| types.split('.').all(is_type))
}

const fn row(name: &'static str, arity: usize, op: LaneOp) -> LaneCall {
    LaneCall { name, op, arity, member_mask: None, fixed: &[] }
}

const fn shuffle(name: &'static str, arity: usize, from: SourceLane) -> LaneCall {
    row(name, arity, LaneOp::Shuffle(from))
}

const fn scan(name: &'static str, arity: usize, combine: Combine, over: Over) -> LaneCall {
    row(name, arity, LaneOp::Reduce { value: 0, combine, over })
}

const fn reduce(name: &'static str, arity: usize, combine: Combine) -> LaneCall {
    scan(name, arity, combine, Over::Group)
}

const fn ptx_vote(name: &'static str, combine: Combine) -> LaneCall {
    row(name, 2, LaneOp::Reduce { value: 1, combine, over: Over::Group }).masked(0)
}

const fn per_thread(name: &'static str, arity: usize, range: Option<(u64, u64)>) -> LaneCall {
    row(name, arity, LaneOp::Id(IdKind { uniform: false, range }))
}

const fn per_wave(name: &'static str, arity: usize, range: Option<(u64, u64)>) -> LaneCall {
    row(name, arity, LaneOp::Id(IdKind { uniform: true, range }))
}

use Combine::*;
const BALLOT: LaneOp = LaneOp::Ballot { predicate: Some(0) };
const BARRIER: LaneOp = LaneOp::Barrier { aligned: false };
const ALIGNED_BARRIER: LaneOp = LaneOp::Barrier { aligned: true };

const INTEL: &[LaneCall] = &[
    shuffle("genx.GenISA.WaveShuffleIndex", 3, SourceLane::Index).fixing(&[(2, 0)]),
    shuffle("genx.GenISA.WaveBroadcast", 3, SourceLane::UniformIndex).fixing(&[(2, 0)]),
    shuffle("genx.GenISA.simdShuffleXor", 2, SourceLane::Xor),
    shuffle("genx.GenISA.simdShuffleDown", 3, SourceLane::DownIntoNext),
    row("genx.GenISA.WaveBallot", 2, BALLOT).fixing(&[(1, 0)]),
    reduce("genx.GenISA.WaveAll", 4, GenIsaCode).fixing(&[(2, 1), (3, 0)]),
    scan("genx.GenISA.WavePrefix", 5, GenIsaCode, Over::Prefix { inclusive: 2, predicate: 3 }).fixing(&[(4, 0)]),
    scan("genx.GenISA.WaveClustered", 4, GenIsaCode, Over::Cluster(2)).fixing(&[(3, 0)]),
    row("genx.GenISA.threadgroupbarrier", 0, BARRIER),
    row("genx.GenISA.simdLaneId", 0, LaneOp::LaneId),
    row("genx.GenISA.simdSize", 0, LaneOp::WaveSize),
    row("genx.simdcf.goto", 3, LaneOp::Simd(SimdOp::Goto)),
    row("genx.simdcf.join", 2, LaneOp::Simd(SimdOp::Join)),
    row("genx.simdcf.get.em", 1, LaneOp::Simd(SimdOp::GetEm)),
    row("genx.simdcf.savemask", 1, LaneOp::Simd(SimdOp::SaveMask)),
    row("genx.simdcf.unmask", 2, LaneOp::Simd(SimdOp::Unmask)),
    row("genx.simdcf.remask", 2, LaneOp::Simd(SimdOp::Remask)),
];

const AMD: &[LaneCall] = &[
    row("amdgcn.ballot", 1, BALLOT),
    shuffle("amdgcn.readfirstlane", 1, SourceLane::First),
    shuffle("amdgcn.readlane", 2, SourceLane::WrappedUniformIndex),
    shuffle("amdgcn.ds.bpermute", 2, SourceLane::ByteAddress),
    reduce("amdgcn.wave.reduce.add", 2, Add),
    reduce("amdgcn.wave.reduce.sub", 2, Sub),
    reduce("amdgcn.wave.reduce.min", 2, Min),
    reduce("amdgcn.wave.reduce.max", 2, Max),
    reduce("amdgcn.wave.reduce.umin", 2, UMin),
    reduce("amdgcn.wave.reduce.umax", 2, UMax),
    reduce("amdgcn.wave.reduce.and", 2, And),
    reduce("amdgcn.wave.reduce.or", 2, Or),
    reduce("amdgcn.wave.reduce.xor", 2, Xor),
    row("amdgcn.s.barrier", 0, BARRIER),
    row("amdgcn.mbcnt.lo", 2, LaneOp::CountLowerBits { first_lane: 0 }),
    row("amdgcn.mbcnt.hi", 2, LaneOp::CountLowerBits { first_lane: 32 }),
    row("amdgcn.wavefrontsize", 0, LaneOp::WaveSize),
    per_thread("amdgcn.workitem.id.x", 0, Some((0, 1024))),
    per_thread("amdgcn.workitem.id.y", 0, Some((0, 1024))),
    per_thread("amdgcn.workitem.id.z", 0, Some((0, 1024))),
    per_wave("amdgcn.workgroup.id.x", 0, None),
    per_wave("amdgcn.workgroup.id.y", 0, None),
    per_wave("amdgcn.workgroup.id.z", 0, None),
    per_wave("amdgcn.dispatch.ptr", 0, None),
    per_wave("amdgcn.implicitarg.ptr", 0, None),
    per_wave("amdgcn.kernarg.segment.ptr", 0, None),
];

const NVIDIA: &[LaneCall] = &[
    shuffle("nvvm.shfl.sync.idx", 4, SourceLane::Ptx(PtxShuffle::Index)).masked(0),
    shuffle("nvvm.shfl.sync.up", 4, SourceLane::Ptx(PtxShuffle::Up)).masked(0),
    shuffle("nvvm.shfl.sync.down", 4, SourceLane::Ptx(PtxShuffle::Down)).masked(0),
    shuffle("nvvm.shfl.sync.bfly", 4, SourceLane::Ptx(PtxShuffle::Butterfly)).masked(0),
    ptx_vote("nvvm.vote.all.sync", And),
    ptx_vote("nvvm.vote.any.sync", Or),
    ptx_vote("nvvm.vote.uni.sync", AllEqual),
    row("nvvm.vote.ballot.sync", 2, LaneOp::Ballot { predicate: Some(1) }).masked(0),
    row("nvvm.activemask", 0, LaneOp::Ballot { predicate: None }),
    row("nvvm.barrier0", 0, ALIGNED_BARRIER),
    row("nvvm.barrier.cta.sync.aligned.all", 1, ALIGNED_BARRIER),
    row("nvvm.barrier.cta.sync.aligned.count", 2, ALIGNED_BARRIER),
    row("nvvm.barrier.cta.sync.all", 1, BARRIER),
    row("nvvm.barrier.cta.sync.count", 2, BARRIER),
    row("nvvm.bar.warp.sync", 1, BARRIER).masked(0),
    row("nvvm.read.ptx.sreg.laneid", 0, LaneOp::LaneId),
    row("nvvm.read.ptx.sreg.warpsize", 0, LaneOp::WaveSize),
    per_thread("nvvm.read.ptx.sreg.tid.x", 0, Some((0, 1024))),
    per_thread("nvvm.read.ptx.sreg.tid.y", 0, Some((0, 1024))),
    per_thread("nvvm.read.ptx.sreg.tid.z", 0, Some((0, 64))),
    per_wave("nvvm.read.ptx.sreg.ntid.x", 0, Some((1, 1025))),
    per_wave("nvvm.read.ptx.sreg.ntid.y", 0, Some((1, 1025))),
    per_wave("nvvm.read.ptx.sreg.ntid.z", 0, Some((1, 65))),
    per_wave("nvvm.read.ptx.sreg.ctaid.x", 0, Some((0, 0x7fff_ffff))),
    per_wave("nvvm.read.ptx.sreg.ctaid.y", 0, Some((0, 0xffff))),
    per_wave("nvvm.read.ptx.sreg.ctaid.z", 0, Some((0, 0xffff))),
    per_wave("nvvm.read.ptx.sreg.nctaid.x", 0, Some((1, 0x8000_0000))),
    per_wave("nvvm.read.ptx.sreg.nctaid.y", 0, Some((1, 0x1_0000))),
    per_wave("nvvm.read.ptx.sreg.nctaid.z", 0, Some((1, 0x1_0000))),
];

const SPIRV: &[LaneCall] = &[
    reduce("spv.wave.all", 1, And),
    reduce("spv.wave.any", 1, Or),
    row("spv.wave.active.countbits", 1, LaneOp::CountTrue),
    row("spv.wave.ballot", 1, BALLOT),
    row("spv.subgroup.ballot", 1, BALLOT),
    reduce("spv.wave.reduce.sum", 1, Add),
    reduce("spv.wave.reduce.min", 1, Min),
    reduce("spv.wave.reduce.max", 1, Max),
    reduce("spv.wave.reduce.umin", 1, UMin),
    reduce("spv.wave.reduce.umax", 1, UMax),
    shuffle("spv.wave.readlane", 2, SourceLane::Index),
    row("spv.wave.is.first.lane", 0, LaneOp::IsFirst),
    row("spv.wave.get.lane.count", 0, LaneOp::WaveSize),
    row("spv.subgroup.local.invocation.id", 0, LaneOp::LaneId),
    row("spv.group.memory.barrier.with.group.sync", 0, BARRIER),
    per_thread("spv.thread.id", 1, None),
    per_thread("spv.thread.id.in.group", 1, None),
    per_wave("spv.group.id", 1, None),
];

const OPENCL: &[LaneCall] = &[
    reduce("sub_group_all", 1, All),
    reduce("sub_group_any", 1, Any),
    reduce("sub_group_non_uniform_all", 1, All),
    reduce("sub_group_non_uniform_any", 1, Any),
    reduce("sub_group_non_uniform_all_equal", 1, AllEqual),
    reduce("sub_group_reduce_add", 1, Add),
    reduce("sub_group_reduce_min", 1, Min),
    reduce("sub_group_reduce_max", 1, Max),
    reduce("sub_group_non_uniform_reduce_add", 1, Add),
    reduce("sub_group_non_uniform_reduce_mul", 1, Mul),
    reduce("sub_group_non_uniform_reduce_min", 1, Min),
    reduce("sub_group_non_uniform_reduce_max", 1, Max),
    reduce("sub_group_non_uniform_reduce_and", 1, And),
    reduce("sub_group_non_uniform_reduce_or", 1, Or),
    reduce("sub_group_non_uniform_reduce_xor", 1, Xor),
    scan("sub_group_scan_inclusive_add", 1, Add, Over::LowerOrSelf),
    scan("sub_group_scan_inclusive_min", 1, Min, Over::LowerOrSelf),
    scan("sub_group_scan_inclusive_max", 1, Max, Over::LowerOrSelf),
    scan("sub_group_scan_exclusive_add", 1, Add, Over::Lower),
    scan("sub_group_scan_exclusive_min", 1, Min, Over::Lower),
    scan("sub_group_scan_exclusive_max", 1, Max, Over::Lower),
    scan("sub_group_non_uniform_scan_inclusive_add", 1, Add, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_add", 1, Add, Over::Lower),
    scan("sub_group_clustered_reduce_add", 2, Add, Over::Cluster(1)),
    scan("sub_group_non_uniform_scan_inclusive_mul", 1, Mul, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_mul", 1, Mul, Over::Lower),
    scan("sub_group_clustered_reduce_mul", 2, Mul, Over::Cluster(1)),
    scan("sub_group_non_uniform_scan_inclusive_min", 1, Min, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_min", 1, Min, Over::Lower),
    scan("sub_group_clustered_reduce_min", 2, Min, Over::Cluster(1)),
    scan("sub_group_non_uniform_scan_inclusive_max", 1, Max, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_max", 1, Max, Over::Lower),
    scan("sub_group_clustered_reduce_max", 2, Max, Over::Cluster(1)),
    scan("sub_group_non_uniform_scan_inclusive_and", 1, And, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_and", 1, And, Over::Lower),
    scan("sub_group_clustered_reduce_and", 2, And, Over::Cluster(1)),
    scan("sub_group_non_uniform_scan_inclusive_or", 1, Or, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_or", 1, Or, Over::Lower),
    scan("sub_group_clustered_reduce_or", 2, Or, Over::Cluster(1)),
    scan("sub_group_non_uniform_scan_inclusive_xor", 1, Xor, Over::LowerOrSelf),
    scan("sub_group_non_uniform_scan_exclusive_xor", 1, Xor, Over::Lower),
    scan("sub_group_clustered_reduce_xor", 2, Xor, Over::Cluster(1)),
    shuffle("sub_group_broadcast", 2, SourceLane::UniformIndex),
    shuffle("sub_group_non_uniform_broadcast", 2, SourceLane::UniformIndex),
    shuffle("sub_group_broadcast_first", 1, SourceLane::First),
    shuffle("sub_group_shuffle", 2, SourceLane::Index),
    shuffle("sub_group_shuffle_xor", 2, SourceLane::Xor),
    shuffle("sub_group_shuffle_up", 2, SourceLane::Up),
    shuffle("sub_group_shuffle_down", 2, SourceLane::Down),
    shuffle("intel_sub_group_shuffle", 2, SourceLane::Index),
    shuffle("intel_sub_group_shuffle_xor", 2, SourceLane::Xor),
    shuffle("intel_sub_group_shuffle_down", 3, SourceLane::DownIntoNext),
    row("sub_group_ballot", 1, BALLOT),
    row("sub_group_elect", 0, LaneOp::IsFirst),
    row("barrier", 1, BARRIER),
    row("work_group_barrier", 1, BARRIER),
    row("sub_group_barrier", 1, BARRIER),
    row("get_sub_group_local_id", 0, LaneOp::LaneId),
    row("get_max_sub_group_size", 0, LaneOp::WaveSize),
    per_thread("get_global_id", 1, None),
    per_thread("get_local_id", 1, None),
    per_thread("get_global_linear_id", 0, None),
    per_thread("get_local_linear_id", 0, None),
    per_wave("get_group_id", 1, None),
    per_wave("get_global_size", 1, None),
    per_wave("get_global_offset", 1, None),
    per_wave("get_local_size", 1, None),
    per_wave("get_enqueued_local_size", 1, None),
    per_wave("get_num_groups", 1, None),
    per_wave("get_work_dim", 0, None),
    per_wave("get_sub_group_id", 0, None),
    per_wave("get_sub_group_size", 0, None),
    per_wave("get_num_sub_groups", 0, None),
];

#[cfg(test)]
mod tests {
    use super::*;

    fn op(name: &str) -> Option<LaneOp> {
        LaneCall::from_name(name).map(|call| call.op)
    }

    #[test]
    fn only_type_suffixes_may_follow_a_name() {
        assert_eq!(op("llvm.amdgcn.readlane.v2bf16"), Some(LaneOp::Shuffle(SourceLane::WrappedUniformIndex)));
        assert_eq!(op("llvm.amdgcn.s.barrier"), Some(BARRIER));
        assert_eq!(op("llvm.amdgcn.s.barrier.signal"), None);
        assert_eq!(op("llvm.amdgcn.s.barrier.init"), None);
        assert_eq!(op("llvm.nvvm.barrier0.popc"), None);
    }

    #[test]
    fn mangling_decides_the_sign_of_an_opencl_reduction() {
        let reduction = |combine| Some(LaneOp::Reduce { value: 0, combine, over: Over::Group });
        assert_eq!(op("_Z20sub_group_reduce_mini"), reduction(Min));
        assert_eq!(op("_Z20sub_group_reduce_minj"), reduction(UMin));
        assert_eq!(op("_Z20sub_group_reduce_maxDv2_t"), reduction(UMax));
        assert_eq!(op("_Z99sub_group_reduce_mini"), None);
    }
}
