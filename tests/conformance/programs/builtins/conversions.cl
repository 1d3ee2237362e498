/*!
[config]
name: Conversions, and loads and stores of vectors and halves

[test]
name: between integers
kernel_name: integers
arg_out: 0 buffer long[9] -44 -128 0 127 255 -300 4294966996 2147483647 0
arg_in: 1 int -300

[test]
name: rounding and saturating to integers
kernel_name: to_integers
arg_out: 0 buffer int2[6] 2 -3  2 -4  2 -3  3 -3  2 -4  255 0
arg_in: 1 float2 2.5 -3.5

[test]
name: rounding to floats
kernel_name: to_floats
arg_out: 0 buffer uint[4] 0x4b800000 0x4b800001 0xcb800001 0x4f7f0000
arg_in: 1 int 16777217

[test]
name: halves in memory
kernel_name: halves
arg_in: 0 buffer ushort[12] repeat 0
arg_out: 0 buffer ushort[12] 0x3c00 0x3c01 0xbc00 0x3c00  0x4000 0x4200 0x4400 0x4000  0x4200 0x4400 0x4400 0x4600
arg_in: 1 float 1.0001

[test]
name: three lanes are packed
kernel_name: packed
arg_in: 0 buffer int[6] 1 2 3 4 5 6
arg_out: 0 buffer int[6] 6 5 4 4 5 6
!*/

kernel void integers(global long *out, int x) {
  out[0] = convert_char_rtp(x);
  out[1] = convert_char_sat(x);
  out[2] = convert_uchar_sat(x);
  out[3] = convert_char_sat((uint)x);
  out[4] = convert_uchar_sat_rtz((uint)x);
  out[5] = convert_ulong(x);
  out[6] = convert_long_sat((uint)x);
  out[7] = convert_int_sat((uint)x);
  out[8] = convert_ulong_sat(x);
}

kernel void to_integers(global int2 *out, float2 v) {
  out[0] = convert_int2(v);
  out[1] = convert_int2_rte(v);
  out[2] = convert_int2_rtz(v);
  out[3] = convert_int2_rtp(v);
  out[4] = convert_int2_rtn(v);
  out[5] = convert_int2(convert_uchar2_sat_rte(v * 1000));
}

kernel void to_floats(global uint *out, int x) {
  out[0] = as_uint(convert_float(x));
  out[1] = as_uint(convert_float_rtp(x));
  out[2] = as_uint(convert_float_rtn(-x));
  out[3] = as_uint(convert_float_rtp((uint)-x));
}

kernel void halves(global half *data, float x) {
  vstore_half(x, 0, data);
  vstore_half_rtp(x, 1, data);
  vstore_half2_rtz((float2)(-x, x), 1, data);
  vstorea_half3((float3)(2, 3, 4), 1, data);
  vstore_half3(vloada_half3(1, data), 0, data + 7);
  vstore_half2(vload_half2(2, data) * 2, 5, data);
}

kernel void packed(global int *data) { vstore3(vload3(1, data).zyx, 0, data); }
