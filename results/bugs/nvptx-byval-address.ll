; LLVM 22, crash: taking the address of a byval parameter gives a MOV64_PARAM that the machine verifier rejects.
; lockstep check results/bugs/nvptx-byval-address.ll --llvm 22 --target nvptx64

define ptr @f(ptr byval([4 x half]) %a) {
  ret ptr %a
}
