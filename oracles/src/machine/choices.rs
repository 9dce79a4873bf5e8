//! The choices that the two sides make: `freeze`, `undef`, NaN bits and the like.
//!
//! Refinement must hold for all of the target's choices and for some of the source's. A source choice is *open* while a
//! proof may still pick it. Treating an open choice as arbitrary is always sound; picking one twice never is.

use crate::Side;
use crate::term::{Graph, Term};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Freeze,
    NanBits,
    ZeroSign,
    Flush,
    Fusion,
    Deviation,
    SignallingNan,
    SpuriousFailure,
}

/// What a choice is about, and the terms that it concerns.
pub type Key = (Topic, [Term; 4]);

#[derive(Clone, Default)]
pub struct Choices {
    /// Whether a target choice takes over the variable of a like choice of the source, as the first guess at a proof.
    /// Each source variable is taken at most once, so the target's choices stay independent.
    is_sharing: bool,
    /// The variables of each key and side, kept from one lowering to the next so that terms repeat.
    pools: FxHashMap<(Side, Key), Pool>,
    open: FxHashSet<Term>,
    /// For a choice that a lemma has picked, the variables that the pick depends on.
    picked: FxHashMap<Term, Vec<Term>>,
    /// For a source choice that repeats an earlier one, that one.
    twins: FxHashMap<Term, Term>,
    made: u32,
}

#[derive(Clone, Default)]
struct Pool {
    variables: Vec<Term>,
    used: usize,
}

impl Choices {
    /// Starts a new lowering of both sides.
    pub fn restart(&mut self, is_sharing: bool) {
        self.is_sharing = is_sharing;
        self.pools.values_mut().for_each(|pool| pool.used = 0);
        self.open.clear();
        self.picked.clear();
    }

    pub fn choose(&mut self, g: &Graph, side: Side, key: Key, width: u32) -> Term {
        self.made += 1;
        if side == Side::Target && self.is_sharing {
            let made = self.pools.get(&(Side::Source, key)).map_or(&[][..], |pool| &pool.variables[..pool.used]);
            if let Some(&shared) =
                made.iter().find(|&&variable| g.width(variable) == width && self.open.contains(&variable))
            {
                self.open.remove(&shared);
                return shared;
            }
        }
        let pool = self.pools.entry((side, key)).or_default();
        if pool.variables.get(pool.used).is_none_or(|&variable| g.width(variable) != width) {
            pool.variables.insert(pool.used, g.variable(width));
        }
        let (variable, first) = (pool.variables[pool.used], pool.variables[0]);
        pool.used += 1;
        if side == Side::Source && variable != first && g.width(first) == width {
            self.twins.insert(variable, first);
        }
        self.own(side, variable)
    }

    /// Registers a variable that this side has just made.
    pub fn own(&mut self, side: Side, variable: Term) -> Term {
        if side == Side::Source {
            self.open.insert(variable);
        }
        variable
    }

    /// A number that grows with every choice.
    pub fn count(&self, g: &Graph) -> u32 {
        self.made + g.variable_count()
    }

    pub fn is_open(&self, variable: Term) -> bool {
        self.open.contains(&variable)
    }

    pub fn twin(&self, variable: Term) -> Option<Term> {
        self.twins.get(&variable).copied()
    }

    /// Gives up the right to pick the choices under these terms.
    pub fn close(&mut self, g: &Graph, terms: &[Term]) {
        for variable in g.variables(terms) {
            self.open.remove(&variable);
        }
    }

    /// The choices among `variables` that a claim about those variables may pick. A choice that an earlier pick among
    /// them depends on is left out, since picking it now would be circular.
    pub fn pickable(&self, variables: &[Term]) -> FxHashSet<Term> {
        let mut fixed = FxHashSet::default();
        let mut pending = variables.to_vec();
        while let Some(variable) = pending.pop() {
            pending.extend(self.picked.get(&variable).into_iter().flatten().filter(|&&needed| fixed.insert(needed)));
        }
        variables.iter().copied().filter(|variable| self.is_open(*variable) && !fixed.contains(variable)).collect()
    }

    /// Records that a lemma has picked these choices, as functions of `given`.
    pub fn pick(&mut self, picked: &[Term], given: &[Term]) {
        let given: Vec<Term> = given.iter().copied().filter(|variable| !picked.contains(variable)).collect();
        for variable in picked {
            self.open.remove(variable);
            self.picked.insert(*variable, given.clone());
        }
    }
}
