; Answers each request on standard input with the result of the operation that it names.

@stdin = external global ptr
@stdout = external global ptr

declare i64 @fread(ptr, i64, i64, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare i32 @fflush(ptr)

define i32 @main() {
  %request = alloca [256 x i8], align 64
  %result = alloca [64 x i8], align 64
  %in = load ptr, ptr @stdin
  %out = load ptr, ptr @stdout
  br label %next
next:
  %length = call i64 @fread(ptr %request, i64 1, i64 256, ptr %in)
  %is_whole = icmp eq i64 %length, 256
  br i1 %is_whole, label %answer, label %done
answer:
  %last_slot = getelementptr i8, ptr %request, i64 192
  %number = load i32, ptr %last_slot
  %entry = getelementptr ptr, ptr @operations, i32 %number
  %operation = load ptr, ptr %entry
  call void %operation(ptr %request, ptr %result)
  call i64 @fwrite(ptr %result, i64 1, i64 64, ptr %out)
  br label %next
done:
  call i32 @fflush(ptr %out)
  ret i32 0
}

; The back end calls these two, which libgcc has only from version 13 on.
; It also calls the first just to move a value, so that one keeps a NaN's bits.
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %kept = lshr i32 %bits, 16
  %is_odd = and i32 %kept, 1
  %half = add i32 %is_odd, 32767
  %sum = add i32 %bits, %half
  %high = lshr i32 %sum, 16
  %rounded = trunc i32 %high to i16
  %is_nan = fcmp uno float %x, 0.0
  %top = trunc i32 %kept to i16
  %payload = and i16 %top, 127
  %is_lost = icmp eq i16 %payload, 0
  %nan = select i1 %is_lost, i16 32704, i16 %top
  %result = select i1 %is_nan, i16 %nan, i16 %rounded
  %r = bitcast i16 %result to bfloat
  ret bfloat %r
}

; Rounding to odd first makes the second rounding harmless.
define bfloat @__truncdfbf2(double %x) {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %size = call double @llvm.fabs(double %x)
  %near_size = call double @llvm.fabs(double %back)
  %grew = fcmp ogt double %near_size, %size
  %is_inexact = fcmp one double %back, %x
  %step = zext i1 %grew to i32
  %sticky = zext i1 %is_inexact to i32
  %bits = bitcast float %near to i32
  %toward_zero = sub i32 %bits, %step
  %odd_bits = or i32 %toward_zero, %sticky
  %odd = bitcast i32 %odd_bits to float
  %r = call bfloat @__truncsfbf2(float %odd)
  ret bfloat %r
}
