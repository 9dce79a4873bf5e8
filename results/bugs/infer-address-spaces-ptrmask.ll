; LLVM 22, crash: InstCombine faults on what InferAddressSpaces makes of a masked alloca.
; lockstep check results/bugs/infer-address-spaces-ptrmask.ll --llvm 22 --passes infer-address-spaces,instcombine

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define ptr @f(i64 %a0, i32 %a1) {
entry:
  %v1 = alloca [4 x i32], align 16
  %v2 = call ptr @llvm.ptrmask.p0.i64(ptr %v1, i64 %a0)
  %v3 = getelementptr i32, ptr %v2, i32 %a1
  ret ptr %v3
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
