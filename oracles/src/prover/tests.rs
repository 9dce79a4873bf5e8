//! Holds the solver's encoding, and each shortcut around it, to the evaluator.

use super::abstraction::without_heavy_operations;
use super::assigned;
use super::cases::Slice;
use super::polynomials::constant_difference;
use super::z3::{Answer, Solver};
use crate::term::float::Format;
use crate::term::tests::{Signature, Twins, float_signatures, int_signatures, plain, random_operands, show};
use crate::term::{Bits, FALSE, Graph, Op, Simulation, Term, mask};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(120);

/// Asks whether the operation differs from the evaluator on any of some operands. The operands are variables, so that
/// Z3 builds its circuit; those from `first_constant` on are constants, which its rewriter treats in other ways.
fn disagreement(
    rng: &mut impl Rng,
    solver: &mut Solver,
    signature @ (op, width, widths): &Signature,
    first_constant: usize,
    cases: usize,
) -> Option<String> {
    let g = Graph::new();
    let variables: Vec<Term> = widths.iter().take(first_constant).map(|&width| g.variable(width)).collect();
    let case = |_| {
        let values = random_operands(rng, signature);
        let constants: Vec<Term> = widths.iter().zip(&values).map(|(&width, value)| g.constant(width, value)).collect();
        let operands: Vec<Term> = variables.iter().chain(&constants[variables.len()..]).copied().collect();
        let evaluated = plain(&g, *op, *width, &constants);
        let mut simulation = Simulation::new(1);
        simulation.run(&g, &[evaluated], |_, _, _, _| unreachable!("there is no variable"));
        let expected = g.constant(*width, &simulation.value(evaluated, 0));
        let differs = g.not(plain(&g, Op::Eq, 1, &[plain(&g, *op, *width, &operands), expected]));
        g.and(differs, g.all(variables.iter().zip(&constants).map(|(&variable, &value)| g.eq(variable, value))))
    };
    let formula = g.any((0..cases).map(case));
    match solver.satisfy(&g, formula, PATIENCE) {
        Answer::Unsatisfiable => None,
        Answer::Satisfiable(model) => {
            let values: Vec<_> = variables.iter().map(|variable| model.get(variable)).collect();
            Some(format!("{signature:?} differs on {values:x?}, with constants from operand {first_constant}"))
        }
        Answer::Unknown => Some(format!("{signature:?} has no answer")),
    }
}

fn assert_encodings_agree(rng: &mut impl Rng, signatures: &[Signature], cases: usize) {
    let mut solver = Solver::default();
    let mut faults = Vec::new();
    for signature in signatures {
        let arity = signature.2.len();
        faults.extend(disagreement(rng, &mut solver, signature, arity, cases));
        faults.extend(disagreement(rng, &mut solver, signature, 0, cases));
        if arity > 1 && signature.2[0] <= 8 {
            faults.extend(disagreement(rng, &mut solver, signature, 1, cases));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn z3_agrees_with_the_evaluator_on_integers() {
    let mut rng = Pcg64::seed_from_u64(1);
    for (width, cases) in [(1, 16), (2, 48), (3, 64), (8, 48), (33, 2), (65, 1)] {
        let signatures = int_signatures(&mut rng, width);
        assert_encodings_agree(&mut rng, &signatures, cases);
    }
}

#[test]
fn z3_agrees_with_the_evaluator_on_floats() {
    let mut rng = Pcg64::seed_from_u64(2);
    for (format, cases) in [(Format::Half, 48), (Format::BFloat, 48), (Format::Single, 2), (Format::Double, 1)] {
        let mut signatures = float_signatures(format);
        // The solver leaves a remainder free.
        signatures.retain(|signature| signature.0 != Op::FRem(format));
        assert_encodings_agree(&mut rng, &signatures, cases);
    }
}

#[test]
fn a_model_gives_each_variable_its_value() {
    let g = Graph::new();
    let [flag, byte, wide] = [1, 8, 129].map(|width| g.variable(width));
    let formula = g.all([flag, g.equals(g.mul(byte, g.int(8, 3)), 1), g.eq(g.not(wide), g.sign_mask(129))]);
    let Answer::Satisfiable(model) = Solver::default().satisfy(&g, formula, PATIENCE) else { panic!("no model") };
    let values = [flag, byte, wide].map(|variable| model[&variable].unsigned());
    assert_eq!(values, [1, 171, u128::MAX].map(Into::into));
}

#[test]
fn a_constant_difference_holds_on_every_sample() {
    let mut rng = Pcg64::seed_from_u64(3);
    let is_ring = |op| {
        matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Not | Op::Shl | Op::Concat | Op::Extract(_) | Op::SignExtend)
    };
    let mut found = 0;
    for width in [2, 3, 4, 8, 32, 64].into_iter().cycle().take(600) {
        let twins = Twins::of_ints(&mut rng, width, 12, is_ring);
        let (g, simulation) = (&twins.g, twins.simulate(&mut rng));
        let terms: Vec<Term> = g.terms().filter(|&term| g.has_variable(term)).collect();
        let pairs = terms.iter().flat_map(|&a| terms.iter().map(move |&b| (a, b)));
        for (a, b) in pairs.filter(|&(a, b)| a < b && g.width(a) == g.width(b)) {
            let Some(difference) = constant_difference(g, a, b) else { continue };
            let mut samples = simulation.column(a).iter().zip(simulation.column(b));
            let holds = samples.all(|(x, y)| x.wrapping_sub(*y) & mask(g.width(a)) == difference);
            assert!(holds, "{} - {} is not {difference}", show(g, a), show(g, b));
            found += 1;
        }
    }
    assert!(found > 200, "{found}");
}

/// The abstraction must not hide a counterexample: some values of its new variables must make it fail there too.
#[test]
fn hiding_heavy_operations_keeps_each_counterexample() {
    let mut rng = Pcg64::seed_from_u64(4);
    let mut solver = Solver::default();
    let is_wanted = |op| !matches!(op, Op::Concat | Op::SignExtend | Op::Shl | Op::LShr | Op::AShr | Op::Xor | Op::And);
    let mut tried = 0;
    for round in 0..500 {
        let twins =
            if round % 2 == 0 { Twins::of_floats(&mut rng) } else { Twins::of_ints(&mut rng, 3, 12, is_wanted) };
        let (g, simulation) = (&twins.g, twins.simulate(&mut rng));
        let terms: Vec<Term> = twins.pairs.iter().flat_map(|&(plain, simplified)| [plain, simplified]).collect();
        let samples: Vec<usize> = (0..simulation.samples()).collect();
        for &sample in samples.sample(&mut rng, 3) {
            let has_its_value = |&term: &Term| g.eq(term, g.constant(g.width(term), &simulation.value(term, sample)));
            let goal = g.not(g.all(terms.iter().map(has_its_value)));
            let cone = g.cone(&[goal], |_| true);
            let variables = g.variables(&[goal]);
            let pinned = g.substitute(&[without_heavy_operations(g, goal, &cone)], |variable| {
                variables
                    .contains(&variable)
                    .then(|| g.constant(g.width(variable), &simulation.value(variable, sample)))
            });
            let answer = solver.satisfy(g, g.not(pinned[0]), PATIENCE);
            assert!(matches!(answer, Answer::Satisfiable(_)), "{}", show(g, goal));
            tried += usize::from(cone.iter().any(|&term| g.node(term).is_heavy()));
        }
    }
    assert!(tried > 300, "{tried}");
}

#[test]
fn a_case_agrees_with_its_formula_where_the_slice_has_that_value() {
    let g = Graph::new();
    let (x, y) = (g.variable(6), g.variable(6));
    let factor = g.resize(g.extract(x, 2, 2), 6);
    let goal = g.ult(g.add(g.mul(g.mul(y, factor), y), g.divide(Op::UDiv, x, factor)), x);
    let cone = g.cone(&[goal], |_| true);
    let slice = Slice::best(&g, goal, &cone, 4).expect("the factor is worth a split");
    for (x_value, y_value) in (0..64).flat_map(|x| (0..64).map(move |y| (x, y))) {
        let input = [(x, Bits::Small(x_value)), (y, Bits::Small(y_value))].into_iter().collect();
        let values = assigned(&g, &[goal, slice.case(&g, &cone, goal, x_value >> 2 & 3)], &input);
        assert_eq!(values[0], values[1], "x = {x_value}, y = {y_value}");
    }
}

/// Every input of every pair of narrow divisions, so that no fact about them is false.
#[test]
fn what_is_assumed_of_hidden_divisions_is_true() {
    let forms = [Op::UDiv, Op::SDiv, Op::URem, Op::SRem].into_iter().flat_map(|op| [(op, 2), (op, 3)]);
    for [first, second] in forms.clone().flat_map(|first| forms.clone().map(move |second| [first, second])) {
        let g = Graph::new();
        let results = [first, second].map(|(op, width)| g.divide(op, g.variable(width), g.variable(width)));
        let (operands, unrelated) = (g.variables(&results), g.variable(1));
        let hidden = without_heavy_operations(&g, unrelated, &g.cone(&results, |_| true));
        let mut stand_ins = g.variables(&[hidden]);
        stand_ins.retain(|variable| *variable > unrelated);
        assert!(operands.iter().all(|operand| *operand < unrelated));
        // A stand-in is made for each division in turn, whether or not a fact mentions it.
        let real = |variable: Term| match g.node(variable).op {
            Op::Variable(number) if stand_ins.contains(&variable) => Some(results[number as usize - 6]),
            _ => (variable == unrelated).then_some(FALSE),
        };
        let facts_fail = g.substitute(&[hidden], real)[0];
        assert!(
            matches!(Solver::default().satisfy(&g, facts_fail, PATIENCE), Answer::Unsatisfiable),
            "{first:?} {second:?}"
        );
    }
}
