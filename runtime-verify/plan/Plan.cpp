// Turns findings into experiments that fit the machine.

#include "runtime-verify/plan/Plan.h"
#include "runtime-verify/io/Text.h"
#include <algorithm>
#include <bit>

using namespace xfer;

std::vector<std::string> Experiment::arguments() const {
  std::vector<std::string> Words;
  auto Add = [&](const char *Option, std::string Value) {
    Words.emplace_back(Option);
    Words.push_back(std::move(Value));
  };
  Add("--api", toWord(Interface));
  if (Way)
    Add("--direction", toWord(*Way));
  if (Kind)
    Add("--memory", toWord(*Kind));
  if (Style)
    Add("--call", toWord(*Style));
  if (Shape)
    Add("--variant", toWord(*Shape));
  if (Devices) {
    Add("--source", std::to_string(Devices->first));
    Add("--destination", std::to_string(Devices->second));
  }
  if (Unordered) {
    Add("--first", toWord(Unordered->First));
    Add("--first-stream", toWord(Unordered->FirstStream));
    Add("--second", toWord(Unordered->Second));
    Add("--second-stream", toWord(Unordered->SecondStream));
  }
  Add("--seconds", std::to_string(Seconds / double(Sizes.size())));
  uint64_t Pieces = 1;
  for (Size At : Sizes) {
    if (At.Pieces != Pieces)
      Add("--pieces", std::to_string(Pieces = At.Pieces));
    Add("--bytes", std::to_string(At.Bytes));
  }
  return Words;
}

static std::string describeOperation(Operation Op, StreamKind On) {
  return std::string(toWord(Op)) +
         (On == StreamKind::Legacy ? " on the " : " on a ") + toWord(On) +
         " stream";
}

std::string Experiment::describe() const {
  if (Unordered)
    return describeOperation(Unordered->First, Unordered->FirstStream) +
           ", then " +
           describeOperation(Unordered->Second, Unordered->SecondStream);
  std::vector<std::string> Parts{std::string(toWord(Interface)) + " API"};
  if (Way)
    Parts.emplace_back(toWord(*Way));
  if (Kind)
    Parts.push_back(std::string(toWord(*Kind)) + " memory");
  if (Style)
    Parts.push_back(std::string(toWord(*Style)) + " call");
  if (Shape)
    Parts.emplace_back(toWord(*Shape));
  return join(Parts, ", ");
}

template <typename T>
static std::optional<T> choose(const std::vector<T> &Offered,
                               std::optional<T> Wanted) {
  if (Offered.empty())
    return std::nullopt;
  bool IsOffered =
      std::find(Offered.begin(), Offered.end(), Wanted) != Offered.end();
  return IsOffered ? Wanted : Offered.front();
}

static std::optional<CallStyle> styleOf(const std::string &Call) {
  if (Call.empty())
    return std::nullopt;
  if (Call.find("Synchronize") != std::string::npos)
    return CallStyle::DeviceWait;
  return Call.find("Async") != std::string::npos ? CallStyle::Async
                                                 : CallStyle::Blocking;
}

static Experiment chooseSettings(const Pattern &P, const Parameters &Given) {
  std::optional<Memory> Kind = Given.Kind;
  // To a copy, registered memory is pinned memory.
  if (Kind == Memory::Registered && choose(P.Memories, Kind) != Kind)
    Kind = Memory::Pinned;
  Experiment E{.Id = P.Id,
               .Interface =
                   Given.Interface == Api::Driver ? Api::Driver : Api::Runtime,
               .Way = choose(P.Directions, Given.Way),
               .Kind = choose(P.Memories, Kind),
               .Style = choose(P.Styles, styleOf(Given.Call)),
               .Shape = choose(P.Variants, Given.Shape)};
  if (E.Shape == Variant::Plain)
    E.Shape = std::nullopt;
  if (E.Way == Direction::DeviceToDevice)
    E.Kind = std::nullopt;
  if (E.Style == CallStyle::DeviceWait)
    E.Way = std::nullopt;
  return E;
}

static void chooseDevices(Plan &Result, const Parameters &Given,
                          const Machine &M) {
  Experiment &E = *Result.Run;
  bool Known = Given.Source && Given.Destination;
  bool OneDevice = E.Id == Check::HostStagedCopy && Known &&
                   Given.Source == Given.Destination;
  if (OneDevice) {
    E.Devices.emplace(0, 0);
  } else if (M.Gpus.size() == 1) {
    Result.WhyUnmeasurable = "needs 2 GPUs";
    E.Id = Check::HostStagedCopy;
    E.Kind = E.Kind.value_or(Memory::Pinned);
    E.Devices.emplace(0, 0);
  } else if (Known && Given.Source != Given.Destination) {
    if (M.Gpus.empty() ||
        std::max(*Given.Source, *Given.Destination) < M.Gpus.size())
      E.Devices.emplace(*Given.Source, *Given.Destination);
    else
      Result.Remarks.emplace_back(
          "the finding names a GPU that is not here; all pairs are measured");
  }
}

static void chooseRace(Plan &Result, const Parameters &Given) {
  if (!Given.First || !Given.Second || !Given.FirstStream ||
      !Given.SecondStream) {
    Result = {.WhyUnmeasurable =
                  "the finding does not name both operations and streams"};
    return;
  }
  Race R{*Given.First, *Given.Second, *Given.FirstStream, *Given.SecondStream};
  if (R.First == Operation::Free) {
    R = {R.Second, R.First, R.SecondStream, R.FirstStream};
    Result.Remarks.emplace_back(
        "the free is issued second, since no use can be ordered after it");
  }
  if (R.FirstStream == StreamKind::PerThread &&
      R.SecondStream == StreamKind::PerThread) {
    R.SecondStream = StreamKind::Blocking;
    Result.Remarks.emplace_back("a blocking stream stands in for the other "
                                "thread's, which is ordered in the same way");
  }
  Result.Run->Interface = Api::Runtime;
  Result.Run->Unordered = R;
  if (!R.hazard())
    Result = {.WhyUnmeasurable = "no stale data can show this pair's order"};
}

static uint64_t largestBuffer(const Pattern &P, const Machine &M) {
  uint64_t Largest = UINT64_MAX;
  if (M.FreeHostBytes)
    Largest = M.FreeHostBytes / MemoryShare / P.HostBuffers;
  if (M.FreeDeviceBytes)
    Largest =
        std::min(Largest, M.FreeDeviceBytes / MemoryShare / P.DeviceBuffers);
  return Largest;
}

/// The fewest pieces that fill a pipeline.
static uint64_t minPieces(const Pattern &P) {
  return std::min<uint64_t>(P.MaxPieces, 4);
}

static void chooseSizes(Plan &Result, const std::vector<uint64_t> &Wanted,
                        const Machine &M) {
  // The most bytes that a timed loop moves; more would not change the result.
  constexpr uint64_t LoopBytes = 256 * MiB;
  Experiment &E = *Result.Run;
  const Pattern &P = patternFor(E.Id);
  uint64_t Largest = largestBuffer(P, M), Capped = 0;
  uint64_t MinPieces = minPieces(P);
  for (uint64_t Bytes : Wanted) {
    if (Bytes > Largest / MinPieces) {
      // Free memory varies a little from run to run; the size should not.
      Bytes = Capped =
          std::max<uint64_t>(std::bit_floor(Largest / MinPieces), 1);
    }
    uint64_t Pieces = std::min(Result.Iterations.value_or(P.DefaultPieces),
                               std::min(Largest, LoopBytes) / Bytes);
    if (E.Sizes.empty() || E.Sizes.back().Bytes != Bytes)
      E.Sizes.push_back({Bytes, std::clamp(Pieces, MinPieces, P.MaxPieces)});
  }
  if (Capped)
    Result.Remarks.push_back(
        "size capped from " + formatBytes(Wanted.back()) + " to " +
        formatBytes(Capped) + ", to stay within 1/" +
        std::to_string(MemoryShare) + " of the free host and GPU memory");
}

static Plan plan(const Pattern &P, const Parameters &Given,
                 const std::vector<uint64_t> &Sizes, const Machine &M,
                 double Seconds) {
  Plan Result{.Run = chooseSettings(P, Given),
              .IsSweep = Sizes.size() > 1,
              .Iterations = Given.Iterations};
  Result.Run->Seconds = Seconds;
  if (P.isBetweenGpus())
    chooseDevices(Result, Given, M);
  chooseSizes(Result, Sizes, M);
  return Result;
}

/// The sizes to measure when the finding knows none.
static std::vector<uint64_t> sweepOf(const Pattern &P,
                                     const Parameters &Given) {
  switch (Given.Shape.value_or(Variant::Plain)) {
  case Variant::Handle:
    return {8};
  case Variant::Threads:
    return {4, 4 * KiB};
  case Variant::Rows:
    return {128, 4 * KiB, 64 * KiB};
  default:
    return P.Sweep;
  }
}

Plan xfer::planFinding(const Finding &F, const Machine &M, double Seconds) {
  std::optional<Check> Id = fromWord<Check>(F.Check);
  if (!Id && concernsCorrectness(F.Check))
    return {};
  if (!Id)
    return {.WhyUnmeasurable = "this runtime-verify does not know the check"};
  if (F.Given.Bytes == 0u)
    return {.WhyUnmeasurable = "the size is 0 bytes"};

  const Pattern &P = patternFor(*Id);
  Plan Result =
      plan(P, F.Given,
           F.Given.Bytes ? std::vector{*F.Given.Bytes} : sweepOf(P, F.Given), M,
           Seconds);
  if (Result.IsSweep)
    Result.Remarks.emplace_back("the size is not known, so this is a sweep");
  if (F.Given.Shape == Variant::Handle)
    Result.Remarks.emplace_back("cuBLAS stands in for any library");
  else if (F.Given.Interface == Api::Library)
    Result.Remarks.emplace_back("the runtime API stands in for the library");
  if (Id == Check::StreamRace)
    chooseRace(Result, F.Given);
  return Result;
}

/// Powers of four.
static std::vector<uint64_t> sizesUpTo(uint64_t Largest) {
  std::vector<uint64_t> Sizes;
  for (uint64_t Bytes = 4; Bytes <= Largest; Bytes *= 4)
    Sizes.push_back(Bytes);
  return Sizes;
}

std::vector<Plan> xfer::planProfile(const Machine &M, double Seconds) {
  using enum Direction;
  using enum Memory;
  // Locking pages takes the same time for each, and seconds for 1 GiB.
  constexpr uint64_t Locked = 256 * MiB;
  const struct {
    Check Id;
    Parameters Given;
    uint64_t Largest = GiB;
  } Curves[] = {
      {Check::AsyncPageable, {.Way = ToDevice}},
      {Check::AsyncPageable, {.Way = ToHost}},
      {Check::RegisterUntouched, {}, Locked},
      {Check::AllocInLoop, {.Kind = Device}},
      {Check::AllocInLoop, {.Kind = Pinned}, Locked},
      {Check::AllocInLoop, {.Kind = Registered}, Locked},
      {Check::AllocInLoop, {.Kind = Managed}, Locked},
      {Check::HostStagedCopy,
       {.Kind = Pageable, .Source = 0, .Destination = 1},
       Locked},
      {Check::MissingPeerAccess, {.Source = 0, .Destination = 1}, Locked},
      {Check::SmallCopiesInLoop, {.Way = ToDevice, .Kind = Pageable}, 16 * MiB},
      {Check::SmallCopiesInLoop, {.Way = ToHost, .Kind = Pageable}, 16 * MiB},
      {Check::SmallCopiesInLoop,
       {.Call = "cudaMemcpyAsync", .Way = ToDevice, .Kind = Pinned},
       16 * MiB},
      {Check::PinForOneCopy, {.Kind = Pinned}, Locked},
      {Check::PinForOneCopy, {.Kind = Registered}, Locked},
      {Check::SyncInPipeline, {}, 64 * MiB},
      {Check::RedundantCopy, {.Way = ToDevice}, Locked},
      {Check::RedundantCopy, {.Way = ToHost}, Locked},
      {Check::PageableInLoop, {.Way = ToDevice}, Locked},
      {Check::PageableInLoop, {.Way = ToHost}, Locked},
      {Check::NeedlessWait, {.Shape = Variant::InOrder}, 64 * MiB},
      // A reader that knows no variants takes the first curve of a check.
      {Check::NeedlessWait, {.Shape = Variant::OtherStreams}, 64 * MiB},
      {Check::AsyncPageable,
       {.Way = ToHost, .Shape = Variant::Threads},
       64 * KiB},
      {Check::AllocInLoop, {.Shape = Variant::Handle}, 4},
      {Check::SmallCopiesInLoop,
       {.Way = ToDevice, .Shape = Variant::Rows},
       4 * MiB},
      {Check::SmallCopiesInLoop,
       {.Way = ToHost, .Shape = Variant::Rows},
       4 * MiB},
      {Check::SmallCopiesInLoop,
       {.Way = DeviceToDevice, .Shape = Variant::Rows},
       4 * MiB},
  };
  std::vector<Plan> Plans;
  // The largest sizes overrun any budget, so the others get less of it.
  for (const auto &[Id, Given, Largest] : Curves)
    Plans.push_back(
        plan(patternFor(Id), Given, sizesUpTo(Largest), M, Seconds / 3));
  return Plans;
}

std::vector<Plan> xfer::planBandwidth(const Machine &M, double Seconds) {
  const Pattern &P = patternFor(Check::AsyncPageable);
  std::vector<Plan> Plans;
  Plans.reserve(P.Directions.size());
  for (Direction Way : P.Directions)
    Plans.push_back(plan(P, {.Way = Way}, sizesUpTo(256 * MiB), M, Seconds));
  return Plans;
}
