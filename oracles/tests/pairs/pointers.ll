; Address arithmetic and provenance.
target datalayout = "e-p:64:64"

; expect: proved
; reversed: miscompile poison
define ptr @src_inbounds(ptr %p, i64 %i) {
  %r = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %r
}
define ptr @tgt_inbounds(ptr %p, i64 %i) {
  %r = getelementptr i32, ptr %p, i64 %i
  ret ptr %r
}

; expect: proved
; reversed: miscompile poison
define ptr @src_nuw(ptr %p, i64 %i) {
  %r = getelementptr nuw i8, ptr %p, i64 %i
  ret ptr %r
}
define ptr @tgt_nuw(ptr %p, i64 %i) {
  %r = getelementptr i8, ptr %p, i64 %i
  ret ptr %r
}

; expect: proved
; reversed: miscompile poison
define ptr @src_inbounds_implies_nusw(ptr %p, i64 %i) {
  %r = getelementptr inbounds i8, ptr %p, i64 %i
  ret ptr %r
}
define ptr @tgt_inbounds_implies_nusw(ptr %p, i64 %i) {
  %r = getelementptr nusw i8, ptr %p, i64 %i
  ret ptr %r
}

; expect: proved
; reversed: proved
define ptr @src_field_offset(ptr %p) {
  %r = getelementptr { i8, [3 x i32] }, ptr %p, i64 1, i32 1, i64 2
  ret ptr %r
}
define ptr @tgt_field_offset(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 28
  ret ptr %r
}

; expect: proved
define ptr @src_narrow_index(ptr %p, i32 %i) {
  %r = getelementptr i16, ptr %p, i32 %i
  ret ptr %r
}
define ptr @tgt_narrow_index(ptr %p, i32 %i) {
  %w = sext i32 %i to i64
  %r = getelementptr i16, ptr %p, i64 %w
  ret ptr %r
}

; expect: miscompile value
define ptr @src_narrow_index_is_signed(ptr %p, i32 %i) {
  %r = getelementptr i16, ptr %p, i32 %i
  ret ptr %r
}
define ptr @tgt_narrow_index_is_signed(ptr %p, i32 %i) {
  %w = zext i32 %i to i64
  %r = getelementptr i16, ptr %p, i64 %w
  ret ptr %r
}

; expect: proved
define i64 @src_difference(ptr %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %b = ptrtoint ptr %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}
define i64 @tgt_difference(ptr %p, i64 %i) {
  ret i64 %i
}

; expect: proved
define i64 @src_through_a_pointer(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
define i64 @tgt_through_a_pointer(i64 %x) {
  ret i64 %x
}

; expect: miscompile ub
define i8 @src_same_address_other_object(ptr %p, ptr noundef %q) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_same_address_other_object(ptr %p, ptr noundef %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %a, %b
  %s = getelementptr i8, ptr %q, i64 %d
  %r = load i8, ptr %s
  ret i8 %r
}

; expect: proved
define i1 @src_allocas_are_apart() {
  %a = alloca i8
  %b = alloca i8
  %r = icmp eq ptr %a, %b
  ret i1 %r
}
define i1 @tgt_allocas_are_apart() {
  ret i1 false
}

; expect: proved
define ptr @src_mask_of_aligned(ptr align 16 %p) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)
  ret ptr %r
}
define ptr @tgt_mask_of_aligned(ptr align 16 %p) {
  ret ptr %p
}

; expect: miscompile value
define ptr @src_mask_of_less_aligned(ptr align 8 %p) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)
  ret ptr %r
}
define ptr @tgt_mask_of_less_aligned(ptr align 8 %p) {
  ret ptr %p
}
