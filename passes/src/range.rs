//! Ranges of scalar integers of up to 64 bits. A value lies in its range unless it is poison.

use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, Inst, IntPredicate, Op, Type, Value};

/// The numbers from `start` to `start + span`, wrapping at the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: u32,
    start: u64,
    span: u64,
}

impl Range {
    /// Every value of a type; none if it is no scalar integer or too wide.
    pub fn full(ty: &Type) -> Option<Self> {
        match *ty {
            Type::Int(width @ ..=64) => Some(Self { width, start: 0, span: u64::MAX >> (64 - width) }),
            _ => None,
        }
    }

    pub fn of_literal(value: &Value) -> Option<Self> {
        let constant = value.as_const()?;
        Some(Self::full(constant.ty())?.exactly(constant.as_u64()?))
    }

    /// The range of an instruction's result, given those of its operands or arguments; none if nothing is known.
    pub fn of_result(inst: &Inst, operands: &[Self]) -> Option<Self> {
        let any = Self::full(&inst.ty)?;
        match (&inst.op, operands) {
            (Op::Binary(op), &[left, right]) => left.binary(*op, right),
            (Op::ICmp(predicate), &[left, right]) => Some(any.exactly(left.compare(*predicate, right)?.into())),
            (Op::Cast(CastOp::ZExt), &[from]) => Some(any.between(from.min(), from.max())),
            (Op::Cast(CastOp::SExt), &[from]) => {
                let (biased, bias) = (from.biased(), from.sign_bit());
                Some(any.between(biased.min().wrapping_sub(bias), biased.max().wrapping_sub(bias)))
            }
            (Op::Cast(CastOp::Trunc), &[from]) => any.starting(from.start, from.span),
            (Op::Select, &[condition, if_true, if_false]) => Some(match condition.only() {
                Some(chosen) => [if_false, if_true][chosen as usize],
                None => if_true.hull(if_false),
            }),
            (Op::Call(_), &[left, right]) => match inst.intrinsic()? {
                Intrinsic::UMin => Some(left.pick(right, u64::min)),
                Intrinsic::UMax => Some(left.pick(right, u64::max)),
                Intrinsic::SMin => Some(left.biased().pick(right.biased(), u64::min).biased()),
                Intrinsic::SMax => Some(left.biased().pick(right.biased(), u64::max).biased()),
                _ => None,
            },
            _ => None,
        }
    }

    /// A range of this width from `low` up to `high` inclusive, wrapping if need be.
    pub fn between(self, low: u64, high: u64) -> Self {
        Self { start: low & self.mask(), span: high.wrapping_sub(low) & self.mask(), ..self }
    }

    /// The one number in the range.
    pub fn only(self) -> Option<u64> {
        (self.span == 0).then_some(self.start)
    }

    /// A range that covers both.
    pub fn hull(self, other: Self) -> Self {
        let unsigned = |left: Self, right: Self| left.between(left.min().min(right.min()), left.max().max(right.max()));
        let (plain, signed) = (unsigned(self, other), unsigned(self.biased(), other.biased()).biased());
        if plain.span <= signed.span { plain } else { signed }
    }

    /// The outcome of a comparison, if it is the same for all numbers in the ranges.
    pub fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        match (self.given(predicate, other), self.given(negated(predicate), other)) {
            (None, _) => Some(false),
            (_, None) => Some(true),
            _ => None,
        }
    }

    /// The part of the range for which the comparison can hold, or more; none only if there is no such part.
    pub fn given(self, predicate: IntPredicate, other: Self) -> Option<Self> {
        use IntPredicate::*;
        match predicate {
            Eq => (self.contains(other.start) || other.contains(self.start)).then_some(if self.span <= other.span {
                self
            } else {
                other
            }),
            Ne => match other.only() {
                Some(excluded) if excluded == self.start => {
                    self.starting(excluded.wrapping_add(1), self.span.checked_sub(1)?)
                }
                Some(excluded) if excluded == self.end() => self.starting(self.start, self.span - 1),
                _ => Some(self),
            },
            Ult => self.clamped(0, other.max().checked_sub(1)?),
            Ule => self.clamped(0, other.max()),
            Ugt => self.clamped(other.min().checked_add(1)?, self.mask()),
            Uge => self.clamped(other.min(), self.mask()),
            Slt => self.biased().given(Ult, other.biased()).map(Self::biased),
            Sle => self.biased().given(Ule, other.biased()).map(Self::biased),
            Sgt => self.biased().given(Ugt, other.biased()).map(Self::biased),
            Sge => self.biased().given(Uge, other.biased()).map(Self::biased),
        }
    }

    fn binary(self, op: BinaryOp, other: Self) -> Option<Self> {
        use BinaryOp::*;
        let shift = || other.only().filter(|&amount| amount < self.width.into());
        let scaled = |factor: u64| self.starting(self.start.wrapping_mul(factor), self.span.checked_mul(factor)?);
        match (op, self.only().zip(other.only())) {
            (Add, _) => self.starting(self.start.wrapping_add(other.start), self.span.checked_add(other.span)?),
            (Sub, _) => self.starting(self.start.wrapping_sub(other.end()), self.span.checked_add(other.span)?),
            (Mul, _) => scaled(other.only()?),
            (Shl, _) => scaled(1 << shift()?),
            (LShr, _) => Some(self.between(self.min() >> shift()?, self.max() >> shift()?)),
            (AShr, _) => {
                let (biased, amount) = (self.biased(), shift()?);
                let shifted = |bound: u64| (bound >> amount).wrapping_sub(self.sign_bit() >> amount);
                Some(self.between(shifted(biased.min()), shifted(biased.max())))
            }
            (UDiv, _) => Some(self.between(self.min().checked_div(other.max())?, self.max() / other.min().max(1))),
            (URem, Some((left, right))) => Some(self.exactly(left.checked_rem(right)?)),
            (URem, _) => Some(self.between(0, self.max().min(other.max().checked_sub(1)?))),
            (And, Some((left, right))) => Some(self.exactly(left & right)),
            (And, _) => Some(self.between(0, self.max().min(other.max()))),
            (Or, Some((left, right))) => Some(self.exactly(left | right)),
            (Or, _) => {
                let all_bits = u64::MAX.checked_shr((self.max() | other.max()).leading_zeros()).unwrap_or(0);
                Some(self.between(self.min().max(other.min()), all_bits))
            }
            (Xor, Some((left, right))) => Some(self.exactly(left ^ right)),
            _ => None,
        }
    }

    fn pick(self, other: Self, choose: fn(u64, u64) -> u64) -> Self {
        self.between(choose(self.min(), other.min()), choose(self.max(), other.max()))
    }

    fn clamped(self, low: u64, high: u64) -> Option<Self> {
        let (low, high) = (low.max(self.min()), high.min(self.max()));
        (low <= high).then(|| if high - low < self.span { self.between(low, high) } else { self })
    }

    fn exactly(self, number: u64) -> Self {
        self.between(number, number)
    }

    fn starting(self, start: u64, span: u64) -> Option<Self> {
        (span <= self.mask()).then_some(Self { start: start & self.mask(), span, ..self })
    }

    /// The range with the sign bit flipped, in which the unsigned order is this one's signed order.
    fn biased(self) -> Self {
        Self { start: self.start ^ self.sign_bit(), ..self }
    }

    fn contains(self, number: u64) -> bool {
        number.wrapping_sub(self.start) & self.mask() <= self.span
    }

    fn end(self) -> u64 {
        self.start.wrapping_add(self.span) & self.mask()
    }

    fn min(self) -> u64 {
        if self.end() < self.start { 0 } else { self.start }
    }

    fn max(self) -> u64 {
        if self.end() < self.start { self.mask() } else { self.end() }
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }
}

/// The predicate that holds exactly when this one does not.
pub fn negated(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    opposite(&[[Eq, Ne], [Ult, Uge], [Ule, Ugt], [Slt, Sge], [Sle, Sgt]], predicate)
}

/// The predicate that says the same of the operands in the other order.
pub fn swapped(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    opposite(&[[Ult, Ugt], [Ule, Uge], [Slt, Sgt], [Sle, Sge]], predicate)
}

fn opposite(pairs: &[[IntPredicate; 2]], predicate: IntPredicate) -> IntPredicate {
    let pair = pairs.iter().find(|pair| pair.contains(&predicate));
    pair.map_or(predicate, |pair| pair[usize::from(pair[0] == predicate)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::VariantArray;

    fn ranges() -> impl Iterator<Item = Range> + Clone {
        (0..64).map(|number| Range { width: 3, start: number / 8, span: number % 8 })
    }

    /// Every pair of three-bit ranges, with every pair of numbers in them.
    fn cases() -> impl Iterator<Item = ([Range; 2], [u64; 2])> {
        let members = || ranges().flat_map(|range| (0..=range.span).map(move |step| (range, (range.start + step) % 8)));
        members().flat_map(move |(left, a)| members().map(move |(right, b)| ([left, right], [a, b])))
    }

    fn signed(number: u64) -> i64 {
        (number as i64) << 61 >> 61
    }

    #[test]
    fn every_result_lies_in_its_range() {
        use BinaryOp::*;
        for ([left, right], [a, b]) in cases() {
            let shifted = |result: u64| (b < 3).then_some(result);
            let results = [
                (Add, Some(a + b)),
                (Sub, Some(a + 8 - b)),
                (Mul, Some(a * b)),
                (UDiv, a.checked_div(b)),
                (URem, a.checked_rem(b)),
                (Shl, shifted(a << b)),
                (LShr, shifted(a >> b)),
                (AShr, shifted((signed(a) >> b) as u64)),
                (And, Some(a & b)),
                (Or, Some(a | b)),
                (Xor, Some(a ^ b)),
            ];
            for (op, result) in results {
                if let Some((range, result)) = left.binary(op, right).zip(result) {
                    assert!(range.contains(result & 7), "{op} {a}, {b} lies outside {range:?}");
                }
            }
            assert!(left.hull(right).contains(a) && left.hull(right).contains(b));
        }
    }

    #[test]
    fn a_comparison_that_holds_keeps_its_operands() {
        use IntPredicate::*;
        for ([left, right], [a, b]) in cases() {
            for &predicate in IntPredicate::VARIANTS {
                let order =
                    if matches!(predicate, Slt | Sle | Sgt | Sge) { signed(a).cmp(&signed(b)) } else { a.cmp(&b) };
                let holds = match predicate {
                    Eq => order.is_eq(),
                    Ne => order.is_ne(),
                    Ult | Slt => order.is_lt(),
                    Ule | Sle => order.is_le(),
                    Ugt | Sgt => order.is_gt(),
                    Uge | Sge => order.is_ge(),
                };
                let truth = if holds { predicate } else { negated(predicate) };
                assert!(left.given(truth, right).is_some_and(|range| range.contains(a)));
                assert!(right.given(swapped(truth), left).is_some_and(|range| range.contains(b)));
                assert_ne!(left.compare(predicate, right), Some(!holds));
            }
        }
    }
}
