use super::options::{CompilerArgs, OracleArgs, TOOLCHAIN_HELP, duration};
use super::{Status, print, print_json};
use crate::campaign::summary::{BatchHead, BatchRow, FORMAT, Settings, Summary};
use crate::check::{self, Part};
use crate::compiler::{Compiled, Compiler, Pipeline};
use crate::finding::{self, Finding, Origin};
use crate::input;
use crate::outcome::{Outcome, VerdictCounts, VerdictKind};
use crate::report::folder;
use crate::toolchain::Toolchain;
use crate::triage::{Dossier, Hit, Triage};
use anyhow::{Context, Result, ensure};
use lockstep_ir::{Module, Name};
use lockstep_oracles::{Options, Oracle};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Reduce a reproducer and name the guilty pass
#[derive(clap::Args)]
pub struct Args {
    /// Text or bitcode, or a finding's folder, which also supplies the toolchain and the pipeline
    #[arg(value_name = "FILE")]
    path: PathBuf,
    #[arg(long, value_name = "T", help = TOOLCHAIN_HELP)]
    llvm: Option<String>,
    /// Only this function [default: all that fail]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// When to stop reducing one failure
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration)]
    time: Duration,
    /// The output folder, which keeps the findings of earlier runs
    #[arg(long, value_name = "DIR", default_value = "results/triage")]
    out: PathBuf,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiler: CompilerArgs,
    #[command(flatten)]
    oracle: OracleArgs,
}

const COMMAND: &str = "triage";

#[derive(Serialize)]
struct Line<'a, T> {
    file: &'a str,
    #[serde(flatten)]
    details: T,
}

struct Session<'a> {
    args: &'a Args,
    compiler: Compiler,
    options: Options,
    oracle: Oracle,
    triage: Triage,
    verdicts: VerdictCounts,
    hits: BTreeMap<String, u64>,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let started = Instant::now();
        let (file, compiler) = self.input()?;
        let module = input::load(&file, Some(&compiler.toolchain))?;
        compiler.check_usage()?;
        let mut names = check::visible_names(&module);
        if let Some(wanted) = &self.function {
            names.retain(|name| name.as_str().trim_matches('"') == wanted.trim_start_matches('@'));
            ensure!(!names.is_empty(), "{} defines no externally visible function {wanted}", file.display());
        }
        let earlier = folder::claim(&self.out, COMMAND)?;

        let options = self.oracle.options_for(&compiler);
        let (oracle, triage, verdicts, hits) = Default::default();
        let mut session = Session { args: &self, compiler, options, oracle, triage, verdicts, hits };
        for part in check::compile_apart(&session.compiler, &module, &names, usize::MAX)? {
            session.part(&part)?;
        }
        session.save(earlier, &file, started.elapsed().as_secs_f64())?;

        let Session { verdicts, hits, .. } = session;
        if hits.is_empty() && !self.json {
            let counts =
                if verdicts.total() == 0 { "no externally visible function".into() } else { verdicts.to_string() };
            print(format_args!("Nothing to triage: {counts}\n"))?;
        }
        Ok(match verdicts.total() {
            _ if !hits.is_empty() => Status::Finding,
            total if total > 0 && verdicts.count(VerdictKind::holds) == total => Status::Ok,
            _ => Status::Undecided,
        })
    }

    /// The file to read, and what to run on it.
    fn input(&self) -> Result<(PathBuf, Compiler)> {
        let saved = self.path.is_dir().then(|| Finding::load(&self.path)).transpose()?.map(|saved| saved.found_with);
        let llvm = self.llvm.as_ref().or(saved.as_ref().map(|saved| &saved.llvm));
        let mut compiler =
            self.compiler.compiler(Toolchain::find(llvm.context("say with --llvm which toolchain to run")?)?);
        if self.compiler.pipeline().is_none() {
            match &saved {
                Some(saved) => {
                    compiler.pipeline = saved.passes.parse()?;
                    compiler.args.splice(..0, saved.args.iter().cloned());
                }
                None if compiler.args.is_empty() => {
                    ensure!(!compiler.toolchain.is_rust(), "say with --passes which of the Rust passes to run");
                    compiler.pipeline = Pipeline::new("default<O2>");
                }
                None => {}
            }
        }
        Ok((if saved.is_some() { self.path.join("original.ll") } else { self.path.clone() }, compiler))
    }
}

impl Session<'_> {
    fn part(&mut self, part: &Part) -> Result<()> {
        if let Some(failure) = part.failure().filter(|_| part.functions.is_empty()) {
            self.function(part, None, &Outcome::Failed(failure.clone()))?;
        }
        for name in &part.functions {
            if let Some(outcome) = part.judge(name, &mut self.oracle, &self.options) {
                self.function(part, Some(name), &outcome)?;
            }
        }
        Ok(())
    }

    fn function(&mut self, part: &Part, function: Option<&Name>, outcome: &Outcome) -> Result<()> {
        let Self { args, compiler, options, oracle, triage, .. } = self;
        self.verdicts.add(outcome.kind(), 1);
        let (file, name) = (&*args.path.to_string_lossy(), function.map(Name::as_str));
        if !outcome.kind().is_finding() {
            #[derive(Serialize)]
            struct Other<'a> {
                function: Option<&'a str>,
                #[serde(flatten)]
                outcome: &'a Outcome,
            }
            return match args.json {
                true => print_json(&Line { file, details: Other { function: name, outcome } }),
                false if outcome.kind().holds() => Ok(()),
                false => print(format_args!("{file}: @{}: {outcome}\n", name.unwrap_or_default())),
            };
        }

        let started = Instant::now();
        let hit = Hit { compiler, module: &part.source, function, options, failure: part.failure(), control: None };
        let diagnosis = triage.diagnose(oracle, &hit, args.time)?;
        let repeat = diagnosis.as_ref().map(|diagnosis| diagnosis.cause.id(Origin::Existing));
        let finding = match (repeat.filter(|id| self.hits.contains_key(id)), diagnosis) {
            (Some(id), _) => Finding::load(&finding::folder(&args.out, &id))?,
            (None, diagnosis) => {
                let dossier = match diagnosis {
                    Some(found) => {
                        triage.document(oracle, found, Origin::Existing, args.time.saturating_sub(started.elapsed()))?
                    }
                    None => Dossier::untriaged(&hit, outcome, output(part), Origin::Existing)?,
                };
                let folder = dossier.write(&args.out)?;
                if !args.json {
                    print(describe(&dossier, file, &folder)?)?;
                }
                dossier.finding
            }
        };
        let hits = self.hits.entry(finding.id.clone()).or_default();
        *hits += 1;
        match args.json {
            true => print_json(&Line { file, details: Finding { function: name.map(String::from), ..finding } }),
            false if *hits > 1 => print(format_args!("{file}: @{}: {} again\n", name.unwrap_or_default(), finding.id)),
            false => Ok(()),
        }
    }

    /// Adds this run to the folder as one more batch.
    fn save(&self, mut summary: Summary, file: &Path, seconds: f64) -> Result<()> {
        let (out, Compiler { toolchain, pipeline, args, .. }) = (&self.args.out, &self.compiler);
        let mut rows = if summary.batches > 0 { summary.rows(out)?.collect::<Result<_>>()? } else { Vec::new() };
        let functions = self.verdicts.total();
        summary.seconds += seconds;
        let head = BatchHead {
            batch: summary.batches,
            end: functions as usize,
            source: file.display().to_string(),
            passes: pipeline.to_string(),
            functions,
            finished: summary.seconds,
            seconds,
            ..BatchHead::default()
        };
        rows.push(BatchRow { head, verdicts: self.verdicts.clone() });
        summary.settings = Settings {
            command: COMMAND.into(),
            llvm: vec![toolchain.name.clone()],
            passes: Some(pipeline.to_string()),
            args: args.clone(),
            oracle: self.args.oracle.clone(),
            ..Settings::default()
        };
        summary.tools.insert("lockstep".into(), env!("CARGO_PKG_VERSION").into());
        summary.tools.insert("compiler".into(), toolchain.description.clone());
        (summary.format, summary.complete, summary.batches) = (FORMAT, true, rows.len() as u64);
        summary.functions += functions;
        summary.verdicts.merge(&self.verdicts);
        self.hits.iter().for_each(|(id, hits)| *summary.findings.entry(id.clone()).or_default() += hits);
        // The user may have deleted a finding that is dealt with.
        summary.findings.retain(|id, _| finding::folder(out, id).exists());
        folder::write_tables(out, &summary, &rows)
    }
}

fn output<'a>(part: &'a Part) -> Option<&'a Module> {
    if let Compiled::Module(module, _) = &part.compiled { Some(module) } else { None }
}

/// The most lines of IR that go to the terminal.
const LISTING_LINES: usize = 60;

fn describe(Dossier { finding, files }: &Dossier, file: &str, folder: &Path) -> Result<String> {
    let function = finding.function.as_ref().map(|name| format!(" @{name}:")).unwrap_or_default();
    let class = finding.pass_class.as_ref().map(|class| format!(" ({class})")).unwrap_or_default();
    let pass = finding.cause.pass.as_deref().unwrap_or("a pass that could not be named");
    let mut text = format!("{file}:{function} {} in {pass}{class}\n", finding.cause.verdict);
    for (title, name) in [("source", "src.ll"), ("target", "tgt.ll")] {
        if let Some(ir) = files.get(name).filter(|ir| ir.lines().count() <= LISTING_LINES) {
            writeln!(text, "\n; {title}\n{}", ir.trim())?;
        }
    }
    for detail in finding.witness.iter().map(ToString::to_string).chain(finding.message.clone()) {
        writeln!(text, "\n{}", detail.trim_end())?;
    }
    writeln!(text, "\nReduced    {}", finding.reduction())?;
    for (status, versions) in finding.versions_by_status() {
        writeln!(text, "LLVM       {versions}: {status}")?;
    }
    writeln!(text, "Folder     {}\nCommand    {}\n", folder.display(), finding.command)?;
    Ok(text)
}
