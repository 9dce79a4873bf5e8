//! Constructors for integer arithmetic. Sums keep their constant outermost, so that addresses compare cheaply.

use super::{FALSE, Graph, Op, Term, mask};

impl Graph {
    /// `term` as a part that is no constant, if it has one, plus a constant.
    pub fn split_offset(&self, term: Term) -> (Option<Term>, Term) {
        let node = self.node(term);
        match (node.op, node.operands) {
            _ if node.is_const() => (None, term),
            (Op::Add, [base, offset, _]) if self.is_const(offset) => (Some(base), offset),
            _ => (Some(term), self.zero(node.width)),
        }
    }

    fn with_offset(&self, base: Term, offset: Term) -> Term {
        if self.small(offset) == Some(0) {
            base
        } else if self.split_offset(base).0 != Some(base) {
            self.add(base, offset)
        } else {
            self.intern(Op::Add, self.width(base), &[base, offset])
        }
    }

    pub fn add(&self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if let Some(folded) = self.fold(Op::Add, width, &[a, b]) {
            return folded;
        } else if width == 1 {
            return self.xor(a, b);
        }
        let ((a, a_offset), (b, b_offset)) = (self.split_offset(a), self.split_offset(b));
        let offset = self.add(a_offset, b_offset);
        let undoes = |difference, other| self.matching(difference, Op::Sub).filter(|operands| operands[1] == other);
        let base = match (a, b) {
            (Some(a), Some(b)) if a == b => self.shift_by(Op::Shl, a, 1),
            (Some(a), Some(b)) => match undoes(a, b).or_else(|| undoes(b, a)) {
                Some([minuend, ..]) => minuend,
                None => self.intern(Op::Add, width, &[a.min(b), a.max(b)]),
            },
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => return offset,
        };
        self.with_offset(base, offset)
    }

    pub fn add_int(&self, a: Term, value: u64) -> Term {
        if value == 0 { a } else { self.add(a, self.int(self.width(a), value)) }
    }

    pub fn sub(&self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if let Some(folded) = self.fold(Op::Sub, width, &[a, b]) {
            return folded;
        } else if width == 1 {
            return self.xor(a, b);
        }
        let ((a, a_offset), (b, b_offset)) = (self.split_offset(a), self.split_offset(b));
        let offset = self.sub(a_offset, b_offset);
        let zero = self.zero(width);
        let (a, b) = (a.unwrap_or(zero), b.unwrap_or(zero));
        let addends = |sum| self.matching(sum, Op::Add).map_or([(sum, zero); 2], |[x, y, _]| [(x, y), (y, x)]);
        let cancelled = addends(a).into_iter().find_map(|(shared, a_rest)| {
            addends(b).into_iter().find(|&(other, _)| other == shared).map(|(_, b_rest)| (a_rest, b_rest))
        });
        let base = match cancelled {
            _ if a == b => zero,
            _ if b == zero => a,
            Some((a_rest, b_rest)) => self.sub(a_rest, b_rest),
            None => match self.matching(b, Op::Sub) {
                Some([minuend, subtrahend, _]) if minuend == a => subtrahend,
                _ => self.intern(Op::Sub, width, &[a, b]),
            },
        };
        self.with_offset(base, offset)
    }

    pub fn neg(&self, a: Term) -> Term {
        self.sub(self.zero(self.width(a)), a)
    }

    pub fn abs(&self, a: Term) -> Term {
        self.ite(self.sign(a), self.neg(a), a)
    }

    pub fn mul(&self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if let Some(folded) = self.fold(Op::Mul, width, &[a, b]) {
            return folded;
        } else if width == 1 {
            return self.and(a, b);
        }
        let (a, b) = self.commute(a, b);
        match self.small(b) {
            Some(0) => b,
            Some(factor) if factor.is_power_of_two() => self.shift_by(Op::Shl, a, factor.trailing_zeros()),
            Some(_) if b == self.ones(width) => self.neg(a),
            Some(_) if self.matching(a, Op::Mul).is_some_and(|[_, inner, _]| self.is_const(inner)) => {
                let [value, inner, _] = self.node(a).operands;
                self.mul(value, self.mul(inner, b))
            }
            _ => self.intern(Op::Mul, width, &[a, b]),
        }
    }

    /// `op` is one of the four divisions and remainders.
    pub fn divide(&self, op: Op, a: Term, b: Term) -> Term {
        let width = self.width(a);
        match (op, self.small(b)) {
            (Op::UDiv, Some(divisor)) if divisor.is_power_of_two() => {
                self.shift_by(Op::LShr, a, divisor.trailing_zeros())
            }
            (Op::URem, Some(divisor)) if divisor.is_power_of_two() => self.and(a, self.int(width, divisor - 1)),
            _ => self.fold_or_intern(op, width, &[a, b]),
        }
    }

    /// `op` is one of the three shifts.
    pub fn shift(&self, op: Op, a: Term, amount: Term) -> Term {
        let width = self.width(a);
        match self.small(amount) {
            Some(amount) if !self.is_const(a) => self.shift_by(op, a, amount.min(width.into()) as u32),
            _ if self.small(a) == Some(0) => a,
            _ => self.fold_or_intern(op, width, &[a, amount]),
        }
    }

    pub fn shift_by(&self, op: Op, a: Term, amount: u32) -> Term {
        let width = self.width(a);
        match op {
            Op::AShr => {
                let amount = amount.min(width - 1);
                self.resize_signed(self.extract(a, amount, width - amount), width)
            }
            _ if amount >= width => self.zero(width),
            Op::Shl => self.place(self.extract(a, 0, width - amount), amount, width),
            _ => self.resize(self.extract(a, amount, width - amount), width),
        }
    }

    pub fn add_overflows(&self, a: Term, b: Term, signed: bool) -> Term {
        let (a, b) = self.commute(a, b);
        let limit = mask(self.width(a) - u32::from(signed));
        let largest = self.upper_bound(a).zip(self.upper_bound(b)).and_then(|(a, b)| a.checked_add(b));
        if self.small(b) == Some(0) || largest.is_some_and(|sum| sum <= limit) {
            FALSE
        } else if signed {
            self.and_not(self.xor(self.sign(self.add(a, b)), self.sign(a)), self.xor(self.sign(a), self.sign(b)))
        } else {
            self.ult(self.not(b), a)
        }
    }

    pub fn sub_overflows(&self, a: Term, b: Term, signed: bool) -> Term {
        if signed {
            self.and(self.xor(self.sign(self.sub(a, b)), self.sign(a)), self.xor(self.sign(a), self.sign(b)))
        } else {
            self.ult(a, b)
        }
    }

    pub fn mul_overflows(&self, a: Term, b: Term, signed: bool) -> Term {
        let op = if signed { Op::SMulOverflows } else { Op::UMulOverflows };
        let (a, b) = self.commute(a, b);
        let width = self.width(a);
        let largest = self.upper_bound(a).zip(self.upper_bound(b)).and_then(|(a, b)| a.checked_mul(b));
        match self.small(b) {
            Some(0) => FALSE,
            _ if largest.is_some_and(|product| product <= mask(width - u32::from(signed))) => FALSE,
            _ if signed && self.sign(a) == FALSE && self.sign(b) == FALSE => {
                self.or(self.mul_overflows(a, b, false), self.sign(self.mul(a, b)))
            }
            Some(factor) if factor.is_power_of_two() && (!signed || factor.trailing_zeros() < width - 1) => {
                self.not(self.fits(a, width - factor.trailing_zeros(), signed))
            }
            _ => self.fold_or_intern(op, 1, &[a, b]),
        }
    }

    /// Whether truncating `a` to `width` bits keeps its value.
    pub fn fits(&self, a: Term, width: u32, signed: bool) -> Term {
        let whole = self.width(a);
        if width >= whole || self.is_clear_from(a, width - u32::from(signed)) {
            self.bool(true)
        } else if signed {
            self.eq(a, self.resize_signed(self.resize(a, width), whole))
        } else {
            self.is_zero(self.extract(a, width, whole - width))
        }
    }

    pub fn count_ones(&self, a: Term) -> Term {
        let width = self.width(a);
        self.resize(self.narrow_count(a), width)
    }

    /// The number of ones, no wider than it needs to be.
    fn narrow_count(&self, a: Term) -> Term {
        let width = self.width(a);
        if width == 1 {
            return a;
        }
        let halves = [self.extract(a, 0, width / 2), self.extract(a, width / 2, width - width / 2)];
        let [low, high] = halves.map(|half| self.resize(self.narrow_count(half), width.ilog2() + 1));
        self.add(low, high)
    }

    /// The number of zeros at the high end, or at the low end.
    pub fn count_zeros(&self, a: Term, leading: bool) -> Term {
        let width = self.width(a);
        (0..width).rev().fold(self.int(width, width.into()), |farther, distance| {
            let position = if leading { width - 1 - distance } else { distance };
            self.ite(self.bit(a, position), self.int(width, distance.into()), farther)
        })
    }
}
