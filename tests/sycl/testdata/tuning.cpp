// What a tuned program asks for: a device_global, a prefetch and a loop hint.
#include <sycl/sycl.hpp>

#include <cstdio>

namespace oneapi = sycl::ext::oneapi::experimental;

oneapi::device_global<int, decltype(oneapi::properties{oneapi::device_image_scope})> increment;

struct Add {
  int *numbers, count;
  void operator()(sycl::nd_item<1>) const {
    oneapi::prefetch(numbers, oneapi::properties{oneapi::prefetch_hint_L1});
    [[intel::ivdep]] for (int i = 0; i < count; i++) { numbers[i] += increment; }
  }
};

int main() {
  constexpr int n = 32;
  sycl::queue queue{sycl::property::queue::in_order()};
  int *numbers = sycl::malloc_shared<int>(n, queue), five = 5;
  queue.fill(numbers, 1, n);
  queue.copy(&five, increment);
  queue.parallel_for(sycl::nd_range<1>(1, 1), Add{numbers, n});
  queue.wait();
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    wrong += numbers[i] != 6;
  }
  std::printf("tuning: %d wrong\n", wrong);
}
