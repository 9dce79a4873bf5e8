//! What each operation computes: on columns of words where everything fits in 64 bits, else on big integers.

use super::Op;
use super::bits::{Bits, mask};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// `operand_width` is that of the first operand.
pub fn apply_to_words(op: Op, width: u32, operand_width: u32, [a, b, c]: [u64; 3]) -> u64 {
    let mut result = [0];
    apply_to_columns(op, width, operand_width, &mut result, [&[a], &[b], &[c]]);
    result[0]
}

/// Unused operand columns may hold anything, but must be as long as `results`.
pub fn apply_to_columns(op: Op, width: u32, operand_width: u32, results: &mut [u64], [a, b, c]: [&[u64]; 3]) {
    let all = mask(width);
    let sign = 1 << (width - 1);
    let unused = 64 - operand_width;
    let signed = |value: u64| (value << unused) as i64 >> unused;
    // A macro, so that each operation gets a loop of its own for the compiler to vectorize.
    macro_rules! each {
        (|$a:pat_param, $b:pat_param, $c:pat_param| $result:expr) => {
            for (result, ((&$a, &$b), &$c)) in results.iter_mut().zip(a.iter().zip(b).zip(c)) {
                *result = u64::from($result) & all;
            }
        };
        (|$a:pat_param, $b:pat_param| $result:expr) => {
            each!(|$a, $b, _| $result)
        };
        (|$a:pat_param| $result:expr) => {
            each!(|$a, _, _| $result)
        };
    }
    let in_range = |amount: u64| amount < u64::from(width);
    match op {
        Op::Const(_) | Op::WideConst(_) | Op::Input(_) | Op::Variable(_) | Op::Undef(_) => unreachable!("a leaf"),
        Op::Not => each!(|a| !a),
        Op::And => each!(|a, b| a & b),
        Op::Or => each!(|a, b| a | b),
        Op::Xor => each!(|a, b| a ^ b),
        Op::Add => each!(|a, b| a.wrapping_add(b)),
        Op::Sub => each!(|a, b| a.wrapping_sub(b)),
        Op::Mul => each!(|a, b| a.wrapping_mul(b)),
        Op::UDiv => each!(|a, b| a.checked_div(b).unwrap_or(all)),
        Op::URem => each!(|a, b| a.checked_rem(b).unwrap_or(a)),
        Op::SDiv => each!(|a, b| match (signed(a), signed(b)) {
            (..0, 0) => 1,
            (_, 0) => all,
            (a, b) => a.wrapping_div(b) as u64,
        }),
        Op::SRem => each!(|a, b| if b == 0 { a } else { signed(a).wrapping_rem(signed(b)) as u64 }),
        Op::Shl => each!(|a, b| if in_range(b) { a << b } else { 0 }),
        Op::LShr => each!(|a, b| if in_range(b) { a >> b } else { 0 }),
        Op::AShr => each!(|a, b| (signed(a) >> b.min(63)) as u64),
        Op::Eq => each!(|a, b| a == b),
        Op::Ult => each!(|a, b| a < b),
        Op::Slt => each!(|a, b| signed(a) < signed(b)),
        Op::UMulOverflows => each!(|a, b| a.checked_mul(b).is_none_or(|product| product > mask(operand_width))),
        Op::SMulOverflows => {
            each!(|a, b| signed(a).checked_mul(signed(b)).is_none_or(|product| signed(product as u64) != product))
        }
        Op::Ite => each!(|a, b, c| if a != 0 { b } else { c }),
        Op::Extract(low) => each!(|a| a >> low),
        Op::Concat => each!(|a, b| a << (width - operand_width) | b),
        Op::SignExtend => each!(|a| signed(a) as u64),
        Op::ClearSign => each!(|a| a & !sign),
        Op::FlipSign => each!(|a, b| a ^ b << (width - 1)),
        Op::ReplaceNan(f) => each!(|a, b| match (f.is_nan(a), f.is_nan(b)) {
            (false, _) => a,
            (true, true) => b,
            (true, false) => f.nan(),
        }),
        Op::FAdd(f) => each!(|a, b| f.encode(f.decode(a) + f.decode(b))),
        Op::FMul(f) => each!(|a, b| f.encode(f.decode(a) * f.decode(b))),
        Op::FDiv(f) => each!(|a, b| f.encode(f.decode(a) / f.decode(b))),
        Op::FRem(f) => each!(|a, b| f.encode(f.decode(a) % f.decode(b))),
        Op::Fma(f) => each!(|a, b, c| f.fma(a, b, c)),
        Op::Sqrt(f) => each!(|a| f.encode(f.decode(a).sqrt())),
        Op::Round(f, rounding) => each!(|a| f.round(a, rounding)),
        Op::Convert { from, to } => each!(|a| to.encode(from.decode(a))),
        Op::FromUnsigned(f) => each!(|a| f.nearest_to_word(a)),
    }
}

pub(super) fn apply_wide(op: Op, width: u32, operand_width: u32, operands: &[Bits]) -> Bits {
    let unsigned = |index: usize| BigInt::from(operands[index].unsigned());
    let signed = |index: usize| operands[index].signed(operand_width);
    let amount = || u32::try_from(unsigned(1)).map_or(width, |amount| amount.min(width));
    let by_zero = || operands[1] == Bits::ZERO;
    let result = match op {
        Op::Not => !unsigned(0),
        Op::And => unsigned(0) & unsigned(1),
        Op::Or => unsigned(0) | unsigned(1),
        Op::Xor => unsigned(0) ^ unsigned(1),
        Op::Add => unsigned(0) + unsigned(1),
        Op::Sub => unsigned(0) - unsigned(1),
        Op::Mul => unsigned(0) * unsigned(1),
        Op::SDiv if by_zero() && signed(0).is_negative() => 1.into(),
        Op::UDiv | Op::SDiv if by_zero() => (-1).into(),
        Op::URem | Op::SRem if by_zero() => unsigned(0),
        Op::UDiv => unsigned(0) / unsigned(1),
        Op::SDiv => signed(0) / signed(1),
        Op::URem => unsigned(0) % unsigned(1),
        Op::SRem => signed(0) % signed(1),
        Op::Shl => unsigned(0) << amount(),
        Op::LShr => unsigned(0) >> amount(),
        Op::AShr => signed(0) >> amount(),
        Op::Eq => return (operands[0] == operands[1]).into(),
        Op::Ult => return (unsigned(0) < unsigned(1)).into(),
        Op::Slt => return (signed(0) < signed(1)).into(),
        Op::UMulOverflows => return (!((unsigned(0) * unsigned(1)) >> operand_width).is_zero()).into(),
        Op::SMulOverflows => {
            let product = signed(0) * signed(1);
            return (Bits::wrapping(operand_width, product.clone()).signed(operand_width) != product).into();
        }
        Op::Ite => return operands[if operands[0] == Bits::ZERO { 2 } else { 1 }].clone(),
        Op::Extract(low) => unsigned(0) >> low,
        Op::Concat => unsigned(0) << (width - operand_width) | unsigned(1),
        Op::SignExtend => signed(0),
        Op::FromUnsigned(format) => return Bits::Small(format.nearest_to_big(&operands[0].unsigned())),
        _ => unreachable!("{op:?} has no operand wider than 64 bits"),
    };
    Bits::wrapping(width, result)
}
