; AMDGPU's address spaces: 0 generic, 1 global, 3 workgroup, 4 constant, 5 private.
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

; expect: proved
define i32 @src_regions_are_apart(ptr addrspace(1) %p, ptr addrspace(3) %q) {
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(3) %q
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
define i32 @tgt_regions_are_apart(ptr addrspace(1) %p, ptr addrspace(3) %q) {
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(3) %q
  ret i32 1
}

; expect: miscompile value
define i32 @src_generic_may_alias(ptr %p, ptr addrspace(3) %q) {
  store i32 1, ptr %p
  store i32 2, ptr addrspace(3) %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_generic_may_alias(ptr %p, ptr addrspace(3) %q) {
  store i32 1, ptr %p
  store i32 2, ptr addrspace(3) %q
  ret i32 1
}

; expect: proved
define i32 @src_inferred_space(ptr addrspace(3) %p) {
  %g = addrspacecast ptr addrspace(3) %p to ptr
  %q = getelementptr inbounds i32, ptr %g, i64 2
  %r = load i32, ptr %q
  ret i32 %r
}
define i32 @tgt_inferred_space(ptr addrspace(3) %p) {
  %q = getelementptr inbounds i32, ptr addrspace(3) %p, i32 2
  %r = load i32, ptr addrspace(3) %q
  ret i32 %r
}

; expect: miscompile ub
define i32 @src_guessed_space(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_guessed_space(ptr %p) {
  %q = addrspacecast ptr %p to ptr addrspace(3)
  %r = load i32, ptr addrspace(3) %q
  ret i32 %r
}

; expect: proved
define amdgpu_kernel void @src_kernel_argument_is_global(ptr %p) {
  store i32 1, ptr %p
  ret void
}
define amdgpu_kernel void @tgt_kernel_argument_is_global(ptr %p) {
  %q = addrspacecast ptr %p to ptr addrspace(1)
  store i32 1, ptr addrspace(1) %q
  ret void
}

; expect: proved
define ptr addrspace(3) @src_round_trip(ptr addrspace(3) %p) {
  %g = addrspacecast ptr addrspace(3) %p to ptr
  %r = addrspacecast ptr %g to ptr addrspace(3)
  ret ptr addrspace(3) %r
}
define ptr addrspace(3) @tgt_round_trip(ptr addrspace(3) %p) {
  ret ptr addrspace(3) %p
}

; expect: proved
define ptr addrspace(3) @src_narrow_pointer(ptr addrspace(3) %p, i64 %i) {
  %r = getelementptr i8, ptr addrspace(3) %p, i64 %i
  ret ptr addrspace(3) %r
}
define ptr addrspace(3) @tgt_narrow_pointer(ptr addrspace(3) %p, i64 %i) {
  %j = trunc i64 %i to i32
  %r = getelementptr i8, ptr addrspace(3) %p, i32 %j
  ret ptr addrspace(3) %r
}

; expect: miscompile value
define ptr addrspace(1) @src_wide_pointer(ptr addrspace(1) %p, i64 %i) {
  %r = getelementptr i8, ptr addrspace(1) %p, i64 %i
  ret ptr addrspace(1) %r
}
define ptr addrspace(1) @tgt_wide_pointer(ptr addrspace(1) %p, i64 %i) {
  %j = trunc i64 %i to i32
  %r = getelementptr i8, ptr addrspace(1) %p, i32 %j
  ret ptr addrspace(1) %r
}

; expect: proved
define i32 @src_constant_memory(ptr addrspace(4) %p, ptr addrspace(1) %q) {
  store i32 2, ptr addrspace(1) %q
  %r = load i32, ptr addrspace(4) %p
  ret i32 %r
}
define i32 @tgt_constant_memory(ptr addrspace(4) %p, ptr addrspace(1) %q) {
  %r = load i32, ptr addrspace(4) %p
  store i32 2, ptr addrspace(1) %q
  ret i32 %r
}

; expect: proved
define i32 @src_private_through_generic(i32 %x) {
  %a = alloca i32, addrspace(5)
  %g = addrspacecast ptr addrspace(5) %a to ptr
  store i32 %x, ptr %g
  %r = load i32, ptr addrspace(5) %a
  ret i32 %r
}
define i32 @tgt_private_through_generic(i32 %x) {
  ret i32 %x
}

; expect: miscompile value
define i1 @src_address_zero_is_valid(ptr addrspace(3) %p) {
  store i8 0, ptr addrspace(3) %p
  %r = icmp eq ptr addrspace(3) %p, null
  ret i1 %r
}
define i1 @tgt_address_zero_is_valid(ptr addrspace(3) %p) {
  store i8 0, ptr addrspace(3) %p
  ret i1 false
}
