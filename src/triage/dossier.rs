//! Everything in a finding's folder.

use super::case::{Case, count_instructions};
use super::probe::Probe;
use super::reduce::Goal;
use super::symptom::Symptom;
use super::{Diagnosis, Hit, Triage, blame, lit, shrink};
use crate::backend;
use crate::compiler::{Compiled, Compiler, shell_words};
use crate::finding::{self, Cause, Finding, Invocation, Origin, Status};
use crate::outcome::Outcome;
use crate::report::markdown;
use crate::toolchain;
use anyhow::{Context, Result};
use lockstep_ir::Module;
use lockstep_oracles::{Options, Oracle, Verdict};
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Dossier {
    pub finding: Finding,
    /// The text of each file other than `finding.json` and `report.md`, which are made from `finding`.
    pub files: BTreeMap<String, String>,
}

/// A case, and the run that showed it to fail.
struct Evidence {
    case: Case,
    compiled: Compiled,
    outcome: Outcome,
}

impl Triage {
    /// Finishes the reduction, checks it afresh and tries it on every installed version of LLVM.
    pub fn document(
        &self,
        oracle: &mut Oracle,
        diagnosis: Diagnosis,
        origin: Origin,
        budget: Duration,
    ) -> Result<Dossier> {
        let Diagnosis { cause, goal, start, options, .. } = &diagnosis;
        let mut probe = self.probe(oracle, options, budget);
        let (reduced, mut fully_reduced) = match diagnosis.reduced.clone() {
            Some(reduced) => reduced,
            None => (shrink(&mut probe, goal, start.clone())?, !probe.is_out_of_time()),
        };
        let mut evidence = replay(&mut probe, goal, reduced)?;
        if evidence.is_none() {
            // What failed among other candidates, or in a hurry, does not by itself.
            let reduced = shrink(&mut probe, &Goal { careful: true, ..goal.clone() }, start.clone())?;
            fully_reduced = !probe.is_out_of_time();
            evidence = replay(&mut probe, goal, reduced)?;
        }
        // A failure that comes and goes is still a finding.
        let case = evidence.as_ref().map_or(start, |evidence| &evidence.case);
        let compiler = &goal.compiler;

        let printed = printed_output(compiler, case, &goal.symptom)?;
        let target = evidence.as_ref().and_then(|evidence| evidence.compiled.output(case.roots.first()));
        let target = target.as_deref();
        let shown = Shown { compiler, options, case, symptom: &goal.symptom, target, printed };
        let Dossier { mut finding, mut files } = shown.dossier(cause, origin, evidence.as_ref().map(|e| &e.outcome))?;
        files.insert("original.ll".into(), diagnosis.original.to_string());
        files.insert("pass-input.ll".into(), start.text.clone());
        if matches!(goal.symptom, Symptom::Miscompile | Symptom::Illegal(_)) {
            files.extend(backend::spirv_text(compiler, &case.module)?.map(|text| ("tgt.spvasm".into(), text)));
        }

        let has_log = compiler.runs_opt() && goal.symptom != Symptom::Hang;
        finding.pass_class = match &diagnosis.class {
            None if has_log && cause.pass.as_ref().is_some_and(|pass| pass != blame::READER) => {
                blame::class_of(compiler, case)?
            }
            known => known.clone(),
        };
        finding.function = diagnosis.function.as_ref().map(ToString::to_string);
        finding.found_with = invocation(&diagnosis.found_with);
        finding.versions = versions(&mut probe, goal, case, start);
        finding.original_instructions = count_instructions(&diagnosis.original);
        finding.fully_reduced = fully_reduced && evidence.is_some();
        Ok(Dossier { finding, files })
    }
}

/// A failure as the folder shows it.
struct Shown<'a> {
    compiler: &'a Compiler,
    options: &'a Options,
    case: &'a Case,
    symptom: &'a Symptom,
    /// The output, if it is well-formed.
    target: Option<&'a Module>,
    /// The output as `opt` printed it.
    printed: Option<String>,
}

impl Shown<'_> {
    /// As if the case had been met just so. Without an `outcome`, the failure did not show again.
    fn dossier(self, cause: &Cause, origin: Origin, outcome: Option<&Outcome>) -> Result<Dossier> {
        let Self { compiler, options, case, symptom, target, printed } = self;
        let (witness, message, log) = match outcome {
            Some(Outcome::Judged(Verdict::Miscompile { witness })) => (Some((**witness).clone()), None, None),
            Some(Outcome::Failed(failure)) => (None, Some(failure.message.clone()), Some(failure.log.clone())),
            _ => (None, Some("the failure did not show again, so the input is not reduced".into()), None),
        };
        let files = [
            ("src.ll", Some(case.text.clone())),
            ("original.ll", Some(case.text.clone())),
            ("test.ll", Some(lit::test(compiler, options, case, symptom, printed.as_deref())?)),
            ("tgt.ll", target.map(|target| Case::new(target, case.roots.clone()).text).or(printed)),
            ("compiler.log", log.filter(|log| !log.is_empty())),
        ];
        let finding = Finding {
            format: finding::FORMAT,
            id: cause.id(origin),
            cause: cause.clone(),
            pass_class: None,
            origin,
            patch: None,
            function: case.roots.first().map(ToString::to_string),
            found_with: invocation(compiler),
            reproduce_with: invocation(compiler),
            command: shell_words(&check_command("src.ll", compiler, options)),
            compiler_command: compiler_command(compiler, case)?,
            witness,
            message,
            versions: BTreeMap::new(),
            original_instructions: count_instructions(&case.module),
            instructions: count_instructions(&case.module),
            fully_reduced: false,
        };
        let files = files.into_iter().filter_map(|(name, text)| Some((name.into(), text?))).collect();
        Ok(Dossier { finding, files })
    }
}

impl Dossier {
    /// Saves a hit that triage could not handle, and runs nothing. Such hits are grouped by pipeline and message.
    pub fn untriaged(hit: &Hit, outcome: &Outcome, target: Option<&Module>, origin: Origin) -> Result<Self> {
        let Hit { compiler, options, module, function, .. } = *hit;
        let case = function.map_or_else(|| Case::whole(module), |function| Case::new(module, vec![function.clone()]));
        let symptom = Symptom::of(outcome, compiler).context("the outcome is no finding")?;
        let detail = symptom.pattern().map(|pattern| format!(": {pattern}")).unwrap_or_default();
        let pattern = format!("not triaged, in {}{detail}", compiler.pipeline);
        let shown = Shown { compiler, options, case: &case, symptom: &symptom, target, printed: None };
        shown.dossier(&Cause { verdict: symptom.kind(), pass: None, pattern }, origin, Some(outcome))
    }

    /// Writes `out/findings/ID`, wholly or not at all, in place of any folder of that name.
    pub fn write(&self, out: &Path) -> Result<PathBuf> {
        let folder = finding::folder(out, &self.finding.id);
        let file = |name: &str| self.files.get(name).map(String::as_str);
        let made = [
            ("finding.json", serde_json::to_string_pretty(&self.finding)? + "\n"),
            ("report.md", markdown::finding(&self.finding, file("src.ll").unwrap_or_default(), file("tgt.ll"))),
        ];
        let write = || -> std::io::Result<()> {
            let parent = out.join("findings");
            fs::create_dir_all(&parent)?;
            let scratch = tempfile::Builder::new().prefix(".draft").tempdir_in(parent)?;
            let draft = scratch.path().join("new");
            fs::create_dir(&draft)?;
            let files = self.files.iter().map(|(name, text)| (name.as_str(), text));
            for (name, text) in files.chain(made.iter().map(|(name, text)| (*name, text))) {
                let mut file = fs::File::create(draft.join(name))?;
                file.write_all(text.as_bytes())?;
                file.sync_data()?;
            }
            if folder.exists() {
                fs::rename(&folder, scratch.path().join("old"))?;
            }
            fs::rename(draft, &folder)
        };
        write().with_context(|| format!("cannot write {}", folder.display()))?;
        Ok(folder)
    }
}

fn replay(probe: &mut Probe, goal: &Goal, case: Case) -> Result<Option<Evidence>> {
    // A witness names lines, which must be those of the folder's files.
    let case = case.reread();
    let mut compiled = goal.compiler.compile(&case.module)?;
    if let (Symptom::Miscompile, Compiled::Module(output, _)) = (&goal.symptom, &mut compiled) {
        **output = Case::new(output, case.roots.clone()).reread().module;
    }
    let outcome = probe.judge_at_least_effort(&goal.compiler, &case.module, &compiled, &case.roots);
    let fails = |outcome: &Outcome| Symptom::of(outcome, &goal.compiler).is_some_and(|symptom| goal.accepts(&symptom));
    Ok(outcome.filter(fails).map(|outcome| Evidence { case, compiled, outcome }))
}

/// The module as `opt` itself prints it, even if it is ill-formed.
fn printed_output(compiler: &Compiler, case: &Case, symptom: &Symptom) -> Result<Option<String>> {
    let mut compiler = compiler.clone();
    match symptom {
        _ if compiler.toolchain.is_rust() || compiler.pipeline.is_back_end() => return Ok(None),
        Symptom::IllFormed(finding::Kind::Crash, _) => compiler.args.push("-disable-verify".into()),
        Symptom::IllFormed(..) | Symptom::Miscompile => {}
        _ => return Ok(None),
    }
    let finished = compiler.run(&case.text, compiler.limits(&case.text))?;
    Ok(finished.succeeded().then(|| String::from_utf8_lossy(&finished.stdout).into()))
}

fn versions(probe: &mut Probe, goal: &Goal, case: &Case, unreduced: &Case) -> BTreeMap<String, Status> {
    let own = &goal.compiler.toolchain;
    let follows_toolchain = probe.options.semantics == own.version();
    let others = if own.is_rust() { &[] } else { toolchain::installed() };
    let mut status = |toolchain: &toolchain::Toolchain| {
        let compiler = Compiler { toolchain: toolchain.clone(), env: Vec::new(), ..goal.compiler.clone() };
        if follows_toolchain {
            probe.options.semantics = toolchain.version();
        }
        let Ok(compiled) = compiler.compile(&case.module) else { return Status::Refused };
        let Some(outcome) = probe.judge_at_least_effort(&compiler, &case.module, &compiled, &case.roots) else {
            return Status::Undecided;
        };
        // The reduction may have dropped what another version needs. Only a message can tell that it is the same bug.
        let fails_unreduced = || {
            !matches!(goal.symptom, Symptom::Miscompile | Symptom::Hang)
                && matches!(compiler.compile(&unreduced.module), Ok(Compiled::Failed(failure))
                    if Symptom::of_failure(&failure, &compiler).as_ref() == Some(&goal.symptom))
        };
        match Symptom::of(&outcome, &compiler) {
            // Frames differ from build to build.
            Some(symptom) if symptom.kind() == goal.symptom.kind() => Status::Affected,
            _ if fails_unreduced() => Status::Affected,
            Some(Symptom::Refused(_)) => Status::Refused,
            Some(_) => Status::FailsOtherwise,
            None if outcome.kind().holds() || goal.symptom != Symptom::Miscompile => Status::Unaffected,
            None => Status::Undecided,
        }
    };
    others.iter().map(|toolchain| (toolchain.major.to_string(), status(toolchain))).collect()
}

fn invocation(compiler: &Compiler) -> Invocation {
    Invocation {
        llvm: compiler.toolchain.name.clone(),
        passes: compiler.pipeline.to_string(),
        args: compiler.args.clone(),
    }
}

/// The words of a `lockstep check` of `file`.
pub fn check_command(file: &str, compiler: &Compiler, options: &Options) -> Vec<String> {
    let Invocation { llvm, passes, args } = invocation(compiler);
    let mut words: Vec<String> = ["lockstep", "check", file].map(String::from).into();
    let mut option = |name: &str, value: String| match value.starts_with('-') {
        true => words.push(format!("{name}={value}")),
        false => words.extend([name.into(), value]),
    };
    option("--llvm", llvm);
    let settings = [
        ("--passes", Some(passes).filter(|passes| !passes.is_empty())),
        (
            "--compile-timeout",
            (compiler.timeout != Compiler::TIMEOUT).then(|| format!("{}ms", compiler.timeout.as_millis())),
        ),
        (
            "--compile-memory",
            (compiler.memory != Some(Compiler::MEMORY)).then(|| (compiler.memory.unwrap_or(0) >> 20).to_string()),
        ),
        ("--unroll", options.unroll.map(|bound| bound.to_string())),
        ("--lanes", options.lanes.map(|lanes| lanes.to_string())),
        ("--semantics", (options.semantics != compiler.toolchain.version()).then(|| options.semantics.to_string())),
        (
            "--timeout",
            (options.timeout > Options::default().timeout).then(|| format!("{}ms", options.timeout.as_millis())),
        ),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?))).for_each(|(name, value)| option(name, value));
    args.into_iter().for_each(|arg| option("--arg", arg));
    words.extend(options.undef_inputs.then(|| "--undef-inputs".into()));
    words
}

fn compiler_command(compiler: &Compiler, case: &Case) -> Result<String> {
    Ok(if compiler.toolchain.is_rust() {
        shell_words(&["lockstep", "opt", "src.ll", "--passes", &compiler.pipeline.passes])
    } else {
        format!("{} < src.ll", shell_words(&compiler.argv(&case.text)?))
    })
}
