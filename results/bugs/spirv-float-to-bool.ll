; LLVM 22, crash: a conversion from a float to i1 cannot be legalized.
; lockstep check results/bugs/spirv-float-to-bool.ll --llvm 22 --target spirv64

define i1 @f(float %a) {
  %r = fptoui float %a to i1
  ret i1 %r
}
