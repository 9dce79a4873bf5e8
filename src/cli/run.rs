use super::options::OracleArgs;
use super::{Status, print, print_json};
use crate::toolchain::Toolchain;
use crate::{check, input};
use anyhow::{Context, Result, bail};
use lockstep_ir::{Function, Module};
use lockstep_oracles::{Oracle, OracleError, Subject};
use serde_json::json;
use std::path::PathBuf;

/// Interpret a function, showing each value, poison and undefined behaviour
#[derive(clap::Args)]
pub struct Args {
    /// Text or bitcode; `-` for standard input
    file: PathBuf,
    /// The function [default: the only visible one, or else @src]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// A constant without its type for each parameter: 7, -0.0, 0xH3C00, poison, '<1, 2>'; '1;2' differs by lane
    #[arg(long, value_name = "VALUE", num_args = 0.., allow_negative_numbers = true)]
    args: Vec<String>,
    /// The toolchain that reads bitcode and sets the semantics
    #[arg(long, value_name = "T")]
    llvm: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    oracle: OracleArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let toolchain = self.llvm.as_deref().map(Toolchain::find).transpose()?;
        let module = input::load(&self.file, toolchain.as_ref())?;
        let file = self.file.display().to_string();
        let function = choose(&module, self.function.as_deref()).context(file.clone())?;
        let (subject, name) = (Subject { module: &module, function }, function.name.as_str());
        let (verdict, status, text, trace) =
            match Oracle::default().interpret(subject, &self.args, &self.oracle.options(toolchain.as_ref())) {
                Ok(trace) => {
                    let verdict = if trace.undefined { "undefined" } else { "defined" };
                    (verdict, Status::Ok, trace.to_string(), serde_json::to_value(trace)?)
                }
                Err(OracleError::Unsupported(construct)) => {
                    ("unsupported", Status::Undecided, format!("unsupported: {construct}"), json!(construct))
                }
                Err(error) => bail!("{file}:{}: @{name}: {error}", function.line),
            };
        if self.json {
            print_json(&json!({ "file": file, "function": name, "verdict": verdict, "trace": trace }))?;
        } else {
            print(format_args!("{}\n", text.trim_end()))?;
        }
        Ok(status)
    }
}

fn choose<'a>(module: &'a Module, name: Option<&str>) -> Result<&'a Function> {
    let defined = |name: &str| module.functions.get(name).filter(|function| !function.is_declaration());
    if let Some(name) = name.map(|name| name.trim_start_matches('@')) {
        let quoted = lockstep_ir::Name::new(name);
        return defined(name).or(defined(quoted.as_str())).with_context(|| format!("@{name} is not defined"));
    }
    match check::visible(module).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!("no externally visible function is defined; name one with --function"),
        _ => defined("src").context("several functions are defined; choose one with --function"),
    }
}
