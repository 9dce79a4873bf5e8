; LLVM 22, crash: a product with zero under a nofpclass result is rewritten into a use that its definition does not dominate.
; lockstep check results/bugs/instcombine-nofpclass-dominance.ll --llvm 22 --passes instcombine

define nofpclass(nan) half @f(half %a0, half %a1) local_unnamed_addr {
entry:
  %v1 = fmul half %a0, 0xH0000
  %v2 = fmul half %v1, %a1
  ret half %v2
}
