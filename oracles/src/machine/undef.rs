//! `undef` and `freeze`.
//!
//! A value that holds `undef` is a term over undef variables, and each use replaces those with new ones.

use super::choices::Topic;
use super::{Kind, Machine, NO_BLOCK, Scalar, Value};
use crate::term::{FALSE, Graph, TRUE, Term};

impl Scalar {
    /// Replaces each `undef` in these scalars with what `fresh` gives for its width.
    pub(super) fn redraw_all(g: &Graph, scalars: &mut [Self], mut fresh: impl FnMut(u32) -> Term) {
        if scalars.iter().any(|scalar| scalar.has_undef(g)) {
            let terms: Vec<Term> = scalars.iter().flat_map(|scalar| scalar.terms()).collect();
            let drawn = g.redraw_undef(&terms, |old| fresh(g.width(old)));
            scalars.iter_mut().zip(drawn.chunks(4)).for_each(|(scalar, terms)| *scalar = Self::from_terms(terms));
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn poison(&self, kind: Kind) -> Scalar {
        Scalar::new(self.g.zero(kind.width()), TRUE)
    }

    pub(super) fn undef(&mut self, kind: Kind) -> Scalar {
        let block = if let Kind::Pointer(_) = kind { self.undef_bits(32) } else { NO_BLOCK };
        Scalar { block, ..Scalar::defined(self.undef_bits(kind.width())) }
    }

    pub(super) fn undef_bits(&mut self, width: u32) -> Term {
        self.stage.choices.own(self.side, self.g.undef(width))
    }

    /// The value as one more use sees it. Scalars that share an `undef` share the draw.
    pub(super) fn redrawn(&mut self, mut value: Value) -> Value {
        self.draw(&mut value, Graph::undef);
        value
    }

    pub(super) fn redraw(&mut self, mut scalar: Scalar) -> Scalar {
        self.draw(std::slice::from_mut(&mut scalar), Graph::undef);
        scalar
    }

    /// Draws one value for good for each `undef` in these scalars.
    pub(super) fn settle(&mut self, scalars: &mut [Scalar]) {
        self.draw(scalars, Graph::variable);
    }

    pub(super) fn settled(&mut self, mut scalar: Scalar) -> Scalar {
        self.settle(std::slice::from_mut(&mut scalar));
        scalar
    }

    fn draw(&mut self, scalars: &mut [Scalar], fresh: fn(&Graph, u32) -> Term) {
        let g = self.g;
        Scalar::redraw_all(g, scalars, |width| self.stage.choices.own(self.side, fresh(g, width)));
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

    pub(super) fn freeze(&mut self, kinds: &[Kind], mut value: Value) -> Value {
        self.settle(&mut value);
        kinds.iter().zip(value).map(|(&kind, scalar)| self.without_poison(kind, scalar)).collect()
    }

    fn without_poison(&mut self, kind: Kind, scalar: Scalar) -> Scalar {
        let g = self.g;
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
