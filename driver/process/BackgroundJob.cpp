// Work that runs beside the server, and can be ended at any moment.

#include "driver/process/BackgroundJob.h"
#include "llvm/Support/Errno.h"
#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace xfer::driver {

Expected<std::unique_ptr<BackgroundJob>>
BackgroundJob::start(function_ref<void(raw_ostream &)> Work) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return errorCodeToError(errnoAsErrorCode());
  pid_t Parent = getpid(), Child = fork();
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Standard output carries the protocol.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    raw_fd_ostream Out(Ends[1], /*shouldClose=*/false);
    // The parent may have died before the request took effect.
    if (getppid() == Parent)
      Work(Out);
    Out.flush();
    _exit(0);
  }
  std::error_code Failure = errnoAsErrorCode();
  close(Ends[1]);
  if (Child > 0)
    return std::make_unique<BackgroundJob>(Child, Ends[0]);
  close(Ends[0]);
  return errorCodeToError(Failure);
}

BackgroundJob::~BackgroundJob() {
  kill(Process, SIGKILL);
  sys::RetryAfterSignal(-1, waitpid, Process, nullptr, 0);
  close(Pipe);
}

bool BackgroundJob::receive(function_ref<void(StringRef)> OnLine) {
  char Buffer[1 << 16];
  ssize_t Length =
      sys::RetryAfterSignal(-1, ::read, Pipe, +Buffer, sizeof Buffer);
  if (Length <= 0)
    return false;
  Unread.append(Buffer, Length);
  for (size_t End; (End = Unread.find('\n')) != std::string::npos;
       Unread.erase(0, End + 1))
    OnLine(StringRef(Unread).take_front(End));
  return true;
}

} // namespace xfer::driver
