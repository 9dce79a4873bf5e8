; LLVM 22, miscompile: an element of a bitcast between vectors whose lanes do not divide evenly becomes undef.
; lockstep check results/bugs/instcombine-extract-from-uneven-bitcast.ll --llvm 22 --passes instcombine

define <3 x i32> @f(<2 x i48> %a0) {
entry:
  %v1 = bitcast <2 x i48> %a0 to <3 x i32>
  %v2 = extractelement <3 x i32> %v1, i64 2
  %v3 = insertelement <3 x i32> poison, i32 %v2, i32 0
  ret <3 x i32> %v3
}
