// A program to trace on top of FakeCupti.cpp. The tests find the lines by their
// `site:` comments.

#include "FakeCupti.h"
#include <csignal>
#include <cstdio>
#include <string_view>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

[[gnu::always_inline]] static inline void send(bool Pinned) {
  fake::upload(1 << 20, Pinned);
}

static void churn() {
  for (int I = 0; I < 100; ++I) {
    void *Scratch = fake::allocate(4096); // site: threads
    fake::release(Scratch);
  }
}

static long peakKiBAfter(int Calls) {
  for (int I = 0; I < Calls; ++I)
    send(false); // site: many
  rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss;
}

int main(int Argc, char **Argv) {
  std::string_view Mode = Argc > 1 ? Argv[1] : "";
  fake::startCuda();
  for (int I = 0; I < 3; ++I)
    send(false); // site: pageable
  send(true);    // site: pinned
  std::jthread First(churn), Second(churn);

  if (Mode == "crash")
    std::raise(SIGKILL);
  if (Mode == "wait") {
    std::puts("ready");
    std::fflush(stdout);
    pause();
  }
  if (Mode == "kernel")
    fake::upload(1 << 20, false, /*BehindKernel=*/true); // site: behind
  if (Mode == "many") {
    long Before = peakKiBAfter(100'000);
    std::printf("grew by %ld KiB\n", peakKiBAfter(9'900'000) - Before);
  }
}
