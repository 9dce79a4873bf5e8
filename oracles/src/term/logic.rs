//! Constructors for bitwise operations, selection and comparison.

use super::bits::mask;
use super::{FALSE, Graph, Op, TRUE, Term};

impl Graph {
    pub fn not(&self, a: Term) -> Term {
        match a {
            FALSE => TRUE,
            TRUE => FALSE,
            _ => match self.matching(a, Op::Not) {
                Some([inner, ..]) => inner,
                None => self.fold_or_intern(Op::Not, self.width(a), &[a]),
            },
        }
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ => self.lattice(Op::And, a, b),
        }
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (TRUE, _) | (_, TRUE) => TRUE,
            (FALSE, other) | (other, FALSE) => other,
            _ => self.lattice(Op::Or, a, b),
        }
    }

    pub fn implies(&self, premise: Term, conclusion: Term) -> Term {
        if conclusion == TRUE { TRUE } else { self.or(self.not(premise), conclusion) }
    }

    pub fn and_not(&self, a: Term, b: Term) -> Term {
        if a == FALSE { FALSE } else { self.and(a, self.not(b)) }
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(TRUE, |all, condition| self.and(all, condition))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(FALSE, |any, condition| self.or(any, condition))
    }

    /// `And` or `Or`, whose rules mirror each other.
    fn lattice(&self, op: Op, a: Term, b: Term) -> Term {
        if a == b {
            return a;
        }
        let width = self.width(a);
        if let Some(folded) = self.fold(op, width, &[a, b]) {
            return folded;
        }
        let (a, b) = self.commute(a, b);
        let absorbing = || if op == Op::And { self.zero(width) } else { self.ones(width) };
        if self.is_const(b) {
            if b == absorbing() {
                return b;
            } else if b == self.not(absorbing()) {
                return a;
            } else if op == Op::And
                && let Some(field) = self.masked_field(a, b)
            {
                return field;
            }
        }
        let dual = if op == Op::And { Op::Or } else { Op::And };
        for (outer, other) in [(a, b), (b, a)] {
            let node = self.node(outer);
            let contains_other = node.operands().contains(&other);
            if node.op == Op::Not && contains_other {
                return absorbing();
            } else if node.op == op && contains_other {
                return outer;
            } else if node.op == dual && contains_other {
                return other;
            } else if node.op == op && node.operands().iter().any(|&inner| self.are_complements(inner, other)) {
                return absorbing();
            }
        }
        self.intern(op, width, &[a, b])
    }

    /// `value & constant` as a slice, if the constant is one run of ones.
    fn masked_field(&self, value: Term, constant: Term) -> Option<Term> {
        let bits = self.small(constant)?;
        let (low, length) = (bits.trailing_zeros(), bits.count_ones());
        (bits >> low == mask(length)).then(|| self.place(self.extract(value, low, length), low, self.width(value)))
    }

    pub fn are_complements(&self, a: Term, b: Term) -> bool {
        let (earlier, later) = (a.min(b), a.max(b));
        self.matching(later, Op::Not).is_some_and(|[inner, ..]| inner == earlier)
    }

    pub fn xor(&self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if a == b {
            return self.zero(width);
        } else if let Some(folded) = self.fold(Op::Xor, width, &[a, b]) {
            return folded;
        }
        let (a, b) = self.commute(a, b);
        if self.small(b) == Some(0) {
            return a;
        } else if self.is_const(b) && b == self.ones(width) {
            return self.not(a);
        }
        for (outer, other) in [(a, b), (b, a)] {
            let node = self.node(outer);
            match (node.op, node.operands) {
                (Op::Not, [inner, ..]) => return self.not(self.xor(inner, other)),
                (Op::Xor, [x, y, _]) if x == other => return y,
                (Op::Xor, [x, y, _]) if y == other => return x,
                _ => {}
            }
        }
        self.intern(Op::Xor, width, &[a, b])
    }

    pub fn ite(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        if condition == TRUE || then == otherwise {
            return then;
        } else if condition == FALSE {
            return otherwise;
        } else if let Some([inner, ..]) = self.matching(condition, Op::Not) {
            return self.ite(inner, otherwise, then);
        }
        let decided = |arm: Term, position: usize| match self.matching(arm, Op::Ite) {
            Some(operands) if operands[0] == condition => operands[position],
            _ if arm == condition => self.bool(position == 1),
            _ => arm,
        };
        match (decided(then, 1), decided(otherwise, 2)) {
            (then, otherwise) if then == otherwise => then,
            (TRUE, otherwise) => self.or(condition, otherwise),
            (FALSE, otherwise) => self.and(self.not(condition), otherwise),
            (then, TRUE) => self.or(self.not(condition), then),
            (then, FALSE) => self.and(condition, then),
            (then, otherwise) => self.intern(Op::Ite, self.width(then), &[condition, then, otherwise]),
        }
    }

    /// `apply` on each arm, if `term` selects between two constants.
    pub(super) fn over_constant_arms(&self, term: Term, apply: impl Fn(Term) -> Term) -> Option<Term> {
        let [condition, then, otherwise] = self.matching(term, Op::Ite)?;
        (self.is_const(then) && self.is_const(otherwise)).then(|| self.ite(condition, apply(then), apply(otherwise)))
    }

    pub fn eq(&self, a: Term, b: Term) -> Term {
        if a == b {
            return TRUE;
        } else if self.is_const(a) && self.is_const(b) {
            return FALSE;
        } else if self.width(a) == 1 {
            return self.not(self.xor(a, b));
        }
        let (a, b) = self.commute(a, b);
        let ((a_base, a_offset), (b_base, b_offset)) = (self.split_offset(a), self.split_offset(b));
        if a_base == b_base {
            return self.eq(a_offset, b_offset);
        }
        if self.is_const(b) {
            if self.upper_bound(a).zip(self.small(b)).is_some_and(|(bound, value)| bound < value) {
                return FALSE;
            } else if let Some(base) = a_base.filter(|&base| base != a) {
                return self.eq(base, self.sub(b, a_offset));
            } else if let Some(result) = self.over_constant_arms(a, |arm| self.eq(arm, b)) {
                return result;
            }
            let node = self.node(a);
            match (node.op, node.operands) {
                (Op::Concat, [high, low, _]) if self.is_const(high) || self.is_const(low) => {
                    let (split, rest) = (self.width(low), self.width(high));
                    return self
                        .and(self.eq(high, self.extract(b, split, rest)), self.eq(low, self.extract(b, 0, split)));
                }
                (Op::Sub | Op::Xor, [x, y, _]) if self.small(b) == Some(0) => return self.eq(x, y),
                (Op::Not, [inner, ..]) => return self.eq(inner, self.not(b)),
                _ => {}
            }
        } else if let (Some([a_high, a_low, _]), Some([b_high, b_low, _])) =
            (self.matching(a, Op::Concat), self.matching(b, Op::Concat))
            && self.width(a_high) == self.width(b_high)
            && (a_high == b_high || a_low == b_low || self.is_const(a_high) && self.is_const(b_high))
        {
            return self.and(self.eq(a_high, b_high), self.eq(a_low, b_low));
        }
        self.intern(Op::Eq, 1, &[a, b])
    }

    pub fn ne(&self, a: Term, b: Term) -> Term {
        self.not(self.eq(a, b))
    }

    pub fn equals(&self, a: Term, value: u64) -> Term {
        let width = self.width(a);
        if value > mask(width) { FALSE } else { self.eq(a, self.int(width, value)) }
    }

    pub fn is_zero(&self, a: Term) -> Term {
        self.equals(a, 0)
    }

    pub fn ult(&self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if a == b || self.small(b) == Some(0) {
            return FALSE;
        } else if let Some(folded) = self.fold(Op::Ult, 1, &[a, b]) {
            return folded;
        } else if width == 1 {
            return self.and_not(b, a);
        } else if self.is_const(a) {
            // Constants go on the right, so that a pass that makes a comparison strict leaves the same term.
            return if a == self.ones(width) { FALSE } else { self.not(self.ult(b, self.add_int(a, 1))) };
        }
        match self.small(b) {
            Some(1) => self.is_zero(a),
            Some(limit) if self.upper_bound(a).is_some_and(|bound| bound < limit) => TRUE,
            _ => self.intern(Op::Ult, 1, &[a, b]),
        }
    }

    pub fn ule(&self, a: Term, b: Term) -> Term {
        self.not(self.ult(b, a))
    }

    /// Whether `a` is less than `limit`, which need not fit its width.
    pub fn below(&self, a: Term, limit: u64) -> Term {
        let width = self.width(a);
        if limit > mask(width) { TRUE } else { self.ult(a, self.int(width, limit)) }
    }

    pub fn slt(&self, a: Term, b: Term) -> Term {
        let width = self.width(a);
        if a == b {
            FALSE
        } else if let Some(folded) = self.fold(Op::Slt, 1, &[a, b]) {
            folded
        } else if width == 1 {
            self.and_not(a, b)
        } else if self.small(b) == Some(0) {
            self.sign(a)
        } else if self.is_clear_from(a, width - 1) && self.is_clear_from(b, width - 1) {
            self.ult(a, b)
        } else if self.is_const(a) {
            if a == self.not(self.sign_mask(width)) { FALSE } else { self.not(self.slt(b, self.add_int(a, 1))) }
        } else {
            self.intern(Op::Slt, 1, &[a, b])
        }
    }

    pub fn less(&self, a: Term, b: Term, signed: bool) -> Term {
        if signed { self.slt(a, b) } else { self.ult(a, b) }
    }

    pub fn min(&self, a: Term, b: Term, signed: bool) -> Term {
        let (a, b) = self.commute(a, b);
        self.ite(self.less(a, b, signed), a, b)
    }

    pub fn max(&self, a: Term, b: Term, signed: bool) -> Term {
        let (a, b) = self.commute(a, b);
        self.ite(self.less(a, b, signed), b, a)
    }

    /// The conditions whose conjunction is `condition`.
    pub fn conjuncts(&self, condition: Term) -> Vec<Term> {
        self.few_conjuncts(condition, usize::MAX).unwrap_or_default()
    }

    /// None if there are more than `most`.
    pub fn few_conjuncts(&self, condition: Term, most: usize) -> Option<Vec<Term>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut conjuncts = Vec::new();
        let mut pending = vec![condition];
        while let Some(term) = pending.pop() {
            if conjuncts.len() + pending.len() >= most {
                return None;
            } else if term == TRUE || !seen.insert(term) {
                continue;
            }
            if let Some([a, b, _]) = self.matching(term, Op::And) {
                pending.extend([b, a]);
            } else if let Some([a, b, _]) =
                self.matching(term, Op::Not).and_then(|[inner, ..]| self.matching(inner, Op::Or))
            {
                pending.extend([self.not(b), self.not(a)]);
            } else {
                conjuncts.push(term);
            }
        }
        Some(conjuncts)
    }
}
