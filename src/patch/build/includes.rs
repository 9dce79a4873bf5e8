//! Which files of the tree include which. Reading `#include` lines takes a second where the preprocessor would take
//! many minutes. Conditions are ignored, which can only add files.

use crate::patch::source::Tree;
use crate::patch::stack::Snapshot;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub struct Includes<'a> {
    tree: &'a Tree,
    snapshot: &'a Snapshot,
    direct: HashMap<String, Rc<[String]>>,
}

/// The back end that a file belongs to.
pub fn target_of(path: &str) -> Option<&str> {
    Some(path.strip_prefix("lib/Target/")?.split_once('/')?.0)
}

impl<'a> Includes<'a> {
    pub fn new(tree: &'a Tree, snapshot: &'a Snapshot) -> Self {
        Self { tree, snapshot, direct: HashMap::new() }
    }

    pub fn text(&self, path: &str) -> String {
        self.snapshot.get(path).cloned().or_else(|| self.tree.read(path).ok()).unwrap_or_default()
    }

    /// The file and all that it includes. What the tree lacks, such as TableGen's output, keeps the name as written.
    pub fn closure(&mut self, path: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::from([path.to_owned()]);
        let mut pending = vec![path.to_owned()];
        while let Some(file) = pending.pop() {
            for included in self.direct(&file).iter() {
                if !found.contains(included) {
                    found.insert(included.clone());
                    pending.push(included.clone());
                }
            }
        }
        found
    }

    fn direct(&mut self, path: &str) -> Rc<[String]> {
        if let Some(known) = self.direct.get(path) {
            return known.clone();
        }
        let text = self.text(path);
        let names = text.lines().filter_map(|line| {
            let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
            rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()
        });
        let files: Rc<[String]> = names.map(|name| self.resolve(path, name)).collect();
        self.direct.insert(path.to_owned(), files.clone());
        files
    }

    fn resolve(&self, includer: &str, name: &str) -> String {
        let beside = includer.rsplit_once('/').map_or("", |(folder, _)| folder);
        let target = target_of(includer).map(|target| format!("lib/Target/{target}"));
        let folders = [Some("include"), Some(beside), target.as_deref()].into_iter().flatten();
        let mut candidates = folders.map(|folder| normalize(&format!("{folder}/{name}")));
        let exists =
            |path: &String| self.direct.contains_key(path) || self.snapshot.contains_key(path) || self.tree.has(path);
        candidates.find(exists).unwrap_or_else(|| name.to_owned())
    }
}

fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            ".." => drop(parts.pop()),
            "." => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
