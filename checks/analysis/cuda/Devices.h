// The current device, the device of each buffer, and peer access.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_DEVICES_H
#define XFER_CHECKS_ANALYSIS_CUDA_DEVICES_H

#include "checks/analysis/cuda/Origins.h"
#include "checks/analysis/cuda/Repetition.h"

namespace xfer::analysis {

struct DeviceState {
  Value Current;
  /// Those of the threads that started the current one, outermost first.
  llvm::SmallVector<Value, 1> OfParents;

  void join(const DeviceState &Other, Joiner &Both);
  bool widen(const DeviceState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class Devices : Property<DeviceState> {
public:
  Devices(Machine &M, Origins &Known, Repetition &Loops);

  Value current() const { return state().Current; }
  /// Null unless the code has chosen the current device.
  Value selected() const {
    return wasSelected(current()) ? current() : nullptr;
  }
  /// Null unless \p Pointer leads to device memory whose device is known.
  Value deviceOf(const Pointee &Pointer);
  /// The same for a stream, a pool or any memory.
  Value homeOf(const Pointee &Pointer);
  Value deviceOfStream(Value Stream);
  std::optional<int> ordinal(Value Device) const;
  Relation compare(Value X, Value Y);
  /// How the devices of two buffers of device memory are related.
  Relation compare(const Pointee &X, const Pointee &Y);

  void select(Value Device);
  /// Whether the code has named this very device in a call that selects one.
  bool wasSelected(Value Device) const { return Selected.contains(Device); }
  /// \p Owner is the device of the memory that is opened, if the call names
  /// any.
  void enablePeer(const ir::Instruction &I, Value Peer, Value Owner);
  /// Gives the answer of cudaDeviceCanAccessPeer.
  Value askAboutPeer();
  /// Whether the current path is not taken if all those answers are yes.
  bool isPeerAccessDenied();

  void on(const event::Allocate &E);
  void on(const event::Map &E);
  void on(const event::BeginThread &);
  void on(const event::EndThread &);
  void on(const event::UnknownCall &E);
  void on(const event::Finish &E);

private:
  bool areOfDifferentIterations(const Target &X, const Target &Y);

  Origins &Known;
  Repetition &Loops;
  /// The device on which each object was allocated.
  llvm::DenseMap<ObjectId, Value> Homes;
  Substitution AllAnswersYes;
  llvm::DenseSet<Value> Selected;
  PeerAccess Peers;
  llvm::SetVector<const Site *> Enablings;
};

} // namespace xfer::analysis

#endif
