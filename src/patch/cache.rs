//! Keeps source trees, objects and linked programs between runs. Several runs may share it.

use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

/// A name for the entry that depends on exactly these texts.
pub fn key<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut digest = md5::Context::new();
    for part in parts {
        digest.consume(part.as_ref());
        digest.consume([0]);
    }
    format!("{:x}", digest.finalize())
}

impl Cache {
    /// Opens `folder`, or else the user's cache folder.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = (folder.map(Path::to_owned))
            .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("lockstep")))
            .or_else(|| Some(variable("HOME")?.join(".cache/lockstep")))
            .context("HOME is not set; name a folder for the build cache with --cache")?;
        fs::create_dir_all(root.join("scratch")).with_context(|| format!("cannot create {}", root.display()))?;
        Ok(Self { root: root.canonicalize()? })
    }

    pub fn scratch(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.root.join("scratch"))
            .with_context(|| format!("cannot write in {}", self.root.display()))
    }

    pub fn holds(&self, shelf: &str, name: &str) -> bool {
        self.root.join(shelf).join(name).exists()
    }

    /// Returns the path of an entry. If it is missing, `make` writes it, as a file or a folder, at a temporary path.
    pub fn entry(&self, shelf: &str, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.root.join(shelf).join(name);
        if !path.exists() {
            let scratch = self.scratch()?;
            let draft = scratch.path().join(name);
            make(&draft)?;
            fs::create_dir_all(self.root.join(shelf))?;
            // Another run may have got there first, with the same contents.
            if let Err(error) = fs::rename(&draft, &path)
                && !path.exists()
            {
                return Err(error).with_context(|| format!("cannot write {}", path.display()));
            }
        }
        // The time only orders eviction, so a cache that belongs to another user is still usable.
        let _ = File::open(&path).and_then(|entry| entry.set_modified(SystemTime::now()));
        Ok(path)
    }

    /// Removes all but the `keep` entries of a shelf that were used last. Those used within `grace` may be in use.
    pub fn evict(&self, shelf: &str, keep: usize, grace: Duration) {
        let entries = fs::read_dir(self.root.join(shelf)).into_iter().flatten().flatten();
        let mut entries: Vec<(Duration, PathBuf)> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?.elapsed().ok()?, entry.path())))
            .collect();
        entries.sort();
        for (_, path) in entries.iter().skip(keep).filter(|(age, _)| *age > grace) {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }
}
