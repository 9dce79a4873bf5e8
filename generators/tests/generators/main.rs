mod mutants;
mod profiles;

use lockstep_ir::Module;
use std::process::Command;

const VERSIONS: [u32; 3] = [14, 16, 22];

/// What LLVM's own reader and verifier say against the module, if anything.
fn llvm_objection(module: &Module, version: u32) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, module.to_string()).unwrap();
    let output = Command::new(format!("llvm-as-{version}"))
        .args((version == 14).then_some("-opaque-pointers"))
        .arg("-disable-output")
        .arg(file.path())
        .output()
        .unwrap_or_else(|error| panic!("cannot run llvm-as-{version}, which ci/setup installs: {error}"));
    // Bad debug information is only a warning.
    (!output.status.success() || !output.stderr.is_empty())
        .then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[track_caller]
fn assert_valid(module: &Module, version: u32, what: impl std::fmt::Display) {
    assert_eq!(lockstep_ir::verify(module).map_err(|error| error.to_string()), Ok(()), "{what}, LLVM {version}");
    assert_eq!(llvm_objection(module, version), None, "{what}, LLVM {version}");
}
