/*!
[config]
name: Atomics of OpenCL C 1.2
global_size: 16 0 0
local_size: 4 0 0

[test]
name: in global memory
kernel_name: counters
arg_in: 0 buffer int[6] 0 0 0 0 0 0
arg_out: 0 buffer int[6] 120 16 -8 -1 0xffff 1

[test]
name: in local memory
kernel_name: per_group
arg_out: 0 buffer uint[4] 6 22 38 54
!*/

kernel void counters(volatile global int *c) {
  int i = get_global_id(0);
  atomic_add(c, i);
  atomic_inc(c + 1);
  atomic_min(c + 2, i - 8);
  atomic_max((volatile global uint *)c + 3, (uint)(i - 8));
  atomic_or(c + 4, 1 << i);
  atomic_cmpxchg(c + 5, 0, 1);
}

kernel void per_group(global uint *out) {
  local uint sum;
  if (get_local_id(0) == 0) sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&sum, (uint)get_global_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}
