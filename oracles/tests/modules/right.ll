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

;; pair uniform-nan
target triple = "amdgcn-amd-amdhsa"
declare float @llvm.amdgcn.readfirstlane.f32(float) convergent
define float @f(float inreg %x) convergent { %g = fadd float %x, 1.0
 %r = call float @llvm.amdgcn.readfirstlane.f32(float %g)
 ret float %r }
;; becomes
target triple = "amdgcn-amd-amdhsa"
declare float @llvm.amdgcn.readfirstlane.f32(float) convergent
define float @f(float inreg %x) convergent { %g = fadd float %x, 1.0
 %r = call float @llvm.amdgcn.readfirstlane.f32(float %g)
 ret float %g }

;; pair reduce-fmax-order
define float @f(<4 x float> %v) { %s = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3,i32 1,i32 0,i32 2>
 %r = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %v)
 ret float %r }
;; becomes
define float @f(<4 x float> %v) { %s = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3,i32 1,i32 0,i32 2>
 %r = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %s)
 ret float %r }

;; pair escaped-copy-is-gone
declare void @keep(ptr) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @later()
define internal void @callee(ptr byval(i32) %copy) {
  call void @keep(ptr %copy)
  ret void
}
define void @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @callee(ptr byval(i32) %slot)
  call void @later()
  ret void
}
;; becomes
declare void @keep(ptr) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @later()
define internal void @callee(ptr byval(i32) %copy) {
  call void @keep(ptr %copy)
  ret void
}
define void @f(i32 %x) {
  %slot = alloca i32
  call void @callee(ptr byval(i32) %slot)
  call void @later()
  ret void
}

;; pair fuse-one-of-two-products
declare float @llvm.fma.f32(float, float, float)
define float @f(float noundef %a, float noundef %b, float noundef %c, float noundef %d) {
  %p = fmul contract float %a, %b
  %q = fmul contract float %c, %d
  %r = fadd contract float %p, %q
  ret float %r
}
;; becomes
declare float @llvm.fma.f32(float, float, float)
define float @f(float noundef %a, float noundef %b, float noundef %c, float noundef %d) {
  %q = fmul contract float %c, %d
  %r = call contract float @llvm.fma.f32(float %a, float %b, float %q)
  ret float %r
}

;; pair fuse-a-flushed-product
declare float @llvm.fma.f32(float, float, float)
attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
define float @f(float noundef %a) #0 {
  %p = fmul contract float %a, 0.5
  %r = fadd contract float %p, %a
  ret float %r
}
;; becomes
declare float @llvm.fma.f32(float, float, float)
attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
define float @f(float noundef %a) #0 {
  %r = call contract float @llvm.fma.f32(float %a, float 0.5, float %a)
  ret float %r
}

;; pair fuse-a-loose-product
declare float @llvm.fma.f32(float, float, float)
define float @f(float noundef %a, float noundef %b) {
  %p = fmul arcp contract float %a, %b
  %q = fmul float %a, %b
  %r = fsub contract float %p, %q
  ret float %r
}
;; becomes
declare float @llvm.fma.f32(float, float, float)
define float @f(float noundef %a, float noundef %b) {
  %q = fmul float %a, %b
  %n = fneg float %q
  %r = call contract float @llvm.fma.f32(float %a, float %b, float %n)
  ret float %r
}

;; pair mustprogress-over-a-spinning-callee
define void @spin() {
e:
  br label %l
l:
  br label %l
}
define void @f() {
  call void @spin()
  ret void
}
;; becomes
define void @spin() {
e:
  br label %l
l:
  br label %l
}
define void @f() mustprogress {
  call void @spin()
  ret void
}

;; pair undef-through-lanes
define i16 @f() {
  %s = select i1 undef, i16 0, i16 -1
  ret i16 %s
}
;; becomes
define i16 @f() {
  %s = select i1 undef, i16 0, i16 -1
  %v = bitcast i16 %s to <2 x i8>
  %r = bitcast <2 x i8> %v to i16
  ret i16 %r
}

;; pair undef-condition-of-a-vector
define i16 @f() {
  %s = select i1 undef, i16 0, i16 -1
  ret i16 %s
}
;; becomes
define i16 @f() {
  %s = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 -1, i8 -1>
  %r = bitcast <2 x i8> %s to i16
  ret i16 %r
}

;; pair undef-base-of-each-lane
define <2 x ptr> @f() {
  %v = getelementptr i16, ptr undef, <2 x i32> zeroinitializer
  ret <2 x ptr> %v
}
;; becomes
define <2 x ptr> @f() {
  ret <2 x ptr> undef
}

;; pair offset-from-null-as-a-number
declare i8 @pure(ptr) nounwind willreturn memory(none)
define i8 @f() {
  %v = call i8 @pure(ptr getelementptr (i16, ptr null, i64 -128))
  ret i8 %v
}
;; becomes
declare i8 @pure(ptr) nounwind willreturn memory(none)
define i8 @f() {
  %v = call i8 @pure(ptr inttoptr (i64 -256 to ptr))
  ret i8 %v
}

;; pair store-of-nibbles
define void @f(<4 x i4> %v, ptr %p) {
  %b = bitcast <4 x i4> %v to <2 x i8>
  store <2 x i8> %b, ptr %p, align 1
  ret void
}
;; becomes
define void @f(<4 x i4> %v, ptr %p) {
  store <4 x i4> %v, ptr %p, align 1
  ret void
}

;; pair noalias-where-null-is-an-address
declare void @opaque()
define i8 @f(i8 %x, ptr addrspace(1) noalias %p) {
  store i8 %x, ptr addrspace(1) %p
  call void @opaque()
  %v = load i8, ptr addrspace(1) %p
  ret i8 %v
}
;; becomes
declare void @opaque()
define i8 @f(i8 %x, ptr addrspace(1) noalias %p) {
  store i8 %x, ptr addrspace(1) %p
  call void @opaque()
  ret i8 %x
}

;; pair callee-confined-to-the-stack
declare void @update(ptr) nounwind willreturn memory(argmem: readwrite)
define internal void @g() {
  %a = alloca i32
  call void @update(ptr %a)
  ret void
}
define i8 @f(ptr %p) {
  call void @g()
  %v = load i8, ptr %p
  ret i8 %v
}
;; becomes
declare void @update(ptr) nounwind willreturn memory(argmem: readwrite)
define internal void @g() nofree nosync memory(none) {
  %a = alloca i32
  call void @update(ptr %a)
  ret void
}
define i8 @f(ptr %p) nofree nosync memory(argmem: read) {
  call void @g()
  %v = load i8, ptr %p
  ret i8 %v
}

;; pair pointers-in-a-vector-argument
declare void @update(<2 x ptr>, ptr) nounwind willreturn memory(argmem: readwrite)
define void @f(<2 x ptr> %v) {
  %a = alloca i32
  call void @update(<2 x ptr> %v, ptr %a)
  ret void
}
;; becomes
define void @f(<2 x ptr> %v) {
  ret void
}

;; pair write-through-an-offset-from-null
declare void @update(ptr) nounwind willreturn memory(argmem: readwrite)
define void @f() {
  %p = getelementptr i8, ptr null, i64 -9
  call void @update(ptr %p)
  ret void
}
;; becomes
declare void @update(ptr) nounwind willreturn memory(argmem: readwrite)
define void @f() {
  call void @update(ptr inttoptr (i64 -9 to ptr))
  ret void
}

;; pair event-reads-through-an-offset-from-null
declare void @show(ptr) nounwind willreturn memory(argmem: read, inaccessiblemem: readwrite)
define void @f() {
  %p = getelementptr i8, ptr null, i64 -9
  call void @show(ptr %p)
  ret void
}
;; becomes
declare void @show(ptr) nounwind willreturn memory(argmem: read, inaccessiblemem: readwrite)
define void @f() {
  call void @show(ptr inttoptr (i64 -9 to ptr))
  ret void
}

;; pair memset-of-undef-loaded
define i32 @f() {
  %a = alloca i32
  call void @llvm.memset.p0.i64(ptr %a, i8 undef, i64 4, i1 false)
  %v = load i32, ptr %a
  ret i32 %v
}
;; becomes
define i32 @f() {
  ret i32 undef
}

;; pair memset-of-undef-stored
define i32 @f(ptr %a) {
  call void @llvm.memset.p0.i64(ptr %a, i8 undef, i64 4, i1 false)
  ret i32 0
}
;; becomes
define i32 @f(ptr %a) {
  store i32 undef, ptr %a, align 1
  ret i32 0
}

;; pair two-copies-of-undef
define i16 @f() {
  %a = alloca i8
  %b = alloca i16
  %b1 = getelementptr i8, ptr %b, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b1, ptr %a, i64 1, i1 false)
  %v = load i16, ptr %b
  ret i16 %v
}
;; becomes
define i16 @f() {
  ret i16 undef
}

;; pair gather-of-one-undef
define <2 x i8> @f() {
  %a = alloca i8
  store i8 undef, ptr %a
  %p = getelementptr i8, ptr %a, <2 x i64> zeroinitializer
  %v = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %p, i32 1, <2 x i1> <i1 true, i1 true>, <2 x i8> poison)
  ret <2 x i8> %v
}
;; becomes
define <2 x i8> @f() {
  ret <2 x i8> undef
}

;; pair shuffle-keeps-one-undef
define <2 x i8> @f() {
  %v = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  ret <2 x i8> %v
}
;; becomes
define <2 x i8> @f() {
  %v = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %w = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i8> %w
}

;; pair doubling-fused
define float @f(float %x, float %c) {
  %p = fadd contract float %x, %x
  %s = fadd contract float %p, %c
  ret float %s
}
;; becomes
define float @f(float %x, float %c) {
  %s = call contract float @llvm.fma.f32(float %x, float 2.0, float %c)
  ret float %s
}

;; pair long-memset-of-undef
define i16 @f() {
  %a = alloca [300 x i8]
  call void @llvm.memset.p0.i64(ptr %a, i8 undef, i64 300, i1 false)
  %v = load i16, ptr %a, align 1
  ret i16 %v
}
;; becomes
define i16 @f() {
  ret i16 undef
}

;; pair part-of-a-byte-of-undef
define void @f(ptr %p) {
  store i8 -1, ptr %p
  store i2 undef, ptr %p
  ret void
}
;; becomes
define void @f(ptr %p) {
  store i8 -1, ptr %p
  ret void
}

;; pair masked-load-aligned-by-a-later-lane
declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, i32, <2 x i1>, <2 x i32>)
define <2 x i32> @f(ptr dereferenceable(8) %p) {
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 8, <2 x i1> <i1 false, i1 true>, <2 x i32> poison)
  ret <2 x i32> %v
}
;; becomes
define <2 x i32> @f(ptr dereferenceable(8) %p) {
  %v = load <2 x i32>, ptr %p, align 8
  ret <2 x i32> %v
}

;; pair load-speculated-beside-noalias
define internal i8 @g(ptr noalias %a, ptr dereferenceable(1) %b, i1 %c) {
  store i8 0, ptr %a
  br i1 %c, label %yes, label %no
yes:
  %v = load i8, ptr %b
  ret i8 %v
no:
  ret i8 0
}
define i8 @f(ptr %p, ptr %q, i1 %c) {
  %v = call i8 @g(ptr %p, ptr %q, i1 %c)
  ret i8 %v
}
;; becomes
define internal i8 @g(ptr noalias %a, ptr dereferenceable(1) %b, i1 %c) {
  store i8 0, ptr %a
  %v = load i8, ptr %b
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}
define i8 @f(ptr %p, ptr %q, i1 %c) {
  %v = call i8 @g(ptr %p, ptr %q, i1 %c)
  ret i8 %v
}

;; pair kept-nan-given-to-a-writer
declare void @update(half, ptr) nounwind willreturn memory(argmem: readwrite)
define void @f(half %x, ptr %p) {
  %same = fmul half %x, 1.0
  call void @update(half %same, ptr %p)
  ret void
}
;; becomes
declare void @update(half, ptr) nounwind willreturn memory(argmem: readwrite)
define void @f(half %x, ptr %p) {
  call void @update(half %x, ptr %p)
  ret void
}

;; pair store-through-cast-of-null
define void @f(ptr %p) {
  %cast = addrspacecast ptr %p to ptr addrspace(4)
  store i8 0, ptr addrspace(4) %cast
  ret void
}
;; becomes
define void @f(ptr %p) {
  store i8 0, ptr %p
  ret void
}

;; pair store-that-a-tail-call-cannot-read
declare void @keep(ptr) memory(inaccessiblemem: readwrite)
declare void @g()
define internal void @h() {
  call void @g()
  ret void
}
define void @f() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @keep(ptr %a)
  tail call void @g()
  ret void
}
;; becomes
declare void @keep(ptr) memory(inaccessiblemem: readwrite)
declare void @g()
define internal void @h() {
  call void @g()
  ret void
}
define void @f() {
  %a = alloca i8
  call void @keep(ptr %a)
  tail call void @g()
  ret void
}

;; pair store-that-a-followed-tail-call-cannot-read
declare void @keep(ptr) memory(inaccessiblemem: readwrite)
declare void @g()
define internal void @h() {
  call void @g()
  ret void
}
define void @f() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @keep(ptr %a)
  tail call void @h()
  ret void
}
;; becomes
declare void @keep(ptr) memory(inaccessiblemem: readwrite)
declare void @g()
define internal void @h() {
  call void @g()
  ret void
}
define void @f() {
  %a = alloca i8
  call void @keep(ptr %a)
  tail call void @h()
  ret void
}

;; pair nan-bits-of-undef-are-chosen-at-each-use
define half @f() {
  %v = fsub half undef, 0.0
  ret half %v
}
;; becomes
define half @f() {
  ret half undef
}

;; pair noundef-covers-range-metadata
declare noundef i8 @g()
define i8 @f() {
  %v = call i8 @g(), !range !{i8 0, i8 4}
  %w = freeze i8 %v
  ret i8 %w
}
;; becomes
declare noundef i8 @g()
define i8 @f() {
  %v = call i8 @g(), !range !{i8 0, i8 4}
  ret i8 %v
}

;; pair noundef-of-a-definition-covers-the-range-of-its-call
declare i8 @g()
define internal noundef i8 @h() {
  %v = call i8 @g()
  ret i8 %v
}
define void @f() {
  %v = call range(i8 0, 4) i8 @h()
  ret void
}
;; becomes
declare i8 @g()
define void @f() {
  %v = call noundef range(i8 0, 4) i8 @g()
  ret void
}
