; What is not modelled is named, with its side and line.
declare void @unknown()

; expect: unsupported at source+1, arithmetic on fp128
; reversed: unsupported at target+1, arithmetic on fp128
define fp128 @src_wide_float(fp128 %x) {
  %r = fadd fp128 %x, %x
  ret fp128 %r
}
define fp128 @tgt_wide_float(fp128 %x) {
  ret fp128 %x
}

; expect: unsupported at target+2, the meaning of @llvm.vscale.i32
define i32 @src_intrinsic(i32 %x) {
  ret i32 %x
}
define i32 @tgt_intrinsic(i32 %x) {
  %y = add i32 %x, 0
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}

; expect: unsupported at source+1, va_arg
define i32 @src_va_arg(ptr %list) {
  %r = va_arg ptr %list, i32
  ret i32 %r
}
define i32 @tgt_va_arg(ptr %list) {
  ret i32 0
}

; expect: unsupported at source+1, the operand bundle "deopt"
define void @src_bundle() {
  call void @unknown() [ "deopt"() ]
  ret void
}
define void @tgt_bundle() {
  call void @unknown()
  ret void
}

; expect: unsupported at target+1, !invariant.group
define i8 @src_metadata(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_metadata(ptr %p) {
  %r = load i8, ptr %p, !invariant.group !{}
  ret i8 %r
}
