; passes: simdcf-conformance
%goto32 = type { <32 x i1>, <32 x i1>, i1 }
%join = type { <32 x i1>, i1 }

; fires: lower
; lacks: simdcf
define <32 x i1> @unmasked_region(<32 x i1> %c) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  %saved = call i32 @llvm.genx.simdcf.savemask.v32i1(<32 x i1> %g.em)
  %all = call <32 x i1> @llvm.genx.simdcf.unmask.v32i1(i32 %saved, i32 -1)
  %back = call <32 x i1> @llvm.genx.simdcf.remask.v32i1(<32 x i1> %all, i32 %saved)
  br label %end
end:
  %em = phi <32 x i1> [ %g.em, %entry ], [ %back, %then ]
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i1> %em
}

declare %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1>, <32 x i1>, <32 x i1>)
declare %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1>, <32 x i1>)
declare i32 @llvm.genx.simdcf.savemask.v32i1(<32 x i1>)
declare <32 x i1> @llvm.genx.simdcf.unmask.v32i1(i32, i32)
declare <32 x i1> @llvm.genx.simdcf.remask.v32i1(<32 x i1>, i32)
