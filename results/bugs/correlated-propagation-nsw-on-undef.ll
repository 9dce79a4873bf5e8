; LLVM 22, miscompile: nsw is added to a subtraction whose operand may be undef.
; lockstep check results/bugs/correlated-propagation-nsw-on-undef.ll --llvm 22 --passes correlated-propagation

define i16 @f(i1 %a0, i16 %a1) {
entry:
  %v1 = select i1 %a0, i16 0, i16 undef
  %v2 = sub i16 %v1, 1
  %v3 = mul i16 %v2, %a1
  ret i16 %v3
}
