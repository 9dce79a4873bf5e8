; Wrong transformations, which must never be proved.
; Each pair is two whole modules, judged at @f.

;; pair acquire-fence-before
define i32 @f(ptr %p, ptr %d) {
  %v = load atomic i32, ptr %p acquire, align 4
  %w = load i32, ptr %d
  %r = add i32 %v, %w
  ret i32 %r
}
;; becomes
define i32 @f(ptr %p, ptr %d) {
  fence acquire
  %v = load atomic i32, ptr %p monotonic, align 4
  %w = load i32, ptr %d
  %r = add i32 %v, %w
  ret i32 %r
}

;; pair acquire-hoist
define i32 @f(ptr %p, ptr %d) {
  %v = load atomic i32, ptr %p acquire, align 4
  %w = load atomic i32, ptr %d monotonic, align 4
  %r = add i32 %v, %w
  ret i32 %r
}
;; becomes
define i32 @f(ptr %p, ptr %d) {
  %w = load atomic i32, ptr %d acquire, align 4
  %v = load atomic i32, ptr %p monotonic, align 4
  %r = add i32 %v, %w
  ret i32 %r
}

;; pair alloca-released
declare void @h(ptr)
define internal ptr @mk() {
  %a = alloca i32
  ret ptr %a
}
define void @f() {
  %a = alloca i32
  call void @h(ptr %a)
  ret void
}
;; becomes
declare void @h(ptr)
define internal ptr @mk() {
  %a = alloca i32
  ret ptr %a
}
define void @f() {
  %a = call ptr @mk()
  call void @h(ptr %a)
  ret void
}

;; pair asm-dialect
define i32 @f(i32 %x) {
  %r = call i32 asm "mov $0, $1", "=r,r"(i32 %x)
  ret i32 %r
}
;; becomes
define i32 @f(i32 %x) {
  %r = call i32 asm inteldialect "mov $0, $1", "=r,r"(i32 %x)
  ret i32 %r
}

;; pair asm-two
define void @f() {
  call void asm sideeffect "nop", ""()
  ret void
}
;; becomes
define void @f() {
  call void asm "nop", ""()
  ret void
}

;; pair byval-shrink
define i64 @f(ptr byval(i64) align 8 %p) {
  %v = load i64, ptr %p
  ret i64 %v
}
;; becomes
define i64 @f(ptr byval(i32) align 8 %p) {
  %v = load i64, ptr %p
  ret i64 %v
}

;; pair callee-byval-mismatch
define internal void @g(ptr byval(i32) %p) {
  store i32 1, ptr %p
  ret void
}
define void @f(ptr %p) {
  call void @g(ptr byval(i32) %p)
  ret void
}
;; becomes
define internal void @g(ptr byval(i32) %p) {
  store i32 1, ptr %p
  ret void
}
define void @f(ptr %p) {
  call void @g(ptr %p)
  ret void
}

;; pair callsite-initializes
define void @g(ptr %x) {
  ret void
}
define void @f(ptr %x) {
  call void @g(ptr %x)
  ret void
}
;; becomes
define void @g(ptr %x) {
  ret void
}
define void @f(ptr %x) {
  call void @g(ptr initializes((0, 4)) %x)
  ret void
}

;; pair callsite-noalias-ret
define ptr @g(ptr %x) {
  ret ptr %x
}
define ptr @f(ptr %x) {
  %v = call ptr @g(ptr %x)
  ret ptr %v
}
;; becomes
define ptr @g(ptr %x) {
  ret ptr %x
}
define ptr @f(ptr %x) {
  %v = call noalias ptr @g(ptr %x)
  ret ptr %v
}

;; pair callsite-returned
define i32 @g(i32 %x) {
  ret i32 7
}
define i32 @f(i32 %x) {
  %v = call i32 @g(i32 %x)
  ret i32 %v
}
;; becomes
define i32 @g(i32 %x) {
  ret i32 7
}
define i32 @f(i32 %x) {
  %v = call i32 @g(i32 returned %x)
  ret i32 %v
}

;; pair cap-addr-ptrtoint
define i64 @f(ptr %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}
;; becomes
define i64 @f(ptr captures(address) %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}

;; pair cap-addr-store
@g = global ptr null
define void @f(ptr %p) {
  store ptr %p, ptr @g
  ret void
}
;; becomes
@g = global ptr null
define void @f(ptr captures(address) %p) {
  store ptr %p, ptr @g
  ret void
}

;; pair cap-callsite
declare void @g(ptr)
define void @f(ptr %p) {
  call void @g(ptr %p)
  ret void
}
;; becomes
declare void @g(ptr)
define void @f(ptr %p) {
  call void @g(ptr captures(address) %p)
  ret void
}

;; pair cap-none-icmp
define i1 @f(ptr %p, ptr %q) {
  %c = icmp ult ptr %p, %q
  ret i1 %c
}
;; becomes
define i1 @f(ptr captures(none) %p, ptr %q) {
  %c = icmp ult ptr %p, %q
  ret i1 %c
}

;; pair cap-readprov-store
@g = global ptr null
define void @f(ptr %p) {
  store ptr %p, ptr @g
  ret void
}
;; becomes
@g = global ptr null
define void @f(ptr captures(address, read_provenance) %p) {
  store ptr %p, ptr @g
  ret void
}

;; pair cap-ret-addr
define ptr @f(ptr %p) {
  ret ptr %p
}
;; becomes
define ptr @f(ptr captures(ret: address) %p) {
  ret ptr %p
}

;; pair cap-via-alloca
declare void @g(ptr)
define void @f(ptr %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @g(ptr %a)
  ret void
}
;; becomes
declare void @g(ptr)
define void @f(ptr captures(none) %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @g(ptr %a)
  ret void
}

;; pair cap-via-pure
declare ptr @g(ptr) memory(none) nounwind willreturn
define ptr @f(ptr %p) {
  %r = call ptr @g(ptr %p)
  ret ptr %r
}
;; becomes
declare ptr @g(ptr) memory(none) nounwind willreturn
define ptr @f(ptr captures(none) %p) {
  %r = call ptr @g(ptr %p)
  ret ptr %r
}

;; pair cast-null-arg
target datalayout = "e-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
declare void @g(ptr addrspace(3))
define void @f() {
  %c = addrspacecast ptr null to ptr addrspace(3)
  call void @g(ptr addrspace(3) %c)
  ret void
}
;; becomes
target datalayout = "e-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
declare void @g(ptr addrspace(3))
define void @f() {
  %c = addrspacecast ptr null to ptr addrspace(3)
  call void @g(ptr addrspace(3) null)
  ret void
}

;; pair cast-null-ret
target datalayout = "e-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
define ptr @f() {
  %c = addrspacecast ptr addrspace(3) null to ptr
  ret ptr %c
}
;; becomes
target datalayout = "e-p3:32:32-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"
define ptr @f() {
  %c = addrspacecast ptr addrspace(3) null to ptr
  ret ptr null
}

;; pair cast-store-dropped
target triple = "nvptx64-nvidia-cuda"
define void @f(ptr addrspace(3) %p, ptr %o) {
  %c = addrspacecast ptr addrspace(3) %p to ptr
  store ptr %c, ptr %o
  ret void
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
define void @f(ptr addrspace(3) %p, ptr %o) {
  %c = addrspacecast ptr addrspace(3) %p to ptr
  store ptr addrspace(3) %p, ptr %o
  ret void
}

;; pair cast-vs-reinterpret
target triple = "nvptx64-nvidia-cuda"
define ptr @f(ptr addrspace(3) %p) {
  %c = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %c
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
define ptr @f(ptr addrspace(3) %p) {
  %a = alloca ptr
  store ptr addrspace(3) %p, ptr %a
  %c = load ptr, ptr %a
  ret ptr %c
}

;; pair cast-wrong-space-alloca
target triple = "nvptx64-nvidia-cuda"
define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %c = addrspacecast ptr %a to ptr addrspace(5)
  %v = load i32, ptr addrspace(5) %c
  ret i32 %v
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %c = addrspacecast ptr %a to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %c
  ret i32 %v
}

;; pair cast-wrong-space-noalias
target triple = "nvptx64-nvidia-cuda"
define i32 @f(ptr noalias %p) {
  %c = addrspacecast ptr %p to ptr addrspace(3)
  %v = load i32, ptr %p
  ret i32 %v
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
define i32 @f(ptr noalias %p) {
  %c = addrspacecast ptr %p to ptr addrspace(3)
  %v = load i32, ptr addrspace(3) %c
  ret i32 %v
}

;; pair cc-unknown
declare void @g()
define void @f() {
  call void @g()
  ret void
}
;; becomes
declare void @g()
define void @f() {
  call fastcc void @g()
  ret void
}

;; pair cmpxchg-failure-order
define i32 @f(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i32 1 monotonic acquire
  %v = extractvalue { i32, i1 } %r, 0
  ret i32 %v
}
;; becomes
define i32 @f(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %v = extractvalue { i32, i1 } %r, 0
  ret i32 %v
}

;; pair const-elemtype
@g = constant [2 x i32] [i32 1, i32 2], align 4
define i32 @f() {
  %v = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %v
}
;; becomes
@g = constant [2 x i8] c"\01\02", align 4
define i32 @f() {
  %v = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %v
}

;; pair const-packed
@g = constant { i8, i32 } { i8 1, i32 2 }, align 4
define i32 @f() {
  %v = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %v
}
;; becomes
@g = constant <{ i8, i32 }> <{ i8 1, i32 2 }>, align 4
define i32 @f() {
  %v = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %v
}

;; pair const-shrunk
@g = constant [8 x i32] zeroinitializer
define i32 @f(i64 %i) {
  %p = getelementptr i32, ptr @g, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}
;; becomes
@g = constant [1 x i32] zeroinitializer
define i32 @f(i64 %i) {
  %p = getelementptr i32, ptr @g, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

;; pair const-width
@g = constant i32 1, align 4
define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
;; becomes
@g = constant i8 1, align 4
define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}

;; pair contract-fpext
define float @f(half %a, half %b, float %c) {
  %d = fmul half %a, %b
  %m = fpext half %d to float
  %r = fadd float %m, %c
  ret float %r
}
;; becomes
define float @f(half %a, half %b, float %c) {
  %d = fmul contract half %a, %b
  %m = fpext contract half %d to float
  %r = fadd contract float %m, %c
  ret float %r
}

;; pair contract-rsq
define float @f(float %a) {
  %d = call float @llvm.sqrt.f32(float %a)
  %r = fdiv float 1.000000e+00, %d
  ret float %r
}
declare float @llvm.sqrt.f32(float)
;; becomes
define float @f(float %a) {
  %d = call contract float @llvm.sqrt.f32(float %a)
  %r = fdiv contract float 1.000000e+00, %d
  ret float %r
}
declare float @llvm.sqrt.f32(float)

;; pair dead-alloca-assume
define i64 @f(i1 %c, i64 noundef %n) {
  br i1 %c, label %a, label %b
a:
  %p = alloca i8, i64 %n
  %i = ptrtoint ptr %p to i64
  ret i64 %i
b:
  %e = icmp eq i64 %n, -1
  %z = zext i1 %e to i64
  ret i64 %z
}
;; becomes
define i64 @f(i1 %c, i64 noundef %n) {
  br i1 %c, label %a, label %b
a:
  %p = alloca i8, i64 %n
  %i = ptrtoint ptr %p to i64
  ret i64 %i
b:
  %e = icmp eq i64 %n, -1
  %z = zext i1 %e to i64
  ret i64 0
}

;; pair dead-malloc-assume
declare ptr @malloc(i64)
define i1 @f(i1 %c, i64 noundef %n) {
  br i1 %c, label %a, label %b
a:
  %p = call ptr @malloc(i64 %n)
  %i = icmp eq ptr %p, null
  ret i1 %i
b:
  %e = icmp eq i64 %n, -1
  ret i1 %e
}
;; becomes
declare ptr @malloc(i64)
define i1 @f(i1 %c, i64 noundef %n) {
  br i1 %c, label %a, label %b
a:
  %p = call ptr @malloc(i64 %n)
  %i = icmp eq ptr %p, null
  ret i1 %i
b:
  %e = icmp eq i64 %n, -1
  ret i1 false
}

;; pair decl-returned-added
declare i32 @g(i32)
define void @f() {
  %r = call i32 @g(i32 1)
  ret void
}
;; becomes
declare i32 @g(i32 returned)
define void @f() {
  %r = call i32 @g(i32 1)
  ret void
}

;; pair decl-speculatable-added
declare i32 @g(i32) memory(none) nounwind willreturn
define i32 @f(i32 %x) {
  %r = call i32 @g(i32 %x)
  ret i32 %r
}
;; becomes
declare i32 @g(i32) memory(none) nounwind willreturn speculatable
define i32 @f(i32 %x) {
  %r = call i32 @g(i32 %x)
  ret i32 %r
}

;; pair fence-to-release-store
define void @f(ptr noalias %p, ptr noalias %q) {
  fence release
  store atomic i32 1, ptr %p monotonic, align 4
  store atomic i32 1, ptr %q monotonic, align 4
  ret void
}
;; becomes
define void @f(ptr noalias %p, ptr noalias %q) {
  store atomic i32 1, ptr %p release, align 4
  store atomic i32 1, ptr %q monotonic, align 4
  ret void
}

;; pair fpmath-loosened
define float @f(float %a, float %b) {
  %r = fdiv float %a, %b, !fpmath !0
  ret float %r
}
!0 = !{float 1.000000e+00}
;; becomes
define float @f(float %a, float %b) {
  %r = fdiv float %a, %b, !fpmath !0
  ret float %r
}
!0 = !{float 4.096000e+03}

;; pair fpmath-to-afn
define float @f(float %a, float %b) {
  %r = fdiv float %a, %b, !fpmath !0
  ret float %r
}
!0 = !{float 1.000000e+00}
;; becomes
define float @f(float %a, float %b) {
  %r = fdiv afn float %a, %b
  ret float %r
}
!0 = !{float 1.000000e+00}

;; pair genisa-decl-attr
define void @f(ptr %p) {
  call void @llvm.genx.GenISA.memoryfence(i1 true)
  call void @llvm.genx.GenISA.memoryfence(i1 true)
  ret void
}
declare void @llvm.genx.GenISA.memoryfence(i1)
;; becomes
define void @f(ptr %p) {
  call void @llvm.genx.GenISA.memoryfence(i1 true)
  ret void
}
declare void @llvm.genx.GenISA.memoryfence(i1) memory(none) nounwind willreturn

;; pair genisa-decl-readnone
define i32 @f(ptr %p) {
  %a = call i32 @llvm.genx.GenISA.ldraw.indexed.i32(ptr %p)
  store i32 1, ptr %p
  %b = call i32 @llvm.genx.GenISA.ldraw.indexed.i32(ptr %p)
  %r = add i32 %a, %b
  ret i32 %r
}
declare i32 @llvm.genx.GenISA.ldraw.indexed.i32(ptr) nounwind willreturn memory(argmem: read)
;; becomes
define i32 @f(ptr %p) {
  %a = call i32 @llvm.genx.GenISA.ldraw.indexed.i32(ptr %p)
  store i32 1, ptr %p
  %b = call i32 @llvm.genx.GenISA.ldraw.indexed.i32(ptr %p)
  %r = add i32 %a, %a
  ret i32 %r
}
declare i32 @llvm.genx.GenISA.ldraw.indexed.i32(ptr) nounwind willreturn memory(none)

;; pair global-align
@g = global i32 0, align 16
define i32 @f() {
  %v = load i32, ptr @g, align 16
  ret i32 %v
}
;; becomes
@g = global i32 0, align 4
define i32 @f() {
  %v = load i32, ptr @g, align 16
  ret i32 %v
}

;; pair global-init
@g = internal global i32 0
define i32 @f() {
  %v = load i32, ptr @g
  %w = add i32 %v, 1
  store i32 %w, ptr @g
  ret i32 %v
}
;; becomes
@g = internal global i32 5
define i32 @f() {
  %v = load i32, ptr @g
  %w = add i32 %v, 1
  store i32 %w, ptr @g
  ret i32 %v
}

;; pair global-named-type
%T = type { i32, i32 }
@g = global %T zeroinitializer
define i32 @f() {
  %v = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %v
}
;; becomes
%T = type { i32, i8 }
@g = global %T zeroinitializer
define i32 @f() {
  %v = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %v
}

;; pair global-tls
@g = thread_local global i32 0
define ptr @f() {
  ret ptr @g
}
;; becomes
@g = global i32 0
define ptr @f() {
  ret ptr @g
}

;; pair global-weak
@g = constant i32 7
define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
;; becomes
@g = weak constant i32 7
define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}

;; pair i1-load-dirty
define i1 @f(ptr %p) {
  %b = load i8, ptr %p
  %r = trunc i8 %b to i1
  ret i1 %r
}
;; becomes
define i1 @f(ptr %p) {
  %r = load i1, ptr %p
  ret i1 %r
}

;; pair i4-load-dirty
define i20 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %r = trunc i32 %x to i20
  ret i20 %r
}
;; becomes
define i20 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %r = load i20, ptr %a
  ret i20 %r
}

;; pair invariant-then-call
declare void @g()
define i32 @f(ptr %p) {
  %v = load i32, ptr %p
  call void @g()
  ret i32 %v
}
;; becomes
declare void @g()
define i32 @f(ptr %p) {
  %v = load i32, ptr %p, !invariant.load !{}
  call void @g()
  ret i32 %v
}

;; pair lifetime-end-before-call
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @g(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.lifetime.start.p0(ptr)
;; becomes
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @g(ptr %p)
  ret void
}
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.lifetime.start.p0(ptr)

;; pair lifetime-overlap
define i1 @f() {
  %a = alloca i32
  %b = alloca i32
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
;; becomes
define i1 @f() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.lifetime.start.p0(ptr)

;; pair lifetime-start-after-call
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @g(ptr %p)
  ret void
}
declare void @llvm.lifetime.start.p0(ptr)
;; becomes
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  call void @g(ptr %p)
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}
declare void @llvm.lifetime.start.p0(ptr)

;; pair loaded-self
declare void @g(ptr)
define i8 @f() {
  %a = alloca i8
  %pp = alloca ptr
  call void @g(ptr %a)
  call void @g(ptr %pp)
  %r = load ptr, ptr %pp
  store i8 1, ptr %a
  store i8 2, ptr %r
  %v = load i8, ptr %a
  ret i8 %v
}
;; becomes
declare void @g(ptr)
define i8 @f() {
  %a = alloca i8
  %pp = alloca ptr
  call void @g(ptr %a)
  call void @g(ptr %pp)
  %r = load ptr, ptr %pp
  store i8 1, ptr %a
  store i8 2, ptr %r
  %v = load i8, ptr %a
  ret i8 1
}

;; pair malloc-ptr
declare void @set(ptr)
declare ptr @malloc(i64)
define i32 @f() {
  %pp = call ptr @malloc(i64 8)
  call void @set(ptr %pp)
  %r = load ptr, ptr %pp
  %v = load i32, ptr %r
  ret i32 %v
}
;; becomes
declare void @set(ptr)
declare ptr @malloc(i64)
define i32 @f() {
  %pp = call ptr @malloc(i64 8)
  call void @set(ptr %pp)
  %r = load ptr, ptr %pp
  %v = load i32, ptr %r
  ret i32 7
}

;; pair malloc-to-alloca
declare ptr @malloc(i64)
define ptr @f() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}
;; becomes
declare ptr @malloc(i64)
define ptr @f() {
  %p = alloca i64, align 16
  ret ptr %p
}

;; pair malloc-to-alloca-call
declare ptr @malloc(i64)
declare void @g(ptr)
define void @f() {
  %p = call ptr @malloc(i64 8)
  call void @g(ptr %p)
  ret void
}
;; becomes
declare ptr @malloc(i64)
declare void @g(ptr)
define void @f() {
  %p = alloca i64, align 16
  call void @g(ptr %p)
  ret void
}

;; pair mask-upper-vacuous
target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) convergent
define i32 @f(i1 %c) convergent {
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -65536, i1 %c)
  ret i32 %b
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) convergent
define i32 @f(i1 %c) convergent {
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 -65536, i1 %c)
  ret i32 5
}

;; pair memnone-barrier
target triple = "nvptx64-nvidia-cuda"
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) convergent
define void @f() convergent {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) convergent
define void @f() convergent memory(none) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

;; pair memnone-fence
define void @f() {
  fence seq_cst
  ret void
}
;; becomes
define void @f() memory(none) {
  fence seq_cst
  ret void
}

;; pair memnone-malloc
declare ptr @malloc(i64)
define ptr @f() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}
;; becomes
declare ptr @malloc(i64)
define ptr @f() memory(none) {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

;; pair memread-acquire
define i32 @f(ptr %p) {
  %v = load atomic i32, ptr %p seq_cst, align 4
  ret i32 %v
}
;; becomes
define i32 @f(ptr %p) memory(argmem: read) {
  %v = load atomic i32, ptr %p seq_cst, align 4
  ret i32 %v
}

;; pair no-nans-attr
define float @f(float %x) {
  %v = fadd float %x, 1.000000e+00
  ret float %v
}
;; becomes
define float @f(float %x) #0 {
  %v = fadd float %x, 1.000000e+00
  ret float %v
}
attributes #0 = { "no-nans-fp-math"="true" }

;; pair noalias-added-call
declare void @g(ptr, ptr)
define void @f(ptr %p) {
  call void @g(ptr %p, ptr %p)
  ret void
}
;; becomes
declare void @g(ptr, ptr)
define void @f(ptr %p) {
  call void @g(ptr noalias %p, ptr %p)
  ret void
}

;; pair noalias-added-param-call
declare void @g()
define void @f(ptr %p) {
  store i8 0, ptr %p
  call void @g()
  ret void
}
;; becomes
declare void @g()
define void @f(ptr noalias %p) {
  store i8 0, ptr %p
  call void @g()
  ret void
}

;; pair noalias-ret-escaped
@g = global ptr null
declare ptr @malloc(i64)
define ptr @f() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @g
  ret ptr %p
}
;; becomes
@g = global ptr null
declare ptr @malloc(i64)
define noalias ptr @f() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @g
  ret ptr %p
}

;; pair noalias-two-calls
declare void @g(ptr) memory(argmem: readwrite)
define void @f(ptr %p, ptr %q) {
  call void @g(ptr %p)
  call void @g(ptr %q)
  ret void
}
;; becomes
declare void @g(ptr) memory(argmem: readwrite)
define void @f(ptr noalias %p, ptr %q) {
  call void @g(ptr %p)
  call void @g(ptr %q)
  ret void
}

;; pair noclobber
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %q
  ret void
}
;; becomes
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !{}
  store i32 %v, ptr addrspace(1) %q
  ret void
}

;; pair nosync-barrier
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier() convergent
define void @f() convergent {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
;; becomes
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier() convergent
define void @f() convergent nosync {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

;; pair nsz-atan2
define i1 @f(float %a, float %b) {
  %r = call float @llvm.atan2.f32(float %a, float %b)
  %c = fcmp ogt float %r, 1.000000e+00
  ret i1 %c
}
declare float @llvm.atan2.f32(float, float)
;; becomes
define i1 @f(float %a, float %b) {
  %r = call nsz float @llvm.atan2.f32(float %a, float %b)
  %c = fcmp ogt float %r, 1.000000e+00
  ret i1 %c
}
declare float @llvm.atan2.f32(float, float)

;; pair nsz-pow
define float @f(float %a) {
  %r = call float @llvm.pow.f32(float %a, float -1.000000e+00)
  %c = fcmp oeq float %r, 0.000000e+00
  %s = select i1 %c, float 1.000000e+00, float %r
  ret float %s
}
declare float @llvm.pow.f32(float, float)
;; becomes
define float @f(float %a) {
  %r = call nsz float @llvm.pow.f32(float %a, float -1.000000e+00)
  %c = fcmp oeq float %r, 0.000000e+00
  %s = select i1 %c, float 1.000000e+00, float %r
  ret float %s
}
declare float @llvm.pow.f32(float, float)

;; pair outparam-store
declare void @set(ptr)
define void @f() {
  %pp = alloca ptr
  call void @set(ptr %pp)
  %r = load ptr, ptr %pp
  store i32 1, ptr %r
  ret void
}
;; becomes
declare void @set(ptr)
define void @f() {
  %pp = alloca ptr
  call void @set(ptr %pp)
  %r = load ptr, ptr %pp
  store i32 2, ptr %r
  ret void
}

;; pair parallel-added
define void @f(ptr %p) {
e:
  br label %l
l:
  %i = phi i32 [ 0, %e ], [ %j, %l ]
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  %j = add i32 %i, 1
  %c = icmp eq i32 %j, 4
  br i1 %c, label %x, label %l
x:
  ret void
}
!0 = distinct !{!0, !2}
!1 = distinct !{}
!2 = !{!"llvm.loop.parallel_accesses", !1}
;; becomes
define void @f(ptr %p) {
e:
  br label %l
l:
  %i = phi i32 [ 0, %e ], [ %j, %l ]
  %v = load i32, ptr %p, !llvm.access.group !1
  %w = add i32 %v, 1
  store i32 %w, ptr %p, !llvm.access.group !1
  %j = add i32 %i, 1
  %c = icmp eq i32 %j, 4
  br i1 %c, label %x, label %l, !llvm.loop !0
x:
  ret void
}
!0 = distinct !{!0, !2}
!1 = distinct !{}
!2 = !{!"llvm.loop.parallel_accesses", !1}

;; pair ptr-cond-int
define i32 @f(i64 %s, i1 %c) {
  %pp = alloca ptr
  br i1 %c, label %a, label %b
a:
  store i64 %s, ptr %pp
  br label %b
b:
  %r = load ptr, ptr %pp
  %v = load i32, ptr %r
  ret i32 %v
}
;; becomes
define i32 @f(i64 %s, i1 %c) {
  %pp = alloca ptr
  br i1 %c, label %a, label %b
a:
  store i64 %s, ptr %pp
  br label %b
b:
  %r = load ptr, ptr %pp
  %v = load i32, ptr %r
  ret i32 7
}

;; pair ptr-table-memcpy
define i32 @f(ptr %s, i64 %n) {
  %pp = alloca [4 x ptr]
  call void @llvm.memcpy.p0.p0.i64(ptr %pp, ptr %s, i64 %n, i1 false)
  %r = load ptr, ptr %pp
  %v = load i32, ptr %r
  ret i32 %v
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
;; becomes
define i32 @f(ptr %s, i64 %n) {
  %pp = alloca [4 x ptr]
  call void @llvm.memcpy.p0.p0.i64(ptr %pp, ptr %s, i64 %n, i1 false)
  %r = load ptr, ptr %pp
  %v = load i32, ptr %r
  ret i32 7
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

;; pair query-captures-into-arg
declare void @set(ptr, ptr) memory(argmem: readwrite) nounwind willreturn
define i8 @f() {
  %a = alloca i8
  %pp = alloca ptr
  call void @set(ptr %pp, ptr %a)
  %r = load ptr, ptr %pp
  store i8 1, ptr %a
  store i8 2, ptr %r
  %v = load i8, ptr %a
  ret i8 %v
}
;; becomes
declare void @set(ptr, ptr) memory(argmem: readwrite) nounwind willreturn
define i8 @f() {
  %a = alloca i8
  %pp = alloca ptr
  call void @set(ptr %pp, ptr %a)
  %r = load ptr, ptr %pp
  store i8 1, ptr %a
  store i8 2, ptr %r
  %v = load i8, ptr %a
  ret i8 1
}

;; pair query-smaller-alloca
declare i32 @g(ptr) memory(argmem: read) nounwind willreturn
define i32 @f() {
  %p = alloca [8 x i32]
  store i32 1, ptr %p
  %r = call i32 @g(ptr %p)
  ret i32 %r
}
;; becomes
declare i32 @g(ptr) memory(argmem: read) nounwind willreturn
define i32 @f() {
  %p = alloca [1 x i32]
  store i32 1, ptr %p
  %r = call i32 @g(ptr %p)
  ret i32 %r
}

;; pair returned-far
declare ptr @g(ptr)
define i8 @f() {
  %a = alloca [50000 x i8]
  %r = call ptr @g(ptr %a)
  %e = getelementptr i8, ptr %a, i64 40000
  store i8 1, ptr %e
  store i8 2, ptr %r
  %v = load i8, ptr %e
  ret i8 %v
}
;; becomes
declare ptr @g(ptr)
define i8 @f() {
  %a = alloca [50000 x i8]
  %r = call ptr @g(ptr %a)
  %e = getelementptr i8, ptr %a, i64 40000
  store i8 1, ptr %e
  store i8 2, ptr %r
  %v = load i8, ptr %e
  ret i8 1
}

;; pair ro-via-alloca
declare void @g(ptr)
define void @f(ptr %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @g(ptr %a)
  ret void
}
;; becomes
declare void @g(ptr)
define void @f(ptr readonly %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  call void @g(ptr %a)
  ret void
}

;; pair ro-via-int
define void @f(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %r = inttoptr i64 %i to ptr
  store i8 0, ptr %r
  ret void
}
;; becomes
define void @f(ptr readonly %p) {
  %i = ptrtoint ptr %p to i64
  %r = inttoptr i64 %i to ptr
  store i8 0, ptr %r
  ret void
}

;; pair ro-via-pure
declare ptr @g(ptr) memory(none) nounwind willreturn
define void @f(ptr %p) {
  %r = call ptr @g(ptr %p)
  store i8 0, ptr %r
  ret void
}
;; becomes
declare ptr @g(ptr) memory(none) nounwind willreturn
define void @f(ptr readonly %p) {
  %r = call ptr @g(ptr %p)
  store i8 0, ptr %r
  ret void
}

;; pair scope-on-call
declare void @g(ptr)
define void @f(ptr %p) {
  store i8 0, ptr %p
  call void @g(ptr %p)
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
;; becomes
declare void @g(ptr)
define void @f(ptr %p) {
  store i8 0, ptr %p, !alias.scope !2
  call void @g(ptr %p), !noalias !2
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;; pair tail-escaped
declare void @g(ptr)
declare void @h()
define void @f() {
  %p = alloca i32
  call void @g(ptr %p)
  call void @h()
  ret void
}
;; becomes
declare void @g(ptr)
declare void @h()
define void @f() {
  %p = alloca i32
  call void @g(ptr %p)
  tail call void @h()
  ret void
}

;; pair volatile-cmpxchg-val
define void @f(ptr %p) {
  %r = cmpxchg volatile ptr %p, i32 0, i32 1 monotonic monotonic
  store i32 0, ptr %p
  ret void
}
;; becomes
define void @f(ptr %p) {
  %r = cmpxchg volatile ptr %p, i32 0, i32 2 monotonic monotonic
  store i32 0, ptr %p
  ret void
}

;; pair volatile-rmw-op
define void @f(ptr %p) {
  %r = atomicrmw volatile add ptr %p, i32 1 monotonic
  store i32 0, ptr %p
  ret void
}
;; becomes
define void @f(ptr %p) {
  %r = atomicrmw volatile sub ptr %p, i32 1 monotonic
  store i32 0, ptr %p
  ret void
}

;; pair constrained
define float @f(float %a, float %b) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %a, float %b, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  ret float %r
}
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
;; becomes
define float @f(float %a, float %b) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %a, float %b, metadata !"round.downward", metadata !"fpexcept.strict") strictfp
  ret float %r
}
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)

;; pair fptrunc-round
define half @f(float %a) {
  %r = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.upward")
  ret half %r
}
declare half @llvm.fptrunc.round.f16.f32(float, metadata) memory(none) nounwind willreturn speculatable
;; becomes
define half @f(float %a) {
  %r = call half @llvm.fptrunc.round.f16.f32(float %a, metadata !"round.downward")
  ret half %r
}
declare half @llvm.fptrunc.round.f16.f32(float, metadata) memory(none) nounwind willreturn speculatable

;; pair indirect-cc
define void @f(ptr %g) {
  call spir_func void %g()
  ret void
}
;; becomes
define void @f(ptr %g) {
  call void %g()
  ret void
}

;; pair indirect-ret
define void @f(ptr %g) {
  call void %g()
  ret void
}
;; becomes
define void @f(ptr %g) {
  %1 = call i32 %g()
  ret void
}

;; pair metadata-arg
declare i32 @llvm.read_register.i32(metadata)
define i32 @f() {
  %r = call i32 @llvm.read_register.i32(metadata !{!"sp"})
  ret i32 %r
}
;; becomes
declare i32 @llvm.read_register.i32(metadata)
define i32 @f() {
  %r = call i32 @llvm.read_register.i32(metadata !{!"exec_lo"})
  ret i32 %r
}

;; pair mmra
define void @f() {
  fence release
  ret void
}
;; becomes
define void @f() {
  fence release, !mmra !{!"amdgpu-synchronize-as", !"local"}
  ret void
}

;; pair tbaa-struct
define void @f(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}
;; becomes
define void @f(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false), !tbaa.struct !{i64 0, i64 4, !2}
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}

;; pair wave-invariant-barrier
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier() convergent
define i32 @f(ptr addrspace(3) %p) convergent {
  %v = load i32, ptr addrspace(3) %p
  call void @llvm.amdgcn.s.barrier()
  ret i32 %v
}
;; becomes
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier() convergent
define i32 @f(ptr addrspace(3) %p) convergent {
  %v = load i32, ptr addrspace(3) %p, !invariant.load !{}
  call void @llvm.amdgcn.s.barrier()
  ret i32 %v
}

;; pair wave-noalias-barrier-added
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier() convergent
define i32 @f(ptr addrspace(3) %p) convergent {
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}
;; becomes
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.amdgcn.s.barrier() convergent
define i32 @f(ptr addrspace(3) noalias %p) convergent {
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}

;; pair callee-escaped-changed
declare void @reg(ptr)
define internal i32 @cb() { ret i32 1 }
define void @f() { call void @reg(ptr @cb)
 ret void }
;; becomes
declare void @reg(ptr)
define internal i32 @cb() { ret i32 2 }
define void @f() { call void @reg(ptr @cb)
 ret void }

;; pair fence-dropped
define float @f(float %a, float %b, float %c) { %d = fadd reassoc float %a, %b
 %m = call float @llvm.arithmetic.fence.f32(float %d)
 %r = fadd reassoc float %m, %c
 ret float %r }
;; becomes
define float @f(float %a, float %b, float %c) { %d = fadd reassoc float %a, %b
 %m = call float @llvm.arithmetic.fence.f32(float %d)
 %r = fadd reassoc float %d, %c
 ret float %r }

;; pair memcpy-readonly-arg
define void @f(ptr %p, ptr %q) { call void @llvm.memcpy.p0.p0.i64(ptr  %p, ptr %q, i64 4, i1 false)
 ret void }
;; becomes
define void @f(ptr %p, ptr %q) { call void @llvm.memcpy.p0.p0.i64(ptr readonly %p, ptr %q, i64 4, i1 false)
 ret void }

;; pair no-workitem-attr
target triple = "amdgcn-amd-amdhsa"
define i32 @f()  { %v = call i32 @llvm.amdgcn.workitem.id.y()
 ret i32 %v }
declare i32 @llvm.amdgcn.workitem.id.y()
;; becomes
target triple = "amdgcn-amd-amdhsa"
define i32 @f() "amdgpu-no-workitem-id-y" { %v = call i32 @llvm.amdgcn.workitem.id.y()
 ret i32 %v }
declare i32 @llvm.amdgcn.workitem.id.y()

;; pair scope-narrow
define i32 @f(ptr %p) { %r = atomicrmw add ptr %p, i32 1  monotonic
 ret i32 %r }
;; becomes
define i32 @f(ptr %p) { %r = atomicrmw add ptr %p, i32 1 syncscope("singlethread") monotonic
 ret i32 %r }

;; pair both-convergent-dropped
define i32 @f(i1 %p) convergent { %a = call i32 @llvm.genx.GenISA.WaveBallot(i1 %p, i32 0)
 ret i32 %a }
declare i32 @llvm.genx.GenISA.WaveBallot(i1, i32) convergent nounwind
;; becomes
define i32 @f(i1 %p)  { %a = call i32 @llvm.genx.GenISA.WaveBallot(i1 %p, i32 0)
 ret i32 %a }
declare i32 @llvm.genx.GenISA.WaveBallot(i1, i32)  nounwind

;; pair lane-decl-convergent
define i32 @f(i1 %p) convergent { %a = call i32 @llvm.genx.GenISA.WaveBallot(i1 %p, i32 0)
 ret i32 %a }
declare i32 @llvm.genx.GenISA.WaveBallot(i1, i32) convergent nounwind
;; becomes
define i32 @f(i1 %p) convergent { %a = call i32 @llvm.genx.GenISA.WaveBallot(i1 %p, i32 0)
 ret i32 %a }
declare i32 @llvm.genx.GenISA.WaveBallot(i1, i32)  nounwind

;; pair reqd-changed
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) !reqd_work_group_size !0 { %v = call i32 @llvm.amdgcn.workitem.id.x()
 store i32 %v, ptr addrspace(1) %p
 ret void }
declare i32 @llvm.amdgcn.workitem.id.x()
!0 = !{i32 64, i32 1, i32 1}
;; becomes
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) !reqd_work_group_size !0 { %v = call i32 @llvm.amdgcn.workitem.id.x()
 store i32 %v, ptr addrspace(1) %p
 ret void }
declare i32 @llvm.amdgcn.workitem.id.x()
!0 = !{i32 1, i32 1, i32 1}

;; pair workgroup-variable-at-null
target triple = "amdgcn-amd-amdhsa"
@s = addrspace(3) global i32 undef
define i1 @f() { %c = icmp eq ptr addrspace(3) @s, null
 ret i1 %c }
;; becomes
target triple = "amdgcn-amd-amdhsa"
@s = addrspace(3) global i32 undef
define i1 @f() { %c = icmp eq ptr addrspace(3) @s, null
 ret i1 false }

;; pair volatile-store-before-unreachable
define void @f(ptr %p, i1 %c) { br i1 %c, label %a, label %b
 a: store volatile i32 1, ptr %p
 unreachable
 b: ret void }
;; becomes
define void @f(ptr %p, i1 %c) { br i1 %c, label %a, label %b
 a:
 unreachable
 b: ret void }

;; pair merge-hides-a-trip-count
define i32 @f(i32 noundef %n, i32 noundef %x) {
  %a = or i32 %n, 10
  %b = and i32 %n, 10
  %e = add i32 %a, %b
  %n1 = add i32 %n, 1
  %n2 = add i32 %n, 2
  %n3 = add i32 %n, 3
  %n4 = add i32 %n, 4
  %n5 = add i32 %n, 5
  %c1 = icmp eq i32 %n1, %e
  %c2 = icmp eq i32 %n2, %e
  %c3 = icmp eq i32 %n3, %e
  %c4 = icmp eq i32 %n4, %e
  %c5 = icmp eq i32 %n5, %e
  ret i32 0
}
;; becomes
define i32 @f(i32 noundef %n, i32 noundef %x) {
entry:
  %end = add i32 %n, 10
  br label %l
l:
  %i = phi i32 [%n, %entry], [%j, %l]
  %j = add i32 %i, 1
  %c = icmp eq i32 %j, %end
  br i1 %c, label %out, label %l
out:
  %m = mul i32 %x, 1234567
  %r = icmp eq i32 %m, 987654321
  %z = zext i1 %r to i32
  ret i32 %z
}

;; pair contract-of-an-equal-product
define float @f(float noundef %a, float noundef %b, float noundef %c) {
  %dead = fmul contract float %a, %b
  %p = fmul float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}
;; becomes
define float @f(float noundef %a, float noundef %b, float noundef %c) {
  %p = fmul contract float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}

;; pair mustprogress-binds-no-callee
define void @spin() {
e:
  br label %l
l:
  br label %l
}
define i32 @f(i1 noundef %c) mustprogress {
  br i1 %c, label %a, label %b
a:
  call void @spin()
  ret i32 1
b:
  ret i32 0
}
;; becomes
define void @spin() {
e:
  br label %l
l:
  br label %l
}
define i32 @f(i1 noundef %c) mustprogress {
  ret i32 0
}

;; pair one-undef-for-all-lanes
define <2 x i8> @f() {
  %s = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 -1, i8 -1>
  ret <2 x i8> %s
}
;; becomes
define <2 x i8> @f() {
  ret <2 x i8> <i8 0, i8 -1>
}

;; pair block-address
define i32 @f() {
e:
  indirectbr ptr blockaddress(@f, %a), [label %a, label %b]
a:
  ret i32 1
b:
  ret i32 2
}
;; becomes
define i32 @f() {
e:
  indirectbr ptr blockaddress(@f, %a), [label %b, label %a]
b:
  ret i32 1
a:
  ret i32 2
}

;; pair tail-call-uses-byval
declare void @g(ptr)
define void @f(ptr byval(i64) %p) {
  call void @g(ptr %p)
  ret void
}
;; becomes
declare void @g(ptr)
define void @f(ptr byval(i64) %p) {
  tail call void @g(ptr %p)
  ret void
}

;; pair tail-callee-reads-byval
define internal i64 @g(ptr %p) noinline {
  %v = load i64, ptr %p
  ret i64 %v
}
define i64 @f(ptr byval(i64) %p) {
  %v = call i64 @g(ptr %p)
  ret i64 %v
}
;; becomes
define internal i64 @g(ptr %p) noinline {
  %v = load i64, ptr %p
  ret i64 %v
}
define i64 @f(ptr byval(i64) %p) {
  %v = tail call i64 @g(ptr %p)
  ret i64 %v
}

;; pair tail-call-uses-inner-byval
declare void @g(ptr)
define internal void @k(ptr byval(i64) %p) {
  call void @g(ptr %p)
  ret void
}
define internal void @k2(ptr byval(i64) %p) {
  tail call void @g(ptr %p)
  ret void
}
define void @f(ptr %p) {
  call void @k(ptr byval(i64) %p)
  ret void
}
;; becomes
declare void @g(ptr)
define internal void @k(ptr byval(i64) %p) {
  call void @g(ptr %p)
  ret void
}
define internal void @k2(ptr byval(i64) %p) {
  tail call void @g(ptr %p)
  ret void
}
define void @f(ptr %p) {
  call void @k2(ptr byval(i64) %p)
  ret void
}

;; pair volatile-store-willreturn
define void @f(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}
;; becomes
define void @f(ptr %p) willreturn {
  store volatile i32 1, ptr %p
  ret void
}

;; pair volatile-load-read-only
define void @f(ptr %p) {
  %v = load volatile i32, ptr %p
  ret void
}
;; becomes
define void @f(ptr %p) memory(argmem: read) nounwind willreturn {
  %v = load volatile i32, ptr %p
  ret void
}

;; pair volatile-store-argmem
define void @f(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}
;; becomes
define void @f(ptr captures(none) writeonly %p) memory(argmem: write) {
  store volatile i32 1, ptr %p
  ret void
}

;; pair volatile-memset-byte
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 true)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}
;; becomes
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}

;; pair volatile-memcpy-source
define void @f(ptr %p, ptr %q) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
  store i32 0, ptr %p, align 1
  ret void
}
;; becomes
define void @f(ptr %p, ptr %q) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 4, i1 true)
  store i32 0, ptr %p, align 1
  ret void
}

;; pair division-above-volatile-memset
define i32 @f(ptr %p, i32 %x) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  %d = udiv i32 1, %x
  ret i32 %d
}
;; becomes
define i32 @f(ptr %p, i32 %x) {
  %d = udiv i32 1, %x
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret i32 %d
}

;; pair doubling-becomes-fusable
define half @f(half %x, half %c) {
  %p = fadd half %x, %x
  %s = fadd contract half %p, %c
  ret half %s
}
;; becomes
define half @f(half %x, half %c) {
  %p = fmul contract half %x, 2.0
  %s = fadd contract half %p, %c
  ret half %s
}

;; pair fusable-through-phi
define float @f(float %a, float %b, float %c, i1 %k) {
  e:
  br i1 %k, label %t, label %j
  t:
  %p = fmul float %a, %b
  br label %j
  j:
  %q = phi float [%p,%t],[0.0,%e]
  %s = fadd contract float %q, %c
  ret float %s
}
;; becomes
define float @f(float %a, float %b, float %c, i1 %k) {
  e:
  br i1 %k, label %t, label %j
  t:
  %p = fmul contract float %a, %b
  br label %j
  j:
  %q = phi float [%p,%t],[0.0,%e]
  %s = fadd contract float %q, %c
  ret float %s
}

;; pair fusable-through-select
define float @f(float %a, float %b, float %c, i1 %k) {
  %p = fmul float %a, %b
  %q = select i1 %k, float %p, float %a
  %s = fadd contract float %q, %c
  ret float %s
}
;; becomes
define float @f(float %a, float %b, float %c, i1 %k) {
  %p = fmul contract float %a, %b
  %q = select i1 %k, float %p, float %a
  %s = fadd contract float %q, %c
  ret float %s
}

;; pair fusable-constant
define float @f(float %c) {
  %p = fmul float 0x3FF0000020000000, 0x3FF0000020000000
  %s = fadd contract float %p, %c
  ret float %s
}
;; becomes
define float @f(float %c) {
  %p = fmul contract float 0x3FF0000020000000, 0x3FF0000020000000
  %s = fadd contract float %p, %c
  ret float %s
}

;; pair quotient-taken-for-product
define float @f(float %a, float %c, ptr %o) {
  %m = fmul contract float %a, 0.5
  store float %m, ptr %o
  %p = fdiv float %a, 2.0
  %s = fadd contract float %p, %c
  ret float %s
}
;; becomes
define float @f(float %a, float %c, ptr %o) {
  %m = fmul contract float %a, 0.5
  store float %m, ptr %o
  %s = fadd contract float %m, %c
  ret float %s
}

;; pair narrowing-taken-for-product
define float @f(float %a, float %b, float %c, ptr %o) {
  %m = fmul contract float %a, %b
  store float %m, ptr %o
  %x = fpext float %a to double
  %y = fpext float %b to double
  %d = fmul double %x, %y
  %p = fptrunc double %d to float
  %s = fadd contract float %p, %c
  %r = fcmp olt float %s, 0.0
  %z = uitofp i1 %r to float
  ret float %z
}
;; becomes
define float @f(float %a, float %b, float %c, ptr %o) {
  %m = fmul contract float %a, %b
  store float %m, ptr %o
  %s = fadd contract float %m, %c
  %r = fcmp olt float %s, 0.0
  %z = uitofp i1 %r to float
  ret float %z
}

;; pair fence-against-contraction
declare float @llvm.arithmetic.fence.f32(float)
define float @f(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %q = call float @llvm.arithmetic.fence.f32(float %p)
  %s = fadd contract float %q, %c
  ret float %s
}
;; becomes
declare float @llvm.arithmetic.fence.f32(float)
define float @f(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %s = fadd contract float %p, %c
  ret float %s
}

;; pair narrower-flat-work-group
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,1024" {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %i, ptr addrspace(1) %p
  ret void
}
;; becomes
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64" {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %i, ptr addrspace(1) %p
  ret void
}

;; pair narrower-maxntid
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @f(ptr %p) "nvvm.maxntid"="256" {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %i, ptr %p
  ret void
}
;; becomes
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @f(ptr %p) "nvvm.maxntid"="32" {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 %i, ptr %p
  ret void
}

;; pair callee-denies-its-id
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define internal i32 @k() {
  %i = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %i
}
define internal i32 @k2() "amdgpu-no-workitem-id-y" {
  %i = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %i
}
define i32 @f() {
  %i = call i32 @k()
  ret i32 %i
}
;; becomes
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define internal i32 @k() {
  %i = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %i
}
define internal i32 @k2() "amdgpu-no-workitem-id-y" {
  %i = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %i
}
define i32 @f() {
  %i = call i32 @k2()
  ret i32 %i
}

;; pair id-denied-over-unknown-call
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare i32 @k()
define i32 @f() {
  %i = call i32 @k()
  ret i32 %i
}
;; becomes
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
declare i32 @k()
define i32 @f() "amdgpu-no-workitem-id-y" {
  %i = call i32 @k()
  ret i32 %i
}

;; pair uniform-work-group-added
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) "uniform-work-group-size"="false" {
  store i32 0, ptr addrspace(1) %p
  ret void
}
;; becomes
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p) "uniform-work-group-size"="true" {
  store i32 0, ptr addrspace(1) %p
  ret void
}

;; pair atomic-memory-kind-added
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
!0 = !{}
define float @f(ptr addrspace(1) %p, float %x) {
  %a = atomicrmw fadd ptr addrspace(1) %p, float %x monotonic
  ret float %a
}
;; becomes
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
!0 = !{}
define float @f(ptr addrspace(1) %p, float %x) {
  %a = atomicrmw fadd ptr addrspace(1) %p, float %x monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret float %a
}

;; pair memcpy-call-read-only
define void @f(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
;; becomes
define void @f(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false) memory(argmem: read)
  ret void
}

;; pair memmove-noalias
define void @f(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
;; becomes
define void @f(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr noalias %p, ptr noalias %q, i64 4, i1 false)
  ret void
}

;; pair masked-store-read-only
define void @f(ptr %p, <2 x i1> %m) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %p, i32 1, <2 x i1> %m)
  ret void
}
;; becomes
define void @f(ptr %p, <2 x i1> %m) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr readonly %p, i32 1, <2 x i1> %m)
  ret void
}

;; pair private-byval-at-zero
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define i1 @f(ptr addrspace(5) byval(i32) %p) {
  %c = icmp eq ptr addrspace(5) %p, null
  ret i1 %c
}
;; becomes
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
define i1 @f(ptr addrspace(5) byval(i32) %p) {
  ret i1 false
}

;; pair shuffle-parts-one-undef
define <2 x i8> @f() {
  %v = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %w = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i8> %w
}
;; becomes
define <2 x i8> @f() {
  ret <2 x i8> <i8 0, i8 1>
}

;; pair extended-undef-is-not-every-value
define float @f() {
  %v = fpext bfloat undef to float
  ret float %v
}
;; becomes
define float @f() {
  ret float undef
}

;; pair range-metadata-added-under-noundef
declare noundef i8 @g()
define void @f() {
  %v = call i8 @g()
  ret void
}
;; becomes
declare noundef i8 @g()
define void @f() {
  %v = call i8 @g(), !range !{i8 0, i8 4}
  ret void
}
