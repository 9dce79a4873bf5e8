//! Decides small formulas without floats as circuits.
//!
//! Most lemmas take this path a fraction of a millisecond, where Z3 spends ten on preparing for harder ones.

use super::gates::Gates;
use super::z3::Answer;
use crate::term::{Bits, Graph, Op, Term};
use batsat::Lit;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use std::time::Instant;

/// A larger circuit is left to Z3, which simplifies it first.
const MOST_GATES: usize = 60_000;

/// Lowest bit first.
type Word = Vec<Lit>;

/// Looks for values that make `formula` true. `cone` is all of its terms, in order.
pub fn satisfy(g: &Graph, formula: Term, cone: &[Term], deadline: Instant) -> Answer {
    let is_wide_product = |term: Term| g.node(term).is_heavy() && g.width(g.node(term).operands()[0]) > 128;
    if cone.iter().any(|&term| g.node(term).is_float_arithmetic() || is_wide_product(term)) {
        return Answer::Unknown;
    }
    let mut circuit = Circuit { gates: Gates::new(deadline), words: FxHashMap::default() };
    for &term in cone {
        let word = circuit.build(g, term);
        circuit.words.insert(term, word);
        if circuit.gates.count() > MOST_GATES {
            return Answer::Unknown;
        }
    }
    match circuit.gates.can_hold(circuit.words[&formula][0]) {
        None => Answer::Unknown,
        Some(false) => Answer::Unsatisfiable,
        Some(true) => Answer::Satisfiable(
            cone.iter()
                .filter(|&&term| g.node(term).is_variable())
                .map(|&variable| (variable, circuit.value(variable)))
                .collect(),
        ),
    }
}

struct Circuit {
    gates: Gates,
    words: FxHashMap<Term, Word>,
}

fn inverted(word: &[Lit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

fn top(word: &[Lit]) -> Lit {
    word[word.len() - 1]
}

impl Circuit {
    fn value(&self, term: Term) -> Bits {
        let mut value = BigUint::ZERO;
        (0..).zip(&self.words[&term]).for_each(|(position, &bit)| value.set_bit(position, self.gates.value(bit)));
        value.into()
    }

    fn constant(&self, width: u32, value: &Bits) -> Word {
        let value = value.unsigned();
        (0..width).map(|position| self.gates.constant(value.bit(position.into()))).collect()
    }

    fn build(&mut self, g: &Graph, term: Term) -> Word {
        let node = g.node(term);
        let [a, b, c] =
            [0, 1, 2].map(|index| node.operands().get(index).map_or(Vec::new(), |operand| self.words[operand].clone()));
        let (width, one) = (node.width as usize, self.gates.one);
        let mut bitwise = |gate: fn(&mut Gates, Lit, Lit) -> Lit| {
            a.iter().zip(&b).map(|(&a, &b)| gate(&mut self.gates, a, b)).collect()
        };
        match node.op {
            Op::And => bitwise(Gates::and),
            Op::Or => bitwise(Gates::or),
            Op::Xor => bitwise(Gates::xor),
            Op::Eq => {
                let differences: Word = bitwise(Gates::xor);
                vec![!self.any(&differences)]
            }
            Op::Not => inverted(&a),
            Op::Add => self.add(&a, &b, !one),
            Op::Sub => self.add(&a, &inverted(&b), one),
            Op::Mul => self.multiply(&a, &b),
            Op::UDiv => self.divide(&a, &b).0,
            Op::URem => self.divide(&a, &b).1,
            Op::SDiv | Op::SRem => {
                let (dividend, divisor) = (self.negate_if(top(&a), &a), self.negate_if(top(&b), &b));
                let (quotient, remainder) = self.divide(&dividend, &divisor);
                let signs_differ = self.gates.xor(top(&a), top(&b));
                if node.op == Op::SDiv {
                    self.negate_if(signs_differ, &quotient)
                } else {
                    self.negate_if(top(&a), &remainder)
                }
            }
            Op::Shl => {
                let reversed: Word = a.iter().rev().copied().collect();
                self.shift_right(reversed, &b, !one).into_iter().rev().collect()
            }
            Op::LShr => self.shift_right(a, &b, !one),
            Op::AShr => self.shift_right(a.clone(), &b, top(&a)),
            Op::Ult => vec![self.less(&a, &b)],
            Op::Slt => {
                let [a, b] = [&a, &b].map(|word| [&word[..word.len() - 1], &[!top(word)]].concat());
                vec![self.less(&a, &b)]
            }
            Op::UMulOverflows => vec![self.product_overflows(&a, &b).0],
            Op::SMulOverflows => {
                let (x, y) = (self.negate_if(top(&a), &a), self.negate_if(top(&b), &b));
                let (overflows, product) = self.product_overflows(&x, &y);
                // Only a negative product may reach the sign bit, and only by being the minimum.
                let (is_negative, has_lower_bits) =
                    (self.gates.xor(top(&a), top(&b)), self.any(&product[..product.len() - 1]));
                let is_minimum = self.gates.and(is_negative, !has_lower_bits);
                let is_too_large = self.gates.and(top(&product), !is_minimum);
                vec![self.gates.or(overflows, is_too_large)]
            }
            Op::Ite => self.select(a[0], &b, &c),
            Op::Extract(low) => a[low as usize..][..width].to_vec(),
            Op::Concat => [b, a].concat(),
            Op::SignExtend => (0..width).map(|position| a[position.min(a.len() - 1)]).collect(),
            Op::ClearSign => [&a[..width - 1], &[!one]].concat(),
            Op::FlipSign => [&a[..width - 1], &[self.gates.xor(top(&a), b[0])]].concat(),
            Op::ReplaceNan(format) => {
                let [infinity, nan] =
                    [format.infinity(), format.nan()].map(|bits| self.constant(node.width, &Bits::Small(bits)));
                let [a_is_nan, b_is_nan] = [&a, &b].map(|word| self.less(&infinity[..width - 1], &word[..width - 1]));
                let nan = self.select(b_is_nan, &b, &nan);
                self.select(a_is_nan, &nan, &a)
            }
            _ => match g.value(term) {
                Some(value) => self.constant(node.width, &value),
                None => (0..width).map(|_| self.gates.input()).collect(),
            },
        }
    }

    fn any(&mut self, bits: &[Lit]) -> Lit {
        bits.iter().fold(!self.gates.one, |any, &bit| self.gates.or(any, bit))
    }

    fn select(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Word {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.gates.select(condition, then, otherwise)).collect()
    }

    fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Word {
        let mut bit = |(&a, &b): (&Lit, &Lit)| {
            let half = self.gates.xor(a, b);
            let sum = self.gates.xor(half, carry);
            carry = self.gates.majority(a, b, carry);
            sum
        };
        a.iter().zip(b).map(&mut bit).collect()
    }

    /// The borrow of a subtraction, so that the two share their gates.
    fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        !a.iter().zip(b).fold(self.gates.one, |carry, (&a, &b)| self.gates.majority(a, !b, carry))
    }

    fn negate_if(&mut self, condition: Lit, a: &[Lit]) -> Word {
        let flipped: Word = a.iter().map(|&bit| self.gates.xor(bit, condition)).collect();
        self.add(&flipped, &vec![!self.gates.one; a.len()], condition)
    }

    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let mut product = vec![!self.gates.one; a.len()];
        for (position, &bit) in b.iter().enumerate() {
            let row: Word = a[..a.len() - position].iter().map(|&other| self.gates.and(bit, other)).collect();
            let sum = self.add(&product[position..], &row, !self.gates.one);
            product[position..].copy_from_slice(&sum);
        }
        product
    }

    /// Whether the unsigned product needs more bits, and its low bits. Either two set bits lie too high together, or the
    /// product has at most one more bit.
    fn product_overflows(&mut self, a: &[Lit], b: &[Lit]) -> (Lit, Word) {
        let zero = !self.gates.one;
        let mut product = self.multiply(&[a, &[zero]].concat(), &[b, &[zero]].concat());
        let (mut overflows, mut has_high_bit) = (product.pop().unwrap_or(zero), zero);
        for (&own, &other) in b.iter().skip(1).zip(a.iter().rev()) {
            has_high_bit = self.gates.or(has_high_bit, other);
            let is_too_high = self.gates.and(own, has_high_bit);
            overflows = self.gates.or(overflows, is_too_high);
        }
        (overflows, product)
    }

    /// Long division, which for a divisor of zero gives all ones and the dividend.
    fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Word, Word) {
        let (mut quotient, mut remainder) = (Word::new(), Word::new());
        for &bit in a.iter().rev() {
            remainder.insert(0, bit);
            let (low, high) = b.split_at(remainder.len());
            let (is_less, is_longer) = (self.less(&remainder, low), self.any(high));
            let fits = self.gates.and(!is_less, !is_longer);
            let difference = self.add(&remainder, &inverted(low), self.gates.one);
            remainder = self.select(fits, &difference, &remainder);
            quotient.insert(0, fits);
        }
        (quotient, remainder)
    }

    fn shift_right(&mut self, mut word: Word, amount: &[Lit], fill: Lit) -> Word {
        let (low, high) = amount.split_at((word.len().next_power_of_two().ilog2() as usize).min(amount.len()));
        for (power, &bit) in low.iter().enumerate() {
            let shifted: Word =
                (0..word.len()).map(|position| word.get(position + (1 << power)).copied().unwrap_or(fill)).collect();
            word = self.select(bit, &shifted, &word);
        }
        let is_too_far = self.any(high);
        self.select(is_too_far, &vec![fill; word.len()], &word)
    }
}
