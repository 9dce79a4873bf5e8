; RUN: opt -passes=toy -S %s | FileCheck %s

define i8 @add(i8 %x) {
  %r = add i8 %x, 0
  ret i8 %r
}

define i8 @and(i8 %x) {
  %r = and i8 %x, 1
  ret i8 %r
}

define i8 @udiv(i8 %x) {
  %r = udiv i8 %x, 1
  ret i8 %r
}

define i8 @urem(i8 %x) {
  %r = urem i8 %x, 1
  ret i8 %r
}
