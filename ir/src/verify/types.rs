use super::{Check, Verifier};
use crate::{Name, Type, limits};

#[derive(Clone, Copy)]
pub(super) struct Facts {
    is_sized: bool,
    /// How deeply it nests, through named types but not through pointers.
    height: u32,
}

/// Whether a register can hold it.
pub(super) fn is_value_type(ty: &Type) -> bool {
    !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata)
}

/// Whether fast-math flags and `nofpclass` apply to it.
pub(super) fn holds_floats(ty: &Type) -> bool {
    match ty {
        Type::Array(_, element) => holds_floats(element),
        Type::Struct(structure) => !structure.fields.is_empty() && structure.fields.iter().all(holds_floats),
        _ => ty.float_kind().is_some(),
    }
}

impl Verifier<'_> {
    pub(super) fn ty(&mut self, ty: &Type) -> Check {
        self.facts(ty, 0).map(drop)
    }

    pub(super) fn sized(&mut self, ty: &Type) -> Check {
        require!(self.facts(ty, 0)?.is_sized, "{ty} has no size");
        Ok(())
    }

    fn facts(&mut self, ty: &Type, depth: u32) -> Check<Facts> {
        let too_deep =
            || format!("a type contains itself, or is nested deeper than the limit of {} levels", limits::MAX_NESTING);
        if depth > limits::MAX_NESTING {
            return Err(too_deep());
        }
        let is_sized = match ty {
            Type::Int(width) => {
                require!((1..=limits::MAX_INT_WIDTH).contains(width), "the width of {ty} is out of range");
                true
            }
            Type::Named(name) => {
                let facts = self.named_facts(name, depth)?;
                return if depth + facts.height > limits::MAX_NESTING { Err(too_deep()) } else { Ok(facts) };
            }
            Type::Ptr(space, _) => {
                require!(*space < 1 << 24, "the address space of {ty} is out of range");
                return Ok(Facts { is_sized: true, height: 0 });
            }
            Type::Vector(lanes, element) | Type::ScalableVector(lanes, element) => {
                require!((1..=limits::MAX_LANES).contains(lanes), "the length of {ty} is out of range");
                // Which target types may be elements is up to each build of LLVM.
                let is_element = matches!(**element, Type::Int(_) | Type::Float(_) | Type::Ptr(..) | Type::Target(_));
                require!(is_element, "a vector cannot hold {element}");
                true
            }
            Type::Array(..) | Type::Struct(_) => {
                let mut parts = ty.parts();
                if let Some(part) = parts.find(|part| !is_value_type(part) || **part == Type::Token) {
                    return Err(format!("an array or struct cannot hold {part}"));
                }
                true
            }
            // A vendor's target type may have a size that is not known here.
            Type::Float(_) | Type::X86Amx | Type::X86Mmx | Type::Target(_) => true,
            Type::Void | Type::Function(_) | Type::Label | Type::Token | Type::Metadata => false,
        };
        ty.parts().try_fold(Facts { is_sized, height: 0 }, |facts, part| {
            let part = self.facts(part, depth + 1)?;
            let is_sized = facts.is_sized && (part.is_sized || matches!(ty, Type::Target(_)));
            Ok(Facts { is_sized, height: facts.height.max(part.height + 1) })
        })
    }

    fn named_facts(&mut self, name: &Name, depth: u32) -> Check<Facts> {
        if let Some(&facts) = self.named_types.get(name) {
            return Ok(facts);
        }
        let (name, body) =
            self.module.types.get_key_value(name).ok_or_else(|| format!("the type %{name} is not defined"))?;
        let facts = match body {
            Some(body @ Type::Struct(_)) => self.facts(body, depth)?,
            Some(body) => return Err(format!("the type %{name} is {body}, but only a struct can have a name")),
            None => Facts { is_sized: false, height: 0 },
        };
        self.named_types.insert(name, facts);
        Ok(facts)
    }
}
