//! A lit test that fails for as long as the bug is there.

use super::case::Case;
use super::dossier::check_command;
use super::symptom::Symptom;
use crate::compiler::{Compiler, shell_words};
use crate::finding::Kind;
use anyhow::Result;
use lockstep_oracles::Options;

/// `printed` is what `opt` printed for the case. The test needs Lockstep only where LLVM's tools cannot see the fault.
pub fn test(
    compiler: &Compiler,
    options: &Options,
    case: &Case,
    symptom: &Symptom,
    printed: Option<&str>,
) -> Result<String> {
    let header = match (symptom, printed) {
        _ if compiler.toolchain.is_rust() => run_lockstep(compiler, options),
        (Symptom::Crash(_) | Symptom::Hang | Symptom::Refused(_) | Symptom::IllFormed(Kind::Crash, _), _) => {
            format!("; RUN: {} < %s > /dev/null\n", run_compiler(compiler, case)?)
        }
        (Symptom::Miscompile, Some(printed)) => {
            let function = printed.lines().skip_while(|line| !line.starts_with("define "));
            let lines =
                function.filter_map(|line| Some(line.split(" ; preds").next()?.trim()).filter(|l| !l.is_empty()));
            let checks = lines.map(|line| format!("; WRONG{{LITERAL}}: {line}\n"));
            let checks: Vec<_> = checks.collect();
            let end = checks.iter().rposition(|check| check.ends_with(": }\n")).map_or(checks.len(), |last| last + 1);
            format!(
                "; RUN: {} < %s | not FileCheck %s --check-prefix=WRONG\n\n\
                 ; This output does not refine the input. Once it is fixed, check for the right output instead.\n{}",
                run_compiler(compiler, case)?,
                checks[..end].concat()
            )
        }
        _ => run_lockstep(compiler, options),
    };
    Ok(format!("{header}\n{}", case.text.trim_start()))
}

fn run_compiler(compiler: &Compiler, case: &Case) -> Result<String> {
    let mut argv = compiler.argv(&case.text)?;
    // lit finds the tools of the tree that it runs in.
    argv[0] = if compiler.pipeline.is_back_end() { "llc" } else { "opt" }.into();
    Ok(run_line(&argv))
}

fn run_lockstep(compiler: &Compiler, options: &Options) -> String {
    let words = check_command("", compiler, options);
    format!("; RUN: {} %s {}\n", run_line(&words[..2]), run_line(&words[3..]))
}

fn run_line(words: &[String]) -> String {
    shell_words(words).replace('%', "%%").replace(['\n', '\r'], " ")
}
