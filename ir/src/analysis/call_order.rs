use crate::{Function, Module};
use rustc_hash::FxHashSet;

/// The definitions that `roots` reach through direct calls, each after those that it calls, recursion aside.
pub fn callees_first<'m>(module: &'m Module, roots: impl IntoIterator<Item = &'m Function>) -> Vec<&'m Function> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
    pending.reverse();
    while let Some((function, callees_done)) = pending.pop() {
        if callees_done {
            order.push(function);
        } else if !function.is_declaration() && seen.insert(&function.name) {
            pending.push((function, true));
            let callees = function.instructions().filter_map(|(_, inst)| module.callee(inst));
            pending.extend(callees.map(|callee| (callee, false)));
        }
    }
    order
}
