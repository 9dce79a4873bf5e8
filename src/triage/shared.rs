//! Tells a fault in code that LLVM's passes share, which is one bug whichever pass meets it.

use super::case::{Case, definitions};
use super::pattern;
use super::probe::Probe;
use super::reduce::Goal;
use crate::compiler::{Compiler, Pipeline};
use anyhow::Result;
use lockstep_ir::{Function, Op};

/// The pass that runs nothing but the constant folder and the simplifier.
const FOLDING: &str = "instsimplify";
/// The pass that uses the most of the code that forwards and merges loads.
const FORWARDING: &str = "gvn";
/// Stands for a pass where a right pass has acted on a wrong answer about addresses.
pub const ALIAS_ANALYSIS: &str = "basic-aa";

/// A pass that runs shared code, and the goal of failing in it.
pub struct Carrier {
    pub pass: &'static str,
    pub goal: Goal,
}

/// The folding pass, if `case` fails in it.
pub fn folding(probe: &mut Probe, goal: &Goal, case: &Case) -> Result<Option<Carrier>> {
    carrier(probe, goal, case, FOLDING)
}

/// The forwarding pass, if `case` has a load and fails in that pass too.
pub fn forwarding(probe: &mut Probe, goal: &Goal, case: &Case) -> Result<Option<Carrier>> {
    let mut insts = definitions(&case.module).flat_map(Function::instructions);
    if insts.any(|(_, inst)| matches!(inst.op, Op::Load(_))) {
        carrier(probe, goal, case, FORWARDING)
    } else {
        Ok(None)
    }
}

/// Whether a case with this pattern hinges on an address that only alias analysis reads, and is compiled right without it.
pub fn misleads_alias_analysis(probe: &mut Probe, goal: &Goal, case: &Case, pattern: &str) -> Result<bool> {
    if pattern != pattern::MASKED_ADDRESS || !goal.compiler.runs_opt() {
        return Ok(false);
    }
    let mut blind = goal.compiler.clone();
    blind.args.push("-aa-pipeline=".into());
    let outcome = probe.judge_at_least_effort(&blind, &case.module, &blind.compile(&case.module)?, &case.roots);
    Ok(outcome.is_some_and(|outcome| outcome.kind().holds()))
}

fn carrier(probe: &mut Probe, goal: &Goal, case: &Case, pass: &'static str) -> Result<Option<Carrier>> {
    if !goal.compiler.runs_opt() {
        return Ok(None);
    }
    let alone = |compiler: &Compiler| compiler.with_pipeline(Pipeline::new(pass));
    let goal = Goal { compiler: alone(&goal.compiler), control: goal.control.as_ref().map(alone), ..goal.clone() };
    let symptom = probe.symptom(&goal.compiler, case)?;
    Ok(symptom.is_some_and(|symptom| goal.accepts(&symptom)).then_some(Carrier { pass, goal }))
}

#[cfg(test)]
mod tests {
    use super::super::{Hit, Triage};
    use super::*;
    use crate::toolchain::Toolchain;
    use lockstep_ir::Name;
    use lockstep_oracles::{Options, Oracle};
    use std::time::Duration;

    /// The pass on which a campaign with LLVM 16 lays the failure of `@f` in `passes`.
    fn blamed(passes: &str, text: &str) -> String {
        let compiler = &Compiler::new(Toolchain::find("16").unwrap(), Pipeline::new(passes));
        let (module, function) = (&crate::input::parse(text.as_bytes()).unwrap(), Name::new("f"));
        let options = &Options { semantics: compiler.toolchain.version(), ..Options::default() };
        let hit = Hit { compiler, module, function: Some(&function), options, failure: None, control: None };
        let diagnosis = Triage::grouping().diagnose(&mut Oracle::default(), &hit, Duration::from_secs(600));
        diagnosis.unwrap().expect("it fails").cause.pass.unwrap()
    }

    #[test]
    fn a_wrong_constant_fold_is_laid_on_the_folding_pass() {
        let text = "define float @f() {\n%v = fpext half undef to float\nret float %v\n}";
        assert_eq!(["early-cse", "instcombine"].map(|pass| blamed(pass, text)), [FOLDING; 2]);
    }

    #[test]
    fn a_wrong_merge_of_loads_is_laid_on_the_forwarding_pass() {
        let text = "define i8 @f(ptr %p, ptr %q) {\n%a = load i8, ptr %p, !range !{i8 0, i8 9}\n%b = load i8, ptr %p\n\
                    store i8 %b, ptr %q\nret i8 %a\n}";
        assert_eq!(["newgvn", "instcombine"].map(|pass| blamed(pass, text)), [FORWARDING; 2]);
    }

    #[test]
    fn a_pass_keeps_a_fault_with_loads_that_is_its_own() {
        let text =
            "define i9 @f(ptr %p) {\n%v = load <8 x i9>, ptr %p\n%e = extractelement <8 x i9> %v, i64 1\nret i9 %e\n}";
        assert_eq!(blamed("vector-combine", text), "vector-combine");
    }

    #[test]
    fn a_wrong_answer_about_addresses_is_laid_on_alias_analysis() {
        let function = |access: &str| {
            format!(
                "declare ptr @llvm.ptrmask.p0.i64(ptr, i64)\ndefine i8 @f(ptr %base, i64 %i, i64 %mask) {{\n\
                 %p = getelementptr i8, ptr %base, i64 %i\nstore i8 1, ptr %p\n\
                 %masked = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %mask)\n{access}\n}}"
            )
        };
        assert_eq!(blamed("dse", &function("store i8 2, ptr %masked\nret i8 0")), ALIAS_ANALYSIS);
        assert_eq!(blamed("gvn", &function("%v = load i8, ptr %masked\nret i8 %v")), ALIAS_ANALYSIS);
    }
}
