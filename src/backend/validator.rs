//! Runs `spirv-val`, `spirv-as` and `spirv-dis`.

use crate::compiler::failure_of;
use crate::outcome::{Failure, FailureKind};
use crate::process::{self, Exit, Finished, Limits};
use crate::toolchain::find_on_path;
use anyhow::{Context, Result, bail};
use lockstep_oracles::spirv::Binary;
use std::process::Command;
use std::time::Duration;

const TIME: Duration = Duration::from_secs(60);
const MEMORY: u64 = 4 << 30;

/// Extensions that lift a rule on a core instruction, and how an older validator words that rule.
const LIFTED_RULES: [(&str, &str); 4] = [
    ("_arbitrary_precision_integers", "Invalid number of bits"),
    ("_relaxed_printf_string_address_space", "expected Format storage class"),
    ("_function_pointers", "PtrCastToGeneric"),
    ("_shader_clock", "Scope must be"),
];

pub enum Validity {
    Valid,
    /// The validator stopped at something that an extension of the module adds.
    TooNew,
    Failed(Failure),
}

pub fn validate(binary: &Binary, bytes: &[u8]) -> Result<Validity> {
    let finished = run("spirv-val", &[], bytes)?;
    let Some(failure) = failure_of(&finished) else { return Ok(Validity::Valid) };
    let Some((number, reason, instruction)) = complaint(&finished.stderr).filter(|_| finished.exit == Exit::Code(1))
    else {
        let message = format!("a module on which spirv-val itself fails: {}", failure.message);
        return Ok(Validity::Failed(Failure { kind: FailureKind::Unsupported, message, ..failure }));
    };
    if is_due_to_an_extension(&format!("{reason} {instruction}"), &binary.extensions().collect::<Vec<_>>()) {
        return Ok(Validity::TooNew);
    }
    // Many reasons leave out the instruction, which tells one fault from another.
    let opcode = instruction.split_whitespace().find(|word| word.starts_with("Op")).unwrap_or("the module");
    let message = format!("spirv-val rejects {opcode}: {reason}");
    // In the words of LLVM, so that the function is set apart without a search.
    let culprit = number.and_then(|number| binary.function_at(number)).map(|name| format!("\n(in function: {name})"));
    let log = format!("{}{}\n", finished.stderr.trim_end(), culprit.unwrap_or_default());
    Ok(Validity::Failed(Failure { kind: FailureKind::InvalidIr, message, log }))
}

pub fn assemble(text: &[u8]) -> Result<Vec<u8>> {
    let finished = run("spirv-as", &["-o", "-"], text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))?;
    match failure_of(&finished) {
        Some(failure) => bail!("spirv-as: {}", failure.message),
        None => Ok(finished.stdout),
    }
}

pub fn disassemble(bytes: &[u8]) -> Option<String> {
    let finished = run("spirv-dis", &[], bytes).ok().filter(Finished::succeeded)?;
    Some(String::from_utf8_lossy(&finished.stdout).into())
}

fn run(tool: &str, args: &[&str], bytes: &[u8]) -> Result<Finished> {
    let program = find_on_path(tool).with_context(|| format!("{tool} is not on the PATH; install spirv-tools"))?;
    let mut command = Command::new(program);
    command.args(args).arg("-");
    process::run(command, bytes, Limits { memory: Some(MEMORY), ..Limits::of(TIME) })
}

/// The instruction's number, the reason and the instruction, from `error: line 17: reason` and the indented line.
fn complaint(stderr: &str) -> Option<(Option<u32>, String, &str)> {
    let (_, error) = stderr.split_once("error: ")?;
    let (error, instruction) = error.split_once("\n  ").unwrap_or((error, ""));
    let numbered = error.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
    let reason = numbered.map_or(error, |(_, reason)| reason).trim().replace('\n', " ");
    Some((numbered.and_then(|(number, _)| number.parse().ok()), reason, instruction))
}

/// The validator passes over the name of an extension that it does not know, and then stumbles on what that adds.
fn is_due_to_an_extension(complaint: &str, extensions: &[String]) -> bool {
    let unknown_word =
        complaint.starts_with("Invalid ") && [" operand: ", "opcode: "].iter().any(|words| complaint.contains(words));
    extensions.iter().any(|extension| {
        // The grammar lists Intel's instructions years before the validator learns their rules.
        let from_intel = ["SPV_INTEL_", "SPV_ALTERA_"].iter().any(|vendor| extension.starts_with(vendor));
        let lifts_the_rule =
            LIFTED_RULES.iter().any(|(name, rule)| extension.ends_with(name) && complaint.contains(rule));
        unknown_word || (from_intel && complaint.contains("INTEL")) || lifts_the_rule
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_declared_extension_excuses_a_rejection() {
        let excused = |reason, extension: &str| is_due_to_an_extension(reason, &[extension.into()]);
        let unknown = "Invalid capability operand: 5116";
        assert!(excused(unknown, "SPV_KHR_bfloat16"));
        assert!(!is_due_to_an_extension(unknown, &[]));
        let renamed = "operand X(1) requires one of these extensions: SPV_INTEL_arbitrary_precision_integers";
        assert!(excused(renamed, "SPV_ALTERA_arbitrary_precision_integers"));
        assert!(!excused(renamed, "SPV_KHR_bit_instructions"));
        assert!(!excused("OpenCL.std u_min: expected Result Type to be an int", "SPV_INTEL_subgroups"));
    }

    #[test]
    fn a_reason_may_take_several_lines() {
        let stderr = "error: line 7: From the spec:\nIt must not.\n  %3 = OpVariable %2 Function\n\n";
        let (number, reason, instruction) = complaint(stderr).unwrap();
        assert_eq!(
            (number, &*reason, instruction.trim()),
            (Some(7), "From the spec: It must not.", "%3 = OpVariable %2 Function")
        );
    }
}
