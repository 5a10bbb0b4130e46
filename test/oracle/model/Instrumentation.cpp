// Receives the program's calls, loads and stores. It is compiled for
// ThreadSanitizer, and these functions stand in for that tool's runtime.

#include "test/oracle/model/Devices.h"
#include "test/oracle/model/Faults.h"
#include "test/oracle/model/Queue.h"
#include "test/oracle/model/Races.h"
#include "test/oracle/model/Relays.h"

#include <cstring>

using namespace oracle;

static void reportWrongSpace(const char *Detail, Site Where, const Block &In) {
  report({"xfer-wrong-space", Detail, {Where, In.Made}});
  reportUnpredictable(Detail);
}

static void accessByKernel(const Agent &Kernel, Block &In, Access Made) {
  In.UsedByKernel = true;
  if (In.Lives == Space::Pageable)
    return reportWrongSpace("the device uses pageable memory", Made.Where, In);
  if (In.Lives == Space::Device && In.Maker != Family::Symbol &&
      !canReach(thisThread().Device, In))
    reportInvalid("a kernel uses another device's memory", Made.Where);
  checkRaces(Kernel, Made);
}

static void touch(const volatile void *Address, size_t Bytes, Use How,
                  const void *Caller) {
  markReached(Caller);
  if (Bytes == 0)
    return;
  Thread &Self = thisThread();
  Range Touched(Address, Bytes);
  noteLook(Touched, How != Use::Write);
  Block *Allocation = allocationAt(Address);
  if (Allocation && How != Use::Read)
    Allocation->Written = true;
  // A kernel may run after the stream-ordered release that follows it was
  // queued. If nothing orders the two, that is a race.
  bool Dead = Allocation && Allocation->Released && !Self.Kernel;
  if (Dead && Self.IsHostFunction) {
    report({"xfer-use-in-flight",
            "a host function outlives its memory",
            {Self.Origin, Allocation->ReleasedAt, Self.siteOf(Caller)}});
    return reportUnpredictable("a use after free");
  }
  if (Allocation ? Dead || !Allocation->Bytes.contains(Touched)
                 : isInArena(Address))
    return reportInvalid("an access outside any live allocation",
                         Self.siteOf(Caller));

  Block *In = blockAt(Address);
  if (!In)
    return;
  if (Self.Kernel)
    return accessByKernel(
        *Self.Kernel, *In,
        {Touched, How, extend(Self.Kernel->Origin, Caller), false});
  if (In->Lives == Space::Device)
    reportWrongSpace("the host uses device memory", Self.siteOf(Caller), *In);
  // Only a graph uses pageable memory behind the host's back.
  else if (How != Use::Atomic &&
           (In->Lives != Space::Pageable || !In->Copies.empty()))
    checkRaces(Self, {Touched, How, Self.siteOf(Caller), true});
}

/// A load of a flag or an atomic, for which the program may be spinning.
static void poll(const volatile void *Address, const void *Caller) {
  markReached(Caller);
  if (thisThread().Kernel)
    return;
  spin();
  acquireFrom(Address);
}

template <typename T, typename UpdateType>
static T update(volatile T *Address, const void *Caller, UpdateType Update) {
  touch(Address, sizeof(T), Use::Atomic, Caller);
  // The atomics of a kernel are relaxed.
  if (!thisThread().Kernel) {
    acquireFrom(Address);
    releaseTo(Address);
  }
  T Old = *Address;
  *Address = Update(Old);
  return Old;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CALLER __builtin_return_address(0)

#define DEFINE_ACCESSES(PREFIX, BYTES)                                         \
  void PREFIX##read##BYTES(void *Address) {                                    \
    touch(Address, BYTES, Use::Read, CALLER);                                  \
  }                                                                            \
  void PREFIX##write##BYTES(void *Address) {                                   \
    touch(Address, BYTES, Use::Write, CALLER);                                 \
  }                                                                            \
  void PREFIX##volatile_read##BYTES(void *Address) { poll(Address, CALLER); }  \
  void PREFIX##volatile_write##BYTES(void *Address) { releaseTo(Address); }

#define DEFINE_UPDATE(BITS, NAME, RESULT)                                      \
  uint##BITS##_t __tsan_atomic##BITS##_##NAME(                                 \
      volatile uint##BITS##_t *Address, uint##BITS##_t Value, int) {           \
    return update(Address, CALLER,                                             \
                  [&]([[maybe_unused]] auto Old) { return RESULT; });          \
  }

#define DEFINE_WIDTH(BYTES, BITS)                                              \
  DEFINE_ACCESSES(__tsan_, BYTES)                                              \
  DEFINE_ACCESSES(__tsan_unaligned_, BYTES)                                    \
  DEFINE_UPDATE(BITS, store, Value)                                            \
  DEFINE_UPDATE(BITS, exchange, Value)                                         \
  DEFINE_UPDATE(BITS, fetch_add, Old + Value)                                  \
  DEFINE_UPDATE(BITS, fetch_sub, Old - Value)                                  \
  DEFINE_UPDATE(BITS, fetch_and, Old &Value)                                   \
  DEFINE_UPDATE(BITS, fetch_or, Old | Value)                                   \
  DEFINE_UPDATE(BITS, fetch_xor, Old ^ Value)                                  \
  uint##BITS##_t __tsan_atomic##BITS##_load(volatile uint##BITS##_t *Address,  \
                                            int) {                             \
    poll(Address, CALLER);                                                     \
    return *Address;                                                           \
  }                                                                            \
  uint##BITS##_t __tsan_atomic##BITS##_compare_exchange_val(                   \
      volatile uint##BITS##_t *Address, uint##BITS##_t Expected,               \
      uint##BITS##_t Value, int, int) {                                        \
    return update(Address, CALLER,                                             \
                  [&](auto Old) { return Old == Expected ? Value : Old; });    \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
DEFINE_WIDTH(1, 8)
DEFINE_WIDTH(2, 16)
DEFINE_WIDTH(4, 32)
DEFINE_WIDTH(8, 64)
DEFINE_ACCESSES(__tsan_, 16)
DEFINE_ACCESSES(__tsan_unaligned_, 16)

/// Each object calls this before any of its constructors.
void __tsan_init() { locateObject(CALLER); }

void __tsan_func_entry(void *Caller) {
  markReached(Caller);
  thisThread().ReturnAddresses.push_back(Caller);
}

void __tsan_func_exit() { thisThread().ReturnAddresses.pop_back(); }

void *__tsan_memmove(void *To, const void *From, size_t Bytes) {
  touch(From, Bytes, Use::Read, CALLER);
  touch(To, Bytes, Use::Write, CALLER);
  return memmove(To, From, Bytes);
}

[[gnu::alias("__tsan_memmove")]] void *__tsan_memcpy(void *, const void *,
                                                     size_t);

void *__tsan_memset(void *To, int Value, size_t Bytes) {
  touch(To, Bytes, Use::Write, CALLER);
  return memset(To, Value, Bytes);
}

// These say nothing about buffers, and threads take turns anyway.
void __tsan_vptr_read(void **) {}
void __tsan_vptr_update(void **, void *) {}
void __tsan_atomic_thread_fence(int) {}
void __tsan_atomic_signal_fence(int) {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}
}
