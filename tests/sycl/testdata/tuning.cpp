// What a tuned program asks for: a device_global, a prefetch, a loop hint, a limit on the work-group, and ESIMD.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

namespace oneapi = sycl::ext::oneapi::experimental;
namespace esimd = sycl::ext::intel::esimd;

oneapi::device_global<int, decltype(oneapi::properties{oneapi::device_image_scope})> increment;

struct Add {
  int *numbers, count;
  void operator()(sycl::nd_item<1>) const {
    oneapi::prefetch(numbers, oneapi::properties{oneapi::prefetch_hint_L1});
    [[intel::ivdep]] for (int i = 0; i < count; i++) { numbers[i] += increment; }
  }
  auto get(oneapi::properties_tag) const { return oneapi::properties{oneapi::max_work_group_size<64>}; }
};

int main() {
  constexpr int n = 32;
  sycl::queue queue{sycl::property::queue::in_order()};
  int *numbers = sycl::malloc_shared<int>(n, queue), five = 5;
  queue.fill(numbers, 1, n);
  queue.copy(&five, increment);
  queue.parallel_for(sycl::nd_range<1>(1, 1), Add{numbers, n});
  if (queue.get_device().has(sycl::aspect::ext_intel_esimd) && queue.get_device().is_gpu()) {
    queue.single_task([=]() SYCL_ESIMD_KERNEL {
      esimd::simd<int, n> all(numbers);
      all.merge(0, all < 0);
      all.copy_to(numbers);
    });
  }
  queue.wait();
  int wrong = 0;
  for (int i = 0; i < n; i++) {
    wrong += numbers[i] != 6;
  }
  std::printf("tuning: %d wrong\n", wrong);
}
