// Kernels that keep to the instructions that the simulator has. launches_test.go has their arguments and results.
#define I get_global_id(0)
#define L get_local_id(0)

// Work-items.
kernel void global_id(global uint *out) { out[I - get_global_offset(0)] = I; }
kernel void local_and_group_id(global uint *out) { out[I] = get_group_id(0) << 8 | L; }
kernel void partial_group(global uint *out) { out[I] = get_local_size(0); }
kernel void enqueued_size(global uint *out) { out[I] = get_enqueued_local_size(0); }
kernel void linear_id(global uint *out, global const uint *in) { out[get_global_linear_id()] = in[get_global_id(1)] * I; }
kernel void sub_group_count(global uint *out) { out[I] = get_num_sub_groups(); }
kernel void group_count(global uint *out) { out[0] = get_num_groups(0); }
kernel void global_sizes(global uint *out) { out[0] = get_global_size(0), out[1] = get_global_size(1), out[2] = get_global_size(2); }
kernel void offsets(global uint *out) { out[0] = get_global_offset(0) >> 32, out[1] = get_global_offset(1), out[2] = get_global_offset(2); }
kernel void dimensions(global uint *out) { out[0] = get_work_dim(); }

// Arguments.
typedef struct { uchar tag; long wide; int list[3]; } Record;
kernel void scalars(global int *out, uchar c, ushort s, int i, long l) { out[0] = c, out[1] = s, out[2] = i, out[3] = l >> 32; }
kernel void vectors(global int *out, char pad, int3 a, int4 b) { out[0] = a.z, out[1] = b.x, out[2] = b.w; }
kernel void record(global int *out, int before, Record r, int after) { out[0] = r.tag, out[1] = r.wide >> 32, out[2] = r.list[2], out[3] = after; }
kernel void changed_record(global int *out, Record r) { r.list[1] += I, out[I] = r.list[1]; }
kernel void constant_argument(global int *out, constant int *table) { out[I] = table[3 - I]; }

// Memory.
constant int primes[] = {2, 3, 5, 7, 11, 13};
kernel void constant_table(global int *out, global const int *index) { out[I] = primes[index[I]]; }
kernel void local_array(global int *out) {
  local int shared[128];
  shared[L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[I] = shared[127 - L];
}
kernel void local_arguments(global int *out, local int *a, local int *b) {
  a[L] = L, b[L] = L + 100;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[I] = a[L ^ 1] + 2 * b[L ^ 2];
}
// The first byte of local memory has the address 0, and is not null.
kernel void local_null(global int *out, local int *first) {
  local int *none = 0;
  out[0] = first == none ? 5 : 6, out[1] = (int *)none == 0 ? 7 : 8;
}
// The input's layout has eight bytes for a pointer into any space.
typedef struct { local int *pointer; int after; } Holder;
kernel void pointer_layout(global int *out, global const Holder *in) { out[I] = in[I].after; }
int sum_of(int *p) { return p[0] + p[1]; }
kernel void generic_pointers(global int *out, global int *in) {
  int own[2] = {I, 10};
  out[I] = sum_of(own) + sum_of(in + I);
}
kernel void generic_casts(global int *out) {
  int own;
  *to_global((int *)out) = 1, out[1] = to_local((int *)out) ? 3 : 4, out[2] = to_private(&own) ? 5 : 6;
}
int spoil(Record r) { return r.list[0] += 5; }
kernel void by_value(global int *out, global const int *in) {
  Record r = {0, 0, {in[I]}};
  int spoiled = spoil(r);
  out[I] = spoiled + r.list[0];
}
kernel void vector_access(global int *out, global const int *in) { vstore3(vload4(I, in).wzx, I, out); }

// Arithmetic.
kernel void saxpy(global float *out, float a, global const float *x) { out[I] = a * x[I] + 1; }
kernel void float_limits(global float *out, global const float *x) { out[I] = fmin(x[I] + 1, 3.0f); }
kernel void rounding(global float *out, global const float *x) { out[I] = rint(x[I]) + trunc(x[I]); }
kernel void library_call(global float *out, global const float *x) { out[I] = native_exp2(x[I]); }
kernel void doubles(global double *out, global const double *x) { out[I] = x[I] * x[I]; }
kernel void wide_sum(global ulong *out, global const ulong *x) { out[I] = x[I] + x[I + 1]; }
kernel void integer_limits(global int *out, global const int *x) { out[I] = clamp(x[I], -2, 7); }
kernel void high_product(global uint *out, global const uint *x) { out[I] = mul_hi(x[I], 0x80000001u); }
kernel void halving_sum(global uint *out, global const uint *x) { out[I] = hadd(x[I], 0xffffffffu); }
kernel void leading_zeros(global uint *out, global const uint *x) { out[I] = clz(x[I]); }
kernel void bit_choice(global uint *out, global const uint *x) { out[I] = bitselect(x[I], 0x12345678u, 0xffff0000u); }
kernel void saturation(global int *out, global const int *x) { out[I] = convert_uchar_sat(x[I]); }
kernel void loop(global uint *out, global const uint *n) {
  uint a = 0, b = 1;
  for (uint i = 0; i < n[I]; i++) {
    uint next = a + b;
    a = b, b = next;
  }
  out[I] = a;
}
kernel void branches(global int *out, global const int *x) {
  if (x[I] > 2) out[I] = x[x[I]];
  else if (x[I] == 1) out[I] = -1;
}
