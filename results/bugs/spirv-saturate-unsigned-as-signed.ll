; LLVM 22, miscompile: a saturating conversion between unsigned types becomes OpSatConvertSToU.
; lockstep check results/bugs/spirv-saturate-unsigned-as-signed.ll --llvm 22 --target spirv64

define i32 @f(i8 %a) {
  %r = call spir_func i32 @_Z16convert_uint_sath(i8 %a)
  ret i32 %r
}

declare spir_func i32 @_Z16convert_uint_sath(i8)
