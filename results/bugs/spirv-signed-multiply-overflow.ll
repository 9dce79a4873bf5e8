; LLVM 22, miscompile: overflow is taken to be a non-zero high word, so every negative product overflows.
; lockstep check results/bugs/spirv-signed-multiply-overflow.ll --llvm 22 --target spirv64

define i1 @f(i32 %a, i32 %b) {
  %p = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}

declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)
