; passes: simdcf-conformance
%goto32 = type { <32 x i1>, <32 x i1>, i1 }
%goto8 = type { <32 x i1>, <8 x i1>, i1 }
%join = type { <32 x i1>, i1 }

; stays
define <32 x i8> @conformant_if(<32 x i1> %c, <32 x i8> %x, <32 x i8> %y) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  %s = select <32 x i1> %g.em, <32 x i8> %x, <32 x i8> %y
  br label %end
end:
  %r = phi <32 x i8> [ %y, %entry ], [ %s, %then ]
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i8> %r
}

; fires: get-em missing-extract
define void @mask_is_stored(<32 x i1> %c, ptr %p) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  store <32 x i1> %g.em, ptr %p
  br label %end
end:
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  ret void
}

; fires: clone-phi zero-mask get-em split-for-join
define <32 x i8> @stale_after_the_join(<32 x i1> %c, <32 x i1> %d, <32 x i8> %x, <32 x i8> %y) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  %h = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm, <32 x i1> %d)
  %h.em = extractvalue %goto32 %h, 0
  %h.rm = extractvalue %goto32 %h, 1
  %h.none = extractvalue %goto32 %h, 2
  br i1 %h.none, label %end, label %inner
inner:
  br label %end
end:
  %em = phi <32 x i1> [ %g.em, %entry ], [ %h.em, %then ], [ %h.em, %inner ]
  %rm = phi <32 x i1> [ %g.rm, %entry ], [ %h.rm, %then ], [ %h.rm, %inner ]
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %em, <32 x i1> %rm)
  %j.em = extractvalue %join %j, 0
  %r = select <32 x i1> %em, <32 x i8> %x, <32 x i8> %y
  ret <32 x i8> %r
}

; fires: clone-phi compute-mask
; has: simdcf.goto
define <32 x i8> @narrow_gotos_keep_the_high_channels(<8 x i1> %c, <8 x i1> %d, <32 x i8> %x, <32 x i8> %y) {
entry:
  %g = call %goto8 @llvm.genx.simdcf.goto.v32i1.v8i1(<32 x i1> splat (i1 true), <8 x i1> zeroinitializer, <8 x i1> %c)
  %g.em = extractvalue %goto8 %g, 0
  %g.rm = extractvalue %goto8 %g, 1
  %g.none = extractvalue %goto8 %g, 2
  br i1 %g.none, label %end, label %then
then:
  %h = call %goto8 @llvm.genx.simdcf.goto.v32i1.v8i1(<32 x i1> %g.em, <8 x i1> %g.rm, <8 x i1> %d)
  %h.em = extractvalue %goto8 %h, 0
  %h.rm = extractvalue %goto8 %h, 1
  %h.none = extractvalue %goto8 %h, 2
  br i1 %h.none, label %end, label %inner
inner:
  br label %end
end:
  %em = phi <32 x i1> [ %g.em, %entry ], [ %h.em, %then ], [ %h.em, %inner ]
  %rm = phi <8 x i1> [ %g.rm, %entry ], [ %h.rm, %then ], [ %h.rm, %inner ]
  %j = call %join @llvm.genx.simdcf.join.v32i1.v8i1(<32 x i1> %em, <8 x i1> %rm)
  %j.em = extractvalue %join %j, 0
  %r = select <32 x i1> %em, <32 x i8> %x, <32 x i8> %y
  ret <32 x i8> %r
}

; fires: split-struct-phi
; lacks: phi %goto32
define <32 x i1> @phi_of_whole_results(<32 x i1> %c, <32 x i1> %d) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  %h = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm, <32 x i1> %d)
  br label %end
end:
  %w = phi %goto32 [ %g, %entry ], [ %h, %then ]
  %em = extractvalue %goto32 %w, 0
  %rm = extractvalue %goto32 %w, 1
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %em, <32 x i1> %rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i1> %em
}

; fires: move-goto move-join compute-mask
define void @code_after_the_goto_and_before_the_join(<32 x i1> %c, ptr %p, ptr %q) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  store <32 x i1> %g.em, ptr %p
  br i1 %g.none, label %end, label %then
then:
  br label %end
end:
  store i8 1, ptr %q
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret void
}

; fires: restore-branch get-em
define <32 x i8> @branch_was_folded_into_a_select(<32 x i1> %c, <32 x i8> %x, <32 x i8> %y) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  %wide = sext <32 x i1> %g.em to <32 x i8>
  %s = select <32 x i1> %g.em, <32 x i8> %wide, <32 x i8> %y
  %r = select i1 %g.none, <32 x i8> %x, <32 x i8> %s
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i8> %r
}

; fires: compute-flag split-for-goto
define i1 @scalar_results_are_values(<32 x i1> %c) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  %j.none = extractvalue %join %j, 1
  %r = xor i1 %g.none, %j.none
  ret i1 %r
}

; fires: get-em
define <32 x i1> @loop(<32 x i1> %c, <32 x i1> %d) {
entry:
  br label %loop
loop:
  %em = phi <32 x i1> [ splat (i1 true), %entry ], [ %g.em, %loop ]
  %rm = phi <32 x i1> [ zeroinitializer, %entry ], [ %g.rm, %loop ]
  %stay = phi <32 x i1> [ %c, %entry ], [ zeroinitializer, %loop ]
  %r = xor <32 x i1> %em, %d
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %em, <32 x i1> %rm, <32 x i1> %stay)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %loop
end:
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i1> %r
}

; fires: invert-comparison
; has: icmp sge
define <32 x i1> @negated_comparison(<32 x i1> %c, <32 x i8> %x, <32 x i8> %y) {
entry:
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer)
  %j.em = extractvalue %join %j, 0
  %less = icmp slt <32 x i8> %x, %y
  %not = xor <32 x i1> %less, splat (i1 true)
  %r = select <32 x i1> %j.em, <32 x i1> %not, <32 x i1> %c
  ret <32 x i1> %r
}

; fires: lower
; lacks: simdcf
define <32 x i1> @mask_from_ordinary_code(<32 x i1> %c, <32 x i1> %d, <8 x i1> %low) {
entry:
  %made = or <32 x i1> %c, %d
  %g = call %goto8 @llvm.genx.simdcf.goto.v32i1.v8i1(<32 x i1> %made, <8 x i1> zeroinitializer, <8 x i1> %low)
  %g.em = extractvalue %goto8 %g, 0
  %g.rm = extractvalue %goto8 %g, 1
  %g.none = extractvalue %goto8 %g, 2
  br i1 %g.none, label %end, label %then
then:
  br label %end
end:
  %j = call %join @llvm.genx.simdcf.join.v32i1.v8i1(<32 x i1> %g.em, <8 x i1> %low)
  %j.em = extractvalue %join %j, 0
  ret <32 x i1> %j.em
}

; fires: lower
; lacks: simdcf
define <32 x i1> @resume_mask_is_returned(<32 x i1> %c) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  br label %end
end:
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i1> %g.rm
}

; fires: lower
; lacks: simdcf
define i8 @goto_leads_to_no_join(<32 x i1> %c) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> splat (i1 true), <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  ret i8 1
end:
  ret i8 2
}

define internal <32 x i1> @takes_the_mask(<32 x i1> %em, <32 x i1> %c) {
entry:
  %g = call %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %em, <32 x i1> zeroinitializer, <32 x i1> %c)
  %g.em = extractvalue %goto32 %g, 0
  %g.rm = extractvalue %goto32 %g, 1
  %g.none = extractvalue %goto32 %g, 2
  br i1 %g.none, label %end, label %then
then:
  br label %end
end:
  %j = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %g.em, <32 x i1> %g.rm)
  %j.em = extractvalue %join %j, 0
  ret <32 x i1> %j.em
}

; fires: get-em
; has: simdcf.get.em
define <32 x i1> @passes_the_mask(<32 x i1> %c) {
entry:
  %em = call <32 x i1> @takes_the_mask(<32 x i1> splat (i1 true), <32 x i1> %c)
  %r = and <32 x i1> %em, %c
  ret <32 x i1> %r
}

; fires: lower
define <32 x i1> @passes_another_value(<32 x i1> %c, <32 x i1> %d) {
entry:
  %made = xor <32 x i1> %c, %d
  %r = call <32 x i1> @takes_the_mask(<32 x i1> %made, <32 x i1> %c)
  ret <32 x i1> %r
}

declare %goto32 @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1>, <32 x i1>, <32 x i1>)
declare %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1>, <32 x i1>)
declare %goto8 @llvm.genx.simdcf.goto.v32i1.v8i1(<32 x i1>, <8 x i1>, <8 x i1>)
declare %join @llvm.genx.simdcf.join.v32i1.v8i1(<32 x i1>, <8 x i1>)
