; LLVM 22, miscompile: noundef is added to a result that nofpclass makes poison.
; lockstep check results/bugs/function-attrs-noundef-with-nofpclass.ll --llvm 22 --passes function-attrs

define spir_func nofpclass(zero) bfloat @f() local_unnamed_addr {
entry:
  ret bfloat 0xR0000
}
