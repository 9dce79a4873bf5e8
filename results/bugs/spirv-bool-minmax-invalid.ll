; LLVM 22, invalid-ir: with this extension, the same intrinsics become integer instructions on booleans.
; lockstep check results/bugs/spirv-bool-minmax-invalid.ll --llvm 22 --target spirv64 --arg=--spirv-ext=+SPV_KHR_bit_instructions

define i1 @f(i1 %a, i1 %b) {
  %r = call i1 @llvm.umin.i1(i1 %a, i1 %b)
  ret i1 %r
}

declare i1 @llvm.umin.i1(i1, i1)
