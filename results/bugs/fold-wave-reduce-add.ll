; LLVM 22, miscompile: the sum of a constant over the active lanes is folded to the constant (also xor).
; lockstep check results/bugs/fold-wave-reduce-add.ll --llvm 22 --passes early-cse

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i32 @f() convergent {
entry:
  %v1 = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 -4096, i32 0)
  ret i32 %v1
}

declare i32 @llvm.amdgcn.wave.reduce.add.i32(i32, i32 immarg) convergent mustprogress nocallback nofree nounwind willreturn memory(none)
