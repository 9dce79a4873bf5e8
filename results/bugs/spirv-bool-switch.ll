; LLVM 22, invalid-ir: the selector of OpSwitch is a boolean.
; lockstep check results/bugs/spirv-bool-switch.ll --llvm 22 --target spirv64

define i32 @f(i1 %a) {
  switch i1 %a, label %no [ i1 true, label %yes ]
yes:
  ret i32 1
no:
  ret i32 0
}
