; Defined callees are followed; unknown ones may do whatever their attributes allow.
declare void @unknown(i32)
declare void @takes(ptr)
declare void @borrows(ptr captures(none))
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_hang(i32) memory(none) nounwind
declare i32 @reads(ptr) memory(argmem: read) nounwind willreturn
declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn

define internal i32 @triple(i32 %x, i32 %unused) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define internal void @clears_its_copy(ptr byval(i32) align 4 %p) {
  store i32 0, ptr %p
  ret void
}

; expect: proved
; reversed: proved
define i32 @src_inlined(i32 %x) {
  %r = call i32 @triple(i32 %x, i32 1)
  ret i32 %r
}
define i32 @tgt_inlined(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

; expect: proved
define i32 @src_dead_argument(i32 %x) {
  %r = call i32 @triple(i32 %x, i32 1)
  ret i32 %r
}
define i32 @tgt_dead_argument(i32 %x) {
  %r = call i32 @triple(i32 %x, i32 poison)
  ret i32 %r
}

; expect: miscompile poison
define i32 @src_live_argument(i32 %x) {
  %r = call i32 @triple(i32 %x, i32 1)
  ret i32 %r
}
define i32 @tgt_live_argument(i32 %x) {
  %r = call i32 @triple(i32 poison, i32 1)
  ret i32 %r
}

; expect: proved
define void @src_byval_copy(ptr %p) {
  call void @clears_its_copy(ptr byval(i32) align 4 %p)
  ret void
}
define void @tgt_byval_copy(ptr %p) {
  ret void
}

; expect: miscompile memory
define void @src_inlined_without_the_copy(ptr align 4 %p) {
  call void @clears_its_copy(ptr byval(i32) align 4 %p)
  ret void
}
define void @tgt_inlined_without_the_copy(ptr align 4 %p) {
  store i32 0, ptr %p
  ret void
}

; expect: proved
define void @src_equal_argument(i32 %x) {
  %y = mul i32 %x, 2
  call void @unknown(i32 %y)
  ret void
}
define void @tgt_equal_argument(i32 %x) {
  %y = shl i32 %x, 1
  call void @unknown(i32 %y)
  ret void
}

; expect: miscompile effects
define void @src_other_argument() {
  call void @unknown(i32 1)
  ret void
}
define void @tgt_other_argument() {
  call void @unknown(i32 2)
  ret void
}

; expect: miscompile effects
define void @src_order() {
  call void @unknown(i32 1)
  call void @unknown(i32 2)
  ret void
}
define void @tgt_order() {
  call void @unknown(i32 2)
  call void @unknown(i32 1)
  ret void
}

; expect: miscompile effects
; reversed: miscompile effects
define void @src_dropped() {
  call void @unknown(i32 1)
  ret void
}
define void @tgt_dropped() {
  ret void
}

; expect: proved
define i32 @src_repeated_pure_call(i32 noundef %x) {
  %a = call i32 @pure(i32 %x)
  %b = call i32 @pure(i32 %x)
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @tgt_repeated_pure_call(i32 noundef %x) {
  ret i32 0
}

; expect: miscompile effects
define void @src_dropped_call_that_may_hang(i32 %x) {
  %unused = call i32 @may_hang(i32 %x)
  ret void
}
define void @tgt_dropped_call_that_may_hang(i32 %x) {
  ret void
}

; expect: miscompile ub
; reversed: proved
define i32 @src_division_before_a_call_that_may_hang(i32 %x) {
  %unused = call i32 @may_hang(i32 0)
  %r = udiv i32 1, %x
  ret i32 %r
}
define i32 @tgt_division_before_a_call_that_may_hang(i32 %x) {
  %r = udiv i32 1, %x
  %unused = call i32 @may_hang(i32 0)
  ret i32 %r
}

; expect: miscompile value
define i32 @src_reader_across_a_store(ptr %p) {
  store i32 1, ptr %p
  %r = call i32 @reads(ptr %p)
  ret i32 %r
}
define i32 @tgt_reader_across_a_store(ptr %p) {
  %r = call i32 @reads(ptr %p)
  store i32 1, ptr %p
  ret i32 %r
}

; expect: miscompile value
define i32 @src_clobbered_memory(ptr %p) {
  store i32 1, ptr %p
  call void @unknown(i32 0)
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_clobbered_memory(ptr %p) {
  store i32 1, ptr %p
  call void @unknown(i32 0)
  ret i32 1
}

; expect: proved
define i32 @src_borrowed_alloca() {
  %a = alloca i32
  call void @borrows(ptr %a)
  store i32 1, ptr %a
  call void @unknown(i32 0)
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt_borrowed_alloca() {
  %a = alloca i32
  call void @borrows(ptr %a)
  call void @unknown(i32 0)
  ret i32 1
}

; expect: miscompile value
define i32 @src_escaped_alloca() {
  %a = alloca i32
  call void @takes(ptr %a)
  store i32 1, ptr %a
  call void @unknown(i32 0)
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt_escaped_alloca() {
  %a = alloca i32
  call void @takes(ptr %a)
  store i32 1, ptr %a
  call void @unknown(i32 0)
  ret i32 1
}

; expect: proved
define i64 @src_repeated_id() {
  %a = call i64 @_Z13get_global_idj(i32 0)
  call void @unknown(i32 0)
  %b = call i64 @_Z13get_global_idj(i32 0)
  %r = sub i64 %a, %b
  ret i64 %r
}
define i64 @tgt_repeated_id() {
  call void @unknown(i32 0)
  ret i64 0
}

; expect: miscompile value
define i64 @src_other_dimension() {
  %r = call i64 @_Z13get_global_idj(i32 0)
  ret i64 %r
}
define i64 @tgt_other_dimension() {
  %r = call i64 @_Z13get_global_idj(i32 1)
  ret i64 %r
}

; expect: proved
define i32 @src_range_of_a_thread_id() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %r = and i32 %id, 1023
  ret i32 %r
}
define i32 @tgt_range_of_a_thread_id() {
  %r = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %r
}

; expect: miscompile value
define i32 @src_too_small_a_range() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %r = and i32 %id, 511
  ret i32 %r
}
define i32 @tgt_too_small_a_range() {
  %r = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %r
}
