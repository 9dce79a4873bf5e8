; NVIDIA's lane operations.
target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) convergent
declare i32 @llvm.nvvm.shfl.sync.down.i32(i32, i32, i32, i32) convergent
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) convergent
declare i1 @llvm.nvvm.vote.all.sync(i32, i1) convergent
declare i1 @llvm.nvvm.vote.any.sync(i32, i1) convergent
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) convergent
declare i32 @llvm.nvvm.activemask() convergent

; expect: bounded lanes=32
define i32 @src_step_of_a_warp_reduction(i32 %x) {
  %s = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x, i32 16, i32 31)
  %r = add nsw i32 %x, %s
  ret i32 %r
}
define i32 @tgt_step_of_a_warp_reduction(i32 %x) {
  %s = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x, i32 16, i32 31)
  %r = add i32 %s, %x
  ret i32 %r
}

; expect: miscompile value
define i32 @src_wrong_step_of_a_warp_reduction(i32 %x) {
  %s = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x, i32 16, i32 31)
  %r = add i32 %x, %s
  ret i32 %r
}
define i32 @tgt_wrong_step_of_a_warp_reduction(i32 %x) {
  %s = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x, i32 16, i32 31)
  %r = sub i32 %x, %s
  ret i32 %r
}

; expect: bounded lanes=4
define i32 @src_segment_of_one_lane(i32 %x) {
  %r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %x, i32 1, i32 7967)
  ret i32 %r
}
define i32 @tgt_segment_of_one_lane(i32 %x) {
  ret i32 %x
}

; expect: miscompile value
define i32 @src_segments_of_two_lanes(i32 %x) {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 7711)
  ret i32 %r
}
define i32 @tgt_segments_of_two_lanes(i32 %x) {
  %r = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 31)
  ret i32 %r
}

; expect: bounded lanes=4
define i1 @src_all_is_not_any_not(i1 %p) {
  %r = call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %p)
  ret i1 %r
}
define i1 @tgt_all_is_not_any_not(i1 %p) {
  %q = xor i1 %p, true
  %a = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %q)
  %r = xor i1 %a, true
  ret i1 %r
}

; expect: miscompile value
define i1 @src_all_is_not_any(i1 %p) {
  %r = call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %p)
  ret i1 %r
}
define i1 @tgt_all_is_not_any(i1 %p) {
  %r = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %p)
  ret i1 %r
}

; expect: bounded lanes=4
define i32 @src_active_mask() {
  %r = call i32 @llvm.nvvm.activemask()
  ret i32 %r
}
define i32 @tgt_active_mask() {
  %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %r
}

; expect: miscompile ub
define i32 @src_missing_from_its_mask(i1 %p) {
  %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %p)
  ret i32 %r
}
define i32 @tgt_missing_from_its_mask(i1 %p) {
  %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -3, i1 %p)
  ret i32 %r
}

; expect: model-dependent
define i32 @src_votes_may_pair_up(i1 noundef %c) {
  br i1 %c, label %then, label %else
then:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %a
else:
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %b
}
define i32 @tgt_votes_may_pair_up(i1 noundef %c) {
  %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %r
}
