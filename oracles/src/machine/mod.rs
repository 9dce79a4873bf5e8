//! The meaning of LLVM IR, written once.
//!
//! The machine runs a function over terms. On symbolic inputs that lowers it for the prover, with both arms of each
//! branch taken under their conditions and loops unrolled. On a graph whose inputs fold to constants it is the
//! interpreter. The lanes of a wave go through each block together, which is maximal reconvergence.

mod addresses;
mod calls;
mod casts;
mod choices;
mod constants;
mod control;
mod entry;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod operations;
mod paths;
mod pointers;
mod run;
mod structure;
mod undef;
mod value;
mod wave;

pub use calls::OPAQUE_CALLEE;
pub use choices::Choices;
pub use memory::{Access, Memory, Observer, Refinement, Sight, Span, View, block};
pub use run::*;
pub use value::{Kind, Kinds, NO_BLOCK, Scalar, Value};

use crate::scene::Scene;
use crate::term::{FALSE, Graph, TRUE, Term};
use crate::{Side, Unsupported};
use choices::Topic;
use lockstep_ir::{DataLayout, Module, Type};
use paths::{Path, Paths};
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The environment may do all that LLVM allows it, and more where that is simpler.
    Proof,
    /// The environment does only what it certainly may, and the source may do all that it possibly can.
    Replay,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub mode: Mode,
    pub lanes: u32,
    /// How often a loop may repeat on conditions that are not constants.
    pub unroll: u32,
    /// Runs each loop once from an arbitrary state. That covers every block that any run reaches, and proves nothing.
    pub abstracts_loops: bool,
    pub most_steps: u32,
    pub most_terms: usize,
    pub records_values: bool,
    pub deadline: Option<Instant>,
}

/// Why lowering ended without a run.
#[derive(Debug)]
pub enum Stop {
    Unsupported(Unsupported),
    TooLarge,
    OutOfTime,
}

type Lowered<T> = Result<T, Stop>;

/// Sees each value as it is computed, and may put another in its place.
pub trait Sweeper {
    fn sweep(&mut self, at: Point, choices: &mut Choices, kind: Kind, scalar: Scalar) -> Scalar;
}

/// Where in a run a value is computed.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub side: Side,
    pub lane: usize,
    pub guard: Term,
    /// The source's UB: up to here in the source, and all of it in the target.
    pub source_undefined: &'a [Cause],
    pub assumptions: &'a [Term],
}

/// The state that one lowering of the two sides shares.
pub struct Stage<'a> {
    pub g: &'a Graph,
    pub scene: &'a Scene<'a>,
    pub settings: Settings,
    pub choices: Choices,
    pub memory: Memory<'a>,
    /// What holds of every real environment.
    pub assumptions: Vec<Term>,
    assumed: rustc_hash::FxHashSet<Term>,
    /// The objects whose addresses matter, which must not overlap.
    placed: Vec<addresses::Placed>,
    /// The regions through which the source reaches each parameter that has a block of its own.
    parameter_regions: rustc_hash::FxHashSet<(usize, crate::scene::Region)>,
    /// The calls without effects so far, whose results a later call may have to repeat.
    queries: Vec<calls::Query>,
}

/// What one lane carries along a path.
#[derive(Clone, Copy)]
struct Thread {
    path: Path,
    history: History,
}

struct Machine<'m, 'a> {
    g: &'a Graph,
    scene: &'a Scene<'a>,
    stage: &'m mut Stage<'a>,
    source: Option<&'m Run<'a>>,
    sweeper: Option<&'m mut dyn Sweeper>,
    side: Side,
    module: &'a Module,
    layout: &'a DataLayout,
    paths: Paths,
    threads: Vec<Thread>,
    /// The lane and the line that are executing.
    lane: usize,
    line: u32,
    steps: u32,
    frames: Vec<calls::Promises<'a>>,
    structures: structure::Structures<'a>,
    floats: floats::FloatState,
    accesses: memory::AccessLog<'a>,
    escapes: addresses::Escapes,
    /// By line, subject and width.
    uniform_choices: rustc_hash::FxHashMap<(u32, choices::Key, u32), Term>,
    halts: Vec<Halt>,
    has_freed: bool,
    tags_used: u32,
    tokens_made: u32,
    run: Run<'a>,
}

/// A path on which a lane stops without returning.
struct Halt {
    lane: usize,
    thread: Thread,
    ending: Ending,
}

impl<'a> Stage<'a> {
    pub fn new(g: &'a Graph, scene: &'a Scene<'a>, settings: Settings, choices: Choices) -> Self {
        let memory = Memory::new(g, scene, settings.mode);
        let (assumptions, placed, queries) = Default::default();
        Self {
            g,
            scene,
            settings,
            choices,
            memory,
            assumptions,
            assumed: Default::default(),
            parameter_regions: Default::default(),
            placed,
            queries,
        }
    }

    /// Runs the source, or given the source's run, the target. Without `arguments` they are inputs.
    pub fn run<'m>(
        &'m mut self,
        source: Option<&'m Run<'a>>,
        sweeper: Option<&'m mut dyn Sweeper>,
        arguments: &[Vec<Option<lockstep_ir::Constant>>],
    ) -> Lowered<Run<'a>> {
        let side = if source.is_some() { Side::Target } else { Side::Source };
        let program = self.scene.program(side);
        let machine = Machine {
            g: self.g,
            scene: self.scene,
            source,
            sweeper,
            side,
            module: program.module,
            layout: &program.layout,
            paths: Paths::new(),
            threads: Vec::new(),
            lane: 0,
            line: program.function.line,
            steps: 0,
            frames: Vec::new(),
            structures: Default::default(),
            floats: Default::default(),
            accesses: Default::default(),
            escapes: Default::default(),
            uniform_choices: Default::default(),
            halts: Vec::new(),
            has_freed: false,
            tags_used: 0,
            tokens_made: 0,
            run: Run::new(self.settings.lanes),
            stage: self,
        };
        machine.enter(program.function, arguments)
    }

    pub fn has_room(&self) -> bool {
        self.g.size() <= self.settings.most_terms
    }

    fn assume(&mut self, condition: Term) {
        if condition != TRUE && self.assumed.insert(condition) {
            // The source must not be able to choose its way out of the cases that a proof covers.
            if self.settings.mode == Mode::Proof {
                self.choices.close(self.g, &[condition]);
            }
            self.assumptions.push(condition);
        }
    }
}

impl Machine<'_, '_> {
    fn is_replay(&self) -> bool {
        self.stage.settings.mode == Mode::Replay
    }

    /// Whether to take for UB what may or may not be, so that no witness rests on it.
    fn reads_strictly(&self) -> bool {
        self.is_replay() && self.side == Side::Source
    }

    fn thread(&mut self) -> &mut Thread {
        &mut self.threads[self.lane]
    }

    fn guard(&self) -> Term {
        self.guard_of(self.lane)
    }

    fn guard_of(&self, lane: usize) -> Term {
        self.paths.guard(self.threads[lane].path)
    }

    fn active_lanes(&self) -> smallvec::SmallVec<usize, 4> {
        (0..self.threads.len()).filter(|&lane| self.threads[lane].path != Path::NEVER).collect()
    }

    fn cause(&self, trigger: Term, reason: &'static str) -> Option<Cause> {
        let (guard, condition) = (self.guard(), self.g.and(self.guard(), trigger));
        (condition != FALSE).then_some(Cause {
            condition,
            guard,
            trigger,
            reason,
            callee: None,
            side: self.side,
            line: self.line,
            lane: self.lane,
        })
    }

    fn undefined_if(&mut self, condition: Term, reason: &'static str) {
        if condition != FALSE
            && let Some(cause) = self.cause(condition, reason)
        {
            self.run.is_surely_undefined |= cause.condition == TRUE;
            self.run.undefined.push(cause);
        }
    }

    /// Where the condition holds, the model may be stricter than LLVM, so no difference counts as a miscompile.
    fn doubt_if(&mut self, condition: Term, reason: &'static str) {
        self.run.doubts.extend(self.cause(condition, reason));
    }

    fn unsupported<T>(&self, construct: impl std::fmt::Display) -> Lowered<T> {
        Err(Stop::Unsupported(Unsupported { construct: construct.to_string(), side: self.side, line: self.line }))
    }

    fn kinds(&self, ty: &Type) -> Lowered<Kinds> {
        Kind::of(self.module, self.layout, ty).or_else(|construct| self.unsupported(construct))
    }

    fn size_of(&self, ty: &Type) -> Lowered<u64> {
        self.layout.alloc_size(self.module, ty).map_or_else(|| self.unsupported(format!("the size of {ty}")), Ok)
    }

    fn choose(&mut self, topic: Topic, about: &[Term], width: u32) -> Term {
        // Each use of the result draws the `undef` anew, so a witness must stand even if it chooses anew as well.
        if self.reads_strictly() && about.iter().any(|&term| self.g.has_undef(term)) {
            return self.undef_bits(width);
        }
        let terms = std::array::from_fn(|index| about.get(index).copied().unwrap_or(FALSE));
        let (g, side, key) = (self.g, self.side, (topic, terms));
        // LLVM takes an instruction on uniform operands to be uniform, so no witness rests on lanes choosing apart.
        let is_uniform = self.scene.is_wave && self.is_replay() && side == Side::Target;
        let mut choose = || self.stage.choices.choose(g, side, key, width);
        if is_uniform { *self.uniform_choices.entry((self.line, key, width)).or_insert_with(choose) } else { choose() }
    }

    /// A value that may be whatever spoils the witness, on either side.
    fn unknown(&mut self, width: u32) -> Term {
        self.stage.choices.own(Side::Source, self.g.variable(width))
    }

    /// Ends the lane's run where the condition holds.
    fn halt_if(&mut self, condition: Term, ending: Ending) {
        if condition == FALSE {
            return;
        }
        let thread = *self.thread();
        let halted = self.paths.narrow(self.g, thread.path, condition);
        if halted != Path::NEVER {
            self.halts.push(Halt { lane: self.lane, thread: Thread { path: halted, ..thread }, ending });
        }
        self.thread().path = self.paths.narrow(self.g, thread.path, self.g.not(condition));
    }

    /// Leaves the rest of this path out of the run.
    fn exceed_bound(&mut self) {
        self.run.exceeded = self.g.or(self.run.exceeded, self.guard());
        self.thread().path = Path::NEVER;
    }

    fn count_step(&mut self) -> Lowered<()> {
        self.steps += 1;
        if !self.stage.has_room() {
            Err(Stop::TooLarge)
        } else if self
            .stage
            .settings
            .deadline
            .is_some_and(|deadline| self.steps.is_multiple_of(16) && Instant::now() > deadline)
        {
            Err(Stop::OutOfTime)
        } else {
            Ok(())
        }
    }
}
