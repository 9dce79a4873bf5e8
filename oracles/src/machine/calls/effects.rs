//! What an unknown function, a barrier or a device does once it is called.

use super::limits::Limits;
use super::promises::Capture;
use crate::machine::memory::{Clobber, Location, Observer, View};
use crate::machine::{Ending, Event, Input, Kind, Lowered, Machine, Observation, Scalar, Value};
use crate::term::{Behaviour, FALSE, Part, Source, Symbol, TRUE, Term, ZERO_64};
use lockstep_ir::{Access, MemoryEffects, SmolStr};

/// A replay stops after this many events of a lane, since each compares memory.
const MOST_REPLAYED_EVENTS: usize = 256;

pub struct Request<'l> {
    name: SmolStr,
    pub inputs: Vec<Input>,
    pub group: Term,
    /// What the callee may really do.
    truth: &'l Limits,
    /// What this call says that it does. Without that it is no call, and does all that `truth` allows.
    pub claimed: Option<&'l Limits>,
    pub is_query: bool,
    pub is_tail: bool,
    is_barrier: bool,
}

impl<'l> Request<'l> {
    pub fn new(name: SmolStr, inputs: Vec<Input>, truth: &'l Limits) -> Self {
        Self { name, inputs, group: ZERO_64, truth, claimed: None, is_query: false, is_tail: false, is_barrier: false }
    }

    /// The pointers that the callee is given, each with its position.
    fn pointers(&self) -> impl Iterator<Item = (usize, Scalar)> + use<'_> {
        self.inputs
            .iter()
            .filter(|input| matches!(input.kind, Kind::Pointer(_)))
            .filter_map(|input| Some((input.position?, input.scalar)))
    }
}

fn plain_limits(other: Access) -> Limits {
    let memory = MemoryEffects { other, ..MemoryEffects::everywhere(Access::empty()) };
    let never = false;
    Limits {
        memory,
        may_unwind: never,
        may_hang: never,
        may_return: true,
        may_free: never,
        may_synchronize: never,
        may_be_undefined: never,
        is_convergent: never,
        arguments: Vec::new(),
    }
}

fn plain_inputs(inputs: Vec<(Kind, Scalar)>) -> Vec<Input> {
    inputs.into_iter().map(|(kind, scalar)| Input { kind, scalar, position: None, is_forgotten: false }).collect()
}

impl Machine<'_, '_> {
    /// Lets other threads see memory, change it, or both.
    pub(in crate::machine) fn synchronize(
        &mut self,
        name: &str,
        place: Vec<(Kind, Scalar)>,
        acquires: bool,
        releases: bool,
    ) -> Lowered<()> {
        let access = if acquires { Access::WRITE } else { Access::empty() }
            | if releases { Access::READ } else { Access::empty() };
        self.perform(
            Request { is_barrier: true, ..Request::new(name.into(), plain_inputs(place), &plain_limits(access)) },
            &[],
        )
        .map(drop)
    }

    pub(in crate::machine) fn barrier(
        &mut self,
        name: &str,
        inputs: Vec<(Kind, Scalar)>,
        group: Term,
        orders_memory: bool,
    ) -> Lowered<()> {
        if orders_memory {
            self.check_gained_purity(true);
        }
        let limits = plain_limits(if orders_memory { Access::all() } else { Access::empty() });
        self.perform(
            Request { group, is_barrier: true, ..Request::new(name.into(), plain_inputs(inputs), &limits) },
            &[],
        )
        .map(drop)
    }

    /// A volatile access, which gives this many bytes.
    pub(in crate::machine) fn touch_device(
        &mut self,
        name: &str,
        inputs: Vec<(Kind, Scalar)>,
        bytes: u32,
    ) -> Lowered<Value> {
        let inputs = inputs.into_iter().map(|(kind, scalar)| (kind, self.redraw(scalar))).collect();
        self.perform(
            Request::new(name.into(), plain_inputs(inputs), &plain_limits(Access::empty())),
            &vec![Kind::Int(8); bytes as usize],
        )
    }

    /// Folds values into one, such that equal values give equal digests.
    pub(in crate::machine) fn digest(&self, seed: Term, values: impl IntoIterator<Item = Term>) -> Term {
        let g = self.g;
        let step = |digest, value| {
            g.input(Symbol { element: g.width(value) as u16, ..Symbol::int(Source::Digest) }, 64, &[digest, value])
        };
        values.into_iter().fold(seed, step)
    }

    pub(super) fn perform(&mut self, mut request: Request, result_kinds: &[Kind]) -> Lowered<Value> {
        let g = self.g;
        // The callee may use an `undef` argument twice, so the target's must be compared twice.
        let mut given: Value = request.inputs.iter().map(|input| input.scalar).collect();
        let repeated = if request.is_query { Value::new() } else { self.redrawn(given.clone()) };
        self.settle(&mut given);
        for (input, settled) in request.inputs.iter_mut().zip(given) {
            let is_unsettled = if request.is_query { self.is_ill_defined(input.scalar) } else { FALSE };
            input.scalar = settled.poisoned_if(g, is_unsettled);
        }
        let observation = self.observe(&request);
        let known = observation.view.private.clone();
        let history = self.thread().history;
        let identity = if request.is_query {
            self.identify_query(observation, request.truth)
        } else {
            self.note_event(&observation, request.truth);
            let event =
                Event { guard: self.guard(), index: history.events, call: observation, repeated, line: self.line };
            self.run.lanes[self.lane].events.push(event);
            self.thread().history.events = g.add_int(history.events, 1);
            g.add_int(history.events, 1)
        };
        // A barrier shows every lane the same memory. A proof lets any other call treat each lane differently.
        let own = if self.scene.is_wave { self.digest(identity, [g.int(8, self.lane as u64)]) } else { identity };
        let writer = if request.is_barrier || self.is_replay() { identity } else { own };
        self.write_as(&request, own, writer, known.clone());
        self.check_behaviours(&request, own);
        let result = (0..).zip(result_kinds).map(|(element, &kind)| {
            let symbol = Symbol { element, ..Symbol::int(Source::Result) };
            let scalar = match kind {
                Kind::Pointer(space) => self.returned_pointer(symbol, own, space, &known),
                _ => self.foreign_number(symbol, kind, own),
            };
            Scalar { poison: g.input(symbol.part(Part::IsPoison), 1, &[own]), ..scalar }
        });
        let result = result.collect();
        if self.is_replay() && self.run.lanes[self.lane].events.len() > MOST_REPLAYED_EVENTS {
            self.exceed_bound();
        }
        Ok(result)
    }

    fn note_event(&mut self, call: &Observation, truth: &Limits) {
        let (guard, memory) = (self.guard(), &self.stage.memory);
        let sees_all =
            call.view.observer == Observer::Barrier || call.view.observer == Observer::Callee && !self.is_replay();
        let lane = &mut self.run.lanes[self.lane];
        let is_followed = |write: &&mut Location| {
            (guard == lane.enters || guard == write.condition) && memory.private_id(write.block).is_none()
        };
        lane.writes
            .iter_mut()
            .filter(|_| sees_all)
            .filter(is_followed)
            .for_each(|write| write.seen_at = write.seen_at.min(call.view.events));
        let is_repeat = lane.events.last().is_some_and(|last| last.call.name == call.name);
        let reads_own_writes = (truth.memory.other | truth.hidden()).contains(Access::READ);
        let only_writes = truth.memory.any().contains(Access::WRITE) && !reads_own_writes && call.group == ZERO_64;
        self.doubt_if(self.g.bool(is_repeat && only_writes), "a repeated call of a function that only writes");
    }

    fn observe(&mut self, request: &Request) -> Observation {
        let truth = request.truth;
        // A witness may not rest on what this call rules out.
        let stated = request.claimed.filter(|_| self.is_replay()).unwrap_or(truth);
        let may = |behaviour, position| truth.allows(behaviour, position) && stated.allows(behaviour, position);
        for (position, pointer) in request.pointers() {
            let may_return_it = !truth.arguments[position].returned.is_empty();
            match (may(Behaviour::CapturesArgument, position), request.is_query) {
                (true, false) => self.capture(pointer),
                (captures, _) if captures || may_return_it => self.capture_indirectly(pointer),
                _ => {}
            }
        }
        let pointers: Vec<Scalar> = request.pointers().map(|(_, pointer)| pointer).collect();
        let private = self.show(&pointers, !(request.is_query && self.is_replay()));
        let observer = match may(Behaviour::ReadsOther, 0) {
            true if request.is_barrier => Observer::Barrier,
            true => Observer::Callee,
            false => Observer::LimitedCallee,
        };
        let read = request.pointers().filter(|&(position, _)| may(Behaviour::ReadsArgument, position));
        let arguments = read
            .flat_map(|(_, pointer)| {
                self.stage.memory.cases(pointer.block).iter().map(|case| case.0).collect::<Vec<_>>()
            })
            .collect();
        let view = View {
            state: self.thread().history.memory,
            writes: self.run.lanes[self.lane].writes.len(),
            events: if request.is_query { 0 } else { self.run.lanes[self.lane].events.len() },
            observer,
            arguments,
            private,
        };
        Observation { name: request.name.clone(), inputs: request.inputs.clone(), group: request.group, view }
    }

    fn does(&self, request: &Request, call: Term, behaviour: Behaviour, position: usize) -> Term {
        let is_write = matches!(behaviour, Behaviour::WritesArgument | Behaviour::WritesOther);
        // A lane that stops in a call leaves the later groups, and LLVM moves convergent calls across those that may.
        let parts_wave = matches!(behaviour, Behaviour::Hangs | Behaviour::Unwinds)
            && self.scene.is_wave
            && request.truth.may_return;
        let lacks_means =
            || matches!(behaviour, Behaviour::Frees | Behaviour::Synchronizes) && self.is_confined(request);
        if !request.truth.allows(behaviour, position)
            || self.is_replay() && (parts_wave || is_write && self.scene.constrains_calls || lacks_means())
        {
            FALSE
        } else if request.claimed.is_none() || behaviour == Behaviour::Hangs && !request.truth.may_return {
            TRUE
        } else {
            self.g.input(Symbol::int(Source::Does(behaviour)), 1, &[call, self.g.int(16, position as u64)])
        }
    }

    /// Whether the callee reaches nothing but stack objects, which it cannot free and no other thread need see.
    fn is_confined(&self, request: &Request) -> bool {
        let (truth, memory) = (request.truth, &self.stage.memory);
        let is_on_stack = |(_, pointer): (usize, Scalar)| memory.is_stack(pointer.block);
        !truth.is_convergent && (truth.memory.other | truth.hidden()).is_empty() && request.pointers().all(is_on_stack)
    }

    fn write_as(&mut self, request: &Request, call: Term, writer: Term, private: Vec<(u32, bool)>) {
        let g = self.g;
        let everything = self.does(request, call, Behaviour::WritesOther, 0);
        let own_state = self.does(request, call, Behaviour::WritesInaccessible, 0);
        let mut arguments = Vec::new();
        for (position, pointer) in request.pointers() {
            let tries = self.does(request, call, Behaviour::WritesArgument, position);
            if self.side == crate::Side::Source {
                // The target may pass a real pointer in its place, and have the write happen.
                self.doubt_if(g.and(tries, pointer.poison), "poison passed to a function that writes through it");
                // LLVM folds such a pointer to `inttoptr`, which may point into an object.
                let memory = &self.stage.memory;
                let is_from_null = memory.for_block(pointer.block, |leaf| memory.is_null_block(leaf));
                let is_stray = g.and_not(is_from_null, g.is_zero(pointer.bits));
                self.doubt_if(
                    g.and(tries, is_stray),
                    "an offset from null passed to a function that writes through it",
                );
            }
            let writes = g.and_not(tries, pointer.poison);
            if writes != FALSE {
                arguments.extend(
                    self.stage
                        .memory
                        .cases(pointer.block)
                        .iter()
                        .map(|&(block, applies)| (block, g.and(writes, applies))),
                );
                if request.is_query {
                    self.log_write(writes, pointer, None, 1);
                }
            }
        }
        let mut history = self.thread().history;
        let writes_memory = everything != FALSE || !arguments.is_empty();
        if writes_memory {
            history.memory = self.stage.memory.clobber(
                history.memory,
                &Clobber { writer, everything, arguments, private, is_barrier: request.is_barrier },
            );
        }
        if self.is_replay() {
            // The low half counts writes to ordinary memory, the high half those to a callee's own.
            history.epoch = g.add(history.epoch, g.concat(g.resize(own_state, 32), g.resize(everything, 32)));
        } else if writes_memory || own_state != FALSE {
            history.epoch = self.digest(history.epoch, [writer]);
        }
        self.thread().history = history;
    }

    /// Checks what the callee does against this call's attributes and the callers', then lets it unwind or hang.
    fn check_behaviours(&mut self, request: &Request, call: Term) {
        use Behaviour::*;
        let g = self.g;
        let Some(claimed) = request.claimed else { return };
        let broken = "a callee that does what the call's attributes forbid";
        for (position, pointer) in request.pointers() {
            for behaviour in [ReadsArgument, WritesArgument, CapturesArgument] {
                let is_object = g.not(g.or(
                    pointer.poison,
                    self.stage.memory.for_block(pointer.block, |leaf| self.stage.memory.is_null_block(leaf)),
                ));
                let happens = g.and(self.does(request, call, behaviour, position), is_object);
                self.undefined_if(g.and(happens, g.bool(!claimed.allows(behaviour, position))), broken);
                if behaviour == CapturesArgument {
                    self.check_promised_capture(pointer, happens, Capture::Whole);
                    if self.side == crate::Side::Source && claimed.allows(behaviour, position) {
                        self.doubt_if(
                            self.is_capture_forbidden(pointer, Capture::Whole),
                            "a pointer that may not be captured, given to a function that may keep it",
                        );
                    }
                    continue;
                }
                self.check_promised_access(pointer, happens, behaviour == WritesArgument);
                self.check_tail_access(request.is_tail, pointer, happens);
            }
        }
        for behaviour in
            [ReadsOther, WritesOther, ReadsInaccessible, WritesInaccessible, Frees, Synchronizes, Unwinds, Hangs]
        {
            let happens = self.does(request, call, behaviour, 0);
            self.undefined_if(g.and(happens, g.bool(!claimed.allows(behaviour, 0))), broken);
            self.check_promised_behaviour(behaviour, happens, request.is_query);
            match behaviour {
                Unwinds => self.halt_if(happens, Ending::Unwinds),
                Hangs => self.halt_if(happens, Ending::Never),
                _ => {}
            }
        }
        if request.is_query {
            self.undefined_if(self.does(request, call, IsUndefined, 0), "a call that is undefined for its arguments");
        }
        self.undefined_if(g.bool(!claimed.may_return), "a return from a `noreturn` call");
    }
}
