// out: 1003 2009 106 1003 0
#include "hip.h"
struct Shape {
  __device__ virtual int area(int side) const { return 1000 + side; }
};
struct Tagged {
  int tag = 100;
  __device__ virtual int label() const { return 0; }
};
struct Square : Shape {
  __device__ int area(int side) const override { return 2000 + side * side; }
};
struct Strip : Tagged, Shape { // Shape is not first, so its vtable holds a thunk
  __device__ int area(int side) const override { return tag + 2 * side; }
};

__device__ __noinline__ int measure(const Shape &shape, int side) { return shape.area(side); }

__global__ void test(int *out, Input in) {
  Shape plain;
  Square square;
  Strip strip;
  const Shape *shapes[] = {&plain, &square, &strip};
  out[thread()] = measure(*shapes[thread() % in.n], in.n);
}
