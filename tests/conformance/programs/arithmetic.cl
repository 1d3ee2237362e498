/*!
[config]
name: Arithmetic, conversions and relationals

[test]
name: signed and unsigned integers
kernel_name: integers
arg_out: 0 buffer int[12] -3 -1 0x7ffffffc 1 -4 0x7ffffffc 7 -7 2 0 -25 -1
arg_in: 1 int -7
arg_in: 2 int 2

[test]
name: saturation and rounding
kernel_name: conversions
arg_out: 0 buffer int4[5] 2 -2 300 -200  2 -3 300 -200  3 -2 301 -199  2 -2 127 -128  2 0 255 0
arg_in: 1 float4 2.5 -2.5 300.25 -199.75

[test]
name: scalars compare to 1, and vectors to -1
kernel_name: relationals
arg_out: 0 buffer int4[4] 0 0 -1 0  -1 0 0 -1  1 1 0 1  5 6 6 5
arg_in: 1 float4 1 inf nan -0.0

[test]
name: math within its bounds
kernel_name: math
arg_out: 0 buffer float[8] 0.90929743 7.3890561 1.4142136 8 0.5 2 30 2.5 tolerance 16 ulp
arg_in: 1 float 2

[test]
name: a product is rounded before it is added, when contraction is off
kernel_name: unfused
arg_out: 0 buffer float[2] 0 0x1p-24
arg_in: 1 float 0x1.001p0
arg_in: 2 float -0x1.002p0

[test]
name: halves in memory
kernel_name: halves
arg_in: 0 buffer half[3] 1.5 0 0
arg_out: 0 buffer half[3] 1.5 0x1.8p0 0x1.804p0
!*/

kernel void integers(global int *out, int a, int b) {
  out[0] = a / b; out[1] = a % b; out[2] = (uint)a / b; out[3] = (uint)a % b;
  out[4] = a >> (b - 1); out[5] = (uint)a >> (b - 1); out[6] = abs(a);
  out[7] = min(a, b); out[8] = min((uint)a, (uint)b); out[9] = clz(a);
  out[10] = rotate(a, b); out[11] = mul_hi(a, b);
}

kernel void conversions(global int4 *out, float4 x) {
  out[0] = convert_int4_rte(x);
  out[1] = convert_int4_rtn(x);
  out[2] = convert_int4_rtp(x);
  out[3] = convert_int4(convert_char4_sat(x));
  out[4] = convert_int4(convert_uchar4_sat(convert_int4(x)));
}

kernel void relationals(global int4 *out, float4 x) {
  out[0] = isnan(x);
  out[1] = x < 2;
  out[2] = (int4)(isinf(x.y), any(x < 2), all(x < 2), signbit(x.w));
  out[3] = select((int4)6, (int4)5, isfinite(x));
}

kernel void math(global float *out, float x) {
  int exponent;
  out[0] = sin(x); out[1] = exp(x); out[2] = sqrt(x); out[3] = pow(x, 3);
  out[4] = frexp(x, &exponent); out[5] = exponent;
  float4 v = (float4)(1, x, 3, x * x);
  out[6] = dot(v, v); out[7] = clamp(v, 0.5f, 2.5f).w;
}

kernel void unfused(global float *out, float a, float b) {
#pragma OPENCL FP_CONTRACT OFF
  out[0] = a * a + b;
  out[1] = fma(a, a, b);
}

kernel void halves(global half *data) {
  float nudged = vload_half(0, data) + 0x1p-13f;
  vstore_half_rtz(nudged, 1, data);
  vstore_half_rtp(nudged, 2, data);
}
