//! What must hold of any pass's output.

use crate::Pass;
use lockstep_ir::{LlvmVersion, Module, Name, print_function, read, verify};
use lockstep_oracles::{Effort, Options, Oracle, Subject, Verdict, check_conformance};
use std::time::Duration;

/// Runs a test on a stack that is deep enough for the oracle.
pub fn with_oracle(test: impl FnOnce(&mut Oracle) + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20);
        thread.spawn_scoped(scope, || test(&mut Oracle::default())).expect("a thread starts");
    });
}

pub fn options(effort: Effort, semantics: LlvmVersion) -> Options {
    Options { effort, semantics, timeout: Duration::from_secs(60), ..Options::default() }
}

/// The module as a user would get it, by way of its text.
pub fn reread(module: &Module) -> Result<Module, String> {
    let text = module.to_string();
    let module = read(text.as_bytes()).map_err(|error| format!("unreadable output: {error}"))?;
    verify(&module).map_err(|error| format!("invalid output: {error}"))?;
    Ok(module)
}

/// The verdict on one function, or the finding.
pub fn judge(
    oracle: &mut Oracle,
    [before, after]: [&Module; 2],
    name: &Name,
    last: Pass,
    options: &Options,
) -> Result<Verdict, String> {
    let [source, target] = [before, after].map(|module| Subject { module, function: &module.functions[name] });
    let show = |problem: String| {
        let [source, target] = [source, target].map(|side| print_function(side.module, side.function));
        format!("{problem}\n{source}\n{target}")
    };
    if last == Pass::SimdcfConformance {
        check_conformance(target).map_err(|violation| show(violation.to_string()))?;
    }
    match oracle.judge(source, target, options).map_err(|error| show(error.to_string()))? {
        verdict @ (Verdict::Miscompile { .. } | Verdict::ModelDependent { .. }) => {
            Err(show(format!("miscompile: {verdict}")))
        }
        verdict => Ok(verdict),
    }
}
