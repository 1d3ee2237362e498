/*!
[config]
name: C11 atomics, barriers and fences
build_options: -cl-std=CL3.0
require_device_extensions: __opencl_c_generic_address_space __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device \
                           cl_khr_int64_base_atomics cl_khr_int64_extended_atomics

[test]
name: every update, from sixteen work-items
kernel_name: updates
global_size: 16 0 0
local_size: 4 0 0
arg_in: 0 buffer int[7] 0 0 0 0 -1 0 0
arg_out: 0 buffer int[7] 120 -16 -8 -1 -65536 65535 65535
arg_in: 1 buffer long[1] 0
arg_out: 1 buffer long[1] 68719476736

[test]
name: loads, stores, flags, and an exchange of floats
kernel_name: single
arg_in: 0 buffer int[2] 0 0
arg_out: 1 buffer float[9] 1.5 2.5 0 3.5 1 3.5 0 1 0

[test]
name: a loop of weak exchanges
kernel_name: weak
global_size: 16 0 0
arg_in: 0 buffer int[1] 1
arg_out: 0 buffer int[1] 65536

[test]
name: flags, orders and scopes that are arguments
kernel_name: variable
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int[4] 10 10 10 10
arg_in: 1 uint 1
arg_in: 2 int 4
arg_in: 3 int 1
!*/

kernel void updates(global atomic_int *c, global atomic_long *wide) {
  int i = get_global_id(0);
  atomic_fetch_add(c, i);
  atomic_fetch_sub_explicit(c + 1, 1, memory_order_relaxed);
  atomic_fetch_min_explicit(c + 2, i - 8, memory_order_acquire, memory_scope_device);
  atomic_fetch_max_explicit((global atomic_uint *)c + 3, (uint)(i - 8), memory_order_release);
  atomic_fetch_and(c + 4, ~(1 << i));
  atomic_fetch_or(c + 5, 1 << i);
  atomic_fetch_xor(c + 6, 1 << i);
  atomic_fetch_add(wide, 1L << 32);
}

kernel void single(global int *cells, global float *out) {
  global atomic_float *cell = (global atomic_float *)cells;
  global atomic_flag *flag = (global atomic_flag *)(cells + 1);
  atomic_init(cell, 1.5f);
  out[0] = atomic_load(cell);
  atomic_store_explicit(cell, 2.5f, memory_order_release);
  out[1] = atomic_exchange(cell, 3.5f);
  float expected = 0;
  out[2] = atomic_compare_exchange_strong(cell, &expected, 4.5f);
  out[3] = expected;
  out[4] = atomic_compare_exchange_strong(cell, &expected, 4.5f);
  out[5] = expected;
  out[6] = atomic_flag_test_and_set(flag);
  out[7] = atomic_flag_test_and_set(flag);
  atomic_flag_clear(flag);
  out[8] = atomic_flag_test_and_set(flag);
}

kernel void weak(global atomic_int *cell) {
  int seen = 0;
  while (!atomic_compare_exchange_weak(cell, &seen, 2 * seen)) {}
}

kernel void variable(global int *out, uint flags, int order, int scope) {
  local atomic_int sum;
  if (get_local_id(0) == 0) atomic_init(&sum, 0);
  work_group_barrier(flags, (memory_scope)scope);
  atomic_fetch_add_explicit(&sum, (int)get_local_id(0) + 1, (memory_order)order, (memory_scope)scope);
  atomic_work_item_fence(flags, (memory_order)order, (memory_scope)scope);
  barrier(flags);
  out[get_local_id(0)] = atomic_load_explicit(&sum, memory_order_relaxed, (memory_scope)scope);
}
