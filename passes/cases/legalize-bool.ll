; passes: legalize-bool

; fires: widen
; has: @llvm.smin.i32
; has: @llvm.umax.i32
; lacks: .i1(
define i1 @min_and_max(i1 %a, i1 %b, i1 %c) {
  %m = call i1 @llvm.smin.i1(i1 %a, i1 %b)
  %r = call i1 @llvm.umax.i1(i1 %m, i1 %c)
  ret i1 %r
}

; fires: widen scalarize
; has: @llvm.smax.i32
; lacks: v3i1
define <3 x i1> @vector_max(<3 x i1> %a, <3 x i1> %b) {
  %r = call <3 x i1> @llvm.smax.v3i1(<3 x i1> %a, <3 x i1> %b)
  ret <3 x i1> %r
}

; fires: widen
; lacks: i1 %a, %b
define <8 x i1> @arithmetic(i1 %a, i1 %b) {
  %v0 = add nuw i1 %a, %b
  %v1 = sub i1 %a, %b
  %v2 = mul nsw i1 %a, %b
  %v3 = shl i1 %a, %b
  %v4 = ashr i1 %a, %b
  %v5 = icmp slt i1 %a, %b
  %v6 = icmp uge i1 %a, %b
  %v7 = icmp sge i1 %a, %b
  %r0 = insertelement <8 x i1> poison, i1 %v0, i32 0
  %r1 = insertelement <8 x i1> %r0, i1 %v1, i32 1
  %r2 = insertelement <8 x i1> %r1, i1 %v2, i32 2
  %r3 = insertelement <8 x i1> %r2, i1 %v3, i32 3
  %r4 = insertelement <8 x i1> %r3, i1 %v4, i32 4
  %r5 = insertelement <8 x i1> %r4, i1 %v5, i32 5
  %r6 = insertelement <8 x i1> %r5, i1 %v6, i32 6
  %r7 = insertelement <8 x i1> %r6, i1 %v7, i32 7
  ret <8 x i1> %r7
}

; fires: widen
define i1 @divisions(i1 %a, i1 %b) {
  %q = udiv i1 %a, %b
  %m = srem i1 false, %b
  %r = xor i1 %q, %m
  ret i1 %r
}

; fires: logic
; lacks: call
define <8 x i1> @intrinsics(i1 %a, i1 %b) {
  %v0 = call i1 @llvm.sadd.sat.i1(i1 %a, i1 %b)
  %v1 = call i1 @llvm.uadd.sat.i1(i1 %a, i1 %b)
  %v2 = call i1 @llvm.ssub.sat.i1(i1 %a, i1 %b)
  %v3 = call i1 @llvm.usub.sat.i1(i1 %a, i1 %b)
  %v4 = call i1 @llvm.sshl.sat.i1(i1 %a, i1 %b)
  %v5 = call i1 @llvm.abs.i1(i1 %a, i1 false)
  %v6 = call i1 @llvm.ctlz.i1(i1 %a, i1 false)
  %v7 = call i1 @llvm.fshr.i1(i1 %a, i1 %b, i1 %a)
  %r0 = insertelement <8 x i1> poison, i1 %v0, i32 0
  %r1 = insertelement <8 x i1> %r0, i1 %v1, i32 1
  %r2 = insertelement <8 x i1> %r1, i1 %v2, i32 2
  %r3 = insertelement <8 x i1> %r2, i1 %v3, i32 3
  %r4 = insertelement <8 x i1> %r3, i1 %v4, i32 4
  %r5 = insertelement <8 x i1> %r4, i1 %v5, i32 5
  %r6 = insertelement <8 x i1> %r5, i1 %v6, i32 6
  %r7 = insertelement <8 x i1> %r6, i1 %v7, i32 7
  ret <8 x i1> %r7
}

; fires: logic
define { i1, i1 } @sadd_overflow(i1 %a, i1 %b) {
  %r = call { i1, i1 } @llvm.sadd.with.overflow.i1(i1 %a, i1 %b)
  ret { i1, i1 } %r
}

; fires: logic
define { i1, i1 } @ssub_overflow(i1 %a, i1 %b) {
  %r = call { i1, i1 } @llvm.ssub.with.overflow.i1(i1 %a, i1 %b)
  ret { i1, i1 } %r
}

; fires: logic
define { i1, i1 } @smul_overflow(i1 %a, i1 %b) {
  %r = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 %a, i1 %b)
  ret { i1, i1 } %r
}

; fires: logic
define { i1, i1 } @umul_overflow(i1 %a, i1 %b) {
  %r = call { i1, i1 } @llvm.umul.with.overflow.i1(i1 %a, i1 %b)
  ret { i1, i1 } %r
}

; fires: reduction
; lacks: call
define <6 x i1> @reductions(<3 x i1> %v) {
  %v0 = call i1 @llvm.vector.reduce.add.v3i1(<3 x i1> %v)
  %v1 = call i1 @llvm.vector.reduce.mul.v3i1(<3 x i1> %v)
  %v2 = call i1 @llvm.vector.reduce.smin.v3i1(<3 x i1> %v)
  %v3 = call i1 @llvm.vector.reduce.smax.v3i1(<3 x i1> %v)
  %v4 = call i1 @llvm.vector.reduce.umin.v3i1(<3 x i1> %v)
  %v5 = call i1 @llvm.vector.reduce.umax.v3i1(<3 x i1> %v)
  %r0 = insertelement <6 x i1> poison, i1 %v0, i32 0
  %r1 = insertelement <6 x i1> %r0, i1 %v1, i32 1
  %r2 = insertelement <6 x i1> %r1, i1 %v2, i32 2
  %r3 = insertelement <6 x i1> %r2, i1 %v3, i32 3
  %r4 = insertelement <6 x i1> %r3, i1 %v4, i32 4
  %r5 = insertelement <6 x i1> %r4, i1 %v5, i32 5
  ret <6 x i1> %r5
}

; fires: bitcast
; lacks: bitcast
define <4 x i1> @packs_and_unpacks(<4 x i1> %v) {
  %bits = bitcast <4 x i1> %v to i4
  %next = add i4 %bits, 1
  %r = bitcast i4 %next to <4 x i1>
  ret <4 x i1> %r
}

; fires: widen
; has: switch i32
define half @conversions_and_switch(half %x) {
  %b = fptosi half %x to i1
  switch i1 %b, label %no [ i1 true, label %yes ]
yes:
  %r = sitofp i1 %b to half
  ret half %r
no:
  ret half %x
}

; stays
define i8 @logic_is_legal(i1 %a, i1 %b, i8 %x, i8 %y) {
  %c = xor i1 %a, %b
  %d = icmp ne i1 %c, %a
  %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = select i1 %d, i8 %m, i8 %y
  ret i8 %r
}

declare i8 @llvm.umin.i8(i8, i8)
declare <3 x i1> @llvm.smax.v3i1(<3 x i1>, <3 x i1>)
declare i1 @llvm.fshr.i1(i1, i1, i1)
declare i1 @llvm.smin.i1(i1, i1)
declare i1 @llvm.umax.i1(i1, i1)
declare i1 @llvm.abs.i1(i1, i1)
declare i1 @llvm.ctlz.i1(i1, i1)
declare i1 @llvm.sadd.sat.i1(i1, i1)
declare i1 @llvm.uadd.sat.i1(i1, i1)
declare i1 @llvm.ssub.sat.i1(i1, i1)
declare i1 @llvm.usub.sat.i1(i1, i1)
declare i1 @llvm.sshl.sat.i1(i1, i1)
declare { i1, i1 } @llvm.sadd.with.overflow.i1(i1, i1)
declare { i1, i1 } @llvm.ssub.with.overflow.i1(i1, i1)
declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)
declare { i1, i1 } @llvm.umul.with.overflow.i1(i1, i1)
declare i1 @llvm.vector.reduce.add.v3i1(<3 x i1>)
declare i1 @llvm.vector.reduce.mul.v3i1(<3 x i1>)
declare i1 @llvm.vector.reduce.smin.v3i1(<3 x i1>)
declare i1 @llvm.vector.reduce.smax.v3i1(<3 x i1>)
declare i1 @llvm.vector.reduce.umin.v3i1(<3 x i1>)
declare i1 @llvm.vector.reduce.umax.v3i1(<3 x i1>)
