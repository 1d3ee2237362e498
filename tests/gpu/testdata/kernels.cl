// Six kernels for the benchmark. Each reads `in`, writes all of `out`, and takes the side of its problem.

kernel void saxpy(global const float *restrict in, global float *restrict out, int n) {
  size_t i = get_global_id(0);
  out[i] = 2.5f * in[i] + in[n + i];
}

#define TILE 16

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global const float *restrict in, global float *restrict out, int n) {
  local float a[TILE][TILE], b[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a[y][x] = in[row * n + start + x];
    b[y][x] = in[(n + start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; k++)
      sum += a[y][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

kernel void reduction(global const float *restrict in, global float *restrict out, int n) {
  local float partial[256];
  int id = get_local_id(0);
  float sum = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
    sum += in[i];
  partial[id] = sum;
  for (int width = 128; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < width)
      partial[id] += partial[id + width];
  }
  if (id == 0)
    out[get_group_id(0)] = partial[0];
}

kernel void stencil(global const float *restrict in, global float *restrict out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float around = in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] + in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x];
  out[y * n + x] = 0.5f * in[y * n + x] + 0.125f * around;
}

kernel void nbody(global const float4 *restrict in, global float *restrict out, int n) {
  float3 own = in[get_global_id(0)].xyz, pull = 0;
  for (int i = 0; i < n; i++) {
    float4 other = in[i];
    float3 offset = other.xyz - own;
    float inverse = rsqrt(dot(offset, offset) + 0.01f);
    pull += offset * (other.w * inverse * inverse * inverse);
  }
  out[get_global_id(0)] = length(pull);
}

// Rounds of ChaCha's quarter round.
kernel void hash(global const uint4 *restrict in, global float *restrict out, int n) {
  uint4 s = in[get_global_id(0)];
  for (int round = 0; round < 256; round++) {
    s.x += s.y, s.w = rotate(s.w ^ s.x, 16u);
    s.z += s.w, s.y = rotate(s.y ^ s.z, 12u);
    s.x += s.y, s.w = rotate(s.w ^ s.x, 8u);
    s.z += s.w, s.y = rotate(s.y ^ s.z, 7u);
  }
  out[get_global_id(0)] = (s.x ^ s.y ^ s.z ^ s.w) & 255;
}
