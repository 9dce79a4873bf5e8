; passes: unroll<below=21>

; fires: exact
; has: ret i8 20
define i8 @twenty_times() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 20
  br i1 %again, label %loop, label %end
end:
  ret i8 %next
}
