; Barriers, and the memory that a workgroup shares.
target triple = "nvptx64-nvidia-cuda"

@shared = addrspace(3) global [32 x i32] undef

declare void @llvm.nvvm.barrier.cta.sync.all(i32) convergent
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) convergent

; expect: miscompile effects
define void @src_second_barrier() {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}
define void @tgt_second_barrier() {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}

; expect: miscompile effects
define void @src_split_barrier(i1 noundef %c) {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}
define void @tgt_split_barrier(i1 noundef %c) {
  br i1 %c, label %then, label %else
then:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
else:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}

; expect: miscompile ub
; reversed: bounded lanes=4
define void @src_split_aligned_barrier(i1 noundef %c) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}
define void @tgt_split_aligned_barrier(i1 noundef %c) {
  br i1 %c, label %then, label %else
then:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
else:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; expect: miscompile value
define i32 @src_shared_load_crosses() {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %r = load i32, ptr addrspace(3) @shared
  ret i32 %r
}
define i32 @tgt_shared_load_crosses() {
  %r = load i32, ptr addrspace(3) @shared
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret i32 %r
}

; expect: miscompile memory
define void @src_shared_store_crosses() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %p = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  store i32 1, ptr addrspace(3) %p
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  store i32 2, ptr addrspace(3) %p
  ret void
}
define void @tgt_shared_store_crosses() {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %p = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  store i32 2, ptr addrspace(3) %p
  ret void
}

; expect: bounded lanes=4
define i32 @src_private_memory_crosses(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt_private_memory_crosses(i32 %x) {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret i32 %x
}
