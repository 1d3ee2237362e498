/*!
[config]
name: Sub-groups, whatever their size
build_options: -cl-std=CL3.0
require_device_extensions: __opencl_c_subgroups

[test]
kernel_name: sub_groups
global_size: 64 0 0
local_size: 32 0 0
arg_out: 0 buffer int4[64] repeat 3 5 7 1
arg_in: 1 int 3
!*/

kernel void sub_groups(global int4 *out, int three) {
  int lane = get_sub_group_local_id(), size = get_sub_group_size();
  int total = sub_group_reduce_add(three), running = sub_group_scan_inclusive_add(5);
  int first = sub_group_broadcast(lane + 7, 0), any = sub_group_any(lane == size - 1);
  out[get_global_id(0)] = (int4)(total / size, running / (lane + 1), first, any != 0);
}
