//! Validates a back end: `llc` must finish, and SPIR-V must then pass `spirv-val` and mean what its source means.

mod target;
mod validator;

pub use target::Target;

use crate::compiler::{Compiled, Compiler, failure_of};
use crate::input;
use crate::outcome::{Failure, FailureKind};
use crate::process::{Exit, Finished};
use anyhow::{Context, Result, ensure};
use lockstep_ir::{Module, Name};
use lockstep_oracles::spirv::{Binary, Translation};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use validator::Validity;

/// How LLVM's code generators word a failure of their own, which ends with the same status as a refusal.
const INTERNAL_ERRORS: [&str; 7] = [
    "unable to legalize",
    "unable to translate",
    "unable to lower",
    "unable to map",
    "cannot select",
    "machine code errors",
    "broken ",
];

/// A SPIR-V module that the validator did not reject.
#[derive(Debug)]
pub struct Spirv {
    pub translation: Translation,
    /// False if the validator is too old for the module's extensions.
    pub validated: bool,
}

/// Runs a compiler whose pipeline is a back end. An error means that a tool could not be run.
pub fn compile(compiler: &Compiler, module: &Module) -> Result<Compiled> {
    let finished = run(compiler, module)?;
    if let Some(failure) = failure(&finished) {
        return Ok(Compiled::Failed(failure));
    }
    if !emits_spirv(compiler, module) {
        return Ok(Compiled::Opaque("the meaning of machine code; the back end finished without an error".into()));
    }
    match Binary::read(&finished.stdout) {
        Ok(binary) => validate(module, binary, &finished.stdout),
        Err(error) => Ok(Compiled::failed(FailureKind::InvalidIr, error.to_string())),
    }
}

/// Takes a `.spv` or `.spvasm` file from any producer as the translation of `source`. None for any other file.
pub fn load(source: &Module, path: &Path) -> Result<Option<Compiled>> {
    let is_text = match path.extension().and_then(OsStr::to_str).map(str::to_lowercase).as_deref() {
        Some("spv") => false,
        Some("spvasm") => true,
        _ => return Ok(None),
    };
    let read = || {
        let bytes = input::read(path)?;
        let bytes = if is_text { validator::assemble(&bytes)? } else { bytes };
        validate(source, Binary::read(&bytes)?, &bytes)
    };
    let compiled = read().with_context(|| format!("cannot read {}", path.display()))?;
    if let Compiled::Spirv(spirv) = &compiled {
        let unrelated = source.functions.keys().all(|name| spirv.translation.lacks(name));
        ensure!(!unrelated, "{} defines no function of the source", path.display());
    }
    Ok(Some(compiled))
}

/// The SPIR-V that a back end makes of a module, as text, whether valid or not.
pub fn spirv_text(compiler: &Compiler, module: &Module) -> Result<Option<String>> {
    if !compiler.pipeline.is_back_end() || !emits_spirv(compiler, module) {
        return Ok(None);
    }
    let finished = run(compiler, module)?;
    Ok(finished.succeeded().then(|| validator::disassemble(&finished.stdout)).flatten())
}

impl Spirv {
    /// What a verdict on this function leaves unchecked.
    pub fn caveats(&self, name: &Name) -> Vec<String> {
        let exact = self.translation.assumed_exact(name).into_iter().collect::<Vec<_>>().join(", ");
        let exact = (!exact.is_empty()).then(|| format!("takes LLVM's result where SPIR-V allows others too: {exact}"));
        let unvalidated = (!self.validated).then(|| "spirv-val is too old for the module's extensions".into());
        exact.into_iter().chain(unvalidated).collect()
    }
}

fn run(compiler: &Compiler, module: &Module) -> Result<Finished> {
    let mut compiler = compiler.clone();
    let needed = if emits_spirv(&compiler, module) { "-filetype=obj" } else { "-verify-machineinstrs" };
    if !compiler.args.iter().chain(&compiler.pipeline.flags).any(|flag| flag.ends_with(needed)) {
        compiler.pipeline.flags.push(needed.into());
    }
    let text = module.to_string();
    compiler.run(&text, compiler.limits(&text))
}

fn emits_spirv(compiler: &Compiler, module: &Module) -> bool {
    let mut flags = compiler.args.iter().chain(&compiler.pipeline.flags).rev();
    let chosen = flags.find_map(|flag| flag.trim_start_matches('-').strip_prefix("mtriple="));
    chosen.or(module.triple.as_ref().map(|triple| triple.as_str())).is_some_and(|triple| triple.starts_with("spirv"))
}

/// A back end says `LLVM ERROR` and exits with 1 also to refuse, say, a type that needs an extension.
fn failure(finished: &Finished) -> Option<Failure> {
    let mut failure = failure_of(finished)?;
    if let (Exit::Code(1), Some(reason)) = (finished.exit, failure.message.strip_prefix("LLVM ERROR: ")) {
        let lowered = reason.to_lowercase();
        if !INTERNAL_ERRORS.iter().any(|words| lowered.contains(words)) {
            (failure.kind, failure.message) = (FailureKind::Refused, reason.into());
        }
    }
    Some(failure)
}

fn validate(source: &Module, binary: Binary, bytes: &[u8]) -> Result<Compiled> {
    let validated = match validator::validate(&binary, bytes)? {
        Validity::Valid => true,
        Validity::TooNew => false,
        Validity::Failed(failure) => return Ok(Compiled::Failed(failure)),
    };
    Ok(Compiled::Spirv(Arc::new(Spirv { translation: Translation::new(source, binary), validated })))
}
