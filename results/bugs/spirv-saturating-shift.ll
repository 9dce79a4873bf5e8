; LLVM 22, crash: saturating shifts cannot be legalized.
; lockstep check results/bugs/spirv-saturating-shift.ll --llvm 22 --target spirv64

define i16 @f(i16 %a, i16 %b) {
  %r = call i16 @llvm.ushl.sat.i16(i16 %a, i16 %b)
  ret i16 %r
}

declare i16 @llvm.ushl.sat.i16(i16, i16)
