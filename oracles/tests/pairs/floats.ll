; Float arithmetic and conversions.

; expect: miscompile value
define half @src_bfloat_is_not_half(float %x) {
  %b = fptrunc float %x to bfloat
  %r = bitcast bfloat %b to half
  ret half %r
}
define half @tgt_bfloat_is_not_half(float %x) {
  %r = fptrunc float %x to half
  ret half %r
}

; expect: proved
define float @src_adding_negative_zero(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}
define float @tgt_adding_negative_zero(float %x) {
  ret float %x
}

; expect: miscompile value
define float @src_adding_positive_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_adding_positive_zero(float %x) {
  ret float %x
}

; expect: proved
; reversed: proved
define half @src_doubling(half %x) {
  %r = fadd half %x, %x
  ret half %r
}
define half @tgt_doubling(half %x) {
  %r = fmul half %x, 2.0
  ret half %r
}

; expect: proved
define double @src_exact_reciprocal(double %x) {
  %r = fdiv double %x, 4.0
  ret double %r
}
define double @tgt_exact_reciprocal(double %x) {
  %r = fmul double %x, 0.25
  ret double %r
}

; expect: miscompile value
define half @src_inexact_reciprocal(half %x) {
  %r = fdiv half %x, 3.0
  ret half %r
}
define half @tgt_inexact_reciprocal(half %x) {
  %r = fmul half %x, 0xH3555
  ret half %r
}

; expect: miscompile value
define half @src_double_rounding(double %x) {
  %f = fptrunc double %x to float
  %r = fptrunc float %f to half
  ret half %r
}
define half @tgt_double_rounding(double %x) {
  %r = fptrunc double %x to half
  ret half %r
}

; expect: proved
define i8 @src_integer_that_fits(i8 %x) {
  %f = sitofp i8 %x to half
  %r = fptosi half %f to i8
  ret i8 %r
}
define i8 @tgt_integer_that_fits(i8 %x) {
  ret i8 %x
}

; expect: miscompile value
define i12 @src_integer_that_rounds(i12 %x) {
  %f = sitofp i12 %x to bfloat
  %r = fptosi bfloat %f to i12
  ret i12 %r
}
define i12 @tgt_integer_that_rounds(i12 %x) {
  ret i12 %x
}

; expect: proved
; reversed: miscompile poison
define i8 @src_saturating_conversion(float %x) {
  %r = fptosi float %x to i8
  ret i8 %r
}
define i8 @tgt_saturating_conversion(float %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  ret i8 %r
}

; expect: proved
define i1 @src_inverted_comparison(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}
define i1 @tgt_inverted_comparison(float %x, float %y) {
  %r = fcmp uge float %x, %y
  ret i1 %r
}

; expect: miscompile value
define i1 @src_unordered_operands(float %x, float %y) {
  %r = fcmp uge float %x, %y
  ret i1 %r
}
define i1 @tgt_unordered_operands(float %x, float %y) {
  %r = fcmp oge float %x, %y
  ret i1 %r
}

; expect: proved
; reversed: miscompile value
define half @src_fused_or_not(half %x, half %y, half %z) {
  %r = call half @llvm.fmuladd.f16(half %x, half %y, half %z)
  ret half %r
}
define half @tgt_fused_or_not(half %x, half %y, half %z) {
  %r = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}

; `minnum` orders the zeros only in later versions.
; expect: miscompile value
; expect with semantics=16: proved
define float @src_minimum_of_zeros() {
  %r = call float @llvm.minnum.f32(float 0.0, float -0.0)
  ret float %r
}
define float @tgt_minimum_of_zeros() {
  ret float 0.0
}

; expect: proved
; reversed: proved
define i1 @src_class_test(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 516)
  ret i1 %r
}
define i1 @tgt_class_test(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = fcmp oeq float %a, 0x7FF0000000000000
  ret i1 %r
}

; expect: proved
define float @src_repeated_sine(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  %b = call float @llvm.sin.f32(float %x)
  %r = fadd float %a, %b
  ret float %r
}
define float @tgt_repeated_sine(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  %r = fadd float %a, %a
  ret float %r
}
