/*!
[config]
name: Atomics of floating point
build_options: -cl-std=CL3.0
require_device_extensions: cl_ext_float_atomics __opencl_c_atomic_scope_device

[test]
kernel_name: floats
global_size: 8 0 0
arg_in: 0 buffer float[4] 0 0 0 0
arg_out: 0 buffer float[4] 4 -28 -3 4
!*/

kernel void floats(global atomic_float *c) {
  float x = get_global_id(0);
  atomic_fetch_add_explicit(c, 0.5f, memory_order_relaxed, memory_scope_device);
  atomic_fetch_sub_explicit(c + 1, x, memory_order_relaxed, memory_scope_device);
  atomic_fetch_min_explicit(c + 2, x - 3, memory_order_relaxed, memory_scope_device);
  atomic_fetch_max_explicit(c + 3, x - 3, memory_order_relaxed, memory_scope_device);
}
