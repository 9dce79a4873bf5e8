; LLVM 22, miscompile: sitofp of true is -1.0, and the module gives 1.0.
; lockstep check results/bugs/spirv-signed-bool-to-float.ll --llvm 22 --target spirv64

define float @f(i1 %a) {
  %r = sitofp i1 %a to float
  ret float %r
}
