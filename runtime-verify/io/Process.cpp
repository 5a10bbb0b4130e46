// Starts, watches and reaps child processes.

#include "runtime-verify/io/Process.h"
#include "runtime-verify/io/Error.h"
#include "runtime-verify/io/Text.h"
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace xfer;

std::string Exit::describe() const {
  if (Why == Cause::TimedOut)
    return "was stopped at its time limit";
  if (Why == Cause::Signalled)
    return "was killed by signal " + std::to_string(Code) + " (" +
           strsignal(Code) + ")";
  return "exited with status " + std::to_string(Code);
}

std::optional<std::string> xfer::findProgram(const std::string &Name) {
  std::vector<std::string> Candidates;
  if (Name.find('/') != std::string::npos)
    Candidates.push_back(Name);
  else if (const char *Path = std::getenv("PATH"))
    for (const std::string &Directory : split(Path, ':'))
      Candidates.push_back(std::filesystem::path(Directory) / Name);
  for (const std::string &Candidate : Candidates)
    if (access(Candidate.c_str(), X_OK) == 0 &&
        std::filesystem::is_regular_file(Candidate))
      return Candidate;
  return std::nullopt;
}

std::string xfer::ownDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

namespace {

class Pipe {
public:
  Pipe() {
    if (pipe2(Ends, O_CLOEXEC) != 0)
      throw Error(std::string("cannot make a pipe: ") + std::strerror(errno));
  }
  Pipe(const Pipe &) = delete;
  ~Pipe() {
    closeWriter();
    close(reader());
  }

  int reader() const { return Ends[0]; }
  int writer() const { return Ends[1]; }
  void closeWriter() {
    if (Ends[1] >= 0)
      close(Ends[1]);
    Ends[1] = -1;
  }

private:
  int Ends[2];
};

} // namespace

static std::vector<char *> toCStrings(const std::vector<std::string> &Words) {
  std::vector<char *> Pointers;
  Pointers.reserve(Words.size());
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  return Pointers;
}

/// `Prepare` runs in the child, and so must not allocate.
template <typename Fn>
static pid_t spawn(const Command &Line,
                   const std::vector<std::string> &Variables, Fn Prepare) {
  std::optional<std::string> Program = findProgram(Line.front());
  if (!Program)
    throw Error("cannot run '" + Line.front() + "': no such program");
  std::vector<char *> Arguments = toCStrings(Line);
  std::vector<char *> Environment = toCStrings(Variables);
  for (char **Variable = environ; *Variable; ++Variable)
    Environment.push_back(*Variable);
  Arguments.push_back(nullptr);
  Environment.push_back(nullptr);

  Pipe Failure;
  pid_t Child = fork();
  int Code = errno;
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Prepare();
    execve(Program->c_str(), Arguments.data(), Environment.data());
    Code = errno;
    _exit(write(Failure.writer(), &Code, sizeof(Code)) > 0 ? 127 : 126);
  }
  Failure.closeWriter();
  if (Child > 0) {
    if (read(Failure.reader(), &Code, sizeof(Code)) <= 0)
      return Child;
    waitpid(Child, nullptr, 0);
  }
  throw Error("cannot run '" + Line.front() + "': " + std::strerror(Code));
}

static Exit decode(int Status) {
  if (WIFSIGNALED(Status))
    return {Exit::Cause::Signalled, WTERMSIG(Status)};
  return {Exit::Cause::Exited, WEXITSTATUS(Status)};
}

/// Returns false at the end of the stream.
static bool readSome(int Descriptor, std::string &Into) {
  char Chunk[1 << 16];
  ssize_t Count = read(Descriptor, Chunk, sizeof(Chunk));
  if (Count > 0)
    Into.append(Chunk, Count);
  return Count > 0;
}

Captured xfer::capture(const Command &Line, double LimitSeconds) {
  using Clock = std::chrono::steady_clock;
  auto Deadline = Clock::now() + std::chrono::duration<double>(LimitSeconds);
  Pipe Output, Errors;
  pid_t Child = spawn(Line, {}, [&] {
    dup2(Output.writer(), STDOUT_FILENO);
    dup2(Errors.writer(), STDERR_FILENO);
  });
  Output.closeWriter();
  Errors.closeWriter();

  Captured Result;
  std::array<pollfd, 2> Streams{
      {{Output.reader(), POLLIN}, {Errors.reader(), POLLIN}}};
  std::array Texts{&Result.Output, &Result.Errors};
  while (Clock::now() < Deadline) {
    bool Open = Streams[0].fd >= 0 || Streams[1].fd >= 0;
    if (int Status; !Open && waitpid(Child, &Status, WNOHANG) == Child) {
      Result.End = decode(Status);
      return Result;
    }
    if (poll(Streams.data(), Streams.size(), Open ? 100 : 2) <= 0)
      continue;
    for (size_t I = 0; I < Streams.size(); ++I)
      if (Streams[I].revents && !readSome(Streams[I].fd, *Texts[I]))
        Streams[I].fd = -1;
  }
  // Not reaped: a child that hangs in the GPU's driver may never die.
  kill(Child, SIGKILL);
  Result.End.Why = Exit::Cause::TimedOut;
  return Result;
}

Captured xfer::captureOutput(const Command &Line) {
  Pipe Output;
  pid_t Child = spawn(Line, {}, [&] { dup2(Output.writer(), STDOUT_FILENO); });
  Output.closeWriter();
  Captured Result;
  while (readSome(Output.reader(), Result.Output)) {
  }
  int Status = 0;
  waitpid(Child, &Status, 0);
  Result.End = decode(Status);
  return Result;
}

Exit xfer::runInForeground(const Command &Line,
                           const std::vector<std::string> &Variables) {
  sigset_t Watched, Before;
  sigemptyset(&Watched);
  for (int Signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&Watched, Signal);
  auto Unblock = [&] { sigprocmask(SIG_SETMASK, &Before, nullptr); };
  sigprocmask(SIG_BLOCK, &Watched, &Before);
  pid_t Child = spawn(Line, Variables, Unblock);

  int Status = 0;
  while (waitpid(Child, &Status, WNOHANG) == 0) {
    siginfo_t Info;
    int Signal = sigwaitinfo(&Watched, &Info);
    // A signal from the terminal goes to the child too, so it is not forwarded.
    if (Signal > 0 && Signal != SIGCHLD && Info.si_code != SI_KERNEL)
      kill(Child, Signal);
  }
  // Discard pending signals, or the one that ended the child would end this
  // process before it reports.
  for (timespec Now = {}; sigtimedwait(&Watched, nullptr, &Now) > 0;) {
  }
  Unblock();
  return decode(Status);
}
