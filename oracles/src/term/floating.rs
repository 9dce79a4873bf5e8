//! Constructors for float operations.
//!
//! They say nothing of which NaN results: a NaN stands for any NaN until [`Graph::replace_nan`] fixes its bits. Signs
//! stay outside products, quotients and conversions, so that moving a negation leaves the costly node shared.

use super::float::{Format, Rounding};
use super::{FALSE, Graph, Op, TRUE, Term};

impl Graph {
    pub fn clear_sign(&self, a: Term) -> Term {
        let node = self.node(a);
        match node.op {
            Op::ClearSign | Op::FlipSign => self.clear_sign(node.operands[0]),
            _ => self.fold_or_intern(Op::ClearSign, node.width, &[a]),
        }
    }

    pub fn flip_sign(&self, a: Term, flip: Term) -> Term {
        match self.matching(a, Op::FlipSign) {
            _ if flip == FALSE => a,
            Some([inner, flipped, _]) => self.flip_sign(inner, self.xor(flipped, flip)),
            None if let Some([whole, ..]) = self.matching(a, Op::ClearSign)
                && self.is_const(self.xor(flip, self.sign(whole))) =>
            {
                self.flip_sign(whole, self.xor(flip, self.sign(whole)))
            }
            None => self.fold_or_intern(Op::FlipSign, self.width(a), &[a, flip]),
        }
    }

    pub fn fneg(&self, a: Term) -> Term {
        self.flip_sign(a, TRUE)
    }

    pub fn with_sign(&self, a: Term, sign: Term) -> Term {
        self.flip_sign(self.clear_sign(a), sign)
    }

    pub fn replace_nan(&self, format: Format, a: Term, nan: Term) -> Term {
        match self.small(a) {
            Some(bits) if !format.is_nan(bits) => a,
            _ => self.fold_or_intern(Op::ReplaceNan(format), format.width(), &[a, nan]),
        }
    }

    /// A term that equals `a` except in the bits of a NaN, and that depends on no choice of those bits.
    pub fn numeric(&self, format: Format, a: Term) -> Term {
        if !self.has_variable(a) {
            return a;
        } else if let Some(&known) = self.tables.borrow().numeric.get(&(a, format)) {
            return known;
        }
        let node = self.node(a);
        let [first, second, third] = node.operands;
        let numeric = match node.op {
            Op::ReplaceNan(own) if own == format => first,
            Op::Ite => self.ite(first, self.numeric(format, second), self.numeric(format, third)),
            Op::ClearSign => self.clear_sign(self.numeric(format, first)),
            Op::FlipSign => self.flip_sign(self.numeric(format, first), second),
            _ => a,
        };
        self.tables.borrow_mut().numeric.insert((a, format), numeric);
        numeric
    }

    fn magnitude(&self, format: Format, a: Term) -> Term {
        self.clear_sign(self.numeric(format, a))
    }

    /// The sign of `a`, where it is no NaN.
    pub fn numeric_sign(&self, format: Format, a: Term) -> Term {
        self.sign(self.numeric(format, a))
    }

    pub fn float(&self, format: Format, value: f64) -> Term {
        self.int(format.width(), format.encode(value))
    }

    pub fn is_nan(&self, format: Format, a: Term) -> Term {
        let magnitude = self.magnitude(format, a);
        let inner = self.node(self.matching(magnitude, Op::ClearSign).map_or(magnitude, |[inner, ..]| inner));
        match inner.op {
            Op::Convert { from, to } if to == format => self.is_nan(from, inner.operands[0]),
            Op::FromUnsigned(own) if own == format => FALSE,
            _ => self.not(self.below(magnitude, format.infinity() + 1)),
        }
    }

    pub fn is_infinite(&self, format: Format, a: Term) -> Term {
        self.equals(self.magnitude(format, a), format.infinity())
    }

    pub fn is_float_zero(&self, format: Format, a: Term) -> Term {
        self.is_zero(self.magnitude(format, a))
    }

    pub fn is_subnormal(&self, format: Format, a: Term) -> Term {
        self.and_not(self.below(self.magnitude(format, a), format.smallest_normal()), self.is_float_zero(format, a))
    }

    /// Whether `a` comes before `b`, with -0 before +0. Neither may be a NaN.
    pub fn float_precedes(&self, format: Format, a: Term, b: Term) -> Term {
        let (a_sign, b_sign) = (self.numeric_sign(format, a), self.numeric_sign(format, b));
        let (a, b) = (self.magnitude(format, a), self.magnitude(format, b));
        self.ite(a_sign, self.or(self.not(b_sign), self.ult(b, a)), self.and_not(self.ult(a, b), b_sign))
    }

    /// Bits 0 to 3 of `accepted` say whether equal, greater, less and unordered operands pass.
    pub fn float_compare(&self, format: Format, accepted: u8, a: Term, b: Term) -> Term {
        let (a, b) = (self.numeric(format, a), self.numeric(format, b));
        if accepted & 8 != 0 {
            return self.not(self.float_compare(format, !accepted & 7, a, b));
        }
        let both_zero = self.and(self.is_float_zero(format, a), self.is_float_zero(format, b));
        let equal = || self.or(self.eq(a, b), both_zero);
        let less = |a, b| self.and_not(self.float_precedes(format, a, b), both_zero);
        let ordered = match accepted {
            0 => FALSE,
            1 => equal(),
            2 => less(b, a),
            3 => self.not(less(a, b)),
            4 => less(a, b),
            5 => self.not(less(b, a)),
            6 => self.not(equal()),
            _ => TRUE,
        };
        self.and_not(ordered, self.or(self.is_nan(format, a), self.is_nan(format, b)))
    }

    pub fn fadd(&self, format: Format, a: Term, b: Term) -> Term {
        let (a, b) = self.commute(self.numeric(format, a), self.numeric(format, b));
        if self.small(b) == Some(format.sign_bit()) {
            return a;
        }
        self.fold_or_intern(Op::FAdd(format), format.width(), &[a, b])
    }

    pub fn fmul(&self, format: Format, a: Term, b: Term) -> Term {
        let (x, y) = self.commute(self.magnitude(format, a), self.magnitude(format, b));
        let product = match y {
            _ if y == self.float(format, 1.0) => x,
            _ => self.fold_or_intern(Op::FMul(format), format.width(), &[x, y]),
        };
        self.with_sign(product, self.xor(self.numeric_sign(format, a), self.numeric_sign(format, b)))
    }

    pub fn fdiv(&self, format: Format, a: Term, b: Term) -> Term {
        // Dividing by a power of two is multiplying by its inverse, where the format has that.
        if let Some(bits) = self.small(b).filter(|bits| bits & (format.smallest_normal() - 1) == 0) {
            let inverse = 1.0 / format.decode(bits);
            if inverse.is_normal() && format.decode(format.encode(inverse)) == inverse {
                return self.fmul(format, a, self.float(format, inverse));
            }
        }
        let operands = [self.magnitude(format, a), self.magnitude(format, b)];
        let quotient = self.fold_or_intern(Op::FDiv(format), format.width(), &operands);
        self.with_sign(quotient, self.xor(self.numeric_sign(format, a), self.numeric_sign(format, b)))
    }

    pub fn frem(&self, format: Format, a: Term, b: Term) -> Term {
        let operands = [self.magnitude(format, a), self.magnitude(format, b)];
        self.with_sign(self.fold_or_intern(Op::FRem(format), format.width(), &operands), self.numeric_sign(format, a))
    }

    pub fn fma(&self, format: Format, a: Term, b: Term, c: Term) -> Term {
        let (x, y) = self.commute(self.magnitude(format, a), self.magnitude(format, b));
        let x = self.flip_sign(x, self.xor(self.numeric_sign(format, a), self.numeric_sign(format, b)));
        if y == self.float(format, 1.0) {
            return self.fadd(format, x, c);
        }
        self.fold_or_intern(Op::Fma(format), format.width(), &[x, y, self.numeric(format, c)])
    }

    pub fn sqrt(&self, format: Format, a: Term) -> Term {
        self.fold_or_intern(Op::Sqrt(format), format.width(), &[self.numeric(format, a)])
    }

    pub fn round(&self, format: Format, rounding: Rounding, a: Term) -> Term {
        self.fold_or_intern(Op::Round(format, rounding), format.width(), &[self.numeric(format, a)])
    }

    pub fn convert(&self, from: Format, to: Format, a: Term) -> Term {
        if from == to {
            return a;
        }
        let magnitude = self.magnitude(from, a);
        let converted = self.convert_in_one_step(from, to, magnitude);
        let converted =
            converted.unwrap_or_else(|| self.fold_or_intern(Op::Convert { from, to }, to.width(), &[magnitude]));
        self.with_sign(converted, self.numeric_sign(from, a))
    }

    /// The conversion of a magnitude without its detour through `wide`, where that provably rounds the same.
    fn convert_in_one_step(&self, wide: Format, to: Format, magnitude: Term) -> Option<Term> {
        let [inner, ..] = self.matching(magnitude, Op::ClearSign)?;
        let node = self.node(inner);
        if let Op::Convert { from, to: own } = node.op {
            return (own == wide && wide.holds(from)).then(|| self.convert(from, to, node.operands[0]));
        }
        // Figueroa's bound makes the double rounding harmless. A sum is exact among subnormals; the other results must
        // stay clear of them in the wide format.
        let precise = wide.fraction_bits() + 1 >= 2 * (to.fraction_bits() + 1) + 2 && wide.holds(to);
        let spacious = wide.exponent_bits() >= to.exponent_bits() + 3;
        let narrow = |index: usize| self.narrowed(wide, to, node.operands[index]);
        match node.op {
            Op::FAdd(own) if own == wide && precise => Some(self.fadd(to, narrow(0)?, narrow(1)?)),
            Op::FMul(own) if own == wide && precise && spacious => Some(self.fmul(to, narrow(0)?, narrow(1)?)),
            Op::FDiv(own) if own == wide && precise && spacious => Some(self.fdiv(to, narrow(0)?, narrow(1)?)),
            Op::FRem(own) if own == wide && precise => Some(self.frem(to, narrow(0)?, narrow(1)?)),
            Op::Sqrt(own) if own == wide && precise => Some(self.sqrt(to, narrow(0)?)),
            _ => None,
        }
    }

    /// The value in `narrow` that `a` is the exact extension of.
    fn narrowed(&self, wide: Format, narrow: Format, a: Term) -> Option<Term> {
        let node = self.node(a);
        let [first, second, _] = node.operands;
        match node.op {
            Op::Const(bits) => {
                let value = wide.decode(bits);
                (narrow.decode(narrow.encode(value)) == value).then(|| self.float(narrow, value))
            }
            Op::FlipSign => Some(self.flip_sign(self.narrowed(wide, narrow, first)?, second)),
            Op::ClearSign => Some(self.clear_sign(self.narrowed(wide, narrow, first)?)),
            Op::Convert { from, to } if from == narrow && to == wide => Some(first),
            _ => None,
        }
    }

    pub fn float_from_int(&self, format: Format, a: Term, signed: bool) -> Term {
        let unsigned = |a: Term| {
            let unpadded = self.matching(a, Op::Concat).filter(|&[high, ..]| self.small(high) == Some(0));
            self.fold_or_intern(Op::FromUnsigned(format), format.width(), &[unpadded.map_or(a, |[_, low, _]| low)])
        };
        if !signed {
            return self.clear_sign(unsigned(a));
        }
        let a = self.matching(a, Op::SignExtend).map_or(a, |[inner, ..]| inner);
        self.with_sign(unsigned(self.abs(a)), self.sign(a))
    }

    /// `a` rounded toward zero, and whether that fits in the integer type.
    pub fn float_to_int(&self, format: Format, a: Term, width: u32, signed: bool) -> (Term, Term) {
        let (sign, magnitude) = (self.numeric_sign(format, a), self.magnitude(format, a));
        let fraction_bits = format.fraction_bits();
        let working = width.max(format.width());
        let exponent = self.resize(self.extract(magnitude, fraction_bits, format.exponent_bits()), working);
        let significand = self.resize(self.concat(TRUE, self.extract(magnitude, 0, fraction_bits)), working);
        let unit = self.int(working, format.bias() as u64 + u64::from(fraction_bits));
        let whole = self.ite(
            self.ult(exponent, unit),
            self.shift(Op::LShr, significand, self.sub(unit, exponent)),
            self.shift(Op::Shl, significand, self.sub(exponent, unit)),
        );
        let whole = self.resize(whole, width);
        let below_power = |power: u32| self.ult(magnitude, self.float(format, 2f64.powi(power as i32)));
        if signed {
            let is_minimum = self.all([sign, below_power(width), self.eq(whole, self.sign_mask(width))]);
            (self.ite(sign, self.neg(whole), whole), self.or(below_power(width - 1), is_minimum))
        } else {
            (whole, self.ite(sign, below_power(0), below_power(width)))
        }
    }
}
