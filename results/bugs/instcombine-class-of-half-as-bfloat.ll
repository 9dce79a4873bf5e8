; LLVM 22, crash: a class test of a half that was bitcast to bfloat mixes the two types.
; lockstep check results/bugs/instcombine-class-of-half-as-bfloat.ll --llvm 22 --passes instcombine

define i1 @f(half %a0) {
entry:
  %v1 = bitcast half %a0 to bfloat
  %v2 = call i1 @llvm.is.fpclass.bf16(bfloat %v1, i32 927)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.bf16(bfloat, i32 immarg)
