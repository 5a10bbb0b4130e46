// The model of CUDA: it records each operation, and tells the properties of it.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_MODEL_H
#define XFER_CHECKS_ANALYSIS_CUDA_MODEL_H

#include "checks/analysis/cuda/Cuts.h"
#include "checks/analysis/cuda/DeviceWaits.h"
#include "checks/analysis/cuda/Launches.h"
#include "checks/analysis/cuda/Pieces.h"
#include "checks/analysis/cuda/Pipelines.h"
#include "checks/analysis/cuda/Redundancies.h"
#include "checks/analysis/cuda/Sizes.h"
#include "checks/analysis/cuda/Spaces.h"
#include "checks/analysis/cuda/Staging.h"
#include "checks/analysis/cuda/StreamOrder.h"

namespace xfer::analysis {

class Model final : public Domain {
public:
  Model(Machine &M, const Premises &Given);

  Value execute(const ir::Instruction &I,
                llvm::ArrayRef<Value> Operands) override;
  void notify(const Event &What) override;

  bool watches(std::optional<ObjectId> Id) const override {
    return InFlight.isInUse(Id) || Pins.awaitsUse(Id) || Waste.watches(Id);
  }
  bool carriesWork(const State &Entry, const State &Back) const override {
    return InFlight.carriesWork(Entry, Back);
  }

  Outcome finish();

private:
  /// Calls `on(E)` on each member below that has it, in their order.
  template <typename T> void tell(const T &E);

  Allocator memoryOfPool(const Pointee &Pool);
  Value allocate(const ir::Instruction &I, llvm::ArrayRef<Value> Operands);
  void resize(const ir::Instruction &I, Value Data, Value Size);
  void release(const ir::Instruction &I, Value Pointer, Value Stream);
  Value inspect(Value Pointer);
  Value lookUp(Value Pointer);
  void noteReached(const ir::Instruction &I);
  void copyEitherWay(const ir::Instruction &I, llvm::ArrayRef<Value> Operands);
  void copy(const ir::Instruction &I, llvm::ArrayRef<Value> Operands);
  void relateDevices(const event::Transfer &E, Value To, Value From);
  void overwrite(const Target &T, Value Size, bool MayHoldPointers);
  void fill(const ir::Instruction &I, llvm::ArrayRef<Value> Operands);
  void launch(const event::Launch &E);
  /// Null for null.
  Value handle(Value Given) const {
    return Given ? Handles.stream(Given) : nullptr;
  }

  Machine &M;
  Algebra &A;
  Heap &H;
  const Premises &Given;

  // Each depends only on those before it.
  Origins Known;
  Guards Calls;
  Repetition Loops;
  Devices Gpus;
  Lifetime Lives;
  Registrations Pins;
  Buffers Described;
  Streams Handles;
  Pipelines Dealt;
  Captures Graphs;
  StreamOrder InFlight;
  GivenStreams Dropped;
  DeviceWaits Stalls;
  Pieces Layout;
  Sizes Extents;
  Spaces Reaches;
  Launches Work;
  Staging Staged;
  Redundancies Waste;
  Cuts Unfollowed;

  Log<Copy> Copies;
  Log<Release> Releases;
  llvm::MapVector<const ir::Instruction *, Call> Reached;
};

} // namespace xfer::analysis

#endif
