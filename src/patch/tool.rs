//! Runs the helper programs of a build.

use anyhow::{Context, Result, ensure};
use std::process::{Command, Stdio};

const ERROR_LINES: usize = 30;

/// Returns the command's standard output, or the start of its error output as the error.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {program}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<&str> = errors.lines().take(ERROR_LINES).collect();
    ensure!(output.status.success(), "{program} failed ({}):\n{}", output.status, errors.join("\n"));
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
