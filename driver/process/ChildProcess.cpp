// Runs a function in a fork of this process, and reads its output from a pipe.

#include "driver/process/ChildProcess.h"
#include "llvm/Support/Errno.h"
#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace xfer::driver {

[[noreturn]] static void runChild(pid_t Parent, int Pipe,
                                  function_ref<void(raw_ostream &)> Work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent may have died before the request took effect.
  if (getppid() != Parent)
    _exit(1);
  raw_fd_ostream Out(Pipe, /*shouldClose=*/false);
  Work(Out);
  Out.flush();
  _exit(Out.has_error());
}

Expected<std::unique_ptr<ChildProcess>>
ChildProcess::start(function_ref<void(raw_ostream &)> Work) {
  // An ignored SIGCHLD is inherited, and makes Linux discard the exit status.
  std::signal(SIGCHLD, SIG_DFL);
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return errorCodeToError(errnoAsErrorCode());
  pid_t Parent = getpid(), Child = fork();
  if (Child == 0)
    runChild(Parent, Ends[1], Work);
  std::error_code Failure = errnoAsErrorCode();
  close(Ends[1]);
  if (Child > 0)
    return std::unique_ptr<ChildProcess>(new ChildProcess(Child, Ends[0]));
  close(Ends[0]);
  return errorCodeToError(Failure);
}

ChildProcess::~ChildProcess() {
  if (Id != 0) {
    kill(Id, SIGKILL);
    wait();
  }
  close(Pipe);
}

bool ChildProcess::read(std::string &Text) {
  char Buffer[1 << 16];
  ssize_t Length =
      sys::RetryAfterSignal(-1, ::read, Pipe, +Buffer, sizeof Buffer);
  if (Length > 0)
    Text.append(Buffer, Length);
  return Length > 0;
}

int ChildProcess::wait() {
  assert(Id != 0 && "the child was reaped already");
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, std::exchange(Id, 0), &Status, 0);
  return Status;
}

} // namespace xfer::driver
