; LLVM 22, crash: a loop token no longer dominates its use in an exit block.
; lockstep check results/bugs/unswitch-loop-token-dominance.ll --llvm 22 --passes 'loop-mssa(simple-loop-unswitch<nontrivial>)'

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i1 %a0, i1 %a1, i64 %a2) convergent {
entry:
  %v1 = call token @llvm.experimental.convergence.entry()
  br label %bb1

bb1:
  %v2 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v1) ]
  br i1 %a0, label %bb3, label %bb2

bb2:
  %v3 = call i64 @llvm.amdgcn.ballot.i64(i1 %a1) [ "convergencectrl"(token %v2) ]
  ret i64 %v3

bb3:
  %v4 = trunc i64 %a2 to i1
  br i1 %v4, label %bb1, label %bb2
}

declare i64 @llvm.amdgcn.ballot.i64(i1) convergent nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.entry()

declare token @llvm.experimental.convergence.loop()
