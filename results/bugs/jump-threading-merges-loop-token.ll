; LLVM 22, crash: merging blocks puts a convergent call before a loop token, which the verifier rejects.
; lockstep check results/bugs/jump-threading-merges-loop-token.ll --llvm 22 --passes jump-threading

target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spir-unknown-unknown"

define spir_func i32 @f(i1 %a0, i32 %a1, i32 %a2) local_unnamed_addr convergent {
entry:
  %v1 = call token @llvm.experimental.convergence.entry()
  br i1 %a0, label %bb1, label %bb1

bb1:
  %v2 = call spir_func i32 @_Z25sub_group_non_uniform_anyi(i32 %a1) [ "convergencectrl"(token %v1) ]
  br label %bb2

bb2:
  %v3 = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %v1) ]
  %v4 = call spir_func i32 @wave.pure.i32.i32(i32 %a2) [ "convergencectrl"(token %v3) ]
  ret i32 %v4
}

declare spir_func i32 @_Z25sub_group_non_uniform_anyi(i32) local_unnamed_addr convergent nounwind

declare token @llvm.experimental.convergence.entry() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare token @llvm.experimental.convergence.loop() convergent mustprogress nocallback nofree nosync nounwind willreturn memory(none)

declare spir_func i32 @wave.pure.i32.i32(i32) local_unnamed_addr convergent mustprogress nofree nounwind willreturn memory(none)
