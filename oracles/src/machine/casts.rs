//! Conversions.

use super::operations::Operand;
use super::value::any_poison;
use super::{Lowered, Machine, Scalar, Value};
use crate::term::FALSE;
use lockstep_ir::{CastOp, Flags, Type};

impl Machine<'_, '_> {
    pub(super) fn cast(&mut self, cast: CastOp, flags: Flags, operand: &Operand, to: &Type) -> Lowered<Value> {
        use CastOp::*;
        let g = self.g;
        let kinds = self.kinds(to)?;
        let width = kinds[0].width();
        let (from_space, to_space) = (operand.ty.address_space().unwrap_or(0), to.address_space().unwrap_or(0));
        if cast == BitCast {
            let is_lane_for_lane = kinds.len() == operand.value.len();
            return Ok(if is_lane_for_lane { operand.value.clone() } else { self.regroup(&operand.value, width) });
        }
        self.each_lane(std::slice::from_ref(operand), |machine, x| {
            let (scalar, a) = (x[0], x[0].bits);
            let is_negative = if flags.contains(Flags::NNEG) { g.sign(a) } else { FALSE };
            Ok(match cast {
                Trunc => {
                    let wraps =
                        |flag, signed| if flags.contains(flag) { g.not(g.fits(a, width, signed)) } else { FALSE };
                    scalar
                        .with_bits(g.resize(a, width))
                        .poisoned_if(g, g.or(wraps(Flags::NSW, true), wraps(Flags::NUW, false)))
                }
                ZExt | SExt => scalar.with_bits(g.extend(a, width, cast == SExt)).poisoned_if(g, is_negative),
                FpTrunc | FpExt => {
                    machine.convert_float(flags, machine.format(&operand.ty)?, machine.format(to)?, scalar)
                }
                FpToUi | FpToSi => {
                    let (whole, fits) = g.float_to_int(machine.format(&operand.ty)?, a, width, cast == FpToSi);
                    scalar.with_bits(whole).poisoned_if(g, g.not(fits))
                }
                UiToFp | SiToFp => scalar
                    .with_bits(g.float_from_int(machine.format(to)?, a, cast == SiToFp))
                    .poisoned_if(g, is_negative),
                PtrToInt | PtrToAddr => Scalar::new(
                    g.resize(machine.expose_address(from_space, scalar, cast == PtrToInt), width),
                    scalar.poison,
                ),
                IntToPtr => machine.pointer_from_int(to_space, scalar),
                AddrSpaceCast => machine.cast_address_space(from_space, to_space, scalar),
                BitCast => scalar,
            })
        })
    }

    /// The same bits in lanes of another width, laid out as memory would have them. A lane is poison if a bit of it is.
    pub(super) fn regroup(&self, lanes: &[Scalar], width: u32) -> Value {
        let g = self.g;
        let own = g.width(lanes[0].bits);
        let count = lanes.len() as u32 * own / width;
        let from_lowest = |index: u32, count: u32| if self.layout.big_endian { count - 1 - index } else { index };
        let lane = |index: u32| {
            let low = from_lowest(index, count) * width;
            let piece = |position: u32| {
                let scalar = lanes[from_lowest(position, lanes.len() as u32) as usize];
                let (start, end) = (low.max(position * own), (low + width).min((position + 1) * own));
                scalar.with_bits(g.extract(scalar.bits, start - position * own, end - start))
            };
            let pieces: Value = (low / own..=(low + width - 1) / own).map(piece).collect();
            Scalar::new(g.concat_all(pieces.iter().map(|piece| piece.bits)), any_poison(g, &pieces))
        };
        (0..count).map(lane).collect()
    }
}
