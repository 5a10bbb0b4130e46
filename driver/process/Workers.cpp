// Runs jobs in child processes, so that a crash or a hang costs one of them.

#include "driver/process/Workers.h"
#include "driver/process/ChildProcess.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include <cstring>
#include <fcntl.h>
#include <list>
#include <poll.h>
#include <pthread.h>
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
  std::unique_ptr<ChildProcess> Process;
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

void enlargeStack() {
  setLimit(RLIMIT_STACK, StackBytes);
  pthread_attr_t Default;
  pthread_attr_init(&Default);
  pthread_attr_setstacksize(&Default, StackBytes);
  pthread_setattr_default_np(&Default);
  pthread_attr_destroy(&Default);
}

uint64_t peakWorkerMemory() {
  rusage Usage = {};
  getrusage(RUSAGE_CHILDREN, &Usage);
  return static_cast<uint64_t>(Usage.ru_maxrss) << 10;
}

/// Runs in the worker, before its job.
static void confineWorker() {
  // Clang prints some messages itself, with unescaped text from the source.
  int Null = open("/dev/null", O_RDWR);
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(Null, Stream);
  setLimit(RLIMIT_CORE, 0);
  setLimit(RLIMIT_DATA, MaxWorkerGiB << 30);
  std::set_new_handler([] { _exit(OutOfMemory); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { _exit(OutOfMemory); });
}

static Expected<Worker> startWorker(size_t Job, std::chrono::seconds Timeout,
                                    function_ref<std::string(size_t)> Work) {
  auto Process = ChildProcess::start([&](raw_ostream &Out) {
    confineWorker();
    Out << Work(Job);
  });
  if (!Process)
    return createStringError("cannot start a worker: " +
                             toString(Process.takeError()));
  return Worker{Job, std::move(*Process), Clock::now() + Timeout};
}

static Expected<std::string> takeReply(Worker &Child, const JobKind &Kind) {
  int Status = Child.Process->wait();
  if (WIFSIGNALED(Status))
    return createStringError(Kind.Component + " crashed (" +
                             strsignal(WTERMSIG(Status)) + ")");
  if (WEXITSTATUS(Status) == OutOfMemory)
    return createStringError(Kind.Activity + " needs more than the limit of " +
                             Twine(MaxWorkerGiB) + " GiB of memory");
  if (WEXITSTATUS(Status) != 0)
    return createStringError(Kind.Component + " gave up, with status " +
                             Twine(WEXITSTATUS(Status)));
  return std::move(Child.Reply);
}

static Error killOverdue(Worker &Child, const JobKind &Kind,
                         std::chrono::seconds Timeout) {
  Child.Process.reset();
  return createStringError(Kind.Activity + " took more than " +
                           Twine(Timeout.count()) +
                           " s; --timeout=SECONDS allows more");
}

void runInWorkers(const JobKind &Kind, size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done) {
  const unsigned Most = Limits.workers();
  std::list<Worker> Running;
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    if (Next < Count && Running.size() < Most) {
      if (Expected<Worker> Child = startWorker(Next, Limits.timeFor(1), Work))
        Running.push_back(std::move(*Child));
      else
        Done(Next, Child.takeError());
      ++Next;
      continue;
    }

    std::vector<pollfd> Pipes;
    for (const Worker &Child : Running)
      Pipes.push_back({Child.Process->descriptor(), POLLIN, 0});
    poll(Pipes.data(), Pipes.size(), /*timeout=*/100);

    auto Child = Running.begin();
    for (const pollfd &Pipe : Pipes) {
      auto Current = Child++;
      if (Pipe.revents != 0 ? Current->Process->read(Current->Reply)
                            : Clock::now() < Current->Deadline)
        continue;
      if (Pipe.revents != 0)
        Done(Current->Job, takeReply(*Current, Kind));
      else
        Done(Current->Job, killOverdue(*Current, Kind, Limits.timeFor(1)));
      Running.erase(Current);
    }
  }
}

} // namespace xfer::driver
