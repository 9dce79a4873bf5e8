//! What a triple says about address spaces and waves.

use crate::Subject;
use lockstep_ir::{Metadata, Text};

pub struct Target {
    family: Family,
    is_kernel: bool,
    /// The lanes of a hardware wave, where the function fixes that.
    wave_size: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Amdgpu,
    Nvptx,
    Spir,
    Other,
}

/// Objects of different regions never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    Global,
    Workgroup,
    Private,
    /// AMDGPU's global data share.
    DataShare,
    /// Memory that nothing changes.
    Constant,
}

impl Target {
    pub fn of(subject: Subject) -> Self {
        let triple = subject.module.triple.as_ref().map_or("", Text::as_str);
        let families = [("amdgcn", Family::Amdgpu), ("nvptx", Family::Nvptx), ("spir", Family::Spir)];
        let family = families.iter().find(|(prefix, _)| triple.starts_with(prefix)).map_or(Family::Other, |row| row.1);
        let attrs = &subject.function.attrs;
        let features = attrs.string("target-features").unwrap_or_default();
        let wave_size = match family {
            Family::Nvptx => Some(32),
            _ if features.contains("+wavefrontsize32") => Some(32),
            _ if features.contains("+wavefrontsize64") => Some(64),
            _ => None,
        };
        Self { family, is_kernel: is_kernel(subject), wave_size }
    }

    /// The region that every pointer of this address space points into; none for a generic space.
    pub fn region(&self, space: u32) -> Option<Region> {
        match (self.family, space) {
            (Family::Amdgpu | Family::Nvptx, 0) | (Family::Spir, 4) => None,
            (Family::Amdgpu | Family::Nvptx | Family::Spir, 3) | (Family::Nvptx, 7) => Some(Region::Workgroup),
            (Family::Amdgpu | Family::Nvptx, 5) | (Family::Spir, 0) => Some(Region::Private),
            (Family::Amdgpu, 4 | 6) | (Family::Nvptx, 4 | 101) => Some(Region::Constant),
            (Family::Amdgpu, 2) => Some(Region::DataShare),
            _ => Some(Region::Global),
        }
    }

    /// As [`Self::region`] for an argument: the host can pass a kernel nothing but global memory in a generic pointer.
    pub fn argument_region(&self, space: u32) -> Option<Region> {
        self.region(space).or(self.is_kernel.then_some(Region::Global))
    }

    /// Whether the triple says how its address spaces relate.
    pub fn is_gpu(&self) -> bool {
        self.family != Family::Other
    }

    pub fn is_amdgpu(&self) -> bool {
        self.family == Family::Amdgpu
    }

    /// The wave sizes that a lane operation of this name may run with.
    pub fn wave_sizes(&self, operation: &str) -> &'static [u32] {
        match self.wave_size {
            Some(64) => &[64],
            Some(_) => &[32],
            None if operation.starts_with("nvvm.") => &[32],
            None if operation.starts_with("amdgcn.") || self.family == Family::Amdgpu => &[32, 64],
            None if operation.starts_with("genx.") => &[8, 16, 32],
            None => &[8, 16, 32, 64],
        }
    }
}

pub fn is_kernel(subject: Subject) -> bool {
    let Subject { module, function } = subject;
    let annotations = module.named_metadata.iter().filter(|(name, _)| name == "nvvm.annotations");
    let mut annotations = annotations.flat_map(|(_, nodes)| nodes).filter_map(|node| module.node(node));
    function.calling_convention.as_ref().is_some_and(|convention| convention.ends_with("_kernel"))
        || annotations.any(|node| match node.operands.as_slice() {
            [Metadata::Value(value), Metadata::String(key), ..] => {
                value.as_global() == Some(&function.name) && key.as_str() == "kernel"
            }
            _ => false,
        })
}
