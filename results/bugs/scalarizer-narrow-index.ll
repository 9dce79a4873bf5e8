; LLVM 22, miscompile: lane numbers wrap in an index type too narrow for them, so two lanes are written.
; lockstep check results/bugs/scalarizer-narrow-index.ll --llvm 22 --passes scalarizer

define <8 x float> @f(<8 x float> %a0, float %a1, i2 %a2) {
entry:
  %v1 = insertelement <8 x float> %a0, float %a1, i2 %a2
  ret <8 x float> %v1
}
