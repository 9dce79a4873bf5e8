; LLVM 22, miscompile: a select becomes an and, though a shuffle brings poison from another lane.
; lockstep check results/bugs/instcombine-select-poison-across-lanes.ll --llvm 22 --passes instcombine

define <2 x i1> @f(<2 x i1> %a0, <2 x i1> %a1, <2 x i1> %a2) {
entry:
  %v1 = select <2 x i1> %a0, <2 x i1> %a1, <2 x i1> %a2
  %v2 = shufflevector <2 x i1> %a0, <2 x i1> %v1, <2 x i32> <i32 1, i32 2>
  %v3 = select <2 x i1> %v1, <2 x i1> <i1 false, i1 false>, <2 x i1> %v2
  ret <2 x i1> %v3
}
