; Local memory with an initializer of zero starts as zero, whatever an earlier launch left in it.
; group: 4
; run: 5 6 7 8 -> 0 0 0 0
; run: 5 6 7 8 -> 0 0 0 0
@words = internal addrspace(3) global [9 x i32] zeroinitializer
@bytes = internal addrspace(3) global [3 x i8] zeroinitializer
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent

define internal spir_func i32 @swap(i64 %id, i32 %new) noinline convergent {
  %last = sub i64 8, %id
  %word = getelementptr i32, ptr addrspace(3) @words, i64 %last
  %old = load volatile i32, ptr addrspace(3) %word
  store volatile i32 %new, ptr addrspace(3) %word
  %byte = load volatile i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @bytes, i64 2)
  call spir_func void @_Z7barrierj(i32 1)
  store volatile i8 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @bytes, i64 2)
  %wide = zext i8 %byte to i32
  %sum = add i32 %old, %wide
  ret i32 %sum
}
define spir_kernel void @k(gptr %p) convergent {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %mine = getelementptr i32, gptr %p, i64 %id
  %new = load i32, gptr %mine
  %old = call spir_func i32 @swap(i64 %id, i32 %new)
  store i32 %old, gptr %mine
  ret void
}
