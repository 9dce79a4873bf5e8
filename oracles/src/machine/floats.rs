//! Float instructions: denormal modes, fast-math flags and the bits of NaNs, around the exact arithmetic of the graph.

use super::choices::Topic;
use super::value::any_poison;
use super::{Kind, Lowered, Machine, Scalar, Value};
use crate::Side;
use crate::scene::FAST_MATH_ATTRIBUTES;
use crate::term::float::{Format, Rounding};
use crate::term::{FALSE, Part, Source, Symbol, TRUE, Term};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, Flags, FloatPredicate, Inst, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// From this version on, `minnum` and `maxnum` order the zeros and may give a NaN for a signalling operand.
const STRICT_MINNUM_SINCE: u32 = 21;

/// The flags that let a compiler compute something else.
const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::AFN);

#[derive(Default)]
pub(super) struct FloatState {
    /// The factors of the products that may be contracted, by the magnitude that a sum sees.
    products: FxHashMap<Term, SmallVec<[Term; 2], 1>>,
    /// The magnitudes of other results, which may have folded to the same term.
    plain_results: FxHashSet<Term>,
}

/// When a denormal becomes zero, and when that zero is positive whatever the sign.
#[derive(Clone, Copy)]
struct Flush {
    happens: Term,
    drops_sign: Term,
}

type Terms = SmallVec<Term, 3>;

impl Machine<'_, '_> {
    pub(super) fn format(&self, ty: &Type) -> Lowered<Format> {
        ty.float_kind().and_then(Format::of).map_or_else(|| self.unsupported(format!("arithmetic on {ty}")), Ok)
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, flags: Flags, format: Format, x: Scalar, y: Scalar) -> Scalar {
        let g = self.g;
        let mut factors = None;
        let result = self.math(flags, format, format, &[x, y], |machine, v| match op {
            BinaryOp::FAdd => {
                // Back ends fuse a doubling as they do a product.
                if v[0] == v[1] && machine.is_replay() {
                    factors.get_or_insert([v[0], g.float(format, 2.0)]);
                }
                machine.sum(flags, format, v[0], v[1])
            }
            BinaryOp::FSub => machine.sum(flags, format, v[0], g.fneg(v[1])),
            BinaryOp::FMul => {
                factors.get_or_insert([v[0], v[1]]);
                g.fmul(format, v[0], v[1])
            }
            BinaryOp::FDiv => g.fdiv(format, v[0], machine.loosen_zero(flags, format, v[1])),
            _ => g.frem(format, v[0], v[1]),
        });
        if matches!(op, BinaryOp::FAdd | BinaryOp::FMul | BinaryOp::FDiv) {
            self.note_result(format, result, factors.filter(|_| flags.contains(Flags::CONTRACT)));
        }
        result
    }

    /// Records whether a sum may be fused with this result, which it may if that has `factors`.
    fn note_result(&mut self, format: Format, result: Scalar, factors: Option<[Term; 2]>) {
        if factors.is_none() && (self.is_replay() || self.side == Side::Target) {
            return;
        }
        let magnitude = self.g.clear_sign(self.g.numeric(format, self.flushed_input(format, result.bits)));
        if let Some(factors) = factors {
            let known = self.floats.products.entry(magnitude).or_default();
            known.extend((!known.contains(&factors)).then_some(factors));
        } else {
            self.floats.plain_results.insert(magnitude);
        }
    }

    /// A sum, which under `contract` may be fused with a product that it adds.
    fn sum(&mut self, flags: Flags, format: Format, a: Term, b: Term) -> Term {
        let g = self.g;
        let mut sum = g.fadd(format, a, b);
        // A replay's target never fuses: equal constants could pass for products there.
        if !flags.contains(Flags::CONTRACT) || self.is_replay() && self.side == Side::Target {
            return sum;
        }
        let (a, b) = (g.numeric(format, a), g.numeric(format, b));
        for (product, addend) in [(a.min(b), a.max(b)), (a.max(b), a.min(b))] {
            let magnitude = g.clear_sign(product);
            // Equal products are one term, so a proof cannot tell which of them the source adds.
            let is_ambiguous = self.side == Side::Source && self.floats.plain_results.contains(&magnitude);
            let may_fuse = self.is_replay() || !(g.is_const(product) || is_ambiguous);
            for [x, y] in self.floats.products.get(&magnitude).filter(|_| may_fuse).cloned().unwrap_or_default() {
                let fused = g.fma(format, g.with_sign(x, g.sign(product)), g.clear_sign(y), addend);
                sum = g.ite(self.choose(Topic::Fusion, &[fused], 1), fused, sum);
            }
        }
        sum
    }

    pub(super) fn convert_float(&mut self, flags: Flags, from: Format, to: Format, x: Scalar) -> Scalar {
        let result = self.math(flags, from, to, &[x], |machine, v| machine.g.convert(from, to, v[0]));
        if to.width() < from.width() {
            self.note_result(to, result, None);
        }
        result
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        format: Format,
        x: Scalar,
        y: Scalar,
    ) -> Scalar {
        let [a, b] = [x, y].map(|scalar| self.flushed_input(format, scalar.bits));
        Scalar::new(self.g.float_compare(format, predicate as u8, a, b), self.input_poison(flags, format, &[x, y]))
    }

    /// `fneg`, `fabs` and `copysign`, which touch nothing but the sign.
    pub(super) fn sign_operation(
        &mut self,
        flags: Flags,
        format: Format,
        x: &[Scalar],
        apply: impl Fn(&[Term]) -> Term,
    ) -> Scalar {
        let mut bits: Terms = x.iter().map(|scalar| scalar.bits).collect();
        let first_loose = usize::from(!self.loosens_operands_only());
        bits[first_loose..].iter_mut().for_each(|operand| *operand = self.loosen_zero(flags, format, *operand));
        let result =
            if self.loosens_operands_only() { apply(&bits) } else { self.loosen_zero(flags, format, apply(&bits)) };
        Scalar::new(result, self.input_poison(flags, format, x))
    }

    /// What the flags of a `select`, `phi` or call do to its result.
    pub(super) fn apply_fast_math(&mut self, flags: Flags, ty: &Type, mut value: Value) -> Lowered<Value> {
        if flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            for (scalar, kind) in value.iter_mut().zip(self.kinds(ty)?) {
                let Kind::Float(format) = kind else { return self.unsupported(format!("fast-math flags on {ty}")) };
                *scalar = self.sign_operation(flags, format, &[*scalar], |bits| bits[0]);
            }
        }
        Ok(value)
    }

    /// One lane of an element-wise float intrinsic whose operands are all of `format`.
    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        format: Format,
        x: &[Scalar],
    ) -> Option<Scalar> {
        use Intrinsic::*;
        let g = self.g;
        let mut rounded = |rounding| self.math(flags, format, format, x, |_, v| g.round(format, rounding, v[0]));
        Some(match intrinsic {
            Floor => rounded(Rounding::Down),
            Ceil => rounded(Rounding::Up),
            Trunc => rounded(Rounding::TowardZero),
            Round => rounded(Rounding::NearestAway),
            Rint | NearbyInt | RoundEven => rounded(Rounding::NearestEven),
            FAbs => self.sign_operation(flags, format, x, |v| g.clear_sign(v[0])),
            CopySign => self.sign_operation(flags, format, x, |v| g.with_sign(v[0], g.sign(v[1]))),
            ArithmeticFence => self.sign_operation(flags, format, x, |v| v[0]),
            Sqrt => self.math(flags, format, format, x, |_, v| g.sqrt(format, v[0])),
            Fma => self.math(flags, format, format, x, |_, v| g.fma(format, v[0], v[1], v[2])),
            FMulAdd => self.math(flags, format, format, x, |machine, v| {
                let fused = g.fma(format, v[0], v[1], v[2]);
                let product = machine.flushed_output(format, g.fmul(format, v[0], v[1]));
                g.ite(machine.choose(Topic::Fusion, &[fused], 1), g.fadd(format, product, v[2]), fused)
            }),
            Canonicalize => {
                let result = self.math(flags, format, format, x, |machine, v| {
                    let mode = machine.denormal_mode(format, false);
                    machine.flushed(format, mode, v[0])
                });
                let quieted = g.or(result.bits, g.int(format.width(), format.quiet_bit()));
                result.with_bits(g.replace_nan(format, g.numeric(format, result.bits), quieted))
            }
            MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => {
                self.math(flags, format, format, x, |machine, v| machine.extremum(intrinsic, format, v[0], v[1]))
            }
            Sin | Cos | Tan | ASin | ACos | ATan | ATan2 | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2
            | Log10 | Pow => self.math(flags, format, format, x, |machine, v| {
                let operands: Terms = v.iter().map(|&operand| g.numeric(format, operand)).collect();
                machine.approximation(intrinsic.name(), format, &operands)
            }),
            _ => return None,
        })
    }

    /// `powi` and `ldexp`, which are left uninterpreted.
    pub(super) fn scaled_float(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        format: Format,
        x: Scalar,
        exponent: Scalar,
    ) -> Scalar {
        let g = self.g;
        let result = self.math(flags, format, format, &[x], |machine, v| {
            machine.approximation(intrinsic.name(), format, &[g.numeric(format, v[0]), exponent.bits])
        });
        result.poisoned_if(g, exponent.poison)
    }

    fn extremum(&mut self, intrinsic: Intrinsic, format: Format, a: Term, b: Term) -> Term {
        use Intrinsic::*;
        let g = self.g;
        let is_signalling = |x: Term| g.and_not(g.is_nan(format, x), g.bit(x, format.fraction_bits() - 1));
        let signals = g.or(is_signalling(a), is_signalling(b));
        let (a, b) = (g.numeric(format, a), g.numeric(format, b));
        let (a, b) = (a.min(b), a.max(b));
        let is_minimum = matches!(intrinsic, MinNum | Minimum | MinimumNum);
        let mut takes_a = g.xor(g.float_precedes(format, a, b), g.bool(!is_minimum));
        let (a_is_nan, b_is_nan) = (g.is_nan(format, a), g.is_nan(format, b));
        let is_strict = self.scene.version() >= STRICT_MINNUM_SINCE;
        let both_zero = g.and(g.is_float_zero(format, a), g.is_float_zero(format, b));
        if matches!(intrinsic, MinNum | MaxNum) && !is_strict && both_zero != FALSE {
            takes_a = g.xor(takes_a, g.and(both_zero, self.choose(Topic::ZeroSign, &[a, b], 1)));
        }
        let gives_nan = match intrinsic {
            Minimum | Maximum => g.or(a_is_nan, b_is_nan),
            MinNum | MaxNum if is_strict && signals != FALSE => {
                g.and(signals, self.choose(Topic::SignallingNan, &[a, b], 1))
            }
            _ => FALSE,
        };
        let number = g.ite(g.or(b_is_nan, g.and_not(takes_a, a_is_nan)), a, b);
        g.ite(gives_nan, g.int(format.width(), format.nan()), number)
    }

    /// Whether the value is in one of the classes of an `llvm.is.fpclass` mask.
    pub(super) fn is_in_class(&self, format: Format, a: Term, classes: u64) -> Term {
        let g = self.g;
        let (is_nan, is_infinite) = (g.is_nan(format, a), g.is_infinite(format, a));
        let (is_zero, is_subnormal) = (g.is_float_zero(format, a), g.is_subnormal(format, a));
        let is_normal = g.not(g.any([is_nan, is_infinite, is_zero, is_subnormal]));
        let wanted = |bit: usize| g.bool(classes >> bit & 1 != 0);
        let nans = g.and(is_nan, g.ite(g.bit(a, format.fraction_bits() - 1), wanted(1), wanted(0)));
        let numbers = [is_infinite, is_normal, is_subnormal, is_zero].into_iter().enumerate();
        let sign = g.numeric_sign(format, a);
        g.or(
            nans,
            g.any(numbers.map(|(rank, is_class)| g.and(is_class, g.ite(sign, wanted(2 + rank), wanted(9 - rank))))),
        )
    }

    /// A result that LLVM does not define exactly. A proof may rely only on equal operands giving equal results, and a
    /// witness must hold whatever it is.
    pub(super) fn approximation(&mut self, name: &str, format: Format, operands: &[Term]) -> Term {
        if self.is_replay() {
            return self.unknown(format.width());
        }
        let digest = self.digest(self.g.int(64, self.scene.number_of(name) as u64), operands.iter().copied());
        self.g.input(Symbol::int(Source::Approximation).part(Part::Float(format)), format.width(), &[digest])
    }

    /// An instruction's flags, with those that `!fpmath` implies. A witness must also allow for its function's attributes.
    pub(super) fn flags_of(&self, inst: &Inst) -> Flags {
        let own = if inst.attachment("fpmath").is_some() { inst.flags | Flags::AFN } else { inst.flags };
        let Some(promises) = self.frames.last().filter(|_| self.is_replay() && self.side == Side::Source) else {
            return own;
        };
        let is_float = matches!(inst.op, Op::FCmp(_)) || self.format(inst.ty.scalar()).is_ok();
        let stated = FAST_MATH_ATTRIBUTES
            .iter()
            .filter(|(name, _)| is_float && promises.function.attrs.string(name) == Some("true"));
        // A hint to vectorize a loop lets LLVM reorder its float reductions.
        let own = if is_float && promises.asks_for_vectors { own | Flags::REASSOC } else { own };
        stated.fold(own, |flags, &(_, implied)| flags | implied)
    }

    /// What the LangRef calls a floating-point math operation.
    fn math(
        &mut self,
        flags: Flags,
        from: Format,
        to: Format,
        x: &[Scalar],
        mut compute: impl FnMut(&mut Self, &[Term]) -> Term,
    ) -> Scalar {
        let g = self.g;
        let given: Terms = x.iter().map(|scalar| scalar.bits).collect();
        let mut operands: Terms = given.iter().map(|&bits| self.flushed_input(from, bits)).collect();
        if self.loosens_operands_only() {
            operands.iter_mut().for_each(|operand| *operand = self.loosen_zero(flags, from, *operand));
        }
        let mut result = compute(self, &operands);
        if operands != given && self.is_replay() && self.side == Side::Source {
            // LLVM drops operations that would only flush, such as a product with 1.0.
            let unflushed = compute(self, &given);
            let only_flushes = g.any(
                given.iter().map(|&operand| g.eq(g.clear_sign(g.convert(from, to, operand)), g.clear_sign(unflushed))),
            );
            result = g.ite(g.and(only_flushes, self.unknown(1)), unflushed, result);
        }
        if flags.intersects(REWRITES) {
            result = self.deviate(flags, from, to, result, &operands);
        }
        let result = self.flushed_output(to, result);
        let result = if self.loosens_operands_only() { result } else { self.loosen_zero(flags, to, result) };
        let poison = g.or(self.input_poison(flags, from, x), self.is_excluded(flags, to, result));
        Scalar::new(
            if flags.contains(Flags::NNAN) { result } else { self.with_nan_bits(from, to, result, &given) },
            poison,
        )
    }

    fn deviate(&mut self, flags: Flags, from: Format, to: Format, exact: Term, operands: &[Term]) -> Term {
        let g = self.g;
        if self.is_replay() {
            return if self.side == Side::Source { g.xor(exact, self.unknown(to.width())) } else { exact };
        }
        let mut about: SmallVec<Term, 4> = operands.iter().map(|&operand| g.numeric(from, operand)).collect();
        about.sort_unstable();
        about.extend([exact, g.int(32, (flags & REWRITES).bits().into())]);
        let rewritten = self.approximation("rewrite", to, &about);
        g.ite(self.choose(Topic::Deviation, &[exact], 1), rewritten, exact)
    }

    /// A NaN has any sign, and the preferred payload or an operand's, quieted or not.
    fn with_nan_bits(&mut self, from: Format, to: Format, result: Term, operands: &[Term]) -> Term {
        let g = self.g;
        let result = g.numeric(to, result);
        if g.is_nan(to, result) == FALSE {
            return result;
        }
        let mut donors: Terms = operands
            .iter()
            .copied()
            .filter(|&operand| g.is_nan(from, operand) != FALSE)
            .map(|operand| g.clear_sign(operand))
            .collect();
        donors.sort_unstable();
        donors.dedup();
        let about: SmallVec<Term, 4> = [result].into_iter().chain(donors.iter().copied()).collect();
        let choice = self.choose(Topic::NanBits, &about, if donors.is_empty() { 1 } else { 2 + donors.len() as u32 });
        let mut nan = g.int(to.width(), to.nan());
        for (position, &donor) in (2..).zip(&donors) {
            nan = g.ite(g.and(g.bit(choice, position), g.is_nan(from, donor)), self.payload_as(from, to, donor), nan);
        }
        if !donors.is_empty() {
            nan = g.or(nan, g.place(g.not(g.bit(choice, 1)), to.fraction_bits() - 1, to.width()));
        }
        g.replace_nan(to, result, g.flip_sign(nan, g.bit(choice, 0)))
    }

    /// A NaN's payload in another format, which keeps the high bits.
    fn payload_as(&self, from: Format, to: Format, nan: Term) -> Term {
        let g = self.g;
        if from == to {
            return nan;
        }
        let kept = from.fraction_bits().min(to.fraction_bits());
        let fraction =
            g.place(g.extract(nan, from.fraction_bits() - kept, kept), to.fraction_bits() - kept, to.fraction_bits());
        g.resize(g.concat(g.ones(to.exponent_bits()), fraction), to.width())
    }

    fn input_poison(&self, flags: Flags, format: Format, x: &[Scalar]) -> Term {
        self.g
            .or(any_poison(self.g, x), self.g.any(x.iter().map(|scalar| self.is_excluded(flags, format, scalar.bits))))
    }

    fn is_excluded(&self, flags: Flags, format: Format, a: Term) -> Term {
        let nan = if flags.contains(Flags::NNAN) { self.g.is_nan(format, a) } else { FALSE };
        self.g.or(nan, if flags.contains(Flags::NINF) { self.g.is_infinite(format, a) } else { FALSE })
    }

    /// LLVM takes `fabs nsz` and the like to keep their sign, so a witness may not rest on flipping the target's result.
    fn loosens_operands_only(&self) -> bool {
        self.is_replay() && self.side == Side::Target
    }

    /// Under `nsz`, a zero has either sign.
    fn loosen_zero(&mut self, flags: Flags, format: Format, a: Term) -> Term {
        let g = self.g;
        let is_zero = if flags.contains(Flags::NSZ) { g.is_float_zero(format, a) } else { FALSE };
        if is_zero == FALSE {
            a
        } else {
            g.flip_sign(a, g.and(is_zero, self.choose(Topic::ZeroSign, &[g.numeric(format, a)], 1)))
        }
    }

    fn flushed_input(&self, format: Format, a: Term) -> Term {
        self.flushed(format, self.denormal_mode(format, true), a)
    }

    /// Flushing a result is allowed, not required.
    fn flushed_output(&mut self, format: Format, a: Term) -> Term {
        let mode = self.denormal_mode(format, false);
        if mode.happens == FALSE || self.g.is_subnormal(format, a) == FALSE {
            return a;
        }
        let happens = self.g.and(mode.happens, self.choose(Topic::Flush, &[a], 1));
        self.flushed(format, Flush { happens, ..mode }, a)
    }

    fn flushed(&self, format: Format, mode: Flush, a: Term) -> Term {
        let g = self.g;
        if mode.happens == FALSE {
            return a;
        }
        let zero = g.flip_sign(g.zero(format.width()), g.and_not(g.numeric_sign(format, a), mode.drops_sign));
        g.ite(g.and(mode.happens, g.is_subnormal(format, a)), zero, a)
    }

    /// A function whose mode is `dynamic` runs in its caller's.
    fn denormal_mode(&self, format: Format, of_inputs: bool) -> Flush {
        let g = self.g;
        for attrs in self.frames.iter().rev().map(|promises| &promises.function.attrs) {
            let own = attrs.string("denormal-fp-math-f32").filter(|_| format == Format::Single);
            let mut modes = own.or(attrs.string("denormal-fp-math")).unwrap_or_default().split(',');
            match if of_inputs { modes.next_back() } else { modes.next() } {
                Some("preserve-sign") => return Flush { happens: TRUE, drops_sign: FALSE },
                Some("positive-zero") => return Flush { happens: TRUE, drops_sign: TRUE },
                Some("dynamic") => {}
                _ => return Flush { happens: FALSE, drops_sign: FALSE },
            }
        }
        let element = u16::from(of_inputs) + 2 * u16::from(format == Format::Single);
        let mode = g.input(Symbol { element, ..Symbol::int(Source::DenormalMode) }, 2, &[]);
        Flush { happens: g.bit(mode, 0), drops_sign: g.bit(mode, 1) }
    }
}
