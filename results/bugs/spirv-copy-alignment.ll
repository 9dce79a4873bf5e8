; LLVM 22, miscompile: the destination's alignment is promised of the source too.
; lockstep check results/bugs/spirv-copy-alignment.ll --llvm 22 --target spirv64

define void @f(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 8 %a, ptr addrspace(1) align 1 %b, i64 8, i1 false)
  ret void
}

declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
