/*!
[config]
name: Generic pointers, program-scope variables, C11 atomics and work-group functions
clc_version_min: 20
require_device_extensions: __opencl_c_generic_address_space __opencl_c_program_scope_global_variables \
                           __opencl_c_work_group_collective_functions __opencl_c_atomic_scope_device

[test]
name: one function for three address spaces
kernel_name: spaces
arg_in: 0 buffer int[3] 1 0 0
arg_out: 0 buffer int[3] 2 4 6

[test]
name: a variable starts at its initializer
kernel_name: next
arg_out: 0 buffer int[1] 41

[test]
name: and keeps its value between launches
kernel_name: next
arg_out: 0 buffer int[1] 42

[test]
name: compare-exchange writes back what it found
kernel_name: exchange
arg_in: 0 buffer int[5] 7 0 0 0 0
arg_out: 0 buffer int[5] 12 0 7 1 9

[test]
name: reduce, scan and broadcast
kernel_name: collective
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int4[4] 9 3 0 4  9 2 3 4  9 6 2 4  9 9 6 4
arg_in: 1 buffer int[4] 3 -1 4 3
!*/

__attribute__((noinline)) void twice(int *p) { *p *= 2; }

kernel void spaces(global int *data) {
  local int shared;
  int own = 3;
  shared = 2;
  twice(data); twice(&shared); twice(&own);
  data[1] = shared;
  data[2] = own;
}

global int counter = 41;

kernel void next(global int *out) { *out = counter++; }

kernel void exchange(global int *data) {
  global atomic_int *cell = (global atomic_int *)data;
  int expected = 1;
  data[1] = atomic_compare_exchange_strong_explicit(cell, &expected, 9, memory_order_relaxed, memory_order_relaxed, memory_scope_device);
  data[2] = expected;
  data[3] = atomic_compare_exchange_strong_explicit(cell, &expected, 9, memory_order_relaxed, memory_order_relaxed, memory_scope_device);
  data[4] = atomic_fetch_add_explicit(cell, 3, memory_order_relaxed, memory_scope_work_group);
}

kernel void collective(global int4 *out, global const int *in) {
  int x = in[get_local_id(0)];
  int total = work_group_reduce_add(x), inclusive = work_group_scan_inclusive_add(x), exclusive = work_group_scan_exclusive_add(x);
  out[get_local_id(0)] = (int4)(total, inclusive, exclusive, work_group_broadcast(x, 2));
}
