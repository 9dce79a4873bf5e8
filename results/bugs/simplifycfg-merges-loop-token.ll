; LLVM 22, crash: merging blocks puts a convergent call before a loop token, which the verifier rejects.
; lockstep check results/bugs/simplifycfg-merges-loop-token.ll --llvm 22 --passes simplifycfg

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir64-unknown-unknown"

define void @f(i1 %a0) local_unnamed_addr convergent {
entry:
  %v1 = call token @llvm.experimental.convergence.entry()
  br i1 %a0, label %bb1, label %bb2

bb1:
  call void @llvm.genx.GenISA.threadgroupbarrier() [ "convergencectrl"(token %v1) ]
  br label %bb2

bb2:
  %v2 = call i32 @llvm.genx.GenISA.WaveBallot(i1 true, i32 0) [ "convergencectrl"(token %v1) ]
  br label %bb3

bb3:
  %v3 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v1) ]
  call void @llvm.genx.GenISA.threadgroupbarrier() [ "convergencectrl"(token %v3) ]
  ret void
}

declare token @llvm.experimental.convergence.entry() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.loop() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare i32 @llvm.genx.GenISA.WaveBallot(i1, i32) convergent nounwind memory(inaccessiblemem: readwrite)

declare void @llvm.genx.GenISA.threadgroupbarrier() convergent nounwind
