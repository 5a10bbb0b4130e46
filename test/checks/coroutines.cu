// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight -std=c++20
// Coroutines, and the `cleanup` attribute.
#include "Inputs/buffers.h"
#include <coroutine>

template <typename Start> struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    Start initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int) { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};
using Eager = Task<std::suspend_never>;
using Lazy = Task<std::suspend_always>;

static Eager waitIf(bool wanted, cudaStream_t s) {
  if (!wanted)
    co_return;
  cudaStreamSynchronize(s);
}
int oneThatNeverSuspendsIsAFunction(cudaStream_t s) {
  char *p = inFlight(s);
  waitIf(true, s);
  int first = p[0];
  p = inFlight(s);
  waitIf(false, s);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
  return first + p[0];
}

static Lazy download(char *p, cudaStream_t s) {
  cudaMemcpyAsync(p, nullptr, Size, cudaMemcpyDeviceToHost, s);
  co_await std::suspend_always();
  p[0] = 0;
}
void aLazyOneHasNotRunYet(cudaStream_t s) {
  char *p = pinned();
  Lazy task = download(p, s);
  p[0] = 1;
  task.handle.resume();
}

int resumingMayWait(Lazy task, cudaStream_t s) {
  char *p = inFlight(s);
  task.handle.resume();
  return p[0];
}

static Lazy frames() {
  for (int i = 0;; ++i) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: each iteration allocates
    churn();
    co_yield i;
  }
}
void theCallerOfAGeneratorGoesOn() {
  frames();
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(pageable());
}

static void finish(cudaStream_t *s) { cudaStreamSynchronize(*s); }
static void drop(void *p) { free(*(void **)p); }
int cleanUps() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  char *p = inFlight(s);
  {
    __attribute__((cleanup(finish))) cudaStream_t scoped = s;
    goto out;
  }
out:
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'free' cannot release
  __attribute__((cleanup(drop))) char *wrong = pinned();
  __attribute__((cleanup(drop))) char *right = pageable();
  return p[0];
}
