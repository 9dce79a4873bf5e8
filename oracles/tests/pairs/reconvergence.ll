; Which lanes make a convergent call together, without tokens.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.ballot.i32(i1) convergent
declare i32 @across_lanes(i32) convergent memory(none) nounwind willreturn
declare i32 @in_one_lane(i32) memory(none) nounwind willreturn

; expect: miscompile value
; reversed: miscompile value
define i32 @src_merged_arms(i1 noundef %c, i1 noundef %p) {
  br i1 %c, label %then, label %else
then:
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %a
else:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %b
}
define i32 @tgt_merged_arms(i1 noundef %c, i1 noundef %p) {
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %r
}

; expect: bounded lanes=4
; expect with lanes=7: bounded lanes=7
define i32 @src_lanes_meet_at_a_join(i1 noundef %c, i1 %p) {
  br i1 %c, label %then, label %end
then:
  br label %end
end:
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %r
}
define i32 @tgt_lanes_meet_at_a_join(i1 noundef %c, i1 %p) {
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %r
}

; A single lane cannot tell.
; expect: miscompile value
; expect with lanes=1: bounded lanes=1
define i32 @src_reused_under_a_branch(i1 %c, i1 noundef %p) {
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br i1 %c, label %then, label %else
then:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %b
else:
  ret i32 %a
}
define i32 @tgt_reused_under_a_branch(i1 %c, i1 noundef %p) {
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  ret i32 %a
}

; expect: miscompile value
define i32 @src_hoisted_from_a_divergent_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %r
}
define i32 @tgt_hoisted_from_a_divergent_loop(i32 %n) {
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %r
}

; expect: bounded unroll=4 lanes=4
define amdgpu_gfx i32 @src_hoisted_from_a_uniform_loop(i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %r
}
define amdgpu_gfx i32 @tgt_hoisted_from_a_uniform_loop(i32 inreg %n) {
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %r
}

; Every lane that makes the call leaves the loop at once.
; expect: model-dependent
define i32 @src_threaded_out_of_a_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %latch ]
  %is_last = icmp uge i32 %i, %n
  br i1 %is_last, label %vote, label %latch
vote:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %latch
latch:
  %r = phi i32 [ 0, %loop ], [ %b, %vote ]
  %j = add i32 %i, 1
  br i1 %is_last, label %end, label %loop
end:
  ret i32 %r
}
define i32 @tgt_threaded_out_of_a_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %is_last = icmp uge i32 %i, %n
  %j = add i32 %i, 1
  br i1 %is_last, label %end, label %loop
end:
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %r
}

; expect: bounded lanes=4
define i32 @src_unknown_call_reused(i32 noundef %x) {
  %a = call i32 @across_lanes(i32 %x)
  %b = call i32 @across_lanes(i32 %x)
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @tgt_unknown_call_reused(i32 noundef %x) {
  ret i32 0
}

; expect: miscompile value
define i32 @src_unknown_call_sunk(i1 %c, i32 %x) {
  %r = call i32 @across_lanes(i32 %x)
  br i1 %c, label %then, label %else
then:
  ret i32 %r
else:
  ret i32 0
}
define i32 @tgt_unknown_call_sunk(i1 %c, i32 %x) {
  br i1 %c, label %then, label %else
then:
  %r = call i32 @across_lanes(i32 %x)
  ret i32 %r
else:
  ret i32 0
}

; expect: proved
define i32 @src_ordinary_call_sunk(i1 %c, i32 %x) {
  %r = call i32 @in_one_lane(i32 %x)
  br i1 %c, label %then, label %else
then:
  ret i32 %r
else:
  ret i32 0
}
define i32 @tgt_ordinary_call_sunk(i1 %c, i32 %x) {
  br i1 %c, label %then, label %else
then:
  %r = call i32 @in_one_lane(i32 %x)
  ret i32 %r
else:
  ret i32 0
}
