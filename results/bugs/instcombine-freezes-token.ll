; LLVM 22, crash: a freeze is pushed through a ballot onto its convergence token.
; lockstep check results/bugs/instcombine-freezes-token.ll --llvm 22 --passes instcombine

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f() local_unnamed_addr convergent {
entry:
  %v1 = call token @llvm.experimental.convergence.entry()
  %v2 = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %v1) ]
  %v3 = trunc i64 %v2 to i1
  %v4 = freeze i1 %v3
  ret i1 %v4
}

declare i64 @llvm.amdgcn.ballot.i64(i1) convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.entry() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
