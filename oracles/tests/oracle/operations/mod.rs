//! Holds the interpreter to LLVM and to exact arithmetic, and the prover to the interpreter, on every operation.

mod catalogue;
mod exact;
mod llvm;
mod proofs;
mod values;

use crate::support::{assert_none, interpret};
use catalogue::{CATALOGUE, Kind, Operation};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{CastOp, Flags, Module, RmwOp};
use num_bigint::BigUint;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;
use values::{Element, Shape, Value};

const CASES_OF_AN_OPERATION: usize = 12;

/// An operation on given operands, and what the interpreter makes of it; none for UB.
struct Case {
    operation: &'static Operation,
    operands: Vec<Value>,
    result: Option<Value>,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let mut rng = Pcg64::seed_from_u64(1);
    let operations = CATALOGUE.iter().flat_map(|operation| (0..CASES_OF_AN_OPERATION).map(move |n| (operation, n)));
    let case = |(operation, number): (&'static Operation, usize)| {
        let operands = values::random_operands(&mut rng, &operation.operands, number % 6 == 5);
        let result = run(&operation.module, "f", &operation.operands, &operands, operation.result);
        Case { operation, operands, result }
    };
    operations.map(case).collect()
});

/// None for UB.
fn run(module: &Module, name: &str, shapes: &[Shape], operands: &[Value], result: Shape) -> Option<Value> {
    let args: Vec<String> = shapes.iter().zip(operands).map(|(shape, value)| shape.literal(value)).collect();
    let trace = interpret(module, name, &args).unwrap_or_else(|error| panic!("{error}: {args:?} in\n{module}"));
    (!trace.undefined).then(|| result.parse_shown(&trace.outcome.last().unwrap().cells[0]))
}

impl Case {
    /// The operation's instructions, on constants.
    fn body(&self) -> String {
        let operands = self.operation.operands.iter().zip(&self.operands).enumerate();
        operands.fold(self.operation.body.clone(), |body, (position, (shape, value))| {
            body.replace(&format!("%a{position}"), &shape.literal(value))
        })
    }

    /// Whether the LangRef leaves more of the result open than the bits of a NaN and the sign of a zero.
    fn is_open(&self) -> bool {
        use Intrinsic::*;
        let shapes = self.operation.operands.iter().zip(&self.operands);
        let mut lanes = shapes.flat_map(|(shape, value)| value.iter().flatten().map(|bits| (shape.element, bits)));
        match self.operation.kind {
            Kind::Intrinsic(FMulAdd) => true,
            Kind::Intrinsic(MinNum | MaxNum | ReduceFMin | ReduceFMax) | Kind::Atomic(RmwOp::Fmin | RmwOp::Fmax)
                if lanes.any(|(element, bits)| element.is_signalling(bits)) =>
            {
                true
            }
            _ => self.operation.is_approximate(),
        }
    }

    /// Whether `other` is a result that the interpreter's allows.
    fn allows(&self, other: &Value) -> bool {
        let Operation { result: Shape { element, .. }, flags, .. } = *self.operation;
        self.result.iter().flatten().zip(other).all(|lanes| match lanes {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(ours), Some(theirs)) => {
                ours == theirs
                    || !self.operation.keeps_nan_bits() && element.is_nan(ours) && element.is_nan(theirs)
                    || flags.contains(Flags::NSZ) && self.may_differ_in_sign(ours, theirs)
            }
        })
    }

    /// Under `nsz`: zeros, and what takes its sign from one.
    fn may_differ_in_sign(&self, ours: &BigUint, theirs: &BigUint) -> bool {
        let element = self.operation.result.element;
        let is_zero = |element: Element, bits| matches!(element, Element::Float(_)) && element.number(bits) == 0.0;
        let mut last = self.operands.last().into_iter().flatten().flatten();
        let last_element = self.operation.operands.last().unwrap().element;
        matches!(element, Element::Float(_))
            && ours ^ theirs == element.sign_bit()
            && (is_zero(element, ours) || last.any(|bits| is_zero(last_element, bits)))
    }

    fn fault(&self, authority: &str, theirs: &Value) -> String {
        format!("{self}, but {authority} gives {}", self.operation.result.literal(theirs))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.result.as_ref().map_or("UB".into(), |value| self.operation.result.literal(value));
        write!(f, "`{}` is interpreted as {result}", self.body().replace('\n', "; "))
    }
}

#[test]
fn poison_and_ub_are_as_the_langref_defines_them() {
    let faults = CASES.iter().filter_map(|case| {
        let ours = case.result.as_ref().map(|value| value.iter().map(Option::is_none).collect::<Vec<_>>());
        let expected = exact::poison(case)?;
        (ours != expected).then(|| format!("{case}, but the poison lanes are {expected:?}"))
    });
    assert_none(&faults.collect::<Vec<_>>());
}

#[test]
fn float_results_are_correctly_rounded() {
    let answers: Vec<_> = CASES.iter().filter_map(|case| Some((case, exact::value(case)?))).collect();
    assert!(answers.len() > 2000, "{}", answers.len());
    let wrong = answers.iter().filter(|(case, exact)| !case.allows(exact));
    assert_none(&wrong.map(|(case, exact)| case.fault("exact arithmetic", exact)).collect::<Vec<_>>());
}

#[test]
fn the_interpreter_agrees_with_the_constant_folder() {
    let cases: Vec<&Case> = CASES.iter().filter(|case| case.result.is_some() && !case.is_open()).collect();
    let folded = llvm::fold(&cases);
    let answers: Vec<_> = cases.iter().zip(&folded).filter_map(|(case, value)| Some((case, value.as_ref()?))).collect();
    assert!(answers.len() > cases.len() * 17 / 20, "{} of {} were folded", answers.len(), cases.len());
    let is_wrong = |case: &Case, folded: &Value| match case.operation.kind {
        // The folder keeps these operations' poison exactly, except that it inserts zero into zeros at any index.
        Kind::Move if case.operation.flags.is_empty() && folded.iter().any(|lane| *lane != Some(BigUint::ZERO)) => {
            case.result.as_ref() != Some(folded)
        }
        _ => !case.allows(folded),
    };
    let wrong = answers.iter().filter(|(case, folded)| is_wrong(case, folded));
    assert_none(&wrong.map(|(case, folded)| case.fault("opt", folded)).collect::<Vec<_>>());
}

/// Where LLVM 22's x86 back end cannot be the judge. The constant folder or exact arithmetic is.
fn defeats_the_back_end(case: &Case) -> bool {
    use Intrinsic::*;
    let Operation { kind, ref operands, result, .. } = *case.operation;
    let is_narrow = matches!(result.element, Element::Float(format) if format.width() == 16);
    let has_lane = |bits: BigUint| case.operands.iter().flatten().any(|lane| lane.as_ref() == Some(&bits));
    match kind {
        // It computes half and bfloat in a wider format, and so rounds twice. An overflow from i129 comes out as a NaN.
        Kind::Cast(CastOp::SiToFp | CastOp::UiToFp) => {
            is_narrow || operands[0].element.width() > 128 && result.element.width() == 32
        }
        Kind::Intrinsic(Fma) => is_narrow,
        // It crashes on these, or compiles a loop that never ends.
        Kind::Intrinsic(Fshl | Fshr) => result.element.width() > 128,
        Kind::Intrinsic(Canonicalize) | Kind::Atomic(_) if is_narrow => true,
        // It does not put -0 before +0.
        Kind::Intrinsic(MinNum | MaxNum | ReduceFMin | ReduceFMax) | Kind::Atomic(RmwOp::Fmin | RmwOp::Fmax) => {
            has_lane(result.element.sign_bit()) && has_lane(BigUint::ZERO)
        }
        _ => false,
    }
}

#[test]
fn the_interpreter_agrees_with_compiled_code() {
    let is_comparable = |case: &&Case| case.result.is_some() && !case.is_open() && !defeats_the_back_end(case);
    let cases: Vec<&Case> = CASES.iter().filter(is_comparable).collect();
    let wrong = cases.iter().zip(llvm::execute(&cases)).filter(|(case, ran)| !case.allows(ran));
    assert_none(&wrong.map(|(case, ran)| case.fault("lli", &ran)).collect::<Vec<_>>());
}

#[test]
fn every_operation_has_a_case_with_a_defined_result() {
    let defined = CASES.iter().filter(|case| case.result.iter().flatten().any(Option::is_some));
    let defined: BTreeSet<String> = defined.map(|case| case.operation.family()).collect();
    let all: BTreeSet<String> = CATALOGUE.iter().map(Operation::family).collect();
    assert_eq!(all.difference(&defined).collect::<Vec<_>>(), [&""; 0]);
}
