; LLVM 22, miscompile: a select whose condition may be poison becomes a branch.
; lockstep check results/bugs/unswitch-select-becomes-branch.ll --llvm 22 --passes 'loop-mssa(simple-loop-unswitch<nontrivial>)'

define i16 @f(i1 %a0, i1 %a1, i1 %a2, i1 %a3, i16 %a4, i16 %a5, i16 %a6) {
entry:
  br label %bb1

bb1:
  %v1 = select i1 %a0, i1 %a1, i1 %a2
  %v2 = select i1 %a3, i1 %v1, i1 false
  %v3 = select i1 %v2, i16 %a4, i16 %a5
  %v4 = trunc i16 %a6 to i1
  br i1 %v4, label %bb1, label %bb2

bb2:
  ret i16 %v3
}
