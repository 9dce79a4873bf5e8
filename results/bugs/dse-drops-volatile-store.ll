; LLVM 22, miscompile: a volatile store of zero is removed after a wider store of zero.
; lockstep check results/bugs/dse-drops-volatile-store.ll --llvm 22 --passes dse

define void @f(ptr %a0) {
entry:
  store i64 0, ptr %a0, align 16
  store volatile i8 0, ptr %a0, align 1
  ret void
}
