// out: 136 137 138 139 7
#include "hip.h"
__device__ __noinline__ long rest(int count, __builtin_va_list list) {
  long total = 0;
  for (int i = 0; i < count; i++) total += __builtin_va_arg(list, int);
  total += __builtin_va_arg(list, double) * 8;
  total += *__builtin_va_arg(list, short *);
  return total + (__builtin_va_arg(list, long) >> 40);
}

__device__ __noinline__ int sum(int count, ...) {
  __builtin_va_list list, again;
  __builtin_va_start(list, count);
  __builtin_va_copy(again, list);
  int total = count < 0 ? 7 : rest(count, list) + __builtin_va_arg(again, int) * 100;
  __builtin_va_end(again);
  __builtin_va_end(list);
  return total;
}

__global__ void test(int *out, Input in) {
  out[thread()] = sum(in.n, 1, (char)2, thread(), in.scale, &in.steps[1], 9L << 40);
  out[4] = sum(-in.n);
}
