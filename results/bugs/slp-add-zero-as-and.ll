; LLVM 22, miscompile: adding 0 joins a vector and with the operand 0, so the lane becomes 0.
; lockstep check results/bugs/slp-add-zero-as-and.ll --llvm 22 --passes 'slp-vectorizer -slp-threshold=-20'

define i16 @f(i16 %a0, i16 %a1, i16 %a2) {
entry:
  %v1 = and i16 %a0, %a1
  %v2 = add i16 %a2, 0
  %v3 = sub i16 %v1, %v2
  ret i16 %v3
}
