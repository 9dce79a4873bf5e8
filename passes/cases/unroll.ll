; passes: unroll

; fires: exact
; lacks: br
define i32 @three_times(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %more, %loop ]
  %more = xor i32 %sum, %i
  %next = add nuw i32 %i, 2
  %again = icmp slt i32 %next, 6
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; fires: upper-bound
; lacks: label %loop
define i8 @counts_down_from_a_small_number(i8 %n, i8 %x) {
entry:
  %start = and i8 %n, 3
  br label %loop
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %body ]
  %sum = phi i8 [ 0, %entry ], [ %more, %body ]
  %done = icmp eq i8 %i, 0
  br i1 %done, label %end, label %body
body:
  %more = add i8 %sum, %x
  %next = sub i8 %i, 1
  br label %loop
end:
  ret i8 %sum
}

; fires: upper-bound
define i8 @guard_bounds_the_count(i8 %n) {
entry:
  %less = add i8 %n, -1
  %small = icmp ult i8 %less, 4
  br i1 %small, label %loop, label %end
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %done = icmp eq i8 %i, %less
  br i1 %done, label %end, label %loop
end:
  %r = phi i8 [ 0, %entry ], [ %next, %loop ]
  ret i8 %r
}

; fires: exact
define i8 @value_crosses_two_exits(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %v = mul i8 %i, %x
  %found = icmp eq i8 %v, 6
  br i1 %found, label %early, label %latch
latch:
  %next = add i8 %i, 1
  %again = icmp ne i8 %next, 4
  br i1 %again, label %loop, label %late
early:
  br label %end
late:
  br label %end
end:
  ret i8 %v
}

; fires: exact
; lacks: br
define i8 @nest(i8 %x) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %a = phi i8 [ %x, %entry ], [ %c, %latch ]
  br label %inner
inner:
  %j = phi i8 [ %i, %outer ], [ %j.next, %inner ]
  %b = phi i8 [ %a, %outer ], [ %c, %inner ]
  %c = sub i8 %j, %b
  %j.next = add i8 %j, 1
  %more = icmp ult i8 %j.next, 3
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i8 %i, 1
  %again = icmp ult i8 %i.next, 2
  br i1 %again, label %outer, label %end
end:
  ret i8 %c
}

; fires: upper-bound
define i32 @divergent_ballots(i32 noundef %k) convergent {
entry:
  %n = urem i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %lanes
}

; fires: exact
define i32 @loop_with_a_heart(i1 noundef %p) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 %p) [ "convergencectrl"(token %heart) ]
  br i1 %first, label %loop, label %end
end:
  ret i32 %lanes
}

; stays
define i32 @would_need_a_remainder(i32 noundef %n) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %lanes
}

; fires: exact
; has: ret i8 15
define i8 @fifteen_times() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 15
  br i1 %again, label %loop, label %end
end:
  ret i8 %next
}

; stays
define i8 @sixteen_times() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 16
  br i1 %again, label %loop, label %end
end:
  ret i8 %next
}

; stays
define i8 @asked_not_to() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  ret i8 %next
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
