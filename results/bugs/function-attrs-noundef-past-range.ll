; LLVM 22, miscompile: a function gains noundef from its callee, though the range on the call makes the result poison.
; lockstep check results/bugs/function-attrs-noundef-past-range.ll --llvm 22 --passes 'default<O2>'

define i8 @f(i1 %a0, i64 %a1, ptr %a2, i1 %a3, ptr %a4, i8 %a5, ptr %a6) {
entry:
  %v1 = call range(i8 -1, 9) i8 @callee(i1 %a0, i64 %a1, ptr %a2, i1 %a3, ptr %a4, i8 %a5, ptr %a6)
  ret i8 %v1
}

define internal i8 @callee(i1 noundef %a0, i64 noundef range(i64 -1, 536870912) %a1, ptr %a2, i1 noundef %a3, ptr noundef nonnull %a4, i8 %a5, ptr %a6) noinline {
entry:
  %v1 = ptrtoint ptr %a4 to i8
  ret i8 %v1
}
