target triple = "spir64-unknown-unknown"

declare spir_func i32 @twice(i32)

define spir_kernel void @caller(ptr addrspace(1) %out) {
  %result = call spir_func i32 @twice(i32 21)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
