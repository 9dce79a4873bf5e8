use crate::{Name, Text};
use std::sync::Arc;

/// A structural type. Only [`Type::Named`] needs its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    /// A pointer into this address space, with its pointee if it is a typed pointer.
    Ptr(u32, Option<Arc<Type>>),
    Vector(u32, Arc<Type>),
    ScalableVector(u32, Arc<Type>),
    Array(u64, Arc<Type>),
    Struct(Arc<StructType>),
    /// `%name`, defined in [`crate::Module::types`].
    Named(Name),
    Function(Arc<FunctionType>),
    Target(Arc<TargetType>),
    Label,
    Token,
    Metadata,
    X86Amx,
    X86Mmx,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::EnumString,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    Fp128,
    #[strum(serialize = "x86_fp80")]
    X86Fp80,
    #[strum(serialize = "ppc_fp128")]
    PpcFp128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub fields: Vec<Type>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
}

/// `target("name", types..., integers...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Text,
    pub types: Vec<Type>,
    pub integers: Vec<u32>,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

impl Type {
    pub const BOOL: Self = Self::Int(1);

    /// An opaque pointer.
    pub fn ptr(address_space: u32) -> Self {
        Self::Ptr(address_space, None)
    }

    pub fn vector(lanes: u32, element: Type) -> Self {
        Self::Vector(lanes, Arc::new(element))
    }

    pub fn array(length: u64, element: Type) -> Self {
        Self::Array(length, Arc::new(element))
    }

    pub fn structure(fields: Vec<Type>) -> Self {
        Self::Struct(Arc::new(StructType { fields, packed: false }))
    }

    /// The element type of a vector, or the type itself.
    pub fn scalar(&self) -> &Type {
        match self {
            Self::Vector(_, element) | Self::ScalableVector(_, element) => element,
            other => other,
        }
    }

    /// The length of a fixed vector.
    pub fn lanes(&self) -> Option<u32> {
        match self {
            Self::Vector(lanes, _) => Some(*lanes),
            _ => None,
        }
    }

    /// A type of the same shape, scalar or vector, with other elements.
    pub fn with_scalar(&self, scalar: Type) -> Type {
        match self {
            Self::Vector(lanes, _) => Self::vector(*lanes, scalar),
            Self::ScalableVector(lanes, _) => Self::ScalableVector(*lanes, Arc::new(scalar)),
            _ => scalar,
        }
    }

    /// The width of an integer, or of the elements of an integer vector.
    pub fn int_width(&self) -> Option<u32> {
        match self.scalar() {
            Self::Int(width) => Some(*width),
            _ => None,
        }
    }

    /// The format of a float, or of the elements of a float vector.
    pub fn float_kind(&self) -> Option<FloatKind> {
        match self.scalar() {
            Self::Float(kind) => Some(*kind),
            _ => None,
        }
    }

    /// The address space of a pointer, or of the elements of a pointer vector.
    pub fn address_space(&self) -> Option<u32> {
        match self.scalar() {
            Self::Ptr(space, _) => Some(*space),
            _ => None,
        }
    }

    /// Whether it is a vector, fixed or scalable.
    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector(..) | Self::ScalableVector(..))
    }

    /// Whether both are scalars, or vectors of one length.
    pub fn has_shape_of(&self, other: &Type) -> bool {
        match (self, other) {
            (Self::Vector(left, _), Self::Vector(right, _)) => left == right,
            (Self::ScalableVector(left, _), Self::ScalableVector(right, _)) => left == right,
            _ => !self.is_vector() && !other.is_vector(),
        }
    }

    /// Equality as LLVM sees it from version 17 on, where what a pointer points to is no part of its type.
    pub fn matches(&self, other: &Type) -> bool {
        match (self, other) {
            (Self::Ptr(left, _), Self::Ptr(right, _)) => left == right,
            (Self::Vector(..) | Self::ScalableVector(..), _) => {
                self.has_shape_of(other) && self.scalar().matches(other.scalar())
            }
            (Self::Array(m, left), Self::Array(n, right)) => m == n && left.matches(right),
            (Self::Struct(left), Self::Struct(right)) => {
                left.packed == right.packed && all_match(&left.fields, &right.fields)
            }
            (Self::Function(left), Self::Function(right)) => left.matches(right),
            _ => self == other,
        }
    }

    /// The types written inside this one.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let (first, rest): (Option<&Type>, &[Type]) = match self {
            Self::Ptr(_, pointee) => (pointee.as_deref(), &[]),
            Self::Vector(_, element) | Self::ScalableVector(_, element) | Self::Array(_, element) => {
                (Some(element), &[])
            }
            Self::Struct(structure) => (None, &structure.fields),
            Self::Function(signature) => (Some(&signature.result), &signature.params),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }
}

impl FunctionType {
    /// As [`Type::matches`].
    pub fn matches(&self, other: &FunctionType) -> bool {
        self.variadic == other.variadic && self.result.matches(&other.result) && all_match(&self.params, &other.params)
    }
}

fn all_match(left: &[Type], right: &[Type]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left.matches(right))
}
