; LLVM 22, crash: a shuffle moves past a bitcast whose lanes do not divide evenly, and gets the wrong type.
; lockstep check results/bugs/vector-combine-uneven-bitcast-of-shuffle.ll --llvm 22 --passes vector-combine

define <2 x i24> @f(<3 x bfloat> %a0) {
entry:
  %v1 = shufflevector <3 x bfloat> %a0, <3 x bfloat> poison, <3 x i32> <i32 1, i32 1, i32 1>
  %v2 = bitcast <3 x bfloat> %v1 to <2 x i24>
  ret <2 x i24> %v2
}
