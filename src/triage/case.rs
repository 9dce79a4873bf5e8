//! A reproducer in canonical form, and the measure that every step of a reduction must lower.

use lockstep_ir::analysis::{Cfg, Dominators, Loops};
use lockstep_ir::{BinaryOp, Constant, ConstantKind, Function, Inst, InstId, Module, Name, Op, Type, Value};
use rustc_hash::FxHashSet;

/// A verified module that holds its roots and nothing that they do not need.
#[derive(Clone)]
pub struct Case {
    pub module: Module,
    /// The globals that stay although nothing refers to them. A miscompile has one: the function that is judged.
    pub roots: Vec<Name>,
    pub text: String,
    pub weight: Weight,
    /// The places that are plainly undefined. No step may add one.
    pub hazards: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    /// Instructions and blocks.
    pub size: usize,
    /// Flags, attributes, lanes, constants and shared operands.
    detail: usize,
}

impl Case {
    pub fn new(module: &Module, roots: Vec<Name>) -> Self {
        let module = Module { source_filename: None, ..module.extract(&roots) };
        let size = definitions(&module).map(|function| function.instructions().count() + function.order.len()).sum();
        let weight = Weight { size, detail: module_detail(&module) + roots.len() };
        let hazards = definitions(&module).map(hazards).sum();
        Self { text: module.to_string(), module, roots, weight, hazards }
    }

    /// The whole of `module`.
    pub fn whole(module: &Module) -> Self {
        let functions = definitions(module).map(|function| &function.name);
        Self::new(module, functions.chain(module.variables.keys()).chain(module.aliases.keys()).cloned().collect())
    }

    /// The same case, with the line numbers of its own text.
    pub fn reread(self) -> Self {
        Self { module: crate::input::parse(self.text.as_bytes()).unwrap_or(self.module), ..self }
    }

    /// Whether nothing depends on the name and signature of `function`.
    pub fn is_free(&self, function: &Name) -> bool {
        let module = &self.module;
        let operands = definitions(module).flat_map(Function::instructions).flat_map(|(_, inst)| &inst.operands);
        let mut constants = (operands.filter_map(Value::as_const))
            .chain(module.variables.values().filter_map(|variable| variable.initializer.as_ref()))
            .chain(module.aliases.values().map(|alias| &alias.target));
        let mut metadata = module.metadata.values().flat_map(|node| &node.operands);
        !constants.any(|constant| mentions(constant, function))
            && !metadata.any(|operand| {
                matches!(operand, lockstep_ir::Metadata::Value(Value::Const(constant)) if mentions(constant, function))
            })
    }
}

fn mentions(constant: &Constant, name: &Name) -> bool {
    constant.symbol() == Some(name) || constant.parts().iter().any(|part| mentions(part, name))
}

pub fn definitions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.values().filter(|function| !function.is_declaration())
}

pub fn count_instructions(module: &Module) -> usize {
    definitions(module).map(|function| function.instructions().count()).sum()
}

fn module_detail(module: &Module) -> usize {
    let initialized = module.variables.values().filter(|variable| variable.initializer.is_some()).count();
    let settings = usize::from(module.triple.is_some()) + usize::from(module.data_layout.is_some());
    let globals = module.variables.len() + initialized + module.named_metadata.len() + module.inline_asm.len();
    settings + globals + definitions(module).map(function_detail).sum::<usize>()
}

fn function_detail(function: &Function) -> usize {
    let attrs = function.params.iter().map(|param| &param.attrs).chain([&function.attrs, &function.result_attrs]);
    let mut detail = attrs.map(|attrs| attrs.iter().len()).sum::<usize>()
        + function.metadata.len()
        + usize::from(function.calling_convention.is_some())
        + usize::from(function.properties != Default::default());
    let mut used = FxHashSet::default();
    for (_, inst) in function.instructions() {
        detail += inst.flags.bits().count_ones() as usize + inst.metadata.len() + inst.debug_records.len();
        // What a pass forwards from memory is a step towards the fold that goes wrong.
        detail += 4 * usize::from(matches!(inst.op, Op::Load(_)));
        // A pass keeps names but not numbers, so only names show what it rewrote.
        detail += usize::from(inst.name.is_none() && inst.ty != Type::Void);
        if let Some(call) = inst.call() {
            let attrs = call.arg_attrs.iter().chain([&call.attrs, &call.result_attrs]);
            detail += attrs.map(|attrs| attrs.iter().len()).sum::<usize>() + usize::from(call.tail.is_some());
        }
        for operand in &inst.operands {
            detail += 1 + type_detail(&function.type_of(operand));
            detail += match operand {
                Value::Const(constant) => constant_detail(constant),
                _ => usize::from(!used.insert(operand)),
            };
        }
    }
    detail
}

fn type_detail(ty: &Type) -> usize {
    ty.lanes().map_or(0, |lanes| 8 + lanes as usize)
}

/// More than any argument, so that a constant stays only where it matters.
fn constant_detail(constant: &Constant) -> usize {
    match constant.kind() {
        ConstantKind::Zero | ConstantKind::Float(0) => 2,
        ConstantKind::Int(_) => 2 + constant.as_u64().map_or(2, |value| value.min(2) as usize),
        ConstantKind::Undef | ConstantKind::Poison => 6,
        ConstantKind::Aggregate(parts) => {
            let unequal = parts.iter().any(|part| *part != parts[0]);
            parts.iter().map(constant_detail).max().unwrap_or(2) + usize::from(unequal)
        }
        _ => 4 + constant.parts().iter().map(constant_detail).sum::<usize>(),
    }
}

fn hazards(function: &Function) -> usize {
    let undefined = function.instructions().filter(|(_, inst)| is_always_undefined(inst)).count();
    undefined + unwritten_loads(function) + endless_loops(function)
}

fn is_always_undefined(inst: &Inst) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    fn is_unset(constant: &Constant) -> bool {
        matches!(constant.kind(), ConstantKind::Undef | ConstantKind::Poison)
    }
    fn has_zero(constant: &Constant) -> bool {
        is_unset(constant)
            || *constant == Constant::zero(constant.ty().clone())
            || constant.parts().iter().any(has_zero)
    }
    let operand = |index: usize| inst.operands.get(index).and_then(Value::as_const);
    let is_null = |index| operand(index).is_some_and(|pointer| pointer.parts().is_empty() && has_zero(pointer));
    match inst.op {
        Op::Binary(UDiv | SDiv | URem | SRem) => operand(1).is_some_and(has_zero),
        Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => is_null(0),
        Op::Store(_) => is_null(1),
        Op::Br | Op::Switch => operand(0).is_some_and(is_unset),
        Op::Unreachable => true,
        _ if inst.intrinsic() == Some(lockstep_ir::intrinsics::Intrinsic::Assume) => is_null(0),
        _ => false,
    }
}

/// The loads from stack slots that nothing writes.
fn unwritten_loads(function: &Function) -> usize {
    let is_offset = |inst: &Inst| matches!(inst.op, Op::GetElementPtr(_) | Op::Cast(_));
    let slot = |pointer: &Value| -> Option<InstId> {
        let base = |&id: &InstId| Some(&function.insts[id]).filter(|inst| is_offset(inst))?.operands[0].as_inst();
        let last = std::iter::successors(pointer.as_inst(), base).take(8).last()?;
        matches!(function.insts[last].op, Op::Alloca { .. }).then_some(last)
    };
    let (mut loaded, mut written) = (Vec::new(), FxHashSet::default());
    for (_, inst) in function.instructions().filter(|(_, inst)| !is_offset(inst)) {
        let slots = inst.operands.iter().filter_map(slot);
        if matches!(inst.op, Op::Load(_)) { loaded.extend(slots) } else { written.extend(slots) }
    }
    loaded.iter().filter(|slot| !written.contains(slot)).count()
}

/// The loops that never end once they repeat, because no exit depends on an instruction.
fn endless_loops(function: &Function) -> usize {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut ending = FxHashSet::default();
    for &block in &function.order {
        let varies = function.terminator(block).is_some_and(|exit| exit.operands.iter().any(|v| v.as_inst().is_some()));
        let leaves = |&id: &_| function.successors(block).iter().any(|&next| !loops.contains(id, next));
        ending.extend(loops.innermost(block).filter(|id| varies && leaves(id)));
    }
    loops.iter().count() - ending.len()
}
