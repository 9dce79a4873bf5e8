; The metadata that passes rely on.

; Breaking it is UB up to LLVM 15.
; expect: proved
; reversed: miscompile poison
; reversed with semantics=15: miscompile ub
define i8 @src_range(ptr %p) {
  %x = load i8, ptr %p, !range !{i8 0, i8 4}
  %r = and i8 %x, 3
  ret i8 %r
}
define i8 @tgt_range(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: proved
; reversed: miscompile poison
define ptr @src_nonnull(ptr %p) {
  %r = load ptr, ptr %p, !nonnull !{}
  ret ptr %r
}
define ptr @tgt_nonnull(ptr %p) {
  %r = load ptr, ptr %p
  ret ptr %r
}

; expect: proved
; reversed: miscompile poison
define ptr @src_align(ptr %p) {
  %r = load ptr, ptr %p, !align !{i64 8}
  ret ptr %r
}
define ptr @tgt_align(ptr %p) {
  %r = load ptr, ptr %p, !align !{i64 4}
  ret ptr %r
}

; expect: proved
; reversed: miscompile ub
define i8 @src_noundef(ptr %p) {
  %r = load i8, ptr %p, !noundef !{}
  ret i8 %r
}
define i8 @tgt_noundef(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: proved
; reversed: miscompile ub
define ptr @src_dereferenceable(ptr %p) {
  %r = load ptr, ptr %p, !dereferenceable !{i64 8}
  ret ptr %r
}
define ptr @tgt_dereferenceable(ptr %p) {
  %r = load ptr, ptr %p
  ret ptr %r
}

; expect: proved
define i32 @src_unrelated_types(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store float 2.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}
define i32 @tgt_unrelated_types(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store float 2.0, ptr %q, !tbaa !6
  ret i32 1
}

; expect: miscompile value
define i32 @src_char_aliases_all(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !4
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}
define i32 @tgt_char_aliases_all(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i8 2, ptr %q, !tbaa !4
  ret i32 1
}

; expect: miscompile ub
; reversed: proved
define i32 @src_narrowed_type(ptr %p, ptr %q) {
  store float 2.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_narrowed_type(ptr %p, ptr %q) {
  store float 2.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !5
  ret i32 %r
}

; expect: proved
define i32 @src_scopes(ptr %p, ptr %q) {
  store i32 2, ptr %q, !noalias !9
  %r = load i32, ptr %p, !alias.scope !9
  ret i32 %r
}
define i32 @tgt_scopes(ptr %p, ptr %q) {
  %r = load i32, ptr %p, !alias.scope !9
  store i32 2, ptr %q, !noalias !9
  ret i32 %r
}

; expect: proved
; reversed: miscompile ub
define i32 @src_added_scope(ptr %p, ptr %q) {
  store i32 2, ptr %q, !noalias !9
  %r = load i32, ptr %p, !alias.scope !9
  ret i32 %r
}
define i32 @tgt_added_scope(ptr %p, ptr %q) {
  store i32 2, ptr %q
  %r = load i32, ptr %p, !alias.scope !9
  ret i32 %r
}

; expect: proved
define i32 @src_invariant(ptr %p, ptr %q) {
  store i32 2, ptr %q
  %r = load i32, ptr %p, !invariant.load !{}
  ret i32 %r
}
define i32 @tgt_invariant(ptr %p, ptr %q) {
  %r = load i32, ptr %p, !invariant.load !{}
  store i32 2, ptr %q
  ret i32 %r
}

; expect: miscompile ub
define i32 @src_added_invariant(ptr %p, ptr %q) {
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_added_invariant(ptr %p, ptr %q) {
  store i32 2, ptr %q
  %r = load i32, ptr %p, !invariant.load !{}
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = !{!8}
