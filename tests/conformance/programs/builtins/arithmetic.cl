/*!
[config]
name: Builtins whose instruction depends on signs, widths and lanes

[test]
name: signed and unsigned integers
kernel_name: integers
arg_out: 0 buffer int[14] 3 -5  5 251  -1 0x7fffffff  -1 2  -2147483648 0  -1277 64259  7 1
arg_in: 1 int -5
arg_in: 2 int 3

[test]
name: scalars stand for vectors
kernel_name: widened
arg_out: 0 buffer float2[7] -1 2  0 2  0 5  0 1  0 1  -4 16  2 4
arg_in: 1 float2 -1 4
arg_in: 2 float 2

[test]
name: true is 1 in a scalar and -1 in a vector
kernel_name: relations
arg_out: 0 buffer int2[9] 1 0  -1 0  -1 0  0 -1  -1 0  0 -1  1 0  1 0  20 10
arg_in: 1 float2 nan -2

[test]
name: results through pointers, and geometry
kernel_name: pointers
arg_out: 0 buffer float[10] 0.5 2  0.625 2  0.5 1  25 6.25 5 1 tolerance 0.0001
arg_in: 1 float 2.5

[test]
name: shuffles
kernel_name: shuffles
arg_out: 0 buffer int4[2] 2 1 1 2  4 1 3 2
arg_in: 1 int2 1 2
!*/

kernel void integers(global int *out, int a, int b) {
  out[0] = max(a, b);
  out[1] = max((uint)a, (uint)b);
  out[2] = abs((char)a);
  out[3] = abs((uchar)a);
  out[4] = hadd(a, b);
  out[5] = hadd((uint)a, (uint)b);
  out[6] = mul_hi(a, b);
  out[7] = mul_hi((uint)a, (uint)b);
  out[8] = add_sat(INT_MIN, a);
  out[9] = sub_sat((uint)b, (uint)a);
  out[10] = upsample((char)a, (uchar)b);
  out[11] = upsample((uchar)a, (uchar)b);
  out[12] = popcount((uchar)a);
  out[13] = clamp((int2)(a, b), 0, 1).y;
}

kernel void widened(global float2 *out, float2 v, float two) {
  out[0] = fmin(v, two);
  out[1] = clamp(v, 0.0f, two);
  out[2] = mix(v, v + two, 0.5f);
  out[3] = step(two, v);
  out[4] = smoothstep(0.0f, two, v);
  out[5] = ldexp(v, (int)two);
  out[6] = max(v, two);
}

kernel void relations(global int2 *out, float2 v) {
  out[0] = (int2)(isnan(v.x), isnan(v.y));
  out[1] = isnan(v);
  out[2] = isnotequal(v, v);
  out[3] = islessgreater(v, (float2)(1));
  out[4] = isunordered(v, v);
  out[5] = signbit((float2)(-v.y, v.y));
  int2 mask = isnan(v);
  out[6] = (int2)(any(mask), all(mask));
  out[7] = (int2)(any(mask.x), any(mask.y + 1));
  // A scalar condition counts when it is not zero, and a lane when its highest bit is set.
  out[8] = (int2)(select(10, 20, mask.y + 1), select((int2)(10), (int2)(20), mask + 1).y);
}

kernel void pointers(global float *out, float x) {
  local int exponent;
  int quotient;
  out[0] = fract(x, out + 1);
  out[2] = frexp(x, &exponent);
  out[3] = exponent;
  out[4] = remquo(x, 2.0f, &quotient);
  out[5] = quotient;
  float2 v = (float2)(3, 4) * (x - 1.5f);
  out[6] = dot(v, v);
  out[7] = dot(x, x);
  out[8] = length(v);
  out[9] = cross((float3)(x - 1.5f, 0, 0), (float3)(0, 1, 0)).z;
}

kernel void shuffles(global int4 *out, int2 v) {
  out[0] = shuffle(v, (uint4)(1, 0, 0, 1));
  out[1] = shuffle2(v, v + 2, (uint4)(3, 0, 2, 1));
}
