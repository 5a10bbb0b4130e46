// xfer-alloc-in-loop: memory that each iteration acquires and releases.

#include "checks/Checks.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

/// A benchmark's short sweep over sizes, with a timed loop for each. Device
/// memory costs as much as some twenty of the smallest launches, so there is
/// little to gain.
static bool isAmortised(const Churn &C) {
  constexpr uint64_t ShortSweep = 16, ManyLaunches = 100;
  const Loop &Sweep = *C.Repeats.In;
  return residenceOf(C.Memory) == Residence::Device &&
         any_of(C.Outlasts, [&](const Loop *Timed) {
           if (Timed->Iterations.Exactly >= ManyLaunches)
             return Sweep.Geometric || Sweep.Iterations.isAtMost(ShortSweep);
           return Sweep.Geometric && !Timed->Iterations.AtMost;
         });
}

static bool isCostly(const Churn &C, const Settings &Config) {
  return !C.Repeats.In->OverDevices &&
         !C.Repeats.isFewerThan(Config.MinAllocIterations) && !isAmortised(C);
}

ChurnsBySite costlyChurns(const Facts &Program, const Settings &Config) {
  ChurnsBySite Costly;
  for (const Churn *C : Program.all(&Records::Churns))
    if (isCostly(*C, Config))
      Costly[C->At.Where].push_back(C);
  return Costly;
}

static const Churn *innermost(ArrayRef<const Churn *> Churns) {
  auto Rank = [](const Churn *C) {
    return std::pair(C->Repeats.In->Depth,
                     C->Bytes.Exactly.value_or(UINT64_MAX));
  };
  return *max_element(Churns, [&](const Churn *A, const Churn *B) {
    return Rank(A) < Rank(B);
  });
}

static StringRef memoryOf(const Churn &C) {
  return memoryWord(
      {.Lives = residenceOf(C.Memory), .Registered = C.IsRegistration});
}

static std::string message(const Churn &C) {
  if (C.IsRegistration)
    return "each iteration registers and unregisters host memory" +
           ofSize(C.Bytes) + ", and pays for locking its pages again";
  if (C.IsScratch)
    return "each iteration runs " + quoted(C.At.Name) +
           ", which allocates and frees its own scratch memory on the device";
  return "each iteration allocates and frees " + memoryOf(C).str() + " memory" +
         ofSize(C.Bytes) +
         (C.Memory == Allocator::Pinned
              ? ", which takes far longer than a transfer from it"
              : ", which is slow and waits for the whole device");
}

static std::string advice(const Churn &C) {
  if (C.IsRegistration)
    return "register the buffer once, before the loop, and reuse it";
  if (C.IsScratch)
    return "give the algorithm a caching allocator, as in "
           "thrust::cuda::par(allocator), or call CUB with scratch that is "
           "allocated before the loop";
  std::string Reuse =
      C.SizeVaries ? "keep one buffer outside the loop and only ever grow it"
                   : "allocate once, before the loop, and reuse the buffer";
  if (C.SizeVaries && C.Memory == Allocator::Device)
    Reuse += ", or use cudaMallocAsync with cudaMemPoolAttrReleaseThreshold "
             "raised (without that it is no faster)";
  return Reuse;
}

/// Out of every loop that repeats it, or the warning would only move.
static std::optional<FixRequest> hoisting(const Churn &C,
                                          ArrayRef<const Churn *> OfItsSite) {
  const Loop *Outermost = C.Repeats.In;
  for (const Churn *Other : OfItsSite) {
    const Loop *In = Other->Repeats.In;
    if (statementBeside(C.At.Where, In->Where) != C.At.Where ||
        Other->SizeVaries || Other->Lingers || Other->IsRegistration)
      return std::nullopt;
    if (In->Depth < Outermost->Depth)
      Outermost = In;
  }
  return FixRequest{.What = FixRequest::Kind::HoistAllocation,
                    .Subject = C.At.Where->place(),
                    .Anchor = Outermost->Where->place()};
}

void checkAllocInLoop(const Facts &Program, const Settings &Config,
                      Findings &Out) {
  for (const auto &[Where, Churns] : costlyChurns(Program, Config)) {
    const Churn *C = innermost(Churns);
    const Site *Loop = C->Repeats.In->Where;
    const Site *Statement = statementBeside(Where, Loop);
    Warning &W =
        Out.warn(C->At, message(*C))
            .standOn(Statement)
            .size(C->Bytes)
            .memory(memoryOf(*C))
            .note(C->Release.Where == Where ? nullptr : C->Release.Where,
                  C->Lingers ? "the next iteration releases it here"
                             : "it is released here")
            .repeats(C->Repeats)
            .advise(advice(*C));
    W.requestFix(hoisting(*C, Churns));
  }
}

} // namespace xfer
