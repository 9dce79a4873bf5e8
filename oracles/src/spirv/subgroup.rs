//! Subgroup instructions and barriers, as calls that the wave model knows.

use super::binary::Instruction;
use super::builtins::mangle;
use super::emit::{Emitter, Sign, exactly, index};
use super::function::Body;
use super::problem::{Lifted, ill_formed, unsupported, unsupported_kind};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::lane_ops::LaneCall;
use lockstep_ir::{IntPredicate, Type, Value};
use rspirv::spirv::{GroupOperation, MemorySemantics, Op, Scope};

const BALLOT: &str = "llvm.spv.wave.ballot";

impl Body<'_, '_> {
    /// An instruction whose name starts with `OpGroup` or `OpSubgroup`.
    pub fn group_operation(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let name = inst.name();
        let scoped = name.starts_with("OpGroup");
        if scoped && self.scope.integer(inst.word(0)?)? != Scope::Subgroup as u64 {
            return Err(unsupported(format_args!("{name} beyond the subgroup")));
        }
        if scoped && !name.starts_with("OpGroupNonUniform") {
            // It is undefined unless the whole subgroup takes part, which the wave model does not ask.
            self.out.assume_exact(name.as_str());
        }
        if inst.op == Op::GroupNonUniformBallotBitCount {
            return self.count_ballot(inst, ty);
        }
        if let Some((combine, sign)) = combination(inst.op) {
            let args = self.values(inst.rest(2))?;
            let stem = match GroupOperation::from_u32(inst.word(1)?) {
                Some(GroupOperation::Reduce) => "non_uniform_reduce",
                Some(GroupOperation::InclusiveScan) => "non_uniform_scan_inclusive",
                Some(GroupOperation::ExclusiveScan) => "non_uniform_scan_exclusive",
                Some(GroupOperation::ClusteredReduce) => "clustered_reduce",
                other => return Err(unsupported_kind("group operation", other, inst.word(1)?)),
            };
            if ty.float_kind().is_some() {
                self.out.assume_exact(name.as_str());
            }
            return self.out.lane_builtin(&format!("sub_group_{stem}_{combine}"), sign, ty, &args);
        }
        let function = match inst.op {
            Op::GroupNonUniformElect => "llvm.spv.wave.is.first.lane",
            Op::GroupNonUniformAll | Op::GroupAll => "llvm.spv.wave.all",
            Op::GroupNonUniformAny | Op::GroupAny => "llvm.spv.wave.any",
            Op::GroupNonUniformBallot => BALLOT,
            Op::GroupNonUniformAllEqual => "sub_group_non_uniform_all_equal",
            Op::GroupNonUniformBroadcast | Op::GroupBroadcast => "sub_group_non_uniform_broadcast",
            Op::GroupNonUniformBroadcastFirst => "sub_group_broadcast_first",
            Op::GroupNonUniformShuffle | Op::SubgroupShuffleINTEL => "sub_group_shuffle",
            Op::GroupNonUniformShuffleXor | Op::SubgroupShuffleXorINTEL => "sub_group_shuffle_xor",
            Op::GroupNonUniformShuffleUp => "sub_group_shuffle_up",
            Op::GroupNonUniformShuffleDown => "sub_group_shuffle_down",
            Op::SubgroupShuffleDownINTEL => "intel_sub_group_shuffle_down",
            _ => return Err(unsupported(name)),
        };
        let args = self.values(inst.rest(usize::from(scoped)))?;
        if function.starts_with("llvm.") {
            return self.out.lane_call(function, ty, &args);
        }
        let answers_with_int = inst.op == Op::GroupNonUniformAllEqual;
        let result = if answers_with_int { &Type::Int(32) } else { ty };
        let result = self.out.lane_builtin(function, Sign::Unsigned, result, &args)?;
        Ok(if answers_with_int { self.out.test(IntPredicate::Ne, &result) } else { self.out.open(result) })
    }

    /// Bits beyond the subgroup's size do not count, and only a ballot is known to have none.
    fn count_ballot(&mut self, inst: &Instruction, ty: &Type) -> Lifted<Value> {
        let args = self.values(inst.rest(2))?;
        let [mask] = exactly(&args)?;
        let callee = mask.as_inst().and_then(|id| self.out.function.insts[id].callee());
        if inst.word(1)? != GroupOperation::Reduce as u32 || callee.is_none_or(|name| name.as_str() != BALLOT) {
            return Err(unsupported(format_args!("{} other than the total of a ballot", inst.name())));
        }
        let counts = self.out.intrinsic(Intrinsic::CtPop, &self.out.type_of(mask), [mask])?;
        let total = self.out.intrinsic(Intrinsic::ReduceAdd, &Type::Int(32), [&counts])?;
        self.out.resize(&total, Sign::Unsigned, super::emit::width(ty)?)
    }

    pub fn control_barrier(&mut self, inst: &Instruction) -> Lifted<()> {
        let [execution, memory, semantics] = [0, 1, 2].map(|operand| self.scope.integer(inst.word(operand)?));
        let (execution, semantics) = (execution?, MemorySemantics::from_bits_retain(semantics? as u32));
        let function = match Scope::from_u32(execution as u32) {
            _ if memory? != execution => return Err(unsupported("OpControlBarrier with two scopes")),
            Some(Scope::Workgroup) => "barrier",
            Some(Scope::Subgroup) => "sub_group_barrier",
            other => return Err(unsupported_kind("barrier scope", other, execution as u32)),
        };
        let orders = semantics.intersects(MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT);
        // In the order of OpenCL's fence flags.
        let kinds =
            [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY, MemorySemantics::IMAGE_MEMORY];
        let flags =
            kinds.iter().rev().fold(0, |flags, &kind| flags << 1 | u32::from(orders && semantics.contains(kind)));
        self.out.barrier(function, index(flags));
        Ok(())
    }
}

impl Emitter<'_> {
    pub fn barrier(&mut self, function: &str, flags: Value) -> Value {
        self.call(&mangle(function, "j"), &Type::Void, &[flags], &["convergent", "nounwind"])
    }

    fn lane_builtin(&mut self, function: &str, sign: Sign, ty: &Type, args: &[Value]) -> Lifted<Value> {
        let parameters = format!("{}{}", sign.pick('i', 'j'), self.overload(args));
        self.lane_call(&mangle(function, &parameters), ty, args)
    }

    fn lane_call(&mut self, symbol: &str, ty: &Type, args: &[Value]) -> Lifted<Value> {
        if LaneCall::from_name(symbol).is_none_or(|row| row.arity != args.len()) {
            return Err(ill_formed("the number of operands is wrong"));
        }
        Ok(self.call(symbol, ty, args, &["convergent", "nounwind"]))
    }
}

/// How a reduction combines values, as OpenCL spells it.
fn combination(op: Op) -> Option<(&'static str, Sign)> {
    use Op::*;
    let combine = match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => "add",
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => "mul",
        GroupSMin | GroupUMin | GroupFMin | GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin => "min",
        GroupSMax | GroupUMax | GroupFMax | GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax => "max",
        GroupBitwiseAndKHR | GroupLogicalAndKHR | GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => "and",
        GroupBitwiseOrKHR | GroupLogicalOrKHR | GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => "or",
        GroupBitwiseXorKHR | GroupLogicalXorKHR | GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => "xor",
        _ => return None,
    };
    Some((combine, Sign::of(!matches!(op, GroupUMin | GroupUMax | GroupNonUniformUMin | GroupNonUniformUMax))))
}
