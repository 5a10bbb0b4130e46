// An async copy on pageable memory, beside the same copy on pinned memory.

#include "Harness.h"
#include "Kernels.h"
#include <thread>

using namespace xfer;

constexpr double KernelSeconds = 2e-3;

/// Each of several threads runs a kernel on its own stream, and reads back.
static void measureThreads(const Options &O, Size At) {
  constexpr size_t Threads = 8, Rounds = 8;
  constexpr double RoundSeconds = 500e-6;
  size_t Bytes = At.Bytes;
  Buffer Device(Memory::Device, Threads * Bytes);
  Buffer Pageable(Memory::Pageable, Threads * Bytes),
      Pinned(Memory::Pinned, Threads * Bytes);
  Stream Streams[Threads];

  auto Run = [&](const Buffer &Host) -> Timings {
    Stopwatch Watch;
    std::vector<std::thread> Workers;
    for (size_t I = 0; I < Threads; ++I)
      Workers.emplace_back([&, I] {
        CHECK(cudaSetDevice(0));
        for (size_t Round = 0; Round < Rounds; ++Round) {
          keepBusy(RoundSeconds, Streams[I]);
          copyAsync(O.Interface, Direction::ToHost, Host.Data + I * Bytes,
                    Device.Data + I * Bytes, Bytes, Streams[I]);
          Streams[I].wait();
        }
      });
    for (std::thread &Worker : Workers)
      Worker.join();
    return {{"total", Watch.seconds() / (Threads * Rounds)}};
  };
  measure({At,
           0,
           {{"pageable", "", &Pageable, [&] { return Run(Pageable); }},
            {"pinned", "pageable", &Pinned, [&] { return Run(Pinned); }}}},
          O.Seconds);
}

static void measureSize(const Options &O, Size At) {
  if (O.Shape == Variant::Threads)
    return measureThreads(O, At);
  size_t Bytes = At.Bytes;
  Buffer Device(Memory::Device, Bytes);
  Buffer Pageable(Memory::Pageable, Bytes), Pinned(Memory::Pinned, Bytes);
  Stream Copies, Kernels;

  auto MakeForm = [&](const char *Name, const char *Against, const Buffer &Host,
                      bool ByKernel) -> Form {
    Ends Copy(O.Way, Host, Device);
    auto Start = [&, Copy, ByKernel] {
      if (ByKernel)
        copyByKernel(Copy.To.Data, Copy.From.Data, Bytes, Copies);
      else
        copyAsync(O.Interface, O.Way, Copy.To.Data, Copy.From.Data, Bytes,
                  Copies);
    };
    auto Run = [&, Start]() -> Timings {
      keepBusy(KernelSeconds, Copies);
      Stopwatch Queued;
      Start();
      double Behind = Queued.seconds();
      Copies.wait();

      Stopwatch Together;
      Start();
      keepBusy(KernelSeconds, Kernels);
      CHECK(cudaDeviceSynchronize());
      double Beside = Together.seconds();

      // A loop repeats its copy, so the path is warm there; after the long
      // waits above it is not.
      if (Beside < 2 * KernelSeconds) {
        Start();
        Copies.wait();
      }
      Stopwatch Alone;
      Start();
      double Call = Alone.seconds();
      Copies.wait();
      return {{"total", Alone.seconds()},
              {"in the call", Call},
              {"call behind kernel", Behind},
              {"beside kernel", Beside}};
    };
    return {Name, Against, &Copy.To, Run};
  };

  measure({At,
           Bytes,
           {MakeForm("pageable", "", Pageable, false),
            MakeForm("pinned", "pageable", Pinned, false),
            MakeForm("pinned, by a kernel", "pinned", Pinned, true)}},
          O.Seconds);
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
