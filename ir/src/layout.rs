//! Sizes, alignments and offsets, as a `target datalayout` string gives them.

use crate::{Module, Name, StructType, TargetType, Type, limits};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A parsed `target datalayout`. Sizes are in bytes unless a name says bits.
///
/// A query gives none for a type that is unsized, scalable, or too large for 64 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub globals_space: u32,
    pointers: BTreeMap<u32, Pointer>,
    integers: BTreeMap<u32, Alignment>,
    floats: BTreeMap<u32, Alignment>,
    vectors: BTreeMap<u32, Alignment>,
    aggregates: Alignment,
    legal_ints: Vec<u32>,
    non_integral: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the data layout has a malformed part `{0}`")]
pub struct LayoutError(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Alignment {
    abi: u64,
    preferred: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pointer {
    bits: u32,
    index_bits: u32,
    align: Alignment,
}

#[derive(Clone, Copy)]
struct Extent {
    bits: u64,
    align: Alignment,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, Alignment::natural(bits.into()));
        let long = (64, Alignment { abi: 4, preferred: 8 });
        Self {
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            globals_space: 0,
            pointers: [(0, Pointer { bits: 64, index_bits: 64, align: Alignment::natural(64) })].into(),
            integers: [natural(1), natural(8), natural(16), natural(32), long].into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            aggregates: Alignment { abi: 1, preferred: 8 },
            legal_ints: Vec::new(),
            non_integral: Vec::new(),
        }
    }
}

impl std::str::FromStr for DataLayout {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let mut layout = Self::default();
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or_else(|| LayoutError(part.into()))?;
        }
        Ok(layout)
    }
}

impl DataLayout {
    /// The layout that the module states, or LLVM's default if it states none.
    pub fn of(module: &Module) -> Result<Self, LayoutError> {
        module.data_layout.as_ref().map_or("", |text| text.as_str()).parse()
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    pub fn is_legal_int(&self, width: u32) -> bool {
        self.legal_ints.contains(&width)
    }

    /// Whether the layout lists the target's native integer widths at all.
    pub fn has_legal_ints(&self) -> bool {
        !self.legal_ints.is_empty()
    }

    /// Whether pointers into this space have no stable integer value.
    pub fn is_non_integral(&self, space: u32) -> bool {
        self.non_integral.contains(&space)
    }

    pub fn size_bits(&self, module: &Module, ty: &Type) -> Option<u64> {
        Some(self.measurer(module).extent(ty)?.bits)
    }

    /// The bytes that a store may overwrite.
    pub fn store_size(&self, module: &Module, ty: &Type) -> Option<u64> {
        Some(self.size_bits(module, ty)?.div_ceil(8))
    }

    /// The distance between the elements of an array.
    pub fn alloc_size(&self, module: &Module, ty: &Type) -> Option<u64> {
        self.measurer(module).extent(ty)?.stride()
    }

    pub fn abi_align(&self, module: &Module, ty: &Type) -> Option<u64> {
        Some(self.measurer(module).extent(ty)?.align.abi)
    }

    pub fn preferred_align(&self, module: &Module, ty: &Type) -> Option<u64> {
        Some(self.measurer(module).extent(ty)?.align.preferred)
    }

    pub fn field_offset(&self, module: &Module, structure: &StructType, index: usize) -> Option<u64> {
        Some(self.measurer(module).place_fields(structure.fields.get(..=index)?, structure.packed)?.last_offset)
    }

    fn pointer(&self, space: u32) -> Pointer {
        *self.pointers.get(&space).unwrap_or_else(|| &self.pointers[&0])
    }

    fn measurer<'a>(&'a self, module: &'a Module) -> Measurer<'a> {
        Measurer { layout: self, module, named: FxHashMap::default(), depth: 0 }
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        let numbers = |text: &str| -> Option<Vec<u32>> {
            text.split(':').map(|field| if field.is_empty() { Some(0) } else { field.parse().ok() }).collect()
        };
        match letter {
            "e" | "E" => self.big_endian = letter == "E",
            "A" => self.alloca_space = rest.parse().ok()?,
            "P" => self.program_space = rest.parse().ok()?,
            "G" => self.globals_space = rest.parse().ok()?,
            "n" => match rest.strip_prefix("i:") {
                Some(spaces) => self.non_integral.extend(numbers(spaces)?),
                None => self.legal_ints.extend(numbers(rest)?),
            },
            "p" => {
                let traits = rest.trim_start_matches(char::is_alphabetic);
                let fields = numbers(traits)?;
                let [space, bits @ 1..=limits::MAX_INT_WIDTH, ref align @ ..] = fields[..] else { return None };
                let index_bits = align.get(2).copied().unwrap_or(bits);
                (1..=limits::MAX_INT_WIDTH).contains(&index_bits).then_some(())?;
                self.pointers.insert(space, Pointer { bits, index_bits, align: Alignment::parse(align)? });
                if traits.len() < rest.len() {
                    self.non_integral.push(space);
                }
            }
            "i" | "f" | "v" | "a" => {
                let fields = numbers(rest)?;
                let align = Alignment::parse(&fields[1..])?;
                match letter {
                    "i" => self.integers.insert(fields[0], align),
                    "f" => self.floats.insert(fields[0], align),
                    "v" => self.vectors.insert(fields[0], align),
                    _ => Some(std::mem::replace(&mut self.aggregates, align)),
                };
            }
            // Stack and function pointer alignment and name mangling do not affect the layout of a value.
            "S" | "s" | "F" | "m" => {}
            _ => return None,
        }
        Some(())
    }
}

impl Alignment {
    fn natural(bits: u64) -> Self {
        let bytes = bits.div_ceil(8).next_power_of_two();
        Self { abi: bytes, preferred: bytes }
    }

    fn parse(bits: &[u32]) -> Option<Self> {
        let bytes = |bits: u32| (bits == 0 || bits >= 8 && bits.is_power_of_two()).then(|| u64::from(bits / 8).max(1));
        let abi = bytes(*bits.first()?)?;
        Some(Self { abi, preferred: bits.get(1).map_or(Some(abi), |&bits| bytes(bits))?.max(abi) })
    }
}

impl Extent {
    fn stride(self) -> Option<u64> {
        self.bits.div_ceil(8).checked_next_multiple_of(self.align.abi)
    }
}

/// One query. It remembers named types, since a few lines of them can describe an exponentially large tree.
struct Measurer<'a> {
    layout: &'a DataLayout,
    module: &'a Module,
    named: FxHashMap<Name, Extent>,
    depth: u32,
}

struct Placement {
    last_offset: u64,
    end: u64,
    align: u64,
}

impl Measurer<'_> {
    fn extent(&mut self, ty: &Type) -> Option<Extent> {
        let layout = self.layout;
        let listed = |table: &BTreeMap<u32, Alignment>, bits: u64| {
            let entry = u32::try_from(bits).ok().and_then(|bits| table.get(&bits));
            Extent { bits, align: entry.copied().unwrap_or(Alignment::natural(bits)) }
        };
        Some(match ty {
            Type::Int(width) => {
                let (_, &align) = layout.integers.range(width..).next().or(layout.integers.last_key_value())?;
                Extent { bits: (*width).into(), align }
            }
            Type::Float(kind) => listed(&layout.floats, kind.bits().into()),
            Type::Ptr(space, _) => {
                let pointer = layout.pointer(*space);
                Extent { bits: pointer.bits.into(), align: pointer.align }
            }
            Type::Vector(lanes, element) => {
                listed(&layout.vectors, self.extent(element)?.bits.checked_mul((*lanes).into())?)
            }
            Type::X86Mmx => listed(&layout.vectors, 64),
            Type::X86Amx => Extent { bits: 8192, align: Alignment::natural(512) },
            Type::Array(length, element) => {
                let element = self.extent(element)?;
                Extent { bits: element.stride()?.checked_mul(*length)?.checked_mul(8)?, align: element.align }
            }
            Type::Struct(structure) => {
                let Placement { end, align, .. } = self.place_fields(&structure.fields, structure.packed)?;
                let abi = if structure.packed { 1 } else { align.max(layout.aggregates.abi) };
                let preferred = align.max(layout.aggregates.preferred);
                let bits = end.checked_next_multiple_of(align)?.checked_mul(8)?;
                Extent { bits, align: Alignment { abi, preferred } }
            }
            Type::Named(name) => self.named_extent(name)?,
            Type::Target(target) => self.extent(&target.layout_type()?)?,
            Type::Void | Type::ScalableVector(..) | Type::Function(_) | Type::Label | Type::Token | Type::Metadata => {
                return None;
            }
        })
    }

    fn named_extent(&mut self, name: &Name) -> Option<Extent> {
        if let Some(&extent) = self.named.get(name) {
            return Some(extent);
        }
        // Only a type that contains itself gets this deep.
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= limits::MAX_NESTING)?;
        let extent = self.extent(self.module.types.get(name)?.as_ref()?)?;
        self.depth -= 1;
        self.named.insert(name.clone(), extent);
        Some(extent)
    }

    fn place_fields(&mut self, fields: &[Type], packed: bool) -> Option<Placement> {
        let mut placed = Placement { last_offset: 0, end: 0, align: 1 };
        for field in fields {
            let extent = self.extent(field)?;
            let align = if packed { 1 } else { extent.align.abi };
            placed.last_offset = placed.end.checked_next_multiple_of(align)?;
            placed.end = placed.last_offset.checked_add(extent.stride()?)?;
            placed.align = placed.align.max(align);
        }
        Some(placed)
    }
}

impl TargetType {
    /// The type whose size and alignment LLVM gives this one; none if it has no size.
    pub fn layout_type(&self) -> Option<Type> {
        let scalable = |lanes, width| Type::ScalableVector(lanes, Type::Int(width).into());
        match (self.name.as_str(), &self.integers[..]) {
            ("spirv.IntegralConstant" | "spirv.Literal", _) => None,
            ("spirv.Padding" | "dx.Padding", &[bytes, ..]) => Some(Type::array(bytes.into(), Type::Int(8))),
            ("spirv.Type", &[_, size @ (1..), align @ (1..), ..]) => {
                Some(Type::array((size / align).into(), Type::Int(align.checked_mul(8)?)))
            }
            ("spirv.Type", _) | ("llvm.test.vectorelement", _) => Some(Type::Int(32)),
            ("amdgcn.named.barrier", _) => Some(Type::vector(4, Type::Int(32))),
            ("aarch64.svcount", _) => Some(scalable(16, 1)),
            ("riscv.vector.tuple", _) => Some(scalable(8, 8)),
            (name, _) => (name.starts_with("spirv.") || name.starts_with("dx.")).then(|| Type::ptr(0)),
        }
    }
}
