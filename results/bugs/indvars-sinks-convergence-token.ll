; LLVM 22, crash: a call that makes a convergence token is sunk past a loop, which the verifier rejects.
; lockstep check results/bugs/indvars-sinks-convergence-token.ll --llvm 22 --passes 'loop(indvars)'

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i16 @f(i32 %a0, i16 %a1) local_unnamed_addr convergent {
entry:
  %v1 = call token @llvm.experimental.convergence.entry()
  br label %bb1

bb1:
  %v2 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v1) ]
  br label %bb2

bb2:
  %v3 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v2) ]
  %v4 = call i16 @llvm.amdgcn.readlane.i16(i16 -32768, i32 1) [ "convergencectrl"(token %v3) ]
  br label %bb3

bb3:
  %v5 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v1) ]
  %v6 = call i32 @llvm.amdgcn.ds.bpermute(i32 12, i32 %a0) [ "convergencectrl"(token %v5) ]
  %v7 = trunc i32 %v6 to i1
  br i1 %v7, label %bb4, label %bb4

bb4:
  %v8 = trunc i16 %a1 to i1
  br i1 %v8, label %bb3, label %bb5

bb5:
  ret i16 %v4
}

declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) convergent mustprogress nocallback nofree nounwind willreturn memory(none)

declare i16 @llvm.amdgcn.readlane.i16(i16, i32) convergent mustprogress nocallback nofree nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.entry() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.loop() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)
