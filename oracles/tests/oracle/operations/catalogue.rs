//! Every operation on numbers, with every flag, on many types.
//!
//! Each opcode, flag and intrinsic is tried in each form, and kept where the verifier accepts it and the oracle models
//! it. So one that is added to the IR is tested without a change here.

use super::values::Element::{self, Float, Int};
use super::values::{Format, Shape};
use crate::support::{interpret, try_module};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Module, RmwOp};
use lockstep_oracles::OracleError;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::sync::LazyLock;
use strum::VariantArray;

/// There are many fast-math flags, so each gets only this many types for each operation.
const TYPES_OF_A_FAST_MATH_FLAG: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Intrinsic(Intrinsic),
    /// What `atomicrmw` leaves in memory.
    Atomic(RmwOp),
    /// Only rearranges its operands.
    Move,
}

pub struct Operation {
    pub kind: Kind,
    pub flags: Flags,
    pub operands: Vec<Shape>,
    pub result: Shape,
    /// Instructions that compute `%r` from `%a0`, `%a1` and `%a2`.
    pub body: String,
    /// Holds the body as `@f`.
    pub module: Module,
}

/// Operands, result, and a body in which `FLAGS` stands for the flags.
type Form = (Vec<Shape>, Shape, String);

impl Operation {
    /// Names the operation whatever its types.
    pub fn family(&self) -> String {
        let opcode = self.body.split(' ').nth(2).unwrap();
        format!("{:?} {opcode} {:?}", self.kind, self.flags)
    }

    pub fn is_approximate(&self) -> bool {
        use Intrinsic::*;
        let transcendental = [
            Sin, Cos, Tan, ASin, ACos, ATan, ATan2, Sinh, Cosh, Tanh, Exp, Exp2, Exp10, Log, Log2, Log10, Pow, PowI,
            Ldexp,
        ];
        self.flags.intersects(Flags::REASSOC | Flags::ARCP | Flags::AFN)
            || transcendental.map(Kind::Intrinsic).contains(&self.kind)
    }

    pub fn keeps_nan_bits(&self) -> bool {
        use Intrinsic::*;
        matches!(
            self.kind,
            Kind::FNeg
                | Kind::Move
                | Kind::Cast(CastOp::BitCast)
                | Kind::Intrinsic(FAbs | CopySign | VectorReverse | VectorExtract | VectorInsert)
        )
    }
}

pub fn define(name: &str, operands: &[Shape], result: Shape, body: &str) -> String {
    let params: Vec<_> = operands.iter().enumerate().map(|(position, shape)| format!("{shape} %a{position}")).collect();
    format!("define {result} @{name}({}) {{\n{body}\nret {result} %r\n}}\n", params.join(", "))
}

pub static CATALOGUE: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let widths = [1, 2, 5, 8, 16, 31, 32, 33, 63, 64, 65, 128, 129].map(Int);
    let formats = [Format::Half, Format::BFloat, Format::Float, Format::Double].map(Float);
    let scalars = widths.into_iter().chain(formats).map(Shape::scalar);
    let ints = [(3, 1), (16, 1), (3, 5), (2, 8), (2, 32), (4, 32), (2, 65)].map(|(lanes, width)| (lanes, Int(width)));
    let vectors = ints.into_iter().chain([3, 2, 4, 2].into_iter().zip(formats));
    operations(&scalars.chain(vectors.map(|(lanes, element)| Shape::vector(lanes, element))).collect::<Vec<_>>())
});

pub fn operations(shapes: &[Shape]) -> Vec<Operation> {
    let mut rng = Pcg64::seed_from_u64(0);
    let mut families: Vec<(Kind, Vec<Form>)> = Vec::new();
    let mut add = |kind, form: &dyn Fn(Shape) -> Vec<Form>| {
        families.push((kind, shapes.iter().flat_map(|&shape| form(shape)).collect()));
    };
    for &op in BinaryOp::VARIANTS {
        add(Kind::Binary(op), &|t| vec![(vec![t, t], t, format!("%r = {op} FLAGS {t} %a0, %a1"))]);
    }
    add(Kind::FNeg, &|t| vec![(vec![t], t, format!("%r = fneg FLAGS {t} %a0"))]);
    let comparison = |t: Shape, op: String| vec![(vec![t, t], t.of(Int(1)), format!("%r = {op} {t} %a0, %a1"))];
    for &predicate in IntPredicate::VARIANTS {
        add(Kind::ICmp(predicate), &|t| comparison(t, format!("icmp FLAGS {predicate}")));
    }
    for &predicate in FloatPredicate::VARIANTS {
        add(Kind::FCmp(predicate), &|t| comparison(t, format!("fcmp FLAGS {predicate}")));
    }
    for &cast in CastOp::VARIANTS {
        add(Kind::Cast(cast), &|from| shapes.iter().filter_map(|&to| conversion(cast, from, to)).collect());
    }
    for &op in RmwOp::VARIANTS {
        add(Kind::Atomic(op), &|t| Vec::from_iter(atomic(op, t)));
    }
    for &intrinsic in Intrinsic::VARIANTS.iter().filter(|intrinsic| intrinsic.is_pure() && !is_left_out(**intrinsic)) {
        add(Kind::Intrinsic(intrinsic), &|t| calls(intrinsic, t));
    }
    let moves: Vec<_> = shapes.iter().map(|&shape| moves(&mut rng, shape)).collect();
    families.extend((0..moves[0].len()).map(|form| (Kind::Move, moves.iter().map(|all| all[form].clone()).collect())));
    families.into_iter().flat_map(|(kind, forms)| with_each_flag(&mut rng, kind, forms)).collect()
}

const NOT_MODELLED: [Intrinsic; 26] = {
    use Intrinsic::*;
    [
        ClMul,
        SMulFix,
        SMulFixSat,
        UMulFix,
        UMulFixSat,
        SDivFix,
        SDivFixSat,
        UDivFix,
        UDivFixSat,
        Frexp,
        SinCos,
        SinCosPi,
        Modf,
        LRound,
        LLRound,
        LRint,
        LLRint,
        FpTruncRound,
        ConvertToFp16,
        ConvertFromFp16,
        ActiveLaneMask,
        VScale,
        StripInvariantGroup,
        ThreadLocalAddress,
        ObjectSize,
        IsConstant,
    ]
};

/// LLVM 22 no longer has `ssa.copy`.
fn is_left_out(intrinsic: Intrinsic) -> bool {
    intrinsic == Intrinsic::SsaCopy || NOT_MODELLED.contains(&intrinsic)
}

fn with_each_flag(rng: &mut impl Rng, kind: Kind, mut forms: Vec<Form>) -> Vec<Operation> {
    forms.retain(|form| operation(kind, Flags::empty(), form).is_some_and(|operation| is_modelled(&operation)));
    let mut operations = Vec::new();
    for flags in Flags::all().iter().chain([Flags::empty(), Flags::NUW | Flags::NSW, Flags::FAST]) {
        let most = if flags.intersects(Flags::FAST) { TYPES_OF_A_FAST_MATH_FLAG } else { usize::MAX };
        forms.shuffle(rng);
        let flaggable = forms.iter().filter(|form| flags.is_empty() || form.2.contains("FLAGS"));
        operations.extend(flaggable.filter_map(|form| operation(kind, flags, form)).take(most));
    }
    operations
}

fn operation(kind: Kind, flags: Flags, (operands, result, body): &Form) -> Option<Operation> {
    let body = body.replace("FLAGS", &flags.keywords().collect::<Vec<_>>().join(" "));
    let module = try_module(&define("f", operands, *result, &body)).ok()?;
    Some(Operation { kind, flags, operands: operands.clone(), result: *result, body, module })
}

fn is_modelled(operation: &Operation) -> bool {
    let args = vec!["any"; operation.operands.len()];
    !matches!(interpret(&operation.module, "f", &args), Err(OracleError::Unsupported(_)))
}

fn conversion(cast: CastOp, from: Shape, to: Shape) -> Option<Form> {
    let body = match cast {
        CastOp::PtrToAddr if to.element != Int(64) => return None,
        CastOp::PtrToInt | CastOp::PtrToAddr => format!("%p = inttoptr {from} %a0 to ptr\n%r = {cast} ptr %p to {to}"),
        _ => format!("%r = {cast} FLAGS {from} %a0 to {to}"),
    };
    (if cast == CastOp::BitCast { from.bits() == to.bits() } else { from.lanes == to.lanes }).then_some((
        vec![from],
        to,
        body,
    ))
}

fn atomic(op: RmwOp, t: Shape) -> Option<Form> {
    let body = format!(
        "%p = alloca {t}\nstore {t} %a0, ptr %p\n%old = atomicrmw {op} ptr %p, {t} %a1 monotonic\n%r = load {t}, ptr %p"
    );
    (t.lanes.is_none() && [8, 16, 32, 64].contains(&t.bits())).then_some((vec![t, t], t, body))
}

fn calls(intrinsic: Intrinsic, t: Shape) -> Vec<Form> {
    let name = intrinsic.name();
    let args = |operands: &[Shape], last: &str| {
        let args = operands.iter().enumerate().map(|(position, shape)| format!("{shape} %a{position}"));
        args.chain((!last.is_empty()).then(|| last.into())).collect::<Vec<_>>().join(", ")
    };
    let call = |operands: &[Shape], last: &str, result: Shape| {
        (operands.to_vec(), result, format!("%r = call FLAGS {result} @{name}({})", args(operands, last)))
    };
    let (element, mask) = (Shape::scalar(t.element), t.of(Int(1)));
    let field = |result: Shape, index: u32| {
        let pair = format!("{{ {t}, {mask} }}");
        let call = format!("%pair = call {pair} @{name}({})", args(&[t, t], ""));
        (vec![t, t], result, format!("{call}\n%r = extractvalue {pair} %pair, {index}"))
    };
    let one_lane = Shape::vector(1, t.element);
    let to_ints =
        |operands: &[Shape], widths: &[u32]| widths.iter().map(|&n| call(operands, "", t.of(Int(n)))).collect();
    match intrinsic {
        Intrinsic::SCmp | Intrinsic::UCmp => to_ints(&[t, t], &[2, 32]),
        Intrinsic::FpToSiSat | Intrinsic::FpToUiSat => to_ints(&[t], &[1, 5, 8, 16, 32, 64, 65, 128]),
        Intrinsic::IsFpClass => {
            let classes = (0..10).map(|bit| 1 << bit).chain([0x2a5, 0x15a]);
            classes.map(|classes: u32| call(&[t], &format!("i32 {classes}"), mask)).collect()
        }
        Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz => vec![call(&[t], "i1 false", t), call(&[t], "i1 true", t)],
        Intrinsic::PowI | Intrinsic::Ldexp => vec![call(&[t, t.of(Int(32))], "", t)],
        Intrinsic::ExpectWithProbability => vec![call(&[t, t], "double 0.5", t)],
        Intrinsic::VectorExtract => vec![call(&[t], "i64 1", one_lane)],
        Intrinsic::VectorInsert => vec![call(&[t, one_lane], "i64 1", t)],
        Intrinsic::StepVector if t.element.width() >= 8 => vec![call(&[], "", t)],
        _ => {
            let mut forms = vec![call(&[t], "", t), call(&[t, t], "", t), call(&[t, t, t], "", t)];
            forms.extend([field(t, 0), field(mask, 1)]);
            if t.lanes.is_some() {
                forms.extend([call(&[t], "", element), call(&[element, t], "", element)]);
            }
            forms
        }
    }
}

fn moves(rng: &mut impl Rng, t: Shape) -> [Form; 6] {
    let (element, mask) = (Shape::scalar(t.element), t.of(Int(1)));
    let [bit, index] = [1, 2].map(|width| Shape::scalar(Int(width)));
    let lane = |_| match rng.random_range(0..=2 * t.count()) {
        0 => "i32 poison".into(),
        lane => format!("i32 {}", lane - 1),
    };
    let lanes = (0..5).map(lane).collect::<Vec<String>>().join(", ");
    let nest = format!("{{ i8, [2 x {t}] }}");
    let through_aggregate = format!(
        "%x = insertvalue {nest} poison, {t} %a0, 1, 1\n%y = insertvalue {nest} %x, {t} %a1, 1, 0\n\
         %r = extractvalue {nest} %y, 1, 1"
    );
    [
        (vec![bit, t, t], t, format!("%r = select FLAGS i1 %a0, {t} %a1, {t} %a2")),
        (vec![mask, t, t], t, format!("%r = select FLAGS {mask} %a0, {t} %a1, {t} %a2")),
        (vec![t, index], element, format!("%r = extractelement {t} %a0, i2 %a1")),
        (vec![t, element, index], t, format!("%r = insertelement {t} %a0, {element} %a1, i2 %a2")),
        (vec![t, t], Shape::vector(5, t.element), format!("%r = shufflevector {t} %a0, {t} %a1, <5 x i32> <{lanes}>")),
        (vec![t, t], t, through_aggregate),
    ]
}

#[test]
fn nothing_is_missing() {
    use Intrinsic::*;
    // The files in `tests/pairs` test these.
    let elsewhere = [CastOp::IntToPtr, CastOp::AddrSpaceCast].map(Kind::Cast).into_iter().chain(
        [PtrMask, DoNothing, SsaCopy, ConvergenceEntry, ConvergenceAnchor, ConvergenceLoop].map(Kind::Intrinsic),
    );
    let mut known: Vec<Kind> = CATALOGUE.iter().map(|operation| operation.kind).collect();
    known.extend(elsewhere.chain(NOT_MODELLED.map(Kind::Intrinsic)));
    let all = (BinaryOp::VARIANTS.iter().copied().map(Kind::Binary))
        .chain(CastOp::VARIANTS.iter().copied().map(Kind::Cast))
        .chain(IntPredicate::VARIANTS.iter().copied().map(Kind::ICmp))
        .chain(FloatPredicate::VARIANTS.iter().copied().map(Kind::FCmp))
        .chain(RmwOp::VARIANTS.iter().copied().map(Kind::Atomic))
        .chain(Intrinsic::VARIANTS.iter().copied().filter(|intrinsic| intrinsic.is_pure()).map(Kind::Intrinsic))
        .chain([Kind::FNeg, Kind::Move]);
    assert_eq!(all.filter(|kind| !known.contains(kind)).collect::<Vec<_>>(), []);

    let flags = CATALOGUE.iter().fold(Flags::empty(), |all, operation| all | operation.flags);
    let of_memory = Flags::INBOUNDS | Flags::NUSW | Flags::VOLATILE | Flags::WEAK | Flags::INALLOCA | Flags::SWIFTERROR;
    assert_eq!(flags, Flags::all() - of_memory);
    let sums = CATALOGUE.iter().filter(|operation| operation.kind == Kind::Binary(BinaryOp::FAdd));
    let elements: Vec<Element> = sums.map(|operation| operation.result.element).collect();
    assert!([Format::Half, Format::BFloat].iter().all(|&format| elements.contains(&Float(format))));
}
