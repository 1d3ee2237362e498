/*!
[config]
name: Intel's sub-group shuffles and blocks
build_options: -cl-std=CL3.0
require_device_extensions: cl_intel_subgroups cl_intel_spirv_subgroups cl_intel_required_subgroup_size

[test]
kernel_name: blocks
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 buffer uint[8] 0 1 2 3 4 5 6 7
arg_out: 1 buffer uint[8] 1 2 3 4 5 4 7 6
!*/

// Clang declares these only in its full header.
uint2 __attribute__((overloadable)) intel_sub_group_block_read2(const global uint *);
void __attribute__((overloadable)) intel_sub_group_block_write2(global uint *, uint2);
uint __attribute__((overloadable)) intel_sub_group_shuffle_down(uint, uint, uint);
uint __attribute__((overloadable)) intel_sub_group_shuffle_xor(uint, uint);

__attribute__((intel_reqd_sub_group_size(4))) kernel void blocks(global const uint *in, global uint *out) {
  uint2 own = intel_sub_group_block_read2(in);
  uint next = intel_sub_group_shuffle_down(own.x, own.y, 1), flipped = intel_sub_group_shuffle_xor(own.y, 1);
  intel_sub_group_block_write2(out, (uint2)(next, flipped));
}
