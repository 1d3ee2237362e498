// Explicit SIMD, and a limit on the work-group. The CPU runtime takes neither, so there they are built and not launched.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

namespace oneapi = sycl::ext::oneapi::experimental;

struct Fill {
  int *numbers;
  void operator()(sycl::nd_item<1> item) const { numbers[item.get_global_id(0)] = -1; }
  auto get(oneapi::properties_tag) const { return oneapi::properties{oneapi::max_work_group_size<64>}; }
};

int main() {
  constexpr int n = 32;
  sycl::queue queue;
  int wrong = 0;
  if (queue.get_device().is_gpu()) {
    int *numbers = sycl::malloc_shared<int>(n, queue);
    queue.parallel_for(sycl::nd_range<1>(n, n), Fill{numbers}).wait();
    queue.single_task([=]() SYCL_ESIMD_KERNEL {
      sycl::ext::intel::esimd::simd<int, n> all(numbers);
      all.merge(0, all < 0);
      all.copy_to(numbers);
    }).wait();
    for (int i = 0; i < n; i++) {
      wrong += numbers[i] != 0;
    }
  }
  std::printf("gpu: %d wrong\n", wrong);
}
