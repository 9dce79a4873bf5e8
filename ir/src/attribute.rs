use crate::{Text, Type};
use num_bigint::BigUint;
use smol_str::SmolStr;
use std::sync::Arc;

/// The attributes of a function, call, parameter or result. Groups such as `#0` are resolved on reading.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs(Option<Arc<[Attr]>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    /// A bare keyword such as `noundef`, including a vendor's.
    Word(SmolStr),
    Align(u64),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    /// `byval`, `byref`, `sret`, `elementtype` and the like, with their type.
    Typed(SmolStr, Type),
    /// The half-open, possibly wrapping range of an integer of this width.
    Range {
        width: u32,
        low: BigUint,
        high: BigUint,
    },
    /// The excluded classes, as the mask that `llvm.is.fpclass` takes.
    NoFpClass(u16),
    Memory(MemoryEffects),
    /// What may be captured other than by returning, and what by returning.
    Captures {
        other: Captured,
        returned: Captured,
    },
    /// Half-open byte ranges.
    Initializes(Vec<(i64, i64)>),
    /// Any other keyword with arguments, such as `allocsize(0, 1)`, and the text between its parentheses.
    Other(SmolStr, SmolStr),
    /// `"key"` or `"key"="value"`.
    String(Text, Option<Text>),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }

    /// The parts of a pointer that a callee may keep. Each full part includes its weaker form.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Captured: u8 {
        const ADDRESS_IS_NULL = 1;
        const ADDRESS = 3;
        const READ_PROVENANCE = 4;
        const PROVENANCE = 12;
    }
}

/// What `memory(...)` allows for each kind of location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub arguments: Access,
    pub inaccessible: Access,
    pub errno: Access,
    pub target: [Access; 2],
    pub other: Access,
}

impl MemoryEffects {
    pub const fn everywhere(access: Access) -> Self {
        Self { arguments: access, inaccessible: access, errno: access, target: [access; 2], other: access }
    }

    /// What both allow.
    pub fn intersection(self, with: Self) -> Self {
        Self {
            arguments: self.arguments & with.arguments,
            inaccessible: self.inaccessible & with.inaccessible,
            errno: self.errno & with.errno,
            target: [self.target[0] & with.target[0], self.target[1] & with.target[1]],
            other: self.other & with.other,
        }
    }

    /// The accesses allowed to at least one kind of location.
    pub fn any(self) -> Access {
        self.arguments | self.inaccessible | self.errno | self.target[0] | self.target[1] | self.other
    }
}

impl Attrs {
    pub fn iter(&self) -> std::slice::Iter<'_, Attr> {
        self.0.as_deref().unwrap_or_default().iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the bare keyword is present.
    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|attr| matches!(attr, Attr::Word(present) if present == word))
    }

    pub fn with(&self, attr: Attr) -> Self {
        self.iter().cloned().chain([attr]).collect()
    }

    /// The type of `byval`, `byref` and the like.
    pub fn type_of(&self, word: &str) -> Option<&Type> {
        self.iter().find_map(|attr| match attr {
            Attr::Typed(present, ty) if present == word => Some(ty),
            _ => None,
        })
    }

    pub fn align(&self) -> Option<u64> {
        self.iter().find_map(|attr| if let Attr::Align(align) = attr { Some(*align) } else { None })
    }

    /// The value of a string attribute; empty if it has none.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.iter().find_map(|attr| match attr {
            Attr::String(present, value) if present.as_str() == key => Some(value.as_ref().map_or("", Text::as_str)),
            _ => None,
        })
    }

    /// A function's effects, from `memory(...)` or from the keywords that it replaced in LLVM 16.
    pub fn memory_effects(&self) -> MemoryEffects {
        let (all, none) = (Access::all(), MemoryEffects::everywhere(Access::empty()));
        let limits = self.iter().filter_map(|attr| match attr {
            Attr::Memory(effects) => Some(*effects),
            Attr::Word(word) => match word.as_str() {
                "readnone" => Some(none),
                "readonly" => Some(MemoryEffects::everywhere(Access::READ)),
                "writeonly" => Some(MemoryEffects::everywhere(Access::WRITE)),
                "argmemonly" => Some(MemoryEffects { arguments: all, ..none }),
                "inaccessiblememonly" => Some(MemoryEffects { inaccessible: all, ..none }),
                "inaccessiblemem_or_argmemonly" => Some(MemoryEffects { arguments: all, inaccessible: all, ..none }),
                _ => None,
            },
            _ => None,
        });
        limits.fold(MemoryEffects::everywhere(all), MemoryEffects::intersection)
    }
}

impl FromIterator<Attr> for Attrs {
    fn from_iter<I: IntoIterator<Item = Attr>>(attrs: I) -> Self {
        let mut attrs = attrs.into_iter().peekable();
        Self(attrs.peek().is_some().then(|| attrs.collect()))
    }
}
