//! Path conditions, kept as a tree so that paths that meet again drop the conditions that parted them.

use crate::term::{FALSE, Graph, Op, TRUE, Term};
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(u32);

pub struct Paths {
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    parent: Path,
    condition: Term,
    /// The conjunction of every condition down to here.
    guard: Term,
    depth: u32,
}

/// How to combine what arrives over several disjoint paths.
pub struct Join {
    pub path: Path,
    /// Each takes the arrival at the first index if the condition holds, else that at the second, into the first.
    selections: Vec<(Term, usize, usize)>,
}

impl Path {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
}

impl Join {
    pub fn combine<T>(&self, arrivals: impl IntoIterator<Item = T>, mut select: impl FnMut(Term, &T, &T) -> T) -> T {
        let mut arrivals: Vec<T> = arrivals.into_iter().collect();
        for &(condition, first, second) in &self.selections {
            arrivals[first] = select(condition, &arrivals[first], &arrivals[second]);
        }
        arrivals.swap_remove(0)
    }
}

impl Paths {
    pub fn new() -> Self {
        Self {
            steps: [FALSE, TRUE].map(|guard| Step { parent: Path::NEVER, condition: guard, guard, depth: 0 }).into(),
        }
    }

    fn step(&self, path: Path) -> Step {
        self.steps[path.0 as usize]
    }

    pub fn guard(&self, path: Path) -> Term {
        self.step(path).guard
    }

    pub fn narrow(&mut self, g: &Graph, path: Path, condition: Term) -> Path {
        let parent = self.step(path);
        match conjunction(g, parent.guard, condition) {
            FALSE => Path::NEVER,
            guard if guard == parent.guard => path,
            guard => self.push(Step { parent: path, condition, guard, depth: parent.depth + 1 }),
        }
    }

    fn push(&mut self, step: Step) -> Path {
        self.steps.push(step);
        Path(self.steps.len() as u32 - 1)
    }

    /// Joins siblings, deepest first, and moves a path that has none up beside its parent. There must be a path.
    pub fn join(&mut self, g: &Graph, paths: impl IntoIterator<Item = Path>) -> Join {
        let entry =
            |paths: &Self, path: Path, index: usize| (paths.step(path).depth, paths.step(path).parent, index, path);
        let mut deepest: BinaryHeap<_> =
            paths.into_iter().enumerate().map(|(index, path)| entry(self, path, index)).collect();
        let mut selections = Vec::new();
        loop {
            let (depth, parent, index, path) = deepest.pop().expect("a join has an arrival");
            let Some(&(_, next_parent, next_index, next)) = deepest.peek() else { return Join { path, selections } };
            let (own, above) = (self.step(path), self.step(parent));
            if next_parent == parent || depth <= 1 {
                deepest.pop();
                // Paths at the root are disjoint only in name: the guard of one was found to be false too late.
                let (first, second) = (index.min(next_index), index.max(next_index));
                let first_condition = if first == index { own.condition } else { self.step(next).condition };
                selections.push((first_condition, first, second));
                let either = g.or(own.condition, self.step(next).condition);
                let parent = parent.max(Path::ALWAYS);
                let joined = if is_tautology(g, either) { parent } else { self.child(g, parent, either) };
                deepest.push(entry(self, joined, first));
            } else {
                let lifted = self.child(g, above.parent, g.and(above.condition, own.condition));
                deepest.push(entry(self, lifted, index));
            }
        }
    }

    fn child(&mut self, g: &Graph, parent: Path, condition: Term) -> Path {
        let Step { guard, depth, .. } = self.step(parent);
        self.push(Step { parent, condition, guard: conjunction(g, guard, condition), depth: depth + 1 })
    }
}

/// A short conjunction is put in a fixed order, so that nested branches and one merged branch give the same guard.
fn conjunction(g: &Graph, guard: Term, condition: Term) -> Term {
    const LONGEST_SORTED: usize = 12;
    let plain = g.and(guard, condition);
    if g.is_const(plain) || plain == guard {
        return plain;
    }
    let Some(mut conjuncts) = g.few_conjuncts(plain, LONGEST_SORTED) else { return plain };
    conjuncts.sort_unstable();
    let is_contradictory =
        conjuncts.iter().any(|&conjunct| conjuncts.iter().any(|&other| g.are_complements(conjunct, other)));
    if is_contradictory { FALSE } else { g.all(conjuncts) }
}

/// Tries the truth table of a small condition.
fn is_tautology(g: &Graph, condition: Term) -> bool {
    const COLUMNS: [u64; 6] = [
        0xaaaa_aaaa_aaaa_aaaa,
        0xcccc_cccc_cccc_cccc,
        0xf0f0_f0f0_f0f0_f0f0,
        0xff00_ff00_ff00_ff00,
        0xffff_0000_ffff_0000,
        0xffff_ffff_0000_0000,
    ];
    fn table(g: &Graph, term: Term, atoms: &mut Vec<Term>, fuel: &mut u32) -> Option<u64> {
        *fuel = fuel.checked_sub(1)?;
        let node = g.node(term);
        let mut operand = |index: usize| table(g, node.operands()[index], atoms, fuel);
        Some(match node.op {
            Op::Not => !operand(0)?,
            Op::And => operand(0)? & operand(1)?,
            Op::Or => operand(0)? | operand(1)?,
            _ => {
                if !atoms.contains(&term) {
                    atoms.push(term);
                }
                *COLUMNS.get(atoms.iter().position(|&atom| atom == term)?)?
            }
        })
    }
    condition == TRUE || table(g, condition, &mut Vec::new(), &mut 64) == Some(u64::MAX)
}
