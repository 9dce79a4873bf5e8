//! Copies of code with one small change. Compilers merge, hoist and factor what looks alike, and go wrong where it
//! is only nearly so.

use super::integer::{WITH_OVERFLOW, checked};
use crate::Feature;
use crate::builder::{Builder, is_plain};
use crate::expression::values_of;
use crate::mutate::edit;
use lockstep_ir::{BlockId, InstId, Op, Type, Value};

/// A position in the code.
#[derive(Clone, Copy)]
pub struct Mark(BlockId, usize);

impl Builder<'_> {
    pub fn mark(&self) -> Mark {
        Mark(self.block, self.function.blocks[self.block].insts.len())
    }

    /// The instructions since the mark; none if control flow came between.
    pub fn emitted_since(&self, Mark(block, start): Mark) -> Option<Vec<InstId>> {
        (block == self.block).then(|| self.function.blocks[block].insts[start..].to_vec())
    }
}

/// Which value stands for which in a copy.
type Renaming = Vec<(Value, Value)>;

fn renamed(renaming: &Renaming, value: &Value) -> Value {
    renaming.iter().find(|(old, _)| old == value).map_or(value, |(_, new)| new).clone()
}

fn copy(b: &mut Builder, code: &[InstId], renaming: &mut Renaming) -> Vec<InstId> {
    let mut copies = Vec::new();
    for &id in code {
        let mut inst = b.function.insts[id].clone();
        inst.operands.iter_mut().for_each(|operand| *operand = renamed(renaming, operand));
        b.control_convergence(&mut inst);
        let copy = if b.is_pinned(id) { b.pin(inst) } else { b.offer(inst) };
        copies.extend(copy.as_inst());
        renaming.push((id.into(), copy));
    }
    copies
}

/// Makes one small change to one of the instructions, unless all are pinned.
pub fn nudge(b: &mut Builder, code: &[InstId]) {
    for _ in 0..4 {
        let Some(&id) = b.dice.any(code.iter().filter(|&&id| !b.is_pinned(id))) else { return };
        if edit::any_local(b, id).is_some() {
            return;
        }
    }
}

/// Copies `code` with another input or with one change, and gives the counterpart of `result`.
pub fn vary(b: &mut Builder, code: &[InstId], result: &Value) -> Option<Value> {
    code.first()?;
    let mut renaming = Renaming::new();
    if b.dice.chance(45) {
        let operands = code.iter().flat_map(|&id| &b.function.insts[id].operands);
        let is_input = |value: &&Value| matches!(value, Value::Param(_)) && b.type_of(value).address_space().is_none();
        if let Some(input) = b.dice.any(operands.filter(is_input)).cloned() {
            let other = b.other_than(&input, &b.type_of(&input));
            renaming.push((input, other));
        }
    }
    let change = b.dice.chance(if renaming.is_empty() { 80 } else { 25 });
    let copies = copy(b, code, &mut renaming);
    if change {
        nudge(b, &copies);
    }
    b.features.insert(Feature::Twin);
    Some(renamed(&renaming, result))
}

/// Repeats an instruction that dominates this point.
pub fn of_earlier(b: &mut Builder, ty: &Type, _size: u32) -> Option<Value> {
    let repeatable = |&id: &InstId| b.function.insts[id].op != Op::Phi;
    let id = b.dice.recent(values_of(&b.scope, ty).filter_map(Value::as_inst).filter(repeatable))?;
    let inst = &b.function.insts[id];
    // The same sum or product, from the intrinsic that also says whether it overflowed.
    let checked_form = b.dice.any(WITH_OVERFLOW.iter().filter(|(_, op)| inst.op == Op::Binary(*op)));
    if let (Some(&(intrinsic, _)), [left, right]) = (checked_form, inst.operands.to_vec().as_slice())
        && b.tries(Feature::Overflow, 60)
    {
        return checked(b, intrinsic, left.clone(), right.clone()).map(|[result, _]| result);
    }
    vary(b, &[id], &id.into())
}

/// Repeats a call that dominates this point and passes the test, mostly unchanged.
pub fn of_call(b: &mut Builder, wanted: impl Fn(&Builder, InstId) -> bool) -> Option<Value> {
    let values = b.scope.iter().filter_map(|known| match known {
        crate::builder::Known::Value(value, ty) if is_plain(ty) => value.as_inst(),
        _ => None,
    });
    let id = b.dice.recent(values.filter(|&id| wanted(b, id)))?;
    if b.dice.chance(30) {
        return vary(b, &[id], &id.into());
    }
    copy(b, &[id], &mut Renaming::new()).pop().map(Value::Inst)
}

/// Computes one expression of each input, as code that a vectorizer could pack does.
pub fn for_each_input(b: &mut Builder, inputs: Vec<Value>, ty: &Type, size: u32) -> Vec<Value> {
    let Some(first) = inputs.first().cloned() else { return inputs };
    let start = b.mark();
    let result = b.value_from(vec![first.clone()], ty, size);
    let code = b.emitted_since(start);
    let others = inputs.into_iter().skip(1).map(|input| {
        let Some(code) = &code else { return b.convert(input, ty) };
        let mut renaming = vec![(first.clone(), input)];
        let copies = copy(b, code, &mut renaming);
        if b.dice.chance(25) {
            nudge(b, &copies);
        }
        renamed(&renaming, &result)
    });
    [result.clone()].into_iter().chain(others).collect()
}
