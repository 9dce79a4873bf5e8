; LLVM 22, miscompile: or disjoint moves across a bitcast, and one lane poisons the other.
; lockstep check results/bugs/vector-combine-disjoint-across-bitcast.ll --llvm 22 --passes vector-combine

define <2 x i32> @f(i64 %a0) {
entry:
  %v1 = bitcast i64 %a0 to <2 x i32>
  %v2 = or disjoint <2 x i32> %v1, <i32 1, i32 1>
  ret <2 x i32> %v2
}
