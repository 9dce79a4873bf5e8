//! Blocks, branches and loops.

use super::paths::Path;
use super::structure::Structure;
use super::value::select_value;
use super::{Computed, Ending, History, Kind, Lowered, Machine, Point, Scalar, Thread, Value};
use crate::Side;
use crate::term::{FALSE, TRUE, Term};
use lockstep_ir::analysis::LoopId;
use lockstep_ir::{self as ir, BlockId, EntityRef, Function, Inst, InstId, Metadata, Op};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A loop whose exit tests all fold runs this often at most, and one with some exit test that folds this often.
const MOST_CONSTANT_TRIPS: u32 = 256;
const MOST_COUNTED_TRIPS: u32 = 17;

/// One invocation of a function by all lanes.
pub(super) struct Frame<'a> {
    pub function: &'a Function,
    pub structure: Rc<Structure>,
    /// By lane, then by position.
    pub arguments: Vec<Vec<Value>>,
    /// By instruction, then by lane.
    values: Vec<Option<Value>>,
    lanes: usize,
    pub block: BlockId,
    waiting: FxHashMap<BlockId, Vec<Arrival>>,
    iterations: Vec<Iteration>,
    returns: Vec<Arrival>,
}

/// A lane at the end of an edge, with the values that it brings.
pub(super) struct Arrival {
    pub lane: usize,
    pub thread: Thread,
    pub values: Vec<Value>,
}

struct Iteration {
    id: LoopId,
    exits: Vec<Exit>,
    has_folded_test: bool,
    has_open_test: bool,
}

struct Exit {
    lane: usize,
    path: Path,
    live_out: Vec<Option<Value>>,
}

impl Frame<'_> {
    fn slot(&mut self, id: InstId, lane: usize) -> &mut Option<Value> {
        &mut self.values[id.index() * self.lanes + lane]
    }
}

impl<'a> Machine<'_, 'a> {
    /// Runs a body with the active lanes, and leaves them as they return, with their results.
    pub(super) fn run_body(&mut self, function: &'a Function, arguments: Vec<Vec<Value>>) -> Lowered<Vec<Value>> {
        let structure =
            self.structures.entry(function.name.as_str()).or_insert_with(|| Rc::new(Structure::of(function))).clone();
        if !structure.loops.is_reducible() {
            self.line = function.line;
            return self.unsupported("irreducible control flow");
        }
        let (lanes, block) = (self.threads.len(), function.order[0]);
        let entering = self.active_lanes().into_iter().map(|lane| Arrival {
            lane,
            thread: self.threads[lane],
            values: Vec::new(),
        });
        let mut frame = Frame {
            function,
            structure,
            arguments,
            values: vec![None; function.insts.len() * lanes],
            lanes,
            block,
            waiting: FxHashMap::from_iter([(block, entering.collect())]),
            iterations: Vec::new(),
            returns: Vec::new(),
        };
        self.run_members(&mut frame, None)?;
        let returned = self.gather(frame.returns);
        Ok(returned.into_iter().map(|mut values| values.pop().unwrap_or_default()).collect())
    }

    fn run_members(&mut self, frame: &mut Frame<'a>, scope: Option<LoopId>) -> Lowered<()> {
        let structure = frame.structure.clone();
        for &block in structure.members(scope) {
            match structure.loops.headed_by(block) {
                _ if self.run.is_surely_undefined => break,
                _ if !frame.waiting.contains_key(&block) => {}
                Some(inner) if Some(inner) != scope => self.run_loop(frame, inner)?,
                _ => self.run_block(frame, block)?,
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, frame: &mut Frame<'a>, id: LoopId) -> Lowered<()> {
        let header = frame.structure.loops[id].header;
        let settings = self.stage.settings;
        frame.iterations.push(Iteration { id, exits: Vec::new(), has_folded_test: false, has_open_test: false });
        if settings.abstracts_loops {
            self.forget_state(frame, header);
        }
        let mut open_trips = 0;
        for trips in 1.. {
            let before = self.lone_state(frame, header);
            let gatherings = self.run.gatherings.len();
            self.run_members(frame, Some(id))?;
            self.note_repeats(frame, header, gatherings);
            if !frame.waiting.contains_key(&header) || self.run.is_surely_undefined {
                break;
            }
            let iteration = frame.iterations.last_mut().expect("the loop is on the stack");
            let (folded, open) =
                (std::mem::take(&mut iteration.has_folded_test), std::mem::take(&mut iteration.has_open_test));
            open_trips += u32::from(open);
            // A user's loop bound leaves out the source's longer runs, the endless ones too.
            let is_left_out = self.side == Side::Source && self.scene.options.unroll.is_some();
            let is_stuck = before.is_some() && before == self.lone_state(frame, header);
            let within_bound = match (folded, open) {
                _ if settings.abstracts_loops || self.steps > settings.most_steps => false,
                (_, false) => self.is_replay() || trips < MOST_CONSTANT_TRIPS,
                (true, true)
                    if open_trips < MOST_COUNTED_TRIPS
                        && self.scene.options.unroll.is_none()
                        && !self.scene.is_wave =>
                {
                    true
                }
                (_, true) => open_trips <= settings.unroll,
            };
            if is_stuck || !within_bound {
                if !is_stuck || is_left_out {
                    self.run.cut_loops.push((frame.function.name.as_str(), header, trips));
                }
                self.abandon_loop(frame, id, is_stuck && !is_left_out);
                break;
            }
        }
        self.leave_loop(frame);
        Ok(())
    }

    /// The state of a single thread at a header. If an iteration makes no choice and leaves it the same, so do all.
    fn lone_state(&self, frame: &Frame, header: BlockId) -> Option<(History, Vec<Value>, u32)> {
        match frame.waiting.get(&header)?.as_slice() {
            [only] if frame.lanes == 1 && !self.stage.settings.abstracts_loops => {
                Some((only.thread.history, only.values.clone(), self.stage.choices.count(self.g)))
            }
            _ => None,
        }
    }

    fn abandon_loop(&mut self, frame: &mut Frame<'a>, id: LoopId, is_stuck: bool) {
        let shape = &frame.structure.loops[id];
        let hints = shape.latches.iter().map(|&latch| frame.function.terminator(latch)?.attachment("llvm.loop"));
        let marks: Vec<_> =
            hints.map(|hints| hints.is_some_and(|hints| self.has_loop_hint(hints, "llvm.loop.mustprogress"))).collect();
        // LLVM reads a loop's hints only if every latch has them.
        let must_progress = if self.reads_strictly() { marks.contains(&true) } else { !marks.contains(&false) };
        let must_progress = must_progress || frame.function.attrs.has("mustprogress");
        for arrival in frame.waiting.remove(&shape.header).unwrap_or_default() {
            self.lane = arrival.lane;
            *self.thread() = arrival.thread;
            if is_stuck {
                let is_forbidden = must_progress || self.forbids_silent_hang();
                self.undefined_if(self.g.bool(is_forbidden), "an endless loop where progress is promised");
                self.halt_if(TRUE, Ending::Never);
            } else {
                self.exceed_bound();
            }
        }
    }

    pub(super) fn has_loop_hint(&self, hints: &Metadata, wanted: &str) -> bool {
        let hints = self.module.node(hints).into_iter().flat_map(|node| &node.operands);
        let mut names = hints.filter_map(|hint| self.module.node(hint)?.operands.first());
        names.any(|name| matches!(name, Metadata::String(name) if name.as_str() == wanted))
    }

    fn forget_state(&mut self, frame: &mut Frame<'a>, header: BlockId) {
        let g = self.g;
        for arrival in frame.waiting.get_mut(&header).into_iter().flatten() {
            let memory = self.stage.memory.forgotten();
            arrival.thread.history =
                History { memory, events: g.variable(64), epoch: g.variable(64), queries: g.variable(64) };
            for scalar in arrival.values.iter_mut().flatten() {
                *scalar = Scalar::from_terms(&scalar.terms().map(|term| g.variable(g.width(term))));
            }
        }
    }

    fn note_repeats(&mut self, frame: &Frame<'a>, header: BlockId, first: usize) {
        let repeating =
            frame.waiting.get(&header).into_iter().flatten().fold(0, |lanes, arrival| lanes | 1 << arrival.lane);
        let depth = frame.iterations.len() as u32;
        for gathering in self.run.gatherings[first..].iter_mut().filter(|gathering| gathering.loop_depth == depth) {
            gathering.repeats |= self.g.small(gathering.group).is_none_or(|group| group & repeating != 0);
        }
    }

    /// Gives each value that outlives the loop what it was in the iteration in which each lane left.
    fn leave_loop(&mut self, frame: &mut Frame<'a>) {
        let Some(Iteration { id, exits, .. }) = frame.iterations.pop() else { return };
        let (g, structure) = (self.g, frame.structure.clone());
        for lane in 0..frame.lanes {
            for (position, &(inst, _)) in structure.live_out(id).iter().enumerate() {
                let exits = exits.iter().filter(|exit| exit.lane == lane);
                let (paths, values): (Vec<_>, Vec<_>) =
                    exits.filter_map(|exit| Some((exit.path, exit.live_out[position].clone()?))).unzip();
                if !paths.is_empty() {
                    let join = self.paths.join(g, paths);
                    *frame.slot(inst, lane) =
                        Some(join.combine(values, |condition, a, b| select_value(g, condition, a, b)));
                }
            }
        }
    }

    /// Makes the arriving lanes the active ones, and gives each lane's values.
    pub(super) fn gather(&mut self, mut arrivals: Vec<Arrival>) -> Vec<Vec<Value>> {
        let g = self.g;
        let mut values = vec![Vec::new(); self.threads.len()];
        self.threads.iter_mut().for_each(|thread| thread.path = Path::NEVER);
        arrivals.sort_by_key(|arrival| arrival.lane);
        for arrivals in arrivals.chunk_by_mut(|a, b| a.lane == b.lane) {
            let lane = arrivals[0].lane;
            if let [only] = arrivals {
                (self.threads[lane], values[lane]) = (only.thread, std::mem::take(&mut only.values));
                continue;
            }
            let join = self.paths.join(g, arrivals.iter().map(|arrival| arrival.thread.path));
            let history =
                join.combine(arrivals.iter().map(|arrival| arrival.thread.history), |condition, a, b| History {
                    memory: self.stage.memory.select(condition, a.memory, b.memory),
                    events: g.ite(condition, a.events, b.events),
                    epoch: g.ite(condition, a.epoch, b.epoch),
                    queries: g.ite(condition, a.queries, b.queries),
                });
            self.threads[lane] = Thread { path: join.path, history };
            values[lane] = join
                .combine(arrivals.iter_mut().map(|arrival| std::mem::take(&mut arrival.values)), |condition, a, b| {
                    a.iter().zip(b).map(|(a, b)| select_value(g, condition, a, b)).collect()
                });
        }
        values
    }

    fn run_block(&mut self, frame: &mut Frame<'a>, block: BlockId) -> Lowered<()> {
        let function = frame.function;
        frame.block = block;
        let mut incoming = self.gather(frame.waiting.remove(&block).unwrap_or_default());
        if !self.is_replay() {
            let here = self.g.any((0..frame.lanes).map(|lane| self.guard_of(lane)));
            let reached = self.run.reached.entry((function.name.as_str(), block)).or_insert(FALSE);
            *reached = self.g.or(*reached, here);
        }
        for (position, &id) in function.blocks[block].insts.iter().enumerate() {
            let inst = &function.insts[id];
            self.line = inst.line;
            self.count_step()?;
            if let Op::Call(call) = &inst.op {
                let mut results = self.call(frame, id, call)?;
                self.line = inst.line;
                for lane in self.active_lanes() {
                    self.lane = lane;
                    self.define(frame, id, std::mem::take(&mut results[lane]))?;
                }
            } else {
                for lane in self.active_lanes() {
                    self.lane = lane;
                    let value = match inst.op {
                        Op::Phi => {
                            self.apply_fast_math(inst.flags, &inst.ty, std::mem::take(&mut incoming[lane][position]))?
                        }
                        _ if inst.is_terminator() => {
                            self.terminate(frame, inst)?;
                            continue;
                        }
                        _ => self.execute(frame, id)?,
                    };
                    self.define(frame, id, value)?;
                }
            }
            if self.run.is_surely_undefined {
                break;
            }
        }
        Ok(())
    }

    fn define(&mut self, frame: &mut Frame<'a>, id: InstId, mut value: Value) -> Lowered<()> {
        let (function, guard) = (frame.function, self.guard());
        if !value.is_empty() && (self.sweeper.is_some() || self.stage.settings.records_values) {
            let kinds = self.kinds(&function.insts[id].ty)?;
            self.sweep(&kinds, &mut value);
            if self.stage.settings.records_values {
                self.run.values.push(Computed {
                    function,
                    inst: id,
                    lane: self.lane,
                    guard,
                    kinds,
                    value: value.clone(),
                });
            }
        }
        *frame.slot(id, self.lane) = Some(value);
        Ok(())
    }

    pub(super) fn sweep(&mut self, kinds: &[Kind], value: &mut Value) {
        let guard = self.guard();
        let Some(sweeper) = &mut self.sweeper else { return };
        let source_undefined = &self.source.unwrap_or(&self.run).undefined;
        let at =
            Point { side: self.side, lane: self.lane, guard, source_undefined, assumptions: &self.stage.assumptions };
        for (scalar, &kind) in value.iter_mut().zip(kinds) {
            *scalar = sweeper.sweep(at, &mut self.stage.choices, kind, *scalar);
        }
    }

    /// An operand as it is held, for an instruction that only moves its scalars.
    pub(super) fn held(&mut self, frame: &Frame<'a>, operand: &ir::Value) -> Lowered<Value> {
        match operand {
            ir::Value::Param(position) => Ok(frame.arguments[self.lane][*position as usize].clone()),
            ir::Value::Const(constant) => self.constant(constant),
            ir::Value::Metadata(_) | ir::Value::Asm(_) => Ok(Value::new()),
            ir::Value::Inst(id) => match &frame.values[id.index() * frame.lanes + self.lane] {
                Some(value) => Ok(value.clone()),
                None => self.unsupported("a use that its definition does not dominate"),
            },
        }
    }

    /// An operand as this use sees it.
    pub(super) fn used(&mut self, frame: &Frame<'a>, operand: &ir::Value) -> Lowered<Value> {
        let value = self.held(frame, operand)?;
        Ok(self.redrawn(value))
    }

    fn terminate(&mut self, frame: &mut Frame<'a>, inst: &'a Inst) -> Lowered<()> {
        let g = self.g;
        match (&inst.op, inst.operands.first()) {
            (Op::Unreachable, _) => self.undefined_if(TRUE, "reaching `unreachable`"),
            (Op::Ret, result) => {
                let result = result.map_or(Ok(Value::new()), |result| self.held(frame, result))?;
                frame.returns.push(Arrival { lane: self.lane, thread: *self.thread(), values: vec![result] });
            }
            (Op::Br, None) => self.take_edge(frame, inst.blocks[0], self.threads[self.lane].path)?,
            (Op::Br | Op::Switch, Some(operand)) => {
                let tested = self.used(frame, operand)?[0];
                let tested = self.well_defined(tested, "a branch on poison or undef").bits;
                let leaves =
                    inst.blocks.iter().any(|&target| frame.structure.exited(frame.block, target).next().is_some());
                let mut rest = self.thread().path;
                let is_switch = inst.op == Op::Switch;
                for case in usize::from(is_switch)..inst.operands.len() {
                    let taken =
                        if is_switch { g.eq(tested, self.held(frame, &inst.operands[case])?[0].bits) } else { tested };
                    let path = self.paths.narrow(g, rest, taken);
                    self.take_edge(frame, inst.blocks[case], path)?;
                    rest = self.paths.narrow(g, rest, g.not(taken));
                }
                self.take_edge(frame, inst.blocks[usize::from(!is_switch)], rest)?;
                let around = frame.iterations.last_mut().filter(|_| leaves && operand.as_const().is_none());
                match around {
                    Some(iteration) if g.is_const(tested) => iteration.has_folded_test = true,
                    Some(_) => self.note_open_test(frame, &inst.blocks),
                    None => {}
                }
            }
            (Op::Invoke(_) | Op::Resume, _) => return self.unsupported("exception handling"),
            _ => return self.unsupported("an indirect branch"),
        }
        Ok(())
    }

    fn note_open_test(&self, frame: &mut Frame<'a>, targets: &[BlockId]) {
        let left = targets.iter().map(|&target| frame.structure.exited(frame.block, target).count()).max().unwrap_or(0);
        frame.iterations.iter_mut().rev().take(left).for_each(|iteration| iteration.has_open_test = true);
    }

    fn take_edge(&mut self, frame: &mut Frame<'a>, target: BlockId, path: Path) -> Lowered<()> {
        if path == Path::NEVER {
            return Ok(());
        }
        let (function, from, lane) = (frame.function, frame.block, self.lane);
        let mut values = Vec::new();
        for phi in function.phis(target).iter().map(|&id| &function.insts[id]) {
            let Some(position) = phi.blocks.iter().position(|&block| block == from) else {
                return self.unsupported("a phi without an entry for its predecessor");
            };
            values.push(self.held(frame, &phi.operands[position])?);
        }
        let structure = frame.structure.clone();
        for (left, level) in structure.exited(from, target).zip((0..frame.iterations.len()).rev()) {
            let current = |&(id, home): &(InstId, BlockId)| {
                frame.slot(id, lane).clone().filter(|_| structure.dominators.dominates(home, from))
            };
            let live_out = structure.live_out(left).iter().map(current).collect();
            frame.iterations[level].exits.push(Exit { lane, path, live_out });
        }
        let thread = Thread { path, ..*self.thread() };
        frame.waiting.entry(target).or_default().push(Arrival { lane, thread, values });
        Ok(())
    }

    /// The lanes whose condition holds, as bits.
    pub(super) fn lane_bits(&self, conditions: &[Term]) -> Term {
        self.g.resize(self.g.concat_all(conditions.iter().copied()), 64)
    }
}

impl Frame<'_> {
    pub(super) fn loop_depth(&self) -> u32 {
        self.iterations.len() as u32
    }
}
