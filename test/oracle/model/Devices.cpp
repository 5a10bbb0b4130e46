// The runtime's calls for devices, peer access and errors.

#include "test/oracle/model/Devices.h"
#include "test/oracle/model/Captures.h"
#include "test/oracle/model/GivenStreams.h"
#include "test/oracle/model/Pipelines.h"

namespace oracle {

/// Pairs of a device and the peer whose memory it may access.
static std::set<std::pair<int, int>> PeerAccess;

bool canReach(int Device, const Block &Target) {
  if (Device == Target.Device)
    return true;
  return Target.Pool ? Target.Pool->Peers.contains(Device)
                     : PeerAccess.contains({Device, Target.Device});
}

static bool isDevice(int Device) {
  return Device >= 0 && Device < ThisRun.Gpus;
}

} // namespace oracle

using namespace oracle;

cudaError_t cudaGetDeviceCount(int *Count) {
  return call(__func__, [&](const Call &) {
    *Count = ThisRun.Gpus;
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int Device) {
  return call(__func__, [&](const Call &) {
    if (!isDevice(Device))
      return cudaErrorInvalidDevice;
    thisThread().Device = Device;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int *Device) {
  return call(__func__, [&](const Call &) {
    *Device = thisThread().Device;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, [&](const Call &Made) {
    int Device = thisThread().Device;
    if (cudaError_t Error = checkDeviceWait(Made, Device))
      return Error;
    noteDeviceWait(Device, Made.Where);
    waitFor(frontierOfDevice(Device));
    for (const Stream &Each : allStreams())
      if (Each.Device == Device)
        noteFullWait(Each);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceReset() {
  return call(__func__, [&](const Call &Made) {
    int Device = thisThread().Device;
    waitFor(frontierOfDevice(Device));
    for (Block *Each : liveBlocks()) {
      if (Each->Lives == Space::Pageable || Each->Device != Device)
        continue;
      Each->Released = true;
      Each->ReleasedAt = Made.Where;
    }
    for (Stream &Each : allStreams())
      Each.Destroyed |= Each.Device == Device;
    for (Event &Each : allEvents())
      Each.Destroyed |= Each.Device == Device;
    std::erase_if(PeerAccess, [&](std::pair<int, int> Pair) {
      return Pair.first == Device || Pair.second == Device;
    });
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int *Possible, int Device, int Peer) {
  return call(__func__, [&](const Call &) {
    if (!isDevice(Device) || !isDevice(Peer))
      return cudaErrorInvalidDevice;
    *Possible = Device != Peer;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int Peer, unsigned) {
  return call(__func__, [&](const Call &) {
    int Device = thisThread().Device;
    if (!isDevice(Peer))
      return cudaErrorInvalidDevice;
    if (Peer == Device)
      return cudaErrorPeerAccessUnsupported;
    return PeerAccess.emplace(Device, Peer).second
               ? cudaSuccess
               : cudaErrorPeerAccessAlreadyEnabled;
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int Peer) {
  return call(__func__, [&](const Call &) {
    return PeerAccess.erase({thisThread().Device, Peer})
               ? cudaSuccess
               : cudaErrorPeerAccessNotEnabled;
  });
}

cudaError_t cudaPeekAtLastError() {
  return ThisRun.Gpus ? thisThread().LastError : cudaErrorNoDevice;
}

cudaError_t cudaGetLastError() {
  cudaError_t Error = cudaPeekAtLastError();
  thisThread().LastError = cudaSuccess;
  return Error;
}

const char *cudaGetErrorString(cudaError_t Error) {
  return Error ? "an error" : "no error";
}
