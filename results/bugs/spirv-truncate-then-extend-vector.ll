; LLVM 22, crash: the pair becomes a G_AND that cannot be selected.
; lockstep check results/bugs/spirv-truncate-then-extend-vector.ll --llvm 22 --target spirv64 --arg=-O3

define <2 x i64> @f(<2 x i16> %a) {
  %t = trunc <2 x i16> %a to <2 x i8>
  %r = zext <2 x i8> %t to <2 x i64>
  ret <2 x i64> %r
}
