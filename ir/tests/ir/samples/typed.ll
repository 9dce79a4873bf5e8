; Typed pointers, and the attributes and constant expressions of their time.
target triple = "spir64-unknown-unknown"

%node = type { i32, %node addrspace(1)* }
%image = type opaque
%word = type i32

@cells = addrspace(1) global [2 x %node] zeroinitializer
@second = global i32 addrspace(1)* getelementptr inbounds ([2 x %node], [2 x %node] addrspace(1)* @cells, i64 0, i64 1, i32 0)
@choice = global i64 select (i1 icmp ugt (i64 ptrtoint (i32 addrspace(1)** @second to i64), i64 9), i64 1, i64 2)
@slots = constant { [2 x i8*] } zeroinitializer
@inside = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @slots, i32 0, inrange i32 0, i32 1)
@view = alias i8, bitcast (i64* @choice to i8*)

declare spir_func i32 @sample(%image addrspace(1)* nocapture readonly, ...) argmemonly nounwind
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i1)

define spir_kernel void @kernel(%node addrspace(1)* %list, %image addrspace(1)* %image, void (i32)* %notify) {
  %1 = alloca %word
  %2 = getelementptr %node, %node addrspace(1)* %list, i64 0, i32 1
  %3 = load %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %2
  %4 = getelementptr %node, %node addrspace(1)* %3, <2 x i64> <i64 0, i64 1>, i32 0
  %5 = extractelement <2 x i32 addrspace(1)*> %4, i32 1
  %6 = call spir_func i32 (%image addrspace(1)*, ...) @sample(%image addrspace(1)* %image, i32 addrspace(1)* %5)
  store i32 %6, i32* %1
  call void %notify(i32 %6)
  call void bitcast (void (i8)* @narrow to void (i32)*)(i32 1)
  %bytes = bitcast i32* %1 to i8*
  call void @llvm.memset.p0i8.i32(i8* align 4 %bytes, i8 0, i32 4, i1 false)
  ret void
}

define internal void @narrow(i8) readnone {
  ret void
}
