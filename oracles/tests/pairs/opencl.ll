; OpenCL's sub-group builtins and barrier.
target triple = "spir64-unknown-unknown"

declare i32 @_Z20sub_group_reduce_mini(i32) convergent
declare i32 @_Z20sub_group_reduce_minj(i32) convergent
declare i32 @_Z28sub_group_scan_inclusive_addi(i32) convergent
declare i32 @_Z28sub_group_scan_exclusive_addi(i32) convergent
declare i32 @_Z19sub_group_broadcastij(i32, i32) convergent
declare i32 @_Z17sub_group_shuffleij(i32, i32) convergent
declare void @_Z7barrierj(i32) convergent

; expect: miscompile value
define i32 @src_sign_from_mangling(i32 %x) {
  %r = call i32 @_Z20sub_group_reduce_mini(i32 %x)
  ret i32 %r
}
define i32 @tgt_sign_from_mangling(i32 %x) {
  %r = call i32 @_Z20sub_group_reduce_minj(i32 %x)
  ret i32 %r
}

; expect: bounded lanes=4
define i32 @src_scans(i32 %x) {
  %r = call i32 @_Z28sub_group_scan_inclusive_addi(i32 %x)
  ret i32 %r
}
define i32 @tgt_scans(i32 %x) {
  %e = call i32 @_Z28sub_group_scan_exclusive_addi(i32 %x)
  %r = add i32 %e, %x
  ret i32 %r
}

; expect: bounded lanes=16
define i32 @src_broadcast(i32 %x) {
  %r = call i32 @_Z19sub_group_broadcastij(i32 %x, i32 12)
  ret i32 %r
}
define i32 @tgt_broadcast(i32 %x) {
  %r = call i32 @_Z17sub_group_shuffleij(i32 %x, i32 12)
  ret i32 %r
}

; expect: miscompile effects
define void @src_barrier_flags() {
  call void @_Z7barrierj(i32 3)
  ret void
}
define void @tgt_barrier_flags() {
  call void @_Z7barrierj(i32 1)
  ret void
}

; expect: miscompile value
define i32 @src_local_load_crosses(ptr addrspace(3) %p) {
  %a = load i32, ptr addrspace(3) %p
  call void @_Z7barrierj(i32 1)
  %r = load i32, ptr addrspace(3) %p
  ret i32 %r
}
define i32 @tgt_local_load_crosses(ptr addrspace(3) %p) {
  %r = load i32, ptr addrspace(3) %p
  call void @_Z7barrierj(i32 1)
  ret i32 %r
}
