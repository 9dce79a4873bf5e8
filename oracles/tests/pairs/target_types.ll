; Values of target extension types are opaque.
target triple = "spirv64-unknown-unknown"

declare void @use(target("spirv.Event"))

; expect: proved
define target("spirv.Event") @src_through_memory(target("spirv.Event") %e) {
  %slot = alloca target("spirv.Event")
  store target("spirv.Event") %e, ptr %slot
  %r = load target("spirv.Event"), ptr %slot
  ret target("spirv.Event") %r
}
define target("spirv.Event") @tgt_through_memory(target("spirv.Event") %e) {
  ret target("spirv.Event") %e
}

; expect: proved
define void @src_passed_on(target("spirv.Event") %e, target("spirv.Event") %f) {
  %r = select i1 true, target("spirv.Event") %e, target("spirv.Event") %f
  call void @use(target("spirv.Event") %r)
  ret void
}
define void @tgt_passed_on(target("spirv.Event") %e, target("spirv.Event") %f) {
  call void @use(target("spirv.Event") %e)
  ret void
}

; expect: miscompile effects
define void @src_other_value(target("spirv.Event") %e, target("spirv.Event") %f) {
  call void @use(target("spirv.Event") %e)
  ret void
}
define void @tgt_other_value(target("spirv.Event") %e, target("spirv.Event") %f) {
  call void @use(target("spirv.Event") %f)
  ret void
}

; expect: proved
define target("llvm.test.vectorelement") @src_through_a_vector(target("llvm.test.vectorelement") %e) {
  %v = insertelement <2 x target("llvm.test.vectorelement")> poison, target("llvm.test.vectorelement") %e, i32 1
  %r = extractelement <2 x target("llvm.test.vectorelement")> %v, i32 1
  ret target("llvm.test.vectorelement") %r
}
define target("llvm.test.vectorelement") @tgt_through_a_vector(target("llvm.test.vectorelement") %e) {
  ret target("llvm.test.vectorelement") %e
}

; expect: miscompile value
define target("llvm.test.vectorelement") @src_other_lane(<2 x target("llvm.test.vectorelement")> %v) {
  %r = extractelement <2 x target("llvm.test.vectorelement")> %v, i32 1
  ret target("llvm.test.vectorelement") %r
}
define target("llvm.test.vectorelement") @tgt_other_lane(<2 x target("llvm.test.vectorelement")> %v) {
  %r = extractelement <2 x target("llvm.test.vectorelement")> %v, i32 0
  ret target("llvm.test.vectorelement") %r
}
