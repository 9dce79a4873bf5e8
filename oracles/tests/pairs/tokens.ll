; Convergence tokens.
declare i32 @llvm.amdgcn.ballot.i32(i1) convergent

; expect: bounded lanes=4
define i32 @src_token_keeps_iterations_apart(i2 %n) convergent {
entry:
  %t = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %j, %loop ]
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %l) ]
  %j = add i2 %i, 1
  %again = icmp ult i2 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %r
}
define i32 @tgt_token_keeps_iterations_apart(i2 %n) convergent {
entry:
  %t = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %j, %loop ]
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %l) ]
  %j = add i2 %i, 1
  %again = icmp ne i2 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %r
}

; expect: miscompile value
define i32 @src_outer_token_gathers_all(i2 %n) convergent {
entry:
  %t = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %j, %loop ]
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  %j = add i2 %i, 1
  %again = icmp ult i2 %i, %n
  br i1 %again, label %loop, label %end
end:
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %l) ]
  ret i32 %r
}
define i32 @tgt_outer_token_gathers_all(i2 %n) convergent {
entry:
  %t = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %j, %loop ]
  %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  %j = add i2 %i, 1
  %again = icmp ult i2 %i, %n
  br i1 %again, label %loop, label %end
end:
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %t) ]
  ret i32 %r
}

; expect: bounded lanes=4
define i32 @src_entry_token(i1 noundef %c) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  br i1 %c, label %then, label %end
then:
  br label %end
end:
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %t) ]
  ret i32 %r
}
define i32 @tgt_entry_token(i1 noundef %c) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %t) ]
  ret i32 %r
}

; expect: model-dependent
define i32 @src_sunk_anchor(i1 %c) convergent {
  %t = call token @llvm.experimental.convergence.anchor()
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %t) ]
  br i1 %c, label %then, label %else
then:
  ret i32 %r
else:
  ret i32 0
}
define i32 @tgt_sunk_anchor(i1 %c) convergent {
  br i1 %c, label %then, label %else
then:
  %t = call token @llvm.experimental.convergence.anchor()
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true) [ "convergencectrl"(token %t) ]
  ret i32 %r
else:
  ret i32 0
}
