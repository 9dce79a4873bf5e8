//! Consuming tokens, and saying what was expected.

use super::lexer::{Kind, Token, unescape};
use super::{Parsed, Reader, Stop};
use crate::{Name, Text, limits};
use std::str::FromStr;

pub(super) fn fail<T>(offset: u32, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Stop::Error { offset, message: message.into() }))
}

pub(super) fn too_deep<T>(offset: u32) -> Parsed<T> {
    fail(offset, format!("this is nested deeper than the limit of {} levels", limits::MAX_NESTING))
}

impl Token<'_> {
    /// The name that a label, or a token with a sigil, spells.
    pub fn name(self) -> Name {
        match self.text.as_bytes() {
            [b'"', ..] => Name::new(unescape(self.text)),
            [b'0'..=b'9', ..] => self.text.parse().map_or_else(|_| Name::new(self.text), Name::numbered),
            _ => Name::spelled(self.text),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn advance(&mut self) -> Token<'a> {
        self.previous_line = self.token.line;
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let Token { kind, text, offset, .. } = self.token;
        let rest = &self.lexer.source[offset as usize..];
        let sigil =
            matches!(kind, Kind::Local | Kind::Global | Kind::Comdat | Kind::MetadataName | Kind::Hash | Kind::Label);
        let found: String = rest.chars().take((text.chars().count() + usize::from(sigil)).min(40)).collect();
        let message = match (kind, text.chars().next()) {
            (Kind::End, _) => format!("expected {what}, but the text ends"),
            (Kind::Invalid, Some('"')) => "this string has no closing quote".into(),
            (Kind::Invalid, _) if rest.starts_with("/*") => "this comment has no closing `*/`".into(),
            (Kind::Invalid, Some(character)) if !character.is_ascii_graphic() => {
                format!("expected {what}, found the character U+{:04X}", u32::from(character))
            }
            _ => format!("expected {what}, found `{}`", found.replace(char::is_control, " ")),
        };
        fail(offset, message)
    }

    /// The next token if it is a keyword, or else the empty string.
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.token.text } else { "" }
    }

    pub(super) fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.eat_kind(Kind::Punctuation(punctuation)).is_some()
    }

    pub(super) fn eat_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.token.kind == kind).then(|| self.advance())
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.advance()).is_some()
    }

    /// Consumes the next token if it is a keyword that names a `T`.
    pub(super) fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        self.word().parse().ok().inspect(|_| _ = self.advance())
    }

    /// Consumes a comma unless it introduces a metadata attachment.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && self.lexer.peek_byte() != Some(b'!') && self.eat(b',')
    }

    pub(super) fn expect(&mut self, kind: Kind) -> Parsed<Token<'a>> {
        if self.token.kind == kind {
            return Ok(self.advance());
        }
        self.expected(match kind {
            Kind::Punctuation(byte) => return self.expected(&format!("`{}`", char::from(byte))),
            Kind::Word => "a keyword",
            Kind::Local => "a name that starts with `%`",
            Kind::Global => "a name that starts with `@`",
            Kind::Comdat => "a name that starts with `$`",
            Kind::MetadataName => "a name that starts with `!`",
            Kind::Hash => "a number that starts with `#`",
            Kind::String => "a string",
            Kind::Integer | Kind::Float => "a number",
            Kind::Label => "a label",
            Kind::End | Kind::Invalid => "nothing more",
        })
    }

    pub(super) fn require(&mut self, punctuation: u8) -> Parsed<()> {
        self.expect(Kind::Punctuation(punctuation)).map(drop)
    }

    pub(super) fn require_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub(super) fn keyword<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.eat_keyword().map_or_else(|| self.expected(what), Ok)
    }

    pub(super) fn number<T: FromStr + TryFrom<u64>>(&mut self) -> Parsed<T> {
        let token = if self.word().starts_with("u0x") { self.advance() } else { self.expect(Kind::Integer)? };
        let number = match token.text.strip_prefix("u0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().and_then(|number| number.try_into().ok()),
            None => token.text.parse().ok(),
        };
        number.map_or_else(|| fail(token.offset, "this number is out of range"), Ok)
    }

    pub(super) fn text(&mut self) -> Parsed<Text> {
        let quoted = self.expect(Kind::String)?.text;
        Ok(Text::plain(&quoted[1..quoted.len() - 1]).unwrap_or_else(|| Text::new(unescape(quoted))))
    }

    /// The string after `word`, if that keyword comes next.
    pub(super) fn text_after(&mut self, word: &str) -> Parsed<Option<Text>> {
        self.eat_word(word).then(|| self.text()).transpose()
    }

    pub(super) fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.require(b'(')?;
        let value = inner(self)?;
        self.require(b')')?;
        Ok(value)
    }

    /// Comma-separated items up to and including `close`.
    pub(super) fn each_until(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            } else if !self.eat(b',') {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
        }
    }

    pub(super) fn list_until<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.each_until(close, |reader| item(reader).map(|parsed| items.push(parsed)))?;
        items.shrink_to_fit();
        Ok(items)
    }

    /// Consumes a balanced pair of parentheses and gives the text between them.
    pub(super) fn raw_arguments(&mut self) -> Parsed<&'a str> {
        let start = self.expect(Kind::Punctuation(b'('))?.offset as usize + 1;
        let mut open = 1u32;
        loop {
            match self.token.kind {
                Kind::Punctuation(b'(') => open += 1,
                Kind::Punctuation(b')') if open == 1 => {
                    return Ok(&self.lexer.source[start..self.advance().offset as usize]);
                }
                Kind::Punctuation(b')') => open -= 1,
                Kind::End | Kind::Invalid => return self.expected("`)`"),
                _ => {}
            }
            self.advance();
        }
    }

    /// Runs one level of a recursive rule.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::MAX_NESTING {
            return too_deep(self.token.offset);
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }
}
