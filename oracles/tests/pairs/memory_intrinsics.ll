; Copies, fills and masked accesses.

; expect: proved
define i8 @src_copy_to_the_stack(ptr %p) {
  %a = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 4, i1 false)
  %r = load i8, ptr %a
  ret i8 %r
}
define i8 @tgt_copy_to_the_stack(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: proved
; reversed: miscompile ub
define void @src_overlap(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}
define void @tgt_overlap(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}

; expect: proved
; reversed: proved
define void @src_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret void
}
define void @tgt_fill(ptr %p) {
  store i32 16843009, ptr %p, align 1
  ret void
}

; expect: miscompile memory
define void @src_short_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 100, i1 false)
  ret void
}
define void @tgt_short_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 99, i1 false)
  ret void
}

; expect: proved
define void @src_copy_of_a_fill(ptr noalias %p, ptr noalias %q, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %q, i8 7, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}
define void @tgt_copy_of_a_fill(ptr noalias %p, ptr noalias %q, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %q, i8 7, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 %n, i1 false)
  ret void
}

; expect: miscompile ub
; reversed: proved
define <2 x i8> @src_masked_load(ptr %p, <2 x i1> noundef %m, <2 x i8> %v) {
  %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 1, <2 x i1> %m, <2 x i8> %v)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_masked_load(ptr %p, <2 x i1> noundef %m, <2 x i8> %v) {
  %all = load <2 x i8>, ptr %p, align 1
  %r = select <2 x i1> %m, <2 x i8> %all, <2 x i8> %v
  ret <2 x i8> %r
}

; expect: proved
define void @src_masked_store(ptr %p) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 1, i8 2>, ptr %p, i32 1, <2 x i1> <i1 true, i1 false>)
  ret void
}
define void @tgt_masked_store(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; expect: miscompile memory
define void @src_masked_store_of_the_wrong_lane(ptr %p) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 1, i8 2>, ptr %p, i32 1, <2 x i1> <i1 true, i1 false>)
  ret void
}
define void @tgt_masked_store_of_the_wrong_lane(ptr %p) {
  store i8 2, ptr %p
  ret void
}

; expect: proved
define <2 x i8> @src_gather(ptr %p) {
  %ps = getelementptr i8, ptr %p, <2 x i64> <i64 0, i64 1>
  %r = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %ps, i32 1, <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_gather(ptr %p) {
  %r = load <2 x i8>, ptr %p, align 1
  ret <2 x i8> %r
}

; expect: miscompile value
define <2 x i8> @src_reversed_gather(ptr %p) {
  %ps = getelementptr i8, ptr %p, <2 x i64> <i64 1, i64 0>
  %r = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %ps, i32 1, <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_reversed_gather(ptr %p) {
  %r = load <2 x i8>, ptr %p, align 1
  ret <2 x i8> %r
}

; expect: proved
define void @src_last_lane_of_a_scatter_wins(ptr %p) {
  %ps = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %ps, i32 1, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_last_lane_of_a_scatter_wins(ptr %p) {
  store i8 2, ptr %p
  ret void
}

; expect: miscompile memory
define void @src_first_lane_of_a_scatter_loses(ptr %p) {
  %ps = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %ps, i32 1, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_first_lane_of_a_scatter_loses(ptr %p) {
  store i8 1, ptr %p
  ret void
}
