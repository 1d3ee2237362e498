// out: 67 46 25 9 4
#include "hip.h"
__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int visits;
__device__ int *where = &visits;

__device__ __noinline__ int step(Input in, int i) { return ++in.steps[i % in.n]; }

__global__ void test(int *out, Input in) {
  __shared__ int shared[4];
  shared[thread()] = thread() < in.n ? step(in, thread()) * weights[thread()] * in.scale : in.steps[0] - 1;
  __hip_atomic_fetch_add(where, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  syncthreads();
  int next = shared[(thread() + 1) % threads()];
  out[thread()] = thread() == 0 ? shared[1] + shared[2] : thread() == 1 ? next : thread() == 2 ? next + 16 : next + 4;
  out[4] = __hip_atomic_load(&visits, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
