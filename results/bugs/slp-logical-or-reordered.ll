; LLVM 22, miscompile: the operands of a logical or change places, so poison in the second is no longer guarded.
; lockstep check results/bugs/slp-logical-or-reordered.ll --llvm 22 --passes 'slp-vectorizer -slp-threshold=-20'

define i1 @f(i1 %a0, i1 %a1, i1 %a2) {
entry:
  %v1 = select i1 %a0, i1 true, i1 %a1
  %v2 = select i1 %a1, i1 true, i1 %a2
  %v3 = select i1 %v1, i1 true, i1 %v2
  ret i1 %v3
}
