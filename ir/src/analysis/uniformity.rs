//! Which values are the same in all lanes that compute them together, and which blocks keep a loop's lanes together.
//!
//! The model is maximal convergence: lanes meet again at every acyclic join, and those that leave a loop early wait at
//! its exit. Divergence spreads in three ways: from an operand to its user, from a branch to the phis where its sides
//! meet, and from a loop that lanes leave at different times to every use of its values after it.
//!
//! Branches are followed one loop level at a time, with each inner loop standing as a single node, its header. That
//! graph is acyclic, so a sweep in reverse post-order finds the node where the sides of a branch have all met.
//!
//! A uniform value may still be poison or `undef` in some lanes. Branching on such a value is UB, and `freeze`, which
//! could give each lane its own choice, counts as divergent.

use super::{Cfg, LoopId, Loops};
use crate::intrinsics::Intrinsic;
use crate::lane_ops::{LaneCall, LaneOp, Over, SourceLane};
use crate::{BlockId, CastOp, Flags, Function, Inst, InstId, Module, Op, SecondaryMap, SmallVec, Value};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Uniformity {
    uniform_params: Vec<bool>,
    divergent: SecondaryMap<InstId, bool>,
    /// The loops that lanes may leave at different times or by different exits.
    divergent_loops: SecondaryMap<LoopId, bool>,
    /// For a node that only some lanes of its level may reach, where they meet the others.
    partial: SecondaryMap<BlockId, Option<Meeting>>,
}

#[derive(Clone, Copy, Debug)]
enum Meeting {
    At(BlockId),
    /// In the next iteration, after the loop, or never.
    Beyond,
}

impl Uniformity {
    /// In a function with an irreducible cycle, which has no agreed groups, only arguments and constants are uniform.
    pub fn new(module: &Module, function: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let amd = module.triple.as_ref().is_some_and(|triple| triple.as_str().starts_with("amdgcn"));
        let uniform_params = (function.params.iter())
            .map(|param| {
                param.attrs.type_of("byval").is_none() && (function.is_kernel() || amd && param.attrs.has("inreg"))
            })
            .collect();
        if !loops.is_reducible() {
            let (divergent, divergent_loops) = (SecondaryMap::with_default(true), SecondaryMap::with_default(true));
            return Self { uniform_params, divergent, divergent_loops, ..Self::default() };
        }
        let mut spread = Spread::new(function, cfg, loops, Self { uniform_params, ..Self::default() });
        spread.record_dependences(module);
        spread.run()
    }

    /// Whether the lanes that compute the value together all get the same.
    pub fn is_uniform(&self, value: &Value) -> bool {
        match value {
            Value::Param(index) => self.uniform_params[*index as usize],
            Value::Inst(id) => !self.divergent[*id],
            _ => true,
        }
    }

    /// Whether the lanes that enter the loop together also leave it together.
    pub fn is_uniform_loop(&self, id: LoopId) -> bool {
        !self.divergent_loops[id]
    }

    /// Whether `block` is reached by all the lanes that entered the loop, whenever it is reached at all.
    ///
    /// The block must lie directly in the loop, or be the header of a loop that does.
    pub fn keeps_lanes(&self, loops: &Loops, id: LoopId, block: BlockId) -> bool {
        self.is_uniform_loop(id) && (loops[id].header == block || self.partial[block].is_none())
    }
}

/// The operands whose divergence an instruction inherits; none if it is divergent whatever they are.
fn inherited<'i>(module: &Module, function: &Function, inst: &'i Inst) -> Option<&'i [Value]> {
    let all = &inst.operands[..];
    // Each lane makes its own choice of NaN bits, and of whatever fast-math flags leave open.
    if inst.flags.intersects(Flags::FAST - Flags::NNAN - Flags::NINF) {
        return None;
    }
    match &inst.op {
        Op::Cast(CastOp::BitCast) => function.type_of(&all[0]).float_kind().is_none().then_some(all),
        Op::Freeze => {
            matches!(all[0], Value::Param(index) if function.params[index as usize].attrs.has("noundef")).then_some(all)
        }
        Op::Load(access) => {
            // These spaces are global, constant or shared memory on every GPU target.
            let shared = matches!(function.type_of(&all[0]).address_space(), Some(1..=4));
            (shared && access.atomic.is_none() && !inst.flags.contains(Flags::VOLATILE)).then_some(all)
        }
        Op::Call(_) => match module.lane_call(inst) {
            Some(row) => inherited_by_lane_call(row, inst),
            None => {
                let exact = |known: &Intrinsic| known.is_pure() && *known != Intrinsic::IsConstant;
                inst.intrinsic().filter(exact).filter(|_| inst.ty.int_width().is_some()).map(|_| all)
            }
        },
        Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Phi => Some(all),
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::ExtractValue(_) | Op::InsertValue(_) => {
            Some(all)
        }
        Op::GetElementPtr(_) | Op::Br | Op::Switch | Op::IndirectBr => Some(all),
        _ => None,
    }
}

fn inherited_by_lane_call(row: LaneCall, inst: &Inst) -> Option<&[Value]> {
    let args = inst.args();
    let member_mask = row.member_mask.map_or(&[][..], |position| &args[position..=position]);
    match row.op {
        LaneOp::Ballot { .. } | LaneOp::CountTrue => Some(member_mask),
        LaneOp::Reduce { over: Over::Group, .. } if inst.ty.int_width().is_some() => Some(member_mask),
        LaneOp::Shuffle(SourceLane::First | SourceLane::UniformIndex | SourceLane::WrappedUniformIndex) => Some(&[]),
        LaneOp::Shuffle(SourceLane::Index) => Some(&args[1..]),
        LaneOp::WaveSize => Some(&[]),
        LaneOp::Id(kind) if kind.uniform => Some(args),
        _ => None,
    }
}

struct Spread<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    loops: &'a Loops,
    facts: Uniformity,
    blocks: SecondaryMap<InstId, Option<BlockId>>,
    heirs: SecondaryMap<InstId, SmallVec<InstId, 2>>,
    /// For each loop, the instructions after it that inherit from a value in it.
    late_heirs: SecondaryMap<LoopId, Vec<InstId>>,
    exits: SecondaryMap<LoopId, Vec<BlockId>>,
    /// Whether a block's phis have been marked for its forward edges, and for its back edges.
    joined: SecondaryMap<BlockId, [bool; 2]>,
    pending: Vec<InstId>,
    pending_loops: Vec<LoopId>,
}

impl<'a> Spread<'a> {
    fn new(function: &'a Function, cfg: &'a Cfg, loops: &'a Loops, facts: Uniformity) -> Self {
        Self {
            function,
            cfg,
            loops,
            facts,
            blocks: function.inst_blocks(),
            heirs: SecondaryMap::new(),
            late_heirs: SecondaryMap::new(),
            exits: SecondaryMap::new(),
            joined: SecondaryMap::new(),
            pending: Vec::new(),
            pending_loops: Vec::new(),
        }
    }

    fn record_dependences(&mut self, module: &Module) {
        let (function, loops) = (self.function, self.loops);
        for &block in self.cfg.reverse_post_order() {
            for &successor in function.successors(block) {
                loops.left_between(block, successor).for_each(|left| self.exits[left].push(successor));
            }
            for &id in &function.blocks[block].insts {
                let Some(operands) = inherited(module, function, &function.insts[id]) else {
                    self.mark(id);
                    continue;
                };
                for operand in operands {
                    if let Some((used, Some(home))) = operand.as_inst().map(|used| (used, self.blocks[used])) {
                        self.heirs[used].push(id);
                        loops.left_between(home, block).for_each(|left| self.late_heirs[left].push(id));
                    } else if !self.facts.is_uniform(operand) {
                        self.mark(id);
                    }
                }
            }
        }
    }

    fn run(mut self) -> Uniformity {
        loop {
            if let Some(id) = self.pending.pop() {
                std::mem::take(&mut self.heirs[id]).into_iter().for_each(|heir| self.mark(heir));
                let targets = &self.function.insts[id].blocks;
                if let Some(block) = self.blocks[id].filter(|_| self.function.insts[id].is_terminator()) {
                    self.split(self.loops.innermost(block), targets);
                }
            } else if let Some(id) = self.pending_loops.pop() {
                std::mem::take(&mut self.late_heirs[id]).into_iter().for_each(|heir| self.mark(heir));
                self.split(self.loops[id].parent, &self.exits[id].clone());
            } else {
                return self.facts;
            }
        }
    }

    fn mark(&mut self, id: InstId) {
        if !std::mem::replace(&mut self.facts.divergent[id], true) {
            self.pending.push(id);
        }
    }

    /// Follows lanes that part ways for `targets`, within one level, until they have all met.
    fn split(&mut self, level: Option<LoopId>, targets: &[BlockId]) {
        let mut frontier = BTreeSet::new();
        let mut some_gone = self.advance(level, targets, &mut frontier);
        let mut passed = Vec::new();
        let mut meeting = Meeting::Beyond;
        while let Some((_, node)) = frontier.pop_first() {
            self.mark_phis(node, false);
            if frontier.is_empty() && !some_gone {
                meeting = Meeting::At(node);
                break;
            }
            passed.push(node);
            // What an earlier split has marked is skipped whole, which keeps the total time near linear.
            let next = match (self.facts.partial[node], self.loops.headed_by(node)) {
                (Some(Meeting::At(block)), _) => vec![block],
                (Some(Meeting::Beyond), _) => Vec::new(),
                (None, Some(inner)) => self.exits[inner].clone(),
                (None, None) => self.function.successors(node).to_vec(),
            };
            some_gone |= self.advance(level, &next, &mut frontier);
        }
        passed.into_iter().for_each(|node| self.facts.partial[node] = Some(meeting));
    }

    /// Adds the targets that lie ahead in this level to the frontier. Says whether lanes may go anywhere else.
    fn advance(
        &mut self,
        level: Option<LoopId>,
        targets: &[BlockId],
        frontier: &mut BTreeSet<(Option<usize>, BlockId)>,
    ) -> bool {
        let mut some_gone = targets.is_empty();
        for &target in targets {
            match level {
                Some(id) if target == self.loops[id].header => self.mark_phis(target, true),
                Some(id) if !self.loops.contains(id, target) => {
                    if !std::mem::replace(&mut self.facts.divergent_loops[id], true) {
                        self.pending_loops.push(id);
                    }
                }
                _ => {
                    frontier.insert((self.cfg.position(target), target));
                    continue;
                }
            }
            some_gone = true;
        }
        some_gone
    }

    /// Marks the phis that tell apart lanes which arrive by different back edges, or by different forward edges.
    fn mark_phis(&mut self, block: BlockId, back_edges: bool) {
        if std::mem::replace(&mut self.joined[block][usize::from(back_edges)], true) {
            return;
        }
        let (function, cfg) = (self.function, self.cfg);
        for &id in function.phis(block) {
            let entries = function.insts[id].operands.iter().zip(&function.insts[id].blocks);
            let mut values = entries
                .filter(|&(_, &from)| (cfg.position(from) >= cfg.position(block)) == back_edges)
                .map(|(value, _)| value);
            if values.next().is_some_and(|first| values.any(|value| value != first)) {
                self.mark(id);
            }
        }
    }
}
