//! What running one side leaves behind.

use super::memory::{Access, Location, State, View};
use super::{Kind, Kinds, Scalar, Value};
use crate::Side;
use crate::term::{FALSE, Graph, Term, ZERO_64};
use lockstep_ir::{BlockId, Function, InstId, SmolStr};

pub struct Run<'a> {
    pub lanes: Vec<LaneRun>,
    pub result_kinds: Kinds,
    /// Each way to UB, dead code included.
    pub undefined: Vec<Cause>,
    /// Where a promise may be broken that the model cannot check.
    pub unchecked: Vec<Cause>,
    pub is_surely_undefined: bool,
    pub doubts: Vec<Cause>,
    /// Where a loop or a recursion went past its bound.
    pub exceeded: Term,
    /// Each loop that was cut off, by its function and header, with the trips that it had made.
    pub cut_loops: Vec<(&'a str, BlockId, u32)>,
    /// For each block of each function, by the function's name, where some lane reaches it.
    pub reached: rustc_hash::FxHashMap<(&'a str, BlockId), Term>,
    /// The lanes that the shuffles by a constant or relative index need.
    pub lanes_needed: u32,
    /// The most lanes that a wave with these operations can have.
    pub widest_wave: u32,
    /// Where a shuffle reads a lane that exists, for each one whose index is no constant.
    pub reads_present_lane: rustc_hash::FxHashMap<(&'a str, InstId), Term>,
    /// That the source's stack objects lie at addresses that they may have. Only replays choose those.
    pub placement: Vec<Term>,
    /// The private objects that the function has given away. Those at equal positions on the two sides correspond.
    pub captured: Vec<u32>,
    pub accesses: Vec<Access>,
    pub gatherings: Vec<Gathering<'a>>,
    pub uses_anchor: bool,
    /// Only when the settings ask for them.
    pub values: Vec<Computed<'a>>,
}

pub struct LaneRun {
    pub enters: Term,
    pub arguments: Vec<Value>,
    /// An [`Ending`].
    pub ending: Term,
    pub result: Value,
    /// The result as a second use sees it, which differs where it is `undef`.
    pub result_again: Value,
    pub events: Vec<Event>,
    pub writes: Vec<Location>,
    pub history: History,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Returns,
    Unwinds,
    Never,
}

/// A condition, with what it stands for.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    /// Both of the next two.
    pub condition: Term,
    pub guard: Term,
    pub trigger: Term,
    pub reason: &'static str,
    /// The callee that the reason is about, by its number in the scene.
    pub callee: Option<usize>,
    pub side: Side,
    pub line: u32,
    pub lane: usize,
}

/// A lane's effects so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct History {
    pub memory: State,
    pub events: Term,
    /// Tells apart the states of all that unknown functions have written.
    pub epoch: Term,
    /// The number of calls that only read, which tells apart those that repeat no earlier one.
    pub queries: Term,
}

/// A call, barrier or volatile access, which the other side must repeat in the same order.
pub struct Event {
    pub guard: Term,
    pub index: Term,
    pub call: Observation,
    /// The inputs as a second use sees them, which differs where they are `undef`.
    pub repeated: Value,
    pub line: u32,
}

/// All that an unknown function gets to see.
#[derive(Clone)]
pub struct Observation {
    pub name: SmolStr,
    pub inputs: Vec<Input>,
    /// The lanes that call it together, as bits.
    pub group: Term,
    pub view: View,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub kind: Kind,
    pub scalar: Scalar,
    /// The argument that it is part of; none if the callee cannot use it as that argument.
    pub position: Option<usize>,
    /// Whether the callee forgets the pointer, so that a compiler may pass a copy of the object instead.
    pub is_forgotten: bool,
}

/// The lanes that executed a convergent call together, in a replay.
pub struct Gathering<'a> {
    pub function: &'a Function,
    pub call: InstId,
    pub group: Term,
    /// Whether a lane of the group went on to another iteration of the innermost loop.
    pub repeats: bool,
    pub loop_depth: u32,
    /// The lanes that the call waits for, wherever they are.
    pub member_mask: Option<Term>,
}

pub struct Computed<'a> {
    pub function: &'a Function,
    pub inst: InstId,
    pub lane: usize,
    pub guard: Term,
    pub kinds: Kinds,
    pub value: Value,
}

impl Ending {
    pub fn term(self, g: &Graph) -> Term {
        g.int(2, self as u64)
    }
}

impl History {
    pub const START: Self = Self { memory: State::INITIAL, events: ZERO_64, epoch: ZERO_64, queries: ZERO_64 };
}

impl Run<'_> {
    pub(super) fn new(lanes: u32) -> Self {
        let lane = |_| LaneRun {
            enters: FALSE,
            arguments: Vec::new(),
            ending: FALSE,
            result: Value::new(),
            result_again: Value::new(),
            events: Vec::new(),
            writes: Vec::new(),
            history: History::START,
        };
        Self {
            lanes: (0..lanes).map(lane).collect(),
            result_kinds: Kinds::new(),
            undefined: Vec::new(),
            unchecked: Vec::new(),
            is_surely_undefined: false,
            doubts: Vec::new(),
            exceeded: FALSE,
            cut_loops: Vec::new(),
            reached: Default::default(),
            lanes_needed: 0,
            widest_wave: 64,
            reads_present_lane: Default::default(),
            placement: Vec::new(),
            captured: Vec::new(),
            accesses: Vec::new(),
            gatherings: Vec::new(),
            uses_anchor: false,
            values: Vec::new(),
        }
    }

    pub fn is_undefined(&self, g: &Graph) -> Term {
        g.any(self.undefined.iter().map(|cause| cause.condition))
    }
}
