; GenX `goto` and `join` as values. A channel stays on where its condition holds.
%goto = type { <32 x i1>, <32 x i1>, i1 }
%join = type { <32 x i1>, i1 }

declare %goto @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1>, <32 x i1>, <32 x i1>)
declare %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1>, <32 x i1>)
declare <32 x i1> @llvm.genx.simdcf.get.em.v32i1(<32 x i1>)
declare i32 @llvm.genx.simdcf.savemask.v32i1(<32 x i1>)
declare <32 x i1> @llvm.genx.simdcf.remask.v32i1(<32 x i1>, i32)

; expect: proved
define <32 x i1> @src_lowered_goto(<32 x i1> %em, <32 x i1> %c) {
  %g = call %goto @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %em, <32 x i1> zeroinitializer, <32 x i1> %c)
  %r = extractvalue %goto %g, 0
  ret <32 x i1> %r
}
define <32 x i1> @tgt_lowered_goto(<32 x i1> %em, <32 x i1> %c) {
  %r = and <32 x i1> %em, %c
  ret <32 x i1> %r
}

; expect: miscompile value
define <32 x i1> @src_resume_mask_is_the_rest(<32 x i1> %em, <32 x i1> %c) {
  %g = call %goto @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %em, <32 x i1> zeroinitializer, <32 x i1> %c)
  %r = extractvalue %goto %g, 1
  ret <32 x i1> %r
}
define <32 x i1> @tgt_resume_mask_is_the_rest(<32 x i1> %em, <32 x i1> %c) {
  %r = and <32 x i1> %em, %c
  ret <32 x i1> %r
}

; expect: proved
define <32 x i1> @src_join_restores(<32 x i1> %em, <32 x i1> %c) {
  %g = call %goto @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %em, <32 x i1> zeroinitializer, <32 x i1> %c)
  %on = extractvalue %goto %g, 0
  %waiting = extractvalue %goto %g, 1
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %on, <32 x i1> %waiting)
  %r = extractvalue %join %j, 0
  ret <32 x i1> %r
}
define <32 x i1> @tgt_join_restores(<32 x i1> %em, <32 x i1> %c) {
  ret <32 x i1> %em
}

; expect: proved
define i1 @src_branch_when_none_is_on(<32 x i1> %em, <32 x i1> %rm) {
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %em, <32 x i1> %rm)
  %r = extractvalue %join %j, 1
  ret i1 %r
}
define i1 @tgt_branch_when_none_is_on(<32 x i1> %em, <32 x i1> %rm) {
  %on = or <32 x i1> %em, %rm
  %bits = bitcast <32 x i1> %on to i32
  %r = icmp eq i32 %bits, 0
  ret i1 %r
}

; expect: miscompile value
define i1 @src_branch_ignores_waiting_channels(<32 x i1> %em, <32 x i1> %rm) {
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %em, <32 x i1> %rm)
  %r = extractvalue %join %j, 1
  ret i1 %r
}
define i1 @tgt_branch_ignores_waiting_channels(<32 x i1> %em, <32 x i1> %rm) {
  %bits = bitcast <32 x i1> %em to i32
  %r = icmp eq i32 %bits, 0
  ret i1 %r
}

; expect: proved
define <32 x i1> @src_saved_mask(<32 x i1> %em, <32 x i1> %other) {
  %saved = call i32 @llvm.genx.simdcf.savemask.v32i1(<32 x i1> %em)
  %r = call <32 x i1> @llvm.genx.simdcf.remask.v32i1(<32 x i1> %other, i32 %saved)
  ret <32 x i1> %r
}
define <32 x i1> @tgt_saved_mask(<32 x i1> %em, <32 x i1> %other) {
  %r = call <32 x i1> @llvm.genx.simdcf.get.em.v32i1(<32 x i1> %em)
  ret <32 x i1> %r
}
