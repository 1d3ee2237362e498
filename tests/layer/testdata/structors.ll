; The constructor sets a counter to 40, a kernel adds 1 and notes its buffer, and the destructor stores the counter plus 100 there.
target triple = "spir64-unknown-unknown"

@counter = internal addrspace(1) global i32 0
@buffer = internal addrspace(1) global ptr addrspace(1) null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @begin, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @end, ptr null }]

define internal spir_func void @begin() {
  store i32 40, ptr addrspace(1) @counter
  ret void
}

define internal spir_func void @end() {
  %count = load i32, ptr addrspace(1) @counter
  %last = add i32 %count, 100
  %out = load ptr addrspace(1), ptr addrspace(1) @buffer
  store volatile i32 %last, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @count(ptr addrspace(1) %out) {
  %old = load i32, ptr addrspace(1) @counter
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) @counter
  store i32 %new, ptr addrspace(1) %out
  store ptr addrspace(1) %out, ptr addrspace(1) @buffer
  ret void
}
