// y = a * x + y, and a division, which an unoptimized build writes as llvm.fpbuiltin.fdiv.
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>

class saxpy;

int main() {
  constexpr int n = 1000;
  sycl::queue queue;
  float *x = sycl::malloc_shared<float>(n, queue), *y = sycl::malloc_shared<float>(n, queue);
  for (int i = 0; i < n; i++) {
    x[i] = i;
    y[i] = 4;
  }
  float a = 6, divisor = 2;
  queue.parallel_for<saxpy>(n, [=](sycl::id<1> i) { y[i] = (a * x[i] + y[i]) / divisor; }).wait();
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    wrong += std::fabs(y[i] - (3 * i + 2)) > 0.001f;
  }
  std::printf("saxpy: %d wrong\n", wrong);
}
