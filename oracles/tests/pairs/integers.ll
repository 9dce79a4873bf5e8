; Integer instructions, their flags, and integer intrinsics.

; expect: unchanged
define i8 @src_renamed(i8 %x) {
  %a = add i8 %x, 1
  ret i8 %a
}
define i8 @tgt_renamed(i8 %x) {
  %b = add i8 %x, 1
  ret i8 %b
}

; expect: proved
; reversed: miscompile poison
define i32 @src_nsw(i32 %x, i32 %y) {
  %r = add nsw i32 %x, %y
  ret i32 %r
}
define i32 @tgt_nsw(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}

; expect: proved
; reversed: miscompile poison
define i64 @src_nuw_product(i64 %x) {
  %r = mul nuw i64 %x, 8
  ret i64 %r
}
define i64 @tgt_nuw_product(i64 %x) {
  %r = shl i64 %x, 3
  ret i64 %r
}

; expect: proved
; reversed: miscompile poison
define i1 @src_no_wrap_comparison(i32 %x) {
  %y = add nsw i32 %x, 1
  %r = icmp sgt i32 %y, %x
  ret i1 %r
}
define i1 @tgt_no_wrap_comparison(i32 %x) {
  ret i1 true
}

; expect: miscompile value
define i1 @src_wrapping_comparison(i32 %x) {
  %y = add i32 %x, 1
  %r = icmp sgt i32 %y, %x
  ret i1 %r
}
define i1 @tgt_wrapping_comparison(i32 %x) {
  ret i1 true
}

; expect: proved
; reversed: miscompile poison
define i32 @src_exact_division(i32 %x) {
  %r = sdiv exact i32 %x, 4
  ret i32 %r
}
define i32 @tgt_exact_division(i32 %x) {
  %r = ashr i32 %x, 2
  ret i32 %r
}

; expect: miscompile value
define i32 @src_rounding_division(i32 %x) {
  %r = sdiv i32 %x, 4
  ret i32 %r
}
define i32 @tgt_rounding_division(i32 %x) {
  %r = ashr i32 %x, 2
  ret i32 %r
}

; expect: proved
; reversed: miscompile poison
define i16 @src_disjoint(i16 %x, i16 %y) {
  %r = or disjoint i16 %x, %y
  ret i16 %r
}
define i16 @tgt_disjoint(i16 %x, i16 %y) {
  %r = add nuw nsw i16 %x, %y
  ret i16 %r
}

; expect: proved
; reversed: miscompile poison
define i129 @src_nneg(i65 %x) {
  %r = zext nneg i65 %x to i129
  ret i129 %r
}
define i129 @tgt_nneg(i65 %x) {
  %r = sext i65 %x to i129
  ret i129 %r
}

; expect: proved
; reversed: miscompile poison
define i1 @src_samesign(i32 %x, i32 %y) {
  %r = icmp samesign ult i32 %x, %y
  ret i1 %r
}
define i1 @tgt_samesign(i32 %x, i32 %y) {
  %r = icmp slt i32 %x, %y
  ret i1 %r
}

; expect: proved
; reversed: miscompile poison
define i32 @src_trunc_nuw(i32 %x) {
  %t = trunc nuw i32 %x to i8
  %r = zext i8 %t to i32
  ret i32 %r
}
define i32 @tgt_trunc_nuw(i32 %x) {
  ret i32 %x
}

; expect: proved
; reversed: miscompile ub
define i32 @src_dead_division(i32 %x, i32 %y) {
  %unused = udiv i32 %x, %y
  ret i32 %x
}
define i32 @tgt_dead_division(i32 %x, i32 %y) {
  ret i32 %x
}

; expect: proved
; reversed: proved
define i64 @src_factoring(i64 %a, i64 %b, i64 %c) {
  %x = mul i64 %a, %b
  %y = mul i64 %a, %c
  %r = add i64 %x, %y
  ret i64 %r
}
define i64 @tgt_factoring(i64 %a, i64 %b, i64 %c) {
  %s = add i64 %b, %c
  %r = mul i64 %s, %a
  ret i64 %r
}

; No sample finds it, so the solver must.
; expect: miscompile value
define i32 @src_one_input_in_four_billion(i32 %x) {
  %h = mul i32 %x, 1103515245
  %k = xor i32 %h, %x
  %c = icmp eq i32 %k, 405570860
  %r = zext i1 %c to i32
  ret i32 %r
}
define i32 @tgt_one_input_in_four_billion(i32 %x) {
  ret i32 0
}

; expect: proved
; reversed: miscompile poison
define i32 @src_rotate(i32 %x, i32 %n) {
  %m = sub i32 32, %n
  %high = shl i32 %x, %n
  %low = lshr i32 %x, %m
  %r = or i32 %high, %low
  ret i32 %r
}
define i32 @tgt_rotate(i32 %x, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
  ret i32 %r
}

; expect: proved
; reversed: proved
define i1 @src_overflow_flag(i32 %x, i32 %y) {
  %p = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %p, 1
  ret i1 %r
}
define i1 @tgt_overflow_flag(i32 %x, i32 %y) {
  %s = add i32 %x, %y
  %r = icmp ult i32 %s, %x
  ret i1 %r
}

; expect: proved
; reversed: miscompile poison
define i32 @src_zero_is_poison(i32 %x) {
  %r = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  ret i32 %r
}
define i32 @tgt_zero_is_poison(i32 %x) {
  %r = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  ret i32 %r
}

; expect: proved
; reversed: miscompile ub
define i32 @src_assume(i32 %x) {
  %c = icmp ult i32 %x, 16
  call void @llvm.assume(i1 %c)
  %r = and i32 %x, 15
  ret i32 %r
}
define i32 @tgt_assume(i32 %x) {
  ret i32 %x
}

; expect: proved
define i32 @src_does_nothing(i32 %x) {
  call void @llvm.donothing()
  %r = call i32 @llvm.ssa.copy.i32(i32 %x)
  ret i32 %r
}
define i32 @tgt_does_nothing(i32 %x) {
  ret i32 %x
}

; expect: proved
; reversed: proved
define i64 @src_narrowed_remainder(i32 noundef %x, i32 noundef %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = srem i64 %a, %b
  ret i64 %r
}
define i64 @tgt_narrowed_remainder(i32 noundef %x, i32 noundef %y) {
  %n = urem i32 %x, %y
  %r = zext i32 %n to i64
  ret i64 %r
}

; expect: proved
define i32 @src_remainder_twice(i32 %x, i32 %y) {
  %a = urem i32 %x, %y
  %r = urem i32 %a, %y
  ret i32 %r
}
define i32 @tgt_remainder_twice(i32 %x, i32 %y) {
  %r = urem i32 %x, %y
  ret i32 %r
}

; expect: proved
define i32 @src_product_of_few_terms(i32 %x, i1 %two) {
  %double = add i32 %x, %x
  %triple = add i32 %double, %x
  %r = select i1 %two, i32 %double, i32 %triple
  ret i32 %r
}
define i32 @tgt_product_of_few_terms(i32 %x, i1 %two) {
  %count = select i1 %two, i32 2, i32 3
  %r = mul i32 %x, %count
  ret i32 %r
}
