; passes: shuffle-sink

; fires: commute
; has: sub nsw i8 7, %a
; lacks: nuw
define <2 x i8> @flags_that_all_chains_have(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = sub nuw nsw i8 7, %s0
  %r0 = insertelement <2 x i8> poison, i8 %t0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = sub nsw i8 7, %s1
  %r1 = insertelement <2 x i8> %r0, i8 %t1, i32 1
  ret <2 x i8> %r1
}

; fires: commute
; has: fmul half %a
; lacks: ninf
define <2 x half> @float(half %a) convergent {
  %s0 = call half @llvm.genx.GenISA.WaveShuffleIndex.f16(half %a, i32 0, i32 0)
  %t0 = fmul ninf half %s0, 0xH4200
  %r0 = insertelement <2 x half> poison, half %t0, i32 0
  %s1 = call half @llvm.genx.GenISA.WaveShuffleIndex.f16(half %a, i32 1, i32 0)
  %t1 = fmul half 0xH4200, %s1
  %r1 = insertelement <2 x half> %r0, half %t1, i32 1
  ret <2 x half> %r1
}

; fires: commute
; has: sdiv i8 %a, 3
define <2 x i8> @constant_divisor(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = sdiv i8 %s0, 3
  %r0 = insertelement <2 x i8> poison, i8 %t0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = sdiv i8 %s1, 3
  %r1 = insertelement <2 x i8> %r0, i8 %t1, i32 1
  ret <2 x i8> %r1
}

; stays
define <2 x i8> @divisor_of_minus_one(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = sdiv i8 %s0, -1
  %r0 = insertelement <2 x i8> poison, i8 %t0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = sdiv i8 %s1, -1
  %r1 = insertelement <2 x i8> %r0, i8 %t1, i32 1
  ret <2 x i8> %r1
}

; stays
define <2 x i8> @constant_dividend(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = udiv i8 9, %s0
  %r0 = insertelement <2 x i8> poison, i8 %t0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = udiv i8 9, %s1
  %r1 = insertelement <2 x i8> %r0, i8 %t1, i32 1
  ret <2 x i8> %r1
}

; stays
define <2 x i8> @different_constants(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = mul i8 %s0, 3
  %r0 = insertelement <2 x i8> poison, i8 %t0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = mul i8 %s1, 5
  %r1 = insertelement <2 x i8> %r0, i8 %t1, i32 1
  ret <2 x i8> %r1
}

; fires: distribute
; has: mul i8 %b, 3
; lacks: nsw
define <2 x i8> @product_over_sums(i8 %a, i8 %b) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = add nsw i8 %s0, %b
  %u0 = mul nsw i8 %t0, 3
  %r0 = insertelement <2 x i8> poison, i8 %u0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = sub nsw i8 %b, %s1
  %u1 = mul nsw i8 %t1, 3
  %r1 = insertelement <2 x i8> %r0, i8 %u1, i32 1
  ret <2 x i8> %r1
}

; fires: distribute
; has: shl nuw i8 %b, 1
define <2 x i8> @unsigned_sums_keep_their_flag(i8 %a, i8 %b) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = add nuw i8 %s0, %b
  %u0 = shl nuw i8 %t0, 1
  %r0 = insertelement <2 x i8> poison, i8 %u0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = add nuw i8 %s1, %b
  %u1 = shl nuw i8 %t1, 1
  %r1 = insertelement <2 x i8> %r0, i8 %u1, i32 1
  ret <2 x i8> %r1
}

; fires: distribute
; lacks: exact
define <2 x i8> @shift_over_constant_anchors(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = xor i8 %s0, 13
  %u0 = ashr exact i8 %t0, 2
  %r0 = insertelement <2 x i8> poison, i8 %u0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = or i8 %s1, -128
  %u1 = ashr exact i8 %t1, 2
  %r1 = insertelement <2 x i8> %r0, i8 %u1, i32 1
  ret <2 x i8> %r1
}

; fires: commute
define <2 x i8> @same_operator_twice(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = and i8 %s0, 6
  %u0 = and i8 %t0, 6
  %r0 = insertelement <2 x i8> poison, i8 %u0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = and i8 %s1, 6
  %u1 = and i8 %t1, 6
  %r1 = insertelement <2 x i8> %r0, i8 %u1, i32 1
  ret <2 x i8> %r1
}

; stays
define <2 x i8> @right_shift_over_a_sum(i8 %a, i8 %b) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = add i8 %s0, %b
  %u0 = lshr i8 %t0, 1
  %r0 = insertelement <2 x i8> poison, i8 %u0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = add i8 %s1, %b
  %u1 = lshr i8 %t1, 1
  %r1 = insertelement <2 x i8> %r0, i8 %u1, i32 1
  ret <2 x i8> %r1
}

; stays
define <2 x i8> @constant_shifted_by_the_chain(i8 %a, i8 %b) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = xor i8 %s0, %b
  %u0 = shl i8 1, %t0
  %r0 = insertelement <2 x i8> poison, i8 %u0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = xor i8 %s1, %b
  %u1 = shl i8 1, %t1
  %r1 = insertelement <2 x i8> %r0, i8 %u1, i32 1
  ret <2 x i8> %r1
}

; stays
define <2 x i8> @costs_more_than_it_saves(i8 %a, i8 %b, i8 %c) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %t0 = add i8 %s0, %b
  %u0 = sub i8 %t0, %c
  %v0 = mul i8 %u0, 3
  %r0 = insertelement <2 x i8> poison, i8 %v0, i32 0
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t1 = add i8 %s1, %b
  %u1 = sub i8 %t1, %c
  %v1 = mul i8 %u1, 3
  %r1 = insertelement <2 x i8> %r0, i8 %v1, i32 1
  ret <2 x i8> %r1
}

; fires: commute split
define i8 @shuffle_with_another_use(i8 %a) convergent {
  %s0 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 0, i32 0)
  %s1 = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %t0 = shl i8 %s0, 2
  %t1 = shl i8 %s1, 2
  %u = sub i8 %t0, %t1
  %r = xor i8 %u, %s1
  ret i8 %r
}

; fires: merge
define i8 @both_arms(i8 %a, i1 noundef %c) convergent {
entry:
  br i1 %c, label %left, label %right
left:
  %l = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  ret i8 %l
right:
  %s = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %a, i32 1, i32 0)
  %r = sub i8 %s, %a
  ret i8 %r
}

; stays
define i8 @after_a_divergent_loop(i8 noundef %k) convergent {
entry:
  %n = and i8 %k, 3
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %x = add i8 %i, %k
  %inside = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %x, i32 0, i32 0)
  %next = add i8 %i, 1
  %again = icmp ult i8 %i, %n
  br i1 %again, label %loop, label %end
end:
  %after = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %x, i32 0, i32 0)
  %r = add i8 %inside, %after
  ret i8 %r
}

; fires: merge
define i8 @after_a_uniform_loop(i8 noundef %k) convergent {
entry:
  %n = and i8 2, 3
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %x = add i8 %i, %k
  %inside = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %x, i32 0, i32 0)
  %next = add i8 %i, 1
  %again = icmp ult i8 %i, %n
  br i1 %again, label %loop, label %end
end:
  %after = call i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8 %x, i32 0, i32 0)
  %r = add i8 %inside, %after
  ret i8 %r
}

declare i8 @llvm.genx.GenISA.WaveShuffleIndex.i8(i8, i32, i32) convergent nounwind willreturn memory(none)
declare half @llvm.genx.GenISA.WaveShuffleIndex.f16(half, i32, i32) convergent nounwind willreturn memory(none)
