; LLVM 22, miscompile: a lane with a shift amount of 0 becomes a shift by the full width.
; lockstep check results/bugs/instcombine-funnel-shift-zero-lane.ll --llvm 22 --passes instcombine

define <2 x i16> @f(<2 x i16> %a0) {
entry:
  %v1 = call <2 x i16> @llvm.fshl.v2i16(<2 x i16> <i16 0, i16 0>, <2 x i16> %a0, <2 x i16> <i16 0, i16 -1>)
  ret <2 x i16> %v1
}

declare <2 x i16> @llvm.fshl.v2i16(<2 x i16>, <2 x i16>, <2 x i16>)
