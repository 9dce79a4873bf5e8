//! Edits of the module around a function.

use super::{Edits, spans};
use crate::triage::case::definitions;
use lockstep_ir::{Function, GlobalProperties, Linkage, Module};

fn is_first(module: &Module, function: &Function) -> bool {
    definitions(module).next().is_some_and(|first| first.name == function.name)
}

/// Keeps or drops some of the roots, or makes a callee the only one.
pub fn drop_roots(module: &Module, function: &Function, edits: &mut Edits) {
    let count = module.functions.len() + module.variables.len() + module.aliases.len();
    if count > 1 && is_first(module, function) {
        // In shares of the roots, whose number only the draft knows.
        for span in spans(count, false).skip(1) {
            for keep in [true, false] {
                let span = span.clone();
                edits.add(move |draft| {
                    let total = Some(draft.roots.len()).filter(|&total| total > 1)?;
                    let roots = std::mem::take(&mut draft.roots).into_iter().enumerate();
                    let chosen = roots.filter(|(at, _)| span.contains(&(at * count / total)) == keep);
                    draft.roots = chosen.map(|(_, root)| root).collect();
                    (1..total).contains(&draft.roots.len()).then_some(())
                });
            }
        }
    }
    if definitions(module).nth(1).is_some() {
        edits.add(|draft| {
            draft.roots = vec![draft.function.name.clone()];
            make_external(&mut draft.function.properties);
            Some(())
        });
    }
}

/// Turns definitions into declarations.
pub fn drop_definitions(module: &Module, function: &Function, edits: &mut Edits) {
    edits.add(|draft| {
        (!draft.roots.contains(&draft.function.name)).then_some(())?;
        let function = &mut draft.function;
        function.order.clear();
        function.metadata.clear();
        function.personality = None;
        make_external(&mut function.properties);
        Some(())
    });
    if is_first(module, function) {
        for span in spans(module.variables.len(), false) {
            edits.add(move |draft| {
                for variable in draft.module.variables[span.clone()].values_mut() {
                    variable.initializer = None;
                    make_external(&mut variable.properties);
                }
                Some(())
            });
        }
    }
}

fn make_external(properties: &mut GlobalProperties) {
    (properties.linkage, properties.comdat) = (Linkage::External, None);
}
