; LLVM 22, crash: the copy of a byval argument is allocated outside the address space of the stack.
; lockstep check results/bugs/always-inline-byval-address-space.ll --llvm 22 --passes always-inline

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define void @f(i16 %a0, ptr addrspace(1) %a1) {
entry:
  %v1 = call fastcc i16 @callee(i16 %a0, ptr addrspace(1) byval([4 x i16]) %a1)
  ret void
}

define private fastcc i16 @callee(i16 %a0, ptr addrspace(1) byval([4 x i16]) align 2 %a1) unnamed_addr alwaysinline {
entry:
  ret i16 0
}
