; Branches, switches, and loops with their bound.

; expect: miscompile ub
; reversed: proved
define i32 @src_guarded_division(i32 %x, i32 noundef %y) {
entry:
  %c = icmp eq i32 %y, 0
  br i1 %c, label %end, label %divide
divide:
  %q = udiv i32 %x, %y
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %q, %divide ]
  ret i32 %r
}
define i32 @tgt_guarded_division(i32 %x, i32 noundef %y) {
  %c = icmp eq i32 %y, 0
  %q = udiv i32 %x, %y
  %r = select i1 %c, i32 0, i32 %q
  ret i32 %r
}

; expect: proved
; reversed: miscompile ub
define i8 @src_switch(i8 %x) {
  switch i8 %x, label %never [ i8 1, label %ten i8 2, label %twenty ]
ten:
  ret i8 10
twenty:
  ret i8 20
never:
  unreachable
}
define i8 @tgt_switch(i8 %x) {
  %r = mul i8 %x, 10
  ret i8 %r
}

; expect: miscompile value
define i8 @src_wrong_case(i8 %x) {
  switch i8 %x, label %other [ i8 77, label %ten ]
ten:
  ret i8 10
other:
  ret i8 0
}
define i8 @tgt_wrong_case(i8 %x) {
  switch i8 %x, label %other [ i8 78, label %ten ]
ten:
  ret i8 10
other:
  ret i8 0
}

; expect: proved
define i32 @src_constant_trip_count(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %sum, %x
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, 12
  br i1 %again, label %loop, label %end
end:
  ret i32 %r
}
define i32 @tgt_constant_trip_count(i32 %x) {
  %r = mul i32 %x, 12
  ret i32 %r
}

; expect: bounded unroll=4
; expect with unroll=9: bounded unroll=9
define i32 @src_counted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %i
}
define i32 @tgt_counted(i32 %n) {
  ret i32 %n
}

; expect: miscompile value
define i32 @src_off_by_one(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %i
}
define i32 @tgt_off_by_one(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %again = icmp ule i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %i
}

; The bound grows until the block of the twelfth iteration is reached.
; expect: bounded unroll=16
define i32 @src_late_block(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %is_late = icmp eq i32 %i, 11
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %seen = phi i32 [ %i, %loop ], [ 11, %late ]
  %j = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %seen
}
define i32 @tgt_late_block(i32 %n) {
  ret i32 %n
}

; expect: miscompile value
define i32 @src_wrong_late_block(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %is_late = icmp eq i32 %i, 11
  br i1 %is_late, label %late, label %latch
late:
  br label %latch
latch:
  %seen = phi i32 [ %i, %loop ], [ 12, %late ]
  %j = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %seen
}
define i32 @tgt_wrong_late_block(i32 %n) {
  ret i32 %n
}

; expect: proved
define i8 @src_swapping_phis(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = phi i8 [ %y, %entry ], [ %a, %loop ]
  br i1 %again, label %loop, label %end
end:
  ret i8 %b
}
define i8 @tgt_swapping_phis(i8 %x, i8 %y) {
  ret i8 %x
}
