; LLVM 22, crash: integer intrinsics on i1 cannot be legalized (also abs, ctpop, ctlz, bitreverse and saturating arithmetic).
; lockstep check results/bugs/spirv-bool-minmax-crash.ll --llvm 22 --target spirv64

define i1 @f(i1 %a, i1 %b) {
  %r = call i1 @llvm.umin.i1(i1 %a, i1 %b)
  ret i1 %r
}

declare i1 @llvm.umin.i1(i1, i1)
