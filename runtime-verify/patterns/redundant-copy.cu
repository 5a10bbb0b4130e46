// One iteration of a loop with a copy that nothing needs, and one without.

#include "Harness.h"
#include "Kernels.h"

using namespace xfer;

static void measureSize(const Options &O, Size At) {
  size_t WordBytes = std::min<size_t>(At.Bytes, 8);
  Buffer Host(O.Kind, At.Bytes), Device(Memory::Device, At.Bytes);
  Buffer Out(Memory::Device, WordBytes);
  Ends Copy(O.Way, Host, Device);

  auto Run = [&](bool Copies) -> Timings {
    Stopwatch Watch;
    if (Copies)
      copy(O.Interface, O.Way, Copy.To.Data, Copy.From.Data, At.Bytes);
    copyByKernel(Out.Data, Device.Data, WordBytes, cudaStreamLegacy);
    CHECK(cudaDeviceSynchronize());
    return {{"total", Watch.seconds()}};
  };
  const char *Flagged = "copy each time";
  measure({At,
           0,
           {{Flagged, "", &Out, [&] { return Run(true); }},
            {"no copy", Flagged, &Out, [&] { return Run(false); }}}},
          O.Seconds);
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
