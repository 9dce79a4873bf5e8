; `malloc`, `calloc` and `free`.
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)

; expect: proved
define i32 @src_removed_allocation(i32 %x) {
  %p = call ptr @malloc(i64 4)
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %r
}
define i32 @tgt_removed_allocation(i32 %x) {
  ret i32 %x
}

; expect: proved
define i8 @src_zeroed() {
  %p = call ptr @calloc(i64 2, i64 2)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_zeroed() {
  ret i8 0
}

; expect: miscompile value
define i8 @src_no_longer_zeroed() {
  %p = call ptr @calloc(i64 2, i64 2)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_no_longer_zeroed() {
  %p = call ptr @malloc(i64 4)
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: miscompile ub
define i8 @src_use_after_free(ptr %p) {
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @tgt_use_after_free(ptr %p) {
  call void @free(ptr %p)
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: proved
define void @src_store_before_free(ptr %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  ret void
}
define void @tgt_store_before_free(ptr %p) {
  call void @free(ptr %p)
  ret void
}

; expect: miscompile ub
define void @src_double_free(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_double_free(ptr %p) {
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; expect: proved
; reversed: proved
define void @src_free_of_null() {
  call void @free(ptr null)
  ret void
}
define void @tgt_free_of_null() {
  ret void
}
