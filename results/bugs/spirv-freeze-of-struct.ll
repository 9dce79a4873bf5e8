; LLVM 22, crash: a freeze of a struct cannot be selected.
; lockstep check results/bugs/spirv-freeze-of-struct.ll --llvm 22 --passes 'llc -O0 -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_linkonce_odr,+SPV_EXT_shader_atomic_float_min_max -filetype=obj'

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spirv64-unknown-unknown"

define i8 @f({ double, i8 } %a0) {
entry:
  %v1 = freeze { double, i8 } %a0
  %v2 = extractvalue { double, i8 } %v1, 1
  ret i8 %v2
}
