//! The function under construction: where the next instruction goes, and what it may use.
//!
//! Everything in [`Builder::scope`] dominates the insertion point, so any choice from it is valid SSA.

use crate::constants::{Constants, by_lanes, float_value, scalars_of};
use crate::dialect::word;
use crate::dice::Dice;
use crate::emit::control::Join;
use crate::emit::place::Place;
use crate::swarm::{Swarm, note_type};
use crate::target::Target;
use crate::{Feature, Features};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{
    Attrs, BinaryOp, Block, BlockId, CastOp, Constant, Flags, Function, Inst, InstId, IntPredicate, Module, Name, Op,
    Param, Text, Type, Value,
};
use rustc_hash::FxHashSet;

pub struct Builder<'a> {
    pub module: &'a mut Module,
    pub target: &'a Target,
    pub dice: &'a Dice,
    pub swarm: Swarm,
    pub constants: Constants,
    pub function: Function,
    pub role: Role,
    pub block: BlockId,
    /// Holds code for the start of the entry block until the function is finished.
    prologue: BlockId,
    /// What the current block may use, oldest first, apart from `everywhere`.
    pub scope: Vec<Known>,
    /// Parameters, and what the prologue computes.
    pub everywhere: Vec<Known>,
    /// Values that wait to become operands, so that they do not go unused.
    pub waiting: Vec<Value>,
    /// The enclosing constructs' ends, which a jump may go to.
    pub joins: Vec<Join>,
    /// Instructions on which the absence of UB depends, and that are therefore neither reused nor varied.
    pinned: FxHashSet<InstId>,
    /// The convergence token of the innermost loop or of the function, if it uses tokens.
    pub token: Option<Value>,
    /// How many more expressions and statements may begin. Some begin others whatever their size, so this ends it.
    pub fuel: u32,
    pub features: Features,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Function,
    Kernel,
    /// A function that another generated one calls.
    Callee,
}

#[derive(Clone, PartialEq)]
pub enum Known {
    Value(Value, Type),
    Place(Place),
    /// A loop counter that stays between 0 and this.
    Counter(Value, u64),
    /// An `i32` that differs between the threads of a wave.
    ThreadId(Value),
}

impl<'a> Builder<'a> {
    /// Appends to the entry block, which is created if `function` has none.
    pub fn new(
        module: &'a mut Module,
        target: &'a Target,
        dice: &'a Dice,
        swarm: Swarm,
        mut function: Function,
    ) -> Self {
        let block = function.order.first().copied().unwrap_or_else(|| function.add_block(Some(Name::new("entry"))));
        let prologue = function.blocks.push(Block::default());
        let params = function.params.iter().zip(0..);
        let everywhere = params.map(|(param, index)| Known::Value(Value::Param(index), param.ty.clone())).collect();
        Self {
            module,
            target,
            dice,
            swarm,
            constants: Constants::default(),
            function,
            role: Role::Function,
            block,
            prologue,
            scope: Vec::new(),
            everywhere,
            waiting: Vec::new(),
            joins: Vec::new(),
            pinned: FxHashSet::default(),
            token: None,
            fuel: 8,
            features: Features::default(),
        }
    }

    pub fn finish(mut self) -> (&'a mut Module, Function, Features) {
        let prologue = std::mem::take(&mut self.function.blocks[self.prologue].insts);
        let entry = self.function.order[0];
        self.function.blocks[entry].insts.splice(0..0, prologue);
        (self.module, self.function, self.features)
    }

    /// Emits straight-line code that uses nothing from `scope` at the function's start.
    pub fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let block = std::mem::replace(&mut self.block, self.prologue);
        let result = emit(self);
        self.block = block;
        result
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.swarm.has(feature)
    }

    /// Whether to use a feature here, if the function drew it. A yes is recorded.
    pub fn tries(&mut self, feature: Feature, percent: u32) -> bool {
        let yes = self.has(feature) && self.dice.chance(percent);
        if yes {
            self.features.insert(feature);
        }
        yes
    }

    pub fn known(&self) -> impl Iterator<Item = &Known> {
        self.everywhere.iter().chain(&self.scope)
    }

    pub fn type_of(&self, value: &Value) -> Type {
        self.function.type_of(value)
    }

    pub fn is_pinned(&self, id: InstId) -> bool {
        self.pinned.contains(&id)
    }

    /// A name for a global that belongs to this function.
    pub fn unused_name(&self, kind: &str) -> Name {
        let mut names = (0..).map(|index| Name::new(format!("{}.{kind}{index}", self.function.name)));
        names.find(|name| self.module.global(name).is_none()).expect("a module has finitely many names")
    }

    pub fn add_param(&mut self, ty: Type, attrs: Attrs) -> Value {
        let index = self.function.params.len();
        let letter = if ty.address_space().is_some() { 'p' } else { 'a' };
        self.function.params.push(Param { ty, attrs, name: Some(Name::new(format!("{letter}{index}"))) });
        Value::Param(index as u32)
    }

    /// Appends an instruction as it is, and lets later ones use its result.
    pub fn offer(&mut self, inst: Inst) -> Value {
        let ty = inst.ty.clone();
        let value = Value::Inst(self.function.append(self.block, inst));
        note_type(&ty, &mut self.features);
        if is_plain(&ty) {
            self.scope.push(Known::Value(value.clone(), ty));
        }
        value
    }

    /// As `offer`, with flags drawn at random.
    pub fn emit(&mut self, mut inst: Inst) -> Value {
        inst.flags |= self.draw_flags(&inst);
        self.offer(inst)
    }

    /// Appends an instruction that must stay as it is.
    pub fn pin(&mut self, inst: Inst) -> Value {
        let id = self.function.append(self.block, inst);
        self.pinned.insert(id);
        id.into()
    }

    pub fn draw_flags(&mut self, inst: &Inst) -> Flags {
        let legal = self.target.legal_flags(inst);
        let dice = self.dice;
        let some = |flags: Flags, percent| flags.iter().filter(|_| dice.chance(percent)).collect::<Flags>();
        if legal != Flags::FAST {
            let drawn = !legal.is_empty() && self.tries(Feature::PoisonFlags, 55);
            return if drawn { some(legal, 60).difference(always_poison(inst)) } else { Flags::empty() };
        }
        let strict = Flags::NNAN | Flags::NINF | Flags::NSZ;
        let mut flags = if self.tries(Feature::FastMath, 55) { some(strict, 55) } else { Flags::empty() };
        if self.tries(Feature::LooseMath, 60) {
            flags |= some(Flags::FAST.difference(strict), 70);
        }
        flags.difference(always_poison(inst))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(self.binary_inst(op, left, right))
    }

    pub fn binary_inst(&self, op: BinaryOp, left: Value, right: Value) -> Inst {
        Inst::new(Op::Binary(op), self.type_of(&left), [left, right])
    }

    /// A pinned operation with a constant, without flags.
    pub fn pin_binary(&mut self, op: BinaryOp, left: Value, right: i128) -> Value {
        let right = crate::constants::int(&self.type_of(&left), right).into();
        self.pin(self.binary_inst(op, left, right))
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: &Type) -> Value {
        self.emit(Inst::new(Op::Cast(op), to.clone(), [value]))
    }

    /// An `icmp` or an `fcmp`.
    pub fn compare_inst(&self, op: Op, left: Value, right: Value) -> Inst {
        Inst::new(op, self.type_of(&left).with_scalar(Type::BOOL), [left, right])
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.emit(self.compare_inst(Op::ICmp(predicate), left, right))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Inst::new(Op::Select, self.type_of(&if_true), [condition, if_true, if_false]))
    }

    /// One of these that the version has. It has the first.
    pub fn pick_intrinsic(&self, choices: &[Intrinsic]) -> Intrinsic {
        let available = choices.iter().copied().filter(|choice| choice.since() <= self.target.version);
        self.dice.any(available).unwrap_or(choices[0])
    }

    /// None if the intrinsic has no such signature.
    pub fn intrinsic_inst(&mut self, intrinsic: Intrinsic, result: &Type, args: Vec<Value>) -> Option<Inst> {
        let params = args.iter().map(|arg| self.type_of(arg)).collect();
        Some(Inst::call_to(self.module.declare_intrinsic(intrinsic, result.clone(), params)?, args))
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, result: &Type, args: Vec<Value>) -> Option<Value> {
        let mut inst = self.intrinsic_inst(intrinsic, result, args)?;
        self.promise_result(&mut inst);
        Some(self.emit(inst))
    }

    /// A call of an external function, which is declared with `attrs` unless it already is.
    pub fn external_call(&mut self, name: &str, result: &Type, args: Vec<Value>, attrs: Attrs) -> Inst {
        let params: Vec<Type> = args.iter().map(|arg| self.type_of(arg)).collect();
        let new = !self.module.functions.contains_key(name);
        let callee = self.module.declare(Name::new(name), result.clone(), params);
        if new {
            callee.attrs = attrs;
            if !name.starts_with("llvm.") {
                callee.calling_convention = self.target.function_convention().map(Into::into);
            }
        }
        let mut inst = Inst::call_to(callee, args);
        self.control_convergence(&mut inst);
        inst
    }

    /// If `inst` is a convergent call, makes the function convergent and ties the call to the current token.
    pub fn control_convergence(&mut self, inst: &mut Inst) {
        if !self.module.call_has(inst, "convergent") {
            return;
        }
        if !self.function.attrs.has("convergent") {
            self.function.attrs = self.function.attrs.with(word("convergent"));
        }
        if let Some(token) = &self.token {
            set_token(inst, token.clone());
        }
    }

    /// A constant of `ty`, whose lanes may differ or be poison.
    pub fn constant(&mut self, ty: &Type) -> Value {
        let (dice, element) = (self.dice, ty.scalar());
        if self.tries(Feature::Undef, 10) {
            return Constant::undef(ty.clone()).into();
        }
        self.constant_by(ty, true, |constants| constants.scalar(dice, element))
    }

    /// A constant whose scalars `draw` gives, mostly the same in each lane.
    pub fn constant_by(&mut self, ty: &Type, holes: bool, draw: impl Fn(&Constants) -> Constant) -> Value {
        let (first, uniform) = (draw(&self.constants), self.dice.chance(65));
        let holes = holes && ty.lanes() > Some(1) && self.tries(Feature::Poison, 50);
        let kept = self.dice.below(ty.lanes().unwrap_or(1));
        by_lanes(ty, |lane| match () {
            _ if lane == kept => first.clone(),
            _ if holes && self.dice.chance(40) => self.hole(ty.scalar()),
            _ if uniform => first.clone(),
            _ => draw(&self.constants),
        })
        .into()
    }

    /// What a front end writes for a value that does not matter.
    pub fn hole(&self, ty: &Type) -> Constant {
        if self.has(Feature::Undef) { Constant::undef(ty.clone()) } else { Constant::poison(ty.clone()) }
    }
}

/// Gives a call this convergence token, in place of any that it has.
pub fn set_token(inst: &mut Inst, token: Value) {
    let position = inst.args().len();
    let Op::Call(call) = &mut inst.op else { return };
    if call.bundles.is_empty() {
        call.bundles.push((Text::new("convergencectrl"), 1));
        inst.operands.insert(position, token);
    } else {
        inst.operands[position] = token;
    }
}

/// Whether it is an integer, a float, an opaque pointer or a fixed vector of them.
pub fn is_plain(ty: &Type) -> bool {
    !matches!(ty, Type::ScalableVector(..)) && matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Ptr(_, None))
}

/// The flags whose promise the operands break whatever the input.
pub fn always_poison(inst: &Inst) -> Flags {
    let constants = inst.operands.iter().filter_map(Value::as_const).filter(|c| c.ty().float_kind().is_some());
    let floats = constants.filter_map(scalars_of).flatten().filter_map(|scalar| float_value(&scalar));
    let broken = floats.map(|value| match value {
        _ if inst.op == Op::Select => Flags::empty(),
        _ if value.is_nan() => Flags::NNAN,
        _ if value.is_infinite() => Flags::NINF,
        _ => Flags::empty(),
    });
    broken.collect()
}

pub fn i32_value(value: impl Into<i128>) -> Value {
    Constant::int(32, value.into()).into()
}
