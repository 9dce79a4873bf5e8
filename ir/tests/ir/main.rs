//! The tests of the IR crate. They run `llvm-as`, `llvm-dis` and `opt` of LLVM 16 and 22.

mod analyses;
mod editing;
mod intrinsics;
mod layout;
mod limits;
mod reading;
mod round_trip;
mod second_reader;
mod uniformity;
mod verifier;

use lockstep_ir::{Module, read, verify};
use std::io::Write;
use std::process::{Command, Stdio};

const CORE: &str = include_str!("samples/core.ll");
const EXOTIC: &str = include_str!("samples/exotic.ll");
const MODERN: &str = include_str!("samples/modern.ll");
const TYPED: &str = include_str!("samples/typed.ll");

/// The module, or why the reader or the verifier rejects it.
fn load(text: impl AsRef<[u8]>) -> Result<Module, String> {
    let module = read(text.as_ref()).map_err(|error| error.to_string())?;
    verify(&module).map_err(|error| error.to_string())?;
    Ok(module)
}

/// What an LLVM tool prints, or its complaint. `command` may include flags.
fn llvm(command: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let mut words = command.split(' ');
    let mut child = Command::new(words.next().unwrap())
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {command}: {error}; ci/setup installs it"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

/// The module as LLVM understands it. `version` may be followed by flags.
fn as_llvm_prints(version: &str, text: &str) -> String {
    let bitcode =
        llvm(&format!("llvm-as-{version}"), text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let printed = String::from_utf8(llvm(&format!("llvm-dis-{version}"), &bitcode).unwrap()).unwrap();
    printed.lines().map(|line| line.split("; preds").next().unwrap().trim_end().to_owned() + "\n").collect()
}
