//! LLVM's source tree: the user's, or one fetched to match the toolchain. It is only ever read.

use super::cache::Cache;
use super::tool::output_of;
use crate::toolchain::find_on_path;
use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Where LLVM's releases are published, unless `LOCKSTEP_LLVM_MIRROR` names a copy.
const RELEASES: &str = "https://github.com/llvm/llvm-project/releases/download";

/// The parts of the monorepo that builds and tests need.
const WANTED: [&str; 7] = ["CMakeLists.txt", "cmake", "include", "lib", "test", "tools/llc", "tools/opt"];

/// The folder that holds LLVM's `lib`, `include` and `test`.
#[derive(Clone, Debug)]
pub struct Tree {
    pub root: PathBuf,
    /// Such as `16.0.6`.
    pub version: String,
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Tree {
    /// Opens the monorepo or its `llvm` folder, which must be of the same release series as `version`.
    pub fn open(folder: &Path, version: &str) -> Result<Self> {
        let root = [folder.join("llvm"), folder.to_owned()].into_iter().find(|root| root.join("lib/IR").is_dir());
        let root =
            root.with_context(|| format!("{} is no LLVM source tree: it has no llvm/lib/IR", folder.display()))?;
        let stated = stated_version(&root).unwrap_or_else(|| version.to_owned());
        ensure!(
            stated.split('.').take(2).eq(version.split('.').take(2)),
            "{} holds LLVM {stated}, whose code cannot be linked with the libraries of LLVM {version}",
            folder.display()
        );
        Ok(Self { root: root.canonicalize()?, version: stated })
    }

    /// Gets the source of the release `version`, from the package that installed `program` if there is one.
    pub fn fetch(version: &str, program: &Path, cache: &Cache) -> Result<Self> {
        let folder = cache.entry("source", &format!("llvm-{version}"), |folder| {
            eprintln!("Fetching the source of LLVM {version}");
            let downloads = cache.scratch()?;
            let mirror = std::env::var("LOCKSTEP_LLVM_MIRROR").unwrap_or_else(|_| RELEASES.to_owned());
            let archive = source_package(program, version, downloads.path()).or_else(|from_package| {
                release_archive(&mirror, version, downloads.path()).with_context(|| {
                    format!(
                        "cannot get the source of LLVM {version}; give a checkout with --source.\n\
                         The source package: {from_package:#}\nThe release archive"
                    )
                })
            })?;
            unpack(&archive, folder)?;
            Self::open(folder, version).map(drop)
        })?;
        Self::open(&folder, version)
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).is_file()
    }

    pub fn read(&self, path: &str) -> Result<String> {
        read_text(&self.root.join(path))
    }

    /// The paths in the tree of all files below `folder`, sorted.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.root.join(folder)).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files.filter_map(|entry| Some(entry.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned())).collect()
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the source of LLVM {}", self.version)
    }
}

fn stated_version(root: &Path) -> Option<String> {
    ["CMakeLists.txt", "../cmake/Modules/LLVMVersion.cmake"].iter().find_map(|file| {
        let text = read_text(&root.join(file)).ok()?;
        let part = |name| Some(text.split_once(&format!("set(LLVM_VERSION_{name} "))?.1.split_once(')')?.0.trim());
        Some(format!("{}.{}.{}", part("MAJOR")?, part("MINOR")?, part("PATCH")?))
    })
}

fn release_archive(mirror: &str, version: &str, into: &Path) -> Result<PathBuf> {
    let url = format!("{}/llvmorg-{version}/llvm-project-{version}.src.tar.xz", mirror.trim_end_matches('/'));
    let archive = into.join("release.tar.xz");
    let options = ["--fail", "--silent", "--show-error", "--location", "--connect-timeout", "20", "--output"];
    output_of(Command::new("curl").args(options).arg(&archive).arg("--url").arg(&url)).context(url)?;
    Ok(archive)
}

/// Downloads the upstream archive of the Debian source package that `program` was built from.
/// Apt gets its own list of sources and its own state, so this needs no root and changes no setting.
fn source_package(program: &Path, version: &str, into: &Path) -> Result<PathBuf> {
    ensure!(find_on_path("apt-get").is_some(), "this system has no apt");
    let owner = output_of(Command::new("dpkg-query").arg("--search").arg(program.canonicalize()?))?;
    let package = owner.split(':').next().unwrap_or_default();
    let source = output_of(Command::new("dpkg-query").args(["--show", "--showformat=${source:Package}", package]))?;
    let origins = output_of(Command::new("apt-cache").args(["madison", package]))?;

    let (parts, lists) = (into.join("sources"), into.join("lists"));
    fs::create_dir_all(&parts)?;
    fs::create_dir_all(lists.join("partial"))?;
    let configured = fs::read_dir("/etc/apt/sources.list.d").into_iter().flatten().flatten().map(|entry| entry.path());
    for file in configured.chain(["/etc/apt/sources.list".into()]) {
        if let (Ok(text), Some(name)) = (read_text(&file), file.file_name()) {
            fs::write(parts.join(name), source_entries(&text, &origins))?;
        }
    }
    let apt = || {
        let mut apt = Command::new("apt-get");
        apt.current_dir(into).args(["--quiet", "-o", "Dir::Etc::SourceList=/dev/null"]);
        for (option, folder) in [("Etc::SourceParts", &*parts), ("State::Lists", &lists), ("Cache", into)] {
            apt.arg("-o").arg(format!("Dir::{option}={}", folder.display()));
        }
        apt
    };
    // The system's update hooks would act on the system's own state.
    let no_hooks = into.join("no-hooks.conf");
    fs::write(&no_hooks, "#clear APT::Update;\n")?;
    output_of(apt().arg("-c").arg(no_hooks).arg("update"))?;
    output_of(apt().args(["source", "--download-only", &source]))?;
    for entry in into.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.starts_with(&format!("{source}_{version}")) && name.contains(".orig.tar.") && !name.ends_with(".asc") {
            return Ok(into.join(name));
        }
    }
    bail!("{source} no longer holds LLVM {version}")
}

/// Turns the entries of an apt source list into entries for source packages. `origins` is apt's account of where a
/// package comes from; other repositories are left out, as many of them have no sources.
fn source_entries(list: &str, origins: &str) -> String {
    let has_word = |text: &str, wanted: &str| text.split_whitespace().any(|word| word == wanted.trim_end_matches('/'));
    let serves = |entry: &&str| {
        let uris = entry.split_whitespace().filter(|word| word.contains(":/"));
        uris.into_iter().any(|uri| has_word(origins, uri))
    };
    let one_line =
        list.lines().filter(serves).filter_map(|line| Some(format!("deb-src {}\n", line.strip_prefix("deb ")?)));
    let stanzas = list.split("\n\n").filter(serves).filter_map(|stanza| {
        let types = stanza.lines().find(|line| line.starts_with("Types:") && has_word(line, "deb"))?;
        Some(format!("{}\n\n", stanza.replace(types, "Types: deb-src")))
    });
    one_line.chain(stanzas).collect()
}

fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut tar = Command::new("tar");
    tar.arg("--extract").arg("--file").arg(archive).arg("--directory").arg(folder);
    tar.args(["--strip-components=1", "--no-same-owner", "--wildcards", "--no-wildcards-match-slash"]);
    output_of(tar.args(WANTED.map(|part| format!("*/llvm/{part}"))).arg("*/cmake")).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_repository_of_the_package_is_asked_for_sources() {
        let origins = "llvm-16 | 1:16.0.6 | http://a.example/debian stable/main amd64 Packages";
        let list = "deb [arch=amd64] http://a.example/debian/ stable main\n# deb http://a.example/debian old main\n\
                    deb http://b.example/other stable main\n";
        assert_eq!(source_entries(list, origins), "deb-src [arch=amd64] http://a.example/debian/ stable main\n");
        let stanzas = "Types: deb\nURIs: http://b.example/other\n\nTypes: deb\nURIs: http://a.example/debian\n";
        assert_eq!(source_entries(stanzas, origins).trim(), "Types: deb-src\nURIs: http://a.example/debian");
    }

    #[test]
    fn a_release_archive_is_downloaded_unpacked_and_checked() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| scratch.path().join(path);
        for folder in ["cmake", "include", "lib/IR", "test", "tools/llc", "tools/opt", "../cmake", "../clang/lib"] {
            fs::create_dir_all(at("project/llvm").join(folder)).unwrap();
        }
        let cmake = "set(LLVM_VERSION_MAJOR 17)\nset(LLVM_VERSION_MINOR 0)\nset(LLVM_VERSION_PATCH 6)\n";
        fs::write(at("project/llvm/CMakeLists.txt"), cmake).unwrap();
        fs::create_dir(at("llvmorg-17.0.6")).unwrap();
        let pack = ["-cJf", "llvmorg-17.0.6/llvm-project-17.0.6.src.tar.xz", "project"];
        output_of(Command::new("tar").current_dir(&scratch).args(pack)).unwrap();

        let mirror = format!("file://{}", scratch.path().display());
        unpack(&release_archive(&mirror, "17.0.6", scratch.path()).unwrap(), &at("out")).unwrap();
        assert_eq!(Tree::open(&at("out"), "17.0.2").unwrap().version, "17.0.6");
        assert!(!at("out/clang").exists());
        assert!(Tree::open(&at("out"), "16.0.6").unwrap_err().to_string().contains("holds LLVM 17.0.6"));
        let missing = release_archive(&mirror, "17.0.7", scratch.path()).unwrap_err();
        assert!(missing.to_string().ends_with("llvm-project-17.0.7.src.tar.xz"));
    }
}
