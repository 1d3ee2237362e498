/*!
[config]
name: The address space of a generic pointer
clc_version_min: 20
require_device_extensions: __opencl_c_generic_address_space

[test]
kernel_name: spaces
arg_in: 0 buffer int[3] 5 0 0
arg_out: 0 buffer int[3] 5 18 2
!*/

__attribute__((noinline)) int sum(int *a, int *b, int *c) { return *to_global(a) + *to_local(b) + *to_private(c); }

kernel void spaces(global int *out) {
  local int shared;
  int own = 7;
  shared = 6;
  out[1] = sum(out, &shared, &own);
  out[2] = get_fence((int *)out) & CLK_GLOBAL_MEM_FENCE;
}
