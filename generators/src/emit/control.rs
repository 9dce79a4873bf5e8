//! Branches, switches and jumps.
//!
//! Each construct opens a [`Join`] where its paths meet. Any block inside may jump to any open join, which gives
//! `break`, `continue` and unstructured acyclic flow. After a join, the scope is what all its edges had in common.

use super::twin;
use crate::builder::{Builder, Known, i32_value};
use crate::constants::{self, low_mask};
use crate::dialect::{attachment, text, tuple};
use crate::{Feature, program};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, Block, BlockId, Constant, Inst, Metadata, Name, Op, Type, Value};

const DEEPEST: usize = 3;

pub struct Join {
    pub block: BlockId,
    /// The types of its phis.
    types: Vec<Type>,
    edges: Vec<(BlockId, Vec<Value>)>,
    common_scope: Option<Vec<Known>>,
}

impl Builder<'_> {
    /// A block that is not yet part of the function.
    pub fn new_block(&mut self, label: &str) -> BlockId {
        let name = Name::new(format!("{label}{}", self.function.blocks.len()));
        self.function.blocks.push(Block { name: Some(name), insts: Vec::new() })
    }

    /// Continues in a new block, which only the current scope's blocks dominate.
    pub fn enter(&mut self, block: BlockId) {
        self.function.order.push(block);
        self.block = block;
    }

    pub fn may_nest(&self) -> bool {
        self.joins.len() < DEEPEST
    }

    /// Gives the join's depth, by which `link` knows it.
    pub fn open_join(&mut self, label: &str, types: Vec<Type>) -> usize {
        let block = self.new_block(label);
        self.joins.push(Join { block, types, edges: Vec::new(), common_scope: None });
        self.joins.len() - 1
    }

    /// Records an edge from the current block, and gives the block for its terminator to name.
    pub fn link(&mut self, depth: usize, values: Vec<Value>) -> BlockId {
        let join = &mut self.joins[depth];
        join.edges.push((self.block, values));
        let common = join.common_scope.get_or_insert_with(|| self.scope.clone());
        common.truncate(common.iter().zip(&self.scope).take_while(|(old, new)| old == new).count());
        join.block
    }

    pub fn jump_to(&mut self, depth: usize, values: Vec<Value>) {
        let block = self.link(depth, values);
        self.pin(Inst::jump(block));
    }

    /// Continues at the innermost join, which has an edge, and gives the values that arrive there.
    pub fn close_join(&mut self) -> Vec<Value> {
        let Some(join) = self.joins.pop() else { return Vec::new() };
        self.enter(join.block);
        self.scope = join.common_scope.unwrap_or_default();
        let arrive = |(index, ty): (usize, Type)| match join.edges.as_slice() {
            [(_, only)] if self.dice.chance(70) => only[index].clone(),
            edges => self.emit(Inst::phi(ty, edges.iter().map(|(from, values)| (values[index].clone(), *from)))),
        };
        join.types.into_iter().enumerate().map(arrive).collect()
    }

    pub fn add_incoming(&mut self, phi: &Value, value: Value, from: BlockId) {
        if let Some(id) = phi.as_inst() {
            self.function.insts[id].operands.push(value);
            self.function.insts[id].blocks.push(from);
        }
    }

    /// Ends the block with a branch that goes to `first` when `condition` holds.
    pub fn branch_on(&mut self, condition: Value, first: BlockId, second: BlockId) {
        let mut inst = Inst::branch(condition, first, second);
        if self.tries(Feature::Hints, 50) {
            let weights = self.dice.pick(&[[2000, 1], [1, 2000], [1, 1]]).map(|n| Metadata::Value(i32_value(n)));
            inst.metadata.push(attachment("prof", tuple([text("branch_weights")].into_iter().chain(weights))));
        }
        self.pin(inst);
    }

    fn branch_either_way(&mut self, condition: Value, first: BlockId, second: BlockId) {
        if self.dice.chance(65) {
            self.branch_on(condition, first, second)
        } else {
            self.branch_on(condition, second, first)
        }
    }
}

/// A condition that is new, was tested before, or is a near twin of one that was.
pub fn condition(b: &mut Builder, size: u32) -> Value {
    let drawn = match b.dice.below(10) {
        0..=1 => b.leaf(&Type::BOOL),
        2..=3 => twin::of_earlier(b, &Type::BOOL, 0).unwrap_or_else(|| b.value(&Type::BOOL, size + 1)),
        _ => b.value(&Type::BOOL, size + 1),
    };
    if drawn.as_const().is_some() && !b.has(Feature::ConstantOperands) { b.input(&Type::BOOL) } else { drawn }
}

/// A value from one of the features that recur in this function: a new one, or an earlier call again.
pub fn recurring_value(b: &mut Builder, size: u32) -> Option<Value> {
    let feature = *b.dice.any(&b.swarm.recurring)?;
    if b.has(Feature::Twin)
        && b.dice.chance(45)
        && let Some(again) = twin::of_call(b, |b, id| b.module.call_has(&b.function.insts[id], "convergent"))
    {
        return Some(again);
    }
    b.produce(feature, &b.any_type(), size)
}

/// The code of a branch's arm or a loop's body, whose value depends on `seeds`.
pub fn region(b: &mut Builder, mut seeds: Vec<Value>, ty: &Type, size: u32) -> Value {
    if b.dice.chance(40) {
        b.statement(b.dice.low(0..=size.min(2)));
    }
    if b.dice.chance(70) {
        seeds.extend(recurring_value(b, b.dice.low(0..=size.min(1))));
    }
    if seeds.is_empty() { b.operand(ty, size, 40) } else { b.value_from(seeds, ty, size) }
}

/// Fills each of the blocks and leads it to the join. Later ones are often near twins of the first.
fn arms(b: &mut Builder, blocks: &[BlockId], join: usize, ty: &Type, size: u32) {
    let scope = b.scope.clone();
    let twins = b.has(Feature::Twin) && b.dice.chance(55);
    let share = if twins { size } else { size.div_ceil(blocks.len() as u32) };
    let mut first = None;
    for &block in blocks {
        b.scope.clone_from(&scope);
        b.enter(block);
        let twin = first.as_ref().filter(|_| twins).and_then(|(code, value): &(Vec<_>, _)| twin::vary(b, code, value));
        let start = b.mark();
        let value = twin.unwrap_or_else(|| region(b, Vec::new(), ty, b.dice.between(0..=share)));
        first = first.or_else(|| b.emitted_since(start).map(|code| (code, value.clone())));
        b.jump_to(join, vec![value]);
    }
}

pub fn branch(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    b.may_nest().then_some(())?;
    let for_condition = b.dice.low(0..=size.min(3));
    let condition = condition(b, for_condition);
    let skipped = b.dice.chance(40).then(|| b.operand(ty, 0, 45));
    let join = b.open_join("join", vec![ty.clone()]);
    let then = b.new_block("then");
    let (other, blocks) = match skipped {
        Some(value) => (b.link(join, vec![value]), vec![then]),
        None => {
            let otherwise = b.new_block("else");
            (otherwise, vec![then, otherwise])
        }
    };
    b.branch_either_way(condition, then, other);
    arms(b, &blocks, join, ty, size - for_condition);
    b.close_join().pop()
}

/// Runs `body` on one side of a condition only.
pub fn conditionally(b: &mut Builder, condition: Value, body: impl FnOnce(&mut Builder)) {
    let join = b.open_join("join", Vec::new());
    let (then, after) = (b.new_block("then"), b.link(join, Vec::new()));
    b.branch_either_way(condition, then, after);
    b.enter(then);
    body(b);
    b.jump_to(join, Vec::new());
    b.close_join();
}

pub fn guarded_statement(b: &mut Builder, size: u32) -> Option<()> {
    let has_effects = [Feature::Store, Feature::UnknownCall, Feature::Barrier].into_iter().any(|effect| b.has(effect));
    (b.may_nest() && has_effects).then_some(())?;
    let condition = condition(b, 0);
    conditionally(b, condition, |b| b.statement(size));
    Some(())
}

pub fn switch(b: &mut Builder, ty: &Type, size: u32) -> Option<Value> {
    b.may_nest().then_some(())?;
    let subject_type = if b.tries(Feature::BoolArithmetic, 15) { Type::BOOL } else { b.int_like(&Type::BOOL) };
    let width = subject_type.int_width()?;
    let mut subject = b.value(&subject_type, b.dice.low(0..=size.min(2)));
    let limited = b.dice.chance(35);
    if limited {
        subject = b.pin_binary(b.dice.pick(&[BinaryOp::And, BinaryOp::URem]), subject, 3);
    }
    let cases = case_values(b, width, limited);
    let direct = b.operand(ty, 0, 60);
    let join = b.open_join("join", vec![ty.clone()]);

    let mut inst = Inst::new(Op::Switch, Type::Void, [subject]);
    let mut blocks: Vec<BlockId> = Vec::new();
    let dead_end = b.tries(Feature::Unreachable, if limited { 80 } else { 30 }).then(|| b.new_block("never"));
    inst.blocks.extend(dead_end);
    while inst.blocks.len() <= cases.len() {
        let target = match blocks.last() {
            Some(&shared) if b.dice.chance(25) => shared,
            Some(_) if b.dice.chance(15) => b.link(join, vec![direct.clone()]),
            _ => {
                blocks.push(b.new_block("case"));
                blocks[blocks.len() - 1]
            }
        };
        inst.blocks.push(target);
    }
    if dead_end.is_none() {
        inst.blocks.rotate_right(b.dice.index(2));
    }
    inst.operands.extend(cases.into_iter().map(|case| Value::from(Constant::int(width, case))));
    b.pin(inst);
    if let Some(block) = dead_end {
        b.enter(block);
        b.pin(Inst::new(Op::Unreachable, Type::Void, []));
    }
    // Arms that only give constants are what becomes a table.
    arms(b, &blocks, join, ty, if b.dice.chance(40) { 0 } else { size });
    b.close_join().pop()
}

/// Distinct values: a run, a run with gaps or a stride, or any.
fn case_values(b: &Builder, width: u32, from_zero: bool) -> Vec<u128> {
    let any = || constants::bits_of(&b.constants.scalar(b.dice, &Type::Int(width))).unwrap_or(0);
    let first = if from_zero || b.dice.chance(40) { 0 } else { any() };
    let (stride, scattered) = (if from_zero { 1 } else { b.dice.pick(&[1, 1, 1, 2, 4]) }, b.dice.chance(25));
    let mut cases = Vec::new();
    for index in 0..b.dice.between(2..=5) {
        let case = if scattered && index > 0 { any() } else { first.wrapping_add(u128::from(index * stride)) };
        let case = case & low_mask(width.min(constants::WIDEST));
        if !cases.contains(&case) && (cases.is_empty() || b.dice.chance(90)) {
            cases.push(case);
        }
    }
    cases
}

/// Ends the block with a branch to a new one that `leave` fills and ends, and continues on the other side.
fn side_exit(b: &mut Builder, condition: Value, leave: impl FnOnce(&mut Builder)) {
    let (exit, rest) = (b.new_block("leave"), b.new_block("stay"));
    b.branch_either_way(condition, exit, rest);
    // What waits for a use belongs to the path that goes on.
    let (scope, waiting) = (b.scope.clone(), std::mem::take(&mut b.waiting));
    b.enter(exit);
    leave(b);
    (b.scope, b.waiting) = (scope, waiting);
    b.enter(rest);
}

/// Goes to the join if the condition says so, straight or through a block of its own.
pub fn jump_if(b: &mut Builder, condition: Value, join: usize, values: Vec<Value>) {
    if b.dice.chance(35) {
        return side_exit(b, condition, |b| {
            let values =
                values.into_iter().map(|value| region(b, vec![value.clone()], &b.type_of(&value), 0)).collect();
            b.jump_to(join, values);
        });
    }
    let (target, rest) = (b.link(join, values), b.new_block("stay"));
    b.branch_either_way(condition, target, rest);
    b.enter(rest);
}

/// Leaves for the end of an enclosing construct, or returns early.
pub fn jump(b: &mut Builder, size: u32) -> Option<()> {
    let condition = condition(b, size.min(1));
    let depth = b.dice.index(b.joins.len() + 1);
    let Some(join) = b.joins.get(depth) else {
        side_exit(b, condition, |b| match b.function.result.clone() {
            Type::Void => drop(b.pin(Inst::ret(None))),
            ty => {
                let result = b.operand(&ty, b.dice.low(0..=1), 50);
                program::leave(b, result);
            }
        });
        return Some(());
    };
    let values = join.types.clone().iter().map(|ty| b.operand(ty, 0, 35)).collect();
    jump_if(b, condition, depth, values);
    Some(())
}

/// A comparison that some inputs pass and some fail.
fn fact(b: &mut Builder) -> Value {
    use lockstep_ir::IntPredicate::*;
    let ty = b.int_like(&Type::BOOL);
    let known = b.input(&ty);
    let known =
        if b.dice.chance(25) { b.pin_binary(BinaryOp::And, known, b.dice.pick(&[1, 3, -2, -8])) } else { known };
    let (predicate, limit) = b.dice.pick(&[(Ne, 0), (Eq, 0), (Sgt, -1), (Slt, 1), (Ult, 2), (Ult, 7), (Sgt, 0)]);
    let limit = if b.dice.chance(30) { b.other_than(&known, &ty) } else { constants::int(&ty, limit).into() };
    b.offer(b.compare_inst(Op::ICmp(predicate), known, limit))
}

pub fn assume(b: &mut Builder, size: u32) -> Option<()> {
    let holds = if b.dice.chance(60) { condition(b, size.min(1)) } else { fact(b) };
    let inst = b.intrinsic_inst(Intrinsic::Assume, &Type::Void, vec![holds])?;
    b.pin(inst);
    Some(())
}

/// An assumption written as a branch to `unreachable`.
pub fn trap(b: &mut Builder, _size: u32) -> Option<()> {
    let condition = fact(b);
    side_exit(b, condition, |b| drop(b.pin(Inst::new(Op::Unreachable, Type::Void, []))));
    Some(())
}
