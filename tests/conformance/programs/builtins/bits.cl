/*!
[config]
name: Bit fields and integer dot products
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_extended_bit_ops cl_khr_integer_dot_product

[test]
kernel_name: fields
arg_out: 0 buffer uint[4] 0x0ff0f00f 0xf00f0a50 0xffffffff 0xff
arg_in: 1 uint 0xf00f0ff0

[test]
kernel_name: dots
arg_out: 0 buffer int[8] 64784 16 -240 -496 -240 -496 2147483647 -140
arg_in: 1 uchar4 255 2 3 0
arg_in: 2 uchar4 254 1 4 9
!*/

kernel void fields(global uint *out, uint x) {
  out[0] = bit_reverse(x);
  out[1] = bitfield_insert(x, 0xa5u, 4, 8);
  out[2] = bitfield_extract_signed(x, 4, 8);
  out[3] = bitfield_extract_unsigned(x, 4, 8);
}

kernel void dots(global int *out, uchar4 a, uchar4 b) {
  out[0] = dot(a, b);
  out[1] = dot(as_char4(a), as_char4(b));
  out[2] = dot(as_char4(a), b);
  out[3] = dot(a, as_char4(b));
  out[4] = dot_4x8packed_su_int(as_uint(a), as_uint(b));
  out[5] = dot_4x8packed_us_int(as_uint(a), as_uint(b));
  out[6] = dot_acc_sat(as_char4(a), as_char4(b), INT_MAX - 1);
  out[7] = dot_acc_sat_4x8packed_su_int(as_uint(a), as_uint(b), 100);
}
