; passes: licm

; fires: hoist
define i32 @division_that_is_sure_to_run(i32 noundef %k, i32 %x, i32 %y) {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = udiv i32 %x, %y
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; stays
define i32 @guarded_division(i32 noundef %k, i32 %x, i32 %y, i1 %c) {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %more, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = udiv i32 %x, %y
  br label %latch
latch:
  %w = phi i32 [ 1, %loop ], [ %v, %then ]
  %more = add i32 %sum, %w
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; stays
define i32 @division_after_a_call_that_may_not_return(i32 noundef %k, i32 %x, i32 %y) {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  call void @unknown()
  %v = udiv i32 %x, %y
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; fires: hoist-load
define i32 @load_beside_a_store_elsewhere(i32 noundef %k, ptr noalias %a, ptr noalias %b) {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = load i32, ptr %a
  store i32 %i, ptr %b
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; stays
define i32 @load_that_a_store_may_change(i32 noundef %k, ptr %a, ptr %b) {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = load i32, ptr %a
  store i32 %i, ptr %b
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; stays
define amdgpu_kernel void @load_after_a_barrier(i32 noundef %k, ptr addrspace(3) %a) convergent {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(3) %a
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  store i32 %more, ptr addrspace(3) %a
  ret void
}

; fires: sink
define i32 @needed_only_afterwards(i32 noundef %k) {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %v = mul i32 %more, 3
  %w = xor i32 %v, %i
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %w
}

; fires: hoist-convergent
define i32 @ballot_in_a_uniform_loop(i32 noundef %k, i1 noundef %p) convergent {
entry:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %k)
  %n = and i32 %u, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; stays
define i32 @ballot_in_a_divergent_loop(i32 noundef %k, i1 noundef %p) convergent {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; stays
define i32 @ballot_under_a_divergent_branch(i32 noundef %k, i1 noundef %p, i1 noundef %c) convergent {
entry:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %k)
  %n = and i32 %u, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %more, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br label %latch
latch:
  %w = phi i32 [ 1, %loop ], [ %v, %then ]
  %more = add i32 %sum, %w
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; fires: hoist-convergent
define i32 @ballot_under_a_uniform_branch(i32 noundef %k, i1 noundef %p) convergent {
entry:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %k)
  %n = and i32 %u, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %more, %latch ]
  %c = icmp eq i32 %i, 1
  br i1 %c, label %then, label %latch
then:
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  br label %latch
latch:
  %w = phi i32 [ 1, %loop ], [ %v, %then ]
  %more = add i32 %sum, %w
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; fires: hoist-convergent
define i32 @ballot_after_lanes_meet_again(i32 noundef %k, i1 noundef %p, i1 noundef %c) convergent {
entry:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %k)
  %n = and i32 %u, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %more, %latch ]
  br i1 %c, label %then, label %latch
then:
  br label %latch
latch:
  %w = phi i32 [ 1, %loop ], [ %sum, %then ]
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %more = add i32 %v, %w
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; fires: hoist-convergent
define i32 @unknown_call_in_a_uniform_loop(i32 noundef %x) convergent {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %last = phi i32 [ 0, %entry ], [ %v, %loop ]
  %v = call i32 @across_lanes(i32 %x)
  br i1 %first, label %loop, label %end
end:
  ret i32 %last
}

; fires: hoist-shuffle
define i32 @shuffle_in_a_divergent_loop(i32 noundef %k, i32 noundef %x) convergent {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %v = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %x, i32 2, i32 0)
  %more = add i32 %sum, %v
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; fires: sink-convergent
define i32 @last_ballot_of_a_uniform_loop(i32 noundef %k) convergent {
entry:
  %u = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %k)
  %n = and i32 %u, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %k
  %p = icmp ugt i32 %more, 5
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %v
}

; stays
define i32 @last_ballot_of_a_divergent_loop(i32 noundef %k) convergent {
entry:
  %n = and i32 %k, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %k
  %p = icmp ugt i32 %more, 5
  %v = call i32 @llvm.amdgcn.ballot.i32(i1 %p)
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %v
}

; fires: hoist
; has: preheader:
define i32 @two_ways_in(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %loop
side:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %next, %loop ]
  %step = or i32 %x, 1
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %end
end:
  ret i32 %next
}

declare void @unknown() memory(none)
declare i32 @across_lanes(i32) convergent nounwind willreturn memory(none)
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.ballot.i32(i1)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32, i32, i32) convergent nounwind willreturn memory(none)
