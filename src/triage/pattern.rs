//! What the reduced reproducers of one bug have in common.
//!
//! A rewrite is seldom written for one type, predicate or opcode, and what surrounds it only serves to make the fault
//! visible. So the pattern names the families of the operations that the pass rewrote, and the unusual ingredients
//! that the reduced input cannot do without.

use super::case::{Case, definitions};
use itertools::Itertools;
use lockstep_ir::{BinaryOp, CastOp, Constant, ConstantKind, Flags, Function, Inst, Module, Op, Value};
use rustc_hash::FxHashSet;

/// What a pass clears away along with the operations that it rewrites.
const GLUE: [&str; 4] = ["branch", "phi", "getelementptr", "addrspacecast"];

/// `output` is what the guilty pass made of the reduced `case`, if that is well-formed.
pub fn pattern(case: &Case, output: Option<&Module>) -> String {
    let module = &case.module;
    let insts = || definitions(module).flat_map(Function::instructions).map(|(_, inst)| inst);
    // What goes wrong with `undef` or an annotation lies in how its bearer is understood, whichever fold relies on that.
    let mut words: Vec<_> = insts().filter_map(|inst| rare_ingredient(module, inst)).collect();
    if words.is_empty() {
        let target = |function: &Function| output?.functions.get(&function.name);
        let rewritten = definitions(module).flat_map(|function| rewritten(function, target(function)));
        words.extend(rewritten.filter_map(|inst| family(module, inst)));
        if words.iter().any(|word| !GLUE.contains(&word.as_str())) {
            words.retain(|word| !GLUE.contains(&word.as_str()));
        }
        words.extend(insts().filter_map(|inst| flag_family(inst.flags)).map(String::from));
    }
    Some(words.iter().sorted().dedup().join(", ")).filter(|pattern| !pattern.is_empty()).unwrap_or("ret".into())
}

/// Every word that a pattern could take from `module`.
pub fn vocabulary(module: &Module) -> String {
    let mut words: Vec<String> = Vec::new();
    for (_, inst) in definitions(module).flat_map(Function::instructions) {
        words.extend(family(module, inst));
        words.extend(rare_ingredient(module, inst));
        words.extend(flag_family(inst.flags).map(String::from));
        if is_convergent(module, inst) {
            words.extend([CLONED, MOVED].map(String::from));
        }
    }
    words.iter().sorted().dedup().join(", ")
}

const CLONED: &str = "convergent calls cloned";
const MOVED: &str = "convergent calls merged or moved";

/// The pattern of a miscompile that takes several lanes to show. It needs no reduction.
pub fn of_convergence(source: &Module, output: &Module) -> String {
    String::from(if convergent_calls(output).len() > convergent_calls(source).len() { CLONED } else { MOVED })
}

/// Whether the pass changed the control flow or the place of a convergent call.
pub fn moves_lanes(source: &Module, output: &Module) -> bool {
    let edges = |module| -> Vec<_> {
        let of_function = |function: &Function| {
            let successors =
                |&block| function.successors(block).iter().map(|&to| function.blocks[to].name.clone()).sorted();
            function.order.iter().map(|block| successors(block).collect_vec()).collect_vec()
        };
        definitions(module).flat_map(of_function).collect()
    };
    convergent_calls(source) != convergent_calls(output) || edges(source) != edges(output)
}

/// The position of each one's block.
fn convergent_calls(module: &Module) -> Vec<usize> {
    let blocks = definitions(module).flat_map(|function| function.order.iter().map(move |&block| (function, block)));
    let calls = blocks.enumerate().flat_map(|(position, (function, block))| {
        let insts = function.blocks[block].insts.iter().map(|&id| &function.insts[id]);
        insts.filter(|inst| is_convergent(module, inst)).map(move |_| position)
    });
    calls.collect()
}

/// A target's intrinsic may be declared without the attribute.
pub fn is_convergent(module: &Module, inst: &Inst) -> bool {
    module.call_has(inst, "convergent")
        || inst.callee().is_some_and(|name| name.as_str().starts_with("llvm.") && inst.intrinsic().is_none())
}

/// The instructions of `source` that `target` does not have in the same block under the same name, or else all.
fn rewritten<'a>(source: &'a Function, target: Option<&Function>) -> Vec<&'a Inst> {
    fn places(function: &Function) -> impl Iterator<Item = (impl std::hash::Hash + Eq + use<>, &Inst)> {
        function.order.iter().flat_map(move |&block| {
            function.blocks[block].insts.iter().map(move |&id| {
                let inst = &function.insts[id];
                let first_type = inst.operands.first().map(|operand| function.type_of(operand));
                let operation = (inst.op.keyword(), inst.callee().cloned(), inst.ty.clone(), first_type);
                ((function.blocks[block].name.clone(), inst.name.clone(), operation), inst)
            })
        })
    }
    let kept: FxHashSet<_> = target.into_iter().flat_map(places).map(|(place, _)| place).collect();
    let gone: Vec<_> = places(source).filter(|(place, _)| !kept.contains(place)).map(|(_, inst)| inst).collect();
    if gone.iter().all(|inst| inst.is_terminator()) { places(source).map(|(_, inst)| inst).collect() } else { gone }
}

fn rare_ingredient(module: &Module, inst: &Inst) -> Option<String> {
    fn has_undef(constant: &Constant) -> bool {
        *constant.kind() == ConstantKind::Undef || constant.parts().iter().any(has_undef)
    }
    if inst.operands.iter().filter_map(Value::as_const).any(has_undef) {
        return Some(format!("{} with undef", family(module, inst)?));
    }
    let kind = inst.metadata.first().filter(|_| !inst.is_terminator())?.kind.as_str();
    Some(if ["noalias", "alias.scope", "tbaa"].contains(&kind) { "alias metadata" } else { "metadata" }.into())
}

fn flag_family(flags: Flags) -> Option<&'static str> {
    match flags {
        _ if flags.is_empty() => None,
        _ if flags.intersects(Flags::FAST) => Some("fast-math flags"),
        _ if flags.contains(Flags::VOLATILE) => Some("volatile"),
        _ => Some("poison flags"),
    }
}

fn family(module: &Module, inst: &Inst) -> Option<String> {
    use BinaryOp::*;
    let name = match &inst.op {
        Op::Ret => return None,
        Op::Br if inst.operands.is_empty() => return None,
        Op::Br | Op::Switch => "branch",
        Op::Binary(Add | Sub | Mul) => "arithmetic",
        Op::Binary(UDiv | SDiv | URem | SRem) => "division",
        Op::Binary(Shl | LShr | AShr) => "shift",
        Op::Binary(And | Or | Xor) => "logic",
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) => "float arithmetic",
        Op::Cast(CastOp::ZExt | CastOp::SExt) => "extension",
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => "float to int",
        Op::Cast(CastOp::UiToFp | CastOp::SiToFp) => "int to float",
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return Some(call_family(module, inst)),
        Op::ExtractValue(_) | Op::InsertValue(_) => "aggregate",
        Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => "atomic",
        other => other.keyword(),
    };
    Some(name.into())
}

fn call_family(module: &Module, inst: &Inst) -> String {
    let Some(intrinsic) = inst.intrinsic() else {
        return if module.call_has(inst, "convergent") { "convergent call" } else { "call" }.into();
    };
    let name = intrinsic.name().trim_start_matches("llvm.");
    let family = match name {
        "smin" | "smax" | "umin" | "umax" => "min/max",
        "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => "float min/max",
        "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" => "rounding",
        "fshl" | "fshr" => "funnel shift",
        "ctlz" | "cttz" => "zero count",
        "fma" | "fmuladd" => "fma",
        _ if name.starts_with("vector.reduce.") => "reduction",
        _ if name.ends_with(".with.overflow") => "with.overflow",
        _ if name.ends_with(".sat") => "saturation",
        _ => name,
    };
    family.into()
}
