//! Valid variants of given functions. Tests and real code already reach a compiler's rewrites; one or two small
//! changes probe the conditions that guard them.

pub mod edit;
mod retype;

use crate::builder::{Builder, Known, is_plain};
use crate::dice::Dice;
use crate::emit::call;
use crate::expression::values_of;
use crate::recipe::{CONVERSIONS, FLOAT_BASICS, FLOAT_EXTRAS, INT_BASICS, INT_EXTRAS, LANES};
use crate::swarm::{Swarm, note_type};
use crate::target::Target;
use crate::{Case, Config, Feature, Features};
use edit::{Edit, free_operands, is_supported, set_operand};
use lockstep_ir::analysis::{Cfg, Dominators};
use lockstep_ir::{
    Attr, BlockId, Function, GlobalProperties, Inst, InstId, Module, Name, Op, TailKind, Type, Value, verify_function,
};

/// Larger functions cost more to copy and to judge than their variants are worth.
const LARGEST: usize = 5000;

/// What inserted code may hold.
const ODDS: &[(u32, &[Feature])] = &[
    (70, INT_BASICS),
    (70, FLOAT_BASICS),
    (60, &[Feature::PoisonFlags, Feature::FastMath, Feature::Twin, Feature::Poison]),
    (35, CONVERSIONS),
    (35, LANES),
    (25, INT_EXTRAS),
    (25, FLOAT_EXTRAS),
    (5, &[Feature::LooseMath]),
];

const EDITS_IN_CONTEXT: &[(Feature, f32, Edit)] = &[
    (Feature::EditOperand, 2.0, replace_operand),
    (Feature::InsertInstruction, 1.5, insert_code),
    (Feature::ExtraUse, 0.5, add_use),
    (Feature::EditAttribute, 0.4, signature_promise),
    (Feature::EditType, 1.0, retype::whole_function),
];

pub fn mutants(original: &Module, seeds: impl IntoIterator<Item = u64>, config: &Config) -> (Module, Vec<Case>) {
    let mut subjects: Vec<&Function> = original.functions.values().filter(|function| can_vary(function)).collect();
    // An internal function is written for what its callers pass, so it is the last resort.
    if subjects.iter().any(|function| !function.properties.linkage.is_local()) {
        subjects.retain(|function| !function.properties.linkage.is_local());
    }
    let chosen =
        seeds.into_iter().filter_map(|seed| Some((seed, subjects[seed.checked_rem(subjects.len() as u64)? as usize])));
    let chosen: Vec<(u64, &Function)> = chosen.collect();
    let mut module = original.extract(chosen.iter().map(|(_, subject)| &subject.name));
    let target = Target::of(original, config.version);
    let cases: Vec<Case> = chosen
        .into_iter()
        .filter_map(|(seed, subject)| add_mutant(&mut module, &target, subject, seed, config))
        .collect();
    (module.extract(cases.iter().map(|case| &case.name)), cases)
}

/// Whether the function is free of what has rules of its own: exceptions, block addresses and special calls.
fn can_vary(function: &Function) -> bool {
    let is_special = |inst: &Inst| {
        matches!(inst.op, Op::Invoke(_) | Op::CallBr(_) | Op::IndirectBr | Op::LandingPad { .. } | Op::Resume)
            || inst.call().is_some_and(|call| call.tail == Some(TailKind::MustTail))
            || inst.flags.intersects(lockstep_ir::Flags::SWIFTERROR | lockstep_ir::Flags::INALLOCA)
            || inst.callee().is_some_and(|name| name.as_str().starts_with("llvm.experimental.deoptimize"))
    };
    let special_param =
        function.params.iter().any(|param| param.attrs.has("swifterror") || param.attrs.type_of("inalloca").is_some());
    let special =
        special_param || function.attrs.has("naked") || function.instructions().any(|(_, inst)| is_special(inst));
    !special && !function.is_declaration() && function.insts.len() <= LARGEST
}

fn add_mutant(module: &mut Module, target: &Target, subject: &Function, seed: u64, config: &Config) -> Option<Case> {
    let name = subject.name.as_str();
    // A quoted or numbered name is not worth keeping.
    let stem = if name.starts_with(|c: char| c == '"' || c.is_ascii_digit()) { "f" } else { name };
    let name = Some(Name::new(format!("{stem}.m{seed}"))).filter(|name| module.global(name).is_none())?;
    let dice = Dice::new(seed);
    let mut b = Builder::new(module, target, &dice, swarm_for(subject, &dice, config), copy_of(subject, name.clone()));
    for (_, inst) in subject.instructions() {
        inst.operands.iter().filter_map(Value::as_const).for_each(|constant| b.constants.remember(constant));
    }

    let edits: Vec<_> = edit::LOCAL_EDITS.iter().chain(EDITS_IN_CONTEXT).collect();
    let (mut features, mut left) = (Features::default(), dice.pick(&[1, 1, 1, 1, 2, 2, 2, 3, 4]));
    for _ in 0..40 {
        let weight = |edit: &&(Feature, f32, Edit)| edit.1 * config.bias.factor(edit.0);
        let (Some(&&(feature, _, run)), Some((id, _))) =
            (dice.weighted(&edits, weight), dice.any(b.function.instructions()))
        else {
            break;
        };
        if run(&mut b, id).is_some() {
            features.insert(feature);
            left -= 1;
        }
        if left == 0 {
            break;
        }
    }
    let (module, function, _) = b.finish();
    // The given function may follow rules that the edits do not know.
    verify_function(module, &function).ok()?;
    function.instructions().for_each(|(_, inst)| note_type(&inst.ty, &mut features));
    module.add_function(function);
    Some(Case { name, seed, features })
}

/// An externally visible copy. Debug information goes, since a subprogram belongs to one function.
fn copy_of(subject: &Function, name: Name) -> Function {
    let properties =
        GlobalProperties { address_space: subject.properties.address_space, ..GlobalProperties::default() };
    let mut copy = Function { name, properties, line: 0, ..subject.clone() };
    let described = copy.metadata.extract_if(.., |attachment| attachment.kind == "dbg").count() > 0;
    copy.retain_insts(|_, inst| !inst.intrinsic().is_some_and(|intrinsic| intrinsic.is_debug_info()));
    for inst in copy.insts.values_mut() {
        inst.debug_records.clear();
        inst.metadata.retain(|attachment| match attachment.kind.as_str() {
            "dbg" | "DIAssignID" => false,
            "llvm.loop" | "heapallocsite" => !described,
            _ => true,
        });
        inst.line = 0;
    }
    copy
}

/// Features for inserted code, with the types that the function already has.
fn swarm_for(subject: &Function, dice: &Dice, config: &Config) -> Swarm {
    let mut swarm = Swarm::of_odds(ODDS, dice, &config.bias);
    let types = subject.params.iter().map(|param| &param.ty).chain(subject.instructions().map(|(_, inst)| &inst.ty));
    let types: Vec<&Type> = types.filter(|ty| is_supported(ty)).collect();
    if !types.is_empty() {
        swarm.scalars = types.iter().map(|ty| ty.scalar().clone()).collect();
    }
    swarm.widths = types.iter().filter_map(|ty| ty.int_width()).filter(|&width| width > 1).chain([8]).collect();
    swarm.floats = types.iter().filter_map(|ty| ty.float_kind()).collect();
    swarm.lanes = types.iter().filter_map(|ty| ty.lanes()).collect();
    swarm
}

/// Runs `build` with the insertion point just before `id`, and the values that dominate it in scope.
fn before<T>(b: &mut Builder, id: InstId, build: impl FnOnce(&mut Builder) -> Option<T>) -> Option<T> {
    (b.function.insts[id].op != Op::Phi).then_some(())?;
    let block = b.function.inst_blocks()[id]?;
    let dominators = Dominators::new(&Cfg::new(&b.function));
    let mut chain: Vec<BlockId> = std::iter::successors(Some(block), |&block| dominators.immediate(block)).collect();
    chain.reverse();
    let position = b.function.blocks[block].insts.iter().position(|&other| other == id)?;
    let rest = b.function.blocks[block].insts.split_off(position);
    let earlier =
        chain.iter().flat_map(|&block| &b.function.blocks[block].insts).map(|&id| (id, &b.function.insts[id]));
    // A call with a bundle may not be repeated just anywhere.
    let usable = earlier.filter(|(_, inst)| is_plain(&inst.ty) && inst.bundles().next().is_none());
    b.scope = usable.map(|(id, inst)| Known::Value(id.into(), inst.ty.clone())).collect();
    b.block = block;
    let result = build(b);
    b.function.blocks[block].insts.extend(rest);
    result
}

/// Puts what `new` makes of an operand in its place.
fn rewire(b: &mut Builder, id: InstId, new: impl FnOnce(&mut Builder, &Value, &Type) -> Option<Value>) -> Option<()> {
    let index = b.dice.any(free_operands(b, &b.function.insts[id]))?;
    let old = b.function.insts[id].operands[index].clone();
    let value = before(b, id, |b| new(b, &old, &b.type_of(&old))).filter(|value| *value != old)?;
    set_operand(b, id, index, value);
    Some(())
}

/// Another value of the function, a new parameter or a constant.
fn replace_operand(b: &mut Builder, id: InstId) -> Option<()> {
    rewire(b, id, |b, old, ty| match b.dice.below(10) {
        0..=1 if is_supported(ty) => Some(b.constant(ty)),
        2 if is_supported(ty) => Some(b.new_input(ty)),
        _ => b
            .dice
            .any(values_of(&b.everywhere, ty).chain(values_of(&b.scope, ty)).filter(|other| *other != old))
            .cloned(),
    })
}

fn insert_code(b: &mut Builder, id: InstId) -> Option<()> {
    rewire(b, id, |b, old, ty| is_supported(ty).then(|| b.value_from(vec![old.clone()], ty, b.dice.low(1..=2))))
}

/// Many rewrites take another path, or must take more care, when a value has other uses.
fn add_use(b: &mut Builder, id: InstId) -> Option<()> {
    let operands = b.function.insts[id]
        .operands
        .iter()
        .filter(|value| value.as_inst().is_some() && is_supported(&b.type_of(value)));
    let value = b.dice.any(operands)?.clone();
    before(b, id, |b| {
        call::observe(b, value);
        Some(())
    })?;
    // The call has effects that the function may have promised not to have.
    let broken = ["readnone", "readonly", "writeonly", "argmemonly", "speculatable", "nosync", "nofree", "norecurse"];
    let holds = |attr: &&Attr| {
        !matches!(attr, Attr::Memory(_)) && !matches!(attr, Attr::Word(word) if broken.contains(&word.as_str()))
    };
    b.function.attrs = b.function.attrs.iter().filter(holds).cloned().collect();
    Some(())
}

fn signature_promise(b: &mut Builder, _: InstId) -> Option<()> {
    let index = b.dice.index(b.function.params.len() + 1);
    match b.function.params.get(index) {
        Some(param) => b.function.params[index].attrs = edit::other_promises(b, &param.attrs, &param.ty)?,
        None => b.function.result_attrs = edit::other_promises(b, &b.function.result_attrs, &b.function.result)?,
    }
    Some(())
}
