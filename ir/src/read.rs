//! The reader of LLVM's text form.
//!
//! It checks syntax, that every name is defined, and that each use of a value states the value's type. All other
//! rules are left to [`crate::verify`].

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod exceptions;
mod finish;
mod globals;
mod instructions;
mod lexer;
mod literals;
mod metadata;
mod types;
mod upgrade;

use crate::{Constant, DataLayout, Module, Type, limits};
use lexer::{Kind, Lexer, Token};
use std::borrow::Cow;
use std::fmt::Write;

/// Why a text is not LLVM IR. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ReadError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// Reads a module in the dialect of any LLVM from 14 to 22.
///
/// Typed pointers are kept if the text uses them consistently. Otherwise they become opaque, as in LLVM 17 and later.
pub fn read(bytes: &[u8]) -> Result<Module, ReadError> {
    let refusal = match bytes {
        _ if bytes.len() > limits::MAX_FILE_BYTES => {
            format!("the file is larger than the limit of {} MiB", limits::MAX_FILE_BYTES >> 20)
        }
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => "this is bitcode; run llvm-dis on it".into(),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "the file is saved as UTF-16; save it as UTF-8".into(),
        _ => return read_text(escape_non_utf8(bytes).trim_start_matches('\u{feff}')),
    };
    Err(ReadError { line: 1, column: 1, message: refusal })
}

/// Reads a constant that is written without its type, such as a command-line argument.
///
/// Unlike in a module, a float may be `1`, `inf`, `nan` or a decimal that needs rounding, and an integer must fit.
pub fn read_constant(ty: &Type, text: &str, module: &Module) -> Result<Constant, ReadError> {
    let mut reader = Reader::new(text, Pointers::Opaque);
    reader.is_argument = true;
    let constant = reader.constant(ty).and_then(|constant| reader.expect(Kind::End).map(|_| constant));
    let constant = constant.map_err(|stop| stop.into_error(text))?;
    match crate::verify::check_constant(module, &constant) {
        Ok(()) => Ok(constant),
        Err(message) => Err(ReadError { line: 1, column: 1, message }),
    }
}

fn read_text(text: &str) -> Result<Module, ReadError> {
    let mut pointers = Pointers::Undecided;
    loop {
        match Reader::new(text, pointers).module().map_err(|stop| *stop) {
            Ok(module) => return Ok(module),
            Err(Stop::Restart(with)) => pointers = with,
            Err(stop) => return Err(stop.into_error(text)),
        }
    }
}

/// Other bytes are legal in comments, where they do not matter, and in strings, where an escape means the same.
fn escape_non_utf8(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
        }
        Cow::Owned(text)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pointers {
    /// No pointer type has been written yet.
    Undecided,
    Typed,
    Opaque,
}

#[derive(Debug)]
enum Stop {
    Error {
        offset: u32,
        message: String,
    },
    /// What has been read so far has the wrong kind of pointers.
    Restart(Pointers),
}

type Parsed<T> = Result<T, Box<Stop>>;

impl Stop {
    fn into_error(self, text: &str) -> ReadError {
        let Self::Error { offset, message } = self else { unreachable!("opaque pointers never cause a restart") };
        let before = &text[..offset as usize];
        let line = before.bytes().filter(|&byte| byte == b'\n').count() + 1;
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        ReadError { line: line as u32, column: column as u32, message }
    }
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    /// The next token, which has not been consumed.
    token: Token<'a>,
    previous_line: u32,
    depth: u32,
    pointers: Pointers,
    is_argument: bool,
    module: Module,
    layout: DataLayout,
    types: types::Types,
    constants: constants::Shared<'a>,
    body: body::Body<'a>,
    pending: finish::Pending,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, pointers: Pointers) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            token: lexer.next_token(),
            lexer,
            previous_line: 0,
            depth: 0,
            pointers,
            is_argument: false,
            module: Module::default(),
            layout: DataLayout::default(),
            types: Default::default(),
            constants: Default::default(),
            body: Default::default(),
            pending: Default::default(),
        }
    }
}
