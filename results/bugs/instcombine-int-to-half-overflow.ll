; LLVM 22, miscompile: an integer that came from a bfloat is taken to fit a half exactly, though it can overflow.
; lockstep check results/bugs/instcombine-int-to-half-overflow.ll --llvm 22 --passes instcombine

define float @f(bfloat %a0) {
entry:
  %v1 = fptosi bfloat %a0 to i32
  %v2 = sitofp i32 %v1 to half
  %v3 = fpext half %v2 to float
  ret float %v3
}
