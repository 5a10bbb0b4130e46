// Runs jobs in child processes, so that a crash or a hang costs one of them.

#include "driver/process/Workers.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <fcntl.h>
#include <list>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace xfer::driver {

constexpr rlim_t MaxWorkerGiB = 8;
/// Linux leaves a gap of at least 128 MiB for the stack to grow into.
constexpr rlim_t StackBytes = 96 << 20;
constexpr int OutOfMemory = 99;

namespace {

struct Worker {
  size_t Job;
  pid_t Process;
  int Pipe;
  Clock::time_point Deadline;
  std::string Reply;
};

} // namespace

unsigned WorkerLimits::workers() const {
  return Jobs != 0 ? Jobs : hardware_concurrency().compute_thread_count();
}

static void setLimit(decltype(RLIMIT_DATA) Resource, rlim_t Value) {
  if (rlimit Limit; getrlimit(Resource, &Limit) == 0) {
    Limit.rlim_cur = std::min(Value, Limit.rlim_max);
    setrlimit(Resource, &Limit);
  }
}

void enlargeStack() { setLimit(RLIMIT_STACK, StackBytes); }

uint64_t peakWorkerMemory() {
  rusage Usage = {};
  getrusage(RUSAGE_CHILDREN, &Usage);
  return static_cast<uint64_t>(Usage.ru_maxrss) << 10;
}

[[noreturn]] static void becomeWorker(pid_t Parent, int Pipe,
                                      function_ref<std::string()> Work) {
  // The parent may have died before the request took effect.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Parent)
    _exit(1);
  // What Clang prints on its own could hold any text from the source.
  int Null = open("/dev/null", O_RDWR);
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(Null, Stream);
  setLimit(RLIMIT_CORE, 0);
  setLimit(RLIMIT_DATA, MaxWorkerGiB << 30);
  std::set_new_handler([] { _exit(OutOfMemory); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { _exit(OutOfMemory); });

  raw_fd_ostream Out(Pipe, /*shouldClose=*/false);
  Out << Work();
  Out.flush();
  _exit(Out.has_error());
}

static Expected<Worker> start(size_t Job, std::chrono::seconds Timeout,
                              function_ref<std::string(size_t)> Work) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return createStringError("cannot start a worker: " + sys::StrError());
  pid_t Parent = getpid(), Child = fork();
  if (Child == 0)
    becomeWorker(Parent, Ends[1], [&] { return Work(Job); });
  std::string Why = Child < 0 ? sys::StrError() : "";
  close(Ends[1]);
  if (Child > 0)
    return Worker{Job, Child, Ends[0], Clock::now() + Timeout};
  close(Ends[0]);
  return createStringError("cannot start a worker: " + Why);
}

/// Returns false at the end of the reply.
static bool receive(Worker &Child) {
  char Buffer[1 << 16];
  ssize_t Length =
      sys::RetryAfterSignal(-1, ::read, Child.Pipe, +Buffer, sizeof Buffer);
  if (Length > 0)
    Child.Reply.append(Buffer, Length);
  return Length > 0;
}

static int reap(const Worker &Child) {
  close(Child.Pipe);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Child.Process, &Status, 0);
  return Status;
}

static Expected<std::string> finish(Worker &Child) {
  int Status = reap(Child);
  if (WIFSIGNALED(Status))
    return createStringError(Twine("the parser crashed (") +
                             strsignal(WTERMSIG(Status)) + ")");
  if (WEXITSTATUS(Status) == OutOfMemory)
    return createStringError("parsing needs more than the limit of " +
                             Twine(MaxWorkerGiB) + " GiB of memory");
  if (WEXITSTATUS(Status) != 0)
    return createStringError("the parser gave up, with status " +
                             Twine(WEXITSTATUS(Status)));
  return std::move(Child.Reply);
}

static Error abandon(const Worker &Child, std::chrono::seconds Timeout) {
  kill(Child.Process, SIGKILL);
  reap(Child);
  return createStringError("parsing took more than " + Twine(Timeout.count()) +
                           " s; --timeout=SECONDS allows more");
}

void runInWorkers(size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done) {
  // If it were ignored, as a parent may leave it, every crash would go unseen.
  std::signal(SIGCHLD, SIG_DFL);
  const unsigned Most = Limits.workers();
  std::list<Worker> Running;
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    if (Next < Count && Running.size() < Most) {
      if (Expected<Worker> Child = start(Next, Limits.Timeout, Work))
        Running.push_back(std::move(*Child));
      else
        Done(Next, Child.takeError());
      ++Next;
      continue;
    }

    std::vector<pollfd> Pipes;
    for (const Worker &Child : Running)
      Pipes.push_back({Child.Pipe, POLLIN, 0});
    poll(Pipes.data(), Pipes.size(), /*timeout=*/100);

    auto Child = Running.begin();
    for (const pollfd &Pipe : Pipes) {
      auto Current = Child++;
      if (Pipe.revents != 0 ? receive(*Current)
                            : Clock::now() < Current->Deadline)
        continue;
      if (Pipe.revents != 0)
        Done(Current->Job, finish(*Current));
      else
        Done(Current->Job, abandon(*Current, Limits.Timeout));
      Running.erase(Current);
    }
  }
}

} // namespace xfer::driver
