; LLVM 22, miscompile: a call that may never return moves ahead of a call with effects.
; lockstep check results/bugs/licm-hoists-call-that-may-not-return.ll --llvm 22 --passes 'loop-mssa(licm)'

define void @f(i32 %a0, i32 %a1, float %a2, float %a3) {
entry:
  br label %bb1

bb1:
  call void @observe.void.i32(i32 %a0)
  %v1 = call i32 @wait.i32.i32(i32 %a1)
  %v2 = fcmp ult float %a2, %a3
  br i1 %v2, label %bb1, label %bb2

bb2:
  ret void
}

declare void @observe.void.i32(i32) local_unnamed_addr mustprogress nounwind willreturn memory(inaccessiblemem: readwrite)

declare i32 @wait.i32.i32(i32) local_unnamed_addr nofree nosync nounwind memory(none)
