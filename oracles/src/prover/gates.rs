//! Boolean gates as clauses of a small SAT solver, with constants folded and equal gates shared.

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::time::Instant;

/// The solver asks whether to stop at every decision; the clock is read at every so many.
const DECISIONS_PER_CHECK: u32 = 64;

struct Deadline {
    at: Instant,
    asked: Cell<u32>,
    has_passed: Cell<bool>,
}

impl Callbacks for Deadline {
    fn stop(&self) -> bool {
        self.asked.set(self.asked.get().wrapping_add(1));
        if self.asked.get().is_multiple_of(DECISIONS_PER_CHECK) && Instant::now() > self.at {
            self.has_passed.set(true);
        }
        self.has_passed.get()
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Gate {
    And(Lit, Lit),
    Xor(Lit, Lit),
    Select(Lit, Lit, Lit),
    Majority(Lit, Lit, Lit),
}

pub struct Gates {
    solver: Solver<Deadline>,
    known: FxHashMap<Gate, Lit>,
    clause: Vec<Lit>,
    pub one: Lit,
}

impl Gates {
    pub fn new(deadline: Instant) -> Self {
        let mut solver = Solver::new(
            SolverOpts::default(),
            Deadline { at: deadline, asked: Cell::new(0), has_passed: Cell::new(false) },
        );
        let one = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![one]);
        Self { solver, known: FxHashMap::default(), clause: Vec::new(), one }
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn input(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn constant(&self, value: bool) -> Lit {
        if value { self.one } else { !self.one }
    }

    /// Whether the wire can be true; none if the time ran out.
    pub fn can_hold(&mut self, wire: Lit) -> Option<bool> {
        self.solver.add_clause_reuse(&mut vec![wire]);
        let answer = self.solver.solve_limited(&[]);
        (answer != lbool::UNDEF).then_some(answer == lbool::TRUE)
    }

    /// The wire's value in the model that [`Self::can_hold`] found.
    pub fn value(&self, wire: Lit) -> bool {
        self.solver.value_lit(wire) == lbool::TRUE
    }

    /// The gate's output. Each list of `implications` is a conjunction of inputs that gives the output that value.
    fn gate(&mut self, gate: Gate, implications: &[(&[Lit], bool)]) -> Lit {
        if let Some(&known) = self.known.get(&gate) {
            return known;
        }
        let output = self.input();
        for &(inputs, value) in implications {
            self.clause.clear();
            self.clause.extend(inputs.iter().map(|&input| !input).chain([if value { output } else { !output }]));
            self.solver.add_clause_reuse(&mut self.clause);
        }
        self.known.insert(gate, output);
        output
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        // The constant is the first variable, so it sorts first.
        let (a, b) = (a.min(b), a.max(b));
        match () {
            _ if a == self.one || a == b => b,
            _ if a == !self.one || a == !b => !self.one,
            _ => self.gate(Gate::And(a, b), &[(&[a, b], true), (&[!a], false), (&[!b], false)]),
        }
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let is_inverted = a.sign() != b.sign();
        let [a, b] = [a.var().min(b.var()), a.var().max(b.var())].map(|variable| Lit::new(variable, true));
        let output = match () {
            _ if a == b => !self.one,
            _ if a == self.one => !b,
            _ => {
                self.gate(Gate::Xor(a, b), &[(&[a, b], false), (&[!a, !b], false), (&[a, !b], true), (&[!a, b], true)])
            }
        };
        if is_inverted { !output } else { output }
    }

    pub fn select(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match () {
            _ if condition == self.one || then == otherwise => then,
            _ if !condition.sign() => self.select(!condition, otherwise, then),
            _ if then == !otherwise => self.xor(condition, otherwise),
            _ if then == self.one || then == condition => self.or(condition, otherwise),
            _ if then == !self.one || then == !condition => self.and(!condition, otherwise),
            _ if otherwise == self.one || otherwise == !condition => self.or(!condition, then),
            _ if otherwise == !self.one || otherwise == condition => self.and(condition, then),
            _ => self.gate(
                Gate::Select(condition, then, otherwise),
                &[
                    (&[condition, then], true),
                    (&[condition, !then], false),
                    (&[!condition, otherwise], true),
                    (&[!condition, !otherwise], false),
                    (&[then, otherwise], true),
                    (&[!then, !otherwise], false),
                ],
            ),
        }
    }

    /// The carry of a full adder.
    pub fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        let mut inputs = [a, b, c];
        inputs.sort_unstable();
        let [a, b, c] = inputs;
        match () {
            _ if a == b || b == c => b,
            _ if a == !b => c,
            _ if b == !c => a,
            _ if a == self.one => self.or(b, c),
            _ if a == !self.one => self.and(b, c),
            _ if !a.sign() => !self.majority(!a, !b, !c),
            _ => self.gate(
                Gate::Majority(a, b, c),
                &[
                    (&[a, b], true),
                    (&[a, c], true),
                    (&[b, c], true),
                    (&[!a, !b], false),
                    (&[!a, !c], false),
                    (&[!b, !c], false),
                ],
            ),
        }
    }
}
