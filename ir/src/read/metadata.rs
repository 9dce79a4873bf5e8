use super::cursor::fail;
use super::lexer::Kind;
use super::{Parsed, Reader, types};
use crate::{Attachment, DebugRecord, MdId, MdNode, Metadata, SmolStr, Type};
use std::sync::Arc;

impl Reader<'_> {
    /// `!7 = ...`.
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let offset = self.advance().offset;
        let id = MdId(self.number()?);
        self.require(b'=')?;
        let distinct = self.eat_word("distinct");
        if self.token.kind != Kind::MetadataName {
            self.require(b'!')?;
        }
        let node = MdNode { distinct, ..self.node()? };
        match self.module.metadata.insert(id, node) {
            None => Ok(()),
            Some(_) => fail(offset, format!("!{} is defined twice", id.0)),
        }
    }

    /// `!name = !{...}`.
    pub(super) fn named_metadata(&mut self) -> Parsed<()> {
        let name = self.advance().text.into();
        b"=!{".iter().try_for_each(|&punctuation| self.require(punctuation))?;
        let entries = self.list_until(b'}', Self::node_operand)?;
        self.module.named_metadata.push((name, entries));
        Ok(())
    }

    /// `!kind !node`.
    pub(super) fn attachment(&mut self) -> Parsed<Attachment> {
        Ok(Attachment { kind: self.expect(Kind::MetadataName)?.text.into(), node: self.node_operand()? })
    }

    /// `#dbg_value(...)`.
    pub(super) fn debug_record(&mut self) -> Parsed<DebugRecord> {
        if !self.token.text.starts_with("dbg_") {
            return self.expected("an instruction");
        }
        let kind = self.advance().text.into();
        self.require(b'(')?;
        Ok(DebugRecord { kind, operands: self.list_until(b')', Self::metadata)? })
    }

    pub(super) fn metadata(&mut self) -> Parsed<Metadata> {
        let offset = self.token.offset;
        if self.eat(b'!') {
            match self.token.kind {
                Kind::String => return self.text().map(Metadata::String),
                Kind::Integer => {
                    let id = MdId(self.number()?);
                    self.pending.nodes.push((id, offset));
                    return Ok(Metadata::Ref(id));
                }
                _ => {}
            }
        } else if self.eat_word("null") {
            return Ok(Metadata::Null);
        } else if self.token.kind != Kind::MetadataName {
            return match self.ty()? {
                Type::Metadata => fail(offset, "metadata cannot hold a value of type metadata"),
                ty => self.value(&ty).map(Metadata::Value),
            };
        }
        Ok(Metadata::Node(Arc::new(self.nested(Self::node)?)))
    }

    fn node_operand(&mut self) -> Parsed<Metadata> {
        let offset = self.token.offset;
        match self.metadata()? {
            node @ (Metadata::Ref(_) | Metadata::Node(_)) => Ok(node),
            _ => fail(offset, "expected a metadata node"),
        }
    }

    /// `!Kind(...)`, or the `{...}` of a tuple.
    fn node(&mut self) -> Parsed<MdNode> {
        let Some(kind) = self.eat_kind(Kind::MetadataName) else {
            self.require(b'{')?;
            let operands = self.list_until(b'}', Self::metadata)?;
            return Ok(MdNode { distinct: false, kind: None, operands, labels: Vec::new() });
        };
        self.require(b'(')?;
        let mut labels = Vec::new();
        let operands = self.list_until(b')', |reader| {
            labels.extend(reader.eat_kind(Kind::Label).map(|label| SmolStr::from(label.text)));
            reader.field()
        })?;
        if !labels.is_empty() && labels.len() != operands.len() {
            return fail(kind.offset, "some fields of this node lack a label");
        }
        labels.shrink_to_fit();
        Ok(MdNode { distinct: false, kind: Some(kind.text.into()), operands, labels })
    }

    fn field(&mut self) -> Parsed<Metadata> {
        match self.token.kind {
            Kind::Punctuation(b'{') => {
                let list = MdNode { kind: Some(SmolStr::default()), ..self.nested(Self::node)? };
                return Ok(Metadata::Node(Arc::new(list)));
            }
            Kind::Word if self.token.text == "null" || types::starts_type(self.token.text) => return self.metadata(),
            Kind::Word | Kind::Integer | Kind::String => {}
            _ => return self.metadata(),
        }
        let first = self.advance().text;
        if !self.at(b'|') {
            return Ok(Metadata::Literal(first.into()));
        }
        let mut flags = first.to_owned();
        while self.eat(b'|') {
            let flag = if self.token.kind == Kind::Integer { self.advance() } else { self.expect(Kind::Word)? };
            flags.extend([" | ", flag.text]);
        }
        Ok(Metadata::Literal(flags.into()))
    }
}
