use super::cursor::fail;
use super::finish::Holder;
use super::lexer::Kind;
use super::{Parsed, Reader, constants, instructions, literals, types};
use crate::attribute_table::{self, ACCESSES, CAPTURED_PARTS, FLOAT_CLASSES};
use crate::{Access, Attr, Attrs, BigUint, Captured, Constant, ConstantKind, MemoryEffects, SmallVec, SmolStr, Type};

/// Whether a keyword has a meaning of its own where a list of attributes may end.
fn is_reserved(word: &str) -> bool {
    types::starts_type(word)
        || constants::starts_value(word)
        || instructions::is_opcode(word)
        || matches!(word, "section" | "partition" | "comdat" | "gc" | "prefix" | "prologue" | "personality")
        || matches!(word, "" | "to" | "addrspace" | "define" | "declare" | "attributes" | "source_filename" | "module")
}

impl Reader<'_> {
    /// Any keyword before the result's attributes is a calling convention, perhaps a vendor's.
    pub(super) fn calling_convention(&mut self) -> Parsed<Option<SmolStr>> {
        let word = self.word();
        if is_reserved(word) || attribute_table::subject(word).is_some() {
            return Ok(None);
        }
        self.advance();
        Ok(match word {
            "ccc" | "cc0" => None,
            "cc" => {
                Some(self.number::<u32>()?).filter(|&number| number != 0).map(|number| format!("cc {number}").into())
            }
            _ if self.at(b'(') => Some(format!("{word}({})", self.raw_arguments()?).into()),
            _ => Some(word.into()),
        })
    }

    /// The attributes of a parameter or result.
    pub(super) fn attrs(&mut self) -> Parsed<Attrs> {
        let mut attrs = SmallVec::<Attr, 4>::new();
        while self.at_attribute() {
            attrs.push(self.attribute()?);
        }
        Ok(self.share_attrs(attrs))
    }

    /// The attributes of a function, call or variable. Groups are added when the whole module has been read.
    pub(super) fn attrs_with_groups(&mut self) -> Parsed<(Attrs, SmallVec<u32, 2>)> {
        let (mut attrs, mut groups) = (SmallVec::<Attr, 4>::new(), SmallVec::new());
        loop {
            if let Some(group) = (self.token.kind == Kind::Hash).then(|| self.token.text.parse().ok()).flatten() {
                self.advance();
                groups.push(group);
            } else if self.at_attribute() {
                attrs.push(self.attribute()?);
            } else {
                return Ok((self.share_attrs(attrs), groups));
            }
        }
    }

    pub(super) fn await_groups(&mut self, holder: Holder, groups: SmallVec<u32, 2>) {
        self.pending.group_uses.extend(groups.into_iter().map(|group| (holder, group)));
    }

    /// What follows `attributes`.
    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let token = self.expect(Kind::Hash)?;
        let Ok(number) = token.text.parse() else { return fail(token.offset, "an attribute group needs a number") };
        self.require(b'=')?;
        self.require(b'{')?;
        let mut attrs = Vec::new();
        while !self.eat(b'}') {
            if self.token.kind != Kind::String && is_reserved(self.word()) {
                return self.expected("an attribute or `}`");
            }
            attrs.push(self.attribute()?);
        }
        self.pending.groups.insert(number, attrs.into_iter().collect());
        Ok(())
    }

    fn share_attrs(&mut self, attrs: SmallVec<Attr, 4>) -> Attrs {
        if attrs.is_empty() {
            return Attrs::default();
        }
        self.pending.shared_attrs.entry(attrs).or_insert_with_key(|attrs| attrs.iter().cloned().collect()).clone()
    }

    /// An unknown keyword is a vendor's attribute, unless it starts a line, where it is likelier a misspelt opcode.
    fn at_attribute(&self) -> bool {
        match self.token.kind {
            Kind::String => true,
            Kind::Word if attribute_table::subject(self.token.text).is_some() => true,
            Kind::Word => self.token.line == self.previous_line && !is_reserved(self.token.text),
            _ => false,
        }
    }

    fn attribute(&mut self) -> Parsed<Attr> {
        if self.token.kind == Kind::String {
            return Ok(Attr::String(self.text()?, self.eat(b'=').then(|| self.text()).transpose()?));
        }
        let word = self.advance().text;
        match word {
            "align" if !self.at(b'(') => {
                self.eat(b'=');
                self.number().map(Attr::Align)
            }
            "alignstack" if self.eat(b'=') => Ok(Attr::Other(word.into(), self.expect(Kind::Integer)?.text.into())),
            "align" => self.parenthesized(Self::number).map(Attr::Align),
            "dereferenceable" => self.parenthesized(Self::number).map(Attr::Dereferenceable),
            "dereferenceable_or_null" => self.parenthesized(Self::number).map(Attr::DereferenceableOrNull),
            "byval" | "byref" | "sret" | "inalloca" | "preallocated" | "elementtype" => {
                self.parenthesized(Self::ty).map(|ty| Attr::Typed(word.into(), ty))
            }
            "range" => self.parenthesized(Self::range),
            "nofpclass" => self.parenthesized(Self::float_classes),
            "memory" => self.memory_effects(),
            "captures" => self.captures(),
            "initializes" => {
                self.require(b'(')?;
                self.list_until(b')', |reader| reader.parenthesized(Self::byte_range)).map(Attr::Initializes)
            }
            _ if self.at(b'(') => Ok(Attr::Other(word.into(), self.raw_arguments()?.into())),
            _ => Ok(Attr::Word(word.into())),
        }
    }

    fn range(&mut self) -> Parsed<Attr> {
        let offset = self.token.offset;
        let Type::Int(width) = self.ty()? else { return fail(offset, "a range needs an integer type") };
        let low = self.range_bound(width)?;
        self.require(b',')?;
        Ok(Attr::Range { width, low, high: self.range_bound(width)? })
    }

    fn range_bound(&mut self, width: u32) -> Parsed<BigUint> {
        let bound = literals::integer(self.token.text).filter(|value| literals::fits(value, width));
        match bound.map(|value| Constant::int(width, value)).as_ref().map(Constant::kind) {
            Some(ConstantKind::Int(bits)) if self.eat_kind(Kind::Integer).is_some() => Ok(bits.clone()),
            _ => self.expected(&format!("an integer that fits i{width}")),
        }
    }

    fn byte_range(&mut self) -> Parsed<(i64, i64)> {
        let start = self.number()?;
        self.require(b',')?;
        Ok((start, self.number()?))
    }

    fn float_classes(&mut self) -> Parsed<Attr> {
        if self.token.kind == Kind::Integer {
            return self.number().map(Attr::NoFpClass);
        }
        let mut mask = 0;
        while mask == 0 || !self.at(b')') {
            mask |= self.one_of(FLOAT_CLASSES, "a class of floats")?;
        }
        Ok(Attr::NoFpClass(mask))
    }

    fn memory_effects(&mut self) -> Parsed<Attr> {
        let mut effects = MemoryEffects::everywhere(Access::empty());
        self.require(b'(')?;
        self.each_until(b')', |reader| {
            let location = reader.eat_kind(Kind::Label);
            let accesses = ACCESSES.into_iter().zip((0..).map(Access::from_bits_truncate));
            let access = reader.one_of(accesses, "`none`, `read`, `write` or `readwrite`")?;
            match location {
                None => effects = MemoryEffects::everywhere(access),
                Some(label) => match effects.locations().into_iter().find(|(name, _)| *name == label.text) {
                    Some((_, slot)) => *slot = access,
                    None => return fail(label.offset, format!("`{}` is no kind of memory", label.text)),
                },
            }
            Ok(())
        })?;
        Ok(Attr::Memory(effects))
    }

    fn captures(&mut self) -> Parsed<Attr> {
        let (mut other, mut returned) = (Captured::empty(), None);
        self.require(b'(')?;
        self.each_until(b')', |reader| {
            if reader.token.text == "ret" && reader.eat_kind(Kind::Label).is_some() {
                returned = Some(Captured::empty());
            }
            if !reader.eat_word("none") {
                *returned.as_mut().unwrap_or(&mut other) |= reader.one_of(CAPTURED_PARTS, "a part of a pointer")?;
            }
            Ok(())
        })?;
        Ok(Attr::Captures { other, returned: returned.unwrap_or(other) })
    }

    fn one_of<T>(&mut self, choices: impl IntoIterator<Item = (&'static str, T)>, what: &str) -> Parsed<T> {
        match choices.into_iter().find(|(word, _)| self.eat_word(word)) {
            Some((_, value)) => Ok(value),
            None => self.expected(what),
        }
    }
}
