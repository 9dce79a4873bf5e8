; Vectors and aggregates.

; expect: proved
; reversed: proved
define i1 @src_mask_reduction(<5 x i1> %m) {
  %r = call i1 @llvm.vector.reduce.and.v5i1(<5 x i1> %m)
  ret i1 %r
}
define i1 @tgt_mask_reduction(<5 x i1> %m) {
  %b = bitcast <5 x i1> %m to i5
  %r = icmp eq i5 %b, -1
  ret i1 %r
}

; expect: miscompile value
define i1 @src_signed_mask_reduction(<3 x i1> %m) {
  %r = call i1 @llvm.vector.reduce.smax.v3i1(<3 x i1> %m)
  ret i1 %r
}
define i1 @tgt_signed_mask_reduction(<3 x i1> %m) {
  %r = call i1 @llvm.vector.reduce.or.v3i1(<3 x i1> %m)
  ret i1 %r
}

; expect: miscompile poison
; reversed: proved
define i8 @src_poison_spreads_in_a_bitcast(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}
define i8 @tgt_poison_spreads_in_a_bitcast(<2 x i8> %v) {
  %b = bitcast <2 x i8> %v to i16
  %r = trunc i16 %b to i8
  ret i8 %r
}

; The lane is undef up to LLVM 16.
; expect: proved
; expect with semantics=16: miscompile poison
; reversed: miscompile poison
define <2 x i8> @src_open_shuffle_lane(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 undef>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_open_shuffle_lane(<2 x i8> %v) {
  ret <2 x i8> %v
}

; expect: proved
; reversed: miscompile poison
define i8 @src_index_past_the_end(<4 x i8> %v, i32 %i) {
  %r = extractelement <4 x i8> %v, i32 %i
  ret i8 %r
}
define i8 @tgt_index_past_the_end(<4 x i8> %v, i32 %i) {
  %j = and i32 %i, 3
  %r = extractelement <4 x i8> %v, i32 %j
  ret i8 %r
}

; expect: proved
; reversed: miscompile ub
define i8 @src_division_in_an_unused_lane(<2 x i8> %x, <2 x i8> %y) {
  %q = udiv <2 x i8> %x, %y
  %r = extractelement <2 x i8> %q, i32 0
  ret i8 %r
}
define i8 @tgt_division_in_an_unused_lane(<2 x i8> %x, <2 x i8> %y) {
  %a = extractelement <2 x i8> %x, i32 0
  %b = extractelement <2 x i8> %y, i32 0
  %r = udiv i8 %a, %b
  ret i8 %r
}

; expect: proved
define { i8, [2 x half] } @src_rebuilt_aggregate({ i8, [2 x half] } %s) {
  %h = extractvalue { i8, [2 x half] } %s, 1, 1
  %r = insertvalue { i8, [2 x half] } %s, half %h, 1, 1
  ret { i8, [2 x half] } %r
}
define { i8, [2 x half] } @tgt_rebuilt_aggregate({ i8, [2 x half] } %s) {
  ret { i8, [2 x half] } %s
}

; expect: miscompile value
define { i8, [2 x i8] } @src_misplaced_member({ i8, [2 x i8] } noundef %s) {
  %h = extractvalue { i8, [2 x i8] } %s, 1, 1
  %r = insertvalue { i8, [2 x i8] } %s, i8 %h, 1, 0
  ret { i8, [2 x i8] } %r
}
define { i8, [2 x i8] } @tgt_misplaced_member({ i8, [2 x i8] } noundef %s) {
  ret { i8, [2 x i8] } %s
}
