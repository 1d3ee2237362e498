/*!
[config]
name: Work-group functions
clc_version_min: 20
require_device_extensions: __opencl_c_work_group_collective_functions

[test]
kernel_name: collective
dimensions: 2
global_size: 2 2 0
local_size: 2 2 0
arg_in: 0 buffer int[4] 3 -1 4 2
arg_out: 1 buffer int8[4] -1 2 3 0 1 4 8 0  -1 2 3 0 1 4 8 1  -1 2 4 0 1 4 8 2  -1 2 4 0 1 4 8 3
!*/

kernel void collective(global const int *in, global int8 *out) {
  int x = in[get_global_linear_id()];
  int least = work_group_reduce_min(x), leastUnsigned = work_group_reduce_min((uint)x), greatest = work_group_scan_inclusive_max(x);
  int all = work_group_all(x > 0), any = work_group_any(x < 0), third = work_group_broadcast(x, 0, 1);
  float sum = work_group_reduce_add((float)x);
  out[get_global_linear_id()] = (int8)(least, leastUnsigned, greatest, all != 0, any != 0, third, (int)sum, (int)get_local_linear_id());
}
