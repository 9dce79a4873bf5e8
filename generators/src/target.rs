//! The machine that a batch is for: its triple, layout and address spaces.

use crate::dice::Dice;
use crate::{Config, Profile};
use lockstep_ir::{DataLayout, LlvmVersion, Module, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Amd,
    Nvidia,
    /// `spir` and `spir64`, which Intel's compiler reads.
    Spir,
    Spirv,
    /// A host machine, or none.
    Other,
}

pub struct Target {
    pub family: Family,
    pub version: LlvmVersion,
    pub layout: DataLayout,
}

pub const GLOBAL_SPACE: u32 = 1;
pub const SHARED_SPACE: u32 = 3;

/// Host machines are here because their cost models wake the vectorizers, and for the other byte order.
const TRIPLES: &[(&str, f32)] = &[
    ("", 4.0),
    ("amdgcn-amd-amdhsa", 5.0),
    ("nvptx64-nvidia-cuda", 4.0),
    ("spir64-unknown-unknown", 3.0),
    ("spir-unknown-unknown", 1.0),
    ("x86_64-unknown-linux-gnu", 2.0),
    ("powerpc64-unknown-linux-gnu", 1.0),
];

/// The triple that `config` names, or else one that suits its profile.
pub fn choose_triple(config: &Config, dice: &Dice) -> String {
    if let Some(triple) = &config.triple {
        return triple.clone();
    }
    let suits = |triple| match config.profile {
        Profile::AddressSpace | Profile::Kernel | Profile::Barrier => Family::of(triple) != Family::Other,
        Profile::ShuffleChain | Profile::Simdcf => Family::of(triple) == Family::Spir,
        _ => true,
    };
    match config.profile {
        Profile::Spirv => "spirv64-unknown-unknown",
        _ => dice.weighted(TRIPLES, |&(triple, weight)| if suits(triple) { weight } else { 0.0 }).map_or("", |t| t.0),
    }
    .to_owned()
}

pub fn empty_module(triple: &str, version: LlvmVersion) -> Module {
    Module {
        triple: (!triple.is_empty()).then(|| Text::new(triple)),
        data_layout: data_layout(triple, version).map(Text::new),
        ..Module::default()
    }
}

fn data_layout(triple: &str, version: LlvmVersion) -> Option<String> {
    const VECTORS: &str = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
    let since = |major, part| if version.0 >= major { part } else { "" };
    Some(match triple.split('-').next()? {
        "amdgcn" => {
            let buffers = [since(17, "-p7:160:256:256:32-p8:128:128"), since(18, "-p9:192:256:256:32")].concat();
            let non_integral = [since(17, ":8"), since(18, ":9")].concat();
            let pointers = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32";
            format!("e-{pointers}{buffers}-i64:64-{VECTORS}-v2048:2048-n32:64-S32-A5-G1-ni:7{non_integral}")
        }
        "nvptx64" => "e-i64:64-i128:128-v16:16-v32:32-n16:32:64".to_owned(),
        "spir64" | "spirv64" => format!("e-i64:64-{VECTORS}-n8:16:32:64{}", since(19, "-G1")),
        "spir" | "spirv32" => format!("e-p:32:32-i64:64-{VECTORS}-n8:16:32:64{}", since(19, "-G1")),
        "x86_64" => {
            format!("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64{}-f80:128-n8:16:32:64-S128", since(18, "-i128:128"))
        }
        "powerpc64" => format!("E-m:e-i64:64{}-n32:64-S128-v256:256:256-v512:512:512", since(20, "-i128:128")),
        _ => return None,
    })
}

impl Family {
    fn of(triple: &str) -> Self {
        [("amdgcn", Self::Amd), ("nvptx", Self::Nvidia), ("spirv", Self::Spirv), ("spir", Self::Spir)]
            .into_iter()
            .find_map(|(prefix, family)| triple.starts_with(prefix).then_some(family))
            .unwrap_or(Self::Other)
    }
}

impl Target {
    pub fn of(module: &Module, version: LlvmVersion) -> Self {
        let family = Family::of(module.triple.as_ref().map_or("", Text::as_str));
        Self { family, version, layout: DataLayout::of(module).unwrap_or_default() }
    }

    pub fn since(&self, major: u32) -> bool {
        self.version.0 >= major
    }

    /// The space that pointers of the others may be cast to.
    pub fn generic_space(&self) -> Option<u32> {
        match self.family {
            Family::Amd | Family::Nvidia => Some(0),
            Family::Spir | Family::Spirv => Some(4),
            Family::Other => None,
        }
    }

    pub fn constant_space(&self) -> u32 {
        match self.family {
            Family::Amd | Family::Nvidia => 4,
            Family::Spir | Family::Spirv => 2,
            Family::Other => 0,
        }
    }

    pub fn kernel_convention(&self) -> Option<&'static str> {
        match self.family {
            Family::Amd => Some("amdgpu_kernel"),
            Family::Nvidia => Some("ptx_kernel"),
            Family::Spir | Family::Spirv => Some("spir_kernel"),
            Family::Other => None,
        }
    }

    pub fn function_convention(&self) -> Option<&'static str> {
        matches!(self.family, Family::Spir | Family::Spirv).then_some("spir_func")
    }
}
