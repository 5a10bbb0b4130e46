// The work that streams have been given, and when it runs.

#ifndef XFER_TEST_ORACLE_MODEL_QUEUE_H
#define XFER_TEST_ORACLE_MODEL_QUEUE_H

#include "test/oracle/model/Threads.h"

namespace oracle {

struct Work {
  std::function<void(const Agent &)> Body;
  /// It runs on a thread of its own, where it may wait for the program.
  bool IsHostFunction = false;
};

/// Queues work that may start once all that `As.Known` covers is over.
void submit(const Agent &As, Work Job);

/// Whether any work has yet to finish.
bool hasPendingWork();

/// Blocks the thread until `Target` is over, and orders the thread after it.
void waitFor(const Clock &Target);

/// The same, if it is over. Under the latest schedule, work is finished only
/// when the program asks about it for the second time.
bool tryWaitFor(const Clock &Target);

/// One turn of a loop in which the program may be waiting for another thread or
/// for the device.
void spin();

/// Runs what was never waited for, so that its races are found too.
void drainAtExit();

} // namespace oracle

#endif
