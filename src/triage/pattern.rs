//! What the reduced reproducers of one bug have in common.
//!
//! A rewrite is seldom written for one type, predicate or opcode. It covers a family of them, so the pattern names only
//! the families that the reduced input cannot do without.

use super::case::{Case, definitions};
use itertools::Itertools;
use lockstep_ir::analysis::{Cfg, Dominators, Loops};
use lockstep_ir::{BinaryOp, CastOp, Flags, Function, Inst, Module, Op};

pub fn pattern(case: &Case) -> String {
    let words = definitions(&case.module).flat_map(|function| words(&case.module, function));
    Some(words.sorted().dedup().join(", ")).filter(|pattern| !pattern.is_empty()).unwrap_or("ret".into())
}

fn words(module: &Module, function: &Function) -> Vec<String> {
    let cfg = Cfg::new(function);
    let has_loop = !Loops::new(&cfg, &Dominators::new(&cfg)).is_empty();
    let insts = || function.instructions().map(|(_, inst)| inst);
    let flags = insts().filter_map(|inst| flag_family(inst.flags));
    let words = insts().filter_map(|inst| family(module, inst));
    words.chain(flags.chain(has_loop.then_some("loop")).map(String::from)).collect()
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
        Op::Cast(cast) => return Some(cast.to_string()),
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => return Some(call_family(module, inst)),
        Op::FNeg => "fneg",
        Op::ICmp(_) => "icmp",
        Op::FCmp(_) => "fcmp",
        Op::Select => "select",
        Op::Freeze => "freeze",
        Op::Phi => "phi",
        Op::ExtractElement => "extractelement",
        Op::InsertElement => "insertelement",
        Op::ShuffleVector => "shufflevector",
        Op::ExtractValue(_) | Op::InsertValue(_) => "aggregate",
        Op::Alloca { .. } => "alloca",
        Op::Load(_) => "load",
        Op::Store(_) => "store",
        Op::GetElementPtr(_) => "getelementptr",
        Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => "atomic",
        Op::Unreachable => "unreachable",
        Op::IndirectBr => "indirectbr",
        Op::Resume | Op::LandingPad { .. } | Op::Funclet(_) => "exception",
        Op::VaArg => "va_arg",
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
