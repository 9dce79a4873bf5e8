; LLVM 22, miscompile: a call is replaced by an equal one whose range metadata makes it poison.
; lockstep check results/bugs/early-cse-keeps-range.ll --llvm 22 --passes early-cse

define i8 @f(i8 %a0, ptr %a1) {
entry:
  %v1 = call i8 @llvm.cttz.i8(i8 %a0, i1 false), !range !0
  store i8 %v1, ptr %a1, align 1
  %v2 = call i8 @llvm.cttz.i8(i8 %a0, i1 false)
  ret i8 %v2
}

declare i8 @llvm.cttz.i8(i8, i1 immarg)

!0 = !{i8 -1, i8 3}
