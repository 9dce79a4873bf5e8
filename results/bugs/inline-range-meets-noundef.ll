; LLVM 22, miscompile: the range of a call and the noundef of its callee land on one result, so poison becomes UB.
; lockstep check results/bugs/inline-range-meets-noundef.ll --llvm 22 --passes inline

define void @f(float %a0, i64 %a1) local_unnamed_addr {
entry:
  %v1 = call fastcc range(i64 1, 2199023255552) i64 @f17394214107790618970.callee0(float %a0, i64 %a1)
  ret void
}

define private fastcc noundef i64 @f17394214107790618970.callee0(float nofpclass(nan) %a0, i64 range(i64 1, -9223372036854775808) %a1) unnamed_addr {
entry:
  %v1 = call i64 @total.i64.i64(i64 0)
  ret i64 %v1
}

declare i64 @total.i64.i64(i64) local_unnamed_addr mustprogress nofree nosync nounwind speculatable willreturn memory(none)
