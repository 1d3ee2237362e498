/*!
[config]
name: Work-item queries

[test]
name: ids in three dimensions, with an offset
kernel_name: ids
dimensions: 3
global_size: 4 2 1
local_size: 2 1 1
global_offset: 5 6 7
arg_out: 0 buffer uint4[8] 765 0 0 3  766 1 0 3  767 0 1 3  768 1 1 3 \
                           775 0 10 3  776 1 10 3  777 0 11 3  778 1 11 3

[test]
name: sizes by a dimension that is not constant
kernel_name: sizes
dimensions: 2
global_size: 6 4 0
local_size: 3 1 0
arg_out: 0 buffer uint4[3] 6 3 2 0  4 1 4 0  1 1 1 0
arg_in: 1 uint 3

[test]
name: a required work-group size
kernel_name: required
global_size: 4 0 0
local_size: 2 0 0
arg_out: 0 buffer uint[4] 20 21 20 21
!*/

#define DIGITS(query) (query(0) + 10 * query(1) + 100 * query(2))

kernel void ids(global uint4 *out) {
  size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  out[y * get_global_size(0) + x] = (uint4)(DIGITS(get_global_id), DIGITS(get_local_id), DIGITS(get_group_id), get_work_dim());
}

kernel void sizes(global uint4 *out, uint count) {
  if (DIGITS(get_global_id) != 0) return;
  for (uint d = 0; d < count; d++) out[d] = (uint4)(get_global_size(d), get_local_size(d), get_num_groups(d), get_global_offset(d));
}

kernel __attribute__((reqd_work_group_size(2, 1, 1))) void required(global uint *out) {
  out[get_global_id(0)] = 10 * get_local_size(0) + get_local_id(0);
}
