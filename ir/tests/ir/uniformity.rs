//! In these functions, the values named `%u...` must be found uniform and those named `%d...` divergent.

use crate::load;
use lockstep_ir::analysis::{Cfg, Dominators, Loops, Uniformity};

const DECLARATIONS: &str = "
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @unknown(i32)";

/// Checks the values of a kernel with this body. Returns the blocks in loops that keep their loop's lanes together.
fn check(body: &str) -> Vec<String> {
    let module = load(format!(
        "{DECLARATIONS}
        define amdgpu_kernel void @f(i32 %n, i1 %same, float %x, ptr addrspace(1) %p) {{
        entry:
          %d.id = call i32 @llvm.amdgcn.workitem.id.x()
          %differs = trunc i32 %d.id to i1
          {body}
        }}"
    ))
    .unwrap();
    let function = &module.functions["f"];
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let uniformity = Uniformity::new(&module, function, &cfg, &loops);
    for (id, inst) in function.instructions() {
        if let Some(name) = inst.name.as_ref().filter(|name| name.as_str().starts_with(['u', 'd'])) {
            assert_eq!(uniformity.is_uniform(&id.into()), name.as_str().starts_with('u'), "%{name}");
        }
    }
    (function.order.iter())
        .filter(|&&block| loops.innermost(block).is_some_and(|id| uniformity.keeps_lanes(&loops, id, block)))
        .map(|&block| function.blocks[block].name.as_ref().unwrap().to_string())
        .collect()
}

#[test]
fn divergence_follows_operands_and_choices() {
    check(
        "%u.group = call i32 @llvm.amdgcn.workgroup.id.x()
         %u.sum = add i32 %u.group, %n
         %d.sum = add i32 %u.sum, %d.id
         %u.first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %d.sum)
         %u.loaded = load i32, ptr addrspace(1) %p
         %d.volatile = load volatile i32, ptr addrspace(1) %p
         %d.frozen = freeze i32 %n
         %d.called = call i32 @unknown(i32 %n)
         %u.square = fmul float %x, %x
         %d.nan_bits = bitcast float %u.square to i32
         ret void",
    );
}

#[test]
fn only_the_phis_where_divergent_sides_meet_are_divergent() {
    check(
        "br i1 %same, label %outer, label %end
         outer: br i1 %differs, label %inner, label %join
         inner: br label %join
         join: %d.met = phi i32 [ 0, %outer ], [ 1, %inner ]  %u.equal = phi i32 [ %n, %outer ], [ %n, %inner ]
           br label %end
         end: %u.met = phi i32 [ 0, %entry ], [ 1, %join ]  ret void",
    );
}

#[test]
fn a_counter_is_divergent_after_a_divergent_exit() {
    let together = check(
        "br label %loop
         loop: %u.i = phi i32 [ 0, %entry ], [ %u.next, %loop ]  %u.next = add i32 %u.i, 1
           %d.again = icmp ult i32 %u.i, %d.id  br i1 %d.again, label %loop, label %end
         end: %d.count = add i32 %u.next, 0  ret void",
    );
    assert!(together.is_empty());
}

#[test]
fn a_divergent_branch_splits_only_its_own_sides() {
    let together = check(
        "br label %loop
         loop: %u.i = phi i32 [ 0, %entry ], [ %u.next, %latch ]  br i1 %differs, label %side, label %latch
         side: br label %latch
         latch: %u.next = add i32 %u.i, 1  br i1 %same, label %loop, label %end
         end: %u.count = add i32 %u.next, 0  ret void",
    );
    assert_eq!(together, ["loop", "latch"]);
}

#[test]
fn a_uniform_exit_behind_a_divergent_continue_is_divergent() {
    let together = check(
        "br label %loop
         loop: %d.i = phi i32 [ 0, %entry ], [ 1, %loop ], [ 2, %latch ]
           %u.j = phi i32 [ 0, %entry ], [ %u.next, %loop ], [ %u.next, %latch ]  %u.next = add i32 %u.j, 1
           br i1 %differs, label %loop, label %latch
         latch: br i1 %same, label %loop, label %end
         end: %d.count = add i32 %u.next, 0  ret void",
    );
    assert!(together.is_empty());
}

#[test]
fn a_divergent_inner_loop_spoils_the_outer_only_if_it_can_leave_both() {
    let nest = |exit| {
        check(&format!(
            "br label %outer
             outer: br label %inner
             inner: br i1 %same, label %spin, label %{exit}
             spin: br i1 %differs, label %inner, label %latch
             latch: br i1 %same, label %outer, label %end
             end: ret void"
        ))
    };
    assert_eq!(nest("latch"), ["outer", "latch"]);
    assert!(nest("end").is_empty());
}
