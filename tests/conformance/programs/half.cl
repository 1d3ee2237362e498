/*!
[config]
name: Half precision
require_device_extensions: cl_khr_fp16

[test]
kernel_name: halves
arg_out: 0 buffer half4[2] 2048 1.5 inf -2  2048 0.5 65504 3
arg_in: 1 buffer half4[2] 2048 0.5 65504 -3  1 1 32 1
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void halves(global half4 *out, global const half4 *in) {
  out[0] = in[0] + in[1];
  out[1] = fabs(in[0]);
}
