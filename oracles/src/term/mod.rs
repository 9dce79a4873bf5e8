//! A hash-consed graph of bit-vector terms, into which both sides of a pair are lowered.
//!
//! Every operation is total and deterministic; poison, UB and choices are terms of their own. Conditions are terms of
//! width 1. Constructors fold constants, so lowering a function on constant inputs interprets it. Operands always have
//! smaller ids than their users.

mod arithmetic;
mod bits;
mod bounds;
mod evaluate;
pub mod float;
mod floating;
mod logic;
mod simulation;
mod slices;
mod symbol;
#[cfg(test)]
pub mod tests;

pub use bits::{Bits, mask};
pub use simulation::Simulation;
pub use symbol::{Behaviour, Part, Source, Symbol};

use float::{Format, Rounding};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

pub const FALSE: Term = Term(0);
pub const TRUE: Term = Term(1);
pub const ZERO_32: Term = Term(2);
pub const ZERO_64: Term = Term(3);

/// Division, remainder and shifts have their SMT-LIB meaning. Float operations give one fixed NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u64),
    /// A constant of more than 64 significant bits, by its place in the graph's pool.
    WideConst(u32),
    /// What the environment answers for these operands: an uninterpreted function.
    Input(Symbol),
    /// A free variable: a choice that one side makes, or a leaf of a lemma.
    Variable(u32),
    /// A variable that each use of the enclosing value draws anew.
    Undef(u32),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    UMulOverflows,
    SMulOverflows,
    Ite,
    /// The bits from this one up.
    Extract(u32),
    /// High part, low part.
    Concat,
    SignExtend,
    ClearSign,
    /// Flips the top bit of the first operand if the second holds.
    FlipSign,
    /// The first operand, unless it is a NaN: then the second, or the fixed NaN if the second is no NaN.
    ReplaceNan(Format),
    FAdd(Format),
    FMul(Format),
    FDiv(Format),
    FRem(Format),
    Fma(Format),
    Sqrt(Format),
    Round(Format, Rounding),
    Convert {
        from: Format,
        to: Format,
    },
    FromUnsigned(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub op: Op,
    pub width: u32,
    arity: u8,
    operands: [Term; 3],
}

/// In few words, since interning is the hottest loop of a campaign.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [a, b, c] = self.operands.map(|operand| u64::from(operand.0));
        self.op.hash(state);
        state.write_u64(a << 32 | b);
        state.write_u64(c << 32 | u64::from(self.width));
    }
}

/// Answers for inputs whose operands are constants.
pub type Answers = Box<dyn Fn(Symbol, u32, &[Bits]) -> Bits>;

const HAS_VARIABLE: u8 = 1;
const HAS_UNDEF: u8 = 2;

/// Constructors take `&self` so that calls can nest.
pub struct Graph {
    tables: RefCell<Tables>,
    answers: Option<Answers>,
}

#[derive(Default)]
struct Tables {
    nodes: Vec<Node>,
    contents: Vec<u8>,
    bounds: Vec<u64>,
    /// Looked up by their nodes.
    interned: HashTable<Term>,
    wide_constants: indexmap::IndexSet<Bits, FxBuildHasher>,
    numeric: FxHashMap<(Term, Format), Term>,
    /// Selections share their arms, so joining two would otherwise take each path through them.
    joined: FxHashMap<(Term, Term), Term>,
    variables: u32,
}

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        &self.operands[..usize::from(self.arity)]
    }

    pub fn is_const(&self) -> bool {
        matches!(self.op, Op::Const(_) | Op::WideConst(_))
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.op, Op::Variable(_) | Op::Undef(_))
    }

    /// Whether the node only combines conditions.
    pub fn is_connective(&self) -> bool {
        self.width == 1 && matches!(self.op, Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite)
    }

    /// Whether the node becomes a circuit that a SAT solver finds hard.
    pub fn is_heavy(&self) -> bool {
        use Op::*;
        self.is_float_arithmetic() || matches!(self.op, Mul | UDiv | SDiv | URem | SRem | UMulOverflows | SMulOverflows)
    }

    pub fn is_float_arithmetic(&self) -> bool {
        use Op::*;
        matches!(
            self.op,
            FAdd(_) | FMul(_) | FDiv(_) | FRem(_) | Fma(_) | Sqrt(_) | Round(..) | Convert { .. } | FromUnsigned(_)
        )
    }
}

impl Graph {
    pub fn new() -> Self {
        const USUAL_SIZE: usize = 800;
        let tables = Tables {
            nodes: Vec::with_capacity(USUAL_SIZE),
            contents: Vec::with_capacity(USUAL_SIZE),
            bounds: Vec::with_capacity(USUAL_SIZE),
            interned: HashTable::with_capacity(USUAL_SIZE),
            ..Tables::default()
        };
        let graph = Self { tables: RefCell::new(tables), answers: None };
        for (value, width) in [(0, 1), (1, 1), (0, 32), (0, 64)] {
            graph.intern(Op::Const(value), width, &[]);
        }
        graph
    }

    /// A graph in which inputs fold to constants.
    pub fn with_answers(answers: Answers) -> Self {
        Self { answers: Some(answers), ..Self::new() }
    }

    pub fn size(&self) -> usize {
        self.tables.borrow().nodes.len()
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.size() as u32).map(Term)
    }

    pub fn node(&self, term: Term) -> Node {
        self.tables.borrow().nodes[term.index()]
    }

    pub fn width(&self, term: Term) -> u32 {
        self.tables.borrow().nodes[term.index()].width
    }

    /// Whether the term depends on a variable, `undef` included.
    pub fn has_variable(&self, term: Term) -> bool {
        self.tables.borrow().contents[term.index()] & HAS_VARIABLE != 0
    }

    pub fn has_undef(&self, term: Term) -> bool {
        self.tables.borrow().contents[term.index()] & HAS_UNDEF != 0
    }

    /// The low `width` bits of `value`.
    pub fn int(&self, width: u32, value: u64) -> Term {
        match (width, value & bits::mask(width)) {
            (1, bit) => self.bool(bit == 1),
            (32, 0) => ZERO_32,
            (64, 0) => ZERO_64,
            (_, value) => self.intern(Op::Const(value), width, &[]),
        }
    }

    pub fn bool(&self, value: bool) -> Term {
        if value { TRUE } else { FALSE }
    }

    pub fn zero(&self, width: u32) -> Term {
        self.int(width, 0)
    }

    pub fn ones(&self, width: u32) -> Term {
        self.constant(width, &Bits::ones(width))
    }

    pub fn sign_mask(&self, width: u32) -> Term {
        self.constant(width, &Bits::bit(width - 1))
    }

    /// `value` must fit in `width` bits.
    pub fn constant(&self, width: u32, value: &Bits) -> Term {
        match value {
            Bits::Small(value) => self.int(width, *value),
            Bits::Big(_) => {
                let (index, _) = self.tables.borrow_mut().wide_constants.insert_full(value.clone());
                self.intern(Op::WideConst(index as u32), width, &[])
            }
        }
    }

    pub fn value(&self, term: Term) -> Option<Bits> {
        let tables = self.tables.borrow();
        match tables.nodes[term.index()].op {
            Op::Const(value) => Some(Bits::Small(value)),
            Op::WideConst(index) => Some(tables.wide_constants[index as usize].clone()),
            _ => None,
        }
    }

    /// The value of a constant that fits in 64 bits.
    pub fn small(&self, term: Term) -> Option<u64> {
        if let Op::Const(value) = self.tables.borrow().nodes[term.index()].op { Some(value) } else { None }
    }

    pub fn is_const(&self, term: Term) -> bool {
        self.tables.borrow().nodes[term.index()].is_const()
    }

    pub fn variable(&self, width: u32) -> Term {
        self.intern(Op::Variable(self.next_variable()), width, &[])
    }

    pub fn undef(&self, width: u32) -> Term {
        self.intern(Op::Undef(self.next_variable()), width, &[])
    }

    pub fn variable_count(&self) -> u32 {
        self.tables.borrow().variables
    }

    fn next_variable(&self) -> u32 {
        let mut tables = self.tables.borrow_mut();
        tables.variables += 1;
        tables.variables
    }

    pub fn input(&self, symbol: Symbol, width: u32, operands: &[Term]) -> Term {
        if let Some(answers) = &self.answers
            && let Some(values) = self.values(operands)
        {
            return self.constant(width, &answers(symbol, width, &values));
        }
        self.intern(Op::Input(symbol), width, operands)
    }

    fn values(&self, terms: &[Term]) -> Option<smallvec::SmallVec<Bits, 3>> {
        terms.iter().map(|&term| self.value(term)).collect()
    }

    /// The result of `op`, if every operand is a constant.
    fn fold(&self, op: Op, width: u32, operands: &[Term]) -> Option<Term> {
        if !operands.iter().all(|&operand| self.is_const(operand)) {
            return None;
        }
        let operand_width = self.width(operands[0]);
        if width > 64 || operand_width > 64 {
            return Some(
                self.constant(width, &evaluate::apply_wide(op, width, operand_width, &self.values(operands)?)),
            );
        }
        let words = [0, 1, 2].map(|index| operands.get(index).and_then(|&operand| self.small(operand)).unwrap_or(0));
        Some(self.int(width, evaluate::apply_to_words(op, width, operand_width, words)))
    }

    fn fold_or_intern(&self, op: Op, width: u32, operands: &[Term]) -> Term {
        self.fold(op, width, operands).unwrap_or_else(|| self.intern(op, width, operands))
    }

    fn intern(&self, op: Op, width: u32, operands: &[Term]) -> Term {
        let mut node = Node { op, width, arity: operands.len() as u8, operands: [FALSE; 3] };
        node.operands[..operands.len()].copy_from_slice(operands);
        let Tables { nodes, contents, bounds, interned, .. } = &mut *self.tables.borrow_mut();
        let hash = FxBuildHasher.hash_one(node);
        if let Some(&known) = interned.find(hash, |known| nodes[known.index()] == node) {
            return known;
        }
        let own = match op {
            Op::Variable(_) => HAS_VARIABLE,
            Op::Undef(_) => HAS_VARIABLE | HAS_UNDEF,
            _ => 0,
        };
        contents.push(operands.iter().fold(own, |all, operand| all | contents[operand.index()]));
        let known =
            |index: usize| operands.get(index).map(|operand| (bounds[operand.index()], nodes[operand.index()].width));
        let [a, b, c] = [0, 1, 2].map(|index| known(index).unwrap_or_default());
        bounds.push(bounds::upper_bound(&node, [a.0, b.0, c.0], [a.1, b.1, c.1]));
        let term = Term(nodes.len() as u32);
        nodes.push(node);
        interned.insert_unique(hash, term, |known| FxBuildHasher.hash_one(nodes[known.index()]));
        term
    }

    /// Puts a constant last, and other operands in the order of their ids.
    fn commute(&self, a: Term, b: Term) -> (Term, Term) {
        if (self.is_const(a), a) > (self.is_const(b), b) { (b, a) } else { (a, b) }
    }

    /// The operands of `term`, if it applies `op`.
    fn matching(&self, term: Term, op: Op) -> Option<[Term; 3]> {
        let node = self.node(term);
        (node.op == op).then_some(node.operands)
    }

    /// The operation of `node`, which may belong to another graph, on these operands.
    pub fn rebuild(&self, node: Node, operands: &[Term]) -> Term {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(FALSE);
        let (a, b, c) = (operand(0), operand(1), operand(2));
        match node.op {
            Op::Const(_) | Op::WideConst(_) | Op::Variable(_) | Op::Undef(_) => unreachable!("a leaf has no operands"),
            Op::Input(symbol) => self.input(symbol, node.width, operands),
            Op::Not => self.not(a),
            Op::And => self.and(a, b),
            Op::Or => self.or(a, b),
            Op::Xor => self.xor(a, b),
            Op::Add => self.add(a, b),
            Op::Sub => self.sub(a, b),
            Op::Mul => self.mul(a, b),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => self.divide(node.op, a, b),
            Op::Shl | Op::LShr | Op::AShr => self.shift(node.op, a, b),
            Op::Eq => self.eq(a, b),
            Op::Ult => self.ult(a, b),
            Op::Slt => self.slt(a, b),
            Op::UMulOverflows | Op::SMulOverflows => self.mul_overflows(a, b, node.op == Op::SMulOverflows),
            Op::Ite => self.ite(a, b, c),
            Op::Extract(low) => self.extract(a, low, node.width),
            Op::Concat => self.concat(a, b),
            Op::SignExtend => self.resize_signed(a, node.width),
            Op::ClearSign => self.clear_sign(a),
            Op::FlipSign => self.flip_sign(a, b),
            Op::ReplaceNan(format) => self.replace_nan(format, a, b),
            Op::FAdd(_) | Op::FMul(_) => {
                let (a, b) = self.commute(a, b);
                self.fold_or_intern(node.op, node.width, &[a, b])
            }
            _ => self.fold_or_intern(node.op, node.width, operands),
        }
    }

    /// A constant of another graph, in this one.
    pub fn copy_constant(&self, from: &Graph, term: Term) -> Option<Term> {
        Some(self.constant(from.width(term), &from.value(term)?))
    }

    /// The terms under `roots` that `enter` accepts and reaches, operands before their users.
    pub fn cone(&self, roots: &[Term], mut enter: impl FnMut(Term) -> bool) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut cone = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            if seen.insert(term) && enter(term) {
                cone.push(term);
                pending.extend(self.node(term).operands());
            }
        }
        cone.sort_unstable();
        cone
    }

    pub fn variables(&self, roots: &[Term]) -> Vec<Term> {
        let mut cone = self.cone(roots, |term| self.has_variable(term));
        cone.retain(|&term| self.node(term).is_variable());
        cone
    }

    /// `roots` with each variable replaced as `replace` says.
    pub fn substitute(&self, roots: &[Term], mut replace: impl FnMut(Term) -> Option<Term>) -> Vec<Term> {
        self.rewrite(
            roots,
            |term| self.has_variable(term),
            |leaf| self.node(leaf).is_variable().then(|| replace(leaf))?,
        )
    }

    /// `roots` with each input that depends on a variable replaced.
    pub fn replace_open_inputs(&self, roots: &[Term], mut replace: impl FnMut(Term) -> Term) -> Vec<Term> {
        let is_input = |term: Term| matches!(self.node(term).op, Op::Input(_));
        self.rewrite(roots, |term| self.has_variable(term), |leaf| is_input(leaf).then(|| replace(leaf)))
    }

    /// `roots` with each `undef` variable replaced.
    pub fn redraw_undef(&self, roots: &[Term], mut replace: impl FnMut(Term) -> Term) -> Vec<Term> {
        self.rewrite(roots, |term| self.has_undef(term), |leaf| self.node(leaf).is_variable().then(|| replace(leaf)))
    }

    fn rewrite(
        &self,
        roots: &[Term],
        enter: impl FnMut(Term) -> bool,
        mut replace: impl FnMut(Term) -> Option<Term>,
    ) -> Vec<Term> {
        let mut changed = FxHashMap::default();
        for term in self.cone(roots, enter) {
            let node = self.node(term);
            let is_leaf = node.is_variable() || matches!(node.op, Op::Input(_));
            if let Some(replacement) = is_leaf.then(|| replace(term)).flatten() {
                changed.insert(term, replacement);
            } else if node.operands().iter().any(|operand| changed.contains_key(operand)) {
                let operands = node.operands.map(|operand| changed.get(&operand).copied().unwrap_or(operand));
                changed.insert(term, self.rebuild(node, &operands[..node.operands().len()]));
            }
        }
        roots.iter().map(|root| changed.get(root).copied().unwrap_or(*root)).collect()
    }
}
