//! What the reduced reproducers of one bug have in common.
//!
//! A rewrite is seldom written for one type, predicate or opcode, and what surrounds it only serves to make the fault
//! visible. So the pattern names an unusual ingredient that the reduced input cannot do without, or else the two most
//! telling families among the operations that the pass rewrote.

use super::case::{Case, definitions};
use itertools::Itertools;
use lockstep_ir::analysis::{Cfg, Dominators, Loops};
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{BinaryOp, CastOp, Constant, ConstantKind, Flags, Function, Inst, InstId, Module, Op, Type, Value};
use lockstep_oracles::Mismatch;
use rustc_hash::FxHashSet;

/// A third family is more often left over from the reduction than part of the bug.
const MOST_FAMILIES: usize = 2;

/// Rewriting one of these is a matter of its own, whatever computes its operands.
const EFFECTS: [&str; 5] = ["memory copy", "memset", "convergent call", "call", "atomic"];

/// The families of instructions, from the most telling down. Any intrinsic tells more.
const ORDINARY: [&str; 18] = [
    "freeze",
    "division",
    "shift",
    "shufflevector",
    "insertelement",
    "extractelement",
    "float conversion",
    "float arithmetic",
    "fneg",
    "select",
    "bitcast",
    "load",
    "store",
    "fcmp",
    "icmp",
    "logic",
    "arithmetic",
    "integer cast",
];

/// What a pass clears away along with the operations that it rewrites.
const GLUE: [&str; 5] = ["getelementptr", "addrspacecast", "phi", "branch", "alloca"];

/// What a pass merges or folds as a matter of course once it has replaced a load.
const AFTER_FORWARDING: [&str; 5] = ["bitcast", "icmp", "logic", "arithmetic", "integer cast"];

/// `output` is what the guilty pass made of the reduced `case`, if that is well-formed, and `mismatch` how it is wrong.
pub fn pattern(case: &Case, output: Option<&Module>, mismatch: Option<Mismatch>) -> String {
    let module = &case.module;
    let insts = || definitions(module).flat_map(Function::instructions).map(|(_, inst)| inst);
    if let Some(ingredient) = ingredient(module) {
        return ingredient;
    }
    if let Some(rule) = insts().find_map(special_rule).filter(|_| output.is_none()) {
        return rule.into();
    }
    let target = |function: &Function| output?.functions.get(&function.name);
    let mut rewritten: Vec<_> =
        definitions(module).flat_map(|function| rewritten(function, target(function))).collect();
    if rewritten.is_empty()
        && let Some(gain) = definitions(module).find_map(|function| gained_attributes(function, target(function)?))
    {
        return gain.into();
    }
    let is_shuffle = |inst: &&Inst| inst.op == Op::ShuffleVector;
    let moves_lanes = |inst: &&Inst| is_shuffle(inst) || matches!(inst.op, Op::Load(_));
    if mismatch == Some(Mismatch::Poison) && insts().any(|inst| is_shuffle(&inst)) && !rewritten.iter().any(moves_lanes)
    {
        // The pass left the shuffle alone, and yet the fault needs it.
        return ACROSS_LANES.into();
    } else if rewritten.iter().all(|inst| inst.is_terminator()) {
        // A call without a result only makes the fault visible.
        rewritten = insts().filter(|inst| inst.call().is_none() || inst.ty != Type::Void).collect();
    }
    let mut words = most_telling(rewritten.into_iter().filter_map(|inst| family(module, inst)).collect());
    if let Some(mismatch) = mismatch.filter(|_| definitions(module).any(has_loop)) {
        // A pass on loops rewrites all that they compute, whatever its fault is.
        words.retain(|word| EFFECTS.contains(&word.as_str()));
        words.extend(words.is_empty().then(|| mismatch_word(mismatch).into()));
        words.push(LOOP.into());
    } else {
        words.extend(insts().filter_map(|inst| flag_family(inst.flags)).map(String::from));
    }
    Some(words.iter().sorted().dedup().join(", ")).filter(|pattern| !pattern.is_empty()).unwrap_or("ret".into())
}

/// Something unusual in `module`. What goes wrong with it lies in how it is understood, whichever fold relies on that.
pub fn ingredient(module: &Module) -> Option<String> {
    let insts = definitions(module).flat_map(Function::instructions);
    let rare = insts.filter_map(|(_, inst)| rare_ingredient(module, inst));
    let rare = rare.min_by_key(|ingredient| (ingredient != MASKED_ADDRESS, ingredient.clone()));
    rare.or_else(|| has_denormal_mode(module).then(|| DENORMAL_MODE.into()))
}

const ACROSS_LANES: &str = "poison across a shuffle";
pub const MASKED_ADDRESS: &str = "ptrmask";
const DENORMAL_MODE: &str = "denormal mode";

fn has_denormal_mode(module: &Module) -> bool {
    let is_set = |function: &Function, key| function.attrs.string(key).is_some();
    definitions(module).any(|function| is_set(function, "denormal-fp-math") || is_set(function, "denormal-fp-math-f32"))
}

const LOOP: &str = "loop";

fn has_loop(function: &Function) -> bool {
    let cfg = Cfg::new(function);
    !Loops::new(&cfg, &Dominators::new(&cfg)).is_empty()
}

fn mismatch_word(mismatch: Mismatch) -> &'static str {
    match mismatch {
        Mismatch::Poison | Mismatch::UndefinedBehaviour => "poison or UB",
        _ => "wrong result",
    }
}

fn most_telling(families: Vec<String>) -> Vec<String> {
    let first_of =
        |list: &[&str]| Some(vec![list.iter().find(|&word| families.iter().any(|own| own == word))?.to_string()]);
    let rank = |family: &String| (ORDINARY.iter().position(|known| known == family), family.clone());
    let forwards = families.iter().any(|family| family == "load");
    let is_idle = |family: &str| GLUE.contains(&family) || forwards && AFTER_FORWARDING.contains(&family);
    let telling = families.iter().filter(|family| !is_idle(family)).cloned();
    let telling: Vec<_> = telling.sorted_by_key(rank).dedup().take(MOST_FAMILIES).collect();
    first_of(&EFFECTS).or_else(|| first_of(&GLUE).filter(|_| telling.is_empty())).unwrap_or(telling)
}

const GAINS: [&str; 3] = ["result attributes", "parameter attributes", "function attributes"];

fn gained_attributes(source: &Function, target: &Function) -> Option<&'static str> {
    let parameters = source.params.iter().zip(&target.params).any(|(old, new)| old.attrs != new.attrs);
    let differs = [source.result_attrs != target.result_attrs, parameters, source.attrs != target.attrs];
    GAINS.into_iter().zip(differs).find_map(|(gain, differs)| differs.then_some(gain))
}

/// Every word that the pattern of this mismatch could take from `module`.
pub fn vocabulary(module: &Module, mismatch: Mismatch) -> String {
    let mut words = Vec::from(GAINS.map(String::from));
    words.extend(has_denormal_mode(module).then(|| DENORMAL_MODE.into()));
    if definitions(module).any(has_loop) {
        words.extend([LOOP, mismatch_word(mismatch)].map(String::from));
    }
    for (_, inst) in definitions(module).flat_map(Function::instructions) {
        words.extend(family(module, inst));
        words.extend(rare_ingredient(module, inst));
        words.extend((inst.op == Op::ShuffleVector).then(|| ACROSS_LANES.into()));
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

/// Whether the pass changed the control flow, or the place or use of a convergent call, and folded no such operation away.
pub fn moves_lanes(source: &Module, output: &Module) -> bool {
    let edges = |module| -> Vec<_> {
        let of_function = |function: &Function| {
            let successors =
                |&block| function.successors(block).iter().map(|&to| function.blocks[to].name.clone()).sorted();
            function.order.iter().map(|block| successors(block).collect_vec()).collect_vec()
        };
        definitions(module).flat_map(of_function).collect()
    };
    let callees = |module: &Module| -> FxHashSet<_> {
        let insts = definitions(module).flat_map(Function::instructions).map(|(_, inst)| inst);
        insts.filter(|inst| is_convergent(module, inst)).filter_map(Inst::callee).cloned().collect()
    };
    let has_moved = convergent_calls(source) != convergent_calls(output) || edges(source) != edges(output);
    has_moved && callees(source).is_subset(&callees(output))
}

/// The position of each one's block, and whether its result is used.
fn convergent_calls(module: &Module) -> Vec<(usize, bool)> {
    let blocks = definitions(module).flat_map(|function| function.order.iter().map(move |&block| (function, block)));
    let calls = blocks.enumerate().flat_map(|(position, (function, block))| {
        let is_used = |id: InstId| function.instructions().any(|(_, user)| user.operands.contains(&id.into()));
        let calls = function.blocks[block].insts.iter().filter(|&&id| is_convergent(module, &function.insts[id]));
        calls.map(move |&id| (position, is_used(id)))
    });
    calls.collect()
}

/// A target's intrinsic may be declared without the attribute.
pub fn is_convergent(module: &Module, inst: &Inst) -> bool {
    module.call_has(inst, "convergent")
        || inst.callee().is_some_and(|name| name.as_str().starts_with("llvm.") && inst.intrinsic().is_none())
}

/// The instructions of `source` that `target` does not have in the same block under the same name.
fn rewritten<'a>(source: &'a Function, target: Option<&Function>) -> Vec<&'a Inst> {
    fn places(function: &Function) -> impl Iterator<Item = (impl std::hash::Hash + Eq + use<>, &Inst)> {
        function.order.iter().flat_map(move |&block| {
            function.blocks[block].insts.iter().map(move |&id| {
                let inst = &function.insts[id];
                let first_type = inst.operands.first().map(|operand| function.type_of(operand));
                let operation =
                    (inst.op.keyword(), inst.callee().cloned(), inst.ty.clone(), first_type, inst.flags & Flags::FAST);
                ((function.blocks[block].name.clone(), inst.name.clone(), operation), inst)
            })
        })
    }
    let kept: FxHashSet<_> = target.into_iter().flat_map(places).map(|(place, _)| place).collect();
    places(source).filter(|(place, _)| !kept.contains(place)).map(|(_, inst)| inst).collect()
}

fn rare_ingredient(module: &Module, inst: &Inst) -> Option<String> {
    fn has_undef(constant: &Constant) -> bool {
        *constant.kind() == ConstantKind::Undef || constant.parts().iter().any(has_undef)
    }
    if inst.operands.iter().filter_map(Value::as_const).any(has_undef) {
        return Some(format!("{} with undef", family(module, inst).unwrap_or("ret".into())));
    } else if inst.intrinsic() == Some(Intrinsic::PtrMask) {
        return Some(MASKED_ADDRESS.into());
    } else if inst
        .call()
        .is_some_and(|call| !call.result_attrs.is_empty() || call.arg_attrs.iter().any(|attrs| attrs.has("noundef")))
    {
        return Some("call attributes".into());
    }
    let kind = inst.metadata.first().filter(|_| !inst.is_terminator())?.kind.as_str();
    Some(if ["noalias", "alias.scope", "tbaa"].contains(&kind) { "alias metadata" } else { "metadata" }.into())
}

/// What has rules of its own for a pass to break, whatever else its output holds.
fn special_rule(inst: &Inst) -> Option<&'static str> {
    let is_copied = inst.call()?.arg_attrs.iter().any(|attrs| attrs.type_of("byval").is_some());
    let has_token = inst.bundles().any(|(tag, _)| tag.as_str() == "convergencectrl");
    is_copied.then_some("byval").or(has_token.then_some("convergence tokens"))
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
    use {BinaryOp::*, CastOp::*};
    let name = match &inst.op {
        Op::Ret => return None,
        Op::Br if inst.operands.is_empty() => return None,
        Op::Br | Op::Switch => "branch",
        Op::Binary(Add | Sub | Mul) => "arithmetic",
        Op::Binary(UDiv | SDiv | URem | SRem) => "division",
        Op::Binary(Shl | LShr | AShr) => "shift",
        Op::Binary(And | Or | Xor) => "logic",
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) => "float arithmetic",
        Op::Cast(ZExt | SExt | Trunc) => "integer cast",
        Op::Cast(FpToUi | FpToSi | UiToFp | SiToFp | FpExt | FpTrunc) => "float conversion",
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
        "fabs" | "copysign" => "fabs",
        "memcpy" | "memcpy.inline" | "memmove" => "memory copy",
        "memset" | "memset.inline" => "memset",
        "fshl" | "fshr" => "funnel shift",
        "ctlz" | "cttz" => "zero count",
        "fma" | "fmuladd" => "float arithmetic",
        _ if name.starts_with("vector.reduce.") => "reduction",
        _ if name.ends_with(".with.overflow") => "with.overflow",
        _ if name.ends_with(".sat") => "saturation",
        _ => name,
    };
    family.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pattern of a pass that turns `body` into `output`.
    fn pattern_of(body: &str, output: &str) -> String {
        let module = |body: &str| {
            let text = format!(
                "define void @f(half %h, i8 %i, ptr %p, ptr %q) {{\n{body}\nret void\n}}\n\
                 declare void @llvm.memmove.p0.p0.i8(ptr, ptr, i8, i1)\ndeclare void @llvm.memcpy.p0.p0.i8(ptr, ptr, i8, i1)"
            );
            crate::input::parse(text.as_bytes()).unwrap()
        };
        pattern(&Case::whole(&module(body)), Some(&module(output)), Some(Mismatch::Value))
    }

    #[test]
    fn the_faces_of_one_rewrite_share_a_pattern() {
        let casts = [
            "%a = bitcast half %h to bfloat\n%b = fpext bfloat %a to float",
            "%a = bitcast half %h to bfloat\n%b = fptosi bfloat %a to i8",
            "%z = zext i8 %i to i16\n%a = uitofp i16 %z to half\n%b = bitcast half %a to bfloat",
        ];
        assert_eq!(casts.map(|body| pattern_of(body, "")), ["bitcast, float conversion"; 3]);
        let copies = [
            "call void @llvm.memmove.p0.p0.i8(ptr %p, ptr %q, i8 2, i1 false)",
            "%s = add i8 %i, 1\nstore i8 %s, ptr %q\ncall void @llvm.memcpy.p0.p0.i8(ptr %p, ptr %q, i8 2, i1 false)",
        ];
        let loads = ["%v = load i8, ptr %p", "%v = load i8, ptr %p\n%t = trunc i8 %v to i1"];
        assert_eq!(loads.map(|body| pattern_of(body, "")), ["load"; 2]);
        assert_eq!(copies.map(|body| pattern_of(body, "")), ["memory copy"; 2]);
    }

    #[test]
    fn flags_and_the_rewritten_operations_tell_bugs_apart() {
        let (negation, product) = ("%n = fneg half %h", "%m = fmul nsz half %n, %h");
        let both = format!("{negation}\n{product}");
        assert_eq!(pattern_of(&both, ""), "fast-math flags, float arithmetic, fneg");
        assert_eq!(pattern_of(&both, negation), "fast-math flags, float arithmetic");
        assert_eq!(pattern_of(&both.replace("nsz", ""), negation), "float arithmetic");
    }

    #[test]
    fn poison_that_needs_an_untouched_shuffle_has_one_pattern() {
        let module = |last: &str| {
            let text = format!(
                "define <2 x i1> @f(<2 x i1> %a) {{\n%s = shufflevector <2 x i1> %a, <2 x i1> %a, <2 x i32> zeroinitializer\n\
                 %r = {last}\nret <2 x i1> %r\n}}"
            );
            crate::input::parse(text.as_bytes()).unwrap()
        };
        for last in ["select <2 x i1> %a, <2 x i1> %s, <2 x i1> %a", "icmp eq <2 x i1> %a, %s"] {
            let output = module("and <2 x i1> %a, %s");
            assert_eq!(pattern(&Case::whole(&module(last)), Some(&output), Some(Mismatch::Poison)), ACROSS_LANES);
        }
    }

    #[test]
    fn a_call_that_needs_its_attributes_has_one_pattern_whatever_it_calls() {
        for call in ["noundef i16 @llvm.bswap.i16(i16 %x)", "i16 @llvm.ctpop.i16(i16 noundef %x)"] {
            let text = format!("define void @f(i16 %x) {{\n%v = call {call}\nret void\n}}");
            let module = crate::input::parse(text.as_bytes()).unwrap();
            assert_eq!(pattern(&Case::whole(&module), Some(&module), None), "call attributes");
        }
    }

    #[test]
    fn what_a_loop_computes_is_no_part_of_the_pattern() {
        for step in ["add", "udiv"] {
            let body = format!(
                "br label %l\nl:\n%n = phi i8 [1, %0], [%m, %l]\n%m = {step} i8 %n, %i\n\
                 %c = icmp eq i8 %m, 0\nbr i1 %c, label %x, label %l\nx:"
            );
            assert_eq!(pattern_of(&body, ""), "loop, wrong result");
        }
    }

    #[test]
    fn ill_formed_output_is_named_for_the_special_rule_in_play() {
        let text = "declare void @g(ptr)\ndefine i8 @f(ptr %p) {\ncall void @g(ptr byval(i8) %p)\n%v = load i8, ptr %p\nret i8 %v\n}";
        assert_eq!(pattern(&Case::whole(&crate::input::parse(text.as_bytes()).unwrap()), None, None), "byval");
    }

    #[test]
    fn a_wrong_attribute_has_one_pattern_whatever_the_body() {
        let module = |result: &str, body: &str| {
            crate::input::parse(format!("define {result} @f(i8 %x) {{\n%v = {body}\nret i8 %v\n}}").as_bytes()).unwrap()
        };
        for body in ["add i8 %x, 1", "freeze i8 %x"] {
            let case = Case::whole(&module("i8", body));
            assert_eq!(pattern(&case, Some(&module("noundef i8", body)), None), "result attributes");
        }
    }
}
