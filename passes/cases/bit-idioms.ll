; passes: bit-idioms
target datalayout = "e-n8:32:64"

; fires: bswap
; has: @llvm.bswap.i32(i32 %x)
; lacks: lshr
define i32 @four_bytes(i32 %x) {
  %a = shl i32 %x, 24
  %b = lshr i32 %x, 24
  %c = and i32 %x, 65280
  %d = shl nuw i32 %c, 8
  %e = ashr i32 %x, 8
  %f = and i32 %e, 65280
  %g = or i32 %a, %b
  %h = add i32 %d, %f
  %r = xor i32 %g, %h
  ret i32 %r
}

; fires: bswap
; has: and i32
define i32 @outer_bytes_only(i32 %x) {
  %a = shl i32 %x, 24
  %b = lshr i32 %x, 24
  %r = or i32 %a, %b
  ret i32 %r
}

; fires: bswap
; has: @llvm.bswap.v2i32
define <2 x i32> @rotations(<2 x i32> %x) {
  %even = and <2 x i32> %x, splat (i32 16711935)
  %odd = and <2 x i32> %x, splat (i32 -16711936)
  %a = call <2 x i32> @llvm.fshr.v2i32(<2 x i32> %even, <2 x i32> %even, <2 x i32> splat (i32 8))
  %b = call <2 x i32> @llvm.fshl.v2i32(<2 x i32> %odd, <2 x i32> %odd, <2 x i32> splat (i32 8))
  %r = or <2 x i32> %a, %b
  ret <2 x i32> %r
}

; stays
define i16 @width_that_the_target_lacks(i16 %x) {
  %a = shl i16 %x, 8
  %b = lshr i16 %x, 8
  %r = or i16 %a, %b
  ret i16 %r
}

; stays
define i32 @two_sources(i32 %x, i32 %y) {
  %a = shl i32 %x, 24
  %b = lshr i32 %y, 24
  %r = or i32 %a, %b
  ret i32 %r
}

; stays
define i32 @rotation_by_half(i32 %x) {
  %a = shl i32 %x, 16
  %b = lshr i32 %x, 16
  %r = or i32 %a, %b
  ret i32 %r
}

; fires: bitreverse
; has: @llvm.bitreverse.i8
; has: lshr i32 %wide, 8
define i8 @bits_of_the_second_byte(i32 %wide) {
  %moved = lshr i32 %wide, 8
  %x = trunc i32 %moved to i8
  %n = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 4)
  %a = and i8 %n, 51
  %b = shl i8 %a, 2
  %c = lshr i8 %n, 2
  %d = and i8 %c, 51
  %p = or i8 %b, %d
  %e = and i8 %p, 85
  %f = shl i8 %e, 1
  %g = lshr i8 %p, 1
  %h = and i8 %g, 85
  %r = or disjoint i8 %f, %h
  ret i8 %r
}

; stays
define i2 @two_bits(i2 %x) {
  %a = shl i2 %x, 1
  %b = lshr i2 %x, 1
  %r = or i2 %a, %b
  ret i2 %r
}

declare i8 @llvm.fshl.i8(i8, i8, i8)
declare <2 x i32> @llvm.fshl.v2i32(<2 x i32>, <2 x i32>, <2 x i32>)
declare <2 x i32> @llvm.fshr.v2i32(<2 x i32>, <2 x i32>, <2 x i32>)
