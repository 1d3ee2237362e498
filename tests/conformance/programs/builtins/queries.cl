/*!
[config]
name: Work-item queries and copies

[test]
name: a dimension that is a variable, and beyond the third
kernel_name: dimensions
dimensions: 2
global_size: 4 6 0
local_size: 2 3 0
global_offset: 10 20 0
arg_in: 0 buffer uint[4] 0 1 2 7
arg_out: 1 buffer uint8[4] 13 1 1 10 4 2 2 2  25 2 1 20 6 3 2 2  0 0 0 0 1 1 1 2  0 0 0 0 1 1 1 2

[test]
name: asynchronous copies, with and without a stride
kernel_name: copies
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 buffer short2[8] 0 1  2 3  4 5  6 7  8 9  10 11  12 13  14 15
arg_out: 1 buffer short2[4] 0 1  4 5  8 9  12 13
!*/

kernel void dimensions(global const uint *which, global uint8 *out) {
  if (get_global_id(0) != 13 || get_global_id(1) != 25) return;
  for (int i = 0; i < 4; i++) {
    uint d = which[i];
    out[i] = (uint8)((uint)get_global_id(d), (uint)get_local_id(d), (uint)get_group_id(d), (uint)get_global_offset(d),
                     (uint)get_global_size(d), (uint)get_local_size(d), (uint)get_num_groups(d), get_work_dim());
  }
}

kernel void copies(global const short2 *in, global short2 *out) {
  local short2 staged[4];
  prefetch(in, 8);
  event_t done = async_work_group_strided_copy(staged, in, 4, 2, 0);
  wait_group_events(1, &done);
  done = async_work_group_copy(out, staged, 4, 0);
  wait_group_events(1, &done);
}
