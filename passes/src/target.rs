//! What the module's target can do.

use lockstep_ir::{DataLayout, Module};

/// Whether the target has integers of this width. A layout that lists none is taken to have the usual four.
pub fn is_native_width(layout: &DataLayout, width: u32) -> bool {
    if layout.has_legal_ints() { layout.is_legal_int(width) } else { matches!(width, 8 | 16 | 32 | 64) }
}

/// Whether a pointer to the stack can be cast from the stack's address space to another.
///
/// A GPU's spaces are disjoint but for its generic one. Other targets, and modules without one, have no such limit.
pub fn can_cast_stack_pointer(module: &Module, from: u32, to: u32) -> bool {
    let triple = module.triple.as_ref().map_or("", |triple| triple.as_str());
    match triple.split('-').next().unwrap_or_default() {
        _ if from == to => true,
        "amdgcn" => to == 0,
        "nvptx" | "nvptx64" => matches!((from, to), (0, 5) | (5, 0)),
        "r600" | "dxil" | "spirv" => false,
        arch if arch.starts_with("spir") || arch.starts_with("genx") => to == 4,
        _ => true,
    }
}
