//! One run of a compiler on one module.

mod failure;
mod pipeline;
pub mod reordering;

pub use failure::{failure_of, printed};
pub use pipeline::Pipeline;

use crate::backend::{self, Spirv};
use crate::outcome::{Failure, FailureKind};
use crate::process::{self, Finished, Limits};
use crate::toolchain::Toolchain;
use anyhow::{Context, Result, bail, ensure};
use lockstep_ir::{Module, Name};
use lockstep_oracles::Subject;
use lockstep_passes::{Pass, RuleCounts};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

/// A toolchain and what to run in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Compiler {
    pub toolchain: Toolchain,
    pub pipeline: Pipeline,
    /// The values of `--arg`.
    pub args: Vec<String>,
    /// More environment variables for each run.
    pub env: Vec<(String, String)>,
    /// The time after which a run on a small module has hung. Larger modules get more.
    pub timeout: Duration,
    /// The address space of a run on a small module, in bytes.
    pub memory: Option<u64>,
    /// Whether the Rust passes, too, run in a process of their own. That is slower, but survives any fault of theirs.
    pub isolated: bool,
}

/// What a compiler made of a module.
#[derive(Clone, Debug)]
pub enum Compiled {
    /// A verified module for the oracle to judge: the optimized IR.
    Module(Box<Module>, RuleCounts),
    /// SPIR-V that the validator did not reject, lifted for the oracle to judge.
    Spirv(Arc<Spirv>),
    /// No part of the output can be judged, for a reason that may lie in any one function.
    Failed(Failure),
    /// The compiler did its work, and nothing here can tell what the output means. Says what was checked.
    Opaque(String),
}

impl Compiled {
    pub fn failed(kind: FailureKind, message: impl Into<String>) -> Self {
        Self::Failed(Failure::new(kind, message))
    }

    /// The IR that the oracle judges. Of a SPIR-V module, that is only the part for one function.
    pub fn output(&self, function: Option<&Name>) -> Option<Cow<'_, Module>> {
        match self {
            Self::Module(output, _) => Some(Cow::Borrowed(output)),
            Self::Spirv(spirv) => spirv.translation.lifted(function?).ok().map(Cow::Owned),
            Self::Failed(_) | Self::Opaque(_) => None,
        }
    }
}

impl Compiler {
    pub const TIMEOUT: Duration = Duration::from_secs(5);
    pub const MEMORY: u64 = 2 << 30;

    pub fn new(toolchain: Toolchain, pipeline: Pipeline) -> Self {
        let (args, env) = Default::default();
        Self { toolchain, pipeline, args, env, timeout: Self::TIMEOUT, memory: Some(Self::MEMORY), isolated: false }
    }

    pub fn with_pipeline(&self, pipeline: Pipeline) -> Self {
        Self { pipeline, ..self.clone() }
    }

    /// Whether this is LLVM's optimizer, and neither the Rust passes nor a back end.
    pub fn runs_opt(&self) -> bool {
        !self.toolchain.is_rust() && !self.pipeline.is_back_end()
    }

    /// An error means that the compiler could not be run at all.
    pub fn compile(&self, module: &Module) -> Result<Compiled> {
        if self.toolchain.is_rust() && !self.isolated {
            return self.run_rust_passes(module);
        }
        if self.pipeline.is_back_end() {
            return backend::compile(self, module);
        }
        let text = module.to_string();
        let finished = self.run(&text, self.limits(&text))?;
        match failure_of(&finished) {
            Some(failure) => Ok(Compiled::Failed(failure)),
            None => self.read_output(&finished.stdout),
        }
    }

    /// Fails if the compiler rejects its pipeline or arguments, whatever the module.
    pub fn check_usage(&self) -> Result<()> {
        if self.toolchain.is_rust() {
            return self.rust_pipeline().map(drop);
        }
        let bare = Self { pipeline: Pipeline::default(), args: Vec::new(), ..self.clone() };
        match self.refusal_of_nothing()? {
            Some(message) if self.pipeline.is_back_end() || bare.refusal_of_nothing()?.is_none() => {
                bail!("`{}` fails even on an empty module: {message}", shell_words(&self.argv("")?))
            }
            _ => Ok(()),
        }
    }

    /// What the compiler says if it refuses an empty module, and so presumably any.
    pub fn refusal_of_nothing(&self) -> Result<Option<String>> {
        let finished = self.run("", Limits { time: self.timeout / 2, ..self.limits("") })?;
        Ok(failure_of(&finished).filter(|failure| failure.kind == FailureKind::Refused).map(|failure| failure.message))
    }

    /// The program and its arguments for compiling the module `text` from standard input to standard output.
    pub fn argv(&self, text: &str) -> Result<Vec<String>> {
        let Toolchain { name, program, major, .. } = &self.toolchain;
        let Some(program) = program else {
            let lockstep = std::env::current_exe()?.display().to_string();
            return Ok(vec![lockstep, "opt".into(), "-".into(), format!("--passes={}", self.rust_pipeline()?)]);
        };
        let (program, output) = if self.pipeline.is_back_end() {
            (self.toolchain.tool("llc").with_context(|| format!("the toolchain {name} has no llc"))?, None)
        } else {
            (program.clone(), Some("-S"))
        };
        let pointers = (*major <= 14 && has_opaque_pointers(text)).then_some("-opaque-pointers");
        let mut argv = vec![program.display().to_string()];
        argv.extend(output.into_iter().chain(pointers).map(String::from));
        // A plugin must be loaded before the flags that it defines.
        argv.extend(self.args.iter().cloned());
        argv.extend(self.pipeline.args(self.toolchain.version()));
        Ok(argv)
    }

    /// What a run on the module `text` may use.
    pub fn limits(&self, text: &str) -> Limits {
        Limits {
            time: self.timeout.mul_f64(1.0 + text.len() as f64 / f64::from(256 << 10)),
            memory: self.memory.map(|bytes| bytes.saturating_add(100 * text.len() as u64)),
            stdout: (32 << 20) + 50 * text.len(),
            stderr: 64 << 10,
        }
    }

    /// Runs `opt` or `llc` on the module `text`, and leaves it to the caller what the result means.
    pub fn run(&self, text: &str, limits: Limits) -> Result<Finished> {
        let argv = self.argv(text)?;
        let mut command = Command::new(&argv[0]);
        // Symbolizing a stack takes up to a second. Without it, LLVM still names the exported functions.
        command.args(&argv[1..]).env("LLVM_DISABLE_SYMBOLIZATION", "1").envs(self.env.iter().cloned());
        process::run(command, text.as_bytes(), limits)
    }

    fn read_output(&self, output: &[u8]) -> Result<Compiled> {
        let error = match crate::input::parse(output) {
            Ok(module) => return Ok(Compiled::Module(Box::new(module), RuleCounts::default())),
            Err(error) => error,
        };
        // Our reader may lack something of a vendor's dialect. The toolchain settles that, if it can reject anything.
        let reader = self.with_pipeline(Pipeline::new("verify"));
        let accepts = |text: &str| reader.run(text, reader.limits(text)).map(|finished| finished.succeeded());
        Ok(if accepts(&String::from_utf8_lossy(output))? && !accepts("define void @f() {\n}\n")? {
            Compiled::failed(
                FailureKind::Unsupported,
                format!("the output, which the toolchain itself accepts: {error}"),
            )
        } else {
            Compiled::failed(FailureKind::InvalidIr, format!("the output is ill-formed: {error}"))
        })
    }

    fn rust_pipeline(&self) -> Result<lockstep_passes::Pipeline> {
        ensure!(!self.pipeline.is_back_end(), "the Rust passes have no back end");
        ensure!(self.args.is_empty() && self.pipeline.flags.is_empty(), "the Rust passes take no flags");
        Ok(self.pipeline.passes.parse()?)
    }

    fn run_rust_passes(&self, module: &Module) -> Result<Compiled> {
        let pipeline = self.rust_pipeline()?;
        let (mut output, mut rules) = (Box::new(module.clone()), RuleCounts::default());
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| pipeline.run(&mut output, &mut rules))) {
            return Ok(Compiled::failed(FailureKind::Crash, format!("panic: {}", crate::panic_message(&*payload))));
        }
        if let Err(error) = lockstep_ir::verify(&output) {
            return Ok(Compiled::failed(FailureKind::InvalidIr, format!("the output is ill-formed: {error}")));
        }
        let promised = pipeline.steps().last().is_some_and(|step| step.pass == Pass::SimdcfConformance);
        let functions = output.functions.values().filter(|function| promised && !function.is_declaration());
        let broken = functions.map(|function| Subject { module: &output, function }).find_map(nonconformance);
        Ok(broken.map_or(Compiled::Module(output, rules), Compiled::Failed))
    }
}

/// The first rule of goto and join that a function breaks.
pub fn nonconformance(subject: Subject) -> Option<Failure> {
    let violation = lockstep_oracles::check_conformance(subject).err()?;
    Some(Failure::new(FailureKind::InvalidIr, format!("not conformant: {violation}")))
}

/// Whether printed IR uses the type `ptr`.
fn has_opaque_pointers(text: &str) -> bool {
    let outside_strings = text.split('"').step_by(2);
    let is_separator = |c: char| c.is_ascii_whitespace() || "()[]{}<>,".contains(c);
    outside_strings.flat_map(|code| code.split(is_separator)).any(|word| word == "ptr")
}

/// `word` as a shell must see it.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+./:,@%".contains(c));
    if plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}

/// A command line for a shell.
pub fn shell_words(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| shell_word(word.as_ref())).collect::<Vec<_>>().join(" ")
}
