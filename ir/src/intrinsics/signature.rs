use crate::{FloatKind, FunctionType, SmallVec, Type};
use std::fmt;

/// The result and the parameters of an intrinsic.
pub(super) struct Signature(pub Slot, pub &'static [Slot]);

/// A pattern for one type. Each `Any...` is an overloaded type, and the others refer to those by position.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Void,
    Token,
    Md,
    Int(u32),
    /// An integer of this width that must be a literal.
    Imm(u32),
    /// A pointer that is no part of the name.
    Ptr,
    Any,
    AnyInt,
    AnyFloat,
    AnyPtr,
    /// A pointer or a vector of them.
    AnyPtrs,
    AnyVector,
    AnyPtrVector,
    AnyIntVector,
    AnyFloatVector,
    Same(usize),
    Element(usize),
    /// `i1`, or a vector of as many of them.
    Mask(usize),
    Pair(&'static Slot, &'static Slot),
    /// Left to LLVM to check.
    Unchecked,
}

type Overloads<'a> = SmallVec<&'a Type, 4>;

impl Signature {
    pub fn is_overloaded(&self) -> bool {
        self.slots().any(Slot::is_overloaded)
    }

    pub fn immediates(&self) -> impl Iterator<Item = usize> {
        self.1.iter().enumerate().filter(|(_, slot)| matches!(slot, Slot::Imm(_))).map(|(position, _)| position)
    }

    /// The overloaded types, if the signature fits.
    pub fn overloads<'a>(&self, signature: &'a FunctionType) -> Option<Overloads<'a>> {
        if signature.variadic || signature.params.len() != self.1.len() {
            return None;
        }
        let pairs = || self.slots().zip([&signature.result].into_iter().chain(&signature.params));
        let mut overloads = Overloads::new();
        pairs().try_for_each(|(slot, ty)| slot.collect(ty, &mut overloads))?;
        pairs().all(|(slot, ty)| slot.fits(ty, &overloads)).then_some(overloads)
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        [self.0].into_iter().chain(self.1.iter().copied())
    }
}

impl Slot {
    fn is_overloaded(self) -> bool {
        use Slot::*;
        match self {
            Any | AnyInt | AnyFloat | AnyPtr | AnyPtrs | AnyVector | AnyPtrVector | AnyIntVector | AnyFloatVector => {
                true
            }
            Pair(first, second) => first.is_overloaded() || second.is_overloaded(),
            _ => false,
        }
    }

    fn collect<'a>(self, ty: &'a Type, overloads: &mut Overloads<'a>) -> Option<()> {
        if let Self::Pair(first, second) = self {
            let [left, right] = pair(ty)?;
            first.collect(left, overloads)?;
            second.collect(right, overloads)?;
        } else if self.is_overloaded() {
            overloads.push(ty);
        }
        Some(())
    }

    fn fits(self, ty: &Type, overloads: &[&Type]) -> bool {
        match self {
            Self::Void => *ty == Type::Void,
            Self::Token => *ty == Type::Token,
            Self::Md => *ty == Type::Metadata,
            Self::Int(width) | Self::Imm(width) => *ty == Type::Int(width),
            Self::Ptr | Self::AnyPtr => matches!(ty, Type::Ptr(..)),
            Self::AnyPtrs => ty.address_space().is_some(),
            Self::Any | Self::Unchecked => true,
            Self::AnyInt => ty.int_width().is_some(),
            Self::AnyFloat => ty.float_kind().is_some(),
            Self::AnyVector => ty.is_vector(),
            Self::AnyPtrVector => ty.is_vector() && ty.address_space().is_some(),
            Self::AnyIntVector => ty.is_vector() && ty.int_width().is_some(),
            Self::AnyFloatVector => ty.is_vector() && ty.float_kind().is_some(),
            Self::Same(index) => ty.matches(overloads[index]),
            Self::Element(index) => ty.matches(overloads[index].scalar()),
            Self::Mask(index) => ty.int_width() == Some(1) && ty.has_shape_of(overloads[index]),
            Self::Pair(first, second) => {
                pair(ty).is_some_and(|[left, right]| first.fits(left, overloads) && second.fits(right, overloads))
            }
        }
    }
}

fn pair(ty: &Type) -> Option<&[Type; 2]> {
    let Type::Struct(structure) = ty else { return None };
    structure.fields.as_slice().try_into().ok()
}

/// A type as the name of an overloaded intrinsic spells it, such as `v4f16`.
pub fn mangle_type(ty: &Type) -> impl fmt::Display {
    Mangled(ty)
}

struct Mangled<'a>(&'a Type);

impl fmt::Display for Mangled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = |f: &mut fmt::Formatter<'_>, types: &[Type]| types.iter().try_for_each(|ty| Mangled(ty).fmt(f));
        match self.0 {
            Type::Int(width) => write!(f, "i{width}"),
            Type::Float(FloatKind::BFloat) => f.write_str("bf16"),
            Type::Float(FloatKind::PpcFp128) => f.write_str("ppcf128"),
            Type::Float(kind) => write!(f, "f{}", kind.bits()),
            Type::Ptr(space, None) => write!(f, "p{space}"),
            Type::Ptr(space, Some(pointee)) => write!(f, "p{space}{}", Mangled(pointee)),
            Type::Vector(lanes, element) => write!(f, "v{lanes}{}", Mangled(element)),
            Type::ScalableVector(lanes, element) => write!(f, "nxv{lanes}{}", Mangled(element)),
            Type::Array(length, element) => write!(f, "a{length}{}", Mangled(element)),
            Type::Struct(structure) => {
                f.write_str("sl_")?;
                all(f, &structure.fields)?;
                f.write_str("s")
            }
            Type::Named(name) => write!(f, "s_{}s", name.as_str().trim_matches('"')),
            Type::Function(signature) => {
                write!(f, "f_{}", Mangled(&signature.result))?;
                all(f, &signature.params)?;
                f.write_str(if signature.variadic { "varargf" } else { "f" })
            }
            Type::Target(target) => {
                write!(f, "t{}", target.name.as_str())?;
                target.types.iter().try_for_each(|ty| write!(f, "_{}", Mangled(ty)))?;
                target.integers.iter().try_for_each(|integer| write!(f, "_{integer}"))?;
                f.write_str("t")
            }
            Type::Void => f.write_str("isVoid"),
            Type::Metadata => f.write_str("Metadata"),
            Type::X86Amx => f.write_str("x86amx"),
            Type::X86Mmx => f.write_str("x86mmx"),
            Type::Label => f.write_str("label"),
            Type::Token => f.write_str("token"),
        }
    }
}
