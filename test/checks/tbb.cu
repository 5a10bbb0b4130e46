// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight
// TBB's parallel algorithms are loops of threads.
#include "Inputs/buffers.h"
#include "Inputs/tbb.h"
#include <vector>

void loops(int n, std::vector<int> &items) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
  tbb::parallel_for(0, n, [](auto) { churn(); });
  tbb::parallel_for(0, 8, 8, [](int) { churn(); });
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
  tbb::parallel_for_each(items, [](int) { churn(); });
  auto body = [](const tbb::blocked_range<int> &part) {
    churn();
    for (int i = part.begin(); i != part.end(); ++i)
      // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
      churn();
  };
  tbb::parallel_for(tbb::blocked_range<int>(0, n), body, tbb::auto_partitioner());
}

void tasks() {
  char *a = pageable(), *b = pageable(), *c = pageable();
  tbb::task_group group;
  group.run([&] { cudaHostRegister(a, Size, 0); });
  group.wait();
  tbb::parallel_invoke([] {}, [&] { cudaHostRegister(b, Size, 0); });
  send(a);
  send(b);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(c);
}
