//! The back ends that `--target` names, and the flags that they run with.

use crate::compiler::Pipeline;
use lockstep_generators::Profile;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    Spirv64,
    Spirv32,
    Nvptx64,
    Amdgcn,
}

/// The extensions that change how ordinary IR is legalized or emitted, and how often a campaign enables each.
const EXTENSIONS: [(&str, f64); 8] = [
    ("SPV_KHR_bit_instructions", 0.5),
    ("SPV_KHR_no_integer_wrap_decoration", 0.5),
    ("SPV_KHR_expect_assume", 0.3),
    ("SPV_KHR_linkonce_odr", 0.2),
    ("SPV_EXT_shader_atomic_float_add", 0.3),
    ("SPV_EXT_shader_atomic_float_min_max", 0.3),
    // Debian's validator cannot check a module that uses one of these.
    ("SPV_KHR_float_controls2", 0.1),
    ("SPV_ALTERA_arbitrary_precision_integers", 0.1),
];

const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-O3"];

impl Target {
    pub fn triple(self) -> &'static str {
        match self {
            Self::Spirv64 => "spirv64-unknown-unknown",
            Self::Spirv32 => "spirv32-unknown-unknown",
            Self::Nvptx64 => "nvptx64-nvidia-cuda",
            Self::Amdgcn => "amdgcn-amd-amdhsa",
        }
    }

    pub fn is_spirv(self) -> bool {
        matches!(self, Self::Spirv64 | Self::Spirv32)
    }

    /// The programs to generate unless the user chooses others.
    pub fn profile(self) -> Profile {
        if self.is_spirv() { Profile::Spirv } else { Profile::Default }
    }

    /// The run of `llc` for one file. It leaves out whatever the user's own arguments set.
    pub fn pipeline(self, args: &[String]) -> Pipeline {
        self.with(if self.is_spirv() { "-O0" } else { "-O2" }, &[], args)
    }

    /// As [`Self::pipeline`], with an optimization level and extensions that depend on the seed alone.
    pub fn varied(self, seed: u64, args: &[String]) -> Pipeline {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let level = LEVELS.choose(&mut rng).copied().unwrap_or_default();
        let enabled = EXTENSIONS.iter().filter(|&&(_, chance)| self.is_spirv() && rng.random_bool(chance));
        self.with(level, &enabled.map(|(name, _)| format!("+{name}")).collect::<Vec<_>>(), args)
    }

    fn with(self, level: &str, extensions: &[String], args: &[String]) -> Pipeline {
        let is_set = |flag: &str| args.iter().any(|arg| arg.trim_start_matches('-').starts_with(flag));
        let own: &[&str] = match self {
            Self::Spirv64 | Self::Spirv32 => &["-filetype=obj"],
            _ if is_set("mcpu") => &["-verify-machineinstrs"],
            // The default processors lack the lane operations of today's kernels.
            Self::Nvptx64 if is_set("mattr") => &["-mcpu=sm_80", "-verify-machineinstrs"],
            Self::Nvptx64 => &["-mcpu=sm_80", "-mattr=+ptx70", "-verify-machineinstrs"],
            Self::Amdgcn => &["-mcpu=gfx90a", "-verify-machineinstrs"],
        };
        let chosen = [
            (!is_set("O")).then(|| level.to_owned()),
            (!is_set("mtriple")).then(|| format!("-mtriple={}", self.triple())),
            (!is_set("spirv-ext") && !extensions.is_empty()).then(|| format!("--spirv-ext={}", extensions.join(","))),
        ];
        Pipeline::back_end(chosen.into_iter().flatten().chain(own.iter().map(|&flag| flag.into())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn a_campaign_varies_only_what_the_user_left_open() {
        let distinct = |args: &[String]| (0..64).map(|seed| Target::Spirv64.varied(seed, args)).collect::<HashSet<_>>();
        assert!(distinct(&[]).len() > 32);
        assert_eq!(distinct(&["--spirv-ext=all".into()]).len(), LEVELS.len());
        let fixed = distinct(&["--spirv-ext=all".into(), "-O1".into()]);
        assert_eq!(fixed, ["llc -mtriple=spirv64-unknown-unknown -filetype=obj".parse().unwrap()].into());
    }
}
