; Every common instruction, in the dialect that LLVM 15 to 22 share.
target datalayout = "e-p3:32:32-i64:64-n32:64"

%pair = type { i32, <2 x half> }

@table = internal addrspace(3) global [4 x i32] undef, align 16
@origin = constant %pair { i32 -7, <2 x half> <half 1.5, half 0xH7E01> }

declare i32 @helper(i32, ptr)
declare i32 @llvm.abs.i32(i32, i1)
declare float @llvm.fma.f32(float, float, float)
declare i1 @llvm.vector.reduce.or.v4i1(<4 x i1>)

define i32 @integers(i32 noundef %a, i32 %b, i8 signext %small) {
entry:
  %sum = add nuw nsw i32 %a, %b
  %quotient = sdiv exact i32 %sum, 3
  %wide = sext i8 %small to i32
  %bits = xor i32 %quotient, %wide
  %narrow = trunc i32 %bits to i16
  %less = icmp slt i16 %narrow, -2
  %safe = freeze i32 %bits
  %size = call i32 @llvm.abs.i32(i32 %safe, i1 false)
  %pick = select i1 %less, i32 %size, i32 poison
  ret i32 %pick
}

define bfloat @floats(float %x, half %h, i64 %n) {
entry:
  %y = fpext half %h to float
  %z = sitofp i64 %n to float
  %product = fmul nnan contract float %x, %y
  %fused = call fast float @llvm.fma.f32(float %product, float %z, float 2.500000e-01)
  %negated = fneg float %fused
  %ordered = fcmp nsz oge float %negated, -0.0
  %chosen = select ninf i1 %ordered, float %negated, float %x
  %short = fptrunc float %chosen to bfloat
  ret bfloat %short
}

define i1 @vectors(<4 x i32> %v, <2 x i64> %w, i32 %index) {
entry:
  %same = bitcast <2 x i64> %w to <4 x i32>
  %mixed = shufflevector <4 x i32> %v, <4 x i32> %same, <4 x i32> <i32 7, i32 0, i32 poison, i32 2>
  %lane = extractelement <4 x i32> %mixed, i32 %index
  %filled = insertelement <4 x i32> %v, i32 %lane, i64 1
  %mask = icmp ne <4 x i32> %filled, zeroinitializer
  %any = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %mask)
  ret i1 %any
}

define i32 @memory(ptr noalias align 8 %p, i32 %i) {
entry:
  %slot = alloca %pair, align 8
  %whole = load %pair, ptr @origin, align 4
  %changed = insertvalue %pair %whole, i32 %i, 0
  store volatile %pair %changed, ptr %slot, align 8
  %field = getelementptr inbounds %pair, ptr %p, i32 %i, i32 1
  %cell = getelementptr [4 x i32], ptr addrspace(3) @table, i32 0, i32 %i
  %flat = addrspacecast ptr addrspace(3) %cell to ptr
  %old = atomicrmw umax ptr %flat, i32 %i acq_rel, align 4
  %swap = cmpxchg weak ptr %field, i32 %old, i32 0 seq_cst monotonic, align 4
  %found = extractvalue { i32, i1 } %swap, 0
  fence acquire
  %seen = load atomic i32, ptr %p monotonic, align 4
  %address = ptrtoint ptr %p to i32
  %result = call i32 @helper(i32 %address, ptr nonnull %slot)
  ret i32 %result
}

define i32 @control(i32 %n, i1 %skip) {
entry:
  br i1 %skip, label %exit, label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 1, %entry ], [ %merged, %latch ]
  switch i32 %i, label %latch [ i32 1, label %double i32 2, label %never ]
double:
  %twice = shl i32 %total, 1
  br label %latch
never:
  unreachable
latch:
  %merged = phi i32 [ %total, %head ], [ %twice, %double ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %exit
exit:
  %answer = phi i32 [ %n, %entry ], [ %merged, %latch ]
  ret i32 %answer
}
