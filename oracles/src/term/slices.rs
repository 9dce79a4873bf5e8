//! Constructors that cut and join bit-vectors. Splitting a value into bytes and joining them gives the value back.

use super::{Graph, Op, Term};

impl Graph {
    pub fn extract(&self, a: Term, low: u32, width: u32) -> Term {
        let node = self.node(a);
        if width == node.width {
            return a;
        } else if let Some(folded) = self.fold(Op::Extract(low), width, &[a]) {
            return folded;
        } else if self.is_clear_from(a, low) {
            return self.zero(width);
        } else if let Some(result) = self.over_constant_arms(a, |arm| self.extract(arm, low, width)) {
            return result;
        }
        let [first, second, _] = node.operands;
        let is_sign = width == 1 && low == node.width - 1;
        match node.op {
            Op::Extract(inner) => self.extract(first, inner + low, width),
            Op::Concat => {
                let split = self.width(second);
                if low >= split {
                    self.extract(first, low - split, width)
                } else if low + width <= split {
                    self.extract(second, low, width)
                } else {
                    self.concat(self.extract(first, 0, low + width - split), self.extract(second, low, split - low))
                }
            }
            Op::SignExtend if low == 0 || width == 1 || low >= self.width(first) => {
                let from = low.min(self.width(first) - 1);
                self.resize_signed(self.extract(first, from, width.min(self.width(first) - from)), width)
            }
            Op::Not if width == 1 => self.not(self.extract(first, low, 1)),
            Op::ClearSign if is_sign => self.bool(false),
            Op::FlipSign if is_sign => self.xor(self.sign(first), second),
            _ => self.intern(Op::Extract(low), width, &[a]),
        }
    }

    pub fn bit(&self, a: Term, position: u32) -> Term {
        self.extract(a, position, 1)
    }

    pub fn sign(&self, a: Term) -> Term {
        self.bit(a, self.width(a) - 1)
    }

    /// The low bits of `a`, pushed through sums and products, where alignment often makes them constant.
    pub fn low_bits(&self, a: Term, width: u32) -> Term {
        self.low_bits_within(a, width, 8)
    }

    fn low_bits_within(&self, a: Term, width: u32, depth: u32) -> Term {
        let node = self.node(a);
        let low = |index: usize| self.low_bits_within(node.operands[index], width, depth - 1);
        match node.op {
            Op::Add | Op::Sub | Op::Mul if depth > 0 => self.rebuild(node, &[low(0), low(1)]),
            Op::Ite if depth > 0 => self.ite(node.operands[0], low(1), low(2)),
            Op::SignExtend if depth > 0 && self.width(node.operands[0]) >= width => low(0),
            _ => self.extract(a, 0, width),
        }
    }

    /// Concatenations nest to the right.
    pub fn concat(&self, high: Term, low: Term) -> Term {
        if let Some([first, rest, _]) = self.matching(high, Op::Concat) {
            return self.concat(first, self.concat(rest, low));
        } else if let Some(joined) = self.join(high, low) {
            return joined;
        } else if let Some([next, rest, _]) = self.matching(low, Op::Concat)
            && let Some(joined) = self.join(high, next)
        {
            return self.concat(joined, rest);
        }
        self.intern(Op::Concat, self.width(high) + self.width(low), &[high, low])
    }

    /// Two neighbouring pieces as one, where they have a common origin.
    fn join(&self, high: Term, low: Term) -> Option<Term> {
        let (upper, lower) = (self.node(high), self.node(low));
        let width = upper.width + lower.width;
        let same_first = upper.operands[0] == lower.operands[0];
        match (upper.op, lower.op) {
            (Op::Extract(above), Op::Extract(below)) if same_first && above == below + lower.width => {
                Some(self.extract(lower.operands[0], below, width))
            }
            (Op::Ite, Op::Ite) if same_first => {
                if let Some(&known) = self.tables.borrow().joined.get(&(high, low)) {
                    return Some(known);
                }
                let arm = |index: usize| self.concat(upper.operands[index], lower.operands[index]);
                let joined = self.ite(upper.operands[0], arm(1), arm(2));
                self.tables.borrow_mut().joined.insert((high, low), joined);
                Some(joined)
            }
            _ => self.fold(Op::Concat, width, &[high, low]),
        }
    }

    /// Joins pieces that are listed from the lowest up. There must be at least one.
    pub fn concat_all(&self, pieces: impl IntoIterator<Item = Term>) -> Term {
        pieces.into_iter().reduce(|low, high| self.concat(high, low)).expect("a value has at least one bit")
    }

    /// `field` at bit `low` of a value that is otherwise zero.
    pub fn place(&self, field: Term, low: u32, width: u32) -> Term {
        self.resize(if low == 0 { field } else { self.concat(field, self.zero(low)) }, width)
    }

    /// Truncates, or extends with zeros.
    pub fn resize(&self, a: Term, width: u32) -> Term {
        let own = self.width(a);
        if width <= own { self.extract(a, 0, width) } else { self.concat(self.zero(width - own), a) }
    }

    /// Truncates, or extends with the sign.
    pub fn resize_signed(&self, a: Term, width: u32) -> Term {
        let node = self.node(a);
        match (node.op, node.operands) {
            _ if width <= node.width => self.extract(a, 0, width),
            _ if self.is_clear_from(a, node.width - 1) => self.resize(a, width),
            (Op::SignExtend, [inner, ..]) => self.resize_signed(inner, width),
            (Op::Concat, [high, low, _]) if self.is_const(high) => {
                self.concat(self.resize_signed(high, width - self.width(low)), low)
            }
            _ => self.fold_or_intern(Op::SignExtend, width, &[a]),
        }
    }

    pub fn extend(&self, a: Term, width: u32, signed: bool) -> Term {
        if signed { self.resize_signed(a, width) } else { self.resize(a, width) }
    }

    /// `a` with its pieces of `size` bits in the opposite order.
    pub fn reverse(&self, a: Term, size: u32) -> Term {
        self.concat_all((0..self.width(a) / size).rev().map(|piece| self.extract(a, piece * size, size)))
    }
}
