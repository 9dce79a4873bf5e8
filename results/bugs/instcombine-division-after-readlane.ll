; LLVM 22, miscompile: a division moves after the read of a lane that may be inactive, whose divisor can be 0.
; lockstep check results/bugs/instcombine-division-after-readlane.ll --llvm 22 --passes instcombine

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %a0) local_unnamed_addr convergent {
entry:
  %v1 = sdiv i32 256, %a0
  %v2 = call i32 @llvm.amdgcn.ds.bpermute(i32 8, i32 %v1)
  ret i32 %v2
}

declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) convergent mustprogress nocallback nofree nounwind willreturn memory(none)
