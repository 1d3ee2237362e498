/*!
[config]
name: Double precision
require_device_extensions: cl_khr_fp64

[test]
kernel_name: doubles
arg_out: 0 buffer double[4] 0x1.0000000000001p0 1.4142135623730951 0x1.5555555555555p-1 0x1.555556p-1
arg_in: 1 double 2
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void doubles(global double *out, double two) {
  out[0] = nextafter(1.0, two);
  out[1] = sqrt(two);
  out[2] = two / 3;
  out[3] = (float)(two / 3);
}
