; LLVM 22, crash: a pass of the back end leaves a select whose operands have another type.
; lockstep check results/bugs/spirv-select-of-structs.ll --llvm 22 --target spirv64

define { i32, i8 } @f(i1 %a, { i32, i8 } %b, { i32, i8 } %c) {
  %r = select i1 %a, { i32, i8 } %b, { i32, i8 } %c
  ret { i32, i8 } %r
}
