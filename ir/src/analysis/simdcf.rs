//! GenX SIMD control flow, as its hardware sees it: one register for the execution mask (EM), and one for the resume
//! mask (RM) of each join.
//!
//! These analyses say where a function's values do not fit those registers. They look at reachable blocks only.

mod execution;
mod layout;
mod register;
mod resume;

pub use execution::{ExecutionMasks, Interface, Interfaces, MaskFault, MaskProblem};
pub use layout::{Jump, backward_jump, is_filler, jumps, landing};
pub use resume::{WebFault, WebProblem, check_webs};

use super::Cfg;
use crate::lane_ops::{LaneOp, SimdOp};
use crate::{BlockId, Constant, Function, Inst, InstId, Module, Op, SecondaryMap, SmallVec, Type, Value};

/// The field of a goto's or join's result that is the new EM.
pub const EM_FIELD: u32 = 0;
/// The field of a goto's result that is the new RM.
pub const RM_FIELD: u32 = 1;

/// The SIMD operation that an instruction is, if it has that operation's types.
pub fn simd_op(module: &Module, inst: &Inst) -> Option<SimdOp> {
    let (LaneOp::Simd(op), Op::Call(call)) = (module.lane_call(inst)?.op, &inst.op) else { return None };
    let channels = |ty: &Type| ty.lanes().filter(|_| *ty.scalar() == Type::BOOL);
    let narrows = |em, rm| channels(rm).is_some_and(|narrow| channels(em) >= Some(narrow));
    let packs = |em, bits: &Type| channels(em).is_some_and(|width| *bits == Type::Int(width));
    let gives = |fields: &[&Type]| module.resolve(&inst.ty).parts().eq(fields.iter().copied().chain([&Type::BOOL]));
    match (op, &call.signature.params[..]) {
        (SimdOp::Goto, [em, rm, condition]) => narrows(em, rm) && rm == condition && gives(&[em, rm]),
        (SimdOp::Join, [em, rm]) => narrows(em, rm) && gives(&[em]),
        (SimdOp::GetEm, [em]) => channels(em).is_some() && inst.ty == *em,
        (SimdOp::SaveMask, [em]) => packs(em, &inst.ty),
        (SimdOp::Unmask | SimdOp::Remask, [_, bits]) => packs(&inst.ty, bits),
        _ => false,
    }
    .then_some(op)
}

/// The field of a goto's or join's result that says whether no channel is on; none for other operations.
pub fn flag_field(op: SimdOp) -> Option<u32> {
    match op {
        SimdOp::Goto => Some(2),
        SimdOp::Join => Some(1),
        _ => None,
    }
}

/// The aggregate and the field of an `extractvalue` from an instruction's result.
pub fn extracted(inst: &Inst) -> Option<(InstId, u32)> {
    match &inst.op {
        Op::ExtractValue(path) if path.len() == 1 => Some((inst.operands[0].as_inst()?, path[0])),
        _ => None,
    }
}

fn genx_name(inst: &Inst) -> Option<&str> {
    inst.callee()?.as_str().strip_prefix("llvm.genx.")
}

/// A function with what the analyses of this module look up in it.
pub struct SimdFunction<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub cfg: Cfg,
    ops: SecondaryMap<InstId, Option<SimdOp>>,
    points: SecondaryMap<InstId, Option<Point>>,
    uses: SecondaryMap<InstId, SmallVec<(InstId, usize), 2>>,
}

/// A block and a position in it.
type Point = (BlockId, usize);

impl<'a> SimdFunction<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let (mut ops, mut points) = (SecondaryMap::new(), SecondaryMap::new());
        let mut uses = SecondaryMap::<_, SmallVec<_, _>>::new();
        let cfg = Cfg::new(function);
        for &block in cfg.reverse_post_order() {
            for (position, &id) in function.blocks[block].insts.iter().enumerate() {
                let inst = &function.insts[id];
                (ops[id], points[id]) = (simd_op(module, inst), Some((block, position)));
                for (index, operand) in inst.operands.iter().enumerate() {
                    if let Value::Inst(used) = *operand {
                        uses[used].push((id, index));
                    }
                }
            }
        }
        Self { module, function, cfg, ops, points, uses }
    }

    /// The reachable instructions, in reverse post-order.
    pub fn insts(&self) -> impl Iterator<Item = (InstId, &'a Inst)> {
        let blocks = self.cfg.reverse_post_order().iter();
        blocks.flat_map(|&block| &self.function.blocks[block].insts).map(|&id| (id, &self.function.insts[id]))
    }

    pub fn op(&self, id: InstId) -> Option<SimdOp> {
        self.ops[id]
    }

    /// Each user of an instruction, with the position of the operand.
    pub fn uses(&self, id: InstId) -> &[(InstId, usize)] {
        &self.uses[id]
    }

    /// The block of a reachable instruction.
    pub fn block_of(&self, id: InstId) -> BlockId {
        self.point(id).0
    }

    /// The goto or join from which a value is extracted, and the field.
    pub fn field_of(&self, value: &Value) -> Option<(InstId, u32)> {
        extracted(&self.function.insts[value.as_inst()?])
            .filter(|&(call, _)| self.op(call).and_then(flag_field).is_some())
    }

    fn point(&self, id: InstId) -> Point {
        self.points[id].expect("the instruction is reachable")
    }

    /// Where an operand is read; none if that is at the end of an unreachable block.
    fn point_of_use(&self, user: InstId, index: usize) -> Option<Point> {
        let inst = &self.function.insts[user];
        match inst.op {
            Op::Phi => self.cfg.is_reachable(inst.blocks[index]).then_some((inst.blocks[index], usize::MAX)),
            _ => Some(self.point(user)),
        }
    }

    /// Whether the value is a constant mask with every channel on, or every channel off.
    fn is_constant_mask(&self, value: &Value, on: bool) -> bool {
        // Late in a GenX pipeline, constants are loaded by a call.
        let load = value.as_inst().map(|id| &self.function.insts[id]);
        let load = load.filter(|inst| genx_name(inst).is_some_and(|name| name.starts_with("constantpred")));
        let mask = load.and_then(|inst| inst.args().first()).unwrap_or(value).as_const();
        mask.and_then(|mask| Some((mask, mask.ty().lanes()?)))
            .is_some_and(|(mask, channels)| (0..channels).all(|channel| mask.lane(channel) == Some(Constant::bool(on))))
    }

    fn as_phi(&self, value: &Value) -> Option<InstId> {
        value.as_inst().filter(|&id| self.function.insts[id].op == Op::Phi)
    }

    /// The operands of a phi that arrive from reachable blocks, each with its position.
    fn incoming(&self, phi: InstId) -> impl Iterator<Item = (usize, &'a Value)> {
        let operands = self.function.insts[phi].operands.iter().enumerate();
        operands.filter(move |&(index, _)| self.point_of_use(phi, index).is_some())
    }
}
