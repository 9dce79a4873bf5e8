; LLVM 22, miscompile: the byte is folded to a 32-bit constant, and the store writes four bytes.
; lockstep check results/bugs/spirv-store-too-wide.ll --llvm 22 --target spirv64 --arg=-O1

define void @f(ptr addrspace(1) %a) {
  %t = trunc i32 0 to i1
  %r = zext i1 %t to i8
  store i8 %r, ptr addrspace(1) %a, align 1
  ret void
}
