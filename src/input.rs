//! Reads users' files.

use crate::process::{self, Limits};
use crate::toolchain::{self, Toolchain};
use anyhow::{Context, Result, anyhow, ensure};
use lockstep_ir::Module;
use lockstep_ir::limits::MAX_FILE_BYTES;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use walkdir::WalkDir;

/// The verified module in a file of text or bitcode; `-` is standard input. An error names the file and the line.
///
/// Bitcode goes through the `llvm-dis` of `toolchain`, or else of the newest LLVM installed.
pub fn load(path: &Path, toolchain: Option<&Toolchain>) -> Result<Module> {
    let mut bytes = read(path).with_context(|| format!("cannot read {}", path.display()))?;
    if [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"].iter().any(|magic| bytes.starts_with(*magic)) {
        bytes =
            disassemble(&bytes, toolchain).with_context(|| format!("cannot read the bitcode {}", path.display()))?;
    }
    parse(&bytes).map_err(|error| anyhow!("{}:{error}", path.display()))
}

/// The verified module in `text`. An error starts with the number of the line.
pub fn parse(text: &[u8]) -> Result<Module> {
    let module = lockstep_ir::read(text)?;
    lockstep_ir::verify(&module)?;
    Ok(module)
}

/// A JSON file that Lockstep wrote, unless its `format` is past `newest`.
pub fn load_json<T: serde::de::DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let read = || {
        let text = std::fs::read_to_string(path)?;
        let text = text.trim_start_matches('\u{feff}');
        let Header { format } = serde_json::from_str(text)?;
        ensure!(format <= newest, "it has format {format}, and this release reads up to {newest}");
        Ok(serde_json::from_str(text)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The bytes of a file that is within the limit on size.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let limit = MAX_FILE_BYTES as u64;
    let too_large = || format!("it is larger than the limit of {} MB", limit >> 20);
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        ensure!(size <= limit, too_large());
        bytes.try_reserve_exact(size as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() <= MAX_FILE_BYTES, too_large());
    Ok(bytes)
}

fn disassemble(bitcode: &[u8], toolchain: Option<&Toolchain>) -> Result<Vec<u8>> {
    let tool = |toolchain: &Toolchain| toolchain.tool("llvm-dis");
    let program = toolchain.and_then(tool).or_else(|| toolchain::installed().iter().rev().find_map(tool));
    let command = Command::new(program.context("no llvm-dis is installed; see `lockstep doctor`")?);
    let finished = process::run(command, bitcode, Limits::of(Duration::from_mins(5)))?;
    match crate::compiler::failure_of(&finished) {
        Some(failure) => Err(anyhow!("llvm-dis: {}", failure.message)),
        None => Ok(finished.stdout),
    }
}

/// `paths`, with the `.ll` and `.bc` files below each folder in its place, in order of name.
pub fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry?.into_path();
            if file.extension().is_some_and(|extension| extension == "ll" || extension == "bc") && !file.is_dir() {
                files.push(file);
            }
        }
        ensure!(files.len() > before, "{} holds no .ll or .bc file", path.display());
    }
    Ok(files)
}
