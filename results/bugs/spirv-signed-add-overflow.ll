; LLVM 22, crash: signed addition and subtraction with overflow are legal but cannot be selected.
; lockstep check results/bugs/spirv-signed-add-overflow.ll --llvm 22 --target spirv64

define i1 @f(i32 %a, i32 %b) {
  %p = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
