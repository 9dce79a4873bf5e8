; LLVM 22, miscompile: llvm.minimum and llvm.maximum become fmin and fmax, which return the operand that is no NaN.
; lockstep check results/bugs/spirv-minimum-drops-nan.ll --llvm 22 --target spirv64

define float @f(float %a, float %b) {
  %r = call float @llvm.minimum.f32(float %a, float %b)
  ret float %r
}

declare float @llvm.minimum.f32(float, float)
