//! Finds the pass of a pipeline that is guilty of a failure.
//!
//! A pass is guilty if the compiler dies in it, or if its output is shown to be wrong for its own input. A pass on
//! which the oracle cannot decide is neither blamed nor cleared.

use super::case::Case;
use super::pipeline::{self, Leaf};
use super::probe::Probe;
use super::signature;
use super::symptom::Symptom;
use super::trace::{Detail, Step, trace};
use crate::compiler::{Compiled, Compiler, Pipeline};
use crate::outcome::{Failure, FailureKind, VerdictKind};
use anyhow::Result;
use itertools::Itertools;
use lockstep_oracles::Effort;

/// Stands for a pass where the compiler dies while it reads its input.
pub const READER: &str = "reader";

/// The failure, with as much of the pipeline taken away as it allows.
#[derive(Clone)]
pub struct Blame {
    /// As pipelines spell it.
    pub pass: Option<String>,
    /// As logs spell it.
    pub class: Option<String>,
    /// Runs the guilty pass alone, if that fails.
    pub compiler: Compiler,
    /// What `compiler` fails on.
    pub input: Case,
    pub symptom: Symptom,
}

impl Blame {
    /// Whether a smaller input could not be laid on another pass.
    pub fn is_final(&self) -> bool {
        let leaves = pipeline::parse(&self.compiler.pipeline.passes);
        self.pass.is_some() && (leaves.is_empty() || only_pass(&leaves).is_some())
    }
}

fn only_pass(leaves: &[Leaf]) -> Option<&Leaf> {
    leaves.iter().filter(|leaf| !leaf.is_analysis()).exactly_one().ok().filter(|only| !only.is_alias())
}

/// `failure` is how the compiler died, if it did.
pub fn blame(probe: &mut Probe, whole: Blame, failure: Option<&Failure>) -> Result<Blame> {
    let compiler = &whole.compiler;
    if compiler.pipeline.is_back_end() {
        let running = failure.and_then(|failure| signature::running_pass(&failure.log));
        return Ok(Blame { pass: Some(running.unwrap_or("llc").into()), ..whole });
    }
    if matches!(whole.symptom, Symptom::Refused(_)) {
        return Ok(whole);
    }
    if failure.is_some_and(|failure| signature::is_in_reader(&failure.log)) {
        return Ok(Blame { pass: Some(READER.into()), ..whole });
    }
    let leaves = pipeline::parse(&compiler.pipeline.passes);
    if let Some(only) = only_pass(&leaves) {
        return Ok(Blame { pass: Some(only.name().into()), ..whole });
    }
    if matches!(whole.symptom, Symptom::Crash(_))
        && !compiler.toolchain.is_rust()
        && let Some(earlier) = breaker_before_crash(probe, &whole)?
    {
        return Ok(earlier);
    }
    if !compiler.toolchain.is_rust() {
        for detail in [Detail::Changes, Detail::EveryPass] {
            let verify_each = matches!(whole.symptom, Symptom::IllFormed(..));
            let steps = trace(compiler, &whole.input.text, detail, verify_each)?;
            match guilty_step(probe, &whole, &steps) {
                Some(Step { class: Some(class), before, .. }) => {
                    let classes: Vec<_> = steps.iter().filter_map(|step| step.class.as_deref()).collect();
                    return isolate(probe, whole, class, before, &classes);
                }
                None if !steps.is_empty() && whole.symptom == Symptom::Miscompile => return Ok(whole),
                _ => {}
            }
        }
    }
    one_by_one(probe, whole, &leaves)
}

/// The pass that left ill-formed IR for a later one to die on, if there is one.
fn breaker_before_crash(probe: &mut Probe, whole: &Blame) -> Result<Option<Blame>> {
    let mut verifying = whole.compiler.clone();
    verifying.args.push("-verify-each".into());
    let Some(symptom @ Symptom::IllFormed(..)) = probe.symptom(&verifying, &whole.input)? else { return Ok(None) };
    let earlier = blame(probe, Blame { symptom, ..whole.clone() }, None)?;
    let shows_alone =
        probe.symptom(&earlier.compiler, &earlier.input)?.is_some_and(|own| own.resembles(&earlier.symptom));
    Ok(shows_alone.then_some(earlier))
}

fn guilty_step<'a>(probe: &mut Probe, whole: &Blame, steps: &'a [Step]) -> Option<&'a Step> {
    if !matches!(whole.symptom, Symptom::Miscompile | Symptom::IllFormed(crate::finding::Kind::InvalidIr, _)) {
        let died = steps.last().filter(|step| step.after.is_none())?;
        // LLVM does not verify after a pass that has invalidated its loop, so the next pass may only have met the damage.
        let has_sound_input = |step: &&Step| crate::input::parse(step.before.as_bytes()).is_ok();
        let is_ill_formed = matches!(whole.symptom, Symptom::IllFormed(..));
        return is_ill_formed.then(|| steps.iter().rfind(has_sound_input)).flatten().or(Some(died));
    }
    let mut open: Vec<_> = steps.iter().collect();
    let mut lesser_fault = None;
    for effort in [Effort::Test, Effort::Prove] {
        probe.options.effort = effort;
        for step in std::mem::take(&mut open) {
            if probe.is_out_of_time() {
                break;
            }
            let Ok(before) = crate::input::parse(step.before.as_bytes()) else { continue };
            let after = match step.after.as_ref().map(|after| crate::input::parse(after.as_bytes())) {
                Some(Ok(after)) => Compiled::Module(Box::new(after), Default::default()),
                _ => Compiled::failed(FailureKind::InvalidIr, "the output is ill-formed"),
            };
            let mut judge = |source| Some(probe.judge(&whole.compiler, source, &after, &whole.input.roots)?.kind());
            let wanted =
                if whole.symptom == Symptom::Miscompile { VerdictKind::Miscompile } else { VerdictKind::InvalidIr };
            match judge(&before) {
                // A step can be wrong only on inputs for which the original is undefined. Another may then matter more.
                Some(kind) if kind == wanted && judge(&whole.input.module).is_some_and(VerdictKind::holds) => {
                    lesser_fault = lesser_fault.or(Some(step));
                }
                Some(kind) if kind == wanted => return Some(step),
                // The step alone is right under some grouping of lanes, but none excuses what it does to the original.
                Some(VerdictKind::ModelDependent) if judge(&whole.input.module) == Some(wanted) => {
                    lesser_fault = lesser_fault.or(Some(step));
                }
                Some(VerdictKind::Tested) => open.push(step),
                _ => {}
            }
        }
    }
    lesser_fault
}

/// Looks for a pipeline of only the pass `class` that fails on its input `before`.
fn isolate(probe: &mut Probe, whole: Blame, class: &str, before: &str, classes: &[&str]) -> Result<Blame> {
    let legacy = legacy_name(class);
    let leaves = if legacy.is_some() { Vec::new() } else { expand(probe, &whole.compiler, &whole.input)? };
    let mut bare = whole.compiler.clone();
    let names: Vec<_> = leaves.iter().map(Leaf::name).chain(classes.iter().copied().filter_map(legacy_name)).collect();
    for flags in [&mut bare.args, &mut bare.pipeline.flags] {
        flags.retain(|flag| !selects_passes(flag, &names));
    }
    let running = |passes: String| bare.with_pipeline(Pipeline { passes, ..bare.pipeline.clone() });
    let resembling = pipeline::resembling(&leaves, class);
    let alone =
        resembling.iter().flat_map(|leaf| leaf.alone().into_iter().map(|passes| (leaf.name(), running(passes))));
    let by_flag = legacy.map(|name| {
        let mut compiler = bare.clone();
        compiler.pipeline.flags.push(format!("-{name}"));
        (name, compiler)
    });

    let class = Some(class.to_owned());
    if let Ok(module) = crate::input::parse(before.as_bytes()) {
        let roots = whole.input.roots.iter().filter(|root| module.global(root).is_some()).cloned().collect();
        let input = Case::new(&module, roots);
        for (name, compiler) in by_flag.into_iter().chain(alone) {
            let symptom = probe.symptom_at_least_effort(&compiler, &input)?;
            if let Some(symptom) = symptom.filter(|symptom| symptom.resembles(&whole.symptom)) {
                let named_alike = resembling.first().is_none_or(|likeliest| likeliest.name() == name);
                if named_alike || class_of(&compiler, &input)? == class {
                    return Ok(Blame { pass: Some(name.into()), class, compiler, input, symptom });
                }
            }
            if probe.is_out_of_time() {
                break;
            }
        }
    }
    // The pass needs what an earlier one left behind: an analysis, or the order of a value's uses.
    let mut pass = legacy.map(String::from);
    for leaf in resembling.iter().take(4) {
        let logged = leaf.alone().pop().map(|passes| class_of(&running(passes), &whole.input)).transpose()?;
        if logged.flatten() == class {
            pass = Some(leaf.name().into());
            break;
        }
    }
    probe.symptom_at_least_effort(&whole.compiler, &whole.input)?;
    let shorter = shorten(probe, &whole, &leaves, pass.as_deref(), &running)?;
    Ok(Blame { pass: pass.or(class.clone()), class, compiler: shorter.unwrap_or(whole.compiler), ..whole })
}

/// Drops the passes that the failure can do without, all but the guilty one. None if no pass could go.
fn shorten(
    probe: &mut Probe,
    whole: &Blame,
    leaves: &[Leaf],
    guilty: Option<&str>,
    running: &dyn Fn(String) -> Compiler,
) -> Result<Option<Compiler>> {
    let (mut kept, mut shortest): (Vec<_>, _) = (leaves.iter().collect(), None);
    let mut size = kept.len();
    while size > 1 && guilty.is_some() {
        size = size.div_ceil(2);
        for start in (0..kept.len()).step_by(size).rev() {
            let stays =
                |(at, leaf): &(usize, &Leaf)| !(start..start + size).contains(at) || Some(leaf.name()) == guilty;
            let fewer: Vec<_> = kept.iter().copied().enumerate().filter(stays).map(|(_, leaf)| leaf).collect();
            let compiler = running(pipeline::print(fewer.iter().copied()));
            if fewer.len() < kept.len() && probe.symptom(&compiler, &whole.input)?.as_ref() == Some(&whole.symptom) {
                (kept, shortest) = (fewer, Some(compiler));
            }
        }
    }
    Ok(shortest)
}

/// For a compiler that keeps no log: gives each pass the output of the one before.
fn one_by_one(probe: &mut Probe, whole: Blame, leaves: &[Leaf]) -> Result<Blame> {
    let mut input = whole.input.clone();
    for leaf in leaves.iter().filter(|leaf| !leaf.is_analysis()) {
        let passes = pipeline::print([leaf]);
        let compiler = whole.compiler.with_pipeline(Pipeline { passes, ..whole.compiler.pipeline.clone() });
        if let Some(symptom) = probe.symptom_at_least_effort(&compiler, &input)?.filter(|s| s.resembles(&whole.symptom))
        {
            let pass = (!leaf.is_alias()).then(|| leaf.name().into());
            return Ok(Blame { pass, class: None, compiler, input, symptom });
        }
        let Compiled::Module(output, _) = compiler.compile(&input.module)? else { break };
        input = Case::new(&output, input.roots);
    }
    Ok(whole)
}

/// The passes that `compiler` runs, with aliases such as `default<O2>` spelled out.
fn expand(probe: &Probe, compiler: &Compiler, input: &Case) -> Result<Vec<Leaf>> {
    let leaves = pipeline::parse(&compiler.pipeline.passes);
    if !leaves.is_empty() && !leaves.iter().any(Leaf::is_alias) {
        return Ok(leaves);
    }
    let mut printing = compiler.clone();
    printing.args.extend(["-print-pipeline-passes", "-disable-output"].map(String::from));
    // A target adds passes of its own.
    let text = lockstep_ir::Module { triple: input.module.triple.clone(), ..Default::default() }.to_string();
    let printed = probe.memo.text((&printing, &text), || {
        Ok(String::from_utf8_lossy(&printing.run(&text, printing.limits(&text))?.stdout).into())
    })?;
    Ok(pipeline::parse(printed.lines().next().unwrap_or_default()))
}

/// What the log calls the last pass that `compiler` runs on `input`.
pub fn class_of(compiler: &Compiler, input: &Case) -> Result<Option<String>> {
    let last = |detail| Ok(trace(compiler, &input.text, detail, false)?.pop().and_then(|step| step.class));
    last(Detail::Changes)?.map_or_else(|| last(Detail::EveryPass), |class| Ok(Some(class)))
}

/// `licm` for the legacy pass manager's `Loop Invariant Code Motion (licm)`.
fn legacy_name(class: &str) -> Option<&str> {
    Some(class.strip_suffix(')')?.rsplit_once(" (")?.1)
}

fn selects_passes(flag: &str, names: &[&str]) -> bool {
    let flag = flag.trim_start_matches('-');
    flag.starts_with("passes=") || names.contains(&flag) || ["O0", "O1", "O2", "O3", "Os", "Oz"].contains(&flag)
}
