; LLVM 22, miscompile: a negative integer that came from a half is taken to survive uitofp and fptoui.
; lockstep check results/bugs/instcombine-negative-through-uitofp.ll --llvm 22 --passes instcombine

define i33 @f(half %a0) {
entry:
  %v1 = fptosi half %a0 to i33
  %v2 = uitofp i33 %v1 to float
  %v3 = fptoui float %v2 to i33
  ret i33 %v3
}
