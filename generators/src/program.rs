//! Whole functions.

use crate::builder::{Builder, Role};
use crate::dialect::word;
use crate::dice::Dice;
use crate::emit::wave_table::Vendor;
use crate::emit::{call, control, wave};
use crate::swarm::{Swarm, choose_profile};
use crate::target::Target;
use crate::{Case, Config, Feature, Features, Profile, stress};
use lockstep_ir::{Attr, Function, Inst, InstId, Module, Name, SecondaryMap, Text, Type, Value};

/// Adds the function of this seed to `module`, with its callees and variables.
pub fn add_case(module: &mut Module, target: &Target, seed: u64, config: &Config) -> Case {
    let dice = Dice::new(seed);
    let profile = if config.profile == Profile::Default { choose_profile(&dice, &config.bias) } else { config.profile };
    let mut swarm = Swarm::draw(profile, &dice, &config.bias, config.hazards == Some(true));
    swarm.vendor = Vendor::draw(profile, target, &dice);
    let name = Name::new(format!("f{seed}"));
    let mut b = Builder::new(module, target, &dice, swarm, Function::new(name.clone(), Type::Void, []));

    let ty = b.any_type();
    if b.tries(Feature::Kernel, 100) {
        b.role = Role::Kernel;
    }
    wave::open_convergence_region(&mut b);
    body(&mut b, &ty, dice.low(2..=profile.recipe().size));
    let (function, features) = finish(b);
    module.add_function(function);
    Case { name, seed, features }
}

/// Computes a value of type `ty` around the function's lead feature, and returns or stores it.
pub fn body(b: &mut Builder, ty: &Type, size: u32) {
    if b.role != Role::Kernel {
        b.function.result = ty.clone();
    }
    b.fuel = size + size / 2 + 4;
    let mut parts = Vec::new();
    if b.dice.chance(60) {
        parts.extend(control::recurring_value(b, 0));
    }
    for _ in 0..b.dice.between(0..=2) {
        b.statement(b.dice.low(0..=2));
    }
    let mut rest = size;
    if let Some(lead) = b.swarm.lead {
        rest = b.dice.low(0..=size / 2);
        let lead_type = if b.dice.chance(75) { ty.clone() } else { b.any_type() };
        parts.extend(b.produce(lead, &lead_type, size - rest));
        if b.dice.chance(25) {
            parts.extend(control::recurring_value(b, 0));
        }
    }
    let result = b.value_from(parts, ty, rest);
    if b.dice.chance(40) {
        b.statement(b.dice.low(0..=2));
    }
    leave(b, result);
}

/// Ends the current block by handing `result` to whoever runs the function.
pub fn leave(b: &mut Builder, result: Value) {
    if b.role == Role::Kernel {
        call::observe(b, result);
        b.pin(Inst::ret(None));
    } else {
        b.pin(Inst::ret(Some(result)));
    }
}

/// Gives the function its attributes, and drops what it computed in vain.
pub fn finish(mut b: Builder) -> (Function, Features) {
    let convention = if b.role == Role::Kernel { b.target.kernel_convention() } else { b.target.function_convention() };
    b.function.calling_convention = convention.map(Into::into);
    if !b.swarm.floats.is_empty() && b.tries(Feature::DenormalMode, 100) {
        let modes = ["preserve-sign,preserve-sign", "positive-zero,positive-zero", "ieee,preserve-sign"];
        let mode = Attr::String(Text::new("denormal-fp-math"), Some(Text::new(b.dice.pick(&modes))));
        b.function.attrs = b.function.attrs.with(mode);
    }
    if b.role != Role::Kernel && b.tries(Feature::ValueAttributes, 25) {
        let restriction = b.restriction(&b.function.result).filter(|_| b.dice.chance(50));
        b.function.result_attrs = [restriction.unwrap_or_else(|| word("noundef"))].into_iter().collect();
    }
    let (debug_info, target) = (b.tries(Feature::DebugInfo, 100), b.target);
    let (module, mut function, features) = b.finish();
    remove_dead_code(module, &mut function);
    if debug_info {
        stress::debug_info::describe(module, target, &mut function);
    }
    (function, features)
}

fn remove_dead_code(module: &Module, function: &mut Function) {
    let roots = function.instructions().filter(|(_, inst)| module.has_side_effects(inst));
    let mut pending: Vec<InstId> = roots.map(|(id, _)| id).collect();
    let mut live: SecondaryMap<InstId, bool> = SecondaryMap::new();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut live[id], true) {
            pending.extend(function.insts[id].operands.iter().filter_map(Value::as_inst));
        }
    }
    function.retain_insts(|id, _| live[id]);
}
