; passes: extract-to-trunc

; fires: truncate
; has: lshr i64 %x, 32
; lacks: extractelement
define bfloat @third_lane(i64 %x) {
  %v = bitcast i64 %x to <4 x bfloat>
  %r = extractelement <4 x bfloat> %v, i32 2
  ret bfloat %r
}

; stays
define i8 @vector_has_two_uses(i16 %x) {
  %v = bitcast i16 %x to <2 x i8>
  %a = extractelement <2 x i8> %v, i32 0
  %b = extractelement <2 x i8> %v, i32 1
  %r = sub i8 %a, %b
  ret i8 %r
}

; stays
define i8 @variable_lane(i32 %x, i32 %i) {
  %v = bitcast i32 %x to <4 x i8>
  %r = extractelement <4 x i8> %v, i32 %i
  ret i8 %r
}

; stays
define i8 @shift_of_an_odd_width(i24 %x) {
  %v = bitcast i24 %x to <3 x i8>
  %r = extractelement <3 x i8> %v, i32 1
  ret i8 %r
}

; fires: chain-to-shuffle
; has: shufflevector <2 x i16> %v, <2 x i16> %u, <3 x i32> <i32 3, i32 1, i32 0>
; lacks: trunc
define <3 x i16> @two_sources(i32 %x, i32 %y) {
  %u = bitcast i32 %x to <2 x i16>
  %v = bitcast i32 %y to <2 x i16>
  %u1 = extractelement <2 x i16> %u, i32 1
  %v0 = extractelement <2 x i16> %v, i32 0
  %v1 = extractelement <2 x i16> %v, i32 1
  %a = insertelement <3 x i16> undef, i16 %u1, i32 0
  %b = insertelement <3 x i16> %a, i16 %v1, i32 1
  %c = insertelement <3 x i16> %b, i16 %v0, i32 2
  ret <3 x i16> %c
}

; fires: chain-to-shuffle
; lacks: poison
define <4 x i8> @undef_lanes_stay_undef(<2 x i8> %v) {
  %e = extractelement <2 x i8> %v, i32 1
  %r = insertelement <4 x i8> undef, i8 %e, i32 2
  ret <4 x i8> %r
}

; fires: chain-to-shuffle
; lacks: insertelement
define <4 x i8> @three_sources_and_a_base(<4 x i8> %base, <4 x i8> %u, <4 x i8> %v) {
  %u0 = extractelement <4 x i8> %u, i32 0
  %u3 = extractelement <4 x i8> %u, i32 3
  %v2 = extractelement <4 x i8> %v, i32 2
  %a = insertelement <4 x i8> %base, i8 %u0, i32 1
  %b = insertelement <4 x i8> %a, i8 %u3, i32 0
  %c = insertelement <4 x i8> %b, i8 %v2, i32 0
  ret <4 x i8> %c
}

; stays
define <4 x i8> @base_of_another_length(<4 x i8> %base, <2 x i8> %v) {
  %e = extractelement <2 x i8> %v, i32 1
  %r = insertelement <4 x i8> %base, i8 %e, i32 2
  ret <4 x i8> %r
}
