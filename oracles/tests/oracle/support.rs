use lockstep_ir::Module;
use lockstep_oracles::{Options, Oracle, OracleError, Subject, Trace, Verdict};
use std::time::Duration;

/// A timeout so long that no verdict depends on the machine's speed.
pub fn patient() -> Options {
    Options { timeout: Duration::from_secs(120), ..Options::default() }
}

pub fn try_module(text: &str) -> Result<Module, String> {
    let module = lockstep_ir::read(text.as_bytes()).map_err(|error| error.to_string())?;
    lockstep_ir::verify(&module).map_err(|error| error.to_string())?;
    Ok(module)
}

pub fn module(text: &str) -> Module {
    try_module(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn subject<'a>(module: &'a Module, name: &str) -> Subject<'a> {
    Subject { module, function: module.functions.get(name).unwrap_or_else(|| panic!("there is no @{name}")) }
}

/// Judges `@src` against `@tgt`.
pub fn judge(oracle: &mut Oracle, module: &Module) -> Verdict {
    oracle.judge(subject(module, "src"), subject(module, "tgt"), &patient()).unwrap()
}

pub fn interpret(module: &Module, name: &str, args: &[impl ToString]) -> Result<Trace, OracleError> {
    let args: Vec<String> = args.iter().map(ToString::to_string).collect();
    Oracle::default().interpret(subject(module, name), &args, &patient())
}

/// Fails with all the faults at once, since one cause often has many.
#[track_caller]
pub fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
