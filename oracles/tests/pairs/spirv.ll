; The lane operations of LLVM's SPIR-V target.
target triple = "spirv64-unknown-unknown"

declare i1 @llvm.spv.wave.any(i1) convergent
declare i1 @llvm.spv.wave.all(i1) convergent
declare i32 @llvm.spv.wave.active.countbits(i1) convergent
declare i1 @llvm.spv.wave.is.first.lane() convergent
declare i8 @llvm.spv.wave.reduce.sum.i8(i8) convergent
declare i8 @llvm.spv.wave.readlane.i8(i8, i32) convergent

; expect: bounded lanes=4
define i1 @src_any_by_count(i1 %p) {
  %r = call i1 @llvm.spv.wave.any(i1 %p)
  ret i1 %r
}
define i1 @tgt_any_by_count(i1 %p) {
  %n = call i32 @llvm.spv.wave.active.countbits(i1 %p)
  %r = icmp ne i32 %n, 0
  ret i1 %r
}

; expect: miscompile value
define i1 @src_all_is_not_own(i1 %p) {
  %r = call i1 @llvm.spv.wave.all(i1 %p)
  ret i1 %r
}
define i1 @tgt_all_is_not_own(i1 %p) {
  ret i1 %p
}

; expect: bounded lanes=4
define i32 @src_one_lane_is_first() {
  %p = call i1 @llvm.spv.wave.is.first.lane()
  %r = call i32 @llvm.spv.wave.active.countbits(i1 %p)
  ret i32 %r
}
define i32 @tgt_one_lane_is_first() {
  ret i32 1
}

; expect: miscompile value
define i8 @src_sum_of_a_constant() {
  %r = call i8 @llvm.spv.wave.reduce.sum.i8(i8 3)
  ret i8 %r
}
define i8 @tgt_sum_of_a_constant() {
  ret i8 3
}

; expect: bounded lanes=4
define i8 @src_own_lane(i8 %x) {
  %lane = call i32 @llvm.spv.subgroup.local.invocation.id()
  %r = call i8 @llvm.spv.wave.readlane.i8(i8 %x, i32 %lane)
  ret i8 %r
}
define i8 @tgt_own_lane(i8 %x) {
  ret i8 %x
}

; The wave grows until some lane reads one that exists.
; expect: miscompile value
define i8 @src_relative_lane(i8 %x) {
  %lane = call i32 @llvm.spv.subgroup.local.invocation.id()
  %far = add i32 %lane, 9
  %r = call i8 @llvm.spv.wave.readlane.i8(i8 %x, i32 %far)
  ret i8 %r
}
define i8 @tgt_relative_lane(i8 %x) {
  ret i8 %x
}
