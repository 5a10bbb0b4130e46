// A blocking copy on pageable memory, beside the same copy on pinned memory.

#include "Harness.h"

using namespace xfer;

static void measureSize(const Options &O, Size At) {
  Buffer Device(Memory::Device, At.Bytes);
  Buffer Pageable(Memory::Pageable, At.Bytes), Pinned(Memory::Pinned, At.Bytes);

  auto MakeForm = [&](const char *Name, const char *Against,
                      const Buffer &Host) -> Form {
    Ends Copy(O.Way, Host, Device);
    return {Name, Against, &Copy.To, [&, Copy]() -> Timings {
              Stopwatch Watch;
              copy(O.Interface, O.Way, Copy.To.Data, Copy.From.Data, At.Bytes);
              // An upload from pageable memory returns before it is done.
              CHECK(cudaDeviceSynchronize());
              return {{"total", Watch.seconds()}};
            }};
  };
  measure({At,
           At.Bytes,
           {MakeForm("pageable", "", Pageable),
            MakeForm("pinned", "pageable", Pinned)}},
          O.Seconds);
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
