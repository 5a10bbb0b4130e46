// Pieces copied one by one: adjacent ones beside one copy, a batch and a
// kernel, and rows beside one 2D copy.

#include "Harness.h"
#include "Kernels.h"

using namespace xfer;

static void addBatched(Trial &T, Ends Copy, const Stream &Work) {
#if CUDART_VERSION >= 13000
  std::vector<void *> To;
  std::vector<const void *> From;
  for (size_t I = 0; I < T.At.Pieces; ++I) {
    To.push_back(Copy.To.Data + I * T.At.Bytes);
    From.push_back(Copy.From.Data + I * T.At.Bytes);
  }
  std::vector<size_t> Sizes(T.At.Pieces, T.At.Bytes);
  auto Run = [To, From, Sizes, &Work]() -> Timings {
    cudaMemcpyAttributes Attributes = {};
    Attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    size_t FirstPiece = 0;
    Stopwatch Watch;
    CHECK(cudaMemcpyBatchAsync(To.data(), From.data(), Sizes.data(),
                               Sizes.size(), &Attributes, &FirstPiece, 1,
                               Work));
    Work.wait();
    return {{"total", Watch.seconds()}};
  };
  T.Forms.push_back({"batched", T.Forms.front().Name, &Copy.To, Run});
#else
  T.Skipped.push_back("the batched form needs CUDA 13");
#endif
}

/// The rows of the source lie apart.
static void measureRows(const Options &O, Size At) {
  size_t Width = At.Bytes, Pitch = Width + 512, Rows = At.Pieces;
  Memory Kind = O.Way == Direction::DeviceToDevice ? Memory::Device : O.Kind;
  bool Down = O.Way == Direction::ToHost;
  Buffer From(Down ? Memory::Device : Kind, Pitch * Rows);
  Buffer To(Down ? Kind : Memory::Device, Width * Rows);
  CHECK(cudaMemcpy2D(From.Data, Pitch, To.Data, Width, Width, Rows,
                     cudaMemcpyDefault));
  CHECK(cudaDeviceSynchronize());
  Stream Work;
  bool Async = O.Call == CallStyle::Async;

  auto ByRow = [&]() -> Timings {
    Stopwatch Watch;
    for (size_t Row = 0; Row < Rows; ++Row) {
      char *Target = To.Data + Row * Width, *Source = From.Data + Row * Pitch;
      if (Async)
        copyAsync(O.Interface, O.Way, Target, Source, Width, Work);
      else
        copy(O.Interface, O.Way, Target, Source, Width);
    }
    CHECK(cudaDeviceSynchronize());
    return {{"total", Watch.seconds()}};
  };
  auto AtOnce = [&]() -> Timings {
    Stopwatch Watch;
    CHECK(Async ? cudaMemcpy2DAsync(To.Data, Width, From.Data, Pitch, Width,
                                    Rows, copyKind(O.Way), Work)
                : cudaMemcpy2D(To.Data, Width, From.Data, Pitch, Width, Rows,
                               copyKind(O.Way)));
    CHECK(cudaDeviceSynchronize());
    return {{"total", Watch.seconds()}};
  };
  measure({At,
           Width * Rows,
           {{"row by row", "", &To, ByRow},
            {"one 2D copy", "row by row", &To, AtOnce}}},
          O.Seconds);
}

static void measureSize(const Options &O, Size At) {
  if (O.Shape == Variant::Rows)
    return measureRows(O, At);
  size_t PieceBytes = At.Bytes, Bytes = PieceBytes * At.Pieces;
  Memory Kind = O.Way == Direction::DeviceToDevice ? Memory::Device : O.Kind;
  Buffer Host(Kind, Bytes), Device(Memory::Device, Bytes);
  // A kernel cannot reach pageable memory, so it works on a pinned copy.
  bool Bounces = Kind == Memory::Pageable;
  Buffer Bounce(Memory::Pinned, Bounces ? Bytes : 1);
  Bounce.erase();
  Ends Copy(O.Way, Host, Device);
  Stream Work;

  auto CopyIn = [&](size_t Step) -> Timings {
    Stopwatch Watch;
    for (size_t Offset = 0; Offset < Bytes; Offset += Step) {
      char *To = Copy.To.Data + Offset, *From = Copy.From.Data + Offset;
      if (O.Call == CallStyle::Async)
        copyAsync(O.Interface, O.Way, To, From, Step, Work);
      else
        copy(O.Interface, O.Way, To, From, Step);
    }
    CHECK(cudaDeviceSynchronize());
    return {{"total", Watch.seconds()}};
  };
  auto ByKernel = [&]() -> Timings {
    Ends Reachable(O.Way, Bounces ? Bounce : Host, Device);
    Stopwatch Watch;
    if (Bounces && O.Way == Direction::ToDevice)
      std::memcpy(Bounce.Data, Host.Data, Bytes);
    copyByKernel(Reachable.To.Data, Reachable.From.Data, Bytes, Work);
    Work.wait();
    if (Bounces && O.Way == Direction::ToHost)
      std::memcpy(Host.Data, Bounce.Data, Bytes);
    return {{"total", Watch.seconds()}};
  };

  const char *Flagged = "one by one";
  Trial T{At, Bytes};
  T.Forms.push_back(
      {Flagged, "", &Copy.To, [&] { return CopyIn(PieceBytes); }});
  T.Forms.push_back(
      {"merged", Flagged, &Copy.To, [&] { return CopyIn(Bytes); }});
  addBatched(T, Copy, Work);
  T.Forms.push_back({"by a kernel", Flagged, &Copy.To, ByKernel});
  measure(T, O.Seconds);
}

int main(int Argc, char **Argv) { return runPattern(Argc, Argv, measureSize); }
