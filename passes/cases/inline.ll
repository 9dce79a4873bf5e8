; passes: inline
target datalayout = "e-p5:32:32-A5"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i32, i32 }

define internal i32 @magnitude(i32 %x) {
  %slot = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %slot
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %minus = sub i32 0, %x
  ret i32 %minus
keep:
  %same = load i32, ptr addrspace(5) %slot
  ret i32 %same
}

; fires: call
; lacks: call
define i32 @twice_in_a_block(i32 %x, i1 %c) {
entry:
  %a = call i32 @magnitude(i32 %x)
  %less = add i32 %a, -9
  %b = call i32 @magnitude(i32 %less)
  br i1 %c, label %end, label %other
other:
  br label %end
end:
  %r = phi i32 [ %b, %entry ], [ %a, %other ]
  ret i32 %r
}

define internal i32 @bump_private(ptr addrspace(5) byval(%pair) align 8 %p) {
  %old = load i32, ptr addrspace(5) %p, align 8
  store i32 7, ptr addrspace(5) %p, align 8
  ret i32 %old
}

; fires: call byval
; lacks: addrspacecast
define i32 @byval_on_the_stack(i32 %x) {
  %mine = alloca %pair, align 8, addrspace(5)
  store i32 %x, ptr addrspace(5) %mine
  %a = call i32 @bump_private(ptr addrspace(5) byval(%pair) align 8 %mine)
  %b = load i32, ptr addrspace(5) %mine
  %r = add i32 %a, %b
  ret i32 %r
}

define internal i32 @bump_flat(ptr byval(%pair) align 4 %p) {
  %second = getelementptr %pair, ptr %p, i32 0, i32 1
  %old = load i32, ptr %second
  store i32 7, ptr %second
  ret i32 %old
}

; fires: call byval-cast
; has: addrspacecast ptr addrspace(5)
define i32 @byval_in_the_generic_space(ptr %p) {
  %r = call i32 @bump_flat(ptr byval(%pair) align 4 %p)
  ret i32 %r
}

define internal i32 @read_global(ptr addrspace(1) byval(i32) align 4 %p) {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}

; stays
define i32 @byval_where_the_stack_cannot_be(ptr addrspace(1) %p) {
  %r = call i32 @read_global(ptr addrspace(1) byval(i32) align 4 %p)
  ret i32 %r
}

define internal void @forwards(ptr %p) {
  tail call void @unknown(ptr %p)
  ret void
}

; fires: call
; lacks: tail
define void @tail_call_would_see_the_stack() {
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  %p = addrspacecast ptr addrspace(5) %slot to ptr
  call void @forwards(ptr %p)
  ret void
}

define internal i32 @vote(i1 %p) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %token) ]
  ret i32 %r
}

; fires: call
; has: @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %mine) ]
define i32 @passes_its_token(i1 noundef %p) convergent {
  %mine = call token @llvm.experimental.convergence.entry()
  %r = call i32 @vote(i1 %p) [ "convergencectrl"(token %mine) ]
  ret i32 %r
}

; stays
define i32 @has_no_token(i1 noundef %p) convergent {
  %r = call i32 @vote(i1 %p)
  ret i32 %r
}

define weak i32 @replaceable() {
  ret i32 1
}

define internal float @flushing(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fadd float %x, %x
  ret float %r
}

define internal i32 @two() {
  ret i32 2
}

; stays
define float @callees_that_must_stay(float %x, ptr %p) {
  %a = call i32 @replaceable()
  %b = call i32 @two() noinline
  %c = add i32 %a, %b
  store i32 %c, ptr %p
  %r = call float @flushing(float %x)
  ret float %r
}

; stays
define void @recursive() {
  call void @recursive()
  ret void
}

declare void @unknown(ptr)
declare i32 @llvm.amdgcn.ballot.i32(i1)
declare token @llvm.experimental.convergence.entry()
