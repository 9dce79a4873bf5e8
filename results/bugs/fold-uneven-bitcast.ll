; LLVM 22, crash: a constant bitcast between vectors whose lanes do not divide evenly folds to the wrong type.
; lockstep check results/bugs/fold-uneven-bitcast.ll --llvm 22 --passes instsimplify

define <3 x i32> @f() {
entry:
  %v1 = bitcast <2 x i48> <i48 1, i48 1> to <3 x i32>
  ret <3 x i32> %v1
}
