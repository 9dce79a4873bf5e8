; LLVM 22, miscompile: the product of an odd number of -1 lanes becomes 1.
; lockstep check results/bugs/instcombine-product-of-sign-extended-mask.ll --llvm 22 --passes instcombine

define i8 @f(<3 x i1> %a0) {
entry:
  %v1 = sext <3 x i1> %a0 to <3 x i8>
  %v2 = call i8 @llvm.vector.reduce.mul.v3i8(<3 x i8> %v1)
  ret i8 %v2
}

declare i8 @llvm.vector.reduce.mul.v3i8(<3 x i8>)
