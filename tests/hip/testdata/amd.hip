// What only amdgcnspirv has. It is compiled, and not run.
#include "hip.h"
#define PRIVATE __attribute__((opencl_private))
typedef float float32 __attribute__((ext_vector_type(32)));
extern "C" __device__ float __ocml_frexp_f32(float, PRIVATE int *);

extern __shared__ float tile[];
__constant__ float table[2] = {1, 2};

__device__ inline __attribute__((always_inline)) void scribble(int n) { ((volatile char *)__builtin_alloca(n))[n / 2] = 1; }

__attribute__((amdgpu_flat_work_group_size(1, 128))) __global__ void test(float *out, float32 *matrix, int n) {
  int exponent, twice;
  tile[thread()] = __ocml_frexp_f32(table[n], (PRIVATE int *)&exponent);
  *matrix = __builtin_amdgcn_mfma_f32_32x32x1f32(out[0], out[1], *matrix, 0, 0, 0);
  asm volatile("v_add_u32 %0, %1, %1" : "=v"(twice) : "v"(n));
  __hip_atomic_fetch_add(out, tile[n] + exponent + twice, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WAVEFRONT);
  for (int i = 1; i < n; i++) scribble(i);
  out[2] = __builtin_amdgcn_is_shared(out) + threads() + __builtin_readcyclecounter();
}
