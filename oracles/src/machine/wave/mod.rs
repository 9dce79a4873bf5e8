//! Operations across the lanes of a wave.
//!
//! The *group* of a call is the set of lanes that execute it together: those whose path condition holds in this copy
//! of the block and, if the call has a convergence token, that hold the same token.

mod launch;
mod reductions;
mod shuffles;
mod simd;

use super::calls::Site;
use super::operations::Operand;
use super::{Gathering, Kind, Lowered, Machine, Scalar, Value};
use crate::scene::Region;
use crate::term::{Op, Source, Symbol, TRUE, Term};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::lane_ops::{IdKind, LaneCall, LaneOp};

/// The bytes of a launch's parameters that LLVM takes to be readable, and their alignment.
const LAUNCH_RECORD: (u64, u64) = (256, 16);

/// For each lane, whether each lane is in its group.
pub(super) enum Groups {
    Common(Vec<Term>),
    ByLane(Vec<Vec<Term>>),
}

impl Groups {
    pub fn of(&self, lane: usize) -> &[Term] {
        match self {
            Self::Common(group) => group,
            Self::ByLane(groups) => &groups[lane],
        }
    }
}

impl<'a> Machine<'_, 'a> {
    /// `member_mask` is the argument that lists the lanes that take part.
    pub(super) fn groups(&mut self, site: &Site<'a, '_>, member_mask: Option<usize>) -> Groups {
        let g = self.g;
        let lanes = 0..self.threads.len();
        let present: Vec<Term> = lanes.clone().map(|lane| self.guard_of(lane)).collect();
        let mask = |lane: usize| Some(g.resize(site.args[lane].get(member_mask?)?.value[0].bits, 64));
        let group = |lane: usize| -> Vec<Term> {
            let shares_token = |other: usize| site.tokens.get(lane).map_or(TRUE, |&own| g.eq(own, site.tokens[other]));
            let is_listed = |other: usize| mask(lane).map_or(TRUE, |mask| g.bit(mask, other as u32));
            lanes.clone().map(|other| g.all([present[other], shares_token(other), is_listed(other)])).collect()
        };
        let groups = if site.tokens.is_empty() && member_mask.is_none() {
            Groups::Common(present.clone())
        } else {
            Groups::ByLane(lanes.clone().map(group).collect())
        };
        if self.module.callee(site.inst).map_or(&site.call.attrs, |callee| &callee.attrs).has("convergent") {
            self.check_promised_convergence();
        }
        if self.is_replay() {
            let mut seen = Vec::new();
            for lane in self.active_lanes() {
                let group = self.lane_bits(groups.of(lane));
                if !seen.contains(&group) {
                    seen.push(group);
                    let (function, loop_depth) = (site.frame.function, site.frame.loop_depth());
                    self.run.gatherings.push(Gathering {
                        function,
                        call: site.id,
                        group,
                        repeats: false,
                        loop_depth,
                        member_mask: mask(lane),
                    });
                }
            }
        }
        groups
    }

    pub(super) fn new_token(&mut self) -> Term {
        self.tokens_made += 1;
        self.g.int(32, u64::from(self.tokens_made) << 6)
    }

    /// A token names the execution of the call that made it, and the first lane of the group there.
    pub(super) fn make_token(&mut self, site: &Site<'a, '_>, intrinsic: Intrinsic) -> Lowered<Vec<Value>> {
        let g = self.g;
        let execution = self.new_token();
        self.run.uses_anchor |= intrinsic == Intrinsic::ConvergenceAnchor;
        let active = self.active_lanes();
        let is_one_group =
            site.tokens.is_empty() || active.array_windows().all(|&[a, b]| site.tokens[a] == site.tokens[b]);
        self.for_each_lane(site, |machine, _| {
            let token = match (intrinsic, machine.frames.last()) {
                (Intrinsic::ConvergenceEntry, Some(promises)) => promises.entry_tokens[machine.lane],
                _ if is_one_group => execution,
                _ => active.iter().rev().fold(execution, |later, &other| {
                    let is_member = g.and(machine.guard_of(other), g.eq(site.tokens[other], site.tokens[machine.lane]));
                    g.ite(is_member, g.add_int(execution, other as u64), later)
                }),
            };
            Ok([Scalar::defined(token)].into())
        })
    }

    pub(super) fn lane_call(&mut self, site: &Site<'a, '_>, row: LaneCall) -> Lowered<Vec<Value>> {
        let g = self.g;
        let fixed = |&(position, value): &(usize, u64)| {
            site.inst.args()[position].as_const().and_then(|given| given.as_u64()) == Some(value)
        };
        let kinds = self.kinds(&site.inst.ty)?;
        if !row.fixed.iter().all(fixed) {
            return self.call_unknown(site);
        } else if site.args.iter().flatten().any(|arg| arg.value.is_empty())
            || kinds.is_empty() != matches!(row.op, LaneOp::Barrier { .. })
        {
            return self.unsupported(format!("{} with an unusual type", row.name));
        }
        let sizes = self.scene.target.wave_sizes(row.name);
        let groups =
            if row.op.is_convergent() { self.groups(site, row.member_mask) } else { Groups::Common(Vec::new()) };
        if !matches!(row.op, LaneOp::Id(_) | LaneOp::Simd(_)) {
            self.run.widest_wave = self.run.widest_wave.min(sizes[sizes.len() - 1]);
        }
        let number = |bits: Term| [Scalar::defined(g.resize(bits, kinds[0].width()))].into();
        self.for_each_lane(site, |machine, args| {
            let group = groups.of(machine.lane);
            if let Some(position) = row.member_mask {
                let mask = machine.well_defined(args[position].value[0], "a member mask that is poison or undef").bits;
                machine.undefined_if(
                    g.not(g.bit(g.resize(mask, 64), machine.lane as u32)),
                    "a lane that is missing from its own member mask",
                );
            }
            match row.op {
                LaneOp::Shuffle(from) => machine.shuffle_lanes(site, from, group, sizes),
                LaneOp::Ballot { .. } | LaneOp::CountTrue | LaneOp::IsFirst => {
                    Ok(machine.vote(site, row.op, group, &kinds))
                }
                LaneOp::Reduce { value, combine, over } => {
                    machine.reduce_lanes(site, value, combine, over, group, &kinds)
                }
                LaneOp::Barrier { aligned } => {
                    machine.wave_barrier(site, row.name, aligned, group, args).map(|()| Value::new())
                }
                LaneOp::LaneId => Ok(number(machine.lane_id(sizes))),
                LaneOp::WaveSize => Ok(number(machine.wave_size(sizes))),
                LaneOp::CountLowerBits { first_lane } => {
                    let (mask, base) = (args[0].value[0], args[1].value[0]);
                    let lower = g.not(g.shift(Op::Shl, g.ones(64), machine.lane_id(sizes)));
                    let count = g.count_ones(g.and(g.resize(mask.bits, 32), g.extract(lower, first_lane, 32)));
                    Ok([Scalar::new(
                        g.add(base.bits, g.resize(count, g.width(base.bits))),
                        g.or(mask.poison, base.poison),
                    )]
                    .into())
                }
                LaneOp::Id(id) => Ok([machine.thread_id(row.name, id, kinds[0], args.first())].into()),
                LaneOp::Simd(op) => machine.simd_control_flow(op, args, &kinds),
            }
        })
    }

    /// One of the sizes that the hardware may have and that hold all the lanes, in 64 bits.
    fn wave_size(&self, sizes: &[u32]) -> Term {
        let g = self.g;
        let lanes = (self.threads.len() as u32).next_power_of_two();
        let (least, most) = (sizes[0].max(lanes), sizes[sizes.len() - 1].max(lanes));
        let choice = g.input(Symbol::int(Source::WaveSize), 2, &[]);
        let size = |doublings: u32| g.int(64, (8 << doublings).clamp(least, most).into());
        g.ite(g.bit(choice, 1), g.ite(g.bit(choice, 0), size(3), size(2)), g.ite(g.bit(choice, 0), size(1), size(0)))
    }

    /// Without convergent operations one thread runs, as any lane.
    fn lane_id(&self, sizes: &[u32]) -> Term {
        let g = self.g;
        if self.scene.is_wave {
            return g.int(64, self.lane as u64);
        }
        g.and(g.resize(g.input(Symbol::int(Source::LaneId), 6, &[]), 64), g.add(self.wave_size(sizes), g.ones(64)))
    }

    fn thread_id(&mut self, name: &str, id: IdKind, kind: Kind, dimension: Option<&Operand>) -> Scalar {
        let g = self.g;
        let symbol = Symbol::int(Source::Id { name: self.scene.number_of(name) as u16, uniform: id.uniform });
        let lane = g.int(8, if id.uniform { 0 } else { self.lane as u64 });
        if let Kind::Pointer(space) = kind {
            let block = self.foreign_block(symbol, &[lane], space, Some(Region::Constant));
            let pointer = self.foreign_pointer(symbol, lane, space, block);
            let is_readable = self.is_dereferenceable(space, pointer, g.int(64, LAUNCH_RECORD.0));
            self.stage.assume(g.all([
                is_readable,
                self.is_aligned(pointer, LAUNCH_RECORD.1),
                g.not(g.is_zero(pointer.bits)),
            ]));
            return pointer;
        }
        let dimension = dimension.map_or(Scalar::defined(g.zero(32)), |dimension| dimension.value[0]);
        let width =
            id.range.map_or(kind.width(), |(low, high)| (high - low).next_power_of_two().ilog2().min(kind.width()));
        let mut number = g.resize(g.input(symbol, width, &[lane, g.resize(dimension.bits, 32)]), kind.width());
        if let Some((low, high)) = id.range {
            number = g.add_int(g.ite(g.below(number, high - low), number, g.zero(kind.width())), low);
        }
        let kernel = self.scene.program(crate::Side::Source);
        if let Some(limit) = launch::most_threads(kernel.module, kernel.function, name) {
            self.doubt_if(
                g.not(g.below(g.resize(number, 64), limit)),
                "a thread beyond the stated size of the workgroup",
            );
        }
        Scalar::new(number, dimension.poison)
    }

    fn wave_barrier(
        &mut self,
        site: &Site<'a, '_>,
        name: &str,
        aligned: bool,
        group: &[Term],
        args: &[Operand],
    ) -> Lowered<()> {
        let g = self.g;
        if aligned {
            let is_missing =
                self.run.lanes.iter().zip(group).map(|(lane, &is_member)| g.and_not(lane.enters, is_member));
            self.undefined_if(g.any(is_missing), "an aligned barrier that only some lanes reach");
        }
        // LLVM moves accesses across a barrier whose declaration says that it touches no memory.
        let declarations = site.inst.callee().into_iter().flat_map(|callee| self.scene.declarations(callee));
        let orders_memory =
            !self.is_replay() || declarations.into_iter().all(|callee| callee.attrs.memory_effects().other.is_all());
        let mut inputs = Vec::new();
        for arg in args {
            inputs.extend(self.kinds(&arg.ty)?.into_iter().zip(arg.value.iter().copied()));
        }
        // Newer versions spell `barrier0` as the aligned barrier number zero.
        let (name, inputs) = if name == "nvvm.barrier0" {
            ("nvvm.barrier.cta.sync.aligned.all", vec![(Kind::Int(32), Scalar::defined(g.zero(32)))])
        } else {
            (name, inputs)
        };
        self.barrier(name, inputs, self.lane_bits(group), orders_memory)
    }
}
