/*!
[config]
clc_version_min: 20
require_device_extensions: cl_khr_subgroup_ballot
# PoCL lists the extension, and gets it wrong from source too.
platform_regex: ^([^P]|P[^o]|$)
kernel_name: after_a_race

[test]
global_size: 256 0 0
local_size: 64 0 0
arg_in:  1 buffer int[2] 0 0
arg_out: 0 buffer int[256] repeat 0
arg_out: 1 buffer int[2] 256 128
!*/
void increment(volatile global int *counter) {
  for (int seen = 0, expected = -1; seen != expected;) {
    expected = seen;
    seen = atomic_cmpxchg(counter, expected, expected + 1);
  }
}

uint lanes_here(void) { return sub_group_ballot_bit_count(sub_group_ballot(1)); }

// The lanes leave the loop one by one. Each stores how many of them the next collective missed.
kernel void after_a_race(global int *missed, volatile global int *counters) {
  increment(counters);
  int count = get_sub_group_size() - lanes_here();
  if (get_sub_group_local_id() % 2) {
    increment(counters + 1);
    count += get_sub_group_size() / 2 - lanes_here();
  }
  missed[get_global_id(0)] = count;
}
