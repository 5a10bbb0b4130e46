// Replaces the calls with which threads start and wait for each other, those of
// OpenMP included, so that they take turns and their order is known.

#include "test/oracle/model/Queue.h"

#include <array>
#include <cassert>
#include <cstdarg>
#include <dlfcn.h>
#include <future>
#include <map>
#include <utility>

using namespace oracle;

int pthread_create(pthread_t *Handle, const pthread_attr_t *,
                   void *(*Body)(void *), void *Argument) noexcept {
  Site Origin = thisThread().siteOf(__builtin_return_address(0));
  *Handle = startThread(Origin, [=] { Body(Argument); }).Handle;
  return 0;
}

int pthread_join(pthread_t Handle, void **) {
  const Thread *Other = findThread(Handle);
  if (!Other)
    return ESRCH;
  joinThread(*Other);
  return 0;
}

int pthread_mutex_lock(pthread_mutex_t *Mutex) noexcept {
  while (pthread_mutex_trylock(Mutex) != 0)
    spin();
  // The locks of libraries, such as the unwinder's, promise no order.
  if (isInstrumented(__builtin_return_address(0)))
    acquireFrom(Mutex);
  return 0;
}

static int unlock(pthread_mutex_t *Mutex) {
  static auto *Unlock = reinterpret_cast<decltype(&pthread_mutex_unlock)>(
      dlsym(RTLD_NEXT, "pthread_mutex_unlock"));
  return Unlock(Mutex);
}

int pthread_mutex_unlock(pthread_mutex_t *Mutex) noexcept {
  if (isInstrumented(__builtin_return_address(0)))
    releaseTo(Mutex);
  return unlock(Mutex);
}

/// Wakes at once, as a wait on a condition variable may.
int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *Mutex) {
  releaseTo(Mutex);
  unlock(Mutex);
  do
    spin();
  while (pthread_mutex_trylock(Mutex) != 0);
  acquireFrom(Mutex);
  return 0;
}

/// How a std::future waits. Its caller tests the state again.
bool std::__atomic_futex_unsigned_base::_M_futex_wait_until(
    unsigned *, unsigned, bool, chrono::seconds, chrono::nanoseconds) {
  spin();
  return true;
}

namespace {
struct Team {
  int Size;
  /// How often any member has reached a barrier.
  int Arrivals = 0;
};

struct Member {
  Team *Of = nullptr;
  int Rank = 0;
  int NextTeamSize = 2;
};
} // namespace

static std::map<const Thread *, Member> Members;

static Member &thisMember() { return Members[&thisThread()]; }

extern "C" {
int omp_get_thread_num() { return thisMember().Rank; }
int omp_get_num_threads() {
  return thisMember().Of ? thisMember().Of->Size : 1;
}
int __kmpc_global_thread_num(void *) { return thisMember().Rank; }

void __kmpc_push_num_threads(void *, int, int Size) {
  thisMember().NextTeamSize = Size;
}

void __kmpc_fork_call(void *, int Count, void (*Region)(int *, int *, ...),
                      ...) {
  std::array<void *, 24> Shared = {};
  assert(static_cast<size_t>(Count) <= Shared.size());
  va_list Arguments;
  va_start(Arguments, Region);
  for (int I = 0; I < Count; ++I)
    Shared[I] = va_arg(Arguments, void *);
  va_end(Arguments);

  Team Started{thisMember().NextTeamSize};
  auto Run = [&](int Rank) {
    Member Outer = std::exchange(thisMember(), {&Started, Rank});
    std::apply([&](auto... Each) { Region(&Rank, &Rank, Each...); }, Shared);
    thisMember() = {Outer.Of, Outer.Rank};
  };
  Site Origin = thisThread().siteOf(__builtin_return_address(0));
  std::vector<const Thread *> Workers;
  for (int Rank = 1; Rank < Started.Size; ++Rank)
    Workers.push_back(&startThread(Origin, [&Run, Rank] { Run(Rank); }));
  // The first member is this thread, with the same stack as the others.
  thisThread().ReturnAddresses.push_back(__builtin_return_address(0));
  Run(0);
  thisThread().ReturnAddresses.pop_back();
  for (const Thread *Worker : Workers)
    joinThread(*Worker);
}

void __kmpc_barrier(void *, int) {
  Team *Mine = thisMember().Of;
  if (!Mine)
    return;
  releaseTo(Mine);
  int Full = (Mine->Arrivals++ / Mine->Size + 1) * Mine->Size;
  while (Mine->Arrivals < Full)
    spin();
  acquireFrom(Mine);
}
}

/// Gives this member its block of the iterations from `First` to `Last`.
template <typename T> static void shareLoop(int *IsLast, T *First, T *Last) {
  T Count = *Last - *First + 1, Size = omp_get_num_threads();
  T Rank = omp_get_thread_num();
  *Last = *First + Count * (Rank + 1) / Size - 1;
  *First += Count * Rank / Size;
  *IsLast = Rank == Size - 1;
}

extern "C" {
void __kmpc_for_static_init_4(void *, int, int, int *IsLast, int32_t *First,
                              int32_t *Last, int32_t *, int32_t, int32_t) {
  shareLoop(IsLast, First, Last);
}

void __kmpc_for_static_init_8u(void *, int, int, int *IsLast, uint64_t *First,
                               uint64_t *Last, int64_t *, int64_t, int64_t) {
  shareLoop(IsLast, First, Last);
}

void __kmpc_for_static_fini(void *, int) {}
}
