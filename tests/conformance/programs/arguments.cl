/*!
[config]
name: Every kind of plain argument

[test]
name: saxpy
kernel_name: saxpy
global_size: 4 0 0
arg_in: 0 float 2
arg_in: 1 buffer float[4] 1 2 3 4
arg_in: 2 buffer float[4] 10 20 30 40
arg_out: 2 buffer float[4] 12 24 36 48

[test]
name: scalars of every width keep their sign
kernel_name: scalars
arg_out: 0 buffer long[8] -2 254 -3 65533 -4 4294967292 -5000000000 5000000000
arg_in: 1 char -2
arg_in: 2 uchar 254
arg_in: 3 short -3
arg_in: 4 ushort 65533
arg_in: 5 int -4
arg_in: 6 uint 4294967292
arg_in: 7 long -5000000000
arg_in: 8 ulong 5000000000

[test]
name: three lanes take the room of four
kernel_name: vectors
global_size: 2 0 0
arg_out: 0 buffer float3[2] 13 25 37  16 28 40
arg_in: 1 buffer float3[2] 1 2 3  4 5 6
arg_in: 2 char2 1 2
arg_in: 3 float3 10 20 30
arg_in: 4 short8 9 9 9 9 9 2 3 4

[test]
name: a struct by value, a constant pointer and local memory
kernel_name: mixed
global_size: 2 0 0
local_size: 2 0 0
arg_out: 0 buffer int[2] 1263 1163
arg_in: 1 int4 3 1000 20 40
arg_in: 2 buffer int[2] 100 200
arg_in: 3 buffer int[2] NULL
!*/

kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}

kernel void scalars(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h) {
  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; out[7] = h;
}

kernel void vectors(global float3 *out, global const float3 *in, char2 c, float3 add, short8 s) {
  size_t i = get_global_id(0);
  out[i] = in[i] + add + convert_float3(s.s567) * (float)(c.y - c.x);
}

typedef struct { char tag; int base; int pair[2]; } record;

kernel void mixed(global int *out, record r, constant int *table, local int *shared) {
  size_t i = get_local_id(0);
  shared[i] = table[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = r.tag + r.base + r.pair[0] + r.pair[1] + shared[1 - i];
}
