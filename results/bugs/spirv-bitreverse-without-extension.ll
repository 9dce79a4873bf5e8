; LLVM 22, crash: without SPV_KHR_bit_instructions, llc aborts with a stack dump.
; lockstep check results/bugs/spirv-bitreverse-without-extension.ll --llvm 22 --target spirv64

define i32 @f(i32 %a) {
  %r = call i32 @llvm.bitreverse.i32(i32 %a)
  ret i32 %r
}

declare i32 @llvm.bitreverse.i32(i32)
