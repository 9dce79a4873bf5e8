; LLVM 22, miscompile: a remainder narrowed to half is bitcast to bfloat.
; lockstep check results/bugs/instcombine-frem-half-as-bfloat.ll --llvm 22 --passes instcombine

define bfloat @f(half %a0) {
entry:
  %v1 = fpext half %a0 to double
  %v2 = frem double %v1, %v1
  %v3 = fptrunc double %v2 to bfloat
  ret bfloat %v3
}
