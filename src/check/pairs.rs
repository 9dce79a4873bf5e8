//! Chooses the functions to compare in modules that the user gives.

use super::{definition, dropped, visible};
use crate::outcome::{FailureKind, Outcome};
use lockstep_ir::{Constant, Function, Module, Name, Value};
use lockstep_oracles::Subject;
use std::borrow::Cow;

/// A function, and what stands for it on the other side.
pub struct Pair<'a> {
    pub source: Subject<'a>,
    target_module: Cow<'a, Module>,
    target_name: Name,
}

impl Pair<'_> {
    pub fn target(&self) -> Subject<'_> {
        Subject { module: &self.target_module, function: &self.target_module.functions[&self.target_name] }
    }
}

/// The pairs to judge, and the functions that should have a partner but have none.
#[derive(Default)]
pub struct Pairing<'a> {
    pub pairs: Vec<Pair<'a>>,
    pub unpaired: Vec<(&'a Function, Outcome)>,
}

impl<'a> Pairing<'a> {
    /// Pairs the externally visible functions of the same name. None if no definition at all has a namesake.
    pub fn by_name(source: &'a Module, target: &'a Module) -> Option<Self> {
        source.functions.keys().find(|name| definition(source, name).and(definition(target, name)).is_some())?;
        let mut pairing = Self::default();
        for function in visible(source) {
            if definition(target, &function.name).is_some() {
                let (target_module, target_name) = (Cow::Borrowed(target), function.name.clone());
                pairing.pairs.push(Pair { source: Subject { module: source, function }, target_module, target_name });
            } else {
                pairing.unpaired.extend(dropped(function).map(|outcome| (function, outcome)));
            }
        }
        Some(pairing)
    }

    /// Pairs `@srcX` with `@tgtX` for every suffix.
    pub fn by_prefix(module: &'a Module) -> Self {
        let mut pairing = Self::default();
        for function in module.functions.values().filter(|function| !function.is_declaration()) {
            let Some((partner, is_source)) = partner_of(&function.name) else { continue };
            let is_helper = || module.functions.values().any(|caller| mentions(caller, &function.name));
            match module.functions.get(partner.as_str()).filter(|partner| !partner.is_declaration()) {
                Some(target) if is_source => pairing.pairs.push(pair_in_place(module, function, target)),
                None if !is_helper() => {
                    let outcome = Outcome::failed(FailureKind::Unsupported, format!("@{partner} is not defined"));
                    pairing.unpaired.push((function, outcome));
                }
                _ => {}
            }
        }
        pairing
    }
}

/// `tgtX` for `srcX` and the reverse, and whether `name` is the source.
fn partner_of(name: &Name) -> Option<(String, bool)> {
    let bare = name.as_str().trim_start_matches('"');
    [("src", "tgt", true), ("tgt", "src", false)].into_iter().find_map(|(own, other, is_source)| {
        bare.starts_with(own).then(|| (name.as_str().replacen(own, other, 1), is_source))
    })
}

/// The target is the source after a transformation, so where it names itself it means the source's symbol.
fn pair_in_place<'a>(module: &'a Module, source: &'a Function, target: &'a Function) -> Pair<'a> {
    let subject = Subject { module, function: source };
    if mentions(target, &target.name) && !module.extract([&target.name]).functions.contains_key(&source.name) {
        let mut renamed = module.clone();
        renamed.functions.shift_remove(&source.name);
        renamed.rename_global(&target.name, source.name.clone());
        return Pair { source: subject, target_module: Cow::Owned(renamed), target_name: source.name.clone() };
    }
    Pair { source: subject, target_module: Cow::Borrowed(module), target_name: target.name.clone() }
}

fn mentions(function: &Function, name: &Name) -> bool {
    fn within(constant: &Constant, name: &Name) -> bool {
        constant.symbol() == Some(name) || constant.parts().iter().any(|part| within(part, name))
    }
    let operands = function.instructions().flat_map(|(_, inst)| &inst.operands);
    operands.filter_map(Value::as_const).any(|constant| within(constant, name))
}
