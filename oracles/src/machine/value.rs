//! Values as the machine holds them: vectors and aggregates are flattened into scalars.

use crate::term::float::Format;
use crate::term::{FALSE, Graph, Term, ZERO_32, ZERO_64};
use lockstep_ir::{DataLayout, Module, Type};
use smallvec::SmallVec;

/// The most scalars in one value, and the widest integer.
const MOST_SCALARS: u64 = 16_384;
const WIDEST_INTEGER: u32 = 8_192;

/// The block of whatever is no pointer.
pub const NO_BLOCK: Term = ZERO_32;

/// One scalar, or one byte of memory. Where `poison` holds, nothing may depend on the other fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// For a pointer, 64 bits: its offset if it is into the stack, else its address.
    pub bits: Term,
    pub poison: Term,
    /// The object that a pointer is based on.
    pub block: Term,
    /// A bit for each parameter that a pointer is based on.
    pub tags: Term,
}

pub type Value = SmallVec<Scalar, 2>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Also tokens, target extension types and the floats that are only carried around.
    Int(u32),
    Float(Format),
    Pointer(u32),
}

pub type Kinds = SmallVec<Kind, 4>;

impl Scalar {
    pub fn new(bits: Term, poison: Term) -> Self {
        Self { bits, poison, block: NO_BLOCK, tags: ZERO_64 }
    }

    pub fn defined(bits: Term) -> Self {
        Self::new(bits, FALSE)
    }

    pub fn with_bits(self, bits: Term) -> Self {
        Self { bits, ..self }
    }

    pub fn poisoned_if(self, g: &Graph, condition: Term) -> Self {
        Self { poison: g.or(self.poison, condition), ..self }
    }

    pub fn select(g: &Graph, condition: Term, then: Self, otherwise: Self) -> Self {
        let [bits, poison, block, tags] =
            std::array::from_fn(|field| g.ite(condition, then.terms()[field], otherwise.terms()[field]));
        Self { bits, poison, block, tags }
    }

    pub fn terms(self) -> [Term; 4] {
        [self.bits, self.poison, self.block, self.tags]
    }

    pub fn from_terms(terms: &[Term]) -> Self {
        Self { bits: terms[0], poison: terms[1], block: terms[2], tags: terms[3] }
    }

    pub fn has_undef(self, g: &Graph) -> bool {
        g.has_undef(self.bits) || g.has_undef(self.poison) || g.has_undef(self.block)
    }
}

pub fn select_value(g: &Graph, condition: Term, then: &Value, otherwise: &Value) -> Value {
    then.iter().zip(otherwise).map(|(&then, &otherwise)| Scalar::select(g, condition, then, otherwise)).collect()
}

pub fn zero_bytes(g: &Graph, count: usize) -> Value {
    std::iter::repeat_n(Scalar::defined(g.zero(8)), count).collect()
}

pub fn any_poison(g: &Graph, scalars: &[Scalar]) -> Term {
    g.any(scalars.iter().map(|scalar| scalar.poison))
}

impl Kind {
    pub const TOKEN: Self = Self::Int(32);

    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Pointer(_) => 64,
        }
    }

    /// The scalars of a type, or what about it cannot be modelled.
    pub fn of(module: &Module, layout: &DataLayout, ty: &Type) -> Result<Kinds, String> {
        let repeated = |count: u64, element: &Type| {
            let element = Self::of(module, layout, element)?;
            if count.saturating_mul(element.len() as u64) > MOST_SCALARS {
                return Err(format!("a value of more than {MOST_SCALARS} scalars"));
            }
            Ok(element.iter().copied().cycle().take(count as usize * element.len()).collect())
        };
        let kind = match module.resolve(ty) {
            Type::Void | Type::Metadata | Type::Label => return Ok(Kinds::new()),
            Type::Int(width) if *width <= WIDEST_INTEGER => Self::Int(*width),
            Type::Float(kind) => Format::of(*kind).map_or(Self::Int(kind.bits()), Self::Float),
            Type::Ptr(space, _) if layout.pointer_bits(*space) <= 64 => Self::Pointer(*space),
            Type::Token => Self::TOKEN,
            ty @ Type::Target(_) => {
                Self::Int(layout.size_bits(module, ty).filter(|bits| (1..=1024).contains(bits)).unwrap_or(64) as u32)
            }
            Type::Vector(lanes, element) => return repeated((*lanes).into(), element),
            Type::Array(length, element) => return repeated(*length, element),
            Type::Struct(structure) => {
                let mut kinds = Kinds::new();
                for field in &structure.fields {
                    kinds.extend(Self::of(module, layout, field)?);
                    if kinds.len() as u64 > MOST_SCALARS {
                        return Err(format!("a value of more than {MOST_SCALARS} scalars"));
                    }
                }
                return Ok(kinds);
            }
            other => return Err(format!("type {other}")),
        };
        Ok([kind].into())
    }
}
