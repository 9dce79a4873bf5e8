//! Holds a running function to its attributes. A broken one is UB, so adding one wrongly is a miscompile.
//!
//! Each pointer parameter that an attribute is about gets a tag, which every pointer based on it carries.

use super::limits::{ArgumentLimits, Limits};
use crate::Side;
use crate::machine::addresses::{PARAMETER_TAGS, UNTRACED};
use crate::machine::memory::Access as MemoryAccess;
use crate::machine::memory::block::Block;
use crate::machine::{Lowered, Machine, NO_BLOCK, Scalar, Value};
use crate::term::{Behaviour, FALSE, TRUE, Term};
use lockstep_ir::{Access, Attr, Captured, Function, Inst, MemoryEffects, TailKind};

/// The most bytes of an `initializes` attribute that are checked one by one.
const MOST_INITIALIZED: i64 = 1024;

pub struct Promises<'a> {
    pub function: &'a Function,
    pub invocation: u32,
    /// Only a replay asks.
    pub asks_for_vectors: bool,
    /// The tag of each parameter; zero if it needs none.
    pub tags: Vec<u64>,
    pub exclusive_tags: u64,
    /// For each lane, which lanes came in with it.
    pub entry_tokens: Vec<Term>,
    pub(super) limits: Limits,
    /// The limits of the same function in the source, and how its other attributes differ.
    pub(super) original: Option<Limits>,
    pub(super) gained_exclusion: bool,
    /// Whether each of its `noalias` parameters is one in the source too.
    pub keeps_exclusions: bool,
    lost_convergence: bool,
    gained_fresh_result: bool,
    /// The stack objects from this one on are the function's own.
    first_object: usize,
    /// Its `byval` copies lie from this one up to those.
    first_copy: usize,
    /// The caller's objects, which a `tail` call may not touch.
    forbidden_objects: Objects,
    initialized: Vec<Initialized>,
}

#[derive(Default)]
pub(super) struct Objects {
    stack: std::ops::Range<usize>,
    /// Whether the judged function's `byval` copies count too.
    has_parameters: bool,
}

/// A byte that a parameter promises to write before reading it.
struct Initialized {
    lane: usize,
    tag: u64,
    offset: Term,
    is_written: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Capture {
    Address,
    Whole,
    Returned,
}

impl Promises<'_> {
    pub(super) fn may_read(&self, position: usize) -> bool {
        self.limits.allows(Behaviour::ReadsArgument, position)
    }

    fn tags_where(&self, test: impl Fn(&ArgumentLimits) -> bool) -> u64 {
        self.tags
            .iter()
            .zip(&self.limits.arguments)
            .filter(|(_, limits)| test(limits))
            .fold(0, |all, (tag, _)| all | tag)
    }

    fn initialized_offsets(&self, position: usize) -> impl Iterator<Item = i64> {
        let ranges = self.function.params[position]
            .attrs
            .iter()
            .filter_map(|attr| if let Attr::Initializes(ranges) = attr { Some(ranges) } else { None });
        ranges.flatten().flat_map(|&(start, end)| start..end)
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn promises(
        &mut self,
        function: &'a Function,
        inst: Option<&'a Inst>,
        tokens: &[Term],
    ) -> Lowered<Promises<'a>> {
        let call = inst.and_then(Inst::call);
        let limits = Limits::of([function], call, function.params.len());
        let limits = if self.side == Side::Source { limits.with_implications() } else { limits.without_implications() };
        let limits_memory = limits.memory != MemoryEffects::everywhere(Access::all());
        let (mut tags, mut exclusive_tags) = (Vec::new(), 0);
        for (position, param) in function.params.iter().enumerate() {
            let ArgumentLimits { access, captured, returned } = limits.arguments[position];
            // The judged function's `noalias` parameters have blocks of their own, unless the target added the attribute.
            let is_exclusive = match call {
                Some(call) => param.attrs.has("noalias") || call.arg_attrs[position].has("noalias"),
                None => {
                    param.attrs.has("noalias")
                        && !self.scene.program(Side::Source).function.params[position].attrs.has("noalias")
                }
            };
            let initializes = param.attrs.iter().any(|attr| matches!(attr, Attr::Initializes(_)));
            let is_limited = is_exclusive
                || initializes
                || limits_memory
                || !(access.is_all() && captured.is_all() && returned.is_all());
            // Both sides tag all of the judged function's pointers, so that their terms agree.
            let has_pointer =
                self.kinds(&param.ty)?.iter().any(|kind| matches!(kind, crate::machine::Kind::Pointer(_)));
            let needs_tag = has_pointer && (is_limited || call.is_none());
            if needs_tag && self.tags_used == PARAMETER_TAGS {
                return self
                    .unsupported(format!("more than {PARAMETER_TAGS} pointer parameters with attributes in one run"));
            }
            tags.push(if needs_tag { 1 << self.tags_used } else { 0 });
            self.tags_used += u32::from(needs_tag);
            exclusive_tags |= if is_exclusive { tags[position] } else { 0 };
        }
        let source = self.scene.program(Side::Source);
        let original = if call.is_some() { source.module.functions.get(&function.name) } else { Some(source.function) };
        if function.attrs.has("speculatable") && original.is_some_and(|original| !original.attrs.has("speculatable")) {
            return self.unsupported("an added `speculatable`");
        }
        let mut params = function.params.iter().zip(original.into_iter().flat_map(|original| &original.params));
        let gained_exclusion = params.any(|(own, old)| own.attrs.has("noalias") && !old.attrs.has("noalias"));
        let objects = self.stage.memory.stack.len();
        let entry_token = self.new_token();
        let promises = Promises {
            function,
            invocation: self.tokens_made,
            asks_for_vectors: self.is_replay() && self.asks_for_vectors(function),
            tags,
            exclusive_tags,
            entry_tokens: if tokens.is_empty() { vec![entry_token; self.threads.len()] } else { tokens.to_vec() },
            limits,
            original: original.map(|original| Limits::of([original], call, original.params.len()).with_implications()),
            gained_exclusion,
            keeps_exclusions: original.is_some()
                && !gained_exclusion
                && call.is_none_or(|call| !call.arg_attrs.iter().any(|attrs| attrs.has("noalias"))),
            lost_convergence: original.is_some_and(|original| original.attrs.has("convergent"))
                && !function.attrs.has("convergent"),
            gained_fresh_result: function.result_attrs.has("noalias")
                && original.is_some_and(|original| !original.result_attrs.has("noalias")),
            first_object: objects,
            first_copy: objects,
            forbidden_objects: if self.is_tail_call(inst) { self.own_objects() } else { Objects::default() },
            initialized: Vec::new(),
        };
        if (0..function.params.len())
            .any(|position| promises.initialized_offsets(position).nth(MOST_INITIALIZED as usize).is_some())
        {
            return self.unsupported(format!("`initializes` of more than {MOST_INITIALIZED} bytes"));
        }
        Ok(promises)
    }

    fn asks_for_vectors(&self, function: &Function) -> bool {
        const HINTS: [&str; 2] = ["llvm.loop.vectorize.enable", "llvm.loop.vectorize.width"];
        let mut loops = function.order.iter().filter_map(|&block| function.terminator(block)?.attachment("llvm.loop"));
        self.scene.options.forces_vectors || loops.any(|hints| HINTS.iter().any(|hint| self.has_loop_hint(hints, hint)))
    }

    pub(super) fn start_frame(&mut self, mut promises: Promises<'a>, arguments: &[Vec<Value>]) {
        promises.first_object = self.stage.memory.stack.len();
        for lane in self.active_lanes() {
            for (position, argument) in
                arguments[lane].iter().enumerate().filter(|&(position, _)| promises.tags[position] != 0)
            {
                let offsets = promises.initialized_offsets(position).map(|offset| {
                    let space = promises.function.params[position].ty.address_space().unwrap_or(0);
                    self.advanced(space, argument[0], self.g.int(self.layout.index_bits(space), offset as u64)).bits
                });
                let bytes: Vec<_> = offsets
                    .map(|offset| Initialized { lane, tag: promises.tags[position], offset, is_written: FALSE })
                    .collect();
                promises.initialized.extend(bytes);
            }
        }
        self.frames.push(promises);
    }

    /// A `tail` call may not use its caller's stack.
    pub(in crate::machine) fn check_tail_access(&mut self, is_tail: bool, pointer: Scalar, happens: Term) {
        if is_tail {
            let memory = &self.stage.memory;
            let on_heap = memory.for_block(pointer.block, |leaf| memory.may_be_on_heap(leaf));
            let is_own = self.g.and_not(self.is_among(pointer.block, &self.own_objects()), on_heap);
            self.undefined_if(self.g.and(happens, is_own), "a `tail` call that uses its caller's stack");
        }
    }

    pub(in crate::machine) fn is_tail_call(&self, inst: Option<&Inst>) -> bool {
        inst.and_then(Inst::call).is_some_and(|call| matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail)))
    }

    /// The running function's allocas and `byval` copies.
    pub(super) fn own_objects(&self) -> Objects {
        let first = self.frames.last().map_or(0, |promises| promises.first_copy);
        Objects { stack: first..self.stage.memory.stack.len(), has_parameters: self.frames.len() == 1 }
    }

    pub(super) fn is_among(&self, block: Term, objects: &Objects) -> Term {
        let memory = &self.stage.memory;
        memory.for_block(block, |leaf| {
            self.g.bool(match memory.known(leaf) {
                Some(Block::Stack(index)) => objects.stack.contains(&index),
                Some(Block::Parameter { position, .. }) => {
                    objects.has_parameters && memory.copied_parameters.contains_key(&position)
                }
                _ => false,
            })
        })
    }

    /// Whether a callee may know one of these objects.
    pub(super) fn has_shared(&self, objects: &Objects) -> bool {
        let judged = self.frames.first().filter(|_| objects.has_parameters);
        let mut params = judged.into_iter().flat_map(|frame| frame.function.params.iter().zip(&frame.tags));
        params.any(|(param, tag)| param.attrs.type_of("byval").is_some() && self.escapes.tags & tag != 0)
            || self.run.captured.iter().any(|&id| self.is_among(self.g.int(32, id.into()), objects) != FALSE)
    }

    /// Whether an unknown callee may know an object that `tail`, on its call or on one around it, keeps it from.
    pub(super) fn knows_forbidden_object(&self, is_tail: bool) -> bool {
        is_tail && self.has_shared(&self.own_objects())
            || self.frames.iter().any(|frame| self.has_shared(&frame.forbidden_objects))
    }

    pub(in crate::machine) fn check_promised_access(&mut self, pointer: Scalar, mask: Term, is_write: bool) {
        let g = self.g;
        let needed = if is_write { Access::WRITE } else { Access::READ };
        self.check_gained_access(pointer, mask, needed);
        let mut is_broken = FALSE;
        let on_heap = self.stage.memory.for_block(pointer.block, |leaf| {
            self.stage.memory.stack_object(leaf).map_or(FALSE, |object| g.bool(object.is_on_heap))
        });
        for promises in &self.frames {
            let effects = promises.limits.memory;
            let through_parameter =
                self.has_tag(pointer.tags, promises.tags_where(|limits| !limits.access.contains(needed)));
            is_broken = g.any([
                is_broken,
                through_parameter,
                g.and_not(self.is_among(pointer.block, &promises.forbidden_objects), on_heap),
            ]);
            if (effects.arguments & effects.other).contains(needed) {
                continue;
            }
            let (as_argument, as_other) =
                (g.bool(effects.arguments.contains(needed)), g.bool(effects.other.contains(needed)));
            // A pointer that comes back from a number or a callee may be based on an argument or not.
            let untraced =
                if self.escapes.tags != 0 { g.and(self.has_tag(pointer.tags, UNTRACED), as_argument) } else { FALSE };
            let is_allowed =
                g.ite(self.has_tag(pointer.tags, promises.tags_where(|_| true)), as_argument, g.or(as_other, untraced));
            let memory = &self.stage.memory;
            let is_exempt = g.or(
                self.is_among(
                    pointer.block,
                    &Objects { stack: promises.first_object..usize::MAX, has_parameters: false },
                ),
                memory.for_block(pointer.block, |leaf| memory.is_constant(leaf)),
            );
            is_broken = g.or(is_broken, g.not(g.or(is_allowed, is_exempt)));
        }
        self.undefined_if(
            g.and(mask, is_broken),
            if is_write { "a write that an attribute forbids" } else { "a read that an attribute forbids" },
        );
    }

    pub(in crate::machine) fn check_initialization(&mut self, access: &MemoryAccess, mask: Term) {
        let g = self.g;
        let mut reads_early = FALSE;
        for frame in 0..self.frames.len() {
            for index in 0..self.frames[frame].initialized.len() {
                let byte = &self.frames[frame].initialized[index];
                let is_through =
                    if byte.lane == self.lane { self.has_tag(access.pointer.tags, byte.tag) } else { FALSE };
                if is_through == FALSE {
                    continue;
                }
                let touches = g.and(is_through, g.ult(g.sub(byte.offset, access.pointer.bits), access.size));
                if access.is_write {
                    self.frames[frame].initialized[index].is_written =
                        g.or(byte.is_written, g.and(access.condition, touches));
                } else {
                    reads_early = g.or(reads_early, g.and_not(touches, byte.is_written));
                }
            }
        }
        self.undefined_if(g.and(mask, reads_early), "a read of what `initializes` promises to write first");
    }

    pub(super) fn is_capture_forbidden(&self, pointer: Scalar, capture: Capture) -> Term {
        let forbidden = |limits: &ArgumentLimits| match capture {
            Capture::Address => !limits.captured.contains(Captured::ADDRESS),
            Capture::Whole => limits.captured.is_empty(),
            Capture::Returned => limits.returned.is_empty(),
        };
        let frames = &self.frames[if capture == Capture::Returned { self.frames.len() - 1 } else { 0 }..];
        self.has_tag(pointer.tags, frames.iter().fold(0, |all, promises| all | promises.tags_where(forbidden)))
    }

    pub(in crate::machine) fn check_promised_capture(&mut self, pointer: Scalar, happens: Term, capture: Capture) {
        self.undefined_if(
            self.g.and(happens, self.is_capture_forbidden(pointer, capture)),
            "a capture that an attribute forbids",
        );
    }

    /// Holds the running functions to their attributes while an unknown function does something that concerns no argument.
    pub(in crate::machine) fn check_promised_behaviour(&mut self, behaviour: Behaviour, happens: Term, is_query: bool) {
        let is_silent_hang = behaviour == Behaviour::Hangs && is_query;
        if self.frames.iter().any(|promises| !promises.limits.allows(behaviour, 0))
            || is_silent_hang && self.forbids_silent_hang()
        {
            self.undefined_if(happens, "a callee that does what its caller's attributes forbid");
        }
    }

    /// Whether a callee may not go on for ever without an effect. `mustprogress` does not bind a callee, but LLVM infers
    /// `willreturn` as if it did.
    pub(in crate::machine) fn forbids_silent_hang(&self) -> bool {
        let must_progress = |promises: &Promises| self.reads_strictly() && promises.function.attrs.has("mustprogress");
        self.frames.iter().any(|promises| !promises.limits.may_hang || must_progress(promises))
    }

    /// Callers may move a function that is not `convergent`, so one that makes a convergent call must stay so.
    pub(in crate::machine) fn check_promised_convergence(&mut self) {
        if self.frames.iter().any(|promises| promises.lost_convergence) {
            for lane in self.active_lanes() {
                self.lane = lane;
                self.undefined_if(TRUE, "a convergent call in a function that is no longer `convergent`");
            }
        }
    }

    pub(super) fn check_promised_return(&mut self, arguments: &[Value], result: &Value) {
        let g = self.g;
        let Some(promises) = self.frames.last() else { return };
        let (function, gained_fresh_result) = (promises.function, promises.gained_fresh_result);
        let unwritten =
            g.any(promises.initialized.iter().filter(|byte| byte.lane == self.lane).map(|byte| g.not(byte.is_written)));
        self.undefined_if(g.bool(!promises.limits.may_return), "a return from a `noreturn` function");
        self.undefined_if(unwritten, "a return before writing what `initializes` promises");
        for &scalar in result.iter().filter(|scalar| scalar.block != NO_BLOCK) {
            self.check_promised_capture(scalar, TRUE, Capture::Returned);
            if self.frames.len() == 1 {
                self.check_gained_return(scalar);
            }
            self.withhold_proof_if(g.bool(gained_fresh_result && self.is_captured(scalar)));
        }
        let returned = function.params.iter().zip(arguments).filter(|(param, _)| param.attrs.has("returned"));
        for (argument, &result) in returned.flat_map(|(_, argument)| argument.iter().zip(result)) {
            let differs =
                if g.width(argument.bits) == g.width(result.bits) { g.ne(argument.bits, result.bits) } else { FALSE };
            let is_open = g.any([argument.poison, result.poison, g.bool(argument.has_undef(g) || result.has_undef(g))]);
            self.undefined_if(g.and_not(differs, is_open), "a result that is not the `returned` argument");
        }
        if gained_fresh_result {
            let memory = &self.stage.memory;
            let is_old = result.iter().map(|pointer| {
                let is_object = memory.for_block(pointer.block, |leaf| {
                    g.and_not(g.bool(!memory.is_stack(leaf)), memory.is_null_block(leaf))
                });
                g.and_not(is_object, g.or(pointer.poison, g.bool(pointer.has_undef(g))))
            });
            self.undefined_if(g.any(is_old), "a `noalias` result that the caller could already reach");
        }
    }
}
