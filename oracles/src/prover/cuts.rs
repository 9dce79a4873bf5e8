//! Chooses how much of a claim a lemma looks at.

use super::Claim;
use crate::term::{Graph, Node, Op, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// How far below a premise, or below a cut, to look for the nodes of the lemma.
const PREMISE_DEPTH: u32 = 10;
const CLOSURE_DEPTH: u32 = 3;
const MOST_LOCAL_PREMISES: usize = 256;

#[derive(Clone, Copy)]
pub struct Level {
    /// How many operations deep to go through what only one side has, and then through what both have.
    own_depth: u32,
    shared_depth: u32,
    premises: Relevance,
}

/// Which premises a lemma keeps.
#[derive(Clone, Copy, PartialEq)]
enum Relevance {
    /// Those that speak of nothing but its terms.
    Determined,
    /// Also those that speak of other terms as well, except the rules for other paths and lanes.
    Related,
    RelatedOnAnyPath,
}

pub const LEVELS: [Level; 7] = [
    Level { own_depth: 4, shared_depth: 0, premises: Relevance::Determined },
    Level { own_depth: u32::MAX, shared_depth: 0, premises: Relevance::Determined },
    Level { own_depth: u32::MAX, shared_depth: 1, premises: Relevance::Determined },
    Level { own_depth: u32::MAX, shared_depth: 2, premises: Relevance::Related },
    Level { own_depth: u32::MAX, shared_depth: 5, premises: Relevance::Related },
    Level { own_depth: u32::MAX, shared_depth: 2, premises: Relevance::RelatedOnAnyPath },
    Level { own_depth: u32::MAX, shared_depth: 12, premises: Relevance::RelatedOnAnyPath },
];

pub struct Cut {
    /// The nodes whose operation the lemma has; none if it has all. Any other node is a free variable.
    interior: Option<FxHashSet<Term>>,
    pub premises: Vec<Term>,
}

/// The topmost terms that both sets of roots reach.
pub fn shared_terms(g: &Graph, left: &[Term], right: &[Term]) -> FxHashSet<Term> {
    const BOTH: u8 = 3;
    let mut pending: BTreeMap<Term, u8> = BTreeMap::new();
    let mut one_sided = 0;
    let mut mark = |pending: &mut BTreeMap<Term, u8>, term: Term, sides: u8| {
        let known = pending.entry(term).or_insert(0);
        one_sided += i64::from((*known | sides) != BOTH) - i64::from(*known != 0 && *known != BOTH);
        *known |= sides;
        one_sided
    };
    let mut remaining = 0;
    for (roots, side) in [(left, 1), (right, 2)] {
        roots.iter().for_each(|&root| remaining = mark(&mut pending, root, side));
    }
    let (mut shared, mut finished) = (FxHashSet::default(), 0);
    while remaining > finished
        && let Some((term, sides)) = pending.pop_last()
    {
        if sides == BOTH {
            shared.insert(term);
        } else {
            finished += 1;
        }
        g.node(term).operands().iter().for_each(|&operand| remaining = mark(&mut pending, operand, sides));
    }
    shared.extend(pending.into_keys());
    shared
}

/// Whether the operation only rearranges bits, so that looking through it costs nothing.
fn is_wiring(g: &Graph, node: &Node) -> bool {
    matches!(node.op, Op::Not | Op::SignExtend | Op::ClearSign)
        || node.op == Op::Concat && node.operands().iter().any(|&operand| g.is_const(operand))
}

fn is_leaf(node: &Node) -> bool {
    node.is_variable() || matches!(node.op, Op::Input(_))
}

impl Cut {
    pub fn nothing(claim: &Claim) -> Self {
        Self {
            interior: None,
            premises: claim.premises.iter().flat_map(|premises| premises.conjuncts()).copied().collect(),
        }
    }

    pub fn new(g: &Graph, claim: &Claim, level: Level) -> Self {
        let mut region = Region {
            g,
            claim,
            interior: FxHashSet::default(),
            members: FxHashSet::default(),
            reach: FxHashMap::default(),
            lowest: claim.goal,
        };
        region.grow(level);
        region.close();
        let candidates = claim.premises.iter().rev().flat_map(|premises| premises.conjuncts());
        let premises = candidates
            .copied()
            .filter(|&premise| region.admit(premise, level.premises))
            .take(MOST_LOCAL_PREMISES)
            .collect();
        Self { interior: Some(region.interior), premises }
    }

    pub fn expands(&self, term: Term, node: &Node) -> bool {
        !is_leaf(node) && self.interior.as_ref().is_none_or(|interior| interior.contains(&term))
    }
}

struct Region<'r> {
    g: &'r Graph,
    claim: &'r Claim<'r>,
    interior: FxHashSet<Term>,
    /// The interior and the cut below it.
    members: FxHashSet<Term>,
    lowest: Term,
    reach: FxHashMap<Term, Reach>,
}

/// How a term outside the region depends on it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Not,
    Partly,
    Wholly,
}

impl Region<'_> {
    fn is_known(&self, term: Term) -> bool {
        self.g.is_const(term)
            || self.g.width(term) == 1
                && self.claim.premises.iter().any(|premises| premises.value_of(self.g, term).is_some())
    }

    /// Takes nodes from the goal downward. Users come before their operands, so each depth is final when it is used.
    fn grow(&mut self, level: Level) {
        let mut pending = BTreeMap::from([(self.claim.goal, (0, None))]);
        while let Some((term, (own, shared))) = pending.pop_last() {
            if self.is_known(term) {
                continue;
            }
            self.members.insert(term);
            self.lowest = term;
            let node = self.g.node(term);
            let depths: (u32, Option<u32>) = match shared.or((self.claim.is_shared)(term).then_some(0)) {
                Some(shared) if is_wiring(self.g, &node) => (own, Some(shared)),
                Some(shared) if node.is_connective() && level.shared_depth > 0 => (own, Some(shared.max(1))),
                Some(shared) => (own, Some(shared + if node.is_heavy() { 3 } else { 1 })),
                None if node.is_connective()
                    || is_wiring(self.g, &node)
                    || matches!(node.op, Op::Extract(_) | Op::Concat | Op::FlipSign) =>
                {
                    (own, None)
                }
                None => (own + 1, None),
            };
            if is_leaf(&node) || depths.0 > level.own_depth || depths.1.is_some_and(|depth| depth > level.shared_depth)
            {
                continue;
            }
            self.interior.insert(term);
            for &operand in node.operands() {
                let known = pending.entry(operand).or_insert(depths);
                *known = (known.0.min(depths.0), known.1.min(depths.1));
            }
        }
    }

    /// Opens each cut that is a simple function of another member, since two free variables would forget that.
    fn close(&mut self) {
        let mut cuts: Vec<Term> = self.members.difference(&self.interior).copied().collect();
        cuts.sort_unstable();
        for cut in cuts {
            let node = self.g.node(cut);
            if !is_leaf(&node) && !node.is_heavy() && self.reach_through(&node, CLOSURE_DEPTH) > Reach::Not {
                self.open(cut, Reach::Partly);
            }
        }
        self.reach.clear();
    }

    fn reach_of(&mut self, term: Term, depth: u32) -> Reach {
        if self.members.contains(&term) {
            return Reach::Wholly;
        } else if term < self.lowest || depth == 0 {
            return Reach::Not;
        } else if let Some(&known) = self.reach.get(&term) {
            return known;
        }
        let node = self.g.node(term);
        let reach = if is_leaf(&node) { Reach::Not } else { self.reach_through(&node, depth - 1) };
        self.reach.insert(term, reach);
        reach
    }

    fn reach_through(&mut self, node: &Node, depth: u32) -> Reach {
        let (mut any, mut all) = (Reach::Not, Reach::Wholly);
        for &operand in node.operands() {
            if self.is_known(operand) {
                continue;
            }
            let reach = self.reach_of(operand, depth + u32::from(node.is_connective() || is_wiring(self.g, node)));
            (any, all) = (if reach > any { reach } else { any }, if reach < all { reach } else { all });
        }
        match any {
            Reach::Wholly if all == Reach::Wholly => Reach::Wholly,
            Reach::Not => Reach::Not,
            _ if node.is_heavy() => Reach::Not,
            _ => Reach::Partly,
        }
    }

    /// Adds the nodes between `top` and the region to the interior.
    fn open(&mut self, top: Term, least: Reach) {
        let mut pending = vec![top];
        while let Some(term) = pending.pop() {
            if self.interior.insert(term) {
                let operands = self.g.node(term);
                pending.extend(
                    operands
                        .operands()
                        .iter()
                        .filter(|operand| self.reach.get(operand).is_some_and(|&reach| reach >= least)),
                );
            }
        }
    }

    fn admit(&mut self, premise: Term, relevance: Relevance) -> bool {
        let g = self.g;
        let node = g.node(premise);
        let (atom, is_negated) = if node.op == Op::Not { (node.operands()[0], true) } else { (premise, false) };
        let node = g.node(atom);
        if atom < self.lowest || is_leaf(&node) {
            return false;
        }
        let is_rule = is_negated && node.op == Op::And;
        let is_strict = relevance == Relevance::Determined || relevance == Relevance::Related && is_rule;
        let least = if is_strict { Reach::Wholly } else { Reach::Partly };
        let is_admitted = self.reach_through(&node, PREMISE_DEPTH) >= least;
        if is_admitted {
            self.open(atom, least);
            self.interior.insert(premise);
        }
        is_admitted
    }
}
