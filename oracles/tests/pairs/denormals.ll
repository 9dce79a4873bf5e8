; Denormal modes. The first word of a mode is for results, which may be flushed; the second for operands, which are.
attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { "denormal-fp-math"="positive-zero,positive-zero" }
attributes #2 = { "denormal-fp-math"="preserve-sign,ieee" }
attributes #3 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
attributes #4 = { "denormal-fp-math"="dynamic,dynamic" }

; expect: proved
define i1 @src_zero_test(half %x) {
  %r = fcmp oeq half %x, 0.0
  ret i1 %r
}
define i1 @tgt_zero_test(half %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 96)
  ret i1 %r
}

; expect: miscompile value
define i1 @src_flushed_zero_test(half %x) #0 {
  %r = fcmp oeq half %x, 0.0
  ret i1 %r
}
define i1 @tgt_flushed_zero_test(half %x) #0 {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 96)
  ret i1 %r
}

; expect: proved
define i1 @src_flushed_zero_or_denormal_test(half %x) #0 {
  %r = fcmp oeq half %x, 0.0
  ret i1 %r
}
define i1 @tgt_flushed_zero_or_denormal_test(half %x) #0 {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 240)
  ret i1 %r
}

; expect: proved
define half @src_preserve_sign() #0 {
  %r = fmul half 0xH8001, 4096.0
  ret half %r
}
define half @tgt_preserve_sign() #0 {
  ret half -0.0
}

; expect: miscompile value
define half @src_positive_zero() #1 {
  %r = fmul half 0xH8001, 4096.0
  ret half %r
}
define half @tgt_positive_zero() #1 {
  ret half -0.0
}

; expect: proved
define half @src_flushed_result() #2 {
  %r = fmul half 0xH0400, 0.5
  ret half %r
}
define half @tgt_flushed_result() #2 {
  ret half 0.0
}

; expect: proved
define half @src_unflushed_result() #2 {
  %r = fmul half 0xH0400, 0.5
  ret half %r
}
define half @tgt_unflushed_result() #2 {
  ret half 0xH0200
}

; expect: miscompile value
define half @src_flushed_without_a_mode() {
  %r = fmul half 0xH0400, 0.5
  ret half %r
}
define half @tgt_flushed_without_a_mode() {
  ret half 0.0
}

; expect: proved
define i1 @src_mode_of_float() #3 {
  %r = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %r
}
define i1 @tgt_mode_of_float() #3 {
  ret i1 true
}

; expect: miscompile value
define i1 @src_mode_of_float_leaves_half() #3 {
  %r = fcmp oeq half 0xH0001, 0.0
  ret i1 %r
}
define i1 @tgt_mode_of_float_leaves_half() #3 {
  ret i1 true
}

; expect: miscompile value
define i1 @src_dynamic_may_flush() #4 {
  %r = fcmp oeq half 0xH0001, 0.0
  ret i1 %r
}
define i1 @tgt_dynamic_may_flush() #4 {
  ret i1 false
}

; expect: miscompile value
define i1 @src_dynamic_may_not_flush() #4 {
  %r = fcmp oeq half 0xH0001, 0.0
  ret i1 %r
}
define i1 @tgt_dynamic_may_not_flush() #4 {
  ret i1 true
}
