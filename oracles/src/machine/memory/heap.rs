//! Objects from `malloc`, and `free`.
//!
//! They are kept as stack objects that outlive their function. `free` fills an object with poison and marks it, in a
//! block of its own like a stack object's liveness.

use super::{Content, Span, block};
use crate::machine::{Machine, Scalar};
use crate::term::{FALSE, TRUE, Term};

/// All that LLVM assumes of `malloc`'s alignment is left to attributes; this is what C libraries give.
const HEAP_ALIGNMENT: u64 = 16;

impl Machine<'_, '_> {
    pub(in crate::machine) fn new_heap_object(&mut self, size: Term, is_zeroed: bool) -> Scalar {
        self.check_gained_purity(false);
        let pointer = self.allocate(size, HEAP_ALIGNMENT, 0, false);
        self.stage.memory.stack.last_mut().into_iter().for_each(|object| object.is_on_heap = true);
        if is_zeroed {
            self.write(TRUE, pointer, &Content::Fill { byte: Scalar::defined(self.g.zero(8)), length: size });
        }
        pointer
    }

    fn freed_flag(&self, leaf: Term) -> Span {
        Span { block: self.g.int(32, block::FREED.into()), offset: self.g.resize(leaf, 64), size: 1, align: 1 }
    }

    pub(in crate::machine) fn is_freed(&mut self, block: Term) -> Term {
        if !self.has_freed {
            return FALSE;
        }
        let state = self.thread().history.memory;
        let memory = &self.stage.memory;
        memory.for_block(block, |leaf| self.g.not(self.g.is_zero(memory.read(state, self.freed_flag(leaf))[0].bits)))
    }

    pub(in crate::machine) fn free(&mut self, pointer: Scalar) {
        let g = self.g;
        let pointer = self.well_defined(pointer, "freeing poison or undef");
        let is_freed = self.is_freed(pointer.block);
        let memory = &self.stage.memory;
        let frees =
            g.not(g.and(g.is_zero(pointer.bits), memory.for_block(pointer.block, |leaf| memory.is_null_block(leaf))));
        let is_allocation = memory.for_block(pointer.block, |leaf| {
            g.and(memory.may_be_on_heap(leaf), g.eq(pointer.bits, memory.start(leaf)))
        });
        let is_foreign = memory.for_block(pointer.block, |leaf| g.bool(!memory.is_stack(leaf)));
        self.undefined_if(g.and(frees, g.or(is_freed, g.not(is_allocation))), "freeing what is no live allocation");
        self.check_promised_behaviour(crate::term::Behaviour::Frees, g.and(frees, is_foreign), false);
        self.check_promised_access(pointer, frees, true);
        self.write(frees, pointer, &Content::Poison);
        self.log_write(frees, pointer, None, 1);
        self.has_freed = true;
        for &(leaf, applies) in self.stage.memory.cases(pointer.block).iter() {
            let Span { block, offset, .. } = self.freed_flag(leaf);
            let (state, mark) = (
                self.thread().history.memory,
                Content::Bytes { bytes: [Scalar::defined(g.int(8, 1))].into(), align: 1 },
            );
            self.thread().history.memory = self.stage.memory.write(
                state,
                g.and(frees, applies),
                Scalar { block, ..Scalar::defined(offset) },
                &mark,
            );
        }
    }
}
