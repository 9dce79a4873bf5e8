//! Evaluates terms on many samples at once, a column for each term.

use super::{Bits, Graph, Node, Op, Term, evaluate};
use smallvec::SmallVec;

const NOT_EVALUATED: u32 = u32::MAX;

pub struct Simulation {
    samples: usize,
    /// Where each term's column starts, in `words` or, for terms wider than 64 bits, in `wide`.
    starts: Vec<u32>,
    is_wide: Vec<bool>,
    words: Vec<u64>,
    wide: Vec<Bits>,
}

impl Simulation {
    pub fn new(samples: usize) -> Self {
        Self { samples, starts: Vec::new(), is_wide: Vec::new(), words: Vec::new(), wide: Vec::new() }
    }

    pub fn samples(&self) -> usize {
        self.samples
    }

    /// Forgets every column, so that the samples may change.
    pub fn clear(&mut self) {
        self.starts.clear();
        self.words.clear();
        self.wide.clear();
    }

    /// Evaluates what `roots` need. `leaf` gives an input or variable in one sample, from its operands there.
    pub fn run(&mut self, graph: &Graph, roots: &[Term], mut leaf: impl FnMut(Term, &Node, usize, &[Bits]) -> Bits) {
        self.starts.resize(graph.size(), NOT_EVALUATED);
        self.is_wide.resize(graph.size(), false);
        let mut pending = roots.to_vec();
        while let Some(&term) = pending.last() {
            if self.has(term) {
                pending.pop();
                continue;
            }
            let node = graph.node(term);
            let waiting = pending.len();
            pending.extend(node.operands().iter().filter(|&&operand| !self.has(operand)));
            if pending.len() == waiting {
                self.evaluate(graph, term, &node, &mut leaf);
            }
        }
    }

    /// Gives a term of at most 64 bits its column.
    pub fn set(&mut self, graph: &Graph, term: Term, values: impl Iterator<Item = u64>) {
        self.starts.resize(graph.size(), NOT_EVALUATED);
        self.is_wide.resize(graph.size(), false);
        self.starts[term.index()] = self.words.len() as u32;
        self.words.extend(values.take(self.samples));
    }

    fn has(&self, term: Term) -> bool {
        self.starts[term.index()] != NOT_EVALUATED
    }

    fn evaluate(
        &mut self,
        graph: &Graph,
        term: Term,
        node: &Node,
        leaf: &mut impl FnMut(Term, &Node, usize, &[Bits]) -> Bits,
    ) {
        let is_wide = node.width > 64;
        let start = if is_wide { self.wide.len() } else { self.words.len() };
        let is_leaf = node.is_variable() || matches!(node.op, Op::Input(_));
        let operand_width = node.operands().first().map_or(0, |&first| graph.width(first));
        match graph.value(term) {
            Some(value) if is_wide => self.wide.resize(start + self.samples, value),
            Some(value) => self.words.resize(start + self.samples, value.low_word()),
            None if is_leaf || is_wide || operand_width > 64 => {
                let mut operands: SmallVec<Bits, 3> = node.operands().iter().map(|_| Bits::ZERO).collect();
                for sample in 0..self.samples {
                    for (value, &operand) in operands.iter_mut().zip(node.operands()) {
                        *value = self.value(operand, sample);
                    }
                    let value = if is_leaf {
                        leaf(term, node, sample, &operands)
                    } else {
                        evaluate::apply_wide(node.op, node.width, operand_width, &operands)
                    };
                    if is_wide { self.wide.push(value) } else { self.words.push(value.low_word()) }
                }
            }
            None => {
                self.words.resize(start + self.samples, 0);
                let (earlier, results) = self.words.split_at_mut(start);
                let columns = [0, 1, 2].map(|index| {
                    let operand = node.operands().get(index).unwrap_or(&node.operands()[0]);
                    &earlier[self.starts[operand.index()] as usize..][..self.samples]
                });
                evaluate::apply_to_columns(node.op, node.width, operand_width, results, columns);
            }
        }
        self.starts[term.index()] = start as u32;
        self.is_wide[term.index()] = is_wide;
    }

    /// The column of an evaluated term of at most 64 bits.
    pub fn column(&self, term: Term) -> &[u64] {
        &self.words[self.starts[term.index()] as usize..][..self.samples]
    }

    pub fn value(&self, term: Term, sample: usize) -> Bits {
        let at = self.starts[term.index()] as usize + sample;
        if self.is_wide[term.index()] { self.wide[at].clone() } else { Bits::Small(self.words[at]) }
    }

    pub fn holds(&self, condition: Term, sample: usize) -> bool {
        self.column(condition)[sample] != 0
    }

    /// The samples in which an evaluated condition holds.
    pub fn satisfying(&self, condition: Term) -> impl Iterator<Item = usize> {
        self.column(condition).iter().enumerate().filter(|&(_, &holds)| holds != 0).map(|(sample, _)| sample)
    }
}
