; LLVM 22, crash: a bitcast between a boolean vector and an integer is a fatal error.
; lockstep check results/bugs/spirv-bool-vector-bitcast.ll --llvm 22 --target spirv64

define i8 @f(<8 x i1> %a) {
  %r = bitcast <8 x i1> %a to i8
  ret i8 %r
}
