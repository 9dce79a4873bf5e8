; LLVM 22, miscompile: a constant moves across a comparison, and samesign stays.
; lockstep check results/bugs/licm-keeps-samesign.ll --llvm 22 --passes 'loop-mssa(licm)'

define void @f(i8 %a0, i8 %a1) {
entry:
  br label %bb1

bb1:
  %v1 = phi i8 [ %a0, %entry ], [ %v2, %bb1 ]
  %v2 = add i8 %v1, %a1
  %v3 = add nsw i8 %v2, 1
  %v4 = icmp samesign sle i8 %v3, 0
  br i1 %v4, label %bb1, label %bb2

bb2:
  ret void
}
