; LLVM 22, miscompile: nsz moves from a subtraction to a division, where the sign of a zero decides that of an infinity.
; lockstep check results/bugs/instcombine-nsz-onto-division.ll --llvm 22 --passes instcombine

define float @f(float %a0, float %a1, float %a2) {
entry:
  %v1 = fneg float %a0
  %v2 = fdiv float %v1, %a1
  %v3 = fsub nsz float %a2, %v2
  ret float %v3
}
