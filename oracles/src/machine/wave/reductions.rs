//! Ballots, votes, reductions and scans. A result is poison if any contribution is.

use crate::machine::calls::Site;
use crate::machine::{Kind, Lowered, Machine, Scalar, Value};
use crate::term::float::Format;
use crate::term::{FALSE, Part, Source, Symbol, TRUE, Term};
use lockstep_ir::Flags;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::lane_ops::{Combine, LaneOp, Over};

impl<'a> Machine<'_, 'a> {
    pub(super) fn vote(&self, site: &Site<'a, '_>, op: LaneOp, group: &[Term], kinds: &[Kind]) -> Value {
        let g = self.g;
        let predicate = match op {
            LaneOp::Ballot { predicate } => predicate,
            LaneOp::CountTrue => Some(0),
            _ => None,
        };
        let given = |lane: usize| {
            predicate
                .and_then(|position| site.args[lane].get(position))
                .map_or(Scalar::defined(TRUE), |arg| arg.value[0])
        };
        let votes: Vec<Term> = group
            .iter()
            .enumerate()
            .map(|(lane, &is_member)| g.and_not(is_member, g.is_zero(given(lane).bits)))
            .collect();
        let poison = g.any(group.iter().enumerate().map(|(lane, &is_member)| g.and(is_member, given(lane).poison)));
        let number = match op {
            LaneOp::CountTrue => g.count_ones(self.lane_bits(&votes)),
            LaneOp::IsFirst => g.not(g.any(group[..self.lane].iter().copied())),
            _ => self.lane_bits(&votes),
        };
        let width = kinds[0].width();
        let all = g.resize(number, width * kinds.len() as u32);
        (0..kinds.len() as u32).map(|element| Scalar::new(g.extract(all, element * width, width), poison)).collect()
    }

    pub(super) fn reduce_lanes(
        &mut self,
        site: &Site<'a, '_>,
        position: usize,
        combine: Combine,
        over: Over,
        group: &[Term],
        results: &[Kind],
    ) -> Lowered<Value> {
        let g = self.g;
        let own = &site.args[self.lane];
        let kinds = self.kinds(&own[position].ty)?;
        let is_float = matches!(kinds[0], Kind::Float(_));
        let combine = match combine {
            Combine::GenIsaCode => g
                .small(own[1].value[0].bits)
                .and_then(Combine::from_genisa_code)
                .filter(|code| code.1 == is_float)
                .map(|code| code.0),
            combine => Some(combine),
        };
        let (Some(combine), Some((contributes, is_poison)), false) =
            (combine, self.contributors(site, over, group), matches!(kinds[0], Kind::Pointer(_)))
        else {
            return self.unsupported("this form of a reduction over lanes");
        };
        let mut value = Value::new();
        for (element, (&kind, result)) in kinds.iter().zip(results).enumerate() {
            let lanes =
                site.args.iter().zip(&contributes).filter(|(args, counts)| !args.is_empty() && **counts != FALSE);
            let inputs: Vec<(Term, Scalar)> =
                lanes.map(|(args, &counts)| (counts, args[position].value[element])).collect();
            let poison = g.or(is_poison, g.any(inputs.iter().map(|&(counts, scalar)| g.and(counts, scalar.poison))));
            let bits = match kind {
                // A compiler may know the result for no contributions, or for equal ones.
                Kind::Float(format)
                    if self.is_replay() && inputs.iter().all(|input| input.1.bits == inputs[0].1.bits) =>
                {
                    self.unknown(format.width())
                }
                Kind::Float(format) if self.is_replay() && matches!(combine, Combine::Min | Combine::Max) => {
                    self.float_extremum(combine, format, &inputs)
                }
                // The order of a float reduction is open, so only equal contributions are known to give equal results.
                Kind::Float(format) => {
                    let seed = g.int(64, self.scene.number_of(&format!("lanes {combine:?}")) as u64);
                    let digest = inputs.iter().fold(seed, |digest, &(counts, scalar)| {
                        let number = g.ite(
                            g.is_nan(format, scalar.bits),
                            g.int(format.width(), format.nan()),
                            g.numeric(format, scalar.bits),
                        );
                        g.ite(counts, self.digest(digest, [number]), digest)
                    });
                    g.input(Symbol::int(Source::Approximation).part(Part::Float(format)), format.width(), &[digest])
                }
                _ => self.combine_ints(combine, &inputs, own[position].value[element].bits),
            };
            value.push(Scalar::new(g.resize(bits, result.width()), poison));
        }
        Ok(value)
    }

    /// Vendors differ on NaNs and on the sign of a zero, so those results are unknown.
    fn float_extremum(&mut self, combine: Combine, format: Format, inputs: &[(Term, Scalar)]) -> Term {
        let g = self.g;
        let intrinsic = if combine == Combine::Min { Intrinsic::Minimum } else { Intrinsic::Maximum };
        let (mut best, mut has_any) = (g.zero(format.width()), FALSE);
        for &(counts, scalar) in inputs {
            let pair = [Scalar::defined(best), Scalar::defined(scalar.bits)];
            let better =
                self.float_intrinsic(intrinsic, Flags::empty(), format, &pair).map_or(best, |result| result.bits);
            best = g.ite(counts, g.ite(has_any, better, scalar.bits), best);
            has_any = g.or(has_any, counts);
        }
        g.ite(g.or(g.is_nan(format, best), g.is_float_zero(format, best)), self.unknown(format.width()), best)
    }

    /// Whether each lane contributes to this lane's result, and where that result is poison regardless.
    fn contributors(&mut self, site: &Site<'a, '_>, over: Over, group: &[Term]) -> Option<(Vec<Term>, Term)> {
        let g = self.g;
        let (lane, own) = (self.lane, &site.args[self.lane]);
        let mut is_poison = FALSE;
        let mut contributes = Vec::new();
        for (other, &is_member) in group.iter().enumerate() {
            let counts = match over {
                Over::Group => TRUE,
                Over::Lower => g.bool(other < lane),
                Over::LowerOrSelf => g.bool(other <= lane),
                Over::Cluster(position) => {
                    let size = g
                        .small(own[position].value[0].bits)
                        .filter(|size| size.is_power_of_two() && *size <= 64)? as usize;
                    // Telling this cluster size from the next takes two clusters.
                    self.run.lanes_needed = self.run.lanes_needed.max((2 * size as u32).min(self.run.widest_wave));
                    g.bool(other / size == lane / size)
                }
                Over::Prefix { inclusive, predicate } => {
                    let flag = |args: &[crate::machine::operations::Operand], position: usize| {
                        args.get(position).map_or(Scalar::defined(FALSE), |arg| {
                            arg.value[0].with_bits(g.not(g.is_zero(arg.value[0].bits)))
                        })
                    };
                    let (is_inclusive, holds) = (flag(own, inclusive), flag(&site.args[other], predicate));
                    let is_reached = if other == lane { is_inclusive.bits } else { g.bool(other < lane) };
                    let is_unwritten = if other == lane {
                        g.any([is_inclusive.poison, holds.poison, g.not(holds.bits)])
                    } else {
                        FALSE
                    };
                    is_poison = g.any([is_poison, is_unwritten, g.all([is_member, is_reached, holds.poison])]);
                    g.and(is_reached, holds.bits)
                }
            };
            contributes.push(g.and(is_member, counts));
        }
        Some((contributes, is_poison))
    }

    fn combine_ints(&self, combine: Combine, inputs: &[(Term, Scalar)], own: Term) -> Term {
        use Combine::*;
        let g = self.g;
        let width = g.width(own);
        let identity = match combine {
            Add | Sub | UMax | Or | Xor | GenIsaCode => g.zero(width),
            Mul => g.int(width, 1),
            UMin | And => g.ones(width),
            Min => g.not(g.sign_mask(width)),
            Max => g.sign_mask(width),
            Any => return g.any(inputs.iter().map(|&(counts, scalar)| g.and_not(counts, g.is_zero(scalar.bits)))),
            All => return g.not(g.any(inputs.iter().map(|&(counts, scalar)| g.and(counts, g.is_zero(scalar.bits))))),
            AllEqual => return g.all(inputs.iter().map(|&(counts, scalar)| g.implies(counts, g.eq(scalar.bits, own)))),
        };
        inputs.iter().fold(identity, |total, &(counts, scalar)| {
            let operand = g.ite(counts, scalar.bits, identity);
            match combine {
                Sub => g.sub(total, operand),
                Mul => g.mul(total, operand),
                UMin | Min => g.min(total, operand, combine == Min),
                UMax | Max => g.max(total, operand, combine == Max),
                And => g.and(total, operand),
                Or => g.or(total, operand),
                Xor => g.xor(total, operand),
                _ => g.add(total, operand),
            }
        })
    }
}
