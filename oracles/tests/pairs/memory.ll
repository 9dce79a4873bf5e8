; Loads and stores, byte by byte.
target datalayout = "e-p:64:64"

@table = constant [2 x i32] [i32 5, i32 9]
@variable = global i32 5
@other = global i32 0

; expect: proved
define i32 @src_forwarded_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_forwarded_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}

; expect: miscompile value
define i32 @src_arguments_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_arguments_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; expect: proved
define void @src_overwritten_store(ptr %p) {
  store i16 1, ptr %p, align 4
  store i32 2, ptr %p
  ret void
}
define void @tgt_overwritten_store(ptr %p) {
  store i32 2, ptr %p
  ret void
}

; expect: miscompile memory
define void @src_partly_overwritten_store(ptr %p) {
  store i32 1, ptr %p
  store i16 2, ptr %p, align 4
  ret void
}
define void @tgt_partly_overwritten_store(ptr %p) {
  store i16 2, ptr %p, align 4
  ret void
}

; expect: proved
; reversed: proved
define void @src_stored_as_halves(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
define void @tgt_stored_as_halves(ptr %p, i32 %x) {
  %v = bitcast i32 %x to <2 x half>
  store <2 x half> %v, ptr %p, align 4
  ret void
}

; expect: proved
define void @src_merged_stores(ptr %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merged_stores(ptr %p) {
  store i16 513, ptr %p, align 1
  ret void
}

; expect: miscompile memory
define void @src_merged_in_the_wrong_order(ptr %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merged_in_the_wrong_order(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}

; expect: proved
; reversed: miscompile ub
define i32 @src_alignment(ptr %p) {
  %r = load i32, ptr %p, align 16
  ret i32 %r
}
define i32 @tgt_alignment(ptr %p) {
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; expect: proved
; reversed: miscompile ub
define void @src_dead_load(ptr %p) {
  %unused = load i32, ptr %p
  ret void
}
define void @tgt_dead_load(ptr %p) {
  ret void
}

; expect: proved
; reversed: proved
define i32 @src_promoted_alloca(ptr %p, i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  store i32 0, ptr %p
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt_promoted_alloca(ptr %p, i32 %x) {
  store i32 0, ptr %p
  ret i32 %x
}

; expect: proved
; reversed: miscompile value
define i8 @src_uninitialized() {
  %a = alloca i8
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt_uninitialized() {
  ret i8 3
}

; expect: vacuous
; reversed: miscompile ub
define i32 @src_past_the_alloca() {
  %a = alloca i16, align 4
  store i32 0, ptr %a
  ret i32 0
}
define i32 @tgt_past_the_alloca() {
  ret i32 0
}

; expect: proved
define i32 @src_constant_global() {
  %r = load i32, ptr getelementptr (i32, ptr @table, i64 1)
  ret i32 %r
}
define i32 @tgt_constant_global() {
  ret i32 9
}

; expect: miscompile value
define i32 @src_variable_global() {
  %r = load i32, ptr @variable, !noundef !{}
  ret i32 %r
}
define i32 @tgt_variable_global() {
  ret i32 5
}

; expect: vacuous
; reversed: miscompile ub
define void @src_store_to_a_constant() {
  store i32 1, ptr @table
  ret void
}
define void @tgt_store_to_a_constant() {
  ret void
}

; expect: proved
define void @src_globals_are_apart() {
  store i32 1, ptr @variable
  store i32 2, ptr @other
  ret void
}
define void @tgt_globals_are_apart() {
  store i32 2, ptr @other
  store i32 1, ptr @variable
  ret void
}

; expect: proved
define i8 @src_stored_pointer(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_stored_pointer(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: miscompile ub
; reversed: vacuous
define void @src_after_its_lifetime() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt_after_its_lifetime() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  store i8 1, ptr %a
  ret void
}
