; LLVM 22, crash: the reduction becomes a bitcast of the boolean vector to i2, which the back end cannot express.
; lockstep check results/bugs/spirv-bool-reduce-or.ll --llvm 22 --target spirv64

define i1 @f(<2 x i1> %a) {
  %r = call i1 @llvm.vector.reduce.or.v2i1(<2 x i1> %a)
  ret i1 %r
}

declare i1 @llvm.vector.reduce.or.v2i1(<2 x i1>)
