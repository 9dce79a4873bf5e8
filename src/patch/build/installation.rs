//! What an installed LLVM offers for building against it.

use crate::patch::stack::BUILD_TWICE;
use crate::patch::tool::output_of;
use crate::toolchain::find_on_path;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Debug)]
pub struct Installation {
    pub bin: PathBuf,
    pub include: PathBuf,
    /// Such as `16.0.6`.
    pub version: String,
    pub assertions: bool,
    /// The names of the back ends, as in `lib/Target`.
    pub targets: Vec<String>,
    pub compiler: PathBuf,
    pub compile_flags: Vec<String>,
    pub link_flags: Vec<String>,
    /// Changes whenever the libraries or the compiler do.
    pub fingerprint: String,
}

impl Installation {
    /// Asks the `llvm-config` in the folder `bin`.
    pub fn at(bin: &Path, major: u32) -> Result<Self> {
        let install = format!("install LLVM's development files (on Debian, llvm-{major}-dev)");
        let config = bin.join("llvm-config");
        ensure!(
            config.is_file(),
            "{} has no llvm-config, which relinking needs: {install}. Or: {BUILD_TWICE}",
            bin.display()
        );
        let ask = |options: &[&str]| output_of(Command::new(&config).args(options));
        let words =
            |options: &[&str]| ask(options).map(|text| text.split_whitespace().map(String::from).collect::<Vec<_>>());

        let core = Path::new(&ask(&["--libdir"])?).join("libLLVMCore.a");
        let core = core.metadata().with_context(|| format!("{} is missing: {install}", core.display()))?;
        let assertions = ask(&["--assertion-mode"])? == "ON";
        let mut compile_flags = words(&["--cxxflags"])?;
        compile_flags.extend((!assertions).then(|| "-DNDEBUG".to_owned()));
        let mut link_flags = words(&["--link-static", "--ldflags", "--libs", "all", "--system-libs"])?;
        // Debian's packages name Polly but lack its archive.
        link_flags.retain(|flag| !flag.starts_with("-lPolly"));
        let compiler = find_compiler(bin, major)?;
        link_flags.extend(fast_linker(&compiler));
        let compiler_version = output_of(Command::new(&compiler).arg("--version"))?;
        let version = ask(&["--version"])?;
        Ok(Self {
            bin: bin.to_owned(),
            include: ask(&["--includedir"])?.into(),
            fingerprint: format!("{version} {} {:?} {compiler_version}", core.len(), core.modified()?),
            version: version.trim_end_matches(|end: char| !end.is_ascii_digit()).to_owned(),
            assertions,
            targets: words(&["--targets-built"])?,
            compiler,
            compile_flags,
            link_flags,
        })
    }
}

/// Coverage needs clang. The toolchain's own is the surest to accept its headers.
fn find_compiler(bin: &Path, major: u32) -> Result<PathBuf> {
    let versioned = |major| format!("clang++-{major}");
    let mut others = [versioned(major), "clang++".to_owned()].into_iter().chain((14..30).map(versioned));
    let own = Some(bin.join("clang++")).filter(|path| path.is_file());
    own.or_else(|| others.find_map(|name| find_on_path(&name)))
        .with_context(|| format!("building a patch needs clang++ (on Debian, install clang-{major})"))
}

/// GNU ld takes ten times as long over LLVM's libraries.
fn fast_linker(compiler: &Path) -> Option<String> {
    ["lld", "mold"].into_iter().find_map(|linker| {
        let path = output_of(Command::new(compiler).arg(format!("-print-prog-name=ld.{linker}"))).ok()?;
        Path::new(&path).is_absolute().then(|| format!("-fuse-ld={linker}"))
    })
}
