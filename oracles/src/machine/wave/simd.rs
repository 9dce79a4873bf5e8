//! GenX SIMD control flow, as values: one thread holds the execution mask and the resume masks in vectors.

use crate::machine::operations::Operand;
use crate::machine::value::any_poison;
use crate::machine::{Kind, Lowered, Machine, Scalar, Value};
use lockstep_ir::lane_ops::SimdOp;

impl Machine<'_, '_> {
    pub(super) fn simd_control_flow(&mut self, op: SimdOp, args: &[Operand], results: &[Kind]) -> Lowered<Value> {
        let g = self.g;
        let first = &args[0].value;
        let (given, channels) = (&args[args.len() - 1].value, args[args.len() - 1].value.len());
        let are_masks = args.iter().all(|arg| arg.ty.int_width() == Some(1))
            && args[1..].iter().all(|arg| arg.value.len() == channels)
            && channels <= first.len();
        let pairs = |a: &[Scalar], b: &[Scalar], apply: &dyn Fn(_, _) -> _| -> Value {
            a.iter().zip(b).map(|(a, b)| Scalar::new(apply(a.bits, b.bits), g.or(a.poison, b.poison))).collect()
        };
        let none_on =
            |mask: &[Scalar]| Scalar::new(g.not(g.any(mask.iter().map(|channel| channel.bits))), any_poison(g, mask));
        match op {
            SimdOp::GetEm => Ok(first.clone()),
            SimdOp::SaveMask if are_masks => Ok(self.regroup(first, first.len() as u32)),
            SimdOp::Unmask | SimdOp::Remask if channels == 1 && g.width(given[0].bits) as usize == results.len() => {
                Ok(self.regroup(given, 1))
            }
            SimdOp::Goto if are_masks => {
                let staying = pairs(first, given, &|on, condition| g.and(on, condition));
                let leaving = pairs(first, given, &|on, condition| g.and_not(on, condition));
                let resuming = pairs(&args[1].value, &leaving, &|waiting, leaves| g.or(waiting, leaves));
                Ok(staying
                    .iter()
                    .chain(&first[channels..])
                    .chain(&resuming)
                    .copied()
                    .chain([none_on(&staying)])
                    .collect())
            }
            SimdOp::Join if are_masks => {
                let running = pairs(first, given, &|on, waiting| g.or(on, waiting));
                Ok(running.iter().chain(&first[channels..]).copied().chain([none_on(&running)]).collect())
            }
            _ => self.unsupported("SIMD control flow with unusual types"),
        }
    }
}
