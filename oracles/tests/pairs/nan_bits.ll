; Arithmetic gives a NaN of any sign, with the preferred payload or an operand's, quieted or not.

; expect: proved
; reversed: miscompile value
define half @src_extend_and_truncate(half %x) {
  %w = fpext half %x to float
  %r = fptrunc float %w to half
  ret half %r
}
define half @tgt_extend_and_truncate(half %x) {
  ret half %x
}

; expect: proved
define <2 x bfloat> @src_extend_twice_and_truncate(<2 x bfloat> %x) {
  %f = fpext <2 x bfloat> %x to <2 x float>
  %d = fpext <2 x float> %f to <2 x double>
  %r = fptrunc <2 x double> %d to <2 x bfloat>
  ret <2 x bfloat> %r
}
define <2 x bfloat> @tgt_extend_twice_and_truncate(<2 x bfloat> %x) {
  ret <2 x bfloat> %x
}

; expect: proved
; reversed: proved
define double @src_extend_in_one_step(half %x) {
  %f = fpext half %x to float
  %r = fpext float %f to double
  ret double %r
}
define double @tgt_extend_in_one_step(half %x) {
  %r = fpext half %x to double
  ret double %r
}

; expect: proved
define i32 @src_chain_of_identities(float %x) {
  %a = fmul float %x, 1.0
  %b = fsub float %a, 0.0
  %c = fdiv float %b, 1.0
  %r = bitcast float %c to i32
  ret i32 %r
}
define i32 @tgt_chain_of_identities(float %x) {
  %r = bitcast float %x to i32
  ret i32 %r
}

; expect: proved
; reversed: miscompile value
define float @src_negation_is_exact(float %x) {
  %r = fsub float -0.0, %x
  ret float %r
}
define float @tgt_negation_is_exact(float %x) {
  %r = fneg float %x
  ret float %r
}

; expect: proved
; reversed: proved
define i32 @src_sign_bit(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = bitcast float %a to i32
  ret i32 %r
}
define i32 @tgt_sign_bit(float %x) {
  %b = bitcast float %x to i32
  %r = and i32 %b, 2147483647
  ret i32 %r
}

; expect: proved
; reversed: miscompile value
define half @src_either_sign() {
  %r = fdiv half 0.0, 0.0
  ret half %r
}
define half @tgt_either_sign() {
  ret half 0xHFE00
}

; expect: miscompile value
define half @src_invented_payload() {
  %r = fdiv half 0.0, 0.0
  ret half %r
}
define half @tgt_invented_payload() {
  ret half 0xH7E01
}

; expect: proved
define half @src_quieted_payload() {
  %r = fadd half 0xH7C05, 1.0
  ret half %r
}
define half @tgt_quieted_payload() {
  ret half 0xH7E05
}

; expect: proved
define float @src_commuted(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}
define float @tgt_commuted(float %x, float %y) {
  %r = fadd float %y, %x
  ret float %r
}

; expect: proved
; reversed: miscompile value
define i16 @src_two_nans_may_differ(half noundef %x) {
  %a = fmul half %x, %x
  %b = fmul half %x, %x
  %i = bitcast half %a to i16
  %j = bitcast half %b to i16
  %r = xor i16 %i, %j
  ret i16 %r
}
define i16 @tgt_two_nans_may_differ(half noundef %x) {
  ret i16 0
}

; expect: miscompile value
define half @src_canonicalize_quiets(half %x) {
  %r = call half @llvm.canonicalize.f16(half %x)
  ret half %r
}
define half @tgt_canonicalize_quiets(half %x) {
  ret half %x
}
