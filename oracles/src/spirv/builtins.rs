//! Built-in variables, as calls of the OpenCL functions that the wave model knows.

use super::emit::{Emitter, Sign, index, width};
use super::problem::{Lifted, unsupported};
use lockstep_ir::{Type, Value};
use rspirv::spirv::BuiltIn;

pub(super) struct Query {
    pub variable: BuiltIn,
    pub opencl: &'static str,
    /// The name after `llvm.spv.`.
    pub intrinsic: Option<&'static str>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A `size_t` for each of three dimensions, and this value for any other.
    Dimensions(u32),
    Size,
    Int,
}

const fn query(variable: BuiltIn, opencl: &'static str, intrinsic: Option<&'static str>, shape: Shape) -> Query {
    Query { variable, opencl, intrinsic, shape }
}

pub(super) const QUERIES: &[Query] = {
    use {BuiltIn::*, Shape::*};
    &[
        query(GlobalInvocationId, "get_global_id", Some("thread.id"), Dimensions(0)),
        query(LocalInvocationId, "get_local_id", Some("thread.id.in.group"), Dimensions(0)),
        query(WorkgroupId, "get_group_id", Some("group.id"), Dimensions(0)),
        query(GlobalOffset, "get_global_offset", Some("global.offset"), Dimensions(0)),
        query(GlobalSize, "get_global_size", Some("global.size"), Dimensions(1)),
        query(WorkgroupSize, "get_local_size", Some("workgroup.size"), Dimensions(1)),
        query(EnqueuedWorkgroupSize, "get_enqueued_local_size", None, Dimensions(1)),
        query(NumWorkgroups, "get_num_groups", Some("num.workgroups"), Dimensions(1)),
        query(GlobalLinearId, "get_global_linear_id", None, Size),
        query(LocalInvocationIndex, "get_local_linear_id", Some("flattened.thread.id.in.group"), Size),
        query(WorkDim, "get_work_dim", None, Int),
        query(SubgroupId, "get_sub_group_id", Some("subgroup.id"), Int),
        query(SubgroupSize, "get_sub_group_size", Some("subgroup.size"), Int),
        query(SubgroupMaxSize, "get_max_sub_group_size", Some("subgroup.max.size"), Int),
        query(NumSubgroups, "get_num_sub_groups", Some("num.subgroups"), Int),
        query(SubgroupLocalInvocationId, "get_sub_group_local_id", Some("subgroup.local.invocation.id"), Int),
    ]
};

/// The symbol of an OpenCL function with these mangled parameters.
pub(super) fn mangle(name: &str, parameters: &str) -> String {
    format!("_Z{}{name}{parameters}", name.len())
}

impl Emitter<'_> {
    /// The whole contents of a built-in variable.
    pub fn built_in(&mut self, variable: BuiltIn, ty: &Type) -> Lifted<Value> {
        let query = (QUERIES.iter().find(|query| query.variable == variable))
            .ok_or_else(|| unsupported(format_args!("the built-in {variable:?}")))?;
        let size = Type::Int(self.pointer_bits);
        let mut ask = |result: &Type, parameters, args: &[Value]| {
            let attrs = ["nounwind", "willreturn", "readnone"];
            let answer = self.call(&mangle(query.opencl, parameters), result, args, &attrs);
            self.resize(&answer, Sign::Unsigned, width(ty)?)
        };
        match query.shape {
            Shape::Int => ask(&Type::Int(32), "v", &[]),
            Shape::Size => ask(&size, "v", &[]),
            Shape::Dimensions(_) => {
                let parts = (0..3).map(|dimension| ask(&size, "j", &[index(dimension)])).collect::<Lifted<Vec<_>>>()?;
                self.construct(ty, &parts)
            }
        }
    }
}
