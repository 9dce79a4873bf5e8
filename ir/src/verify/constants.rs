use super::operations::{self, Operand, pointer, same};
use super::types::is_value_type;
use super::{Check, Verifier};
use crate::{Constant, ConstantKind, Name, Op, SmallVec, Type};

impl Verifier<'_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> Check {
        let ty = constant.ty();
        self.ty(ty)?;
        constant.parts().iter().try_for_each(|part| self.constant(part))?;
        let is_valid = match (constant.kind(), self.module.resolve(ty)) {
            (ConstantKind::Int(bits), Type::Int(width)) => bits.bits() <= (*width).into(),
            (ConstantKind::Float(bits), Type::Float(kind)) => 128 - bits.leading_zeros() <= kind.bits(),
            (ConstantKind::Zero, Type::Int(_) | Type::Float(_)) => false,
            (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => is_value_type(ty),
            (ConstantKind::Aggregate(parts), Type::Vector(lanes, element)) => {
                return elements(parts, (*lanes).into(), element);
            }
            (ConstantKind::Aggregate(parts), Type::Array(length, element)) => return elements(parts, *length, element),
            (ConstantKind::Aggregate(parts), Type::Struct(structure)) => {
                require!(
                    parts.len() == structure.fields.len(),
                    "{ty} has {} fields, not {}",
                    structure.fields.len(),
                    parts.len()
                );
                return parts
                    .iter()
                    .zip(&structure.fields)
                    .try_for_each(|(part, field)| same(part.ty(), field, "a field"));
            }
            (ConstantKind::Splat(scalar), _) => ty.is_vector() && scalar.ty().matches(ty.scalar()),
            (ConstantKind::Bytes(bytes), Type::Array(length, element)) => {
                bytes.len() as u64 == *length && **element == Type::Int(8)
            }
            (
                ConstantKind::Global(name) | ConstantKind::DsoLocalEquivalent(name) | ConstantKind::NoCfi(name),
                Type::Ptr(space, _),
            ) => {
                return self.address(name, *space);
            }
            (ConstantKind::BlockAddress(function, block), _) => {
                return pointer(ty).and(self.block_address(function, block));
            }
            (ConstantKind::PtrAuth(parts), Type::Ptr(..)) => parts.len() >= 2,
            (ConstantKind::Expr(expr), _) => {
                use Op::*;
                let is_pure =
                    matches!(expr.op, Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) | Select | GetElementPtr(_))
                        || matches!(
                            expr.op,
                            ExtractElement | InsertElement | ShuffleVector | ExtractValue(_) | InsertValue(_)
                        );
                require!(is_pure, "`{}` cannot be a constant expression", expr.op.keyword());
                let operands: SmallVec<Operand, 4> = expr.operands.iter().map(|part| (part.ty(), Some(part))).collect();
                return self.operation(&expr.op, ty, &operands).and(operations::flags(&expr.op, expr.flags, ty));
            }
            _ => false,
        };
        require!(is_valid, "`{constant:.60}` is not a value of type {ty}");
        Ok(())
    }

    fn address(&self, name: &Name, space: u32) -> Check {
        let global = self.module.global(name).ok_or_else(|| format!("@{name} is not defined"))?;
        let is_code = self.layout.program_space != 0 && self.module.functions.contains_key(name);
        let actual = global.address_space.unwrap_or(if is_code { self.layout.program_space } else { 0 });
        require!(actual == space, "@{name} is in address space {actual}, not {space}");
        Ok(())
    }

    fn block_address(&mut self, name: &Name, block: &Name) -> Check {
        let function = self.module.functions.get(name).ok_or_else(|| format!("@{name} is no function"))?;
        let labels = || function.order.iter().filter_map(|&id| function.blocks.get(id)?.name.as_ref()).collect();
        require!(
            self.labels.entry(&function.name).or_insert_with(labels).contains(block),
            "@{name} has no block %{block}"
        );
        Ok(())
    }
}

fn elements(parts: &[Constant], length: u64, element: &Type) -> Check {
    require!(parts.len() as u64 == length, "a constant has {} elements, but its type has {length}", parts.len());
    parts.iter().try_for_each(|part| same(part.ty(), element, "an element"))
}
