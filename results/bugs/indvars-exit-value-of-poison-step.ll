; LLVM 22, miscompile: the exit value is poison if the step is, though the loop never adds it.
; lockstep check results/bugs/indvars-exit-value-of-poison-step.ll --llvm 22 --passes 'loop(indvars)'

define i16 @f(i16 %a0, i8 %a1, i16 %a2, i8 %a3) {
entry:
  br label %bb1

bb1:
  %v1 = phi i16 [ %v3, %bb1 ], [ %a0, %entry ]
  %v2 = phi i8 [ %v4, %bb1 ], [ %a1, %entry ]
  %v3 = add i16 %v1, %a2
  %v4 = add i8 %v2, 1
  %v5 = icmp ult i8 %v4, %a3
  br i1 %v5, label %bb1, label %bb2

bb2:
  ret i16 %v1
}
