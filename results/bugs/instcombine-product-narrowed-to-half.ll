; LLVM 22, miscompile: a product of a bfloat is narrowed to half, where its operand overflows.
; lockstep check results/bugs/instcombine-product-narrowed-to-half.ll --llvm 22 --passes instcombine

define half @f(bfloat %a0) {
entry:
  %v1 = fpext bfloat %a0 to float
  %v2 = fmul float 0.000000e+00, %v1
  %v3 = fptrunc float %v2 to half
  ret half %v3
}
