use smol_str::SmolStr;
use std::fmt::{self, Write};

/// An identifier as LLVM spells it after its sigil: `x`, `0` for a numbered one, or `"a b"` with its quotes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(SmolStr);

impl Name {
    /// The name made of these bytes, quoted if LLVM would quote it.
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        let bare = bytes.first().is_some_and(|first| !first.is_ascii_digit())
            && bytes.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"-._$".contains(&byte));
        match std::str::from_utf8(bytes) {
            Ok(text) if bare => Self(text.into()),
            _ => Self(format!("\"{}\"", Text::new(bytes).as_str()).into()),
        }
    }

    pub fn numbered(number: u32) -> Self {
        Self(number.to_string().into())
    }

    /// A name that needs no quotes.
    pub(crate) fn spelled(text: &str) -> Self {
        Self(text.into())
    }

    /// The number of a numbered name.
    pub fn number(&self) -> Option<u32> {
        self.0.starts_with(|first: char| first.is_ascii_digit()).then(|| self.0.parse().ok())?
    }

    /// Whether it starts with `llvm.`, as the names of all intrinsics do.
    pub fn is_intrinsic(&self) -> bool {
        self.0.trim_start_matches('"').starts_with("llvm.")
    }

    /// A longer name. The suffix must need no quotes.
    pub fn with_suffix(&self, suffix: impl fmt::Display) -> Self {
        match self.0.strip_suffix('"') {
            Some(open) => Self(smol_str::format_smolstr!("{open}{suffix}\"")),
            None => Self::new(format!("{self}{suffix}")),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The contents of a string literal, kept in LLVM's escaped form since they need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(SmolStr);

impl Text {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let mut escaped = smol_str::SmolStrBuilder::new();
        for &byte in bytes.as_ref() {
            if is_plain(byte) {
                escaped.push(char::from(byte));
            } else {
                write!(escaped, "\\{byte:02X}").expect("writing to a string cannot fail");
            }
        }
        Self(escaped.finish())
    }

    /// The text, if it needs no escapes.
    pub(crate) fn plain(text: &str) -> Option<Self> {
        text.bytes().all(is_plain).then(|| Self(text.into()))
    }

    /// The escaped contents, without quotes.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_plain(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) && byte != b'"' && byte != b'\\'
}
