//! The limits that a kernel states for its workgroup.

use crate::scene::WORKGROUP_SIZE;
use lockstep_ir::{Function, Module};

/// The most threads along the dimension that this thread id or workgroup size is about, if the kernel states it.
pub fn most_threads(module: &Module, kernel: &Function, id_name: &str) -> Option<u64> {
    let (stem, axis) = id_name.rsplit_once('.')?;
    let dimension = ["x", "y", "z"].iter().position(|name| *name == axis)?;
    if !["workitem.id", "sreg.tid", "sreg.ntid"].iter().any(|name| stem.ends_with(name)) {
        return None;
    }
    let numbers =
        |name| Some(kernel.attrs.string(name)?.split(',').filter_map(|number| number.trim().parse::<u64>().ok()));
    let required = kernel.metadata.iter().find(|attachment| attachment.kind == WORKGROUP_SIZE);
    let required = required.and_then(|sizes| module.node(&sizes.node)?.operands.get(dimension)?.as_u64());
    let limits = [
        required,
        numbers("nvvm.reqntid").map(|mut sizes| sizes.nth(dimension).unwrap_or(1)),
        numbers("nvvm.maxntid").map(|sizes| sizes.fold(1, u64::saturating_mul)),
        numbers("amdgpu-flat-work-group-size").and_then(Iterator::last),
    ];
    limits.into_iter().flatten().min()
}
