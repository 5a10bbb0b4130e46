// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight -std=c++20
// The user's code that the standard library runs.
#include "Inputs/buffers.h"
#include <algorithm>
#include <any>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <numeric>
#include <pthread.h>
#include <vector>

struct Stage {
  virtual void run(int) {}
  void prepare(bool wasteful) {
    if (wasteful)
      churn();
  }
  char *buffer;
};
struct Wasteful : Stage {
  void run(int) override { churn(); }
};

void bound(int n) {
  using std::placeholders::_1;
  Stage plain;
  Wasteful wasteful;
  auto prepare = std::bind(&Stage::prepare, &plain, _1);
  std::function<void(int)> run = std::bind(&Stage::run, std::ref(wasteful), _1);
  for (int i = 0; i < n; ++i) {
    prepare(false);
    std::mem_fn (&Stage::run)(plain, i);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
    prepare(true);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
    run(i);
  }
}

void pointersToMembers(int n) {
  Wasteful stage;
  auto method = &Stage::run;
  auto field = &Stage::buffer;
  stage.buffer = pageable();
  stage.*field = pinned();
  send(stage.buffer);
  Stage &base = stage;
  for (int i = 0; i < n; ++i)
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
    (base.*method)(i);
}

int waits(cudaStream_t s) {
  char *p = inFlight(s);
  std::bind(cudaStreamSynchronize, s)();
  int sum = p[0];
  std::packaged_task<void()> task([&] { cudaStreamSynchronize(s); });
  auto done = task.get_future();
  p = inFlight(s);
  task();
  sum += p[0];
  {
    std::shared_ptr<void> guard(nullptr, [&](void *) { cudaStreamSynchronize(s); });
    p = inFlight(s);
  }
  sum += p[0];
  {
    std::function<void()> holder = [kept = std::make_shared<Waiter>(s)] {}, copy = holder;
    p = inFlight(s);
  }
  sum += p[0];
  std::any anything = std::make_shared<Waiter>(s);
  p = inFlight(s);
  anything.reset();
  return sum + p[0];
}

int aUniquePointerSkipsNull(cudaStream_t s) {
  auto wait = [&](void *) { cudaStreamSynchronize(s); };
  char *p = inFlight(s);
  {
    std::unique_ptr<void, decltype(wait)> guard(nullptr, wait);
  }
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  return p[0];
}

void once(int n) {
  std::once_flag flag, other;
  pthread_once_t control = PTHREAD_ONCE_INIT;
  char *p = pageable(), *q;
  for (int i = 0; i < n; ++i) {
    std::call_once(flag, cudaHostRegister, p, Size, 0);
    std::call_once(other, [&] { q = pageable(); });
    pthread_once(&control, churn);
    send(p);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
    send(q);
  }
}

int algorithms(std::vector<cudaStream_t> &all, std::vector<int> &numbers, cudaStream_t s) {
  auto wait = [](cudaStream_t each) { return cudaStreamSynchronize(each) == cudaSuccess; };
  char *p = inFlight(s);
  int sum = std::accumulate(all.begin(), all.end(), 0,
                            [&](int n, cudaStream_t each) { return n + wait(each); });
  sum += p[0];
  p = inFlight(s);
  all.erase(std::remove_if(all.begin(), all.end(), wait), all.end());
  sum += p[0];
  p = inFlight(s);
  std::sort(numbers.begin(), numbers.end(), [&](int a, int b) { return wait(s) && a < b; });
  sum += p[0];
  p = inFlight(s);
  std::sort(numbers.begin(), numbers.end(), [](int a, int b) { return a > b; });
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  sum += std::count_if(p, p + Size, [](char c) { return c > 0; });
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
  std::ranges::for_each(numbers, [](auto) { churn(); });
  return sum;
}

struct View {
  char *data;
};
void algorithmsMovePointers(int n) {
  char *locked[] = {pinned(), pinned()}, *plain[] = {pageable(), pageable()};
  char *a[2] = {pageable()}, *b[2] = {pageable()}, *c[2] = {pageable()}, *d[2] = {pageable()},
       *e[2] = {pageable()}, *f[2] = {pageable()};
  std::copy(locked, locked + 2, a);
  send(a[0]);
  std::fill_n(b, 2, locked[0]);
  send(b[0]);
  std::generate(c, c + 2, pinned);
  send(c[0]);
  std::transform(d, d + 2, d, [](char *) { return pinned(); });
  send(d[0]);
  std::ranges::copy(locked, e);
  send(e[0]);
  std::swap_ranges(f, f + 2, locked);
  send(f[0]);
  std::vector<View> views{{pageable()}};
  std::fill(views.begin(), views.end(), View{pinned()});
  send(views[0].data);
  std::copy_n(plain, 2, a);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(a[1]);
}
