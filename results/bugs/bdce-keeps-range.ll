; LLVM 22, miscompile: a dead operand of a funnel shift becomes 0, and the range on the call stays.
; lockstep check results/bugs/bdce-keeps-range.ll --llvm 22 --passes bdce

define i9 @f(i9 %a0, i9 %a1) {
entry:
  %v1 = call range(i9 1, -256) i9 @llvm.fshl.i9(i9 %a0, i9 %a1, i9 5)
  %v2 = shl i9 %v1, 5
  ret i9 %v2
}

declare i9 @llvm.fshl.i9(i9, i9, i9)
