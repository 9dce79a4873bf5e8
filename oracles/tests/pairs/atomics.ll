; Atomics, fences and volatile accesses, as one thread sees them.

; expect: miscompile effects
define void @src_volatile_load_stays(ptr %p) {
  %unused = load volatile i32, ptr %p
  ret void
}
define void @tgt_volatile_load_stays(ptr %p) {
  ret void
}

; expect: miscompile effects
define void @src_volatile_store_stays(ptr %p) {
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  ret void
}
define void @tgt_volatile_store_stays(ptr %p) {
  store volatile i32 2, ptr %p
  ret void
}

; expect: proved
define void @src_volatile_store_of_an_equal_value(ptr %p, i32 %x) {
  %y = xor i32 %x, 0
  store volatile i32 %y, ptr %p
  ret void
}
define void @tgt_volatile_store_of_an_equal_value(ptr %p, i32 %x) {
  store volatile i32 %x, ptr %p
  ret void
}

; expect: proved
define i32 @src_subtraction_as_addition(ptr %p) {
  %r = atomicrmw sub ptr %p, i32 1 monotonic
  ret i32 %r
}
define i32 @tgt_subtraction_as_addition(ptr %p) {
  %r = atomicrmw add ptr %p, i32 -1 monotonic
  ret i32 %r
}

; expect: miscompile memory
define i32 @src_signed_maximum(ptr %p) {
  %r = atomicrmw max ptr %p, i32 1 monotonic
  ret i32 %r
}
define i32 @tgt_signed_maximum(ptr %p) {
  %r = atomicrmw umax ptr %p, i32 1 monotonic
  ret i32 %r
}

; expect: proved
define i32 @src_saturating_update(ptr %p) {
  %r = atomicrmw and ptr %p, i32 0 monotonic
  ret i32 %r
}
define i32 @tgt_saturating_update(ptr %p) {
  %r = atomicrmw xchg ptr %p, i32 0 monotonic
  ret i32 %r
}

; expect: proved
define i1 @src_success_flag(ptr %p, i32 %old) {
  %pair = cmpxchg ptr %p, i32 %old, i32 1 monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %r = icmp eq i32 %seen, %old
  ret i1 %r
}
define i1 @tgt_success_flag(ptr %p, i32 %old) {
  %pair = cmpxchg ptr %p, i32 %old, i32 1 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}

; expect: proved
; reversed: miscompile value
define i1 @src_weak_exchange(ptr %p) {
  %pair = cmpxchg weak ptr %p, i32 0, i32 0 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}
define i1 @tgt_weak_exchange(ptr %p) {
  %pair = cmpxchg ptr %p, i32 0, i32 0 monotonic monotonic
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}

; expect: proved
define i32 @src_atomic_on_the_stack(i32 %x) {
  %a = alloca i32
  store i32 5, ptr %a
  %old = atomicrmw add ptr %a, i32 %x monotonic
  %r = load atomic i32, ptr %a monotonic, align 4
  ret i32 %r
}
define i32 @tgt_atomic_on_the_stack(i32 %x) {
  %r = add i32 %x, 5
  ret i32 %r
}

; expect: proved
define i32 @src_arithmetic_across_a_fence(i32 %x) {
  %r = add i32 %x, 1
  fence seq_cst
  ret i32 %r
}
define i32 @tgt_arithmetic_across_a_fence(i32 %x) {
  fence seq_cst
  %r = add i32 %x, 1
  ret i32 %r
}
