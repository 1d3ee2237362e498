; out[0] = 6 * constant 7, which is 1 by default. C does not allow the second kernel's name.
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)

define spir_kernel void @scale(ptr addrspace(1) noalias %out) !kernel_arg_type !0 !kernel_arg_type_qual !1 {
  %factor = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 7, i32 1)
  %product = mul i32 %factor, 6
  store i32 %product, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @odd.name(ptr addrspace(1) %out) {
  store i32 5, ptr addrspace(1) %out
  ret void
}

!0 = !{!"int*"}
!1 = !{!"restrict"}
