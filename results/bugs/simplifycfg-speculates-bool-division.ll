; LLVM 22, miscompile: a division of i1 values moves ahead of the branch that guards it.
; lockstep check results/bugs/simplifycfg-speculates-bool-division.ll --llvm 22 --passes simplifycfg

define i1 @f(i1 %a0, i1 %a1, i1 %a2, i1 %a3, i65 %a4) {
entry:
  br i1 %a0, label %bb1, label %bb2

bb1:
  ret i1 %a1

bb2:
  %v1 = sdiv i1 %a2, %a3
  br i1 %v1, label %bb4, label %bb3

bb3:
  %v2 = trunc i65 %a4 to i1
  ret i1 %v2

bb4:
  ret i1 %a1
}
