//! Expressions, built from the result towards the operands so that everything computed is used.
//!
//! `size` is about how many operations an expression may have. Its leaves come from a few parameters and from what
//! has been computed, so subexpressions share operands as the patterns of rewrites do.

use crate::builder::{Builder, Known, Role};
use crate::emit::{self, PRODUCERS, STATEMENTS, Step};
use crate::{Feature, Features};
use lockstep_ir::{BinaryOp, Type, Value};

/// How many drawn features get a try at a type before a leaf stands in.
const ATTEMPTS: usize = 8;

impl Builder<'_> {
    pub fn value(&mut self, ty: &Type, size: u32) -> Value {
        if size == 0 || self.fuel == 0 {
            return self.leaf(ty);
        }
        self.fuel -= 1;
        let produced = self.attempt(PRODUCERS, |b, produce| produce(b, ty, size - 1));
        let value = produced.or_else(|| emit::integer::compare(self, ty, size - 1)).unwrap_or_else(|| self.leaf(ty));
        if value.as_inst().is_some() && self.tries(Feature::ExtraUse, 15) {
            emit::call::observe(self, value.clone());
        }
        value
    }

    /// A value whose last operation shows `feature`, if that can give the type.
    pub fn produce(&mut self, feature: Feature, ty: &Type, size: u32) -> Option<Value> {
        let step = PRODUCERS.iter().find(|step| step.feature == feature)?;
        let value = (step.run)(self, ty, size)?;
        self.features.insert(feature);
        Some(value)
    }

    /// Emits something for its effect, if the function drew any such feature.
    pub fn statement(&mut self, size: u32) {
        if self.fuel > 0 && STATEMENTS.iter().any(|step| self.has(step.feature)) {
            self.fuel -= 1;
            self.attempt(STATEMENTS, |b, perform| perform(b, size));
        }
    }

    fn attempt<F: Copy, T>(&mut self, steps: &[Step<F>], mut run: impl FnMut(&mut Self, F) -> Option<T>) -> Option<T> {
        let mut declined = Features::default();
        for _ in 0..ATTEMPTS {
            let weight = |step: &Step<F>| match declined.contains(step.feature) {
                true => 0.0,
                false => step.weight * self.swarm.weight(step.feature),
            };
            let step = self.dice.weighted(steps, weight)?;
            if let Some(result) = run(self, step.run) {
                self.features.insert(step.feature);
                return Some(result);
            }
            declined.insert(step.feature);
        }
        None
    }

    /// A value that depends on each of `seeds`.
    pub fn value_from(&mut self, seeds: Vec<Value>, ty: &Type, size: u32) -> Value {
        self.using(seeds, ty, |b| b.value(ty, size))
    }

    /// Offers `seeds` to `build` as its first leaves, and combines its result with those that it leaves.
    pub fn using(&mut self, seeds: Vec<Value>, ty: &Type, build: impl FnOnce(&mut Self) -> Value) -> Value {
        let floor = self.waiting.len();
        self.waiting.extend(seeds.into_iter().filter(|seed| seed.as_const().is_none()));
        let mut result = build(self);
        for seed in self.waiting.split_off(floor.min(self.waiting.len())) {
            let seed = self.convert(seed, ty);
            result = self.combine(result, seed);
        }
        result
    }

    /// One value in which a change to either of two of the same type is likely to show.
    pub fn combine(&mut self, left: Value, right: Value) -> Value {
        use BinaryOp::*;
        let ty = self.type_of(&left);
        let op = match ty.scalar() {
            _ if left == right => return left,
            Type::Int(1) => self.dice.pick(&[Xor, And, Or]),
            Type::Int(_) => self.dice.pick(&[Add, Add, Sub, Xor, Xor, Or]),
            Type::Float(_) => self.dice.pick(&[FAdd, FAdd, FSub, FMul]),
            _ => {
                let condition = self.leaf(&Type::BOOL);
                return self.select(condition, left, right);
            }
        };
        self.offer(self.binary_inst(op, left, right))
    }

    /// A value that needs no new operation, bar a conversion.
    pub fn leaf(&mut self, ty: &Type) -> Value {
        let next = self.waiting.last().map(|seed| self.type_of(seed));
        if let Some(seed) = self.waiting.pop_if(|_| next.as_ref() == Some(ty) || self.dice.chance(40)) {
            return self.convert(seed, ty);
        }
        if self.tries(Feature::ConstantOperands, 35) {
            return self.constant(ty);
        }
        if self.dice.chance(if self.joins.is_empty() { 25 } else { 40 })
            && let Some(computed) = self.dice.recent(values_of(&self.scope, ty))
        {
            return computed.clone();
        }
        self.input(ty)
    }

    /// A parameter, new or old, or what a kernel has in its place.
    pub fn input(&mut self, ty: &Type) -> Value {
        let count = values_of(&self.everywhere, ty).count();
        let crowded = self.function.params.len() >= 6;
        let fresh = !crowded && self.dice.chance([100, 50, 20, 5][count.min(3)]);
        if !fresh && let Some(old) = self.dice.any(values_of(&self.everywhere, ty)) {
            return old.clone();
        }
        if self.role == Role::Kernel && (ty.int_width() == Some(1) || self.dice.chance(60)) {
            return emit::memory::kernel_input(self, ty);
        }
        self.new_input(ty)
    }

    pub fn new_input(&mut self, ty: &Type) -> Value {
        let attrs = self.promises(ty);
        let param = self.add_param(ty.clone(), attrs);
        self.everywhere.push(Known::Value(param.clone(), ty.clone()));
        param
    }

    /// A constant, or else an expression.
    pub fn operand(&mut self, ty: &Type, size: u32, constant_percent: u32) -> Value {
        if size == 0 && self.dice.chance(constant_percent) { self.constant(ty) } else { self.value(ty, size) }
    }

    /// The two operands of one operation: an expression and a constant, near twins, or two expressions.
    pub fn operands(&mut self, ty: &Type, size: u32) -> (Value, Value) {
        let (left, right) = if size >= 2 && self.has(Feature::Twin) && self.dice.chance(30) {
            let start = self.mark();
            let left = self.value(ty, size.div_ceil(2));
            let twin = self.emitted_since(start).and_then(|code| emit::twin::vary(self, &code, &left));
            (left, twin.unwrap_or_else(|| self.leaf(ty)))
        } else if self.dice.chance(42) {
            (self.value(ty, size), self.constant(ty))
        } else {
            let [first, second] = self.dice.split(size);
            let left = self.value(ty, first.max(second));
            let right = self.value(ty, first.min(second));
            // Most operations on a value and itself fold at once, and take what led to it with them.
            let right = if left == right && self.dice.chance(85) { self.other_than(&left, ty) } else { right };
            (left, right)
        };
        let swap = self.dice.chance(if right.as_const().is_some() { 18 } else { 40 });
        if swap { (right, left) } else { (left, right) }
    }

    pub fn other_than(&mut self, value: &Value, ty: &Type) -> Value {
        let other = self.dice.any(values_of(&self.everywhere, ty).filter(|other| *other != value)).cloned();
        match other {
            Some(other) => other,
            None if self.role == Role::Kernel => self.constant(ty),
            None => self.new_input(ty),
        }
    }

    /// One of the function's types.
    pub fn any_type(&self) -> Type {
        let scalar = self.dice.pick(&self.swarm.scalars);
        match self.dice.any(&self.swarm.lanes) {
            Some(&lanes) if self.dice.chance(75) => Type::vector(lanes, scalar),
            _ => scalar,
        }
    }

    /// One of the function's integer types, in the shape of `shape`.
    pub fn int_like(&self, shape: &Type) -> Type {
        shape.with_scalar(Type::Int(self.dice.pick(&self.swarm.widths)))
    }

    /// One of the function's float types, in the shape of `shape`.
    pub fn float_like(&self, shape: &Type) -> Option<Type> {
        Some(shape.with_scalar(Type::Float(*self.dice.any(&self.swarm.floats)?)))
    }
}

pub fn values_of<'a>(known: &'a [Known], ty: &'a Type) -> impl Iterator<Item = &'a Value> {
    known.iter().filter_map(move |entry| match entry {
        Known::Value(value, its) if its == ty => Some(value),
        _ => None,
    })
}
