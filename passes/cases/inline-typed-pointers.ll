; passes: inline
; llvm: 14
target triple = "spir64-unknown-unknown"

define internal i32 @take([2 x i32] addrspace(4)* byval([2 x i32]) align 4 %p) !dbg !3 {
  %first = getelementptr [2 x i32], [2 x i32] addrspace(4)* %p, i32 0, i32 0, !dbg !4
  %r = load i32, i32 addrspace(4)* %first, align 4, !dbg !4
  call void @llvm.dbg.value(metadata i32 %r, metadata !7, metadata !DIExpression()), !dbg !4
  store i32 0, i32 addrspace(4)* %first, align 4, !dbg !4
  ret i32 %r, !dbg !4
}

; fires: call byval-cast
; has: @llvm.memcpy.p0i8.p4i8.i64
; lacks: !dbg !4
; lacks: dbg.value
define i32 @with_debug_info([2 x i32] addrspace(4)* %p) !dbg !5 {
  %r = call i32 @take([2 x i32] addrspace(4)* byval([2 x i32]) align 4 %p), !dbg !6
  ret i32 %r, !dbg !6
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "take.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "take", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, scope: !3)
!5 = distinct !DISubprogram(name: "with_debug_info", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DILocation(line: 7, scope: !5)
!7 = !DILocalVariable(name: "r", scope: !3)
