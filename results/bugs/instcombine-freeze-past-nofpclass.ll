; LLVM 22, miscompile: a freeze moves to the operand of a call whose nofpclass still makes poison.
; lockstep check results/bugs/instcombine-freeze-past-nofpclass.ll --llvm 22 --passes instcombine

define float @f(float %a0) {
entry:
  %v1 = call nofpclass(nan) float @llvm.fabs.f32(float %a0)
  %v2 = freeze float %v1
  ret float %v2
}

declare float @llvm.fabs.f32(float)
