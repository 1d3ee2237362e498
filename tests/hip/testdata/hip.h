// What these programs need of HIP's headers, for both of clang's ways to SPIR-V.
#define __global__ extern "C" __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))

extern "C" __device__ int printf(const char *, ...);

#ifdef __AMDGCN__
__device__ inline int thread() { return __builtin_amdgcn_workitem_id_x(); }
__device__ inline int threads() { return __builtin_amdgcn_workgroup_size_x(); }
__device__ inline void syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
__device__ unsigned long get_local_id(unsigned);
__device__ unsigned long get_local_size(unsigned);
__device__ void barrier(unsigned);
__device__ inline int thread() { return get_local_id(0); }
__device__ inline int threads() { return get_local_size(0); }
__device__ inline void syncthreads() { barrier(3); }
#endif

// Every program's kernel runs as one block of four threads. The host passes {3, 0.5, {10, 20, 30}}.
struct Input {
  int n;
  float scale;
  short steps[3];
};
