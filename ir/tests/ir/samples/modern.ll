; What LLVM 17 to 22 added.
target datalayout = "P1-A5"

@lanes = global <4 x i16> splat (i16 -3), code_model "small"
@window = global ptr getelementptr nuw inrange(-2, 6) (i8, ptr @lanes, i64 2)

declare void @effects(ptr captures(none) initializes((0, 4), (8, 12)), ptr captures(address_is_null, ret: address, read_provenance), ptr captures(ret: provenance) dead_on_return) memory(read, argmem: readwrite, errnomem: none)
declare range(i8 -3, 4) i8 @classes(float nofpclass(nan pinf nzero sub), double nofpclass(3)) memory(inaccessiblemem: write)
declare i32 @shuffle(i32) convergent memory(none)

define target("spirv.Image", float, 1, 0) @flags(i32 %a, ptr %p, float %f, target("spirv.Image", float, 1, 0) %image) {
  %7 = or disjoint i32 %a, 1
  %9 = zext nneg i32 %7 to i64 /* numbers may skip */
  %10 = trunc nuw nsw i64 %9 to i8
  %c = icmp samesign ult i8 %10, u0x7f
  %q = getelementptr nusw nuw i8, ptr %p, i64 %9
  %address = ptrtoaddr ptr %q to i64
  %g = fpext nnan float %f to double
  %slot = alloca <2 x target("llvm.test.vectorelement")>, addrspace("A")
  %old = atomicrmw volatile usub_sat ptr %p, i32 1 syncscope("agent") monotonic
  %short = call i8 @llvm.umax(i8 %10, i8 2)
  %wide = call i64 @llvm.umax(i64 %9, i64 %address)
  %scalable = shufflevector <vscale x 2 x i8> splat (i8 1), <vscale x 2 x i8> poison, <vscale x 4 x i32> zeroinitializer
  ret target("spirv.Image", float, 1, 0) %image
}

define void @tokens(i1 %again) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %x = call i32 @shuffle(i32 1) [ "convergencectrl"(token %heart) ]
  br i1 %again, label %loop, label %exit
exit:
  %y = call i32 @shuffle(i32 %x) [ "convergencectrl"(token %outer) ]
  ret void
}

define void @debugged(i32 %x) !dbg !3 {
  %y = add i32 %x, 1, !dbg !6
    #dbg_value(!DIArgList(i32 %x, i32 %y), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !6)
  ret void, !dbg !6
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a \22b\22.cl", directory: "")
!3 = distinct !DISubprogram(name: "debugged", file: !2, type: !DISubroutineType(types: !{null}), flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "sum", scope: !3)
!6 = !DILocation(line: 3, column: 9, scope: !3)
