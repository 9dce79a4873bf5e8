; LLVM 22, miscompile: the step is subtracted ahead of a loop that may never add it, so a branch sees poison.
; lockstep check results/bugs/loop-reduce-poison-step.ll --llvm 22 --passes 'loop(loop-reduce)'

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"

define void @f(i32 %a0, i32 %a1) {
entry:
  br label %bb1

bb1:
  %v1 = phi i32 [ %a0, %entry ], [ %v2, %bb1 ]
  %v2 = add i32 %v1, %a1
  %v3 = trunc i32 %v1 to i1
  br i1 %v3, label %bb1, label %bb2

bb2:
  ret void
}
