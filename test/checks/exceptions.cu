// RUN: %check xfer-async-pageable,xfer-alloc-in-loop,xfer-mismatched-free,xfer-use-in-flight
// Handlers, and the states that reach them.
#include "Inputs/buffers.h"
#include <functional>
#include <stdexcept>
#include <string>

struct Failure {};
struct Timeout : Failure {};
void solve(char *), quietly(char *) noexcept;

void thrownHere(bool bad) {
  char *p = pinned();
  try {
    if (bad)
      throw Timeout();
  } catch (int) {
    free(p);
  } catch (const Failure &) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(p);
  } catch (...) {
    free(p);
  }
}

void thrownByUnseenCode() {
  char *p = pinned();
  try {
    solve(p);
  } catch (const std::exception &) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(p);
    throw;
  }
  cudaFreeHost(p);
}

void thrownByTheLibrary(const std::string &text, std::function<void()> &task) {
  char *p = pinned(), *q = pinned();
  try {
    std::stoi(text);
  } catch (const Failure &) {
    free(p);
  } catch (const std::invalid_argument &) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(p);
  }
  try {
    task();
  } catch (...) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(q);
  }
}

static void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error("CUDA");
}
void nothingThrows(char *p) {
  try {
    check(cudaMallocHost(&p, Size));
    quietly(p);
    std::string name(8, ' ');
  } catch (...) {
    send(pageable());
  }
}

[[noreturn]] static void fail() { throw Failure(); }
static void validate(int n) {
  if (n < 0)
    fail();
}
static void validateThenWait(int n, cudaStream_t s) {
  validate(n);
  cudaStreamSynchronize(s);
}
static void waitThenValidate(int n, cudaStream_t s) {
  Waiter atEnd(s);
  validate(n);
}
int theStateAtTheThrow(int n, int m, cudaStream_t s) {
  char *p = inFlight(s);
  try {
    waitThenValidate(n, s);
  } catch (Failure &) {
    return p[0];
  }
  p = inFlight(s);
  try {
    validateThenWait(m, s);
  } catch (Failure &) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
    return p[0];
  }
  return p[0];
}

static void pin(char *p, int n) {
  validate(n);
  cudaHostRegister(p, Size, 0);
}
void whatFollowsTheThrowHasNotRun(int n) {
  char *p = pageable();
  try {
    pin(p, n);
  } catch (...) {
    free(p);
    return;
  }
  send(p);
}

int unseenCodeMayHaveWaited(cudaStream_t s) {
  char *p = inFlight(s);
  try {
    solve(nullptr);
  } catch (...) {
    return p[0];
  }
  return 0;
}

int destructorsRunFirst(bool bad, cudaStream_t s) {
  char *p = inFlight(s);
  try {
    Waiter inside(s);
    if (bad)
      throw 1;
  } catch (int) {
    return p[0];
  }
  p = inFlight(s);
  Waiter outside(s);
  try {
    throw 1;
  } catch (int) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: the host reads this buffer
    return p[0];
  }
}

void thrownAgain() {
  char *p = pageable();
  try {
    try {
      throw Timeout();
    } catch (...) {
      p = pinned();
      throw;
    }
  } catch (int) {
    free(p);
  } catch (Timeout &) {
    send(p);
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(p);
  }
}

void aFunctionTryBlock(char *dev) try { solve(dev); } catch (...) {
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: this async copy
  send(pageable());
}

struct Session {
  Waiter waiter;
  Session(char *p, int n, cudaStream_t s) try : waiter(s) { validate(n); } catch (...) {
    p[0] = 0;
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: 'cudaFree' cannot release
    cudaFree(p);
  }
};
void aConstructorThatThrows(int n, cudaStream_t s) { Session session(inFlight(s), n, s); }

void aRetryIsNoChurn(int n) {
  char *kept = nullptr;
  for (int i = 0; i < n; ++i)
    try {
      if (!kept)
        kept = pinned();
      solve(kept);
    } catch (...) {
      cudaFreeHost(kept);
      return;
    }
}
