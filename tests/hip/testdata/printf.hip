// out: 1 1 1 1 0
// prints: three is 3, 3298534883328 and 16 bytes; 0.50 odd
#include "hip.h"
__global__ void test(int *out, Input in) {
  out[thread()] = 1;
  if (thread() == 0) {
    printf(in.n > 0 ? "%s is %d, " : "%s was %d, ", "three", in.n);
    printf("%lld and %zu bytes; %.2lf %s\n", (long long)in.n << 40, sizeof in, in.scale, in.n % 2 ? "odd" : "even");
  }
}
