; Right transformations, which must never be called miscompiles.
; Each pair is two whole modules, judged at @f.

;; pair arg-not-internal
@g = internal global i32 0
define i32 @f(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  %v = load i32, ptr @g
  ret i32 %v
}
;; becomes
@g = internal global i32 0
define i32 @f(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  %v = load i32, ptr @g
  ret i32 1
}

;; pair callslot
declare void @g(ptr captures(none)) nounwind willreturn memory(argmem: write)
define i32 @f(ptr noalias writable dereferenceable(4) align 4 %d) {
  %a = alloca i32
  call void @g(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %a, i64 4, i1 false)
  ret i32 0
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
;; becomes
declare void @g(ptr captures(none)) nounwind willreturn memory(argmem: write)
define i32 @f(ptr noalias writable dereferenceable(4) align 4 %d) {
  call void @g(ptr %d)
  ret i32 0
}

;; pair mixed-dse
declare void @g(ptr)
define void @f(ptr %p) {
  store i32 1, ptr %p
  call void @g(ptr %p) memory(write) nounwind willreturn
  store i32 2, ptr %p
  call void @g(ptr %p)
  ret void
}
;; becomes
declare void @g(ptr)
define void @f(ptr %p) {
  call void @g(ptr %p) memory(write) nounwind willreturn
  store i32 2, ptr %p
  call void @g(ptr %p)
  ret void
}

;; pair mixed-dse2
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  store i32 1, ptr %p
  call void @g(ptr readnone captures(none) %p)
  store i32 2, ptr %p
  call void @g(ptr %p)
  ret void
}
;; becomes
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  call void @g(ptr readnone captures(none) %p)
  store i32 2, ptr %p
  call void @g(ptr %p)
  ret void
}

;; pair nonans-attr
define float @f(float %a, float %b) #0 {
  %c = fcmp olt float %a, %b
  %r = select i1 %c, float %a, float %b
  ret float %r
}
attributes #0 = { "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" }
;; becomes
define float @f(float %a, float %b) #0 {
  %c = fcmp olt float %a, %b
  %r = call float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}
declare float @llvm.minnum.f32(float, float)
attributes #0 = { "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" }

;; pair outlined-allocas
define internal i1 @g() {
  %a = alloca i32
  %b = alloca i32
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
define i1 @f() {
  ret i1 false
}
;; becomes
define internal i1 @g() {
  %a = alloca i32
  %b = alloca i32
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
define i1 @f() {
  %c = call i1 @g()
  ret i1 %c
}

;; pair scoped-memcheck
define i32 @f(i32 %x) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  ret i32 %x
}
declare void @llvm.lifetime.start.p0(ptr)
;; becomes
define i32 @f(i32 %x) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %c = icmp ne ptr %a, %b
  call void @llvm.assume(i1 %c)
  ret i32 %x
}
declare void @llvm.assume(i1)
declare void @llvm.lifetime.start.p0(ptr)

;; pair unsafe-attr
define float @f(float %a) #0 {
  %r = fadd float %a, 0.000000e+00
  ret float %r
}
attributes #0 = { "no-signed-zeros-fp-math"="true" }
;; becomes
define float @f(float %a) #0 {
  %r = fadd float %a, 0.000000e+00
  ret float %a
}
attributes #0 = { "no-signed-zeros-fp-math"="true" }

;; pair flat-size
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) #0 {
  %v = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %v, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
;; becomes
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) #0 {
  %v = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  store i32 %v, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }

;; pair live-scoped-apart
define i1 @f() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %c = icmp eq ptr %a, %b
  ret i1 false
}
declare void @llvm.lifetime.start.p0(ptr)
;; becomes
define i1 @f() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
declare void @llvm.lifetime.start.p0(ptr)

;; pair maxntid
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @f(ptr addrspace(1) %p) #0 {
  %v = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %v, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
attributes #0 = { "nvvm.maxntid"="64" }
;; becomes
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @f(ptr addrspace(1) %p) #0 {
  %v = call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %v, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
attributes #0 = { "nvvm.maxntid"="64" }

;; pair null-offset
define ptr @f() {
  %p = getelementptr i8, ptr null, i32 1
  ret ptr %p
}
;; becomes
define ptr @f() {
  ret ptr inttoptr (i64 1 to ptr)
}

;; pair poison-written-through
define void @f(ptr %a0, i32 %a1, ptr %a2, i32 %a3) {
entry:
  %v1 = call i32 @callee(ptr byval([4 x i32]) %a0, i32 %a1)
  %v2 = call i32 @callee(ptr byval([4 x i32]) %a2, i32 %a3)
  ret void
}
define internal i32 @callee(ptr byval([4 x i32]) align 4 %a0, i32 range(i32 0, 5) %a1) {
entry:
  %v1 = sext i32 %a1 to i64
  %v2 = getelementptr i32, ptr %a0, i64 %v1
  call void @g(i32 %a1, ptr %v2)
  ret i32 0
}
declare void @g(i32, ptr)
;; becomes
define void @f(ptr %a0, i32 %a1, ptr %a2, i32 %a3) {
entry:
  %0 = alloca [4 x i32], align 4
  %1 = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %0, ptr %a0, i64 16, i1 false)
  %v1 = sext i32 %a1 to i64
  %v2 = getelementptr i32, ptr %0, i64 %v1
  call void @g(i32 %a1, ptr %v2)
  call void @llvm.memcpy.p0.p0.i64(ptr %1, ptr %a2, i64 16, i1 false)
  %v1.1 = sext i32 %a3 to i64
  %v2.1 = getelementptr i32, ptr %1, i64 %v1.1
  call void @g(i32 %a3, ptr %v2.1)
  ret void
}
declare void @g(i32, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

;; pair reqd-size
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) !reqd_work_group_size !0 {
  %v = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %v, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
!0 = !{i32 64, i32 1, i32 1}
;; becomes
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) !reqd_work_group_size !0 {
  %v = call range(i32 0, 64) i32 @llvm.amdgcn.workitem.id.x()
  store i32 %v, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
!0 = !{i32 64, i32 1, i32 1}

;; pair spin-acquire-mustprogress
define void @f(ptr %p) {
  br label %l
l:
  %v = load atomic i32, ptr %p acquire, align 4
  %c = icmp eq i32 %v, 0
  br i1 %c, label %l, label %x
x:
  ret void
}
;; becomes
define void @f(ptr %p) mustprogress {
  br label %l
l:
  %v = load atomic i32, ptr %p acquire, align 4
  %c = icmp eq i32 %v, 0
  br i1 %c, label %l, label %x
x:
  ret void
}

;; pair unread-byval
define void @f(ptr %p) {
  call void @g(ptr byval(i32) %p)
  ret void
}
define internal void @g(ptr byval(i32) %p) {
  ret void
}
;; becomes
define void @f(ptr readnone %p) memory(none) {
  call void @g(ptr byval(i32) %p)
  ret void
}
define internal void @g(ptr readnone byval(i32) %p) memory(none) {
  ret void
}

;; pair volatile-narrowed
target triple = "nvptx64-nvidia-cuda"
define void @f(ptr addrspace(1) %p, i64 %x) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  store volatile i64 %x, ptr %q
  ret void
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
define void @f(ptr addrspace(1) %p, i64 %x) {
  store volatile i64 %x, ptr addrspace(1) %p
  ret void
}

;; pair wave-fadd-scan-first
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent
define float @f(float %x) convergent {
  %n = fneg float %x
  %a = call nnan float @llvm.genx.GenISA.WaveAll.f32(float %x, i8 11, i1 true, i32 0)
  ret float %a
}
;; becomes
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent
define float @f(float %x) convergent {
  %n = fneg float %x
  %b = call nnan float @llvm.genx.GenISA.WaveAll.f32(float %n, i8 12, i1 true, i32 0)
  %a = fneg float %b
  ret float %a
}

;; pair wave-fadd-zero
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent
define float @f() convergent {
  %a = call float @llvm.genx.GenISA.WaveAll.f32(float 0.000000e+00, i8 9, i1 true, i32 0)
  ret float %a
}
;; becomes
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent
define float @f() convergent {
  %a = call float @llvm.genx.GenISA.WaveAll.f32(float 0.000000e+00, i8 9, i1 true, i32 0)
  ret float 0.000000e+00
}

;; pair wave-fmin-uniform
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent
define float @f() convergent {
  %a = call float @llvm.genx.GenISA.WaveAll.f32(float 1.000000e+00, i8 11, i1 true, i32 0)
  ret float %a
}
;; becomes
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent
define float @f() convergent {
  %a = call float @llvm.genx.GenISA.WaveAll.f32(float 1.000000e+00, i8 11, i1 true, i32 0)
  ret float 1.000000e+00
}

;; pair store-before-unread-byval
declare void @g(ptr byval(i32)) memory(inaccessiblemem: readwrite)
define void @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @g(ptr byval(i32) %a)
  ret void
}
;; becomes
declare void @g(ptr byval(i32)) memory(inaccessiblemem: readwrite)
define void @f(i32 %x) {
  %a = alloca i32
  call void @g(ptr byval(i32) %a)
  ret void
}

;; pair constant-memory-is-no-access
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(4) noalias %p) {
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}
;; becomes
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(4) noalias readnone %p) memory(none) {
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}

;; pair initializes-through-a-narrow-pointer
target datalayout = "p1:32:32"
define void @f(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 1
  store i8 0, ptr addrspace(1) %q
  ret void
}
;; becomes
target datalayout = "p1:32:32"
define void @f(ptr addrspace(1) initializes((1, 2)) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 1
  store i8 0, ptr addrspace(1) %q
  ret void
}

;; pair hinted-float-reduction
define bfloat @f(i1 %a0, i1 %a1, bfloat %a2, bfloat %a3, i16 %a4) {
entry:
  %v1 = and i1 %a0, %a1
  br i1 %v1, label %bb1, label %bb2

bb1:
  %v2 = phi bfloat [ %a2, %entry ], [ %v5, %bb2 ]
  ret bfloat %v2

bb2:
  %v3 = phi bfloat [ %v5, %bb2 ], [ %a3, %entry ]
  %v4 = phi i16 [ %v6, %bb2 ], [ 0, %entry ]
  %v5 = fadd bfloat %v3, %a2
  %v6 = add i16 %v4, 1
  %v7 = icmp eq i16 %v4, %a4
  br i1 %v7, label %bb1, label %bb2, !llvm.loop !2
}

!2 = distinct !{!2, !3, !4}
!3 = !{!"llvm.loop.vectorize.width", i32 2}
!4 = !{!"llvm.loop.vectorize.enable", i1 true}
;; becomes
define bfloat @f(i1 %a0, i1 %a1, bfloat %a2, bfloat %a3, i16 %a4) {
entry:
  %v1 = and i1 %a0, %a1
  br i1 %v1, label %bb1, label %bb2.preheader

bb2.preheader:
  %0 = zext i16 %a4 to i32
  %1 = add nuw nsw i32 %0, 1
  %min.iters.check = icmp ult i32 %1, 2
  br i1 %min.iters.check, label %scalar.ph, label %vector.ph

vector.ph:
  %n.mod.vf = urem i32 %1, 2
  %n.vec = sub i32 %1, %n.mod.vf
  %ind.end = trunc i32 %n.vec to i16
  %2 = insertelement <2 x bfloat> <bfloat 0xR8000, bfloat 0xR8000>, bfloat %a3, i32 0
  %broadcast.splatinsert = insertelement <2 x bfloat> poison, bfloat %a2, i64 0
  %broadcast.splat = shufflevector <2 x bfloat> %broadcast.splatinsert, <2 x bfloat> poison, <2 x i32> zeroinitializer
  br label %vector.body

vector.body:
  %index = phi i32 [ 0, %vector.ph ], [ %index.next, %vector.body ]
  %vec.phi = phi <2 x bfloat> [ %2, %vector.ph ], [ %3, %vector.body ]
  %3 = fadd <2 x bfloat> %vec.phi, %broadcast.splat
  %index.next = add nuw i32 %index, 2
  %4 = icmp eq i32 %index.next, %n.vec
  br i1 %4, label %middle.block, label %vector.body, !llvm.loop !0

middle.block:
  %5 = call bfloat @llvm.vector.reduce.fadd.v2bf16(bfloat 0xR8000, <2 x bfloat> %3)
  %cmp.n = icmp eq i32 %1, %n.vec
  br i1 %cmp.n, label %bb1.loopexit, label %scalar.ph

scalar.ph:
  %bc.resume.val = phi i16 [ %ind.end, %middle.block ], [ 0, %bb2.preheader ]
  %bc.merge.rdx = phi bfloat [ %a3, %bb2.preheader ], [ %5, %middle.block ]
  br label %bb2

bb1.loopexit:
  %v5.lcssa = phi bfloat [ %v5, %bb2 ], [ %5, %middle.block ]
  br label %bb1

bb1:
  %v2 = phi bfloat [ %a2, %entry ], [ %v5.lcssa, %bb1.loopexit ]
  ret bfloat %v2

bb2:
  %v3 = phi bfloat [ %v5, %bb2 ], [ %bc.merge.rdx, %scalar.ph ]
  %v4 = phi i16 [ %v6, %bb2 ], [ %bc.resume.val, %scalar.ph ]
  %v5 = fadd bfloat %v3, %a2
  %v6 = add i16 %v4, 1
  %v7 = icmp eq i16 %v4, %a4
  br i1 %v7, label %bb1.loopexit, label %bb2, !llvm.loop !3
}

declare bfloat @llvm.vector.reduce.fadd.v2bf16(bfloat, <2 x bfloat>) nocallback nofree nosync nounwind willreturn memory(none)

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.isvectorized", i32 1}
!2 = !{!"llvm.loop.unroll.runtime.disable"}
!3 = distinct !{!3, !2, !1}
