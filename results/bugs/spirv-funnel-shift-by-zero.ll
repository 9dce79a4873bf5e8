; LLVM 22, miscompile: for an amount of 0, the helper function shifts by the full width, whose result is undefined.
; lockstep check results/bugs/spirv-funnel-shift-by-zero.ll --llvm 22 --target spirv64

define i32 @f(i32 %a, i32 %b, i32 %c) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 %c)
  ret i32 %r
}

declare i32 @llvm.fshl.i32(i32, i32, i32)
