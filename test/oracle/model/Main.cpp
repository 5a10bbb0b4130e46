// oracle-model LIBRARY.so PROGRAM.so: runs the program once for each line of
// standard input, which is "GPUS LATEST STRICT ARGUMENTS...". For each run it
// prints the faults, the leaks, the output and the status, and at the end the
// addresses that any run reached.

#include "test/oracle/model/Faults.h"
#include "test/oracle/model/Memory.h"
#include "test/oracle/model/Pipelines.h"
#include "test/oracle/model/Queue.h"
#include "test/oracle/model/Relays.h"
#include "test/oracle/model/Settings.h"

#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <fcntl.h>
#include <iostream>
#include <iterator>
#include <sstream>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace oracle;

/// The real standard output, while the program writes to another.
static int LogFile;

static void finishRun(int Status, void *) {
  fflush(stdout);
  drainAtExit();
  finishRelays();
  finishPipelines();
  size_t Leaks = std::ranges::count_if(liveBlocks(), [](const Block *Each) {
    return Each->Maker != Family::Symbol;
  });
  dprintf(LogFile, "%sleaks\t%zu\n", describeFaults().c_str(), Leaks);
  _exit(Status);
}

[[noreturn]] static void runProgram(const char *Path, const std::string &Line) {
  std::istringstream Words(Line);
  Words >> ThisRun.Gpus >> ThisRun.Latest >> ThisRun.Strict;
  std::vector<std::string> Arguments{"program"};
  std::copy(std::istream_iterator<std::string>(Words), {},
            std::back_inserter(Arguments));
  std::vector<char *> Argv(Arguments.size() + 1);
  std::ranges::transform(Arguments, Argv.begin(),
                         [](std::string &Each) { return Each.data(); });

  // Waiting threads spin, so a deadlock uses up processor time too.
  itimerval Limit{.it_value = {.tv_sec = 2}};
  setitimer(ITIMER_PROF, &Limit, nullptr);
  alarm(60);
  // Registered first, so it runs after the program's destructors.
  on_exit(finishRun, nullptr);
  void *Program = dlopen(Path, RTLD_NOW);
  void *Main = Program ? dlsym(Program, "main") : nullptr;
  if (!Main) {
    dprintf(LogFile, "unloadable\t%s\n", dlerror());
    _exit(0);
  }
  exit(reinterpret_cast<int (*)(int, char **)>(Main)(Arguments.size(),
                                                     Argv.data()));
}

static std::string describeStatus(int Status) {
  if (WIFEXITED(Status))
    return std::to_string(WEXITSTATUS(Status));
  int Signal = WTERMSIG(Status);
  return Signal == SIGPROF || Signal == SIGALRM ? "hang" : "crash";
}

static std::string readAsHex(int File) {
  std::string Bytes(lseek(File, 0, SEEK_END), 0), Hex;
  Bytes.resize(
      std::max<ssize_t>(0, pread(File, Bytes.data(), Bytes.size(), 0)));
  for (unsigned char Byte : Bytes)
    Hex += {"0123456789abcdef"[Byte / 16], "0123456789abcdef"[Byte % 16]};
  return Hex;
}

int main(int Argc, char **Argv) {
  if (Argc != 3) {
    std::cerr << "usage: oracle-model LIBRARY.so PROGRAM.so < RUNS\n";
    return 2;
  }
  std::vector<std::string> Runs;
  for (std::string Line; std::getline(std::cin, Line);)
    Runs.push_back(Line);
  startCoverage();
  // It has every inline function of the headers, whose callees may not exist.
  if (!dlopen(Argv[1], RTLD_LAZY | RTLD_GLOBAL)) {
    std::cerr << "oracle-model: " << dlerror() << '\n';
    return 2;
  }
  LogFile = dup(STDOUT_FILENO);
  for (const std::string &Line : Runs) {
    int Output = memfd_create("output", 0);
    pid_t Child = fork();
    if (Output < 0 || Child < 0) {
      perror("oracle-model: cannot start a run");
      return 2;
    }
    if (Child == 0) {
      dup2(Output, STDOUT_FILENO);
      runProgram(Argv[2], Line);
    }
    int Status;
    waitpid(Child, &Status, 0);
    std::string Verdict = describeStatus(Status);
    dprintf(LogFile, "end\t%s\t%s\n", Verdict.c_str(),
            readAsHex(Output).c_str());
    close(Output);
    // The other runs would most likely take as long to say the same.
    if (Verdict == "hang")
      break;
  }
  dprintf(LogFile, "reached\t%s\n", describeCoverage().c_str());
}
