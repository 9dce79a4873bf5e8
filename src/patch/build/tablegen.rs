//! Makes the tables that a back end's files include. LLVM does not install them.

use super::Installation;
use crate::patch::cache::{self, Cache};
use crate::patch::source::Tree;
use crate::patch::tool::output_of;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::Command;

/// One `tablegen(...)` line of a back end's CMakeLists.txt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Table {
    pub output: String,
    target: String,
    definitions: String,
    options: Vec<String>,
    /// Changes with the back end's `.td` files.
    pub key: String,
}

pub fn tables(tree: &Tree, target: &str) -> Result<Vec<Table>> {
    let folder = format!("lib/Target/{target}");
    let descriptions = tree.files(&folder).into_iter().filter(|file| file.ends_with(".td"));
    let key = cache::key(descriptions.map(|file| tree.read(&file)).collect::<Result<Vec<_>>>()?);
    Ok(parse(&tree.read(&format!("{folder}/CMakeLists.txt"))?, target, &key))
}

fn parse(cmake: &str, target: &str, key: &str) -> Vec<Table> {
    let code: Vec<&str> = cmake.lines().filter_map(|line| line.split('#').next()).collect();
    let mut definitions = "";
    let mut tables = Vec::new();
    let code = code.join(" ").replace('(', " ").replace('"', "");
    for command in code.split(')') {
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["set", "LLVM_TARGET_DEFINITIONS", file] => definitions = file,
            ["tablegen", "LLVM", output, ref options @ ..] => tables.push(Table {
                output: output.into(),
                target: target.into(),
                definitions: definitions.into(),
                options: options.iter().map(|option| option.to_string()).collect(),
                key: key.into(),
            }),
            _ => {}
        }
    }
    tables
}

impl Table {
    /// Returns a folder that holds the table.
    pub fn generate(&self, installation: &Installation, tree: &Tree, cache: &Cache) -> Result<PathBuf> {
        let name = cache::key([&installation.fingerprint, &self.key, &self.output, &self.options.join(" ")]);
        cache.entry("tables", &name, |folder| {
            std::fs::create_dir(folder)?;
            let mut tblgen = Command::new(installation.bin.join("llvm-tblgen"));
            tblgen.current_dir(tree.root.join("lib/Target").join(&self.target)).args([
                "-I.",
                "-I..",
                "-I../../../include",
            ]);
            tblgen.args(&self.options).arg(&self.definitions).arg("-o").arg(folder.join(&self.output));
            output_of(&mut tblgen).map(drop).with_context(|| format!("cannot generate {}", self.output))
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_table_takes_the_definitions_set_before_it() {
        let cmake = "set(LLVM_TARGET_DEFINITIONS A.td)\n# tablegen(LLVM No.inc -x)\ntablegen(LLVM AGenInfo.inc -gen-info)\n\
                     set(LLVM_TARGET_DEFINITIONS B.td)\ntablegen(LLVM BGenComb.inc -gen-comb\n  -combiners=\"Early\")\n";
        let tables = super::parse(cmake, "A", "");
        let found: Vec<_> =
            tables.iter().map(|t| format!("{} {} {}", t.output, t.definitions, t.options.join(" "))).collect();
        assert_eq!(found, ["AGenInfo.inc A.td -gen-info", "BGenComb.inc B.td -gen-comb -combiners=Early"]);
    }
}
