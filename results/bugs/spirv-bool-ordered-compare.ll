; LLVM 22, miscompile: an ordered comparison of boolean vectors becomes OpLogicalNotEqual.
; lockstep check results/bugs/spirv-bool-ordered-compare.ll --llvm 22 --target spirv64

define <2 x i1> @f(<2 x i1> %a, <2 x i1> %b) {
  %r = icmp ule <2 x i1> %a, %b
  ret <2 x i1> %r
}
