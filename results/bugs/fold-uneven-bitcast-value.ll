; LLVM 22, miscompile: a constant bitcast between vectors whose lanes do not divide evenly folds to wrong lanes.
; lockstep check results/bugs/fold-uneven-bitcast-value.ll --llvm 22 --passes instsimplify

define i6 @f(i64 %a0) {
entry:
  %v1 = bitcast <12 x i8> <i8 1, i8 1, i8 1, i8 1, i8 1, i8 1, i8 1, i8 1, i8 1, i8 1, i8 1, i8 1> to <16 x i6>
  %v2 = extractelement <16 x i6> %v1, i64 %a0
  ret i6 %v2
}
