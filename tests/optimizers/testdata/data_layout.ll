; Rust aligns i128 to 16 bytes, and 32-bit x86 aligns i64 to 4. Offsets, sizes, initializers and whole loads follow.
; run: 0 0 0 0 0 0 0 0 0 0 0 0 -> 1 2 0 0 7 0 0 0 32 12 9 6
target datalayout = "e-i64:32-i128:128"

%wide = type { i32, i128 }
%tight = type { i32, i64 }
@table = internal addrspace(1) global [2 x %tight] [%tight { i32 1, i64 2 }, %tight { i32 8, i64 9 }]

define internal spir_func i32 @second(ptr byval(%tight) %copy) noinline {
  %at = getelementptr i32, ptr %copy, i64 1
  %x = load i32, ptr %at
  ret i32 %x
}
define spir_kernel void @k(gptr %p) {
  %own = alloca %tight
  %first = load %tight, gptr @table
  store %tight %first, gptr %p
  %field = getelementptr %wide, gptr %p, i64 0, i32 1
  store i128 7, gptr %field
  %sizes = getelementptr %wide, gptr %p, i64 1
  store i32 ptrtoint (ptr getelementptr (%wide, ptr null, i64 1) to i32), gptr %sizes
  %p9 = getelementptr %tight, gptr %p, i64 3
  store i32 ptrtoint (ptr getelementptr (%tight, ptr null, i64 1) to i32), gptr %p9
  %nine = load i32, gptr getelementptr (i32, gptr @table, i64 4)
  %p10 = getelementptr i32, gptr %p, i64 10
  store i32 %nine, gptr %p10
  store %tight { i32 5, i64 6 }, ptr %own
  %six = call spir_func i32 @second(ptr byval(%tight) %own)
  %p11 = getelementptr i32, gptr %p, i64 11
  store i32 %six, gptr %p11
  ret void
}
