; A buffer that is reached through address space 0, as Julia and Rust do: by a parameter, a byval copy and a memmove.
; run: 1 2 3 4 -> 1 1 2 3
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)

define internal spir_func i32 @sum(ptr byval([2 x i32]) %pair) noinline {
  %x = load i32, ptr %pair
  %at = getelementptr i32, ptr %pair, i64 1
  %y = load i32, ptr %at
  store i32 99, ptr %pair
  %sum = add i32 %x, %y
  ret i32 %sum
}
define internal spir_func void @shift(ptr %from, i32 %count) noinline {
  %to = getelementptr i32, ptr %from, i64 1
  %wide = zext i32 %count to i64
  %bytes = shl i64 %wide, 2
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 %bytes, i1 false)
  ret void
}
define spir_kernel void @k(ptr %p) {
  %count = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %count)
  %sum = call spir_func i32 @sum(ptr byval([2 x i32]) %p)
  store volatile i32 %sum, ptr %count
  %three = load volatile i32, ptr %count
  call spir_func void @shift(ptr %p, i32 %three)
  ret void
}
