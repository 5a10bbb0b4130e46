// Runs jobs in child processes, so that a crash or a hang costs one of them.

#ifndef XFER_DRIVER_PROCESS_WORKERS_H
#define XFER_DRIVER_PROCESS_WORKERS_H

#include "checks/analysis/ir/Encoding.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <algorithm>
#include <chrono>

namespace xfer::driver {

struct WorkerLimits {
  /// 0 for one on each core.
  unsigned Jobs = 0;
  std::optional<std::chrono::seconds> Timeout;

  unsigned workers() const;
  /// The time for a job on that many files. Only the default grows with them.
  std::chrono::seconds timeFor(size_t Files) const {
    return Timeout.value_or(
        std::chrono::seconds(std::max<size_t>(300, 10 * Files)));
  }
};

/// What error messages call a kind of job.
struct JobKind {
  /// As in "the parser crashed".
  llvm::StringRef Component;
  /// As in "parsing took more than 300 s".
  llvm::StringRef Activity;
};

/// Calls \p Work for each index below \p Count in a ChildProcess, and \p Done
/// in this process with what it returned, or with how it died.
void runInWorkers(
    const JobKind &Kind, size_t Count, const WorkerLimits &Limits,
    llvm::function_ref<std::string(size_t)> Work,
    llvm::function_ref<void(size_t, llvm::Expected<std::string>)> Done);

/// The same, for a reply of any type that `encode` takes and that owns its
/// strings.
template <typename Reply>
void runInWorkers(
    const JobKind &Kind, size_t Count, const WorkerLimits &Limits,
    llvm::function_ref<Reply(size_t)> Work,
    llvm::function_ref<void(size_t, llvm::Expected<Reply>)> Done) {
  runInWorkers(
      Kind, Count, Limits, [&](size_t Job) { return encode(Work(Job)); },
      [&](size_t Job, llvm::Expected<std::string> Bytes) {
        if (!Bytes)
          Done(Job, Bytes.takeError());
        else if (std::optional<Reply> Decoded = decode<Reply>(*Bytes))
          Done(Job, std::move(*Decoded));
        else
          Done(Job, llvm::createStringError("the worker's reply is damaged"));
      });
}

/// Lets the stack of each thread grow as deep as real code nests.
void enlargeStack();

/// The most memory that any finished worker held, in bytes.
uint64_t peakWorkerMemory();

} // namespace xfer::driver

#endif
