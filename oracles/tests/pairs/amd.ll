; AMD's lane operations.
target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.amdgcn.ballot.i64(i1) convergent
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) convergent
declare i32 @llvm.amdgcn.readlane.i32(i32, i32) convergent
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) convergent
declare i32 @llvm.amdgcn.wave.reduce.umax.i32(i32, i32) convergent
declare i32 @llvm.amdgcn.wave.reduce.max.i32(i32, i32) convergent

; expect: bounded lanes=4
define i64 @src_empty_ballot() {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 false)
  ret i64 %r
}
define i64 @tgt_empty_ballot() {
  ret i64 0
}

; Only a full wave of 64 tells.
; expect: miscompile value
define i64 @src_upper_half_of_a_ballot(i1 noundef %p) {
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %p)
  ret i64 %r
}
define i64 @tgt_upper_half_of_a_ballot(i1 noundef %p) {
  %b = call i64 @llvm.amdgcn.ballot.i64(i1 %p)
  %r = and i64 %b, 4294967295
  ret i64 %r
}

; expect: bounded lanes=4
define i32 @src_first_lane_twice(i32 %x) {
  %a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  ret i32 %r
}
define i32 @tgt_first_lane_twice(i32 %x) {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %r
}

; expect: miscompile poison
; reversed: bounded lanes=4
define i32 @src_first_lane_may_not_be_zero(i32 %x) {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %r
}
define i32 @tgt_first_lane_may_not_be_zero(i32 %x) {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 0)
  ret i32 %r
}

; expect: bounded lanes=4
define i32 @src_byte_address(i32 %x) {
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 8, i32 %x)
  ret i32 %r
}
define i32 @tgt_byte_address(i32 %x) {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 2)
  ret i32 %r
}

; expect: miscompile value
define i32 @src_address_is_no_lane(i32 %x) {
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 2, i32 %x)
  ret i32 %r
}
define i32 @tgt_address_is_no_lane(i32 %x) {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 2)
  ret i32 %r
}

; expect: bounded lanes=4
define i32 @src_maximum_of_a_constant() {
  %r = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 7, i32 0)
  ret i32 %r
}
define i32 @tgt_maximum_of_a_constant() {
  ret i32 7
}

; expect: miscompile value
define i32 @src_signed_maximum(i32 %x) {
  %r = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)
  ret i32 %r
}
define i32 @tgt_signed_maximum(i32 %x) {
  %r = call i32 @llvm.amdgcn.wave.reduce.max.i32(i32 %x, i32 0)
  ret i32 %r
}

; expect: proved
define i32 @src_no_lower_bits(i32 %x) {
  %r = call i32 @llvm.amdgcn.mbcnt.lo(i32 0, i32 %x)
  ret i32 %r
}
define i32 @tgt_no_lower_bits(i32 %x) {
  ret i32 %x
}

; expect: miscompile value
define i32 @src_upper_lanes_count(i32 %x) {
  %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %x)
  ret i32 %r
}
define i32 @tgt_upper_lanes_count(i32 %x) {
  ret i32 %x
}

; expect: proved
define i32 @src_upper_lanes_are_absent(i32 %x) "target-features"="+wavefrontsize32" {
  %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %x)
  ret i32 %r
}
define i32 @tgt_upper_lanes_are_absent(i32 %x) "target-features"="+wavefrontsize32" {
  ret i32 %x
}
