; A table in address space 0 is one object, wherever its address goes: a result, memory, an initializer, an integer.
; run: 2 0 0 0 0 0 -> 2 5 8 1 7 11
@primes = internal constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
@last = internal constant ptr getelementptr (i32, ptr @primes, i64 3)
@count = internal global i32 10

define internal spir_func ptr @find(i32 %n) noinline {
  %at = getelementptr i32, ptr @primes, i32 %n
  ret ptr %at
}
define internal spir_func i32 @read(ptr %from) noinline {
  %x = load i32, ptr %from
  ret i32 %x
}
define internal spir_func void @bump(ptr %at) noinline {
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}
define internal spir_func void @put(gptr %p, i32 %i, i32 %x) {
  %at = getelementptr i32, gptr %p, i32 %i
  store i32 %x, gptr %at
  ret void
}
define spir_kernel void @k(gptr %p) {
  %own = alloca i32
  %n = load i32, gptr %p
  %found = call spir_func ptr @find(i32 %n)
  %prime = call spir_func i32 @read(ptr %found)
  call spir_func void @put(gptr %p, i32 1, i32 %prime)
  %address = ptrtoint ptr %found to i32
  %start = ptrtoint ptr @primes to i32
  %offset = sub i32 %address, %start
  call spir_func void @put(gptr %p, i32 2, i32 %offset)
  store i32 0, ptr %own
  call spir_func void @bump(ptr %own)
  %one = load i32, ptr %own
  call spir_func void @put(gptr %p, i32 3, i32 %one)
  %end = load volatile ptr, ptr @last
  %seven = call spir_func i32 @read(ptr %end)
  call spir_func void @put(gptr %p, i32 4, i32 %seven)
  call spir_func void @bump(ptr @count)
  %eleven = load i32, ptr @count
  call spir_func void @put(gptr %p, i32 5, i32 %eleven)
  ret void
}
