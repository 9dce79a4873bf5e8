; LLVM 22, crash: an array of pointer vectors with a variable index is promoted through an invalid bitcast.
; lockstep check results/bugs/amdgpu-promote-alloca-pointer-vectors.ll --llvm 22 --passes amdgpu-promote-alloca-to-vector

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define <2 x ptr> @f(<2 x ptr> %a0, i32 %a1) {
entry:
  %v1 = alloca [2 x <2 x ptr>], align 16, addrspace(5)
  store <2 x ptr> %a0, ptr addrspace(5) %v1, align 8
  %v2 = getelementptr <2 x ptr>, ptr addrspace(5) %v1, i32 %a1
  %v3 = load <2 x ptr>, ptr addrspace(5) %v2, align 16
  ret <2 x ptr> %v3
}
