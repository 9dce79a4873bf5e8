; LLVM 22, invalid-ir: the maximum over a truncated vector is returned in another type than the function has.
; lockstep check results/bugs/spirv-truncated-reduction-type.ll --llvm 22 --passes 'llc -O0 -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_EXT_shader_atomic_float_min_max -filetype=obj'

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spirv64-unknown-unknown"

define i16 @f(<3 x i32> %a0) {
entry:
  %v1 = trunc <3 x i32> %a0 to <3 x i16>
  %v2 = call i16 @llvm.vector.reduce.smax.v3i16(<3 x i16> %v1)
  ret i16 %v2
}

declare i16 @llvm.vector.reduce.smax.v3i16(<3 x i16>)
