/*!
[config]
name: The forms of enqueue_kernel
clc_version_min: 20
require_device_extensions: __opencl_c_device_enqueue

[test]
name: a second block waits for the first, which waits for a user event
kernel_name: chained
arg_out: 0 buffer int[2] 35 1

[test]
name: local memory for a block
kernel_name: with_local
arg_out: 0 buffer int[4] 33 22 11 0

[test]
name: two dimensions with an offset
kernel_name: offset
arg_out: 0 buffer int[2] 1020 1120

[test]
name: queries of a block
kernel_name: queries
arg_out: 0 buffer int[2] 1 1
!*/

kernel void chained(global int *out) {
  queue_t queue = get_default_queue();
  clk_event_t start = create_user_event(), first, marker;
  out[1] = is_valid_event(start);
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &start, &first, ^{ out[0] = 5; });
  enqueue_marker(queue, 1, &first, &marker);
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &marker, 0, ^{ out[0] *= 7; });
  set_user_event_status(start, CL_COMPLETE);
  release_event(start);
  release_event(first);
  release_event(marker);
}

kernel void with_local(global int *out) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4, 4), ^(local void *ones, local void *tens) {
    int id = get_local_id(0);
    ((local int *)ones)[id] = id;
    ((local int *)tens)[id] = 10 * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = ((local int *)ones)[3 - id] + ((local int *)tens)[3 - id];
  }, 16u, 32u);
}

kernel void offset(global int *out) {
  size_t start[2] = {10, 20}, items[2] = {2, 1}, group[2] = {1, 1};
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_2D(start, items, group),
                 ^{ out[get_global_id(0) - 10] = 100 * get_global_id(0) + get_global_id(1); });
}

kernel void queries(global int *out) {
  out[0] = get_kernel_work_group_size(^{ out[0] = 0; }) >= 1;
  out[1] = get_kernel_preferred_work_group_size_multiple(^{ out[1] = 0; }) >= 1;
}
