// Work that runs beside the server, and can be ended at any moment.

#ifndef XFER_DRIVER_PROCESS_BACKGROUNDJOB_H
#define XFER_DRIVER_PROCESS_BACKGROUNDJOB_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <sys/types.h>

namespace xfer::driver {

/// A fork, where a thread could neither be stopped nor crash alone.
class BackgroundJob {
public:
  static llvm::Expected<std::unique_ptr<BackgroundJob>>
  start(llvm::function_ref<void(llvm::raw_ostream &)> Work);

  BackgroundJob(pid_t Process, int Pipe) : Process(Process), Pipe(Pipe) {}
  BackgroundJob(const BackgroundJob &) = delete;
  BackgroundJob &operator=(const BackgroundJob &) = delete;
  /// Ends the work, and its workers with it.
  ~BackgroundJob();

  /// It is readable when `receive` would not block.
  int descriptor() const { return Pipe; }

  /// Hands over the whole lines that the work has written since the last call.
  /// Returns false once it has ended.
  bool receive(llvm::function_ref<void(llvm::StringRef)> OnLine);

private:
  pid_t Process;
  int Pipe;
  std::string Unread;
};

} // namespace xfer::driver

#endif
