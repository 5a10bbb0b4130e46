// Records the waits for a whole device, and whether less would have done.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_DEVICEWAITS_H
#define XFER_CHECKS_ANALYSIS_CUDA_DEVICEWAITS_H

#include "checks/analysis/cuda/Devices.h"
#include "checks/analysis/cuda/GivenStreams.h"
#include "checks/analysis/cuda/Repetition.h"

namespace xfer::analysis {

class DeviceWaits {
public:
  DeviceWaits(Machine &M, Origins &Known, Guards &Calls, Repetition &Loops,
              Devices &Gpus, Streams &Handles, GivenStreams &Given)
      : M(M), Known(Known), Calls(Calls), Loops(Loops), Gpus(Gpus),
        Handles(Handles), Given(Given), Steps(M.Output), Waits(M.Output) {}

  void on(const event::Mark &E);
  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Wait &E);
  void on(const event::Order &) { add({Step::Kind::Unknown}); }
  void on(const event::Signal &) { add({Step::Kind::Unknown}); }
  void on(const event::Access &E);
  void on(const event::Escape &E) { noteHostUse(E.Reached.Object); }
  void on(const event::UnknownCall &E);
  void on(const event::EndIteration &E);
  void on(const event::Finish &E);

private:
  /// What bears on a wait, in the order of the source.
  struct Step {
    enum class Kind : uint8_t {
      /// Into a function that is given a stream.
      Entry,
      Work,
      Wait,
      /// The host uses memory that a device may use too.
      HostUse,
      Clock,
      ErrorCheck,
      Unknown,
    };
    Kind Is;
    Value Stream = nullptr;
    const Site *Where = nullptr;
    DeviceWait *Record = nullptr;
  };

  void add(const Step &New);
  void noteWork(const ir::Instruction &I, Value Stream);
  void noteHostUse(ObjectId Id);
  const Step *soleWorkSince(const Site *Parameter);

  Machine &M;
  Origins &Known;
  Guards &Calls;
  Repetition &Loops;
  Devices &Gpus;
  Streams &Handles;
  GivenStreams &Given;
  llvm::DenseSet<ObjectId> SharedWithDevice;
  std::optional<Conditions> AtLastWork;
  Log<Step> Steps;
  Log<DeviceWait> Waits;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_DEVICEWAITS_H
