// out: 1 1 1 1 1
#include "hip.h"
__global__ void test(int *out, Input in) {
  volatile unsigned long long ticks = __builtin_readcyclecounter() + __builtin_readsteadycounter();
  void *volatile frame = __builtin_frame_address(0), *volatile caller = __builtin_return_address(0);
  __builtin_prefetch(out);
  __builtin_assume(in.n > 0);
  out[0] = __builtin_flt_rounds();
  out[1] = __builtin_isnormal(in.scale) && !__builtin_isnan(in.scale);
  out[2] = __builtin_expect(in.n, 3) == __builtin_popcount(7u << in.n);
  out[3] = __builtin_dynamic_object_size(out, 0) == ~0ul;
  out[4] = __builtin_is_aligned(__builtin_align_down((char *)out + in.n, 4), 4);
}
