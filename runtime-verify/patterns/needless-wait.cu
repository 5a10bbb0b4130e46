// A kernel that copies some bytes, and then a wait for the whole device: beside
// no wait, or while another stream is busy, beside a wait for its own stream.

#include "Harness.h"
#include "Kernels.h"

using namespace xfer;

static void measureSize(const Options &O, Size At) {
  Buffer In(Memory::Device, At.Bytes), Out(Memory::Device, At.Bytes);
  Stream Own(cudaStreamNonBlocking), Other(cudaStreamNonBlocking);

  auto InOrder = [&](bool Waits) -> Timings {
    constexpr int Launches = 64;
    Stopwatch Watch;
    for (int I = 0; I < Launches; ++I) {
      copyByKernel(Out.Data, In.Data, At.Bytes, Own);
      if (Waits)
        CHECK(cudaDeviceSynchronize());
    }
    Own.wait();
    return {{"total", Watch.seconds() / Launches}};
  };
  auto BesideOther = [&](bool ForDevice) -> Timings {
    keepBusy(1e-3, Other);
    Stopwatch Watch;
    copyByKernel(Out.Data, In.Data, At.Bytes, Own);
    CHECK(ForDevice ? cudaDeviceSynchronize() : cudaStreamSynchronize(Own));
    double Seconds = Watch.seconds();
    Other.wait();
    return {{"total", Seconds}};
  };

  bool IsAlone = O.Shape != Variant::OtherStreams;
  auto Run = [&](bool AsFlagged) {
    return IsAlone ? InOrder(AsFlagged) : BesideOther(AsFlagged);
  };
  const char *Flagged = IsAlone ? "wait each time" : "wait for the device";
  Trial T{At,
          0,
          {{Flagged, "", &Out, [&] { return Run(true); }},
           {IsAlone ? "one wait at the end" : "wait for the stream", Flagged,
            &Out, [&] { return Run(false); }}}};
  if (!IsAlone)
    T.Title = "beside a kernel of 1 ms";
  measure(T, O.Seconds);
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
