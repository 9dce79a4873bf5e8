; Intel's lane operations.
declare i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32, i32, i32) convergent
declare i32 @llvm.genx.GenISA.WaveBroadcast.i32(i32, i32, i32) convergent
declare i32 @llvm.genx.GenISA.simdShuffleXor.i32(i32, i32) convergent
declare i32 @llvm.genx.GenISA.WaveBallot(i1, i32) convergent
declare i8 @llvm.genx.GenISA.WaveAll.i8(i8, i8, i1, i32) convergent
declare i8 @llvm.genx.GenISA.WavePrefix.i8(i8, i8, i1, i1, i32) convergent
declare i8 @llvm.genx.GenISA.WaveClustered.i8(i8, i8, i32, i32) convergent

; The wave grows until lane 5 exists.
; expect: bounded lanes=8
define i32 @src_sunk_shuffle(i32 %x) {
  %s = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %x, i32 5, i32 0)
  %r = shl i32 %s, 2
  ret i32 %r
}
define i32 @tgt_sunk_shuffle(i32 %x) {
  %y = shl i32 %x, 2
  %r = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %y, i32 5, i32 0)
  ret i32 %r
}

; expect: miscompile value
; expect with lanes=4: vacuous
define i32 @src_other_lane(i32 %x) {
  %r = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %x, i32 5, i32 0)
  ret i32 %r
}
define i32 @tgt_other_lane(i32 %x) {
  %r = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %x, i32 6, i32 0)
  ret i32 %r
}

; expect: miscompile ub
define i32 @src_division_in_every_lane(i32 %x) {
  %s = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %x, i32 1, i32 0)
  %r = udiv i32 100, %s
  ret i32 %r
}
define i32 @tgt_division_in_every_lane(i32 %x) {
  %y = udiv i32 100, %x
  %r = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %y, i32 1, i32 0)
  ret i32 %r
}

; expect: bounded lanes=4
; reversed: miscompile poison
define i32 @src_broadcast_needs_one_index(i32 %x, i32 %lane) {
  %r = call i32 @llvm.genx.GenISA.WaveBroadcast.i32(i32 %x, i32 %lane, i32 0)
  ret i32 %r
}
define i32 @tgt_broadcast_needs_one_index(i32 %x, i32 %lane) {
  %r = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %x, i32 %lane, i32 0)
  ret i32 %r
}

; expect: bounded lanes=4
; reversed: miscompile poison
define i32 @src_exchange_twice(i32 %x) {
  %a = call i32 @llvm.genx.GenISA.simdShuffleXor.i32(i32 %x, i32 1)
  %r = call i32 @llvm.genx.GenISA.simdShuffleXor.i32(i32 %a, i32 1)
  ret i32 %r
}
define i32 @tgt_exchange_twice(i32 %x) {
  ret i32 %x
}

; expect: bounded lanes=4
define i8 @src_counted_ballot(i1 %p) {
  %b = call i32 @llvm.genx.GenISA.WaveBallot(i1 %p, i32 0)
  %n = call i32 @llvm.ctpop.i32(i32 %b)
  %r = trunc i32 %n to i8
  ret i8 %r
}
define i8 @tgt_counted_ballot(i1 %p) {
  %x = zext i1 %p to i8
  %r = call i8 @llvm.genx.GenISA.WaveAll.i8(i8 %x, i8 0, i1 true, i32 0)
  ret i8 %r
}

; expect: bounded lanes=4
define i8 @src_inclusive_prefix(i8 %x) {
  %r = call i8 @llvm.genx.GenISA.WavePrefix.i8(i8 %x, i8 0, i1 true, i1 true, i32 0)
  ret i8 %r
}
define i8 @tgt_inclusive_prefix(i8 %x) {
  %e = call i8 @llvm.genx.GenISA.WavePrefix.i8(i8 %x, i8 0, i1 false, i1 true, i32 0)
  %r = add i8 %e, %x
  ret i8 %r
}

; expect: miscompile value
define i8 @src_exclusive_prefix(i8 %x) {
  %r = call i8 @llvm.genx.GenISA.WavePrefix.i8(i8 %x, i8 0, i1 true, i1 true, i32 0)
  ret i8 %r
}
define i8 @tgt_exclusive_prefix(i8 %x) {
  %r = call i8 @llvm.genx.GenISA.WavePrefix.i8(i8 %x, i8 0, i1 false, i1 true, i32 0)
  ret i8 %r
}

; expect: miscompile value
define i8 @src_cluster_size(i8 %x) {
  %r = call i8 @llvm.genx.GenISA.WaveClustered.i8(i8 %x, i8 0, i32 8, i32 0)
  ret i8 %r
}
define i8 @tgt_cluster_size(i8 %x) {
  %r = call i8 @llvm.genx.GenISA.WaveClustered.i8(i8 %x, i8 0, i32 16, i32 0)
  ret i8 %r
}
