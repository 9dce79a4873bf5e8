; LLVM 22, invalid-ir: the pair becomes an OpBitwiseAnd whose operand is wider than its result.
; lockstep check results/bugs/spirv-truncate-then-extend.ll --llvm 22 --target spirv64

define i8 @f(i32 %a) {
  %t = trunc i32 %a to i1
  %r = zext i1 %t to i8
  ret i8 %r
}
