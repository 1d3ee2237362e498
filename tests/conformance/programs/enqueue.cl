/*!
[config]
name: Device-side enqueue
clc_version_min: 20
require_device_extensions: __opencl_c_device_enqueue

[test]
name: a block on the default queue
kernel_name: on_default
arg_out: 0 buffer int[4] 10 11 12 0
arg_in: 1 int 10

[test]
name: a block on a queue that is an argument
kernel_name: on_argument
arg_out: 0 buffer int[3] 0 2 0
arg_in: 1 queue
!*/

kernel void on_default(global int *out, int base) {
  out[3] = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(3),
                          ^{ out[get_global_id(0)] = base + get_global_id(0); });
}

kernel void on_argument(global int *out, queue_t queue) {
  out[2] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), ^{ out[get_global_id(0)] = 2 * get_global_id(0); });
}
