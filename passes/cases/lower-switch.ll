; passes: lower-switch

; fires: switch
; lacks: switch i8
define i8 @ranges_and_shared_targets(i8 %x) {
entry:
  switch i8 %x, label %end [ i8 3, label %a  i8 4, label %a  i8 5, label %a  i8 0, label %b  i8 -1, label %a
                             i8 9, label %end  i8 10, label %b ]
a:
  %p = phi i8 [ 1, %entry ], [ 1, %entry ], [ 1, %entry ], [ 1, %entry ]
  br label %end
b:
  br label %end
end:
  %r = phi i8 [ %x, %entry ], [ %x, %entry ], [ %p, %a ], [ 7, %b ]
  ret i8 %r
}

; fires: switch unreachable
; lacks: never
define i8 @every_value_is_a_case(i2 %x, i1 %c) {
entry:
  switch i2 %x, label %never [ i2 0, label %a  i2 1, label %end  i2 2, label %a  i2 3, label %a ]
never:
  br i1 %c, label %never.loop, label %end
never.loop:
  br label %never
a:
  br label %end
end:
  %r = phi i8 [ 1, %entry ], [ 2, %a ], [ 3, %never ]
  ret i8 %r
}

; fires: switch unreachable
; lacks: unreachable
; lacks: icmp eq
define i8 @default_is_unreachable(i32 %x) {
  switch i32 %x, label %none [ i32 10, label %a  i32 70, label %b ]
none:
  unreachable
a:
  ret i8 1
b:
  ret i8 2
}

; fires: switch
define i8 @switch_is_a_latch(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %next, %loop ], [ %next, %loop ]
  %next = add i8 %i, 2
  switch i8 %i, label %end [ i8 1, label %loop  i8 3, label %loop ]
end:
  ret i8 %next
}

; fires: switch
; has: label %loop
define i32 @edge_that_keeps_a_ballot_in_its_loop(i1 %a, i1 %b) convergent {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ], [ false, %vote ]
  %again = and i1 %first, %a
  br i1 %again, label %loop, label %vote
vote:
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  switch i1 %b, label %loop [ i1 false, label %end  i1 true, label %end ]
end:
  ret i32 %r
}

; stays
define i8 @branches_only(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

declare i32 @llvm.amdgcn.ballot.i32(i1)
