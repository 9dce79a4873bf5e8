; LLVM 22, miscompile: a function that reads memory is marked Const, which promises that it reads none.
; lockstep check results/bugs/spirv-read-only-function-is-const.ll --llvm 22 --target spirv64

define i32 @f(ptr addrspace(1) %a) nounwind willreturn memory(read) {
  %r = load i32, ptr addrspace(1) %a, align 4
  ret i32 %r
}
