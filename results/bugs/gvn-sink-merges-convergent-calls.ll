; LLVM 22, miscompile: convergent calls in two arms of a branch become one call after it.
; lockstep check results/bugs/gvn-sink-merges-convergent-calls.ll --llvm 22 --passes gvn-sink

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define i32 @f(i1 %a0, i1 %a1, i32 %a2, i1 %a3) convergent {
entry:
  br i1 %a0, label %bb1, label %bb2

bb1:
  call void @wave.effect.void.i1(i1 %a1)
  %v1 = xor i32 %a2, %a2
  br label %bb3

bb2:
  call void @wave.effect.void.i1(i1 %a3)
  %v2 = xor i32 %a2, %a2
  br label %bb3

bb3:
  %v3 = phi i32 [ %v1, %bb1 ], [ %v2, %bb2 ]
  ret i32 %v3
}

declare void @wave.effect.void.i1(i1) convergent nounwind
