//! Integer instructions and intrinsics.

use super::value::any_poison;
use super::{Machine, Scalar};
use crate::term::{FALSE, Op, Term};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, Flags, IntPredicate};

impl Machine<'_, '_> {
    pub(super) fn int_binary(&mut self, op: BinaryOp, flags: Flags, x: Scalar, y: Scalar) -> Scalar {
        use BinaryOp::*;
        let g = self.g;
        let (a, b) = (x.bits, y.bits);
        let width = g.width(a);
        let flagged = |flag: Flags, violated: &dyn Fn() -> Term| if flags.contains(flag) { violated() } else { FALSE };
        let wraps = |overflows: &dyn Fn(bool) -> Term| {
            g.or(flagged(Flags::NSW, &|| overflows(true)), flagged(Flags::NUW, &|| overflows(false)))
        };
        let shifts_too_far = || g.not(g.below(b, width.into()));
        let (bits, violation) = match op {
            Add => (g.add(a, b), wraps(&|signed| g.add_overflows(a, b, signed))),
            Sub => (g.sub(a, b), wraps(&|signed| g.sub_overflows(a, b, signed))),
            Mul => (g.mul(a, b), wraps(&|signed| g.mul_overflows(a, b, signed))),
            And => (g.and(a, b), FALSE),
            Or => (g.or(a, b), flagged(Flags::DISJOINT, &|| g.not(g.is_zero(g.and(a, b))))),
            Xor => (g.xor(a, b), FALSE),
            Shl => {
                (g.shift(Op::Shl, a, b), g.or(shifts_too_far(), wraps(&|signed| self.shift_overflows(a, b, signed))))
            }
            LShr | AShr => {
                let shifted = g.shift(if op == LShr { Op::LShr } else { Op::AShr }, a, b);
                let lost_bits = || g.and(a, g.not(g.shift(Op::Shl, g.ones(width), b)));
                (shifted, g.or(shifts_too_far(), flagged(Flags::EXACT, &|| g.not(g.is_zero(lost_bits())))))
            }
            UDiv | SDiv | URem | SRem => {
                let is_signed = matches!(op, SDiv | SRem);
                let (quotient, remainder) = if is_signed { (Op::SDiv, Op::SRem) } else { (Op::UDiv, Op::URem) };
                let inexact = flagged(Flags::EXACT, &|| g.not(g.is_zero(g.divide(remainder, a, b))));
                self.undefined_if(g.or(y.poison, g.is_zero(b)), "a division by zero or poison");
                if is_signed {
                    let may_be_minimum = g.or(x.poison, g.eq(a, g.sign_mask(width)));
                    self.undefined_if(
                        g.and(g.eq(b, g.ones(width)), may_be_minimum),
                        "a signed division that overflows",
                    );
                }
                let bits = g.divide(if matches!(op, UDiv | SDiv) { quotient } else { remainder }, a, b);
                return Scalar::new(bits, g.or(x.poison, inexact));
            }
            FAdd | FSub | FMul | FDiv | FRem => unreachable!("{op} is a float operation"),
        };
        Scalar::new(bits, g.any([x.poison, y.poison, violation]))
    }

    fn shift_overflows(&self, a: Term, amount: Term, signed: bool) -> Term {
        let g = self.g;
        let width = g.width(a);
        match g.small(amount) {
            Some(amount) if amount < width.into() => g.not(g.fits(a, width - amount as u32, signed)),
            _ => g.ne(g.shift(if signed { Op::AShr } else { Op::LShr }, g.shift(Op::Shl, a, amount), amount), a),
        }
    }

    pub(super) fn compare_ints(&self, predicate: IntPredicate, flags: Flags, x: Scalar, y: Scalar) -> Scalar {
        use IntPredicate::*;
        let g = self.g;
        let (a, b) = (x.bits, y.bits);
        let signed = matches!(predicate, Sgt | Sge | Slt | Sle);
        let holds = match predicate {
            Eq => g.eq(a, b),
            Ne => g.ne(a, b),
            Ult | Slt => g.less(a, b, signed),
            Ugt | Sgt => g.less(b, a, signed),
            Uge | Sge => g.not(g.less(a, b, signed)),
            Ule | Sle => g.not(g.less(b, a, signed)),
        };
        let signs_differ = if flags.contains(Flags::SAMESIGN) { g.xor(g.sign(a), g.sign(b)) } else { FALSE };
        Scalar::new(holds, g.any([x.poison, y.poison, signs_differ]))
    }

    /// The wrapped result of a `with.overflow` or saturating intrinsic, whether it overflowed, and whether it is signed.
    pub(super) fn overflowing(&self, intrinsic: Intrinsic, a: Term, b: Term) -> Option<(Term, Term, bool)> {
        use Intrinsic::*;
        let g = self.g;
        let signed =
            matches!(intrinsic, SAddWithOverflow | SSubWithOverflow | SMulWithOverflow | SAddSat | SSubSat | SShlSat);
        Some(match intrinsic {
            SAddWithOverflow | UAddWithOverflow | SAddSat | UAddSat => {
                (g.add(a, b), g.add_overflows(a, b, signed), signed)
            }
            SSubWithOverflow | USubWithOverflow | SSubSat | USubSat => {
                (g.sub(a, b), g.sub_overflows(a, b, signed), signed)
            }
            SMulWithOverflow | UMulWithOverflow => (g.mul(a, b), g.mul_overflows(a, b, signed), signed),
            SShlSat | UShlSat => (g.shift(Op::Shl, a, b), self.shift_overflows(a, b, signed), signed),
            _ => return None,
        })
    }

    /// One lane of an element-wise integer intrinsic with a result of `result_width` bits.
    pub(super) fn int_intrinsic(&self, intrinsic: Intrinsic, result_width: u32, x: &[Scalar]) -> Option<Scalar> {
        use Intrinsic::*;
        let g = self.g;
        let (a, b) = (x[0].bits, x.get(1).map_or(FALSE, |second| second.bits));
        let width = g.width(a);
        let mut violation = FALSE;
        let bits = match intrinsic {
            SMax | UMax => g.max(a, b, intrinsic == SMax),
            SMin | UMin => g.min(a, b, intrinsic == SMin),
            Abs => {
                violation = g.and(b, g.eq(a, g.sign_mask(width)));
                g.abs(a)
            }
            SCmp | UCmp => {
                let less = |a, b| g.less(a, b, intrinsic == SCmp);
                g.ite(less(a, b), g.ones(result_width), g.resize(less(b, a), result_width))
            }
            BitReverse => g.reverse(a, 1),
            BSwap => g.reverse(a, 8),
            CtPop => g.count_ones(a),
            Ctlz | Cttz => {
                violation = g.and(b, g.is_zero(a));
                g.count_zeros(a, intrinsic == Ctlz)
            }
            Fshl | Fshr => {
                let amount = if width == 1 { FALSE } else { g.divide(Op::URem, x[2].bits, g.int(width, width.into())) };
                let rest = g.sub(g.int(width, width.into()), amount);
                let (left, right) = if intrinsic == Fshl { (amount, rest) } else { (rest, amount) };
                g.or(g.shift(Op::Shl, a, left), g.shift(Op::LShr, b, right))
            }
            SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => {
                let (wrapped, overflows, signed) = self.overflowing(intrinsic, a, b)?;
                if matches!(intrinsic, SShlSat | UShlSat) {
                    violation = g.not(g.below(b, width.into()));
                }
                let limit = match intrinsic {
                    _ if signed => g.ite(g.sign(a), g.sign_mask(width), g.not(g.sign_mask(width))),
                    USubSat => g.zero(width),
                    _ => g.ones(width),
                };
                g.ite(overflows, limit, wrapped)
            }
            _ => return None,
        };
        Some(Scalar::new(bits, g.or(any_poison(g, x), violation)))
    }
}
