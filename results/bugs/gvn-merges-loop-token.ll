; LLVM 22, crash: merging blocks puts a convergent call before a loop token, which the verifier rejects.
; lockstep check results/bugs/gvn-merges-loop-token.ll --llvm 22 --passes gvn

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define void @f(i1 %a0, i1 %a1) local_unnamed_addr convergent {
entry:
  %v1 = call token @llvm.experimental.convergence.entry()
  br label %bb1

bb1:
  %v2 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v1) ]
  br i1 %a0, label %bb3, label %bb2

bb2:
  br label %bb3

bb3:
  %v3 = call i64 @llvm.amdgcn.ballot.i64(i1 %a1) [ "convergencectrl"(token %v2) ]
  %v4 = trunc i64 %v3 to i16
  br label %bb4

bb4:
  %v5 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v2) ]
  %v6 = call i16 @wave.effect.i16.i16(i16 %v4) [ "convergencectrl"(token %v5) ]
  ret void
}

declare i64 @llvm.amdgcn.ballot.i64(i1) convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.entry() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.loop() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare i16 @wave.effect.i16.i16(i16) local_unnamed_addr convergent nounwind
