//! The largest input that the reader accepts. Code that handles a module may rely on these bounds.

/// The size of a file.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// How deeply types, constants and inline metadata may nest. A named type counts with the depth of its body.
pub const MAX_NESTING: u32 = 128;

/// The width of an integer type.
pub const MAX_INT_WIDTH: u32 = 1 << 16;

/// The length of a vector type.
pub const MAX_LANES: u32 = 1 << 16;
