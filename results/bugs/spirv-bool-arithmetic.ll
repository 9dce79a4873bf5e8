; LLVM 22, invalid-ir: multiplication, division and shifts of i1 become integer instructions on booleans.
; lockstep check results/bugs/spirv-bool-arithmetic.ll --llvm 22 --target spirv64

define i1 @f(i1 %a, i1 %b) {
  %r = mul i1 %a, %b
  ret i1 %r
}
