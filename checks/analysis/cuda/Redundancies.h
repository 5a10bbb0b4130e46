// Finds the copies that change nothing, and those whose bytes nothing reads.

#ifndef XFER_CHECKS_ANALYSIS_CUDA_REDUNDANCIES_H
#define XFER_CHECKS_ANALYSIS_CUDA_REDUNDANCIES_H

#include "checks/analysis/cuda/Events.h"
#include "checks/analysis/cuda/Origins.h"

namespace xfer::analysis {

/// Keeps a log of what happens to the buffers of copies, in the order of the
/// source and whichever path it is on. So any use between two points stands
/// between them in the log, or in a loop, in the pass that they share.
class Redundancies {
public:
  Redundancies(Machine &M, Origins &Known)
      : M(M), H(M.H), Known(Known), Touches(M.Output), Open(M.Output) {}

  /// Whether the loop at hand copies this host buffer and may do so in vain, or
  /// with none any.
  bool watches(std::optional<ObjectId> Id) const;

  void on(const event::Transfer &E);
  void on(const event::Launch &E);
  void on(const event::Access &E);
  void on(const event::Resize &E) { add({E.Data.Object, Reading | Writing}); }
  void on(const event::Expire &E) { end(E.Object, M.site(E.At)); }
  void on(const event::Escape &E);
  void on(const event::UnknownCall &E);
  void on(const event::Signal &) { add({Anything, Reading | Writing}); }
  void on(const event::Mark &E) {
    if (E.At.Marks == ir::Mark::LostCode)
      add({Anything, Reading | Writing});
  }
  void on(const event::BeginThread &E);
  void on(const event::EndIteration &E);
  void on(const event::Finish &E);

private:
  static constexpr uint8_t Reading = 1, Writing = 2;
  /// These stand for no one object: all; those that the host's code can reach
  /// behind the analysis's back; those that a device can.
  static constexpr ObjectId Anything = ~0U, Hidden = ~1U, HiddenOnDevice = ~2U;

  /// A write that replaces a whole range.
  struct Replacement {
    Conditions Path;
    const Site *Where;
    /// With no pointer, the buffer's life ends.
    Value Pointer = nullptr, Size = nullptr;
    /// For a copy.
    Value Source = nullptr;
  };
  struct Touch {
    ObjectId Object;
    uint8_t Does;
    std::shared_ptr<const Replacement> Whole;
  };
  /// A copy whose verdict depends on what comes later.
  struct Candidate {
    Copy *Record;
    ObjectId To, From;
    /// Its own write, in `Touches`.
    size_t Index;
    bool IsSettled = false;
  };

  void add(Touch New);
  void end(ObjectId Id, const Site *Where);
  bool isExposed(ObjectId Id);
  bool holdsAddressOf(ObjectId Holder, ObjectId Id);
  bool areDistinct(ObjectId First, ObjectId Second);
  bool mayReach(const Touch &Use, ObjectId Id);
  bool wasWatchedBefore(const Candidate &C, const OpenLoop &Loop) const;

  using Certainty = llvm::function_ref<bool(const Conditions &)>;
  void lookBack(Candidate &C, size_t From, size_t To, Certainty HasRun);
  void lookAhead(Candidate &C, size_t From, size_t To, Certainty WillRun);
  void lookAhead(Candidate &C);

  Machine &M;
  Heap &H;
  Origins &Known;
  /// When each side of a copy first was one, by Algebra::now.
  llvm::DenseMap<ObjectId, uint32_t> Watched;
  /// The host sides that the host has not written since, each with the
  /// innermost loop around its copy.
  llvm::DenseMap<ObjectId, const Site *> Unchanged;
  /// The buffers whose addresses were copied to a device.
  llvm::DenseSet<ObjectId> Uploaded;
  /// A thread that runs beside the code at hand may use the objects before it.
  ObjectId FirstPrivate = 0;
  bool HasLaunched = false;
  Log<Touch> Touches;
  Log<Candidate> Open;
};

} // namespace xfer::analysis

#endif // XFER_CHECKS_ANALYSIS_CUDA_REDUNDANCIES_H
