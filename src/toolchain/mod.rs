//! The compilers under test, and where their programs are.

mod discovery;

pub use discovery::{PREFIXES_VARIABLE, SEARCH_RULE, find_on_path, installed};

use crate::process::{self, Limits};
use anyhow::{Context, Result, bail, ensure};
use lockstep_ir::LlvmVersion;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// A build of LLVM, any `opt`-like program, or the Rust passes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Toolchain {
    /// What `--llvm` takes to find it again from any folder.
    pub name: String,
    /// None for the Rust passes.
    pub program: Option<PathBuf>,
    /// The major version of LLVM. The latest stands in for one that the program does not tell.
    pub major: u32,
    /// The line in which the program gives its version.
    pub description: String,
}

impl Toolchain {
    /// The toolchain that the value of `--llvm` means.
    pub fn find(name: &str) -> Result<Self> {
        if name == "rust" {
            return Ok(Self::rust());
        }
        if let Ok(major) = name.parse() {
            let found = discovery::by_version(major);
            return found
                .with_context(|| format!("LLVM {major} is not installed; `lockstep doctor` says how to get it"));
        }
        let path = Path::new(name);
        if path.is_dir() {
            let program = [path.join("bin/opt"), path.join("opt")].into_iter().find(|program| program.is_file());
            return Self::at(&program.with_context(|| format!("{name} is no LLVM prefix: it has no bin/opt"))?);
        }
        match Some(path.to_owned()).filter(|path| path.exists()).or_else(|| find_on_path(name)) {
            Some(program) => Self::at(&program),
            None => {
                bail!("there is no toolchain `{name}`: give a major version, an install prefix, a program or `rust`")
            }
        }
    }

    pub fn rust() -> Self {
        let description = format!("Lockstep {}", env!("CARGO_PKG_VERSION"));
        Self { name: "rust".into(), program: None, major: LlvmVersion::LATEST.0, description }
    }

    /// The toolchain whose `opt` or `llc` is `program`.
    pub fn at(program: &Path) -> Result<Self> {
        let program = std::path::absolute(program)?;
        let mut command = Command::new(&program);
        command.arg("--version");
        let answer = process::run(command, &[], Limits { stdout: 1 << 20, ..Limits::of(Duration::from_secs(10)) })?;
        // The loader's and the shell's status for a program that cannot start.
        ensure!(answer.exit != process::Exit::Code(127), "cannot run {}: {}", program.display(), answer.stderr.trim());
        let text = String::from_utf8_lossy(&answer.stdout) + answer.stderr.as_str();
        let unknown = (LlvmVersion::LATEST.0, "unknown version");
        let (major, description) =
            text.lines().find_map(|line| Some((major_in(line)?, line.trim()))).unwrap_or(unknown);
        Ok(Self { name: program.display().to_string(), description: description.into(), program: Some(program), major })
    }

    pub fn is_rust(&self) -> bool {
        self.program.is_none()
    }

    pub fn version(&self) -> LlvmVersion {
        LlvmVersion(self.major)
    }

    /// The folder that holds the toolchain's programs, with links resolved.
    pub fn bin_folder(&self) -> Option<PathBuf> {
        Some(self.program.as_ref()?.canonicalize().ok()?.parent()?.to_owned())
    }

    /// Another program of this toolchain, such as `llc` or `llvm-dis`. If the toolchain was given as an `llc`-like
    /// program, that is its `llc`.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let program = self.program.as_ref()?;
        let own_name = program.file_name()?.to_string_lossy();
        let is_opt = own_name.split(['-', '_', '.']).any(|word| word == "opt");
        let beside = [program.with_file_name(own_name.replace("opt", name)), self.bin_folder()?.join(name)];
        let sibling = beside.into_iter().find(|path| path != program && path.is_file());
        if name == "llc" && !is_opt { Some(program.clone()) } else { sibling }
    }
}

/// The major version in a line such as `Debian LLVM version 16.0.6`.
fn major_in(line: &str) -> Option<u32> {
    let (_, version) = line.split_once("LLVM version ")?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_the_versions_of_distributions_and_forks() {
        let lines =
            ["Debian LLVM version 16.0.6", "  LLVM version 21.0.0git", "AMD LLVM version 18", "LLVM (llvm.org):"];
        assert_eq!(lines.map(super::major_in), [Some(16), Some(21), Some(18), None]);
    }
}
