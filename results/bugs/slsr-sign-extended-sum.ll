; LLVM 22, miscompile: the sign extension of a sum that may wrap is split into two.
; lockstep check results/bugs/slsr-sign-extended-sum.ll --llvm 22 --passes slsr

define i32 @f(i8 %a0, ptr %a1, i8 %a2) {
entry:
  %v1 = sext i8 %a0 to i64
  %v2 = getelementptr i32, ptr %a1, i64 %v1
  %v3 = add i8 %a0, %a2
  %v4 = sext i8 %v3 to i64
  %v5 = getelementptr i32, ptr %a1, i64 %v4
  %v6 = load i32, ptr %v2, align 4
  %v7 = load i32, ptr %v5, align 4
  %v8 = xor i32 %v6, %v7
  ret i32 %v8
}
