//! `undef` and `freeze`.
//!
//! A value that holds `undef` is a term over undef variables, and each use replaces those with new ones.

use super::choices::Topic;
use super::{Kind, Machine, NO_BLOCK, Scalar, Value};
use crate::term::{FALSE, TRUE, Term};

impl Machine<'_, '_> {
    pub(super) fn poison(&self, kind: Kind) -> Scalar {
        Scalar::new(self.g.zero(kind.width()), TRUE)
    }

    pub(super) fn undef(&mut self, kind: Kind) -> Scalar {
        let block = if let Kind::Pointer(_) = kind { self.undef_bits(32) } else { NO_BLOCK };
        Scalar { block, ..Scalar::defined(self.undef_bits(kind.width())) }
    }

    fn undef_bits(&mut self, width: u32) -> Term {
        self.stage.choices.own(self.side, self.g.undef(width))
    }

    pub(super) fn redrawn(&mut self, mut value: Value) -> Value {
        value.iter_mut().for_each(|scalar| *scalar = self.redraw(*scalar));
        value
    }

    pub(super) fn redraw(&mut self, scalar: Scalar) -> Scalar {
        let g = self.g;
        if !scalar.has_undef(g) {
            return scalar;
        }
        Scalar::from_terms(&g.redraw_undef(&scalar.terms(), |old| self.undef_bits(g.width(old))))
    }

    /// The scalar with one value drawn for good for each `undef` in it.
    pub(super) fn settled(&mut self, scalar: Scalar) -> Scalar {
        let g = self.g;
        if !scalar.has_undef(g) {
            return scalar;
        }
        Scalar::from_terms(
            &g.redraw_undef(&scalar.terms(), |old| self.stage.choices.own(self.side, g.variable(g.width(old)))),
        )
    }

    /// Where the scalar is poison, or two uses of it differ.
    pub(super) fn is_ill_defined(&mut self, scalar: Scalar) -> Term {
        let g = self.g;
        if !scalar.has_undef(g) {
            return scalar.poison;
        }
        let (first, second) = (self.settled(scalar), self.settled(scalar));
        g.any([first.poison, g.ne(first.bits, second.bits), g.ne(first.block, second.block)])
    }

    /// Makes it UB for the scalar to be poison or `undef`, and gives it without either.
    pub(super) fn well_defined(&mut self, scalar: Scalar, reason: &'static str) -> Scalar {
        let ill_defined = self.is_ill_defined(scalar);
        self.undefined_if(ill_defined, reason);
        Scalar { poison: FALSE, ..self.settled(scalar) }
    }

    pub(super) fn freeze(&mut self, kind: Kind, scalar: Scalar) -> Scalar {
        let g = self.g;
        let scalar = self.settled(scalar);
        if scalar.poison == FALSE {
            return scalar;
        }
        // The choice is a difference from the hidden value, so that choosing zero on both sides agrees wherever a pass
        // has only dropped flags or moved the `freeze`.
        let mut thaw = |term: Term| {
            let difference = self.choose(Topic::Freeze, &[term, scalar.poison], g.width(term));
            g.ite(scalar.poison, g.xor(term, difference), term)
        };
        let bits = thaw(scalar.bits);
        let block = match kind {
            Kind::Pointer(_) => {
                let choice = self.choose(Topic::Freeze, &[scalar.block, scalar.poison], 32);
                g.ite(g.and(scalar.poison, g.sign(choice)), g.resize(g.resize(choice, 31), 32), scalar.block)
            }
            _ => scalar.block,
        };
        Scalar { bits, poison: FALSE, block, tags: scalar.tags }
    }
}
