// The host's threads. One runs at a time, until it waits, so that a run is
// repeatable and the model needs no locks.

#ifndef XFER_TEST_ORACLE_MODEL_THREADS_H
#define XFER_TEST_ORACLE_MODEL_THREADS_H

#include "test/oracle/model/Clock.h"
#include "test/oracle/model/Sites.h"

#include <driver_types.h>
#include <functional>
#include <pthread.h>
#include <semaphore.h>

namespace oracle {

/// Whoever touches memory: a thread, or an operation of a stream.
struct Agent {
  Actor Who = 0;
  /// What happens before the agent's next action.
  Clock Known;
  /// Where the thread was started, or the operation queued.
  Site Origin = nullptr;
  /// Other calls that decided an operation's order, such as a wait for an
  /// event.
  std::vector<Site> Ordering;

  Epoch now() const { return Known.at(Who); }
};

struct Thread : Agent {
  std::vector<const void *> ReturnAddresses;
  /// The kernel whose code this thread is executing.
  const Agent *Kernel = nullptr;
  bool IsHostFunction = false;
  bool Finished = false;
  int Device = 0;
  cudaError_t LastError = cudaSuccess;
  pthread_t Handle = {};
  sem_t Turn;
  std::function<void()> Body;

  Site siteOf(const void *Address) const;

  /// Returns what this thread has done so far, for another agent to follow.
  Clock publish();
};

Thread &thisThread();

/// Starts a thread that follows all that the calling one has done.
Thread &startThread(Site Origin, std::function<void()> Body);
Thread &startHostFunction(const Agent &Operation, std::function<void()> Body);
Thread *findThread(pthread_t Handle);
void joinThread(const Thread &Other);

/// Lets each other thread run until it waits.
void yieldToOthers();

/// Synchronises through a lock, an atomic or a flag at `Address`.
void acquireFrom(const volatile void *Address);
void releaseTo(const volatile void *Address);

} // namespace oracle

#endif
