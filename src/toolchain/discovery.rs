//! Finds installed versions of LLVM.

use super::Toolchain;
use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub const PREFIXES_VARIABLE: &str = "LOCKSTEP_LLVM_PATH";

pub const SEARCH_RULE: &str = "\
A major version means the first `opt` of that version among:
  1. the prefixes in $LOCKSTEP_LLVM_PATH (separated by colons), and $CONDA_PREFIX
  2. `opt-N` and `opt` on $PATH
  3. the prefixes whose names begin with `llvm` in /usr/lib, /usr/lib64, /usr/local, /opt and ~/.local";

/// One toolchain for each installed major version, oldest first.
pub fn installed() -> &'static [Toolchain] {
    static INSTALLED: OnceLock<Vec<Toolchain>> = OnceLock::new();
    INSTALLED.get_or_init(|| {
        let mut by_major = BTreeMap::new();
        for toolchain in candidates().iter().filter_map(|program| identify(program)) {
            by_major.entry(toolchain.major).or_insert(toolchain);
        }
        by_major.into_values().collect()
    })
}

pub(super) fn by_version(major: u32) -> Option<Toolchain> {
    // Asking a program its version takes as long as a small check, so pass over those named for another.
    let possible = |program: &&PathBuf| version_in_name(program).is_none_or(|named| named == major);
    candidates().iter().filter(possible).filter_map(|program| identify(program)).find(|found| found.major == major)
}

/// The first program of this name on `$PATH`.
pub fn find_on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

fn identify(program: &Path) -> Option<Toolchain> {
    let toolchain = Toolchain::at(program).ok().filter(|toolchain| toolchain.description.contains("LLVM"))?;
    Some(Toolchain { name: toolchain.major.to_string(), ..toolchain })
}

/// Every `opt` that [`SEARCH_RULE`] names, each once.
fn candidates() -> Vec<PathBuf> {
    let chosen = [PREFIXES_VARIABLE, "CONDA_PREFIX"].into_iter().flat_map(folders_in);
    let on_path = folders_in("PATH").into_iter().flat_map(|folder| {
        let mut programs = entries(&folder, "opt-");
        programs.retain(|program| version_in_name(program).is_some());
        programs.into_iter().chain([folder.join("opt")])
    });
    let homes = ["/usr/lib", "/usr/lib64", "/usr/local", "/opt"].map(PathBuf::from).into_iter();
    let usual = homes.chain(env::home_dir().map(|home| home.join(".local"))).flat_map(|home| entries(&home, "llvm"));
    let in_prefix = |prefix: PathBuf| prefix.join("bin/opt");
    let mut seen = HashSet::new();
    let all = chosen.map(in_prefix).chain(on_path).chain(usual.map(in_prefix));
    all.filter(|program| program.canonicalize().is_ok_and(|real| real.is_file() && seen.insert(real))).collect()
}

fn version_in_name(program: &Path) -> Option<u32> {
    program.file_name()?.to_str()?.strip_prefix("opt-")?.parse().ok()
}

fn folders_in(variable: &str) -> Vec<PathBuf> {
    let value = env::var_os(variable).unwrap_or_default();
    env::split_paths(&value).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let named = all.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()));
    let mut paths: Vec<_> = named.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
