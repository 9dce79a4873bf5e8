; passes: cast-pairs

; fires: extensions
; has: zext i8 %x to i64
define i64 @three_extensions(i8 %x) {
  %a = zext i8 %x to i16
  %b = sext i16 %a to i32
  %c = zext nneg i32 %b to i64
  ret i64 %c
}

; stays
define i32 @sign_then_zero_extension(i8 %x) {
  %a = sext i8 %x to i16
  %b = zext i16 %a to i32
  ret i32 %b
}

; fires: extend-truncate truncations
; has: ret <2 x i8> %x
define <2 x i8> @there_and_back(<2 x i8> %x, ptr %p) {
  %a = sext <2 x i8> %x to <2 x i64>
  %b = trunc nuw <2 x i64> %a to <2 x i8>
  %y = load i64, ptr %p
  %c = trunc i64 %y to i32
  %d = trunc nsw i32 %c to i8
  store i8 %d, ptr %p
  ret <2 x i8> %b
}

; stays
define half @bfloat_bits_as_half(float %x) {
  %a = fptrunc float %x to bfloat
  %b = bitcast bfloat %a to half
  ret half %b
}

; stays
define bfloat @half_by_way_of_float(half %x) {
  %a = fpext half %x to float
  %b = fptrunc float %a to bfloat
  ret bfloat %b
}

; fires: float-resize
; has: fpext bfloat %x to float
define float @bfloat_by_way_of_double(bfloat %x) {
  %a = fpext bfloat %x to double
  %b = fptrunc double %a to float
  ret float %b
}

; stays
define half @another_user_sees_the_choice(half %x, ptr %p) {
  %a = fpext nsz half %x to float
  store float %a, ptr %p
  %b = fptrunc float %a to half
  ret half %b
}

; stays
define half @rounds_twice(double %x) {
  %a = fptrunc double %x to float
  %b = fptrunc float %a to half
  ret half %b
}

; stays
define float @flushes_denormals(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %a = fpext float %x to double
  %b = fptrunc double %a to float
  ret float %b
}

; fires: no-op-bitcast bitcasts
; has: fptrunc float %x to half
; lacks: bitcast
define half @bitcasts_that_cancel(float %x) {
  %a = fptrunc float %x to half
  %b = bitcast half %a to bfloat
  %c = bitcast bfloat %b to half
  %d = bitcast half %c to half
  ret half %d
}

; fires: int-round-trip
; has: zext i11 %x to i32
define i32 @half_holds_eleven_bits(i11 %x) {
  %a = uitofp i11 %x to half
  %b = fptosi half %a to i32
  ret i32 %b
}

; stays
define i32 @bfloat_does_not(i11 %x) {
  %a = uitofp i11 %x to bfloat
  %b = fptosi bfloat %a to i32
  ret i32 %b
}

; fires: extend-to-float exact-int-to-float
; has: uitofp i8 %x to bfloat
define bfloat @exact_on_the_way(i8 %x) {
  %a = zext i8 %x to i32
  %b = sitofp i32 %a to half
  %c = fpext half %b to float
  %d = fptrunc float %c to bfloat
  ret bfloat %d
}

; fires: float-extend-to-int
define i16 @wider_float_to_int(half %x) {
  %a = fpext half %x to float
  %b = fptoui float %a to i16
  ret i16 %b
}

; fires: pointer-round-trip pointer-resize
; has: zext i32 %x to i64
define i64 @integer_through_a_pointer(i32 %x, ptr %p) {
  %a = inttoptr i32 %x to ptr
  %b = ptrtoint ptr %a to i64
  %address = ptrtoint ptr %p to i64
  %low = trunc i64 %address to i8
  store i8 %low, ptr %p
  ret i64 %b
}

; stays
define ptr @pointer_through_an_integer(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %b = inttoptr i64 %a to ptr
  ret ptr %b
}
