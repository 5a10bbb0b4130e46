// The ways in which bytes can get from one GPU to another.

#ifndef XFER_PATTERNS_ROUTES_H
#define XFER_PATTERNS_ROUTES_H

#include "Harness.h"

namespace xfer {

class Routes {
public:
  static constexpr const char *PeerOff = "peer copy, access off";

  Routes(Api Interface, int Source, int Destination, size_t Bytes)
      : Interface(Interface), Source(Source), Destination(Destination),
        From(allocateOn(Source, Bytes)), To(allocateOn(Destination, Bytes)),
        Pageable(Memory::Pageable, Bytes), Pinned(Memory::Pinned, Bytes) {}

  bool isOneDevice() const { return Source == Destination; }

  Trial makeTrial() const {
    Trial T{{To.Bytes, 1}, To.Bytes};
    T.Title = isOneDevice() ? "round trip through the host on one GPU"
                            : "GPU " + std::to_string(Source) + " to GPU " +
                                  std::to_string(Destination);
    return T;
  }

  Form throughHost(bool IsPinned, std::string Against = "") const {
    const Buffer &Host = IsPinned ? Pinned : Pageable;
    auto Run = [this, &Host]() -> Timings {
      Stopwatch Watch;
      CHECK(cudaSetDevice(Source));
      copy(Interface, Direction::ToHost, Host.Data, From.Data, To.Bytes);
      CHECK(cudaSetDevice(Destination));
      copy(Interface, Direction::ToDevice, To.Data, Host.Data, To.Bytes);
      CHECK(cudaDeviceSynchronize());
      return {{"total", Watch.seconds()}};
    };
    // A new buffer holds the payload, which would hide a failed download.
    Host.erase();
    return {IsPinned ? "through pinned memory" : "through pageable memory",
            std::move(Against), &To, Run};
  }

  Form direct(std::string Against = "") const {
    return {isOneDevice() ? "device-to-device copy" : PeerOff,
            std::move(Against), &To, [this] { return timeDirectCopy(); }};
  }

  /// Adds the copy with peer access on, or the reason why there is none.
  void addPeerAccess(Trial &T, std::string Against) const {
    if (!canAccess(Source, Destination) || !canAccess(Destination, Source)) {
      T.Skipped.push_back("these GPUs cannot access each other's memory");
      return;
    }
    auto Run = [this] {
      setAccess(Source, Destination, true);
      setAccess(Destination, Source, true);
      Timings Result = timeDirectCopy();
      setAccess(Source, Destination, false);
      setAccess(Destination, Source, false);
      return Result;
    };
    T.Forms.push_back({"peer copy, access on", std::move(Against), &To, Run});
  }

private:
  static Buffer allocateOn(int Device, size_t Bytes) {
    CHECK(cudaSetDevice(Device));
    return Buffer(Memory::Device, Bytes);
  }

  static bool canAccess(int Device, int Peer) {
    int Can = 0;
    CHECK(cudaDeviceCanAccessPeer(&Can, Device, Peer));
    return Can;
  }

  static void setAccess(int Device, int Peer, bool On) {
    CHECK(cudaSetDevice(Device));
    On ? CHECK(cudaDeviceEnablePeerAccess(Peer, 0))
       : CHECK(cudaDeviceDisablePeerAccess(Peer));
  }

  void copyDirectly() const {
    CHECK(cudaSetDevice(Source));
    if (Interface == Api::Driver)
      CHECK(cuMemcpy(address(To.Data), address(From.Data), To.Bytes));
    else
      CHECK(cudaMemcpyPeer(To.Data, Destination, From.Data, Source, To.Bytes));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaSetDevice(Destination));
    CHECK(cudaDeviceSynchronize());
  }

  Timings timeDirectCopy() const {
    // Access was just switched, and the first copy after that may pay for it.
    copyDirectly();
    Stopwatch Watch;
    copyDirectly();
    return {{"total", Watch.seconds()}};
  }

  Api Interface;
  int Source, Destination;
  Buffer From, To, Pageable, Pinned;
};

/// Measures the pair of GPUs in the options, or else every pair.
inline void measurePairs(const Options &O, size_t Bytes,
                         Trial (*MakeTrial)(const Options &, const Routes &)) {
  std::vector<std::pair<int, int>> Pairs;
  if (O.Source >= 0 && O.Destination >= 0) {
    Pairs.emplace_back(O.Source, O.Destination);
  } else {
    int Devices = 0;
    CHECK(cudaGetDeviceCount(&Devices));
    for (int Source = 0; Source < Devices; ++Source)
      for (int Destination = Source + 1; Destination < Devices; ++Destination)
        Pairs.emplace_back(Source, Destination);
  }
  if (Pairs.empty())
    fail("needs 2 GPUs");
  for (auto [Source, Destination] : Pairs) {
    Routes Between(O.Interface, Source, Destination, Bytes);
    measure(MakeTrial(O, Between), O.Seconds / Pairs.size());
  }
}

} // namespace xfer

#endif
