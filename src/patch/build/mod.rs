//! Builds `opt` and `llc` with a patch in seconds: only the files that it affects are compiled, and linked ahead of
//! the installed static libraries. Every snapshot of a stack is built from the same list of files with the same flags,
//! so that two builds differ by the patches alone.

mod includes;
mod installation;
mod tablegen;

pub use includes::target_of;
pub use installation::Installation;

use super::cache::{self, Cache};
use super::source::Tree;
use super::stack::{BUILD_TWICE, Snapshot, Stack, is_unit};
use super::tool::output_of;
use anyhow::{Context, Result, ensure};
use includes::Includes;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;
use tablegen::Table;

/// Beyond this many files, two full builds are no slower.
const MAX_UNITS: usize = 400;

/// The libraries are at `-O2`. This level compiles faster, and still keeps stack frames small.
const LIBRARY_FLAGS: &[&str] = &["-O1", "-w"];
/// No time is spent in a program's own `main`.
const DRIVER_FLAGS: &[&str] = &["-O0", "-w"];
const COVERAGE_FLAGS: &[&str] =
    &["-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm", "-enable-name-compression=false"];
/// Plugins need `-rdynamic`. The others shorten the start, which a search pays thousands of times.
const LINK_FLAGS: &[&str] = &["-rdynamic", "-no-pie", "-Wl,--as-needed"];
const RUNTIME: &str = include_str!("counters.cpp");

/// A linked build takes about 160 MB a program, and an object about 4 MB.
const KEPT_BUILDS: usize = 12;
const KEPT_OBJECTS: usize = 1000;
const LONGEST_RUN: Duration = Duration::from_hours(6);

pub struct Builder<'a> {
    installation: &'a Installation,
    tree: &'a Tree,
    stack: &'a Stack,
    cache: &'a Cache,
    jobs: usize,
    /// `opt`, and `llc` for a back-end patch.
    programs: Vec<&'static str>,
    /// The files to compile: those that the stack affects, and the programs' own.
    units: BTreeSet<String>,
    tables: BTreeMap<String, Vec<Table>>,
}

/// One file, as it is in one snapshot.
struct Object<'a> {
    unit: &'a str,
    snapshot: &'a Snapshot,
    /// The touched files among the unit and its includes. They get coverage counters.
    touched: Vec<String>,
    tables: Vec<&'a Table>,
    name: String,
}

pub fn is_back_end(path: &str) -> bool {
    let path = path.strip_prefix("lib/").or(path.strip_prefix("include/llvm/")).unwrap_or(path);
    ["Target/", "CodeGen/", "MC/", "tools/llc/"].iter().any(|folder| path.starts_with(folder))
}

impl<'a> Builder<'a> {
    pub fn new(
        installation: &'a Installation,
        tree: &'a Tree,
        stack: &'a Stack,
        cache: &'a Cache,
        with_llc: bool,
        jobs: usize,
    ) -> Result<Self> {
        let programs = if with_llc { vec!["opt", "llc"] } else { vec!["opt"] };
        let mut units = affected_units(installation, tree, stack)?;
        for program in &programs {
            let files = tree.files(&format!("tools/{program}"));
            ensure!(!files.is_empty(), "{} has no tools/{program}", tree.root.display());
            units.extend(files.into_iter().filter(|file| is_unit(file)));
        }
        let targets: BTreeSet<&str> = units.iter().filter_map(|unit| target_of(unit)).collect();
        let tables = targets.into_iter().map(|target| Ok((target.to_owned(), tablegen::tables(tree, target)?)));
        let tables = tables.collect::<Result<_>>()?;
        Ok(Self { installation, tree, stack, cache, jobs, programs, units, tables })
    }

    /// Builds with each given number of the stack's patches applied. Returns an install prefix for each.
    pub fn build(&self, depths: &[usize]) -> Result<Vec<PathBuf>> {
        let plans: Vec<Vec<Object>> = depths.iter().map(|&depth| self.plan(&self.stack.snapshots[depth])).collect();
        let missing = plans.iter().flatten().filter(|object| !self.cache.holds("objects", &object.name));
        let missing: BTreeMap<&str, &Object> = missing.map(|object| (object.name.as_str(), object)).collect();
        let mut missing: Vec<&Object> = missing.into_values().collect();
        // A mistake in the patch shows soonest if its own files go first.
        missing.sort_by_key(|object| (!object.snapshot.contains_key(object.unit), object.unit));
        if !missing.is_empty() {
            eprintln!("Compiling {} files against LLVM {}", missing.len(), self.installation.version);
        }
        let tables: BTreeSet<&Table> = missing.iter().flat_map(|object| object.tables.iter().copied()).collect();
        self.in_parallel(tables, |table| table.generate(self.installation, self.tree, self.cache))?;
        self.in_parallel(missing, |object| self.compile(object))?;
        let prefixes = plans.iter().map(|objects| self.link(objects)).collect();
        self.cache.evict("builds", KEPT_BUILDS, LONGEST_RUN);
        self.cache.evict("objects", KEPT_OBJECTS, LONGEST_RUN);
        self.cache.evict("scratch", 0, LONGEST_RUN);
        prefixes
    }

    /// Stops at the first error.
    fn in_parallel<T: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<PathBuf> + Sync,
    ) -> Result<()> {
        let queue = Mutex::new(items.into_iter().collect::<Vec<_>>().into_iter());
        let queue = || queue.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let next = || queue().next();
        let worker = || {
            while let Some(item) = next() {
                work(item).inspect_err(|_| queue().by_ref().for_each(drop))?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(worker)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn plan(&'a self, snapshot: &'a Snapshot) -> Vec<Object<'a>> {
        let mut includes = Includes::new(self.tree, snapshot);
        let object = |unit: &'a String| {
            let files = includes.closure(unit);
            let touched: Vec<String> = files.iter().filter(|file| snapshot.contains_key(*file)).cloned().collect();
            let tables = target_of(unit).into_iter().flat_map(|target| &self.tables[target]);
            let tables: Vec<&Table> = tables.filter(|table| files.contains(&table.output)).collect();
            // Untouched public headers come from the installation, which its fingerprint covers.
            let read = files.iter().filter(|file| !file.starts_with("include/") || snapshot.contains_key(*file));
            let mut inputs = vec![self.installation.fingerprint.clone(), unit.clone(), touched.join(" ")];
            inputs.extend(self.flags(unit, &touched).into_iter().map(String::from));
            inputs.extend(tables.iter().map(|table| table.key.clone()));
            inputs.extend(read.map(|file| includes.text(file)));
            Object { unit, snapshot, touched, tables, name: format!("{}.o", cache::key(inputs)) }
        };
        self.units.iter().map(object).collect()
    }

    fn flags(&self, unit: &str, touched: &[String]) -> Vec<&str> {
        let level = if unit.starts_with("tools/") { DRIVER_FLAGS } else { LIBRARY_FLAGS };
        let coverage = if touched.is_empty() { &[] } else { COVERAGE_FLAGS };
        self.installation
            .compile_flags
            .iter()
            .map(String::as_str)
            .chain(level.iter().chain(coverage).copied())
            .collect()
    }

    fn compile(&self, object: &Object) -> Result<PathBuf> {
        self.cache.entry("objects", &object.name, |output| {
            let scratch = self.cache.scratch()?;
            let mut clang = Command::new(&self.installation.compiler);
            clang.args(self.flags(object.unit, &object.touched));
            clang.arg("-ivfsoverlay").arg(self.overlay(object, scratch.path())?);
            if !object.touched.is_empty() {
                // Clang before 15 reads only the last line, and counts everything.
                let allowed = object.touched.iter().map(|file| format!("source:*/{}=allow\n", visible_name(file)));
                let list = scratch.path().join("counted.txt");
                fs::write(&list, format!("source:*=skip\n{}src:*\n", allowed.collect::<String>()))?;
                clang.arg(format!("-fprofile-list={}", list.display()));
            }
            if let Some(target) = target_of(object.unit) {
                clang.arg("-I").arg(self.tree.root.join("lib/Target").join(target));
            }
            for table in &object.tables {
                clang.arg("-I").arg(table.generate(self.installation, self.tree, self.cache)?);
            }
            clang.arg("-c").arg(self.tree.root.join(object.unit)).arg("-o").arg(output);
            output_of(&mut clang).map(drop).with_context(|| {
                if object.touched.iter().all(|file| object.snapshot[file] == self.stack.snapshots[0][file]) {
                    format!("{} does not compile against this toolchain even without the patch. Check --source. Or: {BUILD_TWICE} The cause", object.unit)
                } else {
                    format!("{} does not compile with the patch. Correct the patch for {}", object.unit, self.tree)
                }
            })
        })
    }

    /// Has clang read the snapshot's files in place of those on disk, under their usual names.
    fn overlay(&self, object: &Object, folder: &Path) -> Result<PathBuf> {
        // An installation may name extensions, such as Polly, whose archives it lacks.
        let no_extensions = ("include/llvm/Support/Extension.def", "#undef HANDLE_EXTENSION\n");
        let files = object.touched.iter().map(|file| (file.as_str(), object.snapshot[file].as_str()));
        let mut roots = Vec::new();
        for (index, (file, text)) in files.chain([no_extensions]).enumerate() {
            let name = match file.strip_prefix("include/") {
                Some(header) => self.installation.include.join(header),
                None => self.tree.root.join(file),
            };
            let contents = folder.join(index.to_string());
            fs::write(&contents, text)?;
            roots.push(serde_json::json!({ "type": "file", "name": name, "external-contents": contents }));
        }
        let overlay = folder.join("overlay.json");
        fs::write(
            &overlay,
            serde_json::json!({ "version": 0, "use-external-names": false, "roots": roots }).to_string(),
        )?;
        Ok(overlay)
    }

    fn link(&self, objects: &[Object]) -> Result<PathBuf> {
        let flags: Vec<&str> =
            LINK_FLAGS.iter().copied().chain(self.installation.link_flags.iter().map(String::as_str)).collect();
        let name = cache::key(objects.iter().map(|object| object.name.as_str()).chain(flags.clone()).chain([RUNTIME]));
        self.cache.entry("builds", &name, |prefix| {
            fs::create_dir_all(prefix.join("bin"))?;
            let runtime = prefix.join("counters.cpp");
            fs::write(&runtime, RUNTIME)?;
            for program in &self.programs {
                let mut clang = Command::new(&self.installation.compiler);
                // The first copy of an inline function wins, so the unoptimized driver goes last.
                for folder in ["lib/".to_owned(), format!("tools/{program}/")] {
                    for object in objects.iter().filter(|object| object.unit.starts_with(&folder)) {
                        clang.arg(self.compile(object)?);
                    }
                }
                clang.arg(&runtime).args(&flags).arg("-o").arg(prefix.join("bin").join(program));
                output_of(&mut clang).with_context(|| {
                    format!("{program} does not link. Install any library that is missing, or correct the patch. Or: {BUILD_TWICE} The cause")
                })?;
            }
            Ok(())
        })
    }
}

/// The end of the path under which the compiler sees a file of the tree.
pub fn visible_name(file: &str) -> &str {
    file.strip_prefix("include/").unwrap_or(file)
}

/// The touched files that are compiled, and all that include a touched header.
fn affected_units(installation: &Installation, tree: &Tree, stack: &Stack) -> Result<BTreeSet<String>> {
    let is_built =
        |file: &str| target_of(file).is_none_or(|target| installation.targets.iter().any(|built| built == target));
    if let Some(file) = stack.touched_files().find(|file| !is_built(file)) {
        anyhow::bail!("this toolchain was built without the back end of {file}. {BUILD_TWICE}");
    }
    let (units, headers): (Vec<&str>, Vec<&str>) = stack.touched_files().partition(|file| is_unit(file));
    let mut units: BTreeSet<String> = units.into_iter().map(String::from).collect();
    if !headers.is_empty() {
        // A file can only come to include a header through a change to itself or to a header that it already had.
        let mut includes = Includes::new(tree, &stack.snapshots[0]);
        units.extend(tree.files("lib").into_iter().filter(|file| is_unit(file) && is_built(file)).filter(|unit| {
            let files = includes.closure(unit);
            headers.iter().any(|header| files.contains(*header))
        }));
    }
    ensure!(
        units.len() <= MAX_UNITS,
        "the change to {} reaches {} files, and relinking stops at {MAX_UNITS}. {BUILD_TWICE}",
        headers.join(", "),
        units.len()
    );
    Ok(units)
}
