//! Makes explicit the copy that a `byval` argument implies.

use crate::editor::{Builder, Editor};
use crate::planted::Bug;
use crate::target::can_cast_stack_pointer;
use lockstep_ir::intrinsics::Intrinsic;
use lockstep_ir::{CastOp, Constant, Function, Inst, InstId, Op, Type, Value};
use std::sync::Arc;

pub struct Copy {
    position: usize,
    ty: Type,
    size: u64,
    align: u64,
}

/// The copies that a call makes; none if one of them cannot be put on the stack.
pub fn plan(editor: &Editor, id: InstId, callee: &Function) -> Option<Vec<Copy>> {
    let (module, layout) = (editor.module, editor.layout);
    let mut copies = Vec::new();
    for (position, (at_call, param)) in editor[id].call()?.arg_attrs.iter().zip(&callee.params).enumerate() {
        let Some(ty) = at_call.type_of("byval").or(param.attrs.type_of("byval")) else { continue };
        if !can_cast_stack_pointer(module, layout.alloca_space, param.ty.address_space()?) {
            return None;
        }
        let align = layout.preferred_align(module, ty).max(at_call.align()).max(param.attrs.align())?;
        copies.push(Copy { position, ty: ty.clone(), size: layout.store_size(module, ty)?, align });
    }
    Some(copies)
}

/// The call's arguments, with a fresh copy in place of each that is passed by value.
pub fn copy_arguments(editor: &mut Editor, call: InstId, copies: Vec<Copy>) -> Vec<Value> {
    let mut args = editor[call].args().to_vec();
    for Copy { position, ty, size, align } in copies.into_iter().filter(|_| !Bug::ByvalIsNotCopied.is_planted()) {
        let (original, wanted) = (args[position].clone(), editor.type_of(&args[position]));
        let slot_type = pointer_like(&wanted, editor.layout.alloca_space, ty.clone());
        let needs_cast = slot_type.address_space() != wanted.address_space();
        let alloca = Inst::new(Op::Alloca { allocated: ty.into(), align: Some(align) }, slot_type, []);
        let slot: Value = editor.insert(editor.first_after_phis(editor.entry()), alloca).into();

        let mut build = editor.before(call);
        let (to, from) = (as_bytes(&mut build, slot.clone()), as_bytes(&mut build, original));
        build.intrinsic(
            Intrinsic::MemCpy,
            Type::Void,
            vec![to, from, Constant::int(64, size).into(), Constant::bool(false).into()],
        );
        let cast = needs_cast && !Bug::ByvalIsNotCast.is_planted();
        args[position] = if cast { build.cast(CastOp::AddrSpaceCast, slot, wanted) } else { slot };
        editor.fire(if needs_cast { "byval-cast" } else { "byval" });
    }
    args
}

/// A pointer type that is typed only if `model` is.
fn pointer_like(model: &Type, space: u32, pointee: Type) -> Type {
    Type::Ptr(space, matches!(model, Type::Ptr(_, Some(_))).then(|| Arc::new(pointee)))
}

fn as_bytes(build: &mut Builder, pointer: Value) -> Value {
    let ty = build.editor.type_of(&pointer);
    let bytes = pointer_like(&ty, ty.address_space().unwrap_or_default(), Type::Int(8));
    build.cast(CastOp::BitCast, pointer, bytes)
}
