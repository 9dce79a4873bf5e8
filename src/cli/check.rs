use super::options::{CompilerArgs, Jobs, OracleArgs, TOOLCHAIN_HELP};
use super::{Status, print, print_json, report};
use crate::check::{self, Pair, Pairing, Part};
use crate::compiler::{Compiled, Compiler, nonconformance};
use crate::outcome::{FailureKind, Outcome, VerdictCounts, VerdictKind};
use crate::toolchain::Toolchain;
use crate::{backend, input, parallel};
use anyhow::{Context, Result, anyhow, bail};
use lockstep_ir::{Module, Name, print_function};
use lockstep_oracles::{Options, Oracle, Subject, Verdict};
use serde::Serialize;
use std::borrow::Cow;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Judge functions against their transformed selves
#[derive(clap::Args)]
#[command(override_usage = "\
lockstep check SRC TGT                      functions of the same name
       lockstep check SRC MODULE.spv               the same, against SPIR-V
       lockstep check FILE                         @src against @tgt, @srcX against @tgtX
       lockstep check PATH... --llvm T --passes P  each function against its optimized self")]
pub struct Args {
    /// Text or bitcode files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[arg(long, value_name = "T", help = TOOLCHAIN_HELP)]
    llvm: Option<String>,
    /// Also hold each target to the rules of goto and join. A file without @src and @tgt is its own target
    #[arg(long)]
    conformant: bool,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    compiler: CompilerArgs,
    #[command(flatten)]
    oracle: OracleArgs,
}

/// How many files each job holds in memory at once.
const FILES_PER_JOB: usize = 32;

impl Args {
    pub fn run(self) -> Result<Status> {
        let toolchain = self.llvm.as_deref().map(Toolchain::find).transpose()?;
        let compiles = self.compiler.pipeline().is_some() || !self.compiler.args.is_empty();
        let compiler = match &toolchain {
            Some(toolchain) if compiles => Some(self.compiler.compiler(toolchain.clone())),
            None if compiles => bail!("say with --llvm which toolchain to run"),
            _ => None,
        };
        let options = match &compiler {
            Some(compiler) => self.oracle.options_for(compiler),
            None => self.oracle.options(toolchain.as_ref()),
        };
        let mut session = Session { args: &self, toolchain, options, counts: VerdictCounts::default(), errors: 0 };
        match &self.paths[..] {
            [source, target] if !compiles && !source.is_dir() && !target.is_dir() => {
                session.two_files(source, target)?
            }
            paths => {
                let files = input::files_in(paths)?;
                let chunk = FILES_PER_JOB.saturating_mul(self.jobs.count());
                files.chunks(chunk).try_for_each(|files| session.files(files, compiler.as_ref()))?;
            }
        }
        session.finish()
    }
}

struct Session<'a> {
    args: &'a Args,
    toolchain: Option<Toolchain>,
    options: Options,
    counts: VerdictCounts,
    errors: usize,
}

/// One line of output yet to be worked out.
enum Task<'a> {
    Pair(Box<Pair<'a>>),
    Compiled(&'a Part<'a>, &'a Name),
    /// Without a name where a module has no function to blame.
    Settled(Option<&'a Name>, Outcome),
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    function: Option<&'a str>,
    #[serde(flatten)]
    outcome: &'a Outcome,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    caveats: &'a [String],
}

impl Session<'_> {
    fn two_files(&mut self, source_path: &Path, target_path: &Path) -> Result<()> {
        let source = input::load(source_path, self.toolchain.as_ref())?;
        if let Some(compiled) = backend::load(&source, target_path)? {
            let part = Part { functions: check::visible_names(&source), source: Cow::Borrowed(&source), compiled };
            return self.judge(
                &part.functions.iter().map(|name| (source_path, Task::Compiled(&part, name))).collect::<Vec<_>>(),
            );
        }
        let target = input::load(target_path, self.toolchain.as_ref())?;
        let pairing = Pairing::by_name(&source, &target).with_context(|| {
            let hint = if self.toolchain.is_some() { "; to compile each, give --passes" } else { "" };
            format!("{} and {} define no function in common{hint}", source_path.display(), target_path.display())
        })?;
        self.judge(&tasks_of(source_path, pairing))
    }

    /// Reads and compiles files side by side, then judges all their functions side by side.
    fn files(&mut self, files: &[PathBuf], compiler: Option<&Compiler>) -> Result<()> {
        let (jobs, toolchain) = (self.args.jobs.count(), self.toolchain.clone());
        let mut modules: Vec<(&Path, Module)> = Vec::new();
        let load = |(): &mut (), file: &PathBuf| input::load(file, toolchain.as_ref());
        parallel::in_order(files, jobs, load, |file, module| {
            modules.extend(module.map_err(|error| self.fail(&error)).ok().map(|module| (file.as_path(), module)));
            Ok(())
        })?;
        let mut compiled = Vec::new();
        let mut tasks = Vec::new();
        if let Some(compiler) = compiler {
            let indices: Vec<_> = (0..modules.len()).collect();
            let compile = |(): &mut (), &index: &usize| compile(compiler, &modules[index].1);
            parallel::in_order(&indices, jobs, compile, |&index, parts| {
                compiled.extend(parts?.into_iter().map(|part| (modules[index].0, part)));
                Ok(())
            })?;
            for (file, part) in &compiled {
                tasks.extend(part.functions.iter().map(|name| (*file, Task::Compiled(part, name))));
                let failure = part.failure().filter(|_| part.functions.is_empty());
                tasks.extend(failure.map(|failure| (*file, Task::Settled(None, Outcome::Failed(failure.clone())))));
            }
        } else {
            for (file, module) in &modules {
                let mut pairing = Pairing::by_prefix(module);
                if pairing.pairs.is_empty() && self.args.conformant {
                    pairing = Pairing::by_name(module, module).unwrap_or_default();
                }
                if pairing.pairs.is_empty() {
                    let advice = "give a second file to compare with, or --llvm and --passes";
                    self.fail(&anyhow!("{}: it defines no pair of @src and @tgt; {advice}", file.display()));
                } else {
                    tasks.extend(tasks_of(file, pairing));
                }
            }
        }
        self.judge(&tasks)
    }

    fn judge(&mut self, tasks: &[(&Path, Task)]) -> Result<()> {
        let options = self.options.clone();
        let work = |oracle: &mut Oracle, (file, task): &(&Path, Task)| match task {
            Task::Settled(_, outcome) => Ok(Some(outcome.clone())),
            Task::Compiled(part, name) => Ok(part.judge(name, oracle, &options)),
            Task::Pair(pair) => {
                check::judge(pair.source, pair.target(), oracle, &options).map(Some).with_context(|| {
                    format!("{}:{}: @{}", file.display(), pair.source.function.line, pair.source.function.name)
                })
            }
        };
        parallel::in_order(tasks, self.args.jobs.count(), work, |(file, task), outcome| {
            match outcome {
                Ok(Some(outcome)) => {
                    let asked = self.args.conformant && !outcome.kind().is_finding();
                    let broken = asked.then(|| task.with_sides(|_, target| nonconformance(target))).flatten().flatten();
                    self.show(file, task, &broken.map_or(outcome, Outcome::Failed))?;
                }
                Ok(None) => {}
                Err(error) => self.fail(&error),
            }
            Ok(())
        })
    }

    fn show(&mut self, file: &Path, task: &Task, outcome: &Outcome) -> Result<()> {
        self.counts.add(outcome.kind(), 1);
        self.errors += usize::from(check::is_oracle_fault(outcome));
        let (file, function) = (&*file.to_string_lossy(), task.name().map(Name::as_str));
        let caveats = &match task {
            Task::Compiled(Part { compiled: Compiled::Spirv(spirv), .. }, name) => spirv.caveats(name),
            _ => Vec::new(),
        };
        if self.args.json {
            return print_json(&Line { file, function, outcome, caveats });
        }
        let function = function.map(|name| format!(" @{name}:")).unwrap_or_default();
        let mut text = format!("{file}:{function} {outcome}\n");
        caveats.iter().try_for_each(|caveat| writeln!(text, "    note: {caveat}"))?;
        match outcome {
            Outcome::Judged(Verdict::Miscompile { witness } | Verdict::ModelDependent { witness, .. }) => {
                let show = |side: Subject| print_function(side.module, side.function).trim().to_owned();
                if let Some([source, target]) = task.with_sides(|source, target| [show(source), show(target)]) {
                    writeln!(text, "\n; source\n{source}\n\n; target\n{target}")?;
                }
                writeln!(text, "\n{}\n", witness.to_string().trim_end())?;
            }
            Outcome::Failed(failure) if matches!(failure.kind, FailureKind::Crash | FailureKind::InvalidIr) => {
                failure.log.lines().take(24).try_for_each(|line| writeln!(text, "    {line:.200}"))?;
            }
            _ => {}
        }
        print(text)
    }

    fn fail(&mut self, error: &anyhow::Error) {
        report(error);
        self.errors += 1;
    }

    fn finish(self) -> Result<Status> {
        let total = self.counts.total();
        if total == 0 && self.errors == 0 {
            eprintln!("lockstep: nothing was compared: only externally visible definitions are judged");
        } else if total > 1 && !self.args.json {
            print(format_args!("{total} functions: {}\n", self.counts))?;
        }
        Ok(if self.errors > 0 {
            Status::Error
        } else if self.counts.count(VerdictKind::is_finding) > 0 {
            Status::Finding
        } else if total == 0 || self.counts.count(VerdictKind::holds) < total {
            Status::Undecided
        } else {
            Status::Ok
        })
    }
}

fn compile<'a>(compiler: &Compiler, module: &'a Module) -> Result<Vec<Part<'a>>> {
    let parts = check::compile_apart(compiler, module, &check::visible_names(module), usize::MAX)?;
    if parts.iter().all(|part| part.failure().is_some_and(|failure| failure.kind == FailureKind::Refused)) {
        compiler.check_usage()?;
    }
    Ok(parts)
}

fn tasks_of<'a>(file: &'a Path, pairing: Pairing<'a>) -> Vec<(&'a Path, Task<'a>)> {
    let unpaired = pairing.unpaired.into_iter().map(|(function, outcome)| Task::Settled(Some(&function.name), outcome));
    pairing.pairs.into_iter().map(Box::new).map(Task::Pair).chain(unpaired).map(|task| (file, task)).collect()
}

impl Task<'_> {
    fn name(&self) -> Option<&Name> {
        match self {
            Self::Pair(pair) => Some(&pair.source.function.name),
            Self::Compiled(_, name) => Some(name),
            Self::Settled(name, _) => *name,
        }
    }

    /// Looks at the source and the target, if there are both.
    fn with_sides<T>(&self, look: impl FnOnce(Subject, Subject) -> T) -> Option<T> {
        match self {
            Self::Pair(pair) => Some(look(pair.source, pair.target())),
            Self::Compiled(part, name) => {
                let target = part.compiled.output(Some(name))?;
                Some(look(check::definition(&part.source, name)?, check::definition(&target, name)?))
            }
            Self::Settled(..) => None,
        }
    }
}
