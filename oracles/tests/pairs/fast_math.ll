; Fast-math flags.

; expect: proved
; reversed: miscompile poison
define i1 @src_nnan(float %x) {
  %r = fcmp nnan oeq float %x, %x
  ret i1 %r
}
define i1 @tgt_nnan(float %x) {
  ret i1 true
}

; expect: proved
; reversed: miscompile poison
define float @src_ninf(float %x, float %y) {
  %r = fmul ninf float %x, %y
  ret float %r
}
define float @tgt_ninf(float %x, float %y) {
  %r = fmul float %x, %y
  ret float %r
}

; expect: proved
; reversed: miscompile value
define float @src_nsz(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_nsz(float %x) {
  ret float %x
}

; expect: proved
define half @src_product_with_zero(half %x) {
  %r = fmul nnan nsz half %x, 0.0
  ret half %r
}
define half @tgt_product_with_zero(half %x) {
  ret half 0.0
}

; expect: miscompile value
define half @src_product_with_zero_needs_nnan(half %x) {
  %r = fmul nsz half %x, 0.0
  ret half %r
}
define half @tgt_product_with_zero_needs_nnan(half %x) {
  ret half 0.0
}

; expect: proved
; reversed: miscompile poison
define float @src_flag_on_select(i1 %c, float %x, float %y) {
  %r = select nnan i1 %c, float %x, float %y
  ret float %r
}
define float @tgt_flag_on_select(i1 %c, float %x, float %y) {
  %r = select i1 %c, float %x, float %y
  ret float %r
}

; reversed: miscompile value
define float @src_contract(float %x, float %y, float %z) {
  %p = fmul contract float %x, %y
  %r = fadd contract float %p, %z
  ret float %r
}
define float @tgt_contract(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

; expect: proved
define float @src_dropped_contract(float %x, float %y, float %z) {
  %p = fmul contract float %x, %y
  %r = fadd contract float %p, %z
  ret float %r
}
define float @tgt_dropped_contract(float %x, float %y, float %z) {
  %p = fmul float %x, %y
  %r = fadd float %p, %z
  ret float %r
}

; expect: miscompile value
define float @src_fusion_without_contract(float %x, float %y, float %z) {
  %p = fmul float %x, %y
  %r = fadd float %p, %z
  ret float %r
}
define float @tgt_fusion_without_contract(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

; Other roundings are allowed, so this is no finding; nor is it proved.
; expect: tested
define half @src_reassoc(half %x) {
  %a = fadd reassoc nsz half %x, 1.0
  %r = fadd reassoc nsz half %a, 2.0
  ret half %r
}
define half @tgt_reassoc(half %x) {
  %r = fadd reassoc nsz half %x, 3.0
  ret half %r
}

; expect: miscompile value
define half @src_reassociation_without_reassoc(half %x) {
  %a = fadd nsz half %x, 1.0
  %r = fadd nsz half %a, 2.0
  ret half %r
}
define half @tgt_reassociation_without_reassoc(half %x) {
  %r = fadd nsz half %x, 3.0
  ret half %r
}

; expect: tested
; reversed: miscompile value
define half @src_arcp(half %x) {
  %r = fdiv arcp half %x, 3.0
  ret half %r
}
define half @tgt_arcp(half %x) {
  %r = fmul half %x, 0xH3555
  ret half %r
}

; expect: proved
define float @src_afn(float %x) {
  %r = call afn float @llvm.sqrt.f32(float %x)
  ret float %r
}
define float @tgt_afn(float %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}
