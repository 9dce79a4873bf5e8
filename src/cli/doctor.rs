use super::{Status, print, print_json};
use crate::toolchain::{self, PREFIXES_VARIABLE, SEARCH_RULE, Toolchain, find_on_path};
use anyhow::Result;
use serde::Serialize;
use std::path::PathBuf;

/// Show the toolchains and tools found, and how to get what is missing
#[derive(clap::Args)]
pub struct Args {
    /// Look at this toolchain, in place of those installed
    #[arg(long, value_name = "T")]
    llvm: Vec<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

/// Something that Lockstep uses.
#[derive(Serialize)]
struct Item {
    name: String,
    /// Its version or path.
    found: Option<String>,
    /// What is missing, what needs it and how to get it.
    advice: Vec<String>,
}

/// The programs beside `opt` that some command needs, and the Debian package of each.
const TOOLS: [(&str, &str, &str); 4] = [
    ("llvm-dis", "bitcode", "llvm-N"),
    ("llc", "--target", "llvm-N"),
    ("llvm-config", "`patch`", "llvm-N-dev"),
    ("clang++", "`patch`", "clang-N"),
];

impl Args {
    pub fn run(self) -> Result<Status> {
        let chosen = self.llvm.iter().map(|name| Toolchain::find(name)).collect::<Result<Vec<_>>>()?;
        let toolchains = if chosen.is_empty() { toolchain::installed() } else { &chosen };
        let mut items = vec![
            Item::found("solver", lockstep_oracles::solver_version()),
            Item::found("--llvm rust", Toolchain::rust().description + ", built in"),
        ];
        items.extend(toolchains.iter().filter(|toolchain| !toolchain.is_rust()).map(describe));
        if toolchains.is_empty() {
            items.push(Item::program("LLVM", None, "only `check` on pairs and `--llvm rust` work without it"));
        }
        items.push(Item::program(
            "spirv-val",
            find_on_path("spirv-val"),
            "--target spirv64 needs it: apt install spirv-tools",
        ));
        if self.json {
            items.iter().try_for_each(print_json)?;
            return Ok(Status::Ok);
        }
        for Item { name, found, advice } in &items {
            print(format_args!("{name:<12} {}\n", found.as_deref().unwrap_or("not found")))?;
            advice.iter().try_for_each(|line| print(format_args!("{:<12}   {line}\n", "")))?;
        }
        print(format_args!(
            "\n{SEARCH_RULE}\n\nTo get LLVM N: `apt install llvm-N` (apt.llvm.org has the versions that a distribution \
             lacks), or\n`conda create -p DIR -c conda-forge llvm-tools=N` with DIR added to ${PREFIXES_VARIABLE}.\n"
        ))?;
        Ok(Status::Ok)
    }
}

impl Item {
    fn found(name: &str, found: String) -> Self {
        Self { name: name.into(), found: Some(found), advice: Vec::new() }
    }

    fn program(name: &str, path: Option<PathBuf>, advice: &str) -> Self {
        match path {
            Some(path) => Self::found(name, path.display().to_string()),
            None => Self { name: name.into(), found: None, advice: vec![advice.into()] },
        }
    }
}

fn describe(toolchain: &Toolchain) -> Item {
    let Toolchain { name, program, major, description } = toolchain;
    let missing = TOOLS.iter().filter(|(tool, ..)| toolchain.tool(tool).is_none());
    let advice = missing.map(|(tool, user, package)| {
        format!("no {tool}, which {user} needs (on Debian: {})", package.replace('N', &major.to_string()))
    });
    let found = format!("{description}, {}", program.clone().unwrap_or_default().display());
    Item { advice: advice.collect(), ..Item::found(&format!("--llvm {name}"), found) }
}
