// Bytes that go down from one device buffer and up to another.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_STAGING_H
#define XFER_CHECKS_ANALYSIS_CUDA_STAGING_H

#include "checks/analysis/cuda/Buffers.h"

namespace xfer::analysis {

/// Bytes in a host buffer that are just as a copy from a device left them.
struct Download {
  Copy *Record;
  /// When it has happened, and the host has not used the bytes since.
  Value Holds;
  Value Offset, Size;
  Value Source, Device;
  /// A later download may have replaced some of them.
  bool Overlaid = false;

  void absorb(const Download &Other) { Overlaid |= Other.Overlaid; }
  void substitute(Algebra &A, const Substitution &With);
};

struct StagingState {
  /// By the host buffer, oldest first.
  SharedMap<std::vector<Download>> Downloads;

  void join(const StagingState &Other, Joiner &Both);
  bool widen(const StagingState &Back, Widening &Guess);
  void print(Printer &Out) const;
};

class Staging : Property<StagingState> {
public:
  Staging(Machine &M, Origins &Known, Devices &Gpus, Lifetime &Lives,
          Buffers &Described);

  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Access &E);
  void on(const event::UnknownCall &E);
  void on(const event::Barrier &E);
  void on(const event::Forget &E);
  void on(const event::Finish &E);

private:
  struct Candidate {
    StagedCopy Record;
    /// Set if it holds only if the host never uses this object at all.
    std::optional<ObjectId> IfUnused;
  };

  Value deviceOf(const Pointee &Side);
  void download(const event::Transfer &E);
  void upload(const event::Transfer &E, const Target &Host);
  bool mayReturn(const Download &D, Value Offset, Value Destination);
  bool areTwoLiveBuffers(Value Source, Value Destination);

  Origins &Known;
  Devices &Gpus;
  Lifetime &Lives;
  Buffers &Described;

  Log<Candidate> Candidates;
  /// The downloads whose bytes the host reads or writes.
  Log<Copy *> Examined;
};

} // namespace xfer::analysis

#endif
