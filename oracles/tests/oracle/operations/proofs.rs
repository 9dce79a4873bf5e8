//! Holds verdicts on symbolic arguments to the interpreter.

use super::catalogue::{self, Kind, Operation, define};
use super::values::{Element, Shape, Value};
use super::{CASES, Case, run};
use crate::support::{assert_none, judge, module};
use lockstep_ir::{BinaryOp, Flags};
use lockstep_oracles::{Mismatch, Oracle, Verdict};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::collections::BTreeMap;

const PINNED_CASES_OF_A_FAMILY: usize = 1;
const RANDOM_PAIRS: usize = 200;

/// Judges the case's operation, on arguments that assumptions pin to its operands, against a constant.
fn judge_pinned(oracle: &mut Oracle, case: &Case, claimed: &Value) -> Verdict {
    let Operation { operands, result, body, .. } = case.operation;
    let pin = |(n, (shape, value)): (usize, (&Shape, &Value))| {
        let (bits, all) = (shape.bits(), shape.pack(value));
        format!(
            "%bits{n} = bitcast {shape} %a{n} to i{bits}\n%pinned{n} = icmp eq i{bits} %bits{n}, {all}\n\
             call void @llvm.assume(i1 %pinned{n})\n"
        )
    };
    let pins: String = operands.iter().zip(&case.operands).enumerate().map(pin).collect();
    let constant = format!("%r = bitcast {result} {} to {result}", result.literal(claimed));
    judge(
        oracle,
        &module(&(define("src", operands, *result, &(pins + body)) + &define("tgt", operands, *result, &constant))),
    )
}

/// A result that differs from the interpreter's in one defined lane by more than any choice explains.
fn wrong_result(case: &Case, lane: usize) -> Value {
    let mut wrong = case.result.clone().unwrap();
    let (element, bits) = (case.operation.result.element, wrong[lane].take().unwrap());
    wrong[lane] = Some(if element.is_nan(&bits) { 0u8.into() } else { bits ^ num_bigint::BigUint::from(1u8) });
    wrong
}

#[test]
fn pinned_arguments_prove_the_interpreted_result_and_no_other() {
    let mut rng = Pcg64::seed_from_u64(2);
    let mut families: BTreeMap<String, Vec<&Case>> = BTreeMap::new();
    // A circuit for a wide product or quotient takes the solver seconds, even on pinned operands.
    let is_quick = |case: &Case| case.operation.operands.iter().all(|shape| shape.element.width() <= 33);
    // The solver leaves a float remainder free, so it proves nothing about its value.
    let is_provable = |case: &Case| !case.is_open() && case.operation.kind != Kind::Binary(BinaryOp::FRem);
    let has_poison = |case: &Case| case.operands.iter().flatten().any(Option::is_none);
    for case in CASES.iter().filter(|case| is_provable(case) && !has_poison(case) && is_quick(case)) {
        families.entry(case.operation.family()).or_default().push(case);
    }
    let mut oracle = Oracle::default();
    let mut faults = Vec::new();
    let picked = families.values().flat_map(|cases| cases.sample(&mut rng, PINNED_CASES_OF_A_FAMILY));
    for &case in picked.collect::<Vec<_>>() {
        let result = case.result.clone().unwrap_or_else(|| vec![None; case.operation.result.count()]);
        let defined: Vec<usize> = (0..result.len()).filter(|&lane| result[lane].is_some()).collect();
        let mut expect = |claimed: &Value, expected: Result<Verdict, Mismatch>| {
            let found = match judge_pinned(&mut oracle, case, claimed) {
                Verdict::Miscompile { witness } => Err(witness.kind),
                verdict => Ok(verdict),
            };
            if found != expected {
                faults.push(format!("{case}, but {} is {found:?}", case.operation.result.literal(claimed)));
            }
        };
        let Some(&lane) = defined.choose(&mut rng) else {
            expect(&result, Ok(Verdict::Vacuous));
            continue;
        };
        expect(&result, Ok(Verdict::Proved { undef_inputs: false }));
        expect(&wrong_result(case, lane), Err(Mismatch::Value));
        let mut poisoned = result.clone();
        poisoned[lane] = None;
        expect(&poisoned, Err(Mismatch::Poison));
    }
    assert_none(&faults);
}

const SMALL: Shape = Shape { element: Element::Int(3), lanes: None };

/// Each step applies an operation to the arguments and earlier steps, by their positions.
type Program<'a> = Vec<(&'a Operation, Vec<usize>)>;

fn random_step<'a>(
    rng: &mut impl Rng,
    operations: &'a [Operation],
    earlier: &[(&Operation, Vec<usize>)],
    result: Option<Shape>,
) -> (&'a Operation, Vec<usize>) {
    let shapes: Vec<Shape> = [SMALL; 2].into_iter().chain(earlier.iter().map(|step| step.0.result)).collect();
    loop {
        let operation = operations.choose(rng).unwrap();
        let operand = |shape: &Shape| {
            let fitting: Vec<usize> = (0..shapes.len()).filter(|&position| shapes[position] == *shape).collect();
            // Later values are likelier, so that few steps are dead.
            fitting.choose(rng).max(fitting.choose(rng)).copied()
        };
        let operands = operation.operands.iter().map(operand).collect::<Option<_>>();
        if let Some(operands) = operands.filter(|_| result.is_none_or(|shape| shape == operation.result)) {
            return (operation, operands);
        }
    }
}

fn print(name: &str, program: &Program) -> String {
    let mut body = String::from("%v0 = bitcast i3 %a0 to i3\n%v1 = bitcast i3 %a1 to i3");
    for (position, (operation, operands)) in (2..).zip(program) {
        let own = operation.body.replace("%r", &format!("%v{position}")).replace("%pair", &format!("%pair{position}"));
        let step = operands
            .iter()
            .enumerate()
            .fold(own, |step, (n, used)| step.replace(&format!("%a{n}"), &format!("%v{used}")));
        body = format!("{body}\n{step}");
    }
    define(name, &[SMALL; 2], SMALL, &format!("{body}\n%r = bitcast i3 %v{} to i3", program.len() + 1))
}

#[test]
fn verdicts_on_small_pairs_agree_with_running_every_input() {
    let mut rng = Pcg64::seed_from_u64(3);
    let mut operations = catalogue::operations(&[1, 2, 3, 6].map(|width| Shape::scalar(Element::Int(width))));
    operations.retain(|operation| {
        let is_one_step = !operation.body.contains('\n') || operation.body.starts_with("%pair");
        is_one_step
            && operation.kind != Kind::Cast(lockstep_ir::CastOp::BitCast)
            && !operation.flags.intersects(Flags::FAST)
    });
    let values: Vec<Value> = (0..8u8).map(|value| vec![Some(value.into())]).chain([vec![None]]).collect();
    let mut oracle = Oracle::default();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for _ in 0..RANDOM_PAIRS {
        let mut source = Program::new();
        for result in [None, None, None, Some(SMALL)] {
            source.push(random_step(&mut rng, &operations, &source, result));
        }
        let mut target = source.clone();
        let changed = rng.random_range(0..source.len());
        let (operation, operands) = &source[changed];
        let same_types = operations
            .iter()
            .filter(|other| (&other.operands, other.result) == (&operation.operands, operation.result));
        let mut others: Vec<&Operation> = same_types.filter(|other| other.body != operation.body).collect();
        others.shuffle(&mut rng);
        // Another flag on the same operation makes the closest calls.
        let twin = others.iter().find(|other| other.kind == operation.kind).filter(|_| rng.random_bool(0.5));
        let Some(&other) = twin.or(others.first()) else { continue };
        target[changed] = (other, operands.clone());
        let pair = module(&(print("src", &source) + &print("tgt", &target)));

        let mut expected = "vacuous";
        for input in values.iter().flat_map(|a| values.iter().map(move |b| [a.clone(), b.clone()])) {
            let Some(ours) = run(&pair, "src", &[SMALL; 2], &input, SMALL) else { continue };
            if run(&pair, "tgt", &[SMALL; 2], &input, SMALL).is_none_or(|theirs| ours[0].is_some() && ours != theirs) {
                expected = "miscompile";
                break;
            } else if ours[0].is_some() {
                expected = "proved";
            }
        }
        let found = judge(&mut oracle, &pair);
        // A change to dead code counts as none.
        if found != Verdict::Unchanged || expected == "miscompile" {
            assert!(found.to_string().starts_with(expected), "{found}, not {expected}:\n{pair}");
            *counts.entry(expected).or_default() += 1;
        }
    }
    assert!(counts["proved"] >= 15 && counts["miscompile"] >= 15, "{counts:?}");
}
