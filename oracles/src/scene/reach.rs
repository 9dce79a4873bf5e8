//! Everything that running a function can come to.

use super::followed_callee;
use crate::Subject;
use lockstep_ir::{Constant, Function, Inst, Name, Op, Value};
use rustc_hash::FxBuildHasher;

pub struct Reach<'a> {
    /// The function, then the definitions that it calls.
    pub functions: Vec<&'a Function>,
    pub calls: Vec<&'a Inst>,
    /// The globals whose address is used other than to call them.
    pub globals: indexmap::IndexSet<&'a Name, FxBuildHasher>,
    pub constrains_calls: bool,
}

impl<'a> Reach<'a> {
    pub fn of(Subject { module, function }: Subject<'a>) -> Self {
        let mut reach =
            Self { functions: vec![function], calls: Vec::new(), globals: Default::default(), constrains_calls: false };
        let mut next = 0;
        while let Some(&function) = reach.functions.get(next) {
            next += 1;
            for (_, inst) in function.instructions() {
                let is_call = matches!(inst.op, Op::Call(_));
                let used = inst.operands.len() - usize::from(is_call && inst.callee().is_some());
                inst.operands[..used]
                    .iter()
                    .filter_map(Value::as_const)
                    .for_each(|constant| reach.add_symbols(constant));
                let promises: &[&str] = if is_call { &["tbaa", "noalias", "alias.scope"] } else { &["invariant.load"] };
                reach.constrains_calls |= promises.iter().any(|kind| inst.attachment(kind).is_some());
                reach.calls.extend(is_call.then_some(inst));
                if let Some(callee) = followed_callee(module, inst)
                    && !reach.functions.iter().any(|known| known.name == callee.name)
                {
                    reach.constrains_calls |= callee.params.iter().any(|param| param.attrs.has("noalias"));
                    reach.functions.push(callee);
                }
            }
        }
        let mut next = 0;
        while let Some(&name) = reach.globals.get_index(next) {
            next += 1;
            let initializer = module.variables.get(name).and_then(|variable| variable.initializer.as_ref());
            initializer.into_iter().for_each(|constant| reach.add_symbols(constant));
        }
        reach
    }

    fn add_symbols(&mut self, constant: &'a Constant) {
        self.globals.extend(constant.symbol());
        constant.parts().iter().for_each(|part| self.add_symbols(part));
    }
}
