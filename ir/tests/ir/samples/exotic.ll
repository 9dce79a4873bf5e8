; Rare syntax that LLVM 16 to 22 share.
source_filename = "dir\\file.c"
module asm ".globl marker"

%"a type" = type <{ i8, i32 }>
%0 = type {}

$shared = comdat largest

@0 = private unnamed_addr constant [5 x i8] c"\00\FF\\\22a", section "strings", align 1
@"quoted name" = weak_odr hidden thread_local(initialexec) global %"a type" <{ i8 255, i32 s0x8 }>, comdat($shared), !note !0 "key"="value"
@floats = global { half, bfloat, float, float, float, double, double, x86_fp80, fp128, ppc_fp128 } { half 0x3FF0000000000000, bfloat 0xR7F81, float 0x7FF0000020000000, float 0x36A0000000000000, float 0x3FB99999A0000000, double 1.0e+300, double 0.1, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C00000000000000 }
@wide = externally_initialized global [2 x i129] [i129 -1, i129 340282366920938463463374607431768211456]
@empty = extern_weak global %0
@target = global ptr blockaddress(@jumps, %1)
@relative = global i64 sub (i64 ptrtoint (ptr dso_local_equivalent @jumps to i64), i64 ptrtoint (ptr no_cfi @throws to i64))
@other = internal alias i8, getelementptr (i8, ptr @0, i64 1)
@chosen = ifunc void (), ptr @resolver

declare !note !0 cc 75 void @declared(ptr byval(%"a type") align 2, ptr dereferenceable_or_null(8)) #1
declare i32 @personality(...)

define ptr @resolver() align 32 gc "shadow-stack" prefix i32 1 prologue i8 -112 {
  ret ptr null
}

define void @jumps(ptr %where, ...) #0 {
  indirectbr ptr %where, [label %1, label %"2"]
1:
  %"x y" = va_arg ptr %where, i32
  callbr void asm sideeffect "", "!i"() to label %"2" [label %1]
"2":
  musttail call void (ptr, ...) @jumps(ptr %where, ...) #2
  ret void
}

define i32 @throws(ptr %p) personality ptr @personality {
  %v = invoke i32 @throws(ptr %p) [ "deopt"(i32 1, ptr %p), "tag"() ] to label %done unwind label %pad
done:
  %w = load i32, ptr %p, !range !{i32 0, i32 9}, !note !1
  ret i32 %v
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @funclets() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
}

attributes #0 = { noinline alignstack=8 align=16 uwtable(sync) "no-value" "frame-pointer"="all" }
attributes #1 = { nounwind vscale_range(1,4) }
attributes #2 = { hot }
attributes #2 = { cold }

!list = !{!0, !1, !2}
!0 = !{}
!1 = distinct !{!1, null, !"text", ptr @wide, !{double 1.0}}
!2 = !GenericDINode(tag: 3, header: "h", operands: {!0, null})
