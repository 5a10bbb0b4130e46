// xfer-missing-peer-access: a copy between GPUs that cannot reach each other.

#include "checks/Checks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace xfer {

using namespace analysis;

static bool joinsTwoDevices(const Copy &C) {
  return C.NamesDevices ? C.Devices != Relation::Same
                        : C.Devices == Relation::Different;
}

static bool usesPool(const Copy &C) {
  return C.To.Memory == Allocator::Pool || C.From.Memory == Allocator::Pool;
}

static bool mayBeEnabled(const Copy &C) {
  if (usesPool(C))
    return C.Program->Peers.Pools;
  if (C.Program->Peers.Pools && (C.To.Memory == Allocator::Unknown ||
                                 C.From.Memory == Allocator::Unknown))
    return true;
  auto Fits = [](std::optional<int> A, std::optional<int> B) {
    return !A || !B || A == B;
  };
  return any_of(C.Program->Peers.Pairs, [&](const auto &Pair) {
    return (Fits(Pair.first, C.From.Device) &&
            Fits(Pair.second, C.To.Device)) ||
           (Fits(Pair.first, C.To.Device) && Fits(Pair.second, C.From.Device));
  });
}

/// One loop over the devices enables access between all those of a program.
static std::string missingCall(const Copy &C) {
  return formatv("{0} {1}", usesPool(C) ? "pool" : "peer",
                 static_cast<const void *>(C.Program));
}

void checkMissingPeerAccess(const Facts &Program, const Settings &Config,
                            Findings &Out) {
  if (Config.PeerAccessEnabledElsewhere)
    return;
  for (const Copy *C : Program.all(&Records::Copies)) {
    if (!joinsTwoDevices(*C) || mayBeEnabled(*C)) {
      Out.approve(C->At);
      continue;
    }
    Warning &W =
        Out.warn(C->At,
                 "this copy" + ofSize(C->Bytes) + " goes " +
                     describeRoute(C->From.Device, C->To.Device) +
                     ", and nothing in the linted files enables peer access "
                     "for them, so CUDA routes it through the host")
            .copy(*C)
            .devices(C->From.Device, C->To.Device)
            .advise(Twine(usesPool(*C)
                              ? "open the memory pool to the other GPU with "
                                "cudaMemPoolSetAccess"
                              : "call cudaDeviceEnablePeerAccess once in each "
                                "direction") +
                    ", where cudaDeviceCanAccessPeer allows it, and measure: "
                    "the gain depends on the link; if a file that was not "
                    "linted does so, pass --peer-access-enabled");
    if (C->From.Origin)
      W.origin(C->From, "the source");
    if (C->To.Origin)
      W.origin(C->To, "the destination");
    W.repeats(C->Loops).shareCause(missingCall(*C));
  }
}

} // namespace xfer
