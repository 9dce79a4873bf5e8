; What attributes justify, and attributes that are added wrongly.
@slot = global ptr null

declare void @unknown()

; expect: proved
define i8 @src_noundef(i8 noundef %x) {
  %r = freeze i8 %x
  ret i8 %r
}
define i8 @tgt_noundef(i8 noundef %x) {
  ret i8 %x
}

; expect: miscompile ub
; reversed: proved
define i8 @src_added_noundef(i8 %x) {
  ret i8 %x
}
define noundef i8 @tgt_added_noundef(i8 %x) {
  ret i8 %x
}

; expect: proved
define i8 @src_range(i8 range(i8 0, 16) %x) {
  %r = and i8 %x, 15
  ret i8 %r
}
define i8 @tgt_range(i8 range(i8 0, 16) %x) {
  ret i8 %x
}

; expect: proved
define i8 @src_inferred_range(i8 %x) {
  %r = and i8 %x, 15
  ret i8 %r
}
define range(i8 0, 16) i8 @tgt_inferred_range(i8 %x) {
  %r = and i8 %x, 15
  ret i8 %r
}

; expect: miscompile poison
define i8 @src_tight_range(i8 %x) {
  %r = and i8 %x, 15
  ret i8 %r
}
define range(i8 0, 15) i8 @tgt_tight_range(i8 %x) {
  %r = and i8 %x, 15
  ret i8 %r
}

; expect: proved
; reversed: miscompile poison
define i1 @src_nonnull(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt_nonnull(ptr %p) {
  ret i1 false
}

; expect: proved
; reversed: miscompile poison
define i64 @src_align(ptr align 8 %p) {
  %a = ptrtoint ptr %p to i64
  %r = and i64 %a, 7
  ret i64 %r
}
define i64 @tgt_align(ptr %p) {
  ret i64 0
}

; expect: proved
; reversed: miscompile poison
define i1 @src_nofpclass(float nofpclass(nan) %x) {
  %r = fcmp ord float %x, 0.0
  ret i1 %r
}
define i1 @tgt_nofpclass(float %x) {
  ret i1 true
}

; expect: proved
define void @src_dereferenceable(ptr dereferenceable(4) %p) {
  ret void
}
define void @tgt_dereferenceable(ptr dereferenceable(4) %p) {
  %unused = load i32, ptr %p, align 1
  ret void
}

; expect: miscompile ub
define void @src_too_few_dereferenceable(ptr dereferenceable(3) %p) {
  ret void
}
define void @tgt_too_few_dereferenceable(ptr dereferenceable(3) %p) {
  %unused = load i32, ptr %p, align 1
  ret void
}

; expect: proved
; reversed: miscompile ub
define void @src_dereferenceable_or_null(ptr dereferenceable(4) %p) {
  ret void
}
define void @tgt_dereferenceable_or_null(ptr dereferenceable_or_null(4) %p) {
  ret void
}

; expect: proved
define i32 @src_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; expect: miscompile ub
define void @src_added_noalias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}
define void @tgt_added_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

; expect: proved
define i32 @src_noalias_of_reads(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt_noalias_of_reads(ptr noalias %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %r = add i32 %a, %b
  ret i32 %r
}

; expect: proved
define void @src_byval(ptr byval(i32) align 4 %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt_byval(ptr byval(i32) align 4 %p) {
  ret void
}

; expect: miscompile memory
define void @src_byref(ptr byref(i32) align 4 %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt_byref(ptr byref(i32) align 4 %p) {
  ret void
}

; expect: proved
define void @src_byref_is_dereferenceable(ptr byref(i32) align 4 %p) {
  ret void
}
define void @tgt_byref_is_dereferenceable(ptr byref(i32) align 4 %p) {
  %unused = load i32, ptr %p
  ret void
}

; expect: proved
define i8 @src_inferred_for_a_reader(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_inferred_for_a_reader(ptr readonly captures(none) %p) nofree norecurse nosync nounwind willreturn memory(argmem: read) {
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: miscompile ub
; reversed: vacuous
define void @src_captured(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}
define void @tgt_captured(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  ret void
}

; expect: miscompile ub
define void @src_readonly(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_readonly(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

; expect: proved
define void @src_writeonly(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_writeonly(ptr writeonly initializes((0, 1)) %p) memory(argmem: write) {
  store i8 1, ptr %p
  ret void
}

; expect: miscompile ub
define void @src_initializes_too_much(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_initializes_too_much(ptr initializes((0, 2)) %p) {
  store i8 1, ptr %p
  ret void
}

; expect: miscompile ub
define i8 @src_memory_none(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_memory_none(ptr %p) memory(none) {
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: miscompile ub
define void @src_argmem() {
  store ptr null, ptr @slot
  ret void
}
define void @tgt_argmem() memory(argmem: readwrite) {
  store ptr null, ptr @slot
  ret void
}

; expect: proved
define void @src_own_stack() {
  %a = alloca i8
  store i8 1, ptr %a
  ret void
}
define void @tgt_own_stack() memory(none) {
  %a = alloca i8
  store i8 1, ptr %a
  ret void
}

; expect: miscompile ub
; reversed: proved
define void @src_willreturn() {
  call void @unknown()
  ret void
}
define void @tgt_willreturn() willreturn {
  call void @unknown()
  ret void
}

; expect: miscompile ub
; reversed: proved
define void @src_nounwind() {
  call void @unknown()
  ret void
}
define void @tgt_nounwind() nounwind {
  call void @unknown()
  ret void
}

; expect: miscompile ub
define void @src_noreturn() {
  ret void
}
define void @tgt_noreturn() noreturn {
  ret void
}

; expect: proved
define i8 @src_returned(i8 %x, i8 %y) {
  ret i8 %x
}
define i8 @tgt_returned(i8 returned %x, i8 %y) {
  ret i8 %x
}

; expect: miscompile ub
define i8 @src_other_returned(i8 %x, i8 %y) {
  ret i8 %x
}
define i8 @tgt_other_returned(i8 %x, i8 returned %y) {
  ret i8 %x
}
