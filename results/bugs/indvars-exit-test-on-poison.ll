; LLVM 22, miscompile: the exit test is rewritten to use an increment that nuw makes poison.
; lockstep check results/bugs/indvars-exit-test-on-poison.ll --llvm 22 --passes 'loop(indvars)'

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"

define i1 @f(i8 %a0) {
entry:
  br label %bb1

bb1:
  %v1 = phi i8 [ -1, %entry ], [ %v2, %bb1 ]
  %v2 = add nuw i8 %v1, 1
  %v3 = icmp sgt i8 %v1, %a0
  br i1 %v3, label %bb2, label %bb1

bb2:
  ret i1 %v3
}
