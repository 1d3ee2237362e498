/*!
[config]
name: Sub-group extensions, for any size that is a multiple of four
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_subgroup_ballot cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_rotate \
                           cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_clustered_reduce
global_size: 32 0 0
local_size: 32 0 0

[test]
kernel_name: ballots
arg_out: 0 buffer int8[32] repeat 1 1 2 1 1 1 1 7

[test]
kernel_name: moves
arg_out: 0 buffer int4[32] repeat 1 1 1 1

[test]
kernel_name: arithmetic
arg_out: 0 buffer int8[32] repeat 6 24 -2 0 3 1 1 0
!*/

kernel void ballots(global int8 *out) {
  uint lane = get_sub_group_local_id();
  uint4 votes = sub_group_ballot(lane == 1 || lane == 2);
  int8 r;
  r.s0 = sub_group_ballot_find_lsb(votes);
  r.s1 = sub_group_ballot_exclusive_scan(votes) == (lane > 1) + (lane > 2);
  r.s2 = sub_group_ballot_bit_count(votes);
  r.s3 = sub_group_ballot_bit_extract(votes, 2) != 0;
  r.s4 = (sub_group_elect() != 0) == (lane == 0);
  r.s5 = get_sub_group_eq_mask().x == 1u << lane;
  r.s6 = sub_group_non_uniform_all_equal(3) != 0;
  r.s7 = sub_group_broadcast_first(lane + 7);
  out[get_global_id(0)] = r;
}

kernel void moves(global int4 *out) {
  uint lane = get_sub_group_local_id(), size = get_sub_group_size();
  uint flipped = sub_group_shuffle_xor(lane, 1), below = sub_group_shuffle_up(lane, 1), last = sub_group_shuffle(lane, size - 1);
  uint next = sub_group_rotate(lane, 1);
  out[get_global_id(0)] = (int4)(flipped == (lane ^ 1), lane == 0 || below == lane - 1, last == size - 1, next == (lane + 1) % size);
}

kernel void arithmetic(global int8 *out) {
  int lane = get_sub_group_local_id(), x = lane & 3;
  int8 r;
  r.s0 = sub_group_clustered_reduce_add(x, 4);
  r.s1 = sub_group_clustered_reduce_mul(x + 1.0f, 4);
  r.s2 = sub_group_non_uniform_reduce_min(x - 2);
  r.s3 = sub_group_non_uniform_reduce_min((uint)(x - 2));
  r.s4 = sub_group_non_uniform_reduce_or(x);
  r.s5 = sub_group_non_uniform_scan_exclusive_add(1) == lane;
  r.s6 = sub_group_non_uniform_reduce_logical_or(x & 2) != 0;
  r.s7 = sub_group_non_uniform_reduce_logical_and(x) != 0;
  out[get_global_id(0)] = r;
}
