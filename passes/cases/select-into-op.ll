; passes: select-into-op

; fires: integer
; has: select i1 %c, i32 %y, i32 0
; has: add nsw i32 %x,
define i32 @add(i1 %c, i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %r = select i1 %c, i32 %a, i32 %x
  ret i32 %r
}

; fires: integer
define <2 x i8> @and_in_the_false_arm(<2 x i1> %c, <2 x i8> %x, <2 x i8> %y) {
  %a = and <2 x i8> %y, %x
  %r = select <2 x i1> %c, <2 x i8> %x, <2 x i8> %a
  ret <2 x i8> %r
}

; fires: integer
; lacks: nsw
define i1 @one_bit_product(i1 %c, i1 %x, i1 %y) {
  %a = mul nsw i1 %x, %y
  %r = select i1 %c, i1 %a, i1 %x
  ret i1 %r
}

; stays
define i32 @subtrahend(i1 %c, i32 %x, i32 %y) {
  %a = sub i32 %y, %x
  %r = select i1 %c, i32 %a, i32 %x
  ret i32 %r
}

; stays
define i32 @division(i1 %c, i32 %x, i32 %y) {
  %a = udiv i32 %x, %y
  %r = select i1 %c, i32 %a, i32 %x
  ret i32 %r
}

; stays
define i32 @operator_is_shared(i1 %c, i32 %x, i32 %y, ptr %p) {
  %a = xor i32 %x, %y
  store i32 %a, ptr %p
  %r = select i1 %c, i32 %a, i32 %x
  ret i32 %r
}

; stays
define half @may_be_nan(i1 %c, half %x, half %y) {
  %a = fadd nnan half %x, %y
  %r = select i1 %c, half %a, half %x
  ret half %r
}

; fires: float
; has: half 0xH8000
; lacks: ninf
; lacks: nsz
define half @keeps_the_sign_of_zero(i1 %c, half %x, half %y) {
  %a = fadd ninf nsz half %x, %y
  %r = select nnan i1 %c, half %a, half %x
  ret half %r
}

; fires: float
; has: bfloat 0xR3F80
define bfloat @never_nan(i1 %c, i2 %n, bfloat %y) {
  %x = sitofp i2 %n to bfloat
  %a = fmul bfloat %x, %y
  %r = select i1 %c, bfloat %a, bfloat %x
  ret bfloat %r
}

; stays
define float @flushes_denormals(i1 %c, float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %a = fmul float %x, %y
  %r = select nnan i1 %c, float %a, float %x
  ret float %r
}
