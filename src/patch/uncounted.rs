//! Whether a search reached a patch that has no line in a function, and so no counter.

use super::attribution::Attribution;
use super::coverage::may_matter;
use super::search::Searched;
use super::source::Tree;
use super::stack::{Side, Stack};
use anyhow::Result;
use std::collections::HashSet;

pub fn is_reached(
    patch: usize,
    tree: &Tree,
    stack: &Stack,
    searched: &Searched,
    attribution: &mut Attribution,
) -> Result<bool> {
    let Searched { progress, hits, differing } = searched;
    if stack.patches.len() == 1 {
        return Ok(progress.differing > 0);
    }
    if !stack.lines_of(patch).into_iter().any(may_matter) {
        // It holds only tests or comments, so the other patches answer for it.
        return Ok(progress.differing > 0 || !progress.lines_run.is_empty());
    }
    let run = progress.lines_run.iter().map(|&line| &stack.changed_lines[line]);
    let new_names = new_names(patch, tree, stack);
    if run.flat_map(|line| names_in(&line.text)).any(|name| new_names.contains(name)) {
        return Ok(true);
    }
    let failing = hits.iter().map(|hit| (&hit.pipeline, &hit.module));
    attribution.has_effect(patch, differing.iter().map(|seed| (&seed.pipeline, &seed.module)).chain(failing))
}

/// The names that the patch's lines bring into their files, such as that of a table for a later patch to use.
fn new_names<'a>(patch: usize, tree: &Tree, stack: &'a Stack) -> HashSet<&'a str> {
    let added = stack.lines_of(patch).into_iter().filter(|line| line.side == Side::Patched && may_matter(line));
    let mut names: HashSet<&str> = added.flat_map(|line| names_in(&line.text)).collect();
    for file in stack.files_of(patch) {
        // A new file has no stock text.
        for name in names_in(&tree.read(file).unwrap_or_default()) {
            names.remove(name);
        }
    }
    names
}

fn names_in(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| word.starts_with(char::is_alphabetic))
}
