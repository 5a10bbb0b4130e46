// xfer-host-staged-copy: device to host to device, with no look in between.

#include "checks/Checks.h"

namespace xfer {

using namespace analysis;

static std::string route(const StagedCopy &R) {
  if (R.Devices == Relation::Different)
    return describeRoute(R.FromDevice, R.ToDevice);
  return R.Devices == Relation::Same && R.ToDevice
             ? "between two buffers on GPU " + std::to_string(*R.ToDevice)
             : "from one device buffer to another";
}

static llvm::StringRef advice(const StagedCopy &R) {
  switch (R.Devices) {
  case Relation::Same:
    return "copy directly, with cudaMemcpyDeviceToDevice";
  case Relation::Different:
    return "copy directly with cudaMemcpyPeer, and enable peer access where "
           "cudaDeviceCanAccessPeer allows it; without that the copy still "
           "goes through the host";
  case Relation::Unclear:
    return "copy directly: with cudaMemcpyDeviceToDevice on one GPU, and with "
           "cudaMemcpyPeer and peer access enabled between two";
  }
  llvm_unreachable("every relation is handled");
}

/// Whether it runs because cudaDeviceCanAccessPeer said no. The answer may have
/// been kept in a flag.
static bool isFallback(const StagedCopy &R) {
  return R.PeerAccessDenied ||
         (R.Up->Program->AsksAboutPeers &&
          R.Up->At.Guard == OpaqueGuard{OpaqueGuard::Kind::StoredFlag});
}

void checkHostStagedCopy(const Facts &Program, const Settings &Config,
                         Findings &Out) {
  for (const Copy *C : Program.all(&Records::Copies))
    Out.approve(C->At);
  for (const StagedCopy *R : Program.all(&Records::StagedCopies)) {
    const Copy &Up = *R->Up;
    if (R->Examined || isFallback(*R) ||
        (Up.Loops.empty() && Up.Bytes.isAtMost(Config.SmallStagedBytes)))
      continue;
    Warning &W =
        Out.warn(Up.At,
                 "this copy" + ofSize(Up.Bytes) + " ends a detour " +
                     route(*R) +
                     " through the host, which never looks at the bytes, so "
                     "they cross the bus twice")
            .copy(Up)
            .devices(R->FromDevice, R->ToDevice)
            .note(R->Down->At.Where, "they are copied to the host here")
            .repeats(Up.Loops)
            .advise(advice(*R));
    if (Up.From.Origin)
      W.origin(Up.From, "the host buffer");
  }
}

} // namespace xfer
