; LLVM 22, miscompile: a store through a masked pointer is taken to overwrite one through the unmasked pointer.
; lockstep check results/bugs/dse-ptrmask.ll --llvm 22 --passes dse

define void @f(ptr %a0, i64 %a1, i8 %a2, i64 %a3, i8 %a4) {
entry:
  %v1 = getelementptr i8, ptr %a0, i64 %a1
  store i8 %a2, ptr %v1, align 1
  %v2 = call ptr @llvm.ptrmask.p0.i64(ptr %v1, i64 %a3)
  store i8 %a4, ptr %v2, align 1
  ret void
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
