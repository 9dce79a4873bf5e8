//! Decides formulas over free variables: by random trials, by trying every input, as a circuit, or by Z3.

use super::abstraction::without_heavy_operations;
use super::cases::Slice;
use super::circuit;
use super::groups::groups;
use super::guesses::guess_choices;
use super::z3::{Answer, Solver};
use crate::term::{Bits, FALSE, Graph, Simulation, TRUE, Term, mask};
use crate::world::{Dice, Palette};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

const RANDOM_TRIALS: usize = 96;
/// A formula gets fewer trials where their values would number more than this, which bounds their memory.
const MOST_TRIAL_VALUES: usize = 1 << 22;
const EXHAUSTIVE_BATCH: usize = 512;
/// Trying every input beats a solver up to this many node evaluations, or this many if it would have to build floats or dividers.
const CHEAP_EXHAUSTION: u64 = 1 << 17;
const WORTHWHILE_EXHAUSTION: u64 = 1 << 24;
/// How many bits a formula may be split on, all told.
const MOST_SPLIT_BITS: u32 = 7;
const MOST_PICKS: usize = 256;
const MOST_HASTY_PICKS: usize = 6;
/// Z3 does better on what takes longer than the first, and gets nothing done in less than the second.
const LONGEST_CIRCUIT_SEARCH: Duration = Duration::from_millis(250);
const SHORTEST_SOLVER_CALL: Duration = Duration::from_millis(12);

pub type Assignment = FxHashMap<Term, Bits>;

#[derive(Clone)]
pub enum Decision {
    Holds,
    /// Values for the variables that are not pickable.
    Fails(Assignment),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Budget {
    pub deadline: Instant,
    /// Whether to go on where a search could take more than milliseconds.
    pub is_patient: bool,
    /// Whether to give up on a formula rather than build its heavy operations as circuits.
    pub shuns_heavy: bool,
}

/// That for all values of the other variables, some values of the pickable ones make the goal true.
pub struct Problem<'p> {
    pub g: &'p Graph,
    pub goal: Term,
    pub pickable: &'p [Term],
    /// The other side's choices, and pairs of variables, which make good first picks.
    pub choices: &'p [Term],
    pub twins: &'p [(Term, Term)],
}

#[derive(Default)]
pub struct Search {
    solver: Solver,
}

impl Budget {
    pub fn remaining(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_spent(self) -> bool {
        self.remaining().is_zero()
    }

    pub fn share(self, fraction: f32) -> Self {
        self.at_most(self.remaining().mul_f32(fraction))
    }

    pub fn at_most(self, limit: Duration) -> Self {
        Self { deadline: self.deadline.min(Instant::now() + limit), ..self }
    }
}

/// `roots` with the assigned variables replaced by their values.
pub fn assigned(g: &Graph, roots: &[Term], assignment: &Assignment) -> Vec<Term> {
    g.substitute(roots, |variable| assignment.get(&variable).map(|value| g.constant(g.width(variable), value)))
}

/// Gives zero to those of the variables that have no value.
pub fn complete(assignment: &mut Assignment, variables: impl Iterator<Item = Term>) {
    for variable in variables {
        assignment.entry(variable).or_insert(Bits::ZERO);
    }
}

impl Search {
    /// Parts of the goal that share no pickable variable, such as the lanes of a vector, are decided apart.
    pub fn decide(&mut self, problem: &Problem, budget: Budget) -> Decision {
        let g = problem.g;
        let own = |part: Term| {
            g.variables(&[part]).into_iter().filter(|variable| problem.pickable.contains(variable)).collect::<Vec<_>>()
        };
        let parts = if problem.pickable.is_empty() { vec![problem.goal] } else { g.conjuncts(problem.goal) };
        let mut decision = Decision::Holds;
        for (group, _) in groups(&parts, own) {
            let goal = g.all(group.iter().map(|&index| parts[index]));
            match self.alternate(&Problem { goal, pickable: &own(goal), ..*problem }, budget) {
                Decision::Holds => {}
                Decision::Unknown => decision = Decision::Unknown,
                Decision::Fails(mut input) => {
                    complete(
                        &mut input,
                        g.variables(&[problem.goal])
                            .into_iter()
                            .filter(|variable| !problem.pickable.contains(variable)),
                    );
                    return Decision::Fails(input);
                }
            }
        }
        decision
    }

    /// Alternates between an input that defeats all picks so far and a pick that answers that input.
    fn alternate(&mut self, problem: &Problem, budget: Budget) -> Decision {
        let &Problem { g, goal, pickable, .. } = problem;
        if pickable.is_empty() {
            return self.falsify(g, goal, budget);
        }
        let others: Vec<Term> =
            g.variables(&[goal]).into_iter().filter(|variable| !pickable.contains(variable)).collect();
        let mut guesses: Vec<Term> = first_picks(problem).iter().map(|pick| instantiate(problem, pick)).collect();
        guesses.dedup();
        let mut answered = guesses.remove(0);
        for _ in 0..if budget.is_patient { MOST_PICKS } else { MOST_HASTY_PICKS } {
            let mut input = match self.falsify(g, answered, budget) {
                Decision::Fails(input) => input,
                decision => return decision,
            };
            complete(&mut input, others.iter().copied());
            if let Some(guess) = assigned(g, &guesses, &input).iter().position(|&holds| holds == TRUE) {
                answered = g.or(answered, guesses.remove(guess));
                continue;
            }
            let pick = match self.falsify(g, g.not(assigned(g, &[goal], &input)[0]), budget) {
                Decision::Holds => return Decision::Fails(input),
                Decision::Fails(pick) => pick,
                Decision::Unknown => break,
            };
            answered = g.or(answered, instantiate(problem, &generalized(problem, &input, &pick)));
        }
        Decision::Unknown
    }

    /// Looks for values on which `goal` is false.
    pub fn falsify(&mut self, g: &Graph, goal: Term, budget: Budget) -> Decision {
        self.falsify_with_splits(g, goal, if budget.is_patient { MOST_SPLIT_BITS } else { 0 }, budget)
    }

    fn falsify_with_splits(&mut self, g: &Graph, goal: Term, split_bits: u32, budget: Budget) -> Decision {
        match goal {
            TRUE => return Decision::Holds,
            FALSE => return Decision::Fails(Assignment::default()),
            _ => {}
        }
        let cone = g.cone(&[goal], |_| true);
        let variables: Vec<Term> = cone.iter().copied().filter(|&term| g.node(term).is_variable()).collect();
        let bits: u32 = variables.iter().map(|&variable| g.width(variable)).sum();
        let work = (cone.len() as u64) << bits.min(32);
        if work > (cone.len() * RANDOM_TRIALS) as u64
            && let Some(found) = try_randomly(g, goal, &cone, &variables)
        {
            return Decision::Fails(found);
        }
        let is_narrow = cone.iter().all(|&term| g.width(term) <= 64);
        let is_heavy = cone.iter().any(|&term| g.node(term).is_heavy());
        let limit = if is_heavy && budget.is_patient { WORTHWHILE_EXHAUSTION } else { CHEAP_EXHAUSTION };
        if is_heavy
            && work > CHEAP_EXHAUSTION
            && let Decision::Holds = self.falsify(
                g,
                without_heavy_operations(g, goal, &cone),
                budget.share(if budget.shuns_heavy { 0.7 } else { 0.3 }),
            )
        {
            return Decision::Holds;
        } else if work <= if is_narrow { limit } else { limit / 64 } {
            return try_everything(g, goal, &variables, bits, budget);
        } else if budget.is_spent() {
            return Decision::Unknown;
        }
        if let Some(slice) = is_heavy.then(|| Slice::best(g, goal, &cone, split_bits)).flatten() {
            for value in 0..1 << slice.width {
                match self.falsify_with_splits(g, slice.case(g, &cone, goal, value), split_bits - slice.width, budget) {
                    Decision::Holds => {}
                    Decision::Fails(mut model) => {
                        complete(&mut model, variables.iter().copied());
                        let whole = assigned(g, &[slice.set_to(g, value)], &model)[0];
                        model.extend(g.value(whole).map(|whole| (slice.variable, whole)));
                        return Decision::Fails(model);
                    }
                    Decision::Unknown => return Decision::Unknown,
                }
            }
            return Decision::Holds;
        }
        if is_heavy && budget.shuns_heavy {
            return Decision::Unknown;
        }
        let formula = g.not(goal);
        let cone = if formula > goal { [&cone[..], &[formula]].concat() } else { cone };
        let answer =
            match circuit::satisfy(g, formula, &cone, budget.share(0.5).at_most(LONGEST_CIRCUIT_SEARCH).deadline) {
                Answer::Unknown if budget.is_patient && budget.remaining() >= SHORTEST_SOLVER_CALL => {
                    self.solver.satisfy(g, formula, budget.remaining())
                }
                answer => answer,
            };
        match answer {
            Answer::Unsatisfiable => Decision::Holds,
            Answer::Satisfiable(model) if assigned(g, &[goal], &model)[0] == FALSE => Decision::Fails(model),
            _ => Decision::Unknown,
        }
    }
}

fn instantiate(problem: &Problem, pick: &FxHashMap<Term, Term>) -> Term {
    let g = problem.g;
    let picked = |variable: Term| pick.get(&variable).copied().unwrap_or_else(|| g.zero(g.width(variable)));
    g.substitute(&[problem.goal], |variable| problem.pickable.contains(&variable).then(|| picked(variable)))[0]
}

/// Picks that need no search, the likeliest first. Whatever a pick leaves out is zero.
fn first_picks(problem: &Problem) -> [FxHashMap<Term, Term>; 4] {
    let g = problem.g;
    let solved = guess_choices(g, problem.goal, |variable| problem.pickable.contains(&variable));
    let mut unused = problem.choices.to_vec();
    let mut in_order = FxHashMap::default();
    for &variable in problem.pickable {
        let like = unused.iter().position(|&choice| g.width(choice) == g.width(variable));
        in_order.extend(like.map(|position| (variable, unused.remove(position))));
    }
    let mut twinned = in_order.clone();
    for &(variable, twin) in problem.twins {
        twinned.extend(
            if problem.pickable.contains(&twin) { in_order.get(&twin).copied() } else { Some(twin) }
                .map(|like| (variable, like)),
        );
    }
    [solved, twinned, in_order, FxHashMap::default()]
}

/// A pick of constants, with each wide one replaced by a term that has its value on this input.
fn generalized(problem: &Problem, input: &Assignment, pick: &Assignment) -> FxHashMap<Term, Term> {
    let g = problem.g;
    let is_wide = |term: Term| g.width(term) > 5;
    let terms =
        if pick.keys().any(|&variable| is_wide(variable)) { g.cone(&[problem.goal], |_| true) } else { Vec::new() };
    let values = assigned(g, &terms, input);
    let general = |(&variable, value): (&Term, &Bits)| {
        let constant = g.constant(g.width(variable), value);
        let like = terms
            .iter()
            .zip(&values)
            .find(|&(&term, &value)| is_wide(variable) && value == constant && g.has_variable(term));
        // A term may be constant on this input and still mention a pickable variable.
        let like = like
            .map(|(&term, _)| term)
            .filter(|&term| !g.variables(&[term]).iter().any(|own| problem.pickable.contains(own)));
        (variable, like.unwrap_or(constant))
    };
    pick.iter().map(general).collect()
}

fn first_failure(simulation: &Simulation, goal: Term, variables: &[Term]) -> Option<Assignment> {
    let sample = simulation.column(goal).iter().position(|&holds| holds == 0)?;
    Some(variables.iter().map(|&variable| (variable, simulation.value(variable, sample))).collect())
}

fn try_randomly(g: &Graph, goal: Term, cone: &[Term], variables: &[Term]) -> Option<Assignment> {
    let palette = Palette::of_numbers(cone.iter().filter_map(|&term| g.small(term)));
    let mut simulation = Simulation::new((MOST_TRIAL_VALUES / cone.len()).clamp(1, RANDOM_TRIALS));
    simulation.run(g, &[goal], |term, node, sample, _| {
        palette.any_value(Dice::new(sample as u64).with(term.index() as u64), node.width, sample as u64)
    });
    first_failure(&simulation, goal, variables)
}

fn try_everything(g: &Graph, goal: Term, variables: &[Term], bits: u32, budget: Budget) -> Decision {
    let positions: Vec<u32> =
        variables.iter().scan(0, |next, &variable| Some(std::mem::replace(next, *next + g.width(variable)))).collect();
    let mut simulation = Simulation::new(EXHAUSTIVE_BATCH.min(1 << bits));
    for first in (0..1u64 << bits).step_by(EXHAUSTIVE_BATCH) {
        simulation.clear();
        for (&variable, &position) in variables.iter().zip(&positions) {
            let all = mask(g.width(variable));
            simulation.set(g, variable, (first..).map(|input| input >> position & all));
        }
        simulation.run(g, &[goal], |_, _, _, _| Bits::ZERO);
        if let Some(found) = first_failure(&simulation, goal, variables) {
            return Decision::Fails(found);
        } else if first >> 11 != 0 && budget.is_spent() {
            return Decision::Unknown;
        }
    }
    Decision::Holds
}
