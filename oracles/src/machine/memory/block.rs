//! The numbering of blocks, which stand for objects.
//!
//! A block is 32 bits. The environment's have the top bit clear, then three bits of region and a number: the null
//! pointers' blocks come first, then the globals. A function's stack objects, and the objects behind its `noalias` and
//! `byval` parameters, are *private*: the environment can reach them only once the function has given them away.

use crate::scene::Region;

pub const NUMBER_BITS: u32 = 28;
pub const REGION_BITS: u32 = 3;
pub const FIRST_GLOBAL: u32 = 0x100;
pub const FIRST_ANONYMOUS: u32 = 0x1000;

const STACK: u32 = 1 << 31;
const PARAMETER: u32 = STACK | 1 << 30;
const LIVENESS: u32 = STACK | 1 << 29;

/// A block with a byte for each other block, which says whether that has been freed.
pub const FREED: u32 = PARAMETER | LIVENESS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Null,
    Global(usize),
    Anonymous,
    Stack(usize),
    Parameter { position: usize, lane: usize },
}

impl Block {
    pub fn of(id: u32) -> Self {
        let number = number(id) as usize;
        match id {
            _ if id & PARAMETER == PARAMETER => Self::Parameter { position: number >> 6, lane: number & 63 },
            _ if is_private(id) => Self::Stack(number),
            _ if number < FIRST_GLOBAL as usize => Self::Null,
            _ if number < FIRST_ANONYMOUS as usize => Self::Global(number - FIRST_GLOBAL as usize),
            _ => Self::Anonymous,
        }
    }
}

pub fn number(id: u32) -> u32 {
    id & ((1 << NUMBER_BITS) - 1)
}

pub fn is_private(id: u32) -> bool {
    id & STACK != 0
}

fn in_region(region: Option<Region>, number: u32) -> u32 {
    (region.unwrap_or(Region::Global) as u32) << NUMBER_BITS | number
}

pub fn null(region: Option<Region>, space: u32) -> u32 {
    in_region(region, 1 + space.min(FIRST_GLOBAL - 2))
}

pub fn global(region: Option<Region>, index: usize) -> u32 {
    in_region(region, FIRST_GLOBAL + index as u32)
}

pub fn stack(index: usize) -> u32 {
    STACK | index as u32
}

pub fn parameter(position: usize, lane: usize) -> u32 {
    PARAMETER | (position << 6 | lane) as u32
}

/// A block of one byte, which says whether a stack object is alive.
pub fn liveness(stack_object: u32) -> u32 {
    stack_object | LIVENESS
}

pub fn is_liveness(id: u32) -> bool {
    id & LIVENESS == LIVENESS
}
