; passes: extract-to-trunc
target datalayout = "E-n32:64"

; fires: truncate
; has: lshr i32 %x, 24
define i8 @first_lane_is_highest(i32 %x) {
  %v = bitcast i32 %x to <4 x i8>
  %r = extractelement <4 x i8> %v, i32 0
  ret i8 %r
}
