// Runs a function in a fork of this process, and reads its output from a pipe.

#ifndef XFER_DRIVER_PROCESS_CHILDPROCESS_H
#define XFER_DRIVER_PROCESS_CHILDPROCESS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <sys/types.h>

namespace xfer::driver {

/// Unlike a thread, it can be killed at any moment, and it crashes alone.
class ChildProcess {
public:
  /// The child is killed if the calling thread ends. Other threads must hold no
  /// lock that \p Work needs.
  static llvm::Expected<std::unique_ptr<ChildProcess>>
  start(llvm::function_ref<void(llvm::raw_ostream &)> Work);

  ChildProcess(const ChildProcess &) = delete;
  ChildProcess &operator=(const ChildProcess &) = delete;
  /// Kills the child, and so its own children, unless `wait` was called.
  ~ChildProcess();

  /// For `poll`: it is readable when `read` would not block.
  int descriptor() const { return Pipe; }

  /// Appends the next part of the output to \p Text. Returns false at its end.
  bool read(std::string &Text);

  /// Waits for the child to end, and returns the status that `waitpid` gives.
  int wait();

private:
  ChildProcess(pid_t Id, int Pipe) : Id(Id), Pipe(Pipe) {}

  /// 0 once the child is reaped.
  pid_t Id;
  int Pipe;
};

} // namespace xfer::driver

#endif
