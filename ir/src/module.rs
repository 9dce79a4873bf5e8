use crate::{Attachment, Attrs, Constant, Function, MdId, MdNode, Metadata, Name, Text, Type};
use indexmap::IndexMap;
use smol_str::SmolStr;
use std::collections::BTreeMap;

/// An insertion-ordered map by name; a `&str` looks up an unquoted name.
pub type NameMap<T> = IndexMap<Name, T, rustc_hash::FxBuildHasher>;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source_filename: Option<Text>,
    pub data_layout: Option<Text>,
    pub triple: Option<Text>,
    pub inline_asm: Vec<Text>,
    /// The body of each named type; none if it is opaque.
    pub types: NameMap<Option<Type>>,
    /// The selection kind of each comdat.
    pub comdats: NameMap<SmolStr>,
    pub variables: NameMap<Variable>,
    pub aliases: NameMap<Alias>,
    pub functions: NameMap<Function>,
    pub named_metadata: Vec<(SmolStr, Vec<Metadata>)>,
    pub metadata: BTreeMap<MdId, MdNode>,
}

/// What variables, aliases and functions have in common.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GlobalProperties {
    pub linkage: Linkage,
    /// Preemption, visibility, DLL storage and thread-local keywords, as spelled and in order.
    pub keywords: Vec<SmolStr>,
    pub unnamed_addr: Option<UnnamedAddr>,
    /// None where the text leaves it to the data layout.
    pub address_space: Option<u32>,
    pub section: Option<Text>,
    pub partition: Option<Text>,
    pub comdat: Option<Name>,
    pub align: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::Display)]
pub enum UnnamedAddr {
    #[strum(serialize = "unnamed_addr")]
    Global,
    #[strum(serialize = "local_unnamed_addr")]
    Local,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub properties: GlobalProperties,
    pub ty: Type,
    pub constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<Constant>,
    /// Trailing sanitizer and code-model clauses, as spelled.
    pub clauses: Vec<SmolStr>,
    pub attrs: Attrs,
    pub metadata: Vec<Attachment>,
    pub line: u32,
}

/// An `alias` or an `ifunc`.
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub properties: GlobalProperties,
    pub ifunc: bool,
    pub ty: Type,
    pub target: Constant,
    pub metadata: Vec<Attachment>,
    pub line: u32,
}

impl Linkage {
    /// Only this module can refer to the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// A compiler may drop the definition once this module no longer uses it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::AvailableExternally | Self::Linkonce | Self::LinkonceOdr)
    }

    /// The linker may put a definition with another meaning in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

impl Module {
    /// The body of a named type, or the type itself if it is unnamed or opaque.
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match ty {
            Type::Named(name) => self.types.get(name).and_then(Option::as_ref).unwrap_or(ty),
            _ => ty,
        }
    }

    /// The type of the field or element at `index` of a struct or array.
    pub fn member<'a>(&'a self, aggregate: &'a Type, index: u64) -> Option<&'a Type> {
        match self.resolve(aggregate) {
            Type::Struct(structure) => structure.fields.get(usize::try_from(index).ok()?),
            Type::Array(length, element) => (index < *length).then_some(element),
            _ => None,
        }
    }

    /// The type that the indices of an `extractvalue` or `insertvalue` select.
    pub fn member_at<'a>(&'a self, aggregate: &'a Type, path: &[u32]) -> Option<&'a Type> {
        path.iter().try_fold(aggregate, |ty, &index| self.member(ty, index.into()))
    }

    /// The type that a `getelementptr` selects, given the indices after its first, each of them if it is constant.
    pub fn indexed_type<'a, 'c>(
        &'a self,
        source: &'a Type,
        indices: impl IntoIterator<Item = Option<&'c Constant>>,
    ) -> Option<&'a Type> {
        indices.into_iter().try_fold(source, |ty, index| match self.resolve(ty) {
            Type::Array(_, element) | Type::Vector(_, element) | Type::ScalableVector(_, element) => Some(&**element),
            _ => self.member(ty, index.filter(|index| index.ty().int_width() == Some(32))?.splat_value()?.as_u64()?),
        })
    }

    /// The properties of the variable, alias or function of this name.
    pub fn global(&self, name: &Name) -> Option<&GlobalProperties> {
        (self.functions.get(name).map(|function| &function.properties))
            .or_else(|| self.variables.get(name).map(|variable| &variable.properties))
            .or_else(|| self.aliases.get(name).map(|alias| &alias.properties))
    }

    /// The node that `metadata` is or refers to.
    pub fn node<'a>(&'a self, metadata: &'a Metadata) -> Option<&'a MdNode> {
        match metadata {
            Metadata::Ref(id) => self.metadata.get(id),
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }
}
