//! Constants and constant expressions.

use super::operations::Operand;
use super::{Kind, Lowered, Machine, Scalar, Value};
use crate::term::Bits;
use lockstep_ir::{BigUint, Constant, ConstantKind};

impl Machine<'_, '_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> Lowered<Value> {
        let g = self.g;
        let kinds = self.kinds(constant.ty())?;
        let number = |bits: Bits| [Scalar::defined(g.constant(kinds[0].width(), &bits))].into();
        Ok(match constant.kind() {
            ConstantKind::Int(bits) => number(constant.as_u64().map_or_else(|| bits.clone().into(), Bits::Small)),
            ConstantKind::Float(bits) => number(BigUint::from(*bits).into()),
            ConstantKind::Zero => kinds.iter().map(|&kind| self.zero(kind)).collect(),
            ConstantKind::Undef => kinds.iter().map(|&kind| self.undef(kind)).collect(),
            ConstantKind::Poison => kinds.iter().map(|&kind| self.poison(kind)).collect(),
            ConstantKind::Bytes(bytes) => bytes.iter().map(|&byte| Scalar::defined(g.int(8, byte.into()))).collect(),
            ConstantKind::Splat(scalar) => std::iter::repeat_n(self.constant(scalar)?[0], kinds.len()).collect(),
            ConstantKind::Aggregate(parts) => {
                let mut value = Value::with_capacity(kinds.len());
                for part in parts {
                    value.extend(self.constant(part)?);
                }
                value
            }
            ConstantKind::Global(name) => match self.scene.globals.get_index_of(name) {
                Some(index) => [self.global_pointer(index)].into(),
                None => return self.unsupported(format!("the address of @{name}")),
            },
            ConstantKind::Expr(expr) => {
                let operands = expr
                    .operands
                    .iter()
                    .map(|operand| Ok(Operand { ty: operand.ty().clone(), value: self.constant(operand)? }));
                let operands = operands.collect::<Lowered<Vec<_>>>()?;
                self.operate(&expr.op, expr.flags, constant.ty(), &operands)?
            }
            _ => return self.unsupported(format!("the constant {constant}")),
        })
    }

    pub(super) fn zero(&self, kind: Kind) -> Scalar {
        match kind {
            Kind::Pointer(space) => self.null(space),
            _ => Scalar::defined(self.g.zero(kind.width())),
        }
    }
}
