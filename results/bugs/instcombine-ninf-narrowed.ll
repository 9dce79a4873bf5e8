; LLVM 22, miscompile: a sum is narrowed to half with its ninf, so an overflow becomes poison.
; lockstep check results/bugs/instcombine-ninf-narrowed.ll --llvm 22 --passes instcombine

define half @f(half %a0, half %a1) {
entry:
  %v1 = fpext half %a0 to float
  %v2 = fpext half %a1 to float
  %v3 = fadd ninf float %v1, %v2
  %v4 = fptrunc float %v3 to half
  ret half %v4
}
