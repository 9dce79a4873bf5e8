; LLVM 22, miscompile: lanes that leave a loop at once no longer take part in its first ballot.
; lockstep check results/bugs/unswitch-skips-ballot.ll --llvm 22 --passes 'loop-mssa(simple-loop-unswitch)'

define i32 @f(i32 %a0, i1 %a1, i32 %a2) local_unnamed_addr convergent {
entry:
  br label %bb2

bb1:
  ret i32 %a0

bb2:
  %v1 = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br i1 %a1, label %bb1, label %bb3

bb3:
  %v2 = trunc i64 %v1 to i32
  %v3 = trunc i32 %a2 to i1
  br i1 %v3, label %bb4, label %bb2

bb4:
  ret i32 %v2
}

declare i64 @llvm.amdgcn.ballot.i64(i1) convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
