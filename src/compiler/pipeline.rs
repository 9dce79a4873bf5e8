//! What a compiler is asked to do.

use anyhow::{Context, Result, ensure};
use lockstep_ir::LlvmVersion;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The value of `--passes`: a pipeline and the flags after it, as in `loop-unroll -unroll-count=2`.
///
/// `llc` in place of the passes, as in `llc -O0 -mtriple=spirv64`, means the back end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pipeline {
    /// Empty where flags alone say what runs, as with the legacy pass manager.
    pub passes: String,
    pub flags: Vec<String>,
}

const BACK_END: &str = "llc";

impl Pipeline {
    pub fn new(passes: impl Into<String>) -> Self {
        Self { passes: passes.into(), flags: Vec::new() }
    }

    pub fn back_end(flags: Vec<String>) -> Self {
        Self { passes: BACK_END.into(), flags }
    }

    pub fn is_back_end(&self) -> bool {
        self.passes == BACK_END
    }

    /// The arguments for `opt` or `llc` of this version.
    pub fn args(&self, version: LlvmVersion) -> Vec<String> {
        let named = !self.passes.is_empty() && !self.is_back_end();
        let passes = named.then(|| format!("-passes={}", without_fixpoint_check(&self.passes, version)));
        passes.into_iter().chain(self.flags.iter().cloned()).collect()
    }
}

/// From LLVM 18 on, a bare `instcombine` aborts if a second round would change more. That is an aid for writing LLVM's
/// own tests: no default pipeline asks for it, and it says nothing about correctness.
fn without_fixpoint_check(passes: &str, version: LlvmVersion) -> String {
    let relax = |piece: &str| match piece.strip_prefix("instcombine") {
        Some(end @ ("" | "," | ")")) if version.0 >= 18 => format!("instcombine<no-verify-fixpoint>{end}"),
        _ => piece.to_owned(),
    };
    passes.split_inclusive([',', '(', ')']).map(relax).collect()
}

impl FromStr for Pipeline {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut words = shlex::split(text).with_context(|| format!("`{text}` has an unclosed quote"))?;
        let flags = words.split_off(words.iter().position(|word| word.starts_with('-')).unwrap_or(words.len()));
        let joined = |pair: &[String]| pair[0].ends_with([',', '(']) || pair[1].starts_with([',', ')']);
        ensure!(words.windows(2).all(joined), "`{text}` needs commas between its passes");
        Ok(Self { passes: words.concat(), flags })
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.passes)?;
        for (index, flag) in self.flags.iter().enumerate() {
            let gap = if index == 0 && self.passes.is_empty() { "" } else { " " };
            write!(f, "{gap}{}", super::shell_word(flag))?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Pipeline {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Pipeline> for String {
    fn from(pipeline: Pipeline) -> Self {
        pipeline.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn args(text: &str, version: u32) -> Vec<String> {
        let pipeline: Pipeline = text.parse().unwrap();
        assert_eq!(pipeline.to_string().parse::<Pipeline>().unwrap(), pipeline);
        pipeline.args(LlvmVersion(version))
    }

    #[test]
    fn separates_passes_from_flags() {
        assert_eq!(args("sroa, gvn<pre> -a=1 -b 'c d'", 16), ["-passes=sroa,gvn<pre>", "-a=1", "-b", "c d"]);
        assert_eq!(args("-gvn", 14), ["-gvn"]);
        assert_eq!(args("llc -O0", 22), ["-O0"]);
        assert!("sroa gvn".parse::<Pipeline>().is_err());
    }

    #[test]
    fn instcombine_need_not_reach_a_fixpoint() {
        let passes = "function(instcombine),aggressive-instcombine,instcombine<max-iterations=2>";
        assert_eq!(args(passes, 17), [format!("-passes={passes}")]);
        assert_eq!(args(passes, 22), [format!("-passes={}", passes.replacen(')', "<no-verify-fixpoint>)", 1))]);
    }
}
