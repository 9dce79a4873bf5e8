//! Holds the simplifying constructors to the plain operations that they stand for.

use super::float::{Format, Rounding};
use super::{Bits, Graph, Op, Simulation, Term, evaluate, mask};
use num_bigint::BigInt;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rustc_hash::FxHashMap;

const SAMPLES: usize = 48;
const ROUNDINGS: [Rounding; 5] =
    [Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestEven, Rounding::NearestAway];

/// An operation, the width of its result and those of its operands.
pub type Signature = (Op, u32, Vec<u32>);

/// Each operation on integers, with a first operand of about this width.
pub fn int_signatures(rng: &mut impl Rng, width: u32) -> Vec<Signature> {
    use Op::*;
    let (low, other) = (rng.random_range(0..width), rng.random_range(1..=width.min(8)));
    let arithmetic = [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr].map(|op| (op, width));
    let predicates = [Eq, Ult, Slt, UMulOverflows, SMulOverflows].map(|op| (op, 1));
    let mut all: Vec<Signature> =
        arithmetic.into_iter().chain(predicates).map(|(op, result)| (op, result, vec![width; 2])).collect();
    all.extend([
        (Not, width, vec![width]),
        (Ite, width, vec![1, width, width]),
        (Extract(low), rng.random_range(1..=width - low), vec![width]),
        (Concat, width + other, vec![width, other]),
        (SignExtend, width + other, vec![width]),
    ]);
    all
}

pub fn float_signatures(f: Format) -> Vec<Signature> {
    use Op::*;
    let width = f.width();
    let arities =
        [(ClearSign, 1), (Sqrt(f), 1), (ReplaceNan(f), 2), (FAdd(f), 2), (FMul(f), 2), (FDiv(f), 2), (FRem(f), 2)];
    let arities = arities.into_iter().chain([(Fma(f), 3)]).chain(ROUNDINGS.map(|rounding| (Round(f, rounding), 1)));
    let mut all: Vec<Signature> = arities.map(|(op, arity)| (op, width, vec![width; arity])).collect();
    all.push((FlipSign, width, vec![width, 1]));
    let others = Format::ALL.into_iter().filter(|&from| from != f);
    all.extend(others.map(|from| (Convert { from, to: f }, width, vec![from.width()])));
    all.extend([1, 3, 8, 12, 17, 32, 64, 129].map(|from| (FromUnsigned(f), width, vec![from])));
    all
}

/// The format in which an operation reads its operands. A new operation belongs in the two lists above, too.
pub fn operand_format(op: Op) -> Option<Format> {
    use Op::*;
    match op {
        ReplaceNan(f) | FAdd(f) | FMul(f) | FDiv(f) | FRem(f) | Fma(f) | Sqrt(f) | Round(f, _) => Some(f),
        Convert { from, .. } => Some(from),
        Const(_) | WideConst(_) | Input(_) | Variable(_) | Undef(_) => None,
        Not | And | Or | Xor | Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr => None,
        Eq | Ult | Slt | UMulOverflows | SMulOverflows | Ite | Extract(_) | Concat | SignExtend => None,
        ClearSign | FlipSign | FromUnsigned(_) => None,
    }
}

pub fn random_int(rng: &mut impl Rng, width: u32) -> Bits {
    let (power, nudge): (BigInt, i32) = (BigInt::from(1) << rng.random_range(0..width), rng.random_range(-1..=1));
    let value: BigInt = match rng.random_range(0..8) {
        0 | 1 => nudge.into(),
        2 => (BigInt::from(1) << (width - 1)) + nudge,
        3 => rng.random_range(0..=width).into(),
        4 => power + nudge,
        5 => (&power >> *[8u32, 11, 24, 53].choose(rng).unwrap()) + power + nudge,
        _ => BigInt::from(rng.random::<i128>()) * rng.random::<u64>() + nudge,
    };
    Bits::wrapping(width, value)
}

pub fn random_float(rng: &mut impl Rng, format: Format) -> Bits {
    let (any, nudge): (u64, i64) = (rng.random::<u64>(), rng.random_range(-1..=1));
    let fraction = any & mask(format.fraction_bits());
    let magnitude = match rng.random_range(0..10) {
        0 => *[0, 1, format.infinity(), format.nan(), format.encode(1.0)].choose(rng).unwrap(),
        1 => [format.infinity(), format.smallest_normal()].choose(rng).unwrap().wrapping_add_signed(nudge),
        2 => fraction >> rng.random_range(0..format.fraction_bits()),
        3 => format.encode(f64::from(rng.random_range(1..9)) / 2.0).wrapping_add_signed(nudge),
        4 => any & format.infinity(),
        5..8 => format.encode(2f64.powi(rng.random_range(-14..14))) | fraction,
        _ => any,
    };
    Bits::Small(
        magnitude & !format.sign_bit() & mask(format.width()) | (u64::from(rng.random::<bool>()) * format.sign_bit()),
    )
}

pub fn random_operands(rng: &mut impl Rng, (op, _, widths): &Signature) -> Vec<Bits> {
    let operand = |&width: &u32| match operand_format(*op) {
        Some(format) => random_float(rng, format),
        None => random_int(rng, width),
    };
    widths.iter().map(operand).collect()
}

/// The operation itself, not simplified.
pub fn plain(g: &Graph, op: Op, width: u32, operands: &[Term]) -> Term {
    g.intern(op, width, operands)
}

fn twice(leaf: Term) -> (Term, Term) {
    (leaf, leaf)
}

/// Terms built twice: plainly, and through the constructors.
pub struct Twins {
    pub g: Graph,
    pub pairs: Vec<(Term, Term)>,
    /// The format of each float, by its plain term.
    formats: FxHashMap<Term, Format>,
}

impl Twins {
    fn new() -> Self {
        Self { g: Graph::new(), pairs: Vec::new(), formats: FxHashMap::default() }
    }

    /// Few widths and much sharing, so that the patterns of the rules turn up.
    pub fn of_ints(rng: &mut impl Rng, width: u32, size: usize, is_wanted: impl Fn(Op) -> bool) -> Self {
        let mut twins = Self::new();
        let mut favourites = int_signatures(rng, width);
        favourites.retain(|signature| is_wanted(signature.0));
        let favourites: Vec<usize> =
            (0..rng.random_range(2..8)).map(|_| rng.random_range(0..favourites.len())).collect();
        for _ in 0..size {
            let recent = twins.pairs.last().map(|pair| twins.g.width(pair.0)).filter(|&own| own <= 2 * width + 8);
            let own = recent.filter(|_| rng.random_bool(0.4)).unwrap_or(width);
            let mut signatures = int_signatures(rng, own);
            signatures.retain(|signature| is_wanted(signature.0));
            let index = if rng.random_bool(0.8) {
                *favourites.choose(rng).unwrap()
            } else {
                rng.random_range(0..signatures.len())
            };
            let (op, result, widths) = &signatures[index];
            let (plains, simplified): (Vec<_>, Vec<_>) =
                widths.iter().map(|&width| twins.int_operand(rng, width)).unzip();
            let term = plain(&twins.g, *op, *result, &plains);
            twins.pairs.push((term, twins.g.rebuild(twins.g.node(term), &simplified)));
        }
        twins
    }

    fn int_operand(&mut self, rng: &mut impl Rng, width: u32) -> (Term, Term) {
        let g = &self.g;
        let fitting: Vec<_> = self.pairs.iter().copied().filter(|pair| g.width(pair.0) == width).collect();
        let leaf = match (rng.random_range(0..12), fitting.choose(rng).max(fitting.choose(rng))) {
            (0..=2, _) => return twice(g.constant(width, &random_int(rng, width))),
            (4.., Some(&pair)) => return pair,
            _ => g.variable(width),
        };
        self.pairs.push((leaf, leaf));
        (leaf, leaf)
    }

    /// Adds a float expression. Its two forms may differ in the bits of a NaN.
    fn float(&mut self, rng: &mut impl Rng, format: Format, depth: u32, narrow: Format) -> (Term, Term) {
        let width = format.width();
        let step = if depth == 0 { rng.random_range(0..4) } else { rng.random_range(4..20) };
        let other = if format == narrow { *Format::ALL.choose(rng).unwrap() } else { narrow };
        let from = if matches!(step, 3..9) { other } else { format };
        let arity = match step {
            0..3 => 0,
            3..13 => 1,
            13..19 => 2,
            _ => 3,
        };
        let operands = (0..arity).map(|_| self.float(rng, from, depth.saturating_sub(1), narrow));
        let (x, y): (Vec<_>, Vec<_>) = operands.unzip();
        let g = &self.g;
        let (rounding, flip) = (*ROUNDINGS.choose(rng).unwrap(), *[g.variable(1), g.bool(true)].choose(rng).unwrap());
        let of = |op| plain(g, op, width, &x);
        let pair = match step {
            0 => twice(g.constant(width, &random_float(rng, format))),
            1 | 2 => twice(g.variable(width)),
            3..9 if from == format => (x[0], y[0]),
            3..9 => (of(Op::Convert { from, to: format }), g.convert(from, format, y[0])),
            9 => (plain(g, Op::FlipSign, width, &[x[0], flip]), g.flip_sign(y[0], flip)),
            10 => (of(Op::ClearSign), g.clear_sign(y[0])),
            11 => (of(Op::Sqrt(format)), g.sqrt(format, y[0])),
            12 => (of(Op::Round(format, rounding)), g.round(format, rounding, y[0])),
            13 => (of(Op::FAdd(format)), g.fadd(format, y[0], y[1])),
            14 => (of(Op::FMul(format)), g.fmul(format, y[0], y[1])),
            15 => (of(Op::FDiv(format)), g.fdiv(format, y[0], y[1])),
            16 => (of(Op::FRem(format)), g.frem(format, y[0], y[1])),
            17 => (of(Op::ReplaceNan(format)), g.replace_nan(format, y[0], y[1])),
            18 => (plain(g, Op::Ite, width, &[flip, x[0], x[1]]), g.ite(flip, y[0], y[1])),
            _ => (of(Op::Fma(format)), g.fma(format, y[0], y[1], y[2])),
        };
        // One bit pattern can be a constant of two formats, and constants need no check.
        if !g.is_const(pair.0) {
            self.formats.insert(pair.0, format);
            self.pairs.push(pair);
        }
        pair
    }

    pub fn of_floats(rng: &mut impl Rng) -> Self {
        let (mut twins, format, depth) = (Self::new(), *Format::ALL.choose(rng).unwrap(), rng.random_range(1..4));
        twins.float(rng, format, depth, format);
        twins
    }

    /// Evaluates the whole graph on random values.
    pub fn simulate(&self, rng: &mut impl Rng) -> Simulation {
        let mut simulation = Simulation::new(SAMPLES);
        simulation.run(&self.g, &self.g.terms().collect::<Vec<_>>(), |term, node, _, _| {
            match self.formats.get(&term) {
                Some(&format) => random_float(rng, format),
                None => random_int(rng, node.width),
            }
        });
        simulation
    }
}

pub fn show(g: &Graph, term: Term) -> String {
    let node = g.node(term);
    let operands: String = node.operands().iter().map(|&operand| format!(" {}", show(g, operand))).collect();
    format!("({:?}:{}{operands})", node.op, node.width)
}

#[test]
fn words_and_big_integers_evaluate_alike() {
    let mut rng = Pcg64::seed_from_u64(1);
    for width in 1..=64 {
        let mut signatures = int_signatures(&mut rng, width);
        signatures.extend(Format::ALL.map(|format| (Op::FromUnsigned(format), format.width(), vec![width])));
        for signature @ (op, result, widths) in signatures.iter().filter(|signature| signature.1 <= 64) {
            for _ in 0..40 {
                let operands = random_operands(&mut rng, signature);
                let [narrow, wide] = [
                    Bits::Small(evaluate::apply_to_words(
                        *op,
                        *result,
                        widths[0],
                        [0, 1, 2].map(|at| operands.get(at).map_or(0, Bits::low_word)),
                    )),
                    evaluate::apply_wide(*op, *result, widths[0], &operands),
                ];
                assert_eq!(narrow, wide, "{signature:?} on {operands:?}");
            }
        }
    }
}

#[test]
fn integer_constructors_keep_values_and_bounds_hold() {
    let mut rng = Pcg64::seed_from_u64(2);
    for (width, graphs) in
        [(1, 400), (2, 800), (3, 800), (4, 800), (8, 800), (32, 300), (60, 200), (64, 300), (65, 60), (128, 60)]
    {
        for _ in 0..graphs {
            let twins = Twins::of_ints(&mut rng, width, 24, |_| true);
            let (g, simulation) = (&twins.g, twins.simulate(&mut rng));
            for &(plain, simplified) in &twins.pairs {
                let agrees = |sample| simulation.value(plain, sample) == simulation.value(simplified, sample);
                let is_same = g.width(plain) == g.width(simplified) && (0..SAMPLES).all(agrees);
                assert!(is_same, "{} became {}", show(g, plain), show(g, simplified));
            }
            for (term, bound) in g.terms().filter_map(|term| Some((term, g.upper_bound(term)?))) {
                assert!(simulation.column(term).iter().all(|&value| value <= bound), "{} > {bound}", show(g, term));
            }
        }
    }
}

#[test]
fn derived_integer_operations_match_their_definitions() {
    let mut rng = Pcg64::seed_from_u64(3);
    for width in [1, 2, 3, 5, 8, 32, 64, 65].into_iter().cycle().take(1200) {
        let mut twins = Twins::of_ints(&mut rng, width, 10, |_| true);
        let [a, b] = [(); 2].map(|()| twins.int_operand(&mut rng, width).1);
        let (g, signed, kept) = (&twins.g, rng.random(), rng.random_range(1..=width));
        let derived = [
            g.add_overflows(a, b, signed),
            g.sub_overflows(a, b, signed),
            g.fits(a, kept, signed),
            g.min(a, b, signed),
            g.max(a, b, signed),
            g.low_bits(a, kept),
            g.count_ones(a),
            g.count_zeros(a, true),
        ];
        let simulation = twins.simulate(&mut rng);
        for sample in 0..SAMPLES {
            let number = |bits: Bits, width| if signed { bits.signed(width) } else { bits.unsigned().into() };
            let fits = |value: BigInt, width| number(Bits::wrapping(width, value.clone()), width) == value;
            let [x, y] = [a, b].map(|term| number(simulation.value(term, sample), width));
            let bits = simulation.value(a, sample).unsigned();
            let expected = [
                (!fits(&x + &y, width)).into(),
                (!fits(&x - &y, width)).into(),
                fits(x.clone(), kept).into(),
                Bits::wrapping(width, x.clone().min(y.clone())),
                Bits::wrapping(width, x.clone().max(y)),
                Bits::wrapping(kept, x),
                Bits::Small(bits.count_ones()),
                Bits::Small(u64::from(width) - bits.bits()),
            ];
            let found = derived.map(|term| simulation.value(term, sample));
            assert_eq!(found, expected, "{} and {}, signed: {signed}, {kept} bits", show(g, a), show(g, b));
        }
    }
}

#[test]
fn float_constructors_keep_every_value_but_a_nans_bits() {
    let mut rng = Pcg64::seed_from_u64(4);
    for _ in 0..12_000 {
        let twins = Twins::of_floats(&mut rng);
        let g = &twins.g;
        let queries = twins.pairs.iter().map(|&(plain, simplified)| {
            let (format, accepted) = (twins.formats[&plain], rng.random_range(0..16));
            let one = g.float(format, 1.0);
            (accepted, g.is_nan(format, simplified), g.float_compare(format, accepted, simplified, one))
        });
        let queries: Vec<_> = queries.collect();
        let simulation = twins.simulate(&mut rng);
        for (&(plain, simplified), &(accepted, is_nan, passes)) in twins.pairs.iter().zip(&queries) {
            let format = twins.formats[&plain];
            for sample in 0..SAMPLES {
                let [ours, theirs] = [plain, simplified].map(|term| format.decode(simulation.column(term)[sample]));
                let relation =
                    [ours == 1.0, ours > 1.0, ours < 1.0, ours.is_nan()].iter().position(|&holds| holds).unwrap();
                let agrees = (ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan())
                    && simulation.holds(is_nan, sample) == ours.is_nan()
                    && simulation.holds(passes, sample) == (accepted >> relation & 1 == 1);
                assert!(agrees, "{} = {ours:e} became {} = {theirs:e}", show(g, plain), show(g, simplified));
            }
        }
    }
}

#[test]
fn joining_selections_that_share_arms_does_not_walk_every_path() {
    let g = Graph::new();
    let whole = g.variable(16);
    let (mut halves, mut joined) = ([g.extract(whole, 8, 8), g.extract(whole, 0, 8)], whole);
    // 2^64 paths.
    for _ in 0..64 {
        let ([outer, left, right], [a, b]) =
            ([1; 3].map(|width| g.variable(width)), [16; 2].map(|width| g.variable(width)));
        let diamond = |old, a, b| g.ite(outer, g.ite(left, a, old), g.ite(right, b, old));
        halves =
            [(halves[0], 8), (halves[1], 0)].map(|(old, low)| diamond(old, g.extract(a, low, 8), g.extract(b, low, 8)));
        joined = diamond(joined, a, b);
    }
    assert_eq!(g.concat(halves[0], halves[1]), joined);
}
