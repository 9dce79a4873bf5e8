use super::Printer;
use crate::attribute_table::{ACCESSES, CAPTURED_PARTS, FLOAT_CLASSES};
use crate::{Access, Attr, Attrs, Captured, MemoryEffects};

impl Printer<'_> {
    /// Each attribute, after a space.
    pub(super) fn attrs(&mut self, attrs: &Attrs) -> &mut Self {
        attrs.iter().fold(self, |printer, attr| printer.put(" ").attr(attr))
    }

    /// Keywords read best in place, but string attributes are often long and repeated.
    pub(super) fn attrs_or_group(&mut self, attrs: &Attrs) -> &mut Self {
        match &mut self.groups {
            Some(groups) if attrs.iter().any(|attr| matches!(attr, Attr::String(..))) => {
                let (number, _) = groups.insert_full(attrs.clone());
                self.put(" #").number(number)
            }
            _ => self.attrs(attrs),
        }
    }

    pub(super) fn group_definition(&mut self, number: usize, attrs: &Attrs) {
        self.put("attributes #").number(number).put(" = {");
        for attr in attrs.iter() {
            match attr {
                Attr::Align(align) => self.put(" align=").number(*align),
                Attr::Other(word, align) if word == "alignstack" => self.put(" alignstack=").put(align),
                _ => self.put(" ").attr(attr),
            };
        }
        self.put(" }\n");
    }

    fn attr(&mut self, attr: &Attr) -> &mut Self {
        match attr {
            Attr::Word(word) => self.put(word),
            Attr::Align(align) => self.put("align ").number(*align),
            Attr::Dereferenceable(bytes) => self.put("dereferenceable(").number(*bytes).put(")"),
            Attr::DereferenceableOrNull(bytes) => self.put("dereferenceable_or_null(").number(*bytes).put(")"),
            Attr::Typed(word, ty) => self.put(word).put("(").then_ty(ty).put(")"),
            Attr::Range { width, low, high } => {
                self.put("range(i").number(*width).put(" ").signed(low, *width).put(", ").signed(high, *width).put(")")
            }
            Attr::NoFpClass(mask) => {
                self.put("nofpclass(").put(&covering_names(*mask, FLOAT_CLASSES).join(" ")).put(")")
            }
            Attr::Memory(effects) => self.put("memory(").memory_effects(*effects).put(")"),
            Attr::Captures { other, returned } if other == returned => self.put("captures(").captured(*other).put(")"),
            Attr::Captures { other, returned } => {
                self.put("captures(");
                if !other.is_empty() {
                    self.captured(*other).put(", ");
                }
                self.put("ret: ").captured(*returned).put(")")
            }
            Attr::Initializes(ranges) => {
                let range = |printer: &mut Self, (start, end): &(i64, i64)| {
                    _ = printer.display(format_args!("({start}, {end})"))
                };
                self.put("initializes(").list(ranges, range).put(")")
            }
            Attr::Other(word, arguments) => self.put(word).put("(").put(arguments).put(")"),
            Attr::String(key, None) => self.quoted(key),
            Attr::String(key, Some(value)) => self.quoted(key).put("=").quoted(value),
        }
    }

    /// Names only the locations that differ from the default, since older versions lack some.
    fn memory_effects(&mut self, mut effects: MemoryEffects) -> &mut Self {
        let default = effects.other;
        let general = (!default.is_empty() || effects.any().is_empty()).then_some(("", default));
        let special = effects
            .locations()
            .map(|(name, access)| (name, *access))
            .into_iter()
            .filter(|&(_, access)| access != default);
        self.list(general.into_iter().chain(special), |printer, (name, access): (&str, Access)| {
            printer.put(name).put(if name.is_empty() { "" } else { ": " }).put(ACCESSES[usize::from(access.bits())]);
        })
    }

    fn captured(&mut self, parts: Captured) -> &mut Self {
        let names = covering_names(parts.bits().into(), CAPTURED_PARTS.map(|(name, part)| (name, part.bits().into())));
        if names.is_empty() { self.put("none") } else { self.put(&names.join(", ")) }
    }
}

/// The first names whose masks add up to `mask`.
fn covering_names<const N: usize>(mut mask: u16, names: [(&'static str, u16); N]) -> Vec<&'static str> {
    let mut covering = Vec::new();
    for (name, bits) in names {
        if mask & bits == bits {
            covering.push(name);
            mask &= !bits;
        }
    }
    covering
}
