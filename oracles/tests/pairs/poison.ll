; Poison, undef, freeze, and sources that promise nothing.

; expect: miscompile poison
; reversed: proved
define i1 @src_select_blocks_poison(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_select_blocks_poison(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; expect: proved
define i1 @src_frozen_select(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_frozen_select(i1 %a, i1 %b) {
  %f = freeze i1 %b
  %r = and i1 %a, %f
  ret i1 %r
}

; expect: miscompile poison
; reversed: proved
define i32 @src_dropped_freeze(i32 %x) {
  %r = freeze i32 %x
  ret i32 %r
}
define i32 @tgt_dropped_freeze(i32 %x) {
  ret i32 %x
}

; expect: proved
; reversed: miscompile value
define i32 @src_two_freezes(i32 %x) {
  %a = freeze i32 %x
  %b = freeze i32 %x
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @tgt_two_freezes(i32 %x) {
  %a = freeze i32 %x
  %r = sub i32 %a, %a
  ret i32 %r
}

; expect: proved
define i32 @src_freeze_moves_to_operand(i32 %x) {
  %a = add nsw i32 %x, 7
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_freeze_moves_to_operand(i32 %x) {
  %f = freeze i32 %x
  %r = add i32 %f, 7
  ret i32 %r
}

; expect: miscompile poison
define i32 @src_freeze_keeps_flag(i32 %x) {
  %a = add nsw i32 %x, 7
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_freeze_keeps_flag(i32 %x) {
  %f = freeze i32 %x
  %r = add nsw i32 %f, 7
  ret i32 %r
}

; expect: proved
; reversed: miscompile value
define i8 @src_frozen_poison_is_any_value() {
  %r = freeze i8 poison
  ret i8 %r
}
define i8 @tgt_frozen_poison_is_any_value() {
  ret i8 42
}

; expect: miscompile poison
; reversed: vacuous
define i8 @src_undef_is_not_poison() {
  ret i8 undef
}
define i8 @tgt_undef_is_not_poison() {
  ret i8 poison
}

; expect: miscompile value
; reversed: proved
define i8 @src_undef_keeps_known_bits() {
  %r = or i8 undef, 1
  ret i8 %r
}
define i8 @tgt_undef_keeps_known_bits() {
  ret i8 undef
}

; expect: proved
; expect with undef-inputs: miscompile value
; reversed with undef-inputs: proved
define i8 @src_each_use_of_undef(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_each_use_of_undef(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; expect: miscompile poison
define i8 @src_undef_arm(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}
define i8 @tgt_undef_arm(i1 %c, i8 %x) {
  ret i8 %x
}

; expect: proved
; reversed: miscompile ub
define i8 @src_branch_on_poison(i1 %c) {
  br i1 %c, label %one, label %two
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @tgt_branch_on_poison(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

; expect: vacuous
; reversed: miscompile ub
define i8 @src_always_undefined(i8 %x) {
  %r = udiv i8 %x, 0
  ret i8 %r
}
define i8 @tgt_always_undefined(i8 %x) {
  ret i8 1
}

; expect: vacuous
define i8 @src_always_poison(i8 %x) {
  %n = or i8 %x, 8
  %r = shl i8 1, %n
  ret i8 %r
}
define i8 @tgt_always_poison(i8 %x) {
  ret i8 1
}

; expect: miscompile ub
define i8 @src_poison_does_not_excuse_ub(i8 %x) {
  ret i8 poison
}
define i8 @tgt_poison_does_not_excuse_ub(i8 %x) {
  %r = udiv i8 1, %x
  ret i8 %r
}

; expect: proved
define i32 @src_defined_on_one_input(i32 %x) {
  %h = mul i32 %x, 40503
  %c = icmp eq i32 %h, 987654321
  call void @llvm.assume(i1 %c)
  ret i32 %h
}
define i32 @tgt_defined_on_one_input(i32 %x) {
  ret i32 987654321
}
