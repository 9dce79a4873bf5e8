//! Attributes and metadata that promise something about a value: `noundef`, a range, a class of floats.

use crate::Feature;
use crate::builder::Builder;
use crate::constants::WIDEST;
use crate::dialect::{attachment, tuple, word};
use lockstep_ir::{Attr, Attrs, Constant, ConstantKind, Inst, Metadata, Op, Type};

/// Masks of `llvm.is.fpclass`: NaN, infinite, both, zero, negative zero, subnormal, negative, positive.
pub const FLOAT_CLASSES: &[u16] = &[0x003, 0x003, 0x204, 0x207, 0x060, 0x020, 0x090, 0x03c, 0x3c0];

impl Builder<'_> {
    /// Attributes for a parameter or a result of this type; often none.
    pub fn promises(&mut self, ty: &Type) -> Attrs {
        // A branch on poison in any one lane is UB, and front ends mark the arguments of such code.
        let expected = self.swarm.is_convergent() && self.dice.chance(70);
        let promised = self.tries(Feature::ValueAttributes, 50);
        let defined = (expected || promised && self.dice.chance(50)).then(|| word("noundef"));
        defined.into_iter().chain(if promised { self.restriction(ty) } else { None }).collect()
    }

    /// An attribute that rules out some values of `ty`, if the version has one.
    pub fn restriction(&self, ty: &Type) -> Option<Attr> {
        match ty.scalar() {
            Type::Int(width) if self.target.since(19) => {
                let [ConstantKind::Int(low), ConstantKind::Int(high)] = self.range(*width)?.map(|c| c.kind().clone())
                else {
                    return None;
                };
                Some(Attr::Range { width: *width, low, high })
            }
            Type::Float(_) if self.target.since(17) => Some(Attr::NoFpClass(self.dice.pick(FLOAT_CLASSES))),
            Type::Ptr(..) if !ty.is_vector() => Some(word("nonnull")),
            _ => None,
        }
    }

    /// The bounds of a range that holds 1, and so is rarely missed by every input.
    fn range(&self, width: u32) -> Option<[Constant; 2]> {
        (3..=WIDEST).contains(&width).then(|| {
            let reach = || 1i128 << self.dice.below(width - 2);
            let low = self.dice.pick(&[0, 0, 1, -1, -reach()]);
            let high = self.dice.pick(&[reach() + 1, reach() * 2, i128::MIN >> (WIDEST - width)]);
            [low, high].map(|bound| Constant::int(width, bound))
        })
    }

    pub fn range_metadata(&self, ty: &Type) -> Option<Metadata> {
        let Type::Int(width) = ty else { return None };
        Some(tuple(self.range(*width)?.map(|bound| Metadata::Value(bound.into()))))
    }

    /// Sometimes promises something about the result of a call.
    pub fn promise_result(&mut self, inst: &mut Inst) {
        if !crate::builder::is_plain(&inst.ty) || !self.tries(Feature::ValueAttributes, 40) {
            return;
        }
        if self.dice.chance(30) {
            inst.metadata.extend(self.range_metadata(&inst.ty).map(|range| attachment("range", range)));
        } else if let Op::Call(call) = &mut inst.op {
            let defined = self.dice.chance(40).then(|| word("noundef"));
            let restriction = self.restriction(&inst.ty).filter(|_| self.dice.chance(70));
            call.result_attrs = defined.into_iter().chain(restriction).collect();
        }
    }
}
