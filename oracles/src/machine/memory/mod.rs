//! Byte-level memory with provenance.
//!
//! A state is a list of writes, hash-consed like terms, and a read walks back through it. Both sides share the lists,
//! so equal stores give equal states. The stack has a list of its own, so that unoptimized code and its promoted form
//! agree on the other. Each lane has its own state.

mod access;
mod aliasing;
pub mod block;
mod compare;
mod encoding;
mod heap;
mod instructions;
mod objects;
mod reading;
mod tbaa;
mod transfers;

pub use access::Access;
pub use aliasing::AccessLog;
pub use compare::{Observer, Refinement, Sight, View};
pub use objects::StackObject;

use super::{Mode, Scalar, Value};
use crate::scene::Scene;
use crate::term::{Graph, Term};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::RefCell;
use std::rc::Rc;

pub struct Memory<'a> {
    g: &'a Graph,
    scene: &'a Scene<'a>,
    mode: Mode,
    versions: indexmap::IndexSet<Change, FxBuildHasher>,
    reads: RefCell<FxHashMap<(Version, Span), Value>>,
    cases: RefCell<FxHashMap<Term, Cases>>,
    pub stack: Vec<StackObject>,
    /// The known bytes of each global, by its place in the scene.
    pub initializers: FxHashMap<usize, Value>,
    /// The size of each `byval` parameter, by position.
    pub copied_parameters: FxHashMap<usize, u64>,
}

/// The blocks that a term may be, each with when it is.
type Cases = Rc<[(Term, Term)]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    shared: Version,
    stack: Version,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Version(u32);

#[derive(PartialEq, Eq, Hash)]
enum Change {
    Initial,
    /// Any contents at all.
    Forgotten(usize),
    Select(Term, Version, Version),
    Write(Version, Write),
    Clobber(Version, Clobber),
}

/// Bytes at a place that is known to be aligned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub block: Term,
    pub offset: Term,
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Write {
    condition: Term,
    block: Term,
    offset: Term,
    content: Content,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Bytes {
        bytes: Value,
        align: u32,
    },
    Fill {
        byte: Scalar,
        length: Term,
    },
    Copy {
        state: State,
        block: Term,
        offset: Term,
        length: Term,
    },
    /// The whole block becomes `undef`.
    Undef,
    /// The whole block becomes poison.
    Poison,
}

/// What an unknown function writes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Clobber {
    pub writer: Term,
    /// When it writes all that the environment can reach.
    pub everything: Term,
    /// The blocks of its arguments, each with when it writes that one.
    pub arguments: Vec<(Term, Term)>,
    /// The private objects that it knows, in the order that names them on both sides, and whether it has them for good.
    pub private: Vec<(u32, bool)>,
    pub is_barrier: bool,
}

/// A place that a lane has written, where the two sides must be compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub condition: Term,
    pub block: Term,
    pub offset: Term,
    /// None for any byte of the block.
    pub length: Option<Term>,
    pub align: u32,
    /// The first event that always follows the write and reads it, if any does.
    pub seen_at: usize,
}

impl State {
    pub const INITIAL: Self = Self { shared: Version(0), stack: Version(0) };
}

impl<'a> Memory<'a> {
    pub fn new(g: &'a Graph, scene: &'a Scene<'a>, mode: Mode) -> Self {
        let (reads, cases, stack, initializers, copied_parameters) = Default::default();
        Self {
            g,
            scene,
            mode,
            versions: [Change::Initial].into_iter().collect(),
            reads,
            cases,
            stack,
            initializers,
            copied_parameters,
        }
    }

    fn version(&mut self, change: Change) -> Version {
        Version(self.versions.insert_full(change).0 as u32)
    }

    pub fn forgotten(&mut self) -> State {
        let version = self.version(Change::Forgotten(self.versions.len()));
        State { shared: version, stack: version }
    }

    pub fn select(&mut self, condition: Term, then: State, otherwise: State) -> State {
        let mut select = |then, otherwise| {
            if then == otherwise { then } else { self.version(Change::Select(condition, then, otherwise)) }
        };
        State { shared: select(then.shared, otherwise.shared), stack: select(then.stack, otherwise.stack) }
    }

    pub fn write(&mut self, mut state: State, condition: Term, pointer: Scalar, content: &Content) -> State {
        for &(block, applies) in self.cases(pointer.block).iter() {
            let write = Write {
                condition: self.g.and(condition, applies),
                block,
                offset: pointer.bits,
                content: content.clone(),
            };
            let list = if self.is_stack(block) { &mut state.stack } else { &mut state.shared };
            *list = self.version(Change::Write(*list, write));
        }
        state
    }

    pub fn clobber(&mut self, state: State, clobber: &Clobber) -> State {
        let (stack_arguments, arguments) = clobber.arguments.iter().partition(|&&(block, _)| self.is_stack(block));
        let mut parameters = clobber.private.clone();
        parameters.retain(|&(id, _)| !matches!(block::Block::of(id), block::Block::Stack(_)));
        parameters.sort_unstable();
        let reaches_stack = parameters.len() < clobber.private.len();
        let on_stack = Clobber { arguments: stack_arguments, ..clobber.clone() };
        State {
            shared: self.version(Change::Clobber(state.shared, Clobber { arguments, private: parameters, ..*clobber })),
            stack: if reaches_stack { self.version(Change::Clobber(state.stack, on_stack)) } else { state.stack },
        }
    }
}
