//! Finds the bytes at a place in a state.

use super::block::{self, Block};
use super::{Change, Clobber, Content, Memory, Span, State, Version, Write};
use crate::machine::addresses::FOREIGN_BYTE;
use crate::machine::value::{select_value, zero_bytes};
use crate::machine::{Mode, Scalar, Value};
use crate::term::{FALSE, Part, Source, Symbol, TRUE, Term, ZERO_64};

/// The largest stack object that a read at an unknown offset goes through whole.
const LARGEST_INDEXED: u64 = 512;

/// What may lie over older contents: for each byte of a span, when and with what.
type Layer = Vec<(usize, Term, Scalar)>;

impl Memory<'_> {
    /// Reads outside an object give bytes too; the caller makes those UB.
    pub fn read(&self, state: State, span: Span) -> Value {
        let cases = self.cases(span.block);
        let mut reads = cases.iter().rev().map(|&(block, applies)| {
            let span = Span { block, ..span };
            (
                applies,
                if self.is_stack(block) {
                    self.read_stack(state.stack, span)
                } else {
                    self.read_version(state.shared, span)
                },
            )
        });
        let last = reads.next().map(|(_, bytes)| bytes).unwrap_or_default();
        reads.fold(last, |rest, (applies, bytes)| select_value(self.g, applies, &bytes, &rest))
    }

    /// Whether the block is a stack object outside its lifetime markers.
    pub(super) fn is_dead(&self, state: State, leaf: Term) -> Term {
        let is_scoped = self.stack_object(leaf).is_some_and(|object| object.is_scoped);
        let Some(id) = self.private_id(leaf).filter(|_| is_scoped) else { return FALSE };
        let flag = Span { block: self.g.int(32, block::liveness(id).into()), offset: ZERO_64, size: 1, align: 1 };
        self.g.is_zero(self.read(state, flag)[0].bits)
    }

    /// A read at an unknown offset picks from the whole of a small object. If that is all initialized, so is the result.
    fn read_stack(&self, version: Version, span: Span) -> Value {
        let g = self.g;
        let object = self.stack_object(span.block).filter(|_| !g.is_const(span.offset));
        let Some((size, align)) = object.and_then(|object| {
            Some((g.small(object.size).filter(|&size| size <= LARGEST_INDEXED)? as u32, object.align))
        }) else {
            return self.read_version(version, span);
        };
        let whole = self.read_version(
            version,
            Span { block: span.block, offset: ZERO_64, size, align: align.min(LARGEST_INDEXED) as u32 },
        );
        match u64::from(span.align).min(align) as usize {
            1 => (0..span.size.into()).map(|index| self.pick(&whole, g.add_int(span.offset, index), 1, 1)[0]).collect(),
            step => self.pick(&whole, span.offset, span.size, step),
        }
    }

    /// The bytes at an unknown position, which is a multiple of `step` and leaves them all inside.
    fn pick(&self, whole: &[Scalar], position: Term, size: u32, step: usize) -> Value {
        let g = self.g;
        let places = whole
            .windows(size.max(1) as usize)
            .enumerate()
            .step_by(step)
            .map(|(at, bytes)| (g.equals(position, at as u64), Value::from(&bytes[..size as usize])));
        let picked = places
            .filter(|place| place.0 != FALSE)
            .reduce(|(_, rest), (applies, bytes)| (TRUE, select_value(g, applies, &bytes, &rest)));
        picked.map_or_else(|| zero_bytes(g, size as usize), |(_, bytes)| bytes)
    }

    fn read_version(&self, latest: Version, span: Span) -> Value {
        let g = self.g;
        let size = span.size as usize;
        let mut layers = Layer::new();
        let mut is_covered = vec![false; size];
        let mut uncovered = size;
        let mut version = latest;
        let mut bytes = loop {
            if uncovered == 0 {
                break zero_bytes(g, size);
            } else if let Some(known) = self.reads.borrow().get(&(version, span)) {
                break known.clone();
            }
            let layer;
            (version, layer) = match &self.versions[version.0 as usize] {
                Change::Initial => break self.initial_bytes(span),
                Change::Forgotten(_) => {
                    break (0..size)
                        .map(|_| Scalar::from_terms(&[8, 1, 32, 64].map(|width| g.variable(width))))
                        .collect();
                }
                Change::Select(condition, then, otherwise) => {
                    let bytes = select_value(
                        g,
                        *condition,
                        &self.read_version(*then, span),
                        &self.read_version(*otherwise, span),
                    );
                    self.reads.borrow_mut().insert((version, span), bytes.clone());
                    break bytes;
                }
                Change::Write(before, write) => (*before, self.written(write, span)),
                Change::Clobber(before, clobber) => (*before, self.clobbered(clobber, span)),
            };
            for (index, condition, byte) in layer {
                if condition != FALSE && !is_covered[index] {
                    layers.push((index, condition, byte));
                    is_covered[index] = condition == TRUE;
                    uncovered -= usize::from(condition == TRUE);
                }
            }
        };
        for (index, condition, byte) in layers.into_iter().rev() {
            bytes[index] = Scalar::select(g, condition, byte, bytes[index]);
        }
        self.reads.borrow_mut().insert((latest, span), bytes.clone());
        bytes
    }

    fn written(&self, write: &Write, span: Span) -> Layer {
        let g = self.g;
        let applies = g.and(write.condition, g.eq(write.block, span.block));
        if applies == FALSE {
            return Layer::new();
        }
        let distance = g.sub(span.offset, write.offset);
        let indices = 0..span.size as usize;
        let inside = |index: usize, length: Term| g.and(applies, g.ult(g.add_int(distance, index as u64), length));
        match &write.content {
            Content::Undef => indices.map(|index| (index, applies, Scalar::defined(g.undef(8)))).collect(),
            Content::Poison => indices.map(|index| (index, applies, Scalar::new(g.zero(8), TRUE))).collect(),
            Content::Fill { byte, length } => {
                indices.map(|index| (index, inside(index, *length), self.copied([*byte].into())[0])).collect()
            }
            Content::Copy { state, block, offset, length } => {
                let copied = self
                    .read(*state, Span { block: *block, offset: g.add(*offset, distance), size: span.size, align: 1 });
                let copied = self.copied(copied);
                indices.map(|index| (index, inside(index, *length), copied[index])).collect()
            }
            Content::Bytes { bytes, align } => match g.small(distance) {
                Some(distance) => {
                    let stored = |index: usize| bytes.get(usize::try_from(distance.wrapping_add(index as u64)).ok()?);
                    indices.filter_map(|index| Some((index, applies, *stored(index)?))).collect()
                }
                None => {
                    // Both places are aligned, so they lie a multiple of this apart.
                    let step = span.align.min(*align) as usize;
                    let overlaps = indices
                        .flat_map(|index| (index % step..bytes.len()).step_by(step).map(move |stored| (index, stored)));
                    let at = |index: usize, stored: usize| {
                        g.and(applies, g.equals(distance, (stored as u64).wrapping_sub(index as u64)))
                    };
                    overlaps.map(|(index, stored)| (index, at(index, stored), bytes[stored])).collect()
                }
            },
        }
    }

    /// Two copies of an `undef` need not agree.
    fn copied(&self, mut bytes: Value) -> Value {
        Scalar::redraw_all(self.g, &mut bytes, |width| self.g.undef(width));
        bytes
    }

    fn clobbered(&self, clobber: &Clobber, span: Span) -> Layer {
        let g = self.g;
        let private = self.private_id(span.block);
        let slot = clobber.private.iter().position(|&(id, _)| Some(id) == private);
        let is_reachable = match private {
            Some(_) => g.bool(slot.is_some_and(|slot| clobber.private[slot].1)),
            None => self.is_reachable_by_calls(span.block, clobber.is_barrier),
        };
        let as_argument =
            g.any(clobber.arguments.iter().map(|&(block, writes)| g.and(writes, g.eq(block, span.block))));
        let applies =
            g.and_not(g.or(g.and(clobber.everything, is_reachable), as_argument), self.is_read_only(span.block));
        if applies == FALSE {
            return Layer::new();
        }
        // The two sides number their stack objects differently. A replay fills them all alike, which needs no matching.
        let name = match slot.filter(|_| self.is_stack(span.block)) {
            Some(slot) => g.int(32, block::stack(if self.mode == Mode::Proof { slot } else { 0 }).into()),
            None => span.block,
        };
        (0..span.size)
            .map(|index| {
                (index as usize, applies, self.unknown_byte(clobber.writer, name, g.add_int(span.offset, index.into())))
            })
            .collect()
    }

    /// In a replay, unknown functions leave internal globals alone: LLVM may know that they cannot name them.
    pub(super) fn is_reachable_by_calls(&self, leaf: Term, is_barrier: bool) -> Term {
        if self.mode == Mode::Proof || is_barrier {
            return TRUE;
        }
        self.by_definition(leaf, TRUE, |global| global.is_local.then_some(FALSE))
    }

    fn initial_bytes(&self, span: Span) -> Value {
        let g = self.g;
        let each = |byte: &dyn Fn(u64) -> Scalar| (0..span.size.into()).map(byte).collect();
        if self.private_id(span.block).is_some_and(block::is_liveness) {
            return each(&|_| Scalar::defined(g.zero(8)));
        } else if let Some(object) = self.stack_object(span.block) {
            return each(&|_| {
                if object.is_scoped { Scalar::new(g.zero(8), TRUE) } else { Scalar::defined(g.undef(8)) }
            });
        }
        let known = if let Some(Block::Global(global)) = self.known(span.block) {
            self.initializers.get(&global)
        } else {
            None
        };
        let Some(bytes) = known.filter(|bytes| !bytes.is_empty()) else {
            return each(&|index| self.unknown_byte(ZERO_64, span.block, g.add_int(span.offset, index)));
        };
        let (start, position) = (self.start(span.block), g.sub(span.offset, self.start(span.block)));
        match g.small(position) {
            Some(position) => each(&|index| *bytes.get(position.wrapping_add(index) as usize).unwrap_or(&bytes[0])),
            // The source of a copy may be read from before its start or past its end, where the result is not used.
            None if span.align == 1 => each(&|index| self.pick(bytes, g.add_int(position, index), 1, 1)[0]),
            None if g.small(g.low_bits(start, span.align.ilog2())) == Some(0) => {
                self.pick(bytes, position, span.size, span.align as usize)
            }
            None => self.pick(bytes, position, span.size, 1),
        }
    }

    fn unknown_byte(&self, writer: Term, block: Term, offset: Term) -> Scalar {
        let symbol = Symbol::int(Source::Memory);
        let operands = [writer, block, offset];
        let byte =
            Scalar::new(self.g.input(symbol, 8, &operands), self.g.input(symbol.part(Part::IsPoison), 1, &operands));
        Scalar { tags: self.g.int(64, FOREIGN_BYTE), ..byte }
    }
}
