//! Reading another lane's value. A lane outside the group gives poison.

use crate::machine::calls::Site;
use crate::machine::value::{any_poison, select_value};
use crate::machine::{Lowered, Machine, Scalar, Value};
use crate::term::{FALSE, TRUE, Term};
use lockstep_ir::lane_ops::{PtxShuffle, SourceLane};

impl<'a> Machine<'_, 'a> {
    pub(super) fn shuffle_lanes(
        &mut self,
        site: &Site<'a, '_>,
        from: SourceLane,
        group: &[Term],
        sizes: &[u32],
    ) -> Lowered<Value> {
        let g = self.g;
        let args = &site.args[self.lane];
        let own = g.int(64, self.lane as u64);
        let position = match from {
            SourceLane::First | SourceLane::ByteAddress => 0,
            SourceLane::DownIntoNext | SourceLane::Ptx(_) => 2,
            _ => 1,
        };
        let given = args[position].value[0];
        let index = g.resize(given.bits, 64);
        let size = self.wave_size(sizes);
        // Wrapping matters only past the smallest wave.
        let wrapped = |lane: Term| {
            if g.below(lane, sizes[0].into()) == TRUE { lane } else { g.and(lane, g.add(size, g.ones(64))) }
        };
        let is_uniform =
            || {
                let others = site
                    .args
                    .iter()
                    .zip(group)
                    .filter(|(args, _)| !args.is_empty())
                    .map(|(args, &is_member)| (args[position].value[0], is_member));
                g.all(others.map(|(other, is_member)| {
                    g.implies(is_member, g.and_not(g.eq(other.bits, given.bits), other.poison))
                }))
            };
        let (value, is_valid) = match from {
            SourceLane::First => {
                let members = site.args.iter().zip(group).take(self.lane).rev().filter(|(args, _)| !args.is_empty());
                return Ok(members.fold(args[0].value.clone(), |later, (args, &is_member)| {
                    select_value(g, is_member, &args[0].value, &later)
                }));
            }
            SourceLane::Ptx(mode) => return self.ptx_shuffle(site, mode, group),
            SourceLane::Index => (self.read_lane(site, 0, index, group)?, TRUE),
            SourceLane::UniformIndex => (self.read_lane(site, 0, index, group)?, is_uniform()),
            SourceLane::WrappedUniformIndex => (self.read_lane(site, 0, wrapped(index), group)?, is_uniform()),
            SourceLane::ByteAddress => {
                (self.read_lane(site, 1, wrapped(g.shift_by(crate::term::Op::LShr, index, 2)), group)?, TRUE)
            }
            SourceLane::Xor => (self.read_lane(site, 0, g.xor(own, index), group)?, TRUE),
            SourceLane::Up => (self.read_lane(site, 0, g.sub(own, index), group)?, TRUE),
            SourceLane::Down => (self.read_lane(site, 0, g.add(own, index), group)?, TRUE),
            SourceLane::DownIntoNext => {
                let lane = g.add(own, index);
                let current = self.read_lane(site, 0, lane, group)?;
                let next = self.select_lane(site, 1, g.sub(lane, size), group)?;
                if args[0].ty != args[1].ty {
                    return self.unsupported("a shuffle of two types");
                }
                (select_value(g, g.ult(lane, size), &current, &next), TRUE)
            }
        };
        let is_poison = g.or(given.poison, g.not(is_valid));
        Ok(value.into_iter().map(|scalar| scalar.poisoned_if(g, is_poison)).collect())
    }

    /// `shfl.sync`: within a segment of lanes, and the lane's own value past the segment's end.
    fn ptx_shuffle(&mut self, site: &Site<'a, '_>, mode: PtxShuffle, group: &[Term]) -> Lowered<Value> {
        let g = self.g;
        let args = &site.args[self.lane];
        let controls = [args[2].value[0], args[3].value[0]];
        let field = |control: Scalar, low: u32| g.resize(g.extract(g.resize(control.bits, 32), low, 5), 64);
        let (own, step, segment) = (g.int(64, self.lane as u64), field(controls[0], 0), field(controls[1], 8));
        let first = g.and(own, segment);
        let limit = g.or(first, g.and(field(controls[1], 0), g.not(segment)));
        let lane = match mode {
            PtxShuffle::Index => g.or(first, g.and(step, g.not(segment))),
            PtxShuffle::Up => g.sub(own, step),
            PtxShuffle::Down => g.add(own, step),
            PtxShuffle::Butterfly => g.xor(own, step),
        };
        let is_in_range = g.not(if mode == PtxShuffle::Up { g.slt(lane, limit) } else { g.slt(limit, lane) });
        let mut value = self.read_lane(site, 1, g.ite(is_in_range, lane, own), group)?;
        if self.kinds(&site.inst.ty)?.len() > value.len() {
            value.push(Scalar::defined(is_in_range));
        }
        Ok(value.into_iter().map(|scalar| scalar.poisoned_if(g, any_poison(g, &controls))).collect())
    }

    /// Reads an argument in another lane, and notes how many lanes that needs.
    fn read_lane(&mut self, site: &Site<'a, '_>, position: usize, lane: Term, group: &[Term]) -> Lowered<Value> {
        let g = self.g;
        match g.small(lane) {
            Some(lane) if lane < self.run.widest_wave.into() => {
                self.run.lanes_needed = self.run.lanes_needed.max(lane as u32 + 1)
            }
            Some(_) => {}
            None => {
                let is_present =
                    g.and(self.guard(), g.and_not(g.below(lane, group.len() as u64), g.equals(lane, self.lane as u64)));
                let known =
                    self.run.reads_present_lane.entry((site.frame.function.name.as_str(), site.id)).or_insert(FALSE);
                *known = g.or(*known, is_present);
            }
        }
        self.select_lane(site, position, lane, group)
    }

    fn select_lane(&self, site: &Site<'a, '_>, position: usize, lane: Term, group: &[Term]) -> Lowered<Value> {
        let g = self.g;
        let kinds = self.kinds(&site.args[self.lane][position].ty)?;
        let mut value: Value = kinds.iter().map(|&kind| self.poison(kind)).collect();
        for (other, args) in site.args.iter().enumerate().filter(|(_, args)| !args.is_empty()) {
            let is_read = g.equals(lane, other as u64);
            if is_read != FALSE {
                let is_absent = if other == self.lane { FALSE } else { g.not(group[other]) };
                let theirs = args[position].value.iter().map(|scalar| scalar.poisoned_if(g, is_absent)).collect();
                value = select_value(g, is_read, &theirs, &value);
            }
        }
        Ok(value)
    }
}
