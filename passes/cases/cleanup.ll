; passes: cleanup

; fires: unreachable trivial-phi constant merge-blocks extract-of-insert
; has: add i8 %x, 6
; lacks: br
define i8 @collapses_to_one_block(i8 %x) {
entry:
  br label %next
orphan:
  br label %next
next:
  %two = phi i8 [ 2, %entry ], [ %x, %orphan ]
  %six = mul i8 %two, 3
  %a = insertvalue { i8, i8 } poison, i8 %six, 0
  %b = insertvalue { i8, i8 } %a, i8 %x, 1
  %first = extractvalue { i8, i8 } %b, 0
  %r = add i8 %x, %first
  ret i8 %r
}

; fires: constant-branch
; lacks: br
define i8 @constant_condition(i8 %x) {
entry:
  %never = icmp ugt i8 3, 4
  br i1 %never, label %then, label %end
then:
  br label %end
end:
  %r = phi i8 [ %x, %entry ], [ 1, %then ]
  ret i8 %r
}

; fires: dead-code
; lacks: %unused
define i8 @cycle_of_dead_values(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %half, %loop ]
  %unused = phi i8 [ 0, %entry ], [ %unused.next, %loop ]
  %unused.next = add i8 %unused, %i
  %half = lshr i8 %i, 4
  %again = icmp ne i8 %half, 0
  br i1 %again, label %loop, label %end
end:
  ret i8 %i
}

; stays
define i8 @effects_and_undefined_arithmetic(ptr %p) {
  %a = load volatile i8, ptr %p
  %b = call i8 @unknown()
  %r = udiv i8 1, 0
  ret i8 %r
}

declare i8 @unknown()
