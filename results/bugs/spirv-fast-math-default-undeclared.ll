; LLVM 22, invalid-ir: the kernel gets the mode FPFastMathDefault, but neither its capability nor its extension is declared.
; lockstep check results/bugs/spirv-fast-math-default-undeclared.ll --llvm 22 --target spirv64 --arg=--spirv-ext=+SPV_KHR_float_controls2

define spir_kernel void @f(float %a, ptr addrspace(1) %p) {
  store float %a, ptr addrspace(1) %p, align 4
  ret void
}
