#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A keyword, or `...`.
    Word,
    /// `name:`, `7:` or `"a name":`.
    Label,
    Local,
    Global,
    Comdat,
    /// `!name`. In `!7`, `!"text"` and `!{`, the `!` is punctuation.
    MetadataName,
    /// `#7` or `#dbg_value`.
    Hash,
    String,
    Integer,
    Float,
    Punctuation(u8),
    /// A string or comment that never ends, or a character that starts no token.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without a sigil or a label's colon, but with any quotes.
    pub text: &'a str,
    pub offset: u32,
    pub line: u32,
}

pub(super) struct Lexer<'a> {
    pub source: &'a str,
    position: usize,
    line: u32,
}

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'$');
        byte += 1;
    }
    table
};

fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, position: 0, line: 1 }
    }

    pub fn next_token(&mut self) -> Token<'a> {
        let first = self.peek_byte();
        let (start, line) = (self.position, self.line);
        let (kind, from, to) = match first {
            None => (Kind::End, start, start),
            Some(b'%') => self.name(Kind::Local),
            Some(b'@') => self.name(Kind::Global),
            Some(b'#') => self.name(Kind::Hash),
            Some(b'!') if self.byte(start + 1).is_some_and(starts_metadata_name) => {
                self.position = self.scan(start + 1, |byte| is_name_byte(byte) || byte == b'\\');
                (Kind::MetadataName, start + 1, self.position)
            }
            Some(b'"') => {
                let kind = self.string(start, Kind::String);
                self.maybe_label(kind, start)
            }
            Some(byte) if is_name_byte(byte) || byte == b'+' => self.bare(byte),
            Some(
                byte @ (b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'!' | b'|' | b'^'
                | b':'),
            ) => {
                self.position += 1;
                (Kind::Punctuation(byte), start, self.position)
            }
            Some(_) => {
                self.position += self.source[start..].chars().next().map_or(1, char::len_utf8);
                (Kind::Invalid, start, self.position)
            }
        };
        Token { kind, text: &self.source[from..to], offset: start as u32, line }
    }

    /// The first byte of the next token.
    pub fn peek_byte(&mut self) -> Option<u8> {
        loop {
            match self.byte(self.position)? {
                b' ' | b'\t' | b'\r' | 0 => self.position += 1,
                b'\n' => self.advance_over_lines(self.position + 1),
                b';' => {
                    let rest = &self.source.as_bytes()[self.position..];
                    self.position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                b'/' if self.byte(self.position + 1) == Some(b'*') => match self.source[self.position + 2..].find("*/")
                {
                    Some(length) => self.advance_over_lines(self.position + length + 4),
                    None => return Some(b'/'),
                },
                byte => return Some(byte),
            }
        }
    }

    fn byte(&self, position: usize) -> Option<u8> {
        self.source.as_bytes().get(position).copied()
    }

    fn scan(&self, from: usize, accept: impl Fn(u8) -> bool) -> usize {
        let rest = &self.source.as_bytes()[from..];
        from + rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len())
    }

    fn advance_over_lines(&mut self, to: usize) {
        self.line += self.source.as_bytes()[self.position..to].iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.position = to;
    }

    fn name(&mut self, kind: Kind) -> (Kind, usize, usize) {
        let from = self.position + 1;
        self.position = match self.byte(from) {
            Some(b'"') => return (self.string(from, kind), from, self.position),
            Some(b'0'..=b'9') => self.scan(from, |byte| byte.is_ascii_digit()),
            _ => self.scan(from, is_name_byte),
        };
        if self.position == from { (Kind::Invalid, from - 1, from) } else { (kind, from, self.position) }
    }

    fn string(&mut self, quote: usize, kind: Kind) -> Kind {
        let length = memchr::memchr(b'"', &self.source.as_bytes()[quote + 1..]);
        self.advance_over_lines(quote + length.map_or(1, |length| length + 2));
        if length.is_some() { kind } else { Kind::Invalid }
    }

    fn maybe_label(&mut self, kind: Kind, start: usize) -> (Kind, usize, usize) {
        let end = self.position;
        if kind != Kind::Invalid && self.byte(end) == Some(b':') {
            self.position += 1;
            return (Kind::Label, start, end);
        }
        (kind, start, end)
    }

    fn bare(&mut self, first: u8) -> (Kind, usize, usize) {
        let start = self.position;
        self.position = self.scan(start + 1, is_name_byte);
        let kind = match first {
            _ if first != b'+' && self.byte(self.position) == Some(b':') => Kind::Label,
            b'$' => {
                self.position = start;
                return self.name(Kind::Comdat);
            }
            b'0'..=b'9' | b'-' | b'+' => self.number(start),
            _ => Kind::Word,
        };
        self.maybe_label(kind, start)
    }

    fn number(&mut self, start: usize) -> Kind {
        let digits = |from| self.scan(from, |byte| byte.is_ascii_digit());
        let mut end = digits(start + 1);
        let kind = match (self.byte(start), self.byte(end)) {
            (Some(b'-' | b'+'), _) if end == start + 1 => return Kind::Word,
            (Some(b'0'), Some(b'x')) if end == start + 1 && self.position > end + 1 => return Kind::Float,
            (_, Some(b'.' | b'e' | b'E')) => {
                if self.byte(end) == Some(b'.') {
                    end = digits(end + 1);
                }
                if let Some(b'e' | b'E') = self.byte(end) {
                    end = digits(end + 1 + usize::from(matches!(self.byte(end + 1), Some(b'+' | b'-'))));
                }
                Kind::Float
            }
            _ => Kind::Integer,
        };
        self.position = end;
        kind
    }
}

fn starts_metadata_name(byte: u8) -> bool {
    is_name_byte(byte) && !byte.is_ascii_digit() || byte == b'\\'
}

/// The bytes that a quoted string stands for.
pub(super) fn unescape(quoted: &str) -> Vec<u8> {
    let mut rest = quoted.trim_matches('"').as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    let digit = |byte: u8| char::from(byte).to_digit(16).map_or(0, |digit| digit as u8);
    loop {
        let byte;
        (byte, rest) = match *rest {
            [b'\\', b'\\', ref rest @ ..] => (b'\\', rest),
            [b'\\', high, low, ref rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), rest)
            }
            [byte, ref rest @ ..] => (byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
    }
}
