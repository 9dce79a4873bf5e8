//! Attributes and metadata that restrict a value: breaking one gives poison, or UB.

use crate::machine::{Kind, Lowered, Machine, Scalar, Value};
use crate::term::{FALSE, TRUE, Term};
use lockstep_ir::{Attr, Attrs, Inst, Metadata};

/// Before this version, a value that breaks `!range`, `!nonnull` or `!align` is UB rather than poison.
const POISON_METADATA_SINCE: u32 = 16;

/// Words on parameters and results whose meaning is not modelled.
const UNMODELLED_ATTRIBUTES: [&str; 5] = ["dead_on_return", "inalloca", "preallocated", "swifterror", "allocptr"];
const UNMODELLED_METADATA: [&str; 4] = ["invariant.group", "callees", "noalias.addrspace", "captures"];

impl Machine<'_, '_> {
    pub(in crate::machine) fn check_attachments(&mut self, inst: &Inst) -> Lowered<()> {
        match inst.metadata.iter().find(|attachment| UNMODELLED_METADATA.contains(&attachment.kind.as_str())) {
            Some(attachment) => self.unsupported(format!("!{}", attachment.kind)),
            None => Ok(()),
        }
    }

    pub(in crate::machine) fn apply_attributes(
        &mut self,
        sets: &[&Attrs],
        kinds: &[Kind],
        mut value: Value,
    ) -> Lowered<Value> {
        let attrs = || sets.iter().flat_map(|attrs| attrs.iter());
        if attrs().next().is_none() {
            return Ok(value);
        }
        for attr in attrs() {
            if let Attr::Word(word) | Attr::Typed(word, _) = attr
                && UNMODELLED_ATTRIBUTES.contains(&word.as_str())
            {
                return self.unsupported(format!("the attribute `{word}`"));
            }
        }
        // On a `byval` pointer, `align` is about the copy.
        let is_copied = sets.iter().any(|attrs| attrs.type_of("byval").is_some());
        for (scalar, &kind) in value.iter_mut().zip(kinds) {
            for attr in attrs().filter(|attr| !(is_copied && matches!(attr, Attr::Align(_)))) {
                let is_broken = self.breaks(attr, kind, *scalar);
                *scalar = scalar.poisoned_if(self.g, is_broken);
            }
            for attr in attrs() {
                *scalar = self.enforce(attr, kind, *scalar)?;
            }
        }
        Ok(value)
    }

    /// Where the attribute makes the scalar poison.
    fn breaks(&mut self, attr: &Attr, kind: Kind, scalar: Scalar) -> Term {
        let g = self.g;
        match (attr, kind) {
            (Attr::Range { width, low, high }, Kind::Int(own)) if *width == own => {
                let [low, high] = [low, high].map(|bound| g.constant(own, &bound.clone().into()));
                g.not(self.is_in_range(scalar.bits, low, high))
            }
            (Attr::NoFpClass(classes), Kind::Float(format)) => self.is_in_class(format, scalar.bits, (*classes).into()),
            (Attr::Align(align), Kind::Pointer(_)) => g.not(self.is_aligned(scalar, *align)),
            (Attr::Word(word), Kind::Pointer(space)) if word == "nonnull" => self.is_null(space, scalar),
            _ => FALSE,
        }
    }

    fn is_in_range(&self, value: Term, low: Term, high: Term) -> Term {
        self.g.ult(self.g.sub(value, low), self.g.sub(high, low))
    }

    /// Records where the attribute makes the scalar UB.
    fn enforce(&mut self, attr: &Attr, kind: Kind, scalar: Scalar) -> Lowered<Scalar> {
        let g = self.g;
        let (space, size, may_be_null) = match (attr, kind) {
            (Attr::Word(word), _) if word == "noundef" => {
                return Ok(self.well_defined(scalar, "poison or undef where `noundef` is promised"));
            }
            (Attr::Dereferenceable(size), Kind::Pointer(space)) => (space, *size, false),
            (Attr::DereferenceableOrNull(size), Kind::Pointer(space)) => (space, *size, true),
            (Attr::Typed(word, ty), Kind::Pointer(space)) if ["byval", "byref", "sret"].contains(&word.as_str()) => {
                (space, self.size_of(ty)?, false)
            }
            (Attr::Word(word), Kind::Pointer(_)) if word == "writable" => {
                let memory = &self.stage.memory;
                let is_read_only = memory.for_block(scalar.block, |leaf| memory.is_read_only(leaf));
                self.undefined_if(g.and_not(is_read_only, scalar.poison), "a `writable` pointer to read-only memory");
                return Ok(scalar);
            }
            _ => return Ok(scalar),
        };
        let pointer = self.well_defined(scalar, "poison or undef where a dereferenceable pointer is promised");
        let is_null = if may_be_null { self.is_null(space, pointer) } else { g.bool(size == 0) };
        let is_freed = self.is_freed(pointer.block);
        let holds = g.or(is_null, g.and_not(self.is_dereferenceable(space, pointer, g.int(64, size)), is_freed));
        self.undefined_if(g.not(holds), "a pointer that is not dereferenceable as promised");
        Ok(pointer)
    }

    /// The metadata of a load or call that restricts its result.
    pub(in crate::machine) fn apply_value_metadata(&mut self, inst: &Inst, mut value: Value) -> Lowered<Value> {
        let g = self.g;
        if inst.metadata.is_empty() {
            return Ok(value);
        }
        let module = self.module;
        let constants = |kind: &str| {
            let operands = inst.attachment(kind).and_then(|node| module.node(node)).map(|node| &node.operands);
            let constants = operands?
                .iter()
                .filter_map(|operand| if let Metadata::Value(value) = operand { value.as_const() } else { None });
            Some(constants.cloned().collect::<Vec<_>>())
        };
        let number = |kind: &str| constants(kind)?.first()?.as_u64();
        let poisoning = [
            constants("nonnull").map(|_| Attr::Word("nonnull".into())),
            number("align").map(Attr::Align),
            number("nofpclass").map(|classes| Attr::NoFpClass(classes as u16)),
        ];
        let enforced = [
            constants("noundef").map(|_| Attr::Word("noundef".into())),
            number("dereferenceable").map(Attr::Dereferenceable),
            number("dereferenceable_or_null").map(Attr::DereferenceableOrNull),
        ];
        let bounds = constants("range")
            .unwrap_or_default()
            .iter()
            .map(|bound| Ok(self.constant(bound)?[0].bits))
            .collect::<Lowered<Vec<_>>>()?;
        for (scalar, kind) in value.iter_mut().zip(self.kinds(&inst.ty)?) {
            let ranges = bounds
                .as_chunks::<2>()
                .0
                .iter()
                .filter(|range| range.iter().all(|&bound| Kind::Int(g.width(bound)) == kind));
            let is_in_range =
                ranges.map(|range| self.is_in_range(scalar.bits, range[0], range[1])).reduce(|a, b| g.or(a, b));
            let mut is_broken = g.not(is_in_range.unwrap_or(TRUE));
            for attr in poisoning.iter().flatten() {
                is_broken = g.or(is_broken, self.breaks(attr, kind, *scalar));
            }
            if self.scene.version() < POISON_METADATA_SINCE {
                self.undefined_if(g.and_not(is_broken, scalar.poison), "a value that breaks its metadata");
            }
            *scalar = scalar.poisoned_if(g, is_broken);
            for attr in enforced.iter().flatten() {
                *scalar = self.enforce(attr, kind, *scalar)?;
            }
        }
        Ok(value)
    }
}
