// Each work-group reverses its numbers through local memory, and adds its sum to a total.
#include <sycl/sycl.hpp>

#include <cstdio>

class groups;

int main() {
  constexpr int size = 32, n = 4 * size;
  sycl::queue queue;
  int *numbers = sycl::malloc_shared<int>(n, queue), *total = sycl::malloc_shared<int>(1, queue);
  for (int i = 0; i < n; i++) {
    numbers[i] = i;
  }
  *total = 0;
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<int> tile(size, handler);
    handler.parallel_for<groups>(sycl::nd_range<1>(n, size), [=](sycl::nd_item<1> item) {
      auto group = item.get_group();
      size_t local = item.get_local_id(0), global = item.get_global_id(0);
      tile[local] = numbers[global];
      sycl::group_barrier(group);
      int mirrored = tile[size - 1 - local];
      numbers[global] = mirrored;
      int sum = sycl::reduce_over_group(group, mirrored, sycl::plus<>());
      if (group.leader()) {
        sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) += sum;
      }
    });
  }).wait();
  int wrong = *total != n * (n - 1) / 2;
  for (int i = 0; i < n; i++) {
    wrong += numbers[i] != (i ^ (size - 1));
  }
  std::printf("groups: %d wrong\n", wrong);
}
