//! The function under judgment: its arguments, and how its lanes end.

use super::control::Arrival;
use super::memory::block;
use super::paths::Path;
use super::{Ending, History, Kind, Lowered, Machine, Run, Scalar, Thread, Value};
use crate::scene::{Contents, is_uniform_param};
use crate::term::{FALSE, Part, Source, Symbol, TRUE, Term};
use crate::{Side, Subject};
use lockstep_ir::{Constant, Function};

impl<'a> Machine<'_, 'a> {
    /// `given` holds, for each position, the argument of each lane or one for all. The rest are inputs.
    pub(super) fn enter(mut self, function: &'a Function, given: &[Vec<Option<Constant>>]) -> Lowered<Run<'a>> {
        let g = self.g;
        let lanes = self.run.lanes.len();
        self.threads = vec![Thread { path: Path::ALWAYS, history: History::START }; lanes];
        let source = &self.scene.program(Side::Source).function.attrs;
        for key in ["denormal-fp-math", "denormal-fp-math-f32"] {
            let [ours, theirs] = [source, &function.attrs]
                .map(|attrs| attrs.string(key).or(attrs.string("denormal-fp-math")).unwrap_or("ieee"));
            let halves = |mode: &'a str| [mode.split(',').next(), mode.split(',').next_back()];
            if halves(ours) != halves(theirs) {
                return self.unsupported("a change of the denormal mode");
            }
        }
        self.load_initializers()?;
        let mut arguments = vec![Vec::new(); lanes];
        for (lane, arguments) in arguments.iter_mut().enumerate() {
            self.lane = lane;
            let enters = if self.scene.is_wave {
                g.input(Symbol::int(Source::Enters), 1, &[g.int(8, lane as u64)])
            } else {
                TRUE
            };
            self.thread().path = self.paths.narrow(g, Path::ALWAYS, enters);
            for position in 0..function.params.len() {
                let constant = given.get(position).and_then(|lanes| lanes.get(lane).or(lanes.last())?.as_ref());
                let mut argument = match constant {
                    Some(constant) => self.constant(constant)?,
                    None => self.argument(function, position)?,
                };
                self.sweep(&self.kinds(&function.params[position].ty)?, &mut argument);
                arguments.push(argument);
            }
            (self.run.lanes[lane].enters, self.run.lanes[lane].arguments) = (enters, arguments.clone());
        }
        self.stage.assume(g.any(self.run.lanes.iter().map(|lane| lane.enters)));
        self.run.result_kinds = self.kinds(&function.result)?;
        let results = self.invoke(function, None, arguments, &[])?;
        self.finish(results);
        Ok(self.run)
    }

    fn load_initializers(&mut self) -> Lowered<()> {
        let side = self.side;
        for (index, global) in self.scene.globals.values().enumerate().filter(|(_, global)| global.side == side) {
            let initializer = match global.contents {
                Contents::Fixed(initializer) => initializer,
                // The one state that a witness can be sure is reachable.
                Contents::Initially(initializer) if self.is_replay() => initializer,
                _ => continue,
            };
            match self.initializer_bytes(initializer)? {
                Some(bytes) => drop(self.stage.memory.initializers.insert(index, bytes)),
                None => self.doubt_if(TRUE, "an initializer that is too large to read"),
            }
        }
        Ok(())
    }

    /// What the caller passes is limited by the source's attributes, on both sides.
    fn argument(&mut self, function: &Function, position: usize) -> Lowered<Value> {
        let g = self.g;
        let source = self.scene.program(Side::Source);
        let attrs = &source.function.params[position].attrs;
        let is_uniform =
            is_uniform_param(Subject { module: source.module, function: source.function }, attrs, &self.scene.target);
        let lane = if is_uniform { 0 } else { self.lane };
        let lane_number = g.int(8, lane as u64);
        let copied = attrs.type_of("byval");
        let own = function.params[position].attrs.type_of("byval");
        let size = copied.and_then(|ty| source.layout.alloc_size(source.module, ty));
        if size != own.map(|ty| self.size_of(ty)).transpose()? {
            return self.unsupported("a change to a `byval` parameter");
        }
        let mut value = Value::new();
        for (element, kind) in (0..).zip(self.kinds(&function.params[position].ty)?) {
            let symbol = Symbol { element, ..Symbol::int(Source::Argument(position as u16)) };
            let mut scalar = match (kind, copied.zip(size)) {
                (Kind::Pointer(space), Some((ty, size))) => {
                    self.stage.memory.copied_parameters.insert(position, size);
                    let block = g.int(32, block::parameter(position, self.lane).into());
                    self.assume_well_formed(block, space);
                    let (start, align) = (
                        self.stage.memory.start(block),
                        attrs.align().or(source.layout.abi_align(source.module, ty)).unwrap_or(1),
                    );
                    let pointer = Scalar { block, ..Scalar::defined(start) };
                    self.stage.assume(self.is_aligned(pointer, align));
                    return Ok([pointer].into());
                }
                (Kind::Pointer(space), None) if attrs.has("noalias") && element == 0 => {
                    let block = g.int(32, block::parameter(position, lane).into());
                    self.assume_well_formed(block, space);
                    let pointer = self.foreign_pointer(symbol, lane_number, space, block);
                    // The object at address zero is one that unknown functions may use too.
                    let is_shared = g.and(g.bool(self.is_null_valid(space)), g.is_zero(pointer.bits));
                    self.doubt_if(is_shared, "a `noalias` parameter that points to address zero");
                    pointer
                }
                (Kind::Pointer(space), None) => {
                    let block =
                        self.foreign_block(symbol, &[lane_number], space, self.scene.target.argument_region(space));
                    self.foreign_pointer(symbol, lane_number, space, block)
                }
                _ => self.foreign_number(symbol, kind, lane_number),
            };
            if !attrs.has("noundef") {
                scalar.poison = g.input(symbol.part(Part::IsPoison), 1, &[lane_number]);
                if self.scene.options.undef_inputs {
                    scalar = Scalar::select(
                        g,
                        g.input(symbol.part(Part::IsUndef), 1, &[lane_number]),
                        self.undef(kind),
                        scalar,
                    );
                }
            }
            value.push(scalar);
        }
        Ok(value)
    }

    pub(super) fn foreign_number(&self, symbol: Symbol, kind: Kind, operand: Term) -> Scalar {
        let part = if let Kind::Float(format) = kind { Part::Float(format) } else { Part::Int };
        Scalar::defined(self.g.input(symbol.part(part), kind.width(), &[operand]))
    }

    /// Joins each lane's return with the paths on which it halts.
    fn finish(&mut self, results: Vec<Value>) {
        let g = self.g;
        let nothing: Value = self.run.result_kinds.iter().map(|&kind| self.poison(kind)).collect();
        let ending = |ending: Ending| [Scalar::defined(ending.term(g))].into();
        let mut ends = Vec::new();
        for lane in self.active_lanes() {
            ends.push(Arrival {
                lane,
                thread: self.threads[lane],
                values: vec![ending(Ending::Returns), results[lane].clone()],
            });
        }
        for halt in std::mem::take(&mut self.halts) {
            ends.push(Arrival {
                lane: halt.lane,
                thread: halt.thread,
                values: vec![ending(halt.ending), nothing.clone()],
            });
        }
        for (lane, mut values) in self.gather(ends).into_iter().enumerate() {
            self.lane = lane;
            let result = values.pop().unwrap_or_else(|| nothing.clone());
            result.iter().for_each(|&scalar| self.capture_indirectly(scalar));
            let (first, again) = (self.redrawn(result.clone()), self.redrawn(result));
            let run = &mut self.run.lanes[lane];
            run.ending = values.pop().map_or(g.resize(FALSE, 2), |ending| ending[0].bits);
            (run.result, run.result_again, run.history) = (first, again, self.threads[lane].history);
        }
    }
}
