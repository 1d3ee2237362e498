/*!
[config]
name: Kernel clocks
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_kernel_clock

[test]
name: time does not run backwards
kernel_name: clocks
arg_out: 0 buffer int[1] 1
!*/

kernel void clocks(global int *out) {
  ulong first = clock_read_sub_group();
  uint2 second = clock_read_hilo_sub_group();
  *out = upsample(second.y, second.x) >= first;
}
